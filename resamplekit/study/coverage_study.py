"""The result of a coverage study."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from resamplekit._types import Array
from resamplekit.ci import label_of
from resamplekit.errors import Note
from resamplekit.study.trial_notes import about_trials
from resamplekit.study.trials import Trials
from resamplekit.text import Printable, Table, last_place, percent, to_place

if TYPE_CHECKING:
    import pandas as pd

_RATE_HEADINGS = {
    "coverage": "coverage",
    "mc_error": "± s.e.",
    "miss_low": "truth below",
    "miss_high": "truth above",
    "failed": "failed",
    "unbounded": "unbounded",
}


@dataclass(frozen=True, eq=False, repr=False)
class CoverageStudy(Printable):
    """What `coverage` returns.

    Attributes
    ----------
    level : float
    alternative : str
    R, seed : int
        ``rng=seed`` repeats the study.
    notes : tuple of str
        Each kind of warning, with the number of trials that gave it.

    Examples
    --------
    >>> import numpy as np
    >>> import resamplekit as rk
    >>> study = rk.coverage(np.mean, lambda n, rng: rng.normal(size=n), 0, n=30, trials=20, rng=1)
    >>> len(study.trials), len(study.to_frame())
    (80, 4)
    """

    level: float
    alternative: str
    R: int
    seed: int
    notes: tuple[str, ...]
    _axes: Mapping[str, tuple[Any, ...]]  # n, method, name and trial.
    _values: Array  # The low limits, high limits and estimates, along those axes.
    _truth: Array  # By name.
    _seeds: Array  # By n and trial.

    @cached_property
    def trials(self) -> "pd.DataFrame":
        """Every interval: ``n, method, name, trial, estimate, low, high, covered, seed``.

        ``seed`` is that of the trial's resamples.
        """
        low, high, estimate = self._values
        seeds = np.broadcast_to(self._seeds[:, np.newaxis, np.newaxis], low.shape)
        columns = {
            "estimate": estimate,
            "low": low,
            "high": high,
            "covered": self._outcomes()["coverage"],
            "seed": seeds,
        }
        return _frame(self._axes, columns)

    def to_frame(self) -> "pd.DataFrame":
        """One row per size, method and output.

        The columns are ``n, method, coverage, miss_low, miss_high, median_width, failed, mc_error,
        unbounded, name``. ``miss_low`` is the share of trials with the truth below the interval.
        A failed interval does not cover, so ``coverage``, the misses and ``failed`` add up to 1.
        ``mc_error`` is the standard error of ``coverage``.

        Examples
        --------
        >>> import numpy as np
        >>> import resamplekit as rk
        >>> study = rk.coverage(np.mean, lambda n, rng: rng.normal(size=n), 0, n=30, trials=20, rng=1)
        >>> study.to_frame()["method"].tolist()
        ['normal', 'basic', 'percentile', 'bca']
        """
        rates = {key: mask.mean(axis=-1) for key, mask in self._outcomes().items()}
        coverage = rates["coverage"]
        columns = {
            "coverage": coverage,
            "miss_low": rates["miss_low"],
            "miss_high": rates["miss_high"],
            "median_width": np.where(rates["failed"] < 1, self._median_widths(), np.nan),
            "failed": rates["failed"],
            "mc_error": np.sqrt(coverage * (1 - coverage) / len(self._axes["trial"])),
            "unbounded": rates["unbounded"],
        }
        axes = {key: self._axes[key] for key in ("n", "method", "name")}
        return _frame(axes, columns)[["n", "method", *columns, "name"]]

    def _outcomes(self) -> dict[str, Array]:
        """For each interval, whether it covered, missed, failed or was unbounded."""
        low, high, _ = self._values
        truth = self._truth[:, np.newaxis]
        failed = np.isnan(low) | np.isnan(high)
        # The open side of a one-sided interval does not make it unbounded.
        closed_sides = {"two-sided": [low, high], "less": [high], "greater": [low]}
        return {
            "coverage": (low <= truth) & (truth <= high),
            "miss_low": ~failed & (truth < low),
            "miss_high": ~failed & (truth > high) & (truth >= low),
            "failed": failed,
            "unbounded": ~failed & np.isinf(closed_sides[self.alternative]).any(axis=0),
        }

    def _median_widths(self) -> Array:
        low, high, _ = self._values
        with np.errstate(invalid="ignore"):
            widths = high - low
        widths[np.isnan(widths).all(axis=-1)] = 0  # Or nanmedian would warn.
        return np.nanmedian(widths, axis=-1)

    def _table(self) -> Table:
        several_outputs = len(self._axes["name"]) > 1
        stubs = ["", "n", "method"] if several_outputs else ["n", "method"]
        rows = []
        for record in self.to_frame().to_dict("records"):
            row = [record["name"]] if several_outputs else []
            row += [f"{record['n']:,}", label_of(record["method"])]
            row += [f"{record[key]:.1%}" for key in _RATE_HEADINGS]
            width = record["median_width"]
            row.append(to_place(width, last_place(width, digits=3)))
            rows.append(row)
        title = (
            f"Coverage of {percent(self.level)} intervals; {len(self._axes['trial']):,} trials; "
            f"R = {self.R:,}; seed {self.seed}"
        )
        header = [*stubs, *_RATE_HEADINGS.values(), "median width"]
        return Table(title, header, rows, self.notes, stubs=len(stubs))


def make_study(
    trials: Trials, seed: int, truth: Array, values: Array, flags: Mapping[Note, Array]
) -> CoverageStudy:
    """`values` and `flags` are by step, as `Trials` gives them."""
    axes: dict[str, tuple[Any, ...]] = {
        "n": trials.sizes,
        "method": tuple(method.name for method in trials.methods),
        "name": trials.names,
        "trial": tuple(range(trials.count)),
    }
    by_step = (len(trials.sizes), trials.count, len(trials.methods), len(trials.names), 3)
    values = values.reshape(by_step).transpose(4, 0, 2, 3, 1)
    _, _, estimates = values
    never_estimated = np.flatnonzero(np.isnan(estimates).all(axis=(0, 1, 3)))
    notes = [f"No trial gave an estimate of {trials.names[j]!r}." for j in never_estimated]
    notes += about_trials(trials, flags)
    return CoverageStudy(
        level=float(trials.request.level),
        alternative=trials.request.alternative,
        R=trials.R,
        seed=seed,
        notes=tuple(notes),
        _axes=axes,
        _values=values,
        _truth=truth,
        _seeds=np.array([[trials.seed(n, t) for t in range(trials.count)] for n in trials.sizes]),
    )


def _frame(axes: Mapping[str, tuple[Any, ...]], columns: Mapping[str, Array]) -> "pd.DataFrame":
    import pandas as pd

    index = pd.MultiIndex.from_product(axes.values(), names=list(axes))
    flat = {key: column.ravel() for key, column in columns.items()}
    return pd.DataFrame(flat, index).reset_index()
