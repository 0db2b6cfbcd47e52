"""Confidence bands for a ROC curve."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from resamplekit._types import Array
from resamplekit.ci import Request, curve_limits, widened_to_wilson
from resamplekit.errors import Note, warn
from resamplekit.result import BootResult, frozen, run_of
from resamplekit.text import Printable, Table, percent

if TYPE_CHECKING:
    import pandas as pd

_POINTWISE = Note(
    "Each FPR has its own interval, so the band covers the whole curve far less often than its level."
)
_WIDENED = Note(
    "No resample holds a score beyond the observed extremes, so the band was widened to binomial "
    "limits wherever those are wider, which is mostly near the ends."
)


@dataclass(frozen=True, eq=False, repr=False)
class RocBand(Printable):
    """Limits for the TPR on a grid of FPRs.

    Attributes
    ----------
    fpr, estimate, low, high : ndarray
    level : float
    simultaneous : bool
    notes : tuple of str

    Examples
    --------
    >>> import resamplekit as rk
    >>> band = rk.roc.boot_roc([0, 1, 0, 1] * 9, range(36), rng=1).band()
    >>> band.fpr.shape, bool((band.low <= band.high).all())
    ((101,), True)
    """

    fpr: Array
    estimate: Array
    low: Array
    high: Array
    level: float
    simultaneous: bool
    notes: tuple[str, ...]

    def to_frame(self) -> "pd.DataFrame":
        """One row per grid point: ``fpr, estimate, low, high``.

        Examples
        --------
        >>> import resamplekit as rk
        >>> rk.roc.boot_roc([0, 1, 0, 1] * 9, range(36), rng=1).band().to_frame().shape
        (101, 4)
        """
        import pandas as pd

        columns = {"fpr": self.fpr, "estimate": self.estimate, "low": self.low, "high": self.high}
        return pd.DataFrame(columns)

    def _table(self) -> Table:
        points = zip(self.fpr, self.estimate, self.low, self.high, strict=True)
        rows = [[f"{value:.3f}" for value in point] for point in points]
        kind = "simultaneous" if self.simultaneous else "pointwise"
        title = f"{percent(self.level)} {kind} band for the ROC curve"
        return Table(title, ["FPR", "TPR", "low", "high"], rows, self.notes, stubs=0)


def make_band(
    heights: BootResult,
    fpr: Array,
    request: Request,
    simultaneous: bool,
    positives: float,
    negatives: float,
) -> RocBand:
    """`heights` is the TPR at each `fpr`. The numbers of positives and negatives are effective ones."""
    interval, tail, notes = curve_limits(run_of(heights), request, simultaneous)
    tpr = interval.estimate
    low, high = _widened(fpr, tpr, interval.low, interval.high, tail, positives, negatives)
    notes.append(_WIDENED)
    if not simultaneous:
        notes.append(_POINTWISE)
    warn(notes)
    return RocBand(
        fpr=frozen(np.array(fpr), fpr.shape),
        estimate=tpr,
        low=frozen(low, fpr.shape),
        high=frozen(high, fpr.shape),
        level=request.level,
        simultaneous=simultaneous,
        notes=tuple(note.text for note in notes),
    )


def _widened(
    fpr: Array, tpr: Array, low: Array, high: Array, tail: float, positives: float, negatives: float
) -> tuple[Array, Array]:
    # Wilson's limits allow for the positives' own noise, even where the estimate is 0 or 1.
    low, high = widened_to_wilson(low, high, tpr, positives, tail)
    # The true threshold for an FPR may lie beyond every negative that was seen.
    low[(1 - fpr) ** negatives > tail] = 0
    high[fpr**negatives > tail] = 1
    low[fpr == 1] = 1
    return low.clip(0, 1), high.clip(0, 1)
