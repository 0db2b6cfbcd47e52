"""Simulating from a fitted model."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any, final

import numpy as np

from resamplekit.errors import Note
from resamplekit.schemes._interface.design import Design
from resamplekit.schemes._interface.scheme import Scheme
from resamplekit.schemes._interface.traits import Traits
from resamplekit.schemes._random.stream import Stream


@final
@dataclass(frozen=True)
class Parametric(Scheme):
    """New data sets from a model of your own.

    Parameters
    ----------
    simulate : callable
        ``simulate(data, rng)`` gets a copy of the data and a NumPy generator, and returns data of
        the same kind. It should simulate from the model as fitted to `data`. Replicates are
        repeatable within a NumPy version.
    null : bool
        True if `simulate` draws from the model under a null hypothesis. The result is then for
        `resamplekit.boot_test`, and has no bias and no intervals.

    Examples
    --------
    >>> import numpy as np
    >>> import resamplekit as rk
    >>> scheme = rk.schemes.Parametric(lambda x, rng: rng.exponential(x.mean(), len(x)))
    >>> round(rk.boot(np.mean, [1, 2, 3, 4, 10], rng=1, scheme=scheme).se, 1)
    1.8
    """

    simulate: Callable[[Any, np.random.Generator], Any]
    null: bool = field(default=False, kw_only=True)
    yields = "data"

    def __post_init__(self) -> None:
        if not callable(self.simulate):
            raise TypeError(f"Parametric takes a function of (data, rng); got {self.simulate!r}.")
        if not isinstance(self.null, bool | np.bool_):
            raise TypeError(
                f"null must be True or False; got {self.null!r}. Build the null value into simulate."
            )

    def traits(self, design: Design) -> Traits:
        usual = super().traits(design)
        return replace(usual, target="null", shows_bias=False) if self.null else usual

    def draw(self, design: Design, stream: Stream, replicates: range) -> list[np.random.Generator]:
        return [stream.generator(r) for r in replicates]

    def realize(self, data: Any, draw: np.random.Generator) -> Any:
        return self.simulate(data, draw)

    def check(self, design: Design) -> list[Note]:
        strata = 0 if design.strata is None else design.strata.max() + 1
        if design.clusters is not None or strata > len(design.sizes):
            raise ValueError(
                "The Parametric scheme does not take strata or clusters. Drop them, and build that "
                "structure into simulate."
            )
        return []

    def describe(self) -> str:
        return "null-model parametric bootstrap" if self.null else "parametric bootstrap"
