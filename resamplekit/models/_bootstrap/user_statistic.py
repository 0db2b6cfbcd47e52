"""A user's function of statsmodels' results: the refit that it gets, and a trial on the full data."""

from collections.abc import Callable, Iterator
from contextlib import nullcontext
from dataclasses import dataclass, replace
from functools import cache, partial
from typing import Any, NoReturn

import numpy as np

from resamplekit._types import Array
from resamplekit.data import as_rows, list_labels
from resamplekit.errors import Note, held_warnings
from resamplekit.models._bootstrap.frames import (
    Frames,
    attach_frame,
    read_frames,
    split_row_numbers,
    with_row_numbers,
)
from resamplekit.models._bootstrap.resampling import Resampling
from resamplekit.models._refitting.columns import GROUP, Columns, with_response
from resamplekit.models._refitting.family import Family, Options, by_hand
from resamplekit.models._refitting.fit_rows import FitRows
from resamplekit.models._refitting.formula import Formula, copy_of_fit
from resamplekit.models._refitting.labels import Labels
from resamplekit.recorder import recording
from resamplekit.result import BootResult, run_of
from resamplekit.statistic import read_output, spread_around

# A fit and its refit differ a little, since statsmodels' optimizers stop short of the maximum.
_SHARE_OF_SPREAD = 0.25
_SHARE_OF_VALUE = 1e-3
_NEARLY_ZERO = 1e-6

_BY_POSITION = "The statistic fails with the fit's labels, so refits have their {} numbered from 0."


@dataclass(frozen=True, eq=False)
class UserStatistic:
    function: Callable[[Any], Any]
    family: Family
    fixed: Columns | None
    labels: Labels
    formula: Formula | None
    frames: Frames
    options: Options
    withheld: tuple[str, ...]  # Attributes that would not be what the fit's are.
    advice: str  # What to do about those.
    _is_refit = True

    @property
    def __name__(self) -> str:
        return getattr(self.function, "__name__", "")

    def __call__(self, data: Any) -> Any:
        results = self._refit(data)
        if results is None:
            return np.nan
        with self.formula.engine() if self.formula else nullcontext():
            return self.function(results)

    def relabelled(self, **changes: Any) -> "UserStatistic":
        return replace(self, labels=replace(self.labels, **changes))

    def _refit(self, data: Any) -> Any:
        columns, rows = split_row_numbers(with_response(self.fixed, data))
        results = self.family.refit(columns, self.labels, self.options)
        if results is None:
            return None
        model = results.model
        if self.formula:
            self.formula.attach(model)
        if self.fixed is None:
            attach_frame(model.data, partial(self.frames.drawn, columns=columns, rows=rows))
        else:
            attach_frame(model.data, partial(self.frames.with_response, response=data))
        if self.withheld:
            inner = results._results
            inner.__class__ = _withholding(inner.__class__, self.withheld, self.advice)
        return results


@cache
def _withholding(kind: type, names: tuple[str, ...], advice: str) -> type:
    """Results that refuse these attributes, so that a statistic which needs none still works."""

    def refuse(_: Any) -> NoReturn:
        raise ValueError(
            "The statistic uses the fit's standard errors or scale, which refits cannot repeat: "
            f"they may depend on panels, times or groups other than the drawn clusters. {advice}"
        )

    return type(kind.__name__, (kind,), dict.fromkeys(names, property(refuse)))


@dataclass(frozen=True, eq=False)
class Trial:
    """The statistic to run, and what its calls before the run showed."""

    statistic: UserStatistic
    found: list[Note]
    of_fit: Array | None = None  # statistic(fit), unless that raised or is random.
    reads_row_labels: bool = False

    def notes(self, result: BootResult) -> list[Note]:
        """The run's spread says how far apart the fit and its refit may lie."""
        if self.of_fit is None:
            return self.found
        run = run_of(result)
        if self.of_fit.shape != run.t0.shape:
            gap = f"has {self.of_fit.size:,} values for the fit, but {run.t0.size:,}"
            return [*self.found, self._two_readings(gap)]
        distances = np.nan_to_num(np.abs(self.of_fit - run.t0), posinf=0)
        slack = _SHARE_OF_SPREAD * spread_around(run.t0, run.t) + _NEARLY_ZERO
        slack += _SHARE_OF_VALUE * np.nan_to_num(np.abs(run.t0))
        if not self.reads_row_labels and (distances <= slack).all():
            return self.found
        j = int(np.argmax(distances / slack))
        gap = f"is {self.of_fit[j]:.6g} for the fit, but {run.t0[j]:.6g}"
        if len(run.names) > 1:
            gap = f"({run.names[j]}) {gap}"
        return [*self.found, self._two_readings(gap)]

    def _two_readings(self, gap: str) -> Note:
        if self.reads_row_labels:
            cause = (
                'Under method="cases", rows are numbered from 0 as they are drawn, so an index label '
                "finds another row. For a given row, call refit.predict on it."
            )
        else:
            cause = (
                "It reads something that refits do not share with the fit, such as rows that were "
                "dropped from model.data.frame, or the details of the optimizer. If that matters, "
                "fit the model inside a function for rk.boot."
            )
        text = f"The statistic {gap} for the refit to the same rows, which is the estimate. {cause}"
        return Note(text, serious=True, fact="")


def prepare(
    function: Callable[[Any], Any], rows: FitRows, resampling: Resampling, clusters: Any
) -> Trial:
    """Find the labels that the function works with, and compare a refit with the fit itself."""
    labelled = _labelled(function, rows, resampling, clusters)
    statistic, of_refit, notes = _first_that_works(labelled, resampling)
    if of_refit is None:  # The run will raise the statistic's own error.
        return Trial(statistic, notes)

    def of_fit() -> Array | None:
        # A copy, since a statistic is free to change the results that it gets.
        return _attempt(lambda: function(copy_of_fit(rows.fit)))

    own = of_fit()
    if not _equal(own, of_refit) and not _equal(own, of_fit()):  # It raises, or is random.
        own = None
    if resampling.method != "cases":
        return Trial(
            statistic, notes + _about_observed_response(statistic, resampling, of_refit), own
        )
    if _must_number_groups(statistic, resampling, of_refit):
        statistic = statistic.relabelled(levels=_with_groups(statistic, None))
    reads_row_labels = False
    if own is not None and not _equal(own, of_refit) and not _is_default(rows.index):
        with_index = _on_full_data(statistic.relabelled(index=rows.index), resampling)
        reads_row_labels = with_index is not None and not _equal(with_index, of_refit)
    return Trial(statistic, notes, own, reads_row_labels)


def _labelled(
    function: Callable[[Any], Any], rows: FitRows, resampling: Resampling, clusters: Any
) -> UserStatistic:
    """The statistic, with all the labels that the method allows."""
    fit = rows.fit
    family = resampling.family
    labels = Labels(levels=family.levels)
    if rows.index is not None and not family.is_series:  # A series always keeps its labels.
        response = fit.model.endog_names  # A bool or string outcome has a name for each level.
        labels = replace(
            labels,
            response=response[0] if isinstance(response, list) else response,
            regressors=tuple(fit.model.data.xnames[: fit.model.exog.shape[1]]),
            # Drawn rows would repeat their labels, and misalign whatever joins on them.
            index=None if resampling.method == "cases" else rows.index,
        )
    options, withheld = family.fitted_options(fit, resampling.columns, resampling.method)
    return UserStatistic(
        function=function,
        family=family,
        fixed=resampling.fixed,
        labels=labels,
        formula=Formula(fit.model.data) if rows.formula else None,
        frames=read_frames(rows, resampling.columns, clusters),
        options=options,
        withheld=withheld,
        advice=by_hand(fit, "fit(...).bse"),
    )


def _first_that_works(
    labelled: UserStatistic, resampling: Resampling
) -> tuple[UserStatistic, Array | None, list[Note]]:
    """A statistic that reads by position, as in fittedvalues[0], may fail on the fit's labels."""
    for statistic, numbered in _with_fewer_labels(labelled):
        values = _on_full_data(statistic, resampling)
        if values is None:
            continue
        notes = [Note(_BY_POSITION.format(numbered))] if numbered else []
        return statistic, values, notes
    return labelled, None, []


def _with_fewer_labels(statistic: UserStatistic) -> Iterator[tuple[UserStatistic, str]]:
    """Each comes with what it numbers."""
    yield statistic, ""
    if not _is_default(statistic.labels.index):
        yield statistic.relabelled(index=None), "rows"
    if statistic.labels.levels:
        yield statistic.relabelled(index=None, levels={}), "rows, strata and groups"


def _must_number_groups(statistic: UserStatistic, resampling: Resampling, estimate: Array) -> bool:
    """Whether it goes through groups labelled 0, 1, ... by number, and treats them all alike.

    That works on the fit, but would fail on any resample that lacks a group.
    """
    labels = statistic.labels.levels.get(GROUP)
    if labels is None or set(labels.tolist()) != set(range(len(labels))):
        return False

    def with_labels(new: Array) -> Array | None:
        return _on_full_data(statistic.relabelled(levels=_with_groups(statistic, new)), resampling)

    if with_labels(labels.astype(np.int64) + len(labels)) is not None:
        return False
    return _equal(with_labels(np.roll(labels, 1)), estimate)


def _with_groups(statistic: UserStatistic, labels: Array | None) -> dict[str, Array]:
    """Its levels, with other labels for the groups, or with none."""
    others = {key: levels for key, levels in statistic.labels.levels.items() if key != GROUP}
    return others if labels is None else others | {GROUP: labels}


def _about_observed_response(
    statistic: UserStatistic, resampling: Resampling, estimate: Array
) -> list[Note]:
    """A response such as log(y) is drawn anew, but the column y cannot follow it."""
    frames = statistic.frames
    if not frames.behind_response:
        return []
    frame = frames.kept.whole()
    moved = np.roll(np.arange(frames.kept.n), 1)
    moved[0] = moved[1]  # So that sums change too.
    for name in frames.behind_response:
        frame = frames.kept.with_column(frame, name, moved)
    altered = replace(statistic, frames=replace(frames, kept=as_rows(frame)))
    if _equal(_on_full_data(altered, resampling), estimate):
        return []
    if not _equal(_on_full_data(statistic, resampling), estimate):  # It is random.
        return []
    text = (
        f"The statistic reads {list_labels(frames.behind_response)} from model.data.frame, which holds "
        "the observed values there in every replicate, since the formula transforms its response. For "
        "each replicate's own response, read model.endog."
    )
    return [
        Note(
            text,
            serious=True,
            fact=(
                "The estimate read the observed response in every resample, so its interval may "
                "be too narrow."
            ),
        )
    ]


def _on_full_data(statistic: UserStatistic, resampling: Resampling) -> Array | None:
    data = with_row_numbers(resampling.columns) if resampling.draws_rows else resampling.data
    return _attempt(lambda: statistic(as_rows(data).whole()))


def _attempt(call: Callable[[], Any]) -> Array | None:
    """The outputs of a call of the statistic, or None if it raises."""
    try:
        with recording(), held_warnings(), np.errstate(all="ignore"):
            return read_output(call())[0]
    except Exception:
        return None


def _equal(first: Array | None, second: Array | None) -> bool:
    """Whether two calls worked, and agree but for rounding."""
    if first is None or second is None or first.shape != second.shape:
        return False
    return np.allclose(first, second, rtol=1e-9, atol=1e-12, equal_nan=True)


def _is_default(index: Any) -> bool:
    """Whether an index, if there is one, numbers the rows from 0."""
    import pandas as pd

    return index is None or index.equals(pd.RangeIndex(len(index)))
