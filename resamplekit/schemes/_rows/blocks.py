"""Drawing runs of consecutive rows, for time series."""

import math
from dataclasses import dataclass
from numbers import Real
from typing import ClassVar, final

import numpy as np

from resamplekit._types import Array
from resamplekit.errors import Note
from resamplekit.schemes._interface.design import Design
from resamplekit.schemes._interface.scheme import Scheme, storable
from resamplekit.schemes._interface.traits import Traits
from resamplekit.schemes._random.stream import Stream

_FEW_BLOCKS = 20
_VERY_FEW_BLOCKS = 5


@dataclass(frozen=True)
class _Blocks(Scheme):
    length: float
    _citation: ClassVar[str]

    def __post_init__(self) -> None:
        length = self.length
        if isinstance(length, bool) or not isinstance(length, Real) or not 1 <= length < math.inf:
            raise ValueError(
                f"length must be a number of at least 1; got {length!r}. "
                "rk.schemes.block_length(x) suggests one."
            )
        object.__setattr__(self, "length", self._rounded(length))

    def _rounded(self, length: float) -> float:
        return math.ceil(length)

    def traits(self, design: Design) -> Traits:
        return Traits(block_length=self.length, citation=self._citation)

    def check(self, design: Design) -> list[Note]:
        super().check(design)
        if self.length > design.n:
            raise ValueError(
                f"The blocks (length {self.length:g}) are longer than the data ({design.n:,} rows). "
                "rk.schemes.block_length(x) suggests a length."
            )
        blocks = design.n / self.length
        if blocks >= _FEW_BLOCKS:
            return []
        text = (
            f"The series is only {blocks:.3g} blocks long (n = {design.n:,}, block length "
            f"{self.length:.4g}), so intervals tend to be too narrow. Use shorter blocks if the "
            "dependence allows."
        )
        return [
            Note(
                text,
                serious=blocks < _VERY_FEW_BLOCKS,
                fact=f"The series is only {blocks:.2g} blocks long, so intervals may be too narrow.",
            )
        ]

    def _runs(self, n: int, stream: Stream, replicates: range, starts: int) -> Array:
        length = int(self.length)
        first = stream.integers(replicates, high=starts, size=math.ceil(n / length))
        return np.repeat(first, length, axis=1)[:, :n] + np.arange(n) % length


@final
@storable
@dataclass(frozen=True)
class MovingBlock(_Blocks):
    """Blocks of consecutive rows, laid end to end and cut to n. The ends are drawn less often.

    Parameters
    ----------
    length : float
        Rounded up to whole rows.

    References
    ----------
    Künsch (1989). The jackknife and the bootstrap for general stationary observations.
    Ann. Statist. 17.

    Examples
    --------
    >>> import numpy as np
    >>> import resamplekit as rk
    >>> result = rk.boot(np.mean, range(100), rng=1, scheme=rk.schemes.MovingBlock(4))
    >>> np.diff(result.indices(0)[:4]).tolist()
    [1, 1, 1]
    """

    _citation = "Künsch 1989"

    def draw(self, design: Design, stream: Stream, replicates: range) -> Array:
        return self._runs(design.n, stream, replicates, design.n - int(self.length) + 1)

    def describe(self) -> str:
        return f"moving block bootstrap (block length {self.length:,})"


@final
@storable
@dataclass(frozen=True)
class CircularBlock(_Blocks):
    """Like `MovingBlock`, but blocks wrap from the end to the start, so all rows are equally likely.

    Parameters
    ----------
    length : float
        Rounded up to whole rows.

    References
    ----------
    Politis and Romano (1992). A circular block-resampling procedure for stationary data.
    In Exploring the Limits of Bootstrap.

    Examples
    --------
    >>> import resamplekit as rk
    >>> rk.schemes.CircularBlock(3.2)
    CircularBlock(length=4)
    """

    _citation = "Politis and Romano 1992"

    def draw(self, design: Design, stream: Stream, replicates: range) -> Array:
        return _wrapped(self._runs(design.n, stream, replicates, design.n))

    def describe(self) -> str:
        return f"circular block bootstrap (block length {self.length:,})"


@final
@storable
@dataclass(frozen=True)
class Stationary(_Blocks):
    """Circular blocks of geometric length, which make the resampled series stationary.

    Parameters
    ----------
    length : float
        The mean length.

    References
    ----------
    Politis and Romano (1994b). The stationary bootstrap. J. Amer. Statist. Assoc. 89.

    Examples
    --------
    >>> import numpy as np
    >>> import resamplekit as rk
    >>> rk.boot(np.mean, range(100), R=99, rng=1, scheme=rk.schemes.Stationary(4.5)).indices().shape
    (99, 100)
    """

    _citation = "Politis and Romano 1994b"

    def _rounded(self, length: float) -> float:
        return float(length)

    def draw(self, design: Design, stream: Stream, replicates: range) -> Array:
        n = design.n
        steps = np.arange(design.n)
        restarts = stream.child("restarts").uniforms(replicates, n) < 1 / self.length
        began = np.maximum.accumulate(restarts * steps, axis=1)  # The row of the last restart.
        starts = np.take_along_axis(stream.integers(replicates, high=n, size=n), began, axis=1)
        return _wrapped(starts + steps - began)

    def describe(self) -> str:
        return f"stationary bootstrap (mean block length {self.length:.4g})"


def _wrapped(index: Array) -> Array:
    n = index.shape[1]
    return np.subtract(index, n, out=index, where=index >= n)
