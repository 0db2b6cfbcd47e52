"""An independent Poisson count for each unit, so that no unit need know of the others."""

from collections.abc import Sequence
from dataclasses import dataclass
from hashlib import blake2b
from numbers import Number
from typing import Any, NoReturn, final

import numpy as np

from resamplekit._types import Array
from resamplekit.errors import Note
from resamplekit.schemes._interface.design import Design, units_of
from resamplekit.schemes._interface.observed import Observed
from resamplekit.schemes._interface.scheme import Scheme, storable
from resamplekit.schemes._interface.traits import Traits
from resamplekit.schemes._random.stream import Stream
from resamplekit.schemes._rows.ordinary import about_few_clusters, about_units

_CITATION = "Hanley and MacGibbon 2006"
_WHOLE = range(-(2**63), 2**64)
_NEVER_EMPTY = 64  # With more units, a resample is empty with probability below 1e-28.


@storable
@dataclass(frozen=True)
class Poisson(Scheme):
    """Each row, or cluster, is drawn a Poisson(1) number of times, independently of the others.

    The count depends on the seed, the replicate and the unit alone: a row's position, or the value
    of a cluster's id. So the data may come in pieces, as those of a Dask frame do.

    Resamples vary in size. That matters little to a mean or a ratio, but a total gets a warning.
    An empty resample is NaN, and counted. Strata are refused, as are intervals that resample again.

    References
    ----------
    Hanley and MacGibbon (2006). Creating non-parametric bootstrap samples using Poisson
    frequencies. Computer Methods and Programs in Biomedicine 83.

    Examples
    --------
    >>> import numpy as np
    >>> import resamplekit as rk
    >>> result = rk.boot(np.mean, np.arange(100), rng=1, scheme=rk.schemes.Poisson())
    >>> result.t0, round(result.se)
    (49.5, 3)
    """

    def bind(self, observed: Observed) -> Scheme:
        design = observed.design
        if design.clusters is None or design.strata is not None:  # `check` refuses strata.
            return Poisson()
        rows = units_of(design).first_rows
        ids = [cluster_ids(labels[rows]) for labels in observed.cluster_labels]
        return PoissonOfClusters(joined(ids))

    def traits(self, design: Design) -> Traits:
        few = units_of(design).count <= _NEVER_EMPTY
        return Traits(exchangeable=True, fixed_size=False, may_be_empty=few, citation=_CITATION)

    def draw(self, design: Design, stream: Stream, replicates: range) -> list[Array]:
        units = units_of(design)
        counts = self._counts(design, stream, replicates)
        return [units.rows_of(np.repeat(np.arange(units.count), own)) for own in counts]

    def weights(self, design: Design, stream: Stream, replicates: range) -> Array:
        return units_of(design).spread(self._counts(design, stream, replicates))

    def check(self, design: Design) -> list[Note]:
        if design.strata is not None:
            raise ValueError(
                "Poisson counts are independent, so they cannot keep the sizes of strata or of "
                "independent samples. Use the Ordinary scheme or, to compare groups, pass by=."
            )
        return about_units(design, studentize=False)

    def describe(self) -> str:
        return "Poisson bootstrap"

    def _counts(self, design: Design, stream: Stream, replicates: range) -> Array:
        if design.clusters is not None:
            raise ValueError(
                "With clusters, Poisson draws by their labels, which it reads in bind. Use the scheme "
                "that Poisson().bind(observed) returns."
            )
        return poisson_counts(stream, replicates, np.arange(design.n, dtype=np.uint64))


@final
@storable
@dataclass(frozen=True, eq=False)
class PoissonOfClusters(Poisson):
    ids: Array

    def _counts(self, design: Design, stream: Stream, replicates: range) -> Array:
        return poisson_counts(stream, replicates, self.ids)


@final
@storable
@dataclass(frozen=True)
class PoissonOnePass(Poisson):
    """The scheme of a run whose rows went by once, with what is known of its units."""

    clusters: int | None
    exact: bool  # Whether the clusters were counted, rather than estimated.
    fewest: int  # The units of the smallest group, or a lower bound if those are many clusters.

    def traits(self, design: Design) -> Traits:
        return Traits(fixed_size=False, citation=_CITATION)

    def check(self, design: Design) -> list[Note]:
        if self.clusters is None:
            return []
        return about_few_clusters(self.clusters, studentize=False)

    def cluster_count(self) -> str:
        if not self.clusters:
            return ""
        return f"{self.clusters:,}" if self.exact else f"about {self.clusters:,}"

    def refuse(self, purpose: str) -> NoReturn:
        raise ValueError(
            f"{purpose} needs the rows again, but a result keeps none of a Dask frame's. Call rk.boot "
            "again with rng=result.seed: with a larger R for more replicates, or else on "
            "frame.compute(), which gives the same ones."
        )

    def _counts(self, design: Design, stream: Stream, replicates: range) -> Array:
        self.refuse("Drawing a resample")


def poisson_counts(stream: Stream, replicates: range, ids: Array) -> Array:
    """A row of counts for each replicate, from the units' 64-bit ids."""
    from resamplekit.schemes._random import poisson_kernels

    keys = (np.uint64(stream.child(name).key) for name in ("poisson", "poisson rest"))
    out = np.empty((len(replicates), len(ids)), np.uint8)
    poisson_kernels.draw_counts(*keys, replicates.start, ids, out)
    return out


def cluster_ids(labels: Array) -> Array:
    """64 well-mixed bits for each label, from its value and not its type."""
    if labels.dtype.kind in "biu":
        values = labels.astype(np.int64).view(np.uint64)
    else:
        values = np.fromiter(map(_value_of, labels), np.uint64, len(labels))
    return joined([np.zeros_like(values), values])


def joined(columns: Sequence[Array]) -> Array:
    """The ids of clusters that several columns define."""
    from resamplekit.schemes._random import poisson_kernels

    ids = columns[0].copy()
    for column in columns[1:]:
        poisson_kernels.words(ids, column, ids)
    return ids


def _is_whole(label: Any) -> bool:
    if not isinstance(label, Number | np.bool_) or isinstance(label, np.timedelta64):
        return False
    number: Any = label
    return bool(abs(float(number)) <= 2**64 and int(number) == number and int(number) in _WHOLE)


def _value_of(label: Any) -> int:
    if isinstance(label, str):
        text = label.encode()
    elif isinstance(label, bytes):
        text = label
    elif _is_whole(label):
        return int(label) % 2**64
    else:
        text = _text_of(label).encode()
    return int.from_bytes(blake2b(text, digest_size=8).digest(), "little")


def _text_of(label: Any) -> str:
    """This is part of the stream, so it never changes, however a group's name comes to be written."""
    if isinstance(label, np.datetime64):
        return str(np.datetime_as_string(label, "auto"))
    if isinstance(label, float | np.floating) and label % 1 == 0:
        return str(int(label))
    return str(label)
