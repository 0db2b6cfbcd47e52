"""A paper's table of a simulation study."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from resamplekit.study import CoverageStudy, error_column, method_text, stub_text
from resamplekit.text import MISSING, Table, last_place, listed, percent, to_place

_STUBS = {
    "scenario": "Scenario",
    "name": "Quantity",
    "n": "n",
    "method": "Method",
    "level": "Level",
}
_SHARES = {
    "coverage": "Coverage",
    "miss_low": "Below",
    "miss_high": "Above",
    "failed": "Failed",
    "unbounded": "Infinite",
    "rejection": "Rejected",
}
_OF_WIDTHS = {"mean_width": "Width", "interval_score": "Score"}
_OF_ESTIMATES = {"bias": "Bias", "empirical_se": "Emp. SE", "bootstrap_se": "Boot. SE"}
_HEADINGS = _SHARES | _OF_WIDTHS | _OF_ESTIMATES
_WITH_ERRORS = ("coverage", "rejection", "mean_width", "interval_score", "bias")
_MEANINGS = {
    "coverage": "Coverage is the percentage of trials in which the interval held the true value.",
    "miss_low": "Below and Above are those in which the true value lay below or above it.",
    "failed": "Failed is that with no interval; those trials count as not covering.",
    "unbounded": "Infinite is that with an infinite limit.",
    "rejection": (
        "Rejected is that in which it excluded the null value: the size of the test if that value is "
        "true, and otherwise its power."
    ),
    "mean_width": (
        "Width and Score are the mean width and interval score of the intervals that were given; "
        "lower is better."
    ),
    "bias": (
        "Bias and Emp. SE are the bias and empirical standard error of the estimate, and Boot. SE is "
        "the root mean square of its bootstrap standard errors."
    ),
}


@dataclass(frozen=True, eq=False)
class OfStudy:
    study: CoverageStudy

    def table(self, digits: int | None, for_programs: bool = False) -> Table:
        """`digits` is for all but the percentages."""
        frame = self.study.to_frame()
        stubs = self.study._stubs()
        measures = self._measures(frame)
        if not for_programs:
            frame = self._in_words(frame)
        rows = []
        for _, block in frame.groupby(["scenario", "name"], sort=False):
            rows += _rows(block, stubs, measures, digits)
        header = [*map(_STUBS.__getitem__, stubs), *map(_HEADINGS.__getitem__, measures)]
        meanings = " ".join(_MEANINGS[key] for key in measures if key in _MEANINGS)
        notes = [meanings, self._on_errors(frame), *self._on_cautions()]
        return Table(self._title(), header, rows, notes, stubs=len(stubs))

    def joined_columns(self) -> list[int]:
        """The standard errors stay with the bias."""
        count = len(self.study._stubs()) + len(self._measures(self.study.to_frame()))
        return [count - 2, count - 1]

    def results(self) -> Iterator[tuple[str, CoverageStudy]]:
        yield "", self.study

    def _in_words(self, frame: Any) -> Any:
        findings = self.study._findings
        labels = {
            name: title.label
            for each in findings
            for name, title in zip(each.names, each.titles, strict=True)
        }
        return frame.assign(name=frame["name"].map(labels), method=frame["method"].map(method_text))

    def _measures(self, frame: Any) -> list[str]:
        left_out = {key for key in ("failed", "unbounded") if not frame[key].any()}
        if self.study.alternative != "two-sided":
            left_out |= _OF_WIDTHS.keys()
        return [key for key in _HEADINGS if key in frame and key not in left_out]

    def _title(self) -> str:
        levels = listed(map(percent, self.study._account.levels))
        sides = "" if self.study.alternative == "two-sided" else "one-sided "
        return f"Performance of {sides}{levels} confidence intervals in simulated data"

    def _on_cautions(self) -> list[str]:
        account = self.study._account
        if not account.cautions:
            return []
        total = len(self.study._findings) * len(account.sizes) * account.trials
        counts = listed(
            f"{count:,} for {method_text(name)}" for name, count in account.cautions.items()
        )
        return [
            f"Of all {total:,} trials, the interval came with a warning in {counts}; those are included."
        ]

    def _on_errors(self, frame: Any) -> str:
        of_misses = frame[[error_column("miss_low"), error_column("miss_high")]].max(axis=None)
        text = (
            f"Each row is from {self.study._account.trials:,} trials of {self.study.R:,} resamples. Monte "
            f"Carlo standard errors are in parentheses. They are at most {_up(100 * of_misses)} points for "
            "Below and Above"
        )
        relative = [
            frame[error_column(key)] / frame[key] for key in ("empirical_se", "bootstrap_se")
        ]
        of_errors = max(each.fillna(0).max() for each in relative)
        return f"{text}, and {_up(100 * of_errors)}% of each standard error."


def _up(value: float) -> str:
    return f"{np.ceil(10 * value) / 10:.1f}"


def _rows(block: Any, stubs: list[str], measures: list[str], digits: int | None) -> list[list[str]]:
    """Those of one scenario and quantity, which share their decimals."""
    places = {key: _place(block, key) if digits is None else -digits for key in measures}
    rows = []
    above = None
    for record in block.to_dict("records"):
        row = [stub_text(key, record[key]) for key in stubs]
        row += [_entry(record, key, places[key]) for key in measures]
        # The methods share the estimate, so its measures are given once for each size.
        of_estimate = (record["n"], row[-len(_OF_ESTIMATES) :])
        if of_estimate == above:
            row[-len(_OF_ESTIMATES) :] = [""] * len(_OF_ESTIMATES)
        above = of_estimate
        rows.append(row)
    return rows


def _place(block: Any, measure: str) -> int:
    """That of the first digit of a typical Monte Carlo error, but for three digits of a width at most."""
    if measure in _OF_ESTIMATES:
        measure = "bias"
    errors = block[error_column(measure)]
    errors = errors[np.isfinite(errors) & (errors > 0)]
    sizes = block["empirical_se" if measure == "bias" else measure].abs()
    sizes = sizes[np.isfinite(sizes) & (sizes > 0)]
    smallest = sizes.min() if len(sizes) else 1.0
    by_error = last_place(errors.median() if len(errors) else 0.0, smallest, digits=1)
    return int(np.clip(by_error, last_place(smallest, digits=3), last_place(smallest, digits=2)))


def _entry(record: dict[str, Any], measure: str, place: int) -> str:
    value, error = record[measure], record[error_column(measure)]
    has_no_intervals = record["failed"] == 1 and measure not in ("failed", *_OF_ESTIMATES)
    if has_no_intervals or np.isnan(value):
        return MISSING
    if measure in _SHARES:
        value, error, place = 100 * value, 100 * error, -1
    if measure not in _WITH_ERRORS or not np.isfinite(error):
        return to_place(value, place)
    error_text = to_place(error, place)
    if error > 0 and round(error, -place) == 0:
        error_text = f"<{to_place(10.0**place, place)}"
    return f"{to_place(value, place)} ({error_text})"
