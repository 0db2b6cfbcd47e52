"""The protocol of statistics that are a function of sums over rows, and so add over partitions.

A kernel states what each row adds (`_summands`), and how the sums make its `tally` (`_tally_from`).
Its own `evaluate` and `cautions` do the rest, so there is one formula for data in and out of memory.

What a kernel decides from the whole data, it decides from example rows. The examples have the
columns' own types, and hold every combination of `Summands.labels`, with and without weight. For each
feature they hold the least value, the greatest, and one that is not whole if there is any. Bound to
those, a kernel finds the same classes, names, facts, notes and errors as from all the rows.
"""

import inspect
from abc import abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, TypeVar

from resamplekit._types import Array
from resamplekit.statistic._feature_sums import FeatureSums, Pairs
from resamplekit.statistic._kernel import Kernel

F = TypeVar("F", bound=Callable[..., Any])


class Summands(NamedTuple):
    """What each row adds. It must not depend on the other rows of a partition."""

    features: Sequence[Array] = ()  # Columns of floats.
    products: Pairs = ()  # The features whose products are summed as well.
    uncentred: tuple[int, ...] = ()  # The features whose zeros must sum to exactly zero.
    labels: Sequence[Any] = ()  # Columns. Rows that differ in any are also summed apart.

    @classmethod
    def joined(cls, each: Sequence["Summands"]) -> "Summands":
        """Those of several kernels, side by side. `FeatureSums.select` takes their sums apart."""
        features: list[Array] = []
        products: list[tuple[int, int]] = []
        uncentred: list[int] = []
        labels: dict[int, Any] = {}  # By identity, since kernels often share a column.
        for own in each:
            start = len(features)
            features += own.features
            products += [(start + j, start + k) for j, k in own.products]
            uncentred += [start + j for j in own.uncentred]
            labels |= {id(column): column for column in own.labels}
        return cls(features, tuple(products), tuple(uncentred), list(labels.values()))


class AdditiveKernel(Kernel):
    @staticmethod
    def _summands(*data: Any, **options: Any) -> Summands:
        """Of one partition, whose columns come as pandas objects. It gets all the keyword options."""
        raise NotImplementedError

    @abstractmethod
    def _tally_from(self, sums: FeatureSums) -> Any:
        """What `tally` would give for all the rows. This kernel is bound to the example rows.

        If it keeps a centre or a sum of its own rows, it takes that of all the rows here.
        """


@dataclass(frozen=True, eq=False)
class Additive:
    """What a statistic offers as ``_additive``, so that it is known to add before a row is read."""

    summands: Callable[..., Summands]
    bind: Callable[..., AdditiveKernel]
    signature: inspect.Signature


def additive(kernel: type[AdditiveKernel]) -> Callable[[F], F]:
    """Say that a statistic made by `from_kernel` binds a kernel of this class."""

    def decorate(statistic: Any) -> Any:
        signature = inspect.signature(statistic)
        statistic._additive = Additive(kernel._summands, statistic.bind_kernel, signature)
        return statistic

    return decorate
