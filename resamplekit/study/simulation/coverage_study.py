"""The result of a coverage study."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from resamplekit._types import Array
from resamplekit.ci import label_of
from resamplekit.data import list_labels
from resamplekit.result import Title
from resamplekit.study.simulation.account import Account
from resamplekit.study.simulation.performance import Columns, Intervals
from resamplekit.text import MISSING, Printable, Table, last_place, listed, percent, to_place

if TYPE_CHECKING:
    import pandas as pd

_RATE_HEADINGS = {
    "coverage": "coverage",
    "mc_error": "± s.e.",
    "miss_low": "truth below",
    "miss_high": "truth above",
    "failed": "failed",
    "unbounded": "unbounded",
    "rejection": "rejected",
}
_STUB_HEADINGS = {
    "scenario": "scenario",
    "name": "",
    "n": "n",
    "method": "method",
    "level": "level",
}
# Programs may count on the places of these, so the other columns follow them.
_FIRST_MEASURES = ["coverage", "miss_low", "miss_high", "median_width", "failed", "mc_error"]
_FIRST_OF_FRAME = ["n", "method", *_FIRST_MEASURES, "unbounded", "name"]
_FIRST_OF_TRIALS = ["n", "method", "name", "trial", "estimate", "low", "high", "covered", "seed"]


class Findings(NamedTuple):
    """Those of one scenario."""

    scenario: Any
    names: tuple[str, ...]
    titles: tuple[Title, ...]
    intervals: Intervals
    seeds: Array  # By size and trial.


@dataclass(frozen=True, eq=False, repr=False)
class CoverageStudy(Printable):
    """What `coverage` returns. `report.table`, `report.methods_text` and `plot.coverage` take it.

    Attributes
    ----------
    level : float, or a tuple if a list was given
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

    level: Any
    alternative: str
    R: int
    seed: int
    notes: tuple[str, ...]
    _account: Account
    _findings: tuple[Findings, ...]

    @cached_property
    def trials(self) -> "pd.DataFrame":
        """Every interval: ``n, method, name, trial, estimate, low, high, covered, seed, level, se``.

        ``seed`` is that of the trial's resamples, and ``se`` its bootstrap standard error. There is
        a ``scenario`` too, which comes first if the study has any.
        """
        return self._frame(_of_each_trial, _FIRST_OF_TRIALS)

    def to_frame(self) -> "pd.DataFrame":
        """One row per ``scenario``, ``n``, ``method``, ``level`` and output ``name``, in that order.

        Returns
        -------
        pandas.DataFrame
            - ``coverage``, ``miss_low``, ``miss_high`` and ``failed`` are shares of all trials, and
              add up to 1. ``miss_low`` has the truth below the interval.
            - ``unbounded`` is the share with an infinite limit. With ``null=``, ``rejection`` is the
              share that excludes it.
            - ``median_width``, ``mean_width`` and ``interval_score`` leave out failed intervals. The
              score is the width, plus 2 / (1 - level) times the distance of a miss; lower is better.
            - ``bias`` and ``empirical_se`` are those of the estimate. ``bootstrap_se`` is the root of
              the mean bootstrap variance, and ``se_ratio`` is that over ``empirical_se``.

            ``mc_error`` is the Monte Carlo standard error of ``coverage``. The other measures have
            theirs in ``bias_mc_error`` and so on, except for the median.

        Examples
        --------
        >>> import numpy as np
        >>> import resamplekit as rk
        >>> study = rk.coverage(np.mean, lambda n, rng: rng.normal(size=n), 0, n=30, trials=20, rng=1)
        >>> study.to_frame()["method"].tolist()
        ['normal', 'basic', 'percentile', 'bca']
        """
        return self._frame(lambda each: each.intervals.measures(), _FIRST_OF_FRAME)

    def versus(self, method: str) -> "pd.DataFrame":
        """Each other method's measures, less those of this one.

        The methods share their trials, so a difference is known better than either measure is.

        Parameters
        ----------
        method : str
            Its name in the study.

        Returns
        -------
        pandas.DataFrame
            As `to_frame`, for the shares, ``mean_width`` and ``interval_score``, with the Monte Carlo
            errors of the paired differences. The last two use the trials in which neither method failed.

        Examples
        --------
        >>> import numpy as np
        >>> import resamplekit as rk
        >>> study = rk.coverage(np.mean, lambda n, rng: rng.normal(size=n), 0, n=30, trials=20, rng=1)
        >>> study.versus("bca")["method"].tolist()
        ['normal', 'basic', 'percentile']
        """
        methods = self._account.methods
        if method not in methods:
            raise ValueError(f"The study has no method {method!r}. It has {list_labels(methods)}.")
        place = methods.index(method)
        frame = self._frame(lambda each: each.intervals.differences(place), ["n", "method"])
        return frame[frame["method"] != method].reset_index(drop=True)

    def _frame(self, columns_of: Callable[[Findings], Columns], first: list[str]) -> "pd.DataFrame":
        import pandas as pd

        parts = [self._part(each, columns_of(each)) for each in self._findings]
        frame = pd.concat(parts, ignore_index=True)
        if self._account.has_scenarios:
            first = ["scenario", *first]
        return frame[[*first, *(column for column in frame if column not in first)]]

    def _part(self, findings: Findings, columns: Columns) -> "pd.DataFrame":
        import pandas as pd

        account = self._account
        axes: dict[str, Any] = {
            "scenario": [findings.scenario],
            "n": account.sizes,
            "method": account.methods,
            "level": account.levels,
            "name": findings.names,
        }
        if "covered" in columns:
            axes["trial"] = range(account.trials)
        index = pd.MultiIndex.from_product(axes.values(), names=list(axes))
        flat = {key: column.ravel() for key, column in columns.items()}
        return pd.DataFrame(flat, index).reset_index()

    def _stubs(self) -> list[str]:
        """The frame's keys that a table needs."""
        is_needed = {
            "scenario": self._account.has_scenarios,
            "name": len({name for each in self._findings for name in each.names}) > 1,
            "n": True,
            "method": True,
            "level": len(self._account.levels) > 1,
        }
        return [key for key, needed in is_needed.items() if needed]

    def _table(self) -> Table:
        frame = self.to_frame()
        stubs = self._stubs()
        rates = [key for key in _RATE_HEADINGS if key in frame]
        rows = [
            [*(stub_text(key, record[key]) for key in stubs), *_figures(record, rates)]
            for record in frame.to_dict("records")
        ]
        title = (
            f"Coverage of {listed(map(percent, self._account.levels))} intervals; "
            f"{self._account.trials:,} trials; R = {self.R:,}; seed {self.seed}"
        )
        header = [*map(_STUB_HEADINGS.__getitem__, stubs), *map(_RATE_HEADINGS.__getitem__, rates)]
        return Table(title, [*header, "median width"], rows, self.notes, stubs=len(stubs))


def method_text(name: str) -> str:
    """For a paper."""
    return "recommended" if name == "auto" else label_of(name)


def stub_text(key: str, value: Any) -> str:
    if key == "n":
        return f"{value:,}"
    if key == "level":
        return percent(value)
    return label_of(value) if key == "method" else str(value)


def _figures(record: Mapping[Any, Any], rates: list[str]) -> list[str]:
    if record["failed"] == 1:
        return [*("100.0%" if key == "failed" else MISSING for key in rates), MISSING]
    width = record["median_width"]
    return [*(f"{record[key]:.1%}" for key in rates), to_place(width, last_place(width, digits=3))]


def _of_each_trial(findings: Findings) -> Columns:
    intervals = findings.intervals
    seeds = findings.seeds[:, np.newaxis, np.newaxis, np.newaxis]
    return {
        "estimate": intervals.estimate,
        "low": intervals.low,
        "high": intervals.high,
        "covered": intervals.events["coverage"],
        "seed": np.broadcast_to(seeds, intervals.low.shape),
        "se": intervals.se,
    }
