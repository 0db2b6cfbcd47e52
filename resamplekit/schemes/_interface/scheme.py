"""The extension point for ways of resampling."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any, ClassVar, Literal, NoReturn, TypeVar

import numpy as np

from resamplekit._types import Array
from resamplekit.errors import Note
from resamplekit.schemes._interface.design import Design
from resamplekit.schemes._interface.observed import Observed
from resamplekit.schemes._interface.older_attributes import BY_DEFAULT, Unlisted, implied_traits
from resamplekit.schemes._interface.traits import Traits
from resamplekit.schemes._random.stream import Stream

_COUNTED_TOGETHER = 2000  # With more rows, the counts of one draw at a time stay in the cache.


class Scheme(ABC):
    """A way of resampling. Subclass it as a frozen dataclass, write `draw`, and state `traits`.

    Attributes
    ----------
    yields : {"rows", "weights", "data"}
        What one draw is: row numbers; a float weight for each row; or anything that `realize`
        turns into a new data set.
    intervals, posterior
        An older way to say what `traits` does: the names of the valid intervals, and whether the
        replicates are draws from a posterior.

    Examples
    --------
    >>> import numpy as np
    >>> import resamplekit as rk
    >>> from dataclasses import dataclass
    >>> @dataclass(frozen=True)
    ... class Rows(rk.schemes.Scheme):
    ...     def draw(self, design, stream, replicates):
    ...         return stream.integers(replicates, high=design.n, size=design.n)
    >>> rk.boot(np.mean, [1, 2, 3, 4, 10], R=99, rng=1, scheme=Rows()).t.shape
    (99,)
    """

    yields: ClassVar[Literal["rows", "weights", "data"]] = "rows"
    posterior: ClassVar[bool] = False
    intervals: ClassVar[Any] = Unlisted(BY_DEFAULT)

    def __init_subclass__(cls, **options: Any) -> None:
        super().__init_subclass__(**options)
        # A scheme whose `bind` hands over to another has nothing to draw itself.
        if cls.bind is not Scheme.bind and cls.draw is Scheme.draw:
            cls.draw = _cannot_draw  # type: ignore[method-assign]

    def bind(self, observed: Observed) -> "Scheme":
        """See the data, once for each run, and return the scheme that draws.

        This is the place to read design variables, or to fit a model. By default it returns itself.
        From then on only the returned scheme is used, with its own `yields`, `traits` and `check`. It
        may be a built-in one; a class that always returns another needs no `draw`.

        Parameters
        ----------
        observed
            ``observed.data`` is a copy of the data as they were passed, with all their columns.
            ``observed.design`` is the `Design`, ``observed.sample_weight`` a read-only array or None, and
            ``observed.cluster_labels`` a list with the values of each column of ``clusters=``.
            ``observed.numbers(variable, name)`` reads a number for each row, from a column's name or
            from the values, and ``observed.codes(variable, name)`` reads labels as codes from 0.
            `name` is what errors call the variable.

        Examples
        --------
        >>> import numpy as np
        >>> import resamplekit as rk
        >>> from dataclasses import dataclass
        >>> @dataclass(frozen=True)
        ... class Exponential(rk.schemes.Scheme):
        ...     mean: float | None = None
        ...     yields = "data"
        ...     def bind(self, observed):
        ...         return Exponential(np.mean(observed.data))
        ...     def draw(self, design, stream, replicates):
        ...         return -np.log(stream.uniforms(replicates, design.n))
        ...     def realize(self, data, draw):
        ...         return self.mean * draw
        >>> round(rk.boot(np.mean, [1, 2, 3, 4, 10], rng=1, scheme=Exponential()).se, 1)
        1.8
        """
        return self

    @abstractmethod
    def draw(self, design: Design, stream: Stream, replicates: range) -> Sequence[Any] | Array:
        """One draw for each replicate. It must not depend on which others are in the range."""

    def traits(self, design: Design) -> Traits:
        """What the replicates mean. By default, they vary as the estimate would between samples."""
        return implied_traits(self)

    def weights(self, design: Design, stream: Stream, replicates: range) -> Array:
        """The same draws as a matrix of row weights, for kernels. Override it only for speed."""
        draws = self.draw(design, stream, replicates)
        if self.yields == "weights":
            return np.ascontiguousarray(draws, dtype=np.float64)
        return counts_of(draws, design.n)

    def realize(self, data: Any, draw: Any) -> Any:
        """The data set that a draw stands for, in a scheme that yields data."""
        raise NotImplementedError(f"{self!r} yields data, so it must define realize().")

    def check(self, design: Design) -> list[Note]:
        """Raise if the design does not suit, and return any notes on it.

        By default, strata, clusters and independent samples are refused.
        """
        if design.strata is not None or design.clusters is not None:
            raise ValueError(
                f"The {type(self).__name__} scheme does not take strata, clusters or independent "
                "samples. Drop them, or use the Ordinary scheme."
            )
        return []

    def units(self, design: Design) -> Array | None:
        """The jackknife unit of each row, as codes from 0; None if there is no valid jackknife."""
        if not self.traits(design).exchangeable:
            return None
        return np.arange(design.n) if design.clusters is None else design.clusters

    def describe(self) -> str:
        """The scheme's name in a sentence."""
        return f"{self!r} bootstrap"


def _cannot_draw(self: Scheme, design: Design, stream: Stream, replicates: range) -> NoReturn:
    raise TypeError(
        f"{type(self).__name__} has no draw method. Write one, or let its bind return a scheme that has."
    )


Kind = TypeVar("Kind", bound=type[Scheme])
STORABLE: dict[str, Any] = {}


def storable(kind: Kind) -> Kind:
    """Mark a built-in scheme that its fields rebuild, so that a file can hold it."""
    STORABLE[kind.__name__] = kind
    return kind


def is_storable(scheme: Scheme) -> bool:
    return STORABLE.get(type(scheme).__name__) is type(scheme)


def counts_of(draws: Any, n: int) -> Array:
    """How often each of the `n` rows occurs in each draw."""
    if isinstance(draws, np.ndarray) and draws.ndim == 2 and n < _COUNTED_TOGETHER:
        apart = draws + n * np.arange(len(draws))[:, np.newaxis]
        return np.bincount(apart.ravel(), minlength=n * len(draws)).reshape(-1, n)
    counts = np.empty((len(draws), n), np.int64)
    for row, index in zip(counts, draws, strict=True):
        row[:] = np.bincount(index, minlength=n)
    return counts
