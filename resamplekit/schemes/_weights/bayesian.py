"""Dirichlet weights instead of counts."""

from dataclasses import dataclass
from typing import final

import numpy as np

from resamplekit._types import Array
from resamplekit.errors import Note
from resamplekit.schemes._interface.design import Design, units_of
from resamplekit.schemes._interface.older_attributes import FOR_A_POSTERIOR, Unlisted
from resamplekit.schemes._interface.scheme import Scheme, storable
from resamplekit.schemes._interface.traits import Traits
from resamplekit.schemes._random.stream import Stream
from resamplekit.schemes._rows.ordinary import about_units


@final
@storable
@dataclass(frozen=True)
class Bayesian(Scheme):
    """Rubin's Bayesian bootstrap: flat Dirichlet weights for the rows, or clusters, of each stratum.

    The statistic must take weights: a built-in, a function with a ``sample_weight`` parameter, or
    ``stype="w"``. The weights average 1 in each stratum. The replicates are draws from a
    posterior, so the intervals are percentile and HDI.

    References
    ----------
    Rubin (1981). The Bayesian bootstrap. Ann. Statist. 9.

    Examples
    --------
    >>> import numpy as np
    >>> import resamplekit as rk
    >>> result = rk.boot(np.mean, [1, 2, 3, 4, 10], rng=1, scheme=rk.schemes.Bayesian())
    >>> f"{rk.ci.percentile(result):.0f}"
    '4 (95% CrI 2 to 7)'
    """

    yields = "weights"
    posterior = True
    intervals = Unlisted(FOR_A_POSTERIOR)

    def traits(self, design: Design) -> Traits:
        return Traits(target="posterior", citation="Rubin 1981")

    def draw(self, design: Design, stream: Stream, replicates: range) -> Array:
        # Exponential variates over their mean are flat Dirichlet weights. The logs' signs cancel.
        units = units_of(design)
        sizes = np.diff(units.bounds)
        weights = np.log(stream.uniforms(replicates, units.count))
        means = np.add.reduceat(weights, units.bounds[:-1], axis=1) / sizes
        weights /= means if len(sizes) == 1 else np.repeat(means, sizes, axis=1)
        return units.spread(units.by_unit(weights))

    def check(self, design: Design) -> list[Note]:
        return about_units(design, studentize=False)

    def describe(self) -> str:
        return "Bayesian bootstrap"
