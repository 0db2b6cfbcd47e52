"""The estimates of performance that follow from refitting on resamples."""

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

import numpy as np

from resamplekit._types import Array
from resamplekit.ci import Interval, Request, figures, heading, notes_of
from resamplekit.errors import Note, check_count, warn
from resamplekit.models._validation.performance import performance_interval
from resamplekit.result import BootResult, bias_and_se, run_of
from resamplekit.statistic import Layout
from resamplekit.text import (
    Printable,
    Table,
    last_place,
    panels_by_width,
    to_latex,
    to_markdown,
    to_place,
)

if TYPE_CHECKING:
    import pandas as pd

_HEADINGS = {
    "apparent": "apparent",
    "optimism": "optimism",
    "corrected": "corrected",
    "out_of_bag": "out of bag",
    "point632": ".632",
    "point632plus": ".632+",
    "mc_error": "MC error",
}
_MC_ERROR = Note(
    "The MC error is how much the corrected value varies between seeds; it is no confidence interval."
)


@dataclass(frozen=True, eq=False, repr=False)
class Validation(Printable):
    """What `validate` returns. Each estimate is a float or, for several scores, a Series by name.

    Attributes
    ----------
    apparent
        The score of the model on the data that it was fitted to.
    optimism
        The mean of a refit's score on its resample, less its score on the full data.
    corrected
        ``apparent - optimism``.
    out_of_bag
        The mean score of a refit on the rows that its resample left out.
    point632, point632plus
        Blends of `apparent` and `out_of_bag`. The second is None without ``no_information=``.
    mc_error
        The Monte Carlo standard error of `optimism`, and so of `corrected`.
    interval : Interval
        Around `corrected`, for the score of the fitted model on new data. Read its ``notes``.
    names, notes : tuple of str
    R : int
    seed : int or RSeed

    Examples
    --------
    >>> import numpy as np
    >>> import resamplekit as rk
    >>> error = lambda mean, x: np.mean((x - mean) ** 2)
    >>> validation = rk.models.validate(np.mean, error, np.arange(20.0), rng=1)
    >>> validation.corrected > validation.apparent
    True
    """

    apparent: Any
    optimism: Any
    corrected: Any
    out_of_bag: Any
    point632: Any
    point632plus: Any
    mc_error: Any
    interval: Interval
    names: tuple[str, ...]
    notes: tuple[str, ...]
    R: int
    seed: Any
    _run: str

    def to_frame(self) -> "pd.DataFrame":
        """One row per score: ``name``, a column for each estimate, and the interval's ``low, high``.

        Examples
        --------
        >>> import numpy as np
        >>> import resamplekit as rk
        >>> error = lambda mean, x: np.mean((x - mean) ** 2)
        >>> list(rk.models.validate(np.mean, error, np.arange(20.0), rng=1).to_frame())[:4]
        ['name', 'apparent', 'optimism', 'corrected']
        """
        import pandas as pd

        limits = {"low": np.ravel(self.interval.low), "high": np.ravel(self.interval.high)}
        return pd.DataFrame({"name": self.names, **self._columns(), **limits})

    def to_latex(
        self, digits: int | None = None, *, caption: str | None = None, label: str | None = None
    ) -> str:
        """A LaTeX table, with the options of `resamplekit.IntervalTable.to_latex`.

        Examples
        --------
        >>> import numpy as np
        >>> import resamplekit as rk
        >>> error = lambda mean, x: np.mean((x - mean) ** 2)
        >>> "toprule" in rk.models.validate(np.mean, error, np.arange(20.0), rng=1).to_latex()
        True
        """
        table = self._table(digits)
        return to_latex(replace(table, title=caption or table.title), label, panels_by_width(table))

    def to_markdown(self, digits: int | None = None, *, caption: str | None = None) -> str:
        """The same table in GitHub's Markdown.

        Examples
        --------
        >>> import numpy as np
        >>> import resamplekit as rk
        >>> error = lambda mean, x: np.mean((x - mean) ** 2)
        >>> "| corrected |" in rk.models.validate(np.mean, error, np.arange(20.0), rng=1).to_markdown()
        True
        """
        table = self._table(digits)
        return to_markdown(replace(table, title=caption or table.title))

    def _columns(self) -> dict[str, Array]:
        estimates = {key: getattr(self, key) for key in _HEADINGS}
        return {key: np.ravel(value) for key, value in estimates.items() if value is not None}

    def _table(self, digits: int | None = None) -> Table:
        if digits is not None:
            digits = check_count(digits, "digits", 0)
        columns = self._columns()
        header = ["", *(_HEADINGS[key] for key in columns)]
        interval_column = header.index("corrected") + 1
        header.insert(interval_column, heading(self.interval))
        rows = []
        for j, (_, low, high) in enumerate(figures([self.interval], digits)):
            if digits is None:
                place = last_place(columns["mc_error"][j], columns["apparent"][j], digits=1)
            else:
                place = -digits
            entries = [self.names[j], *(to_place(values[j], place) for values in columns.values())]
            entries.insert(interval_column, f"{low} to {high}")
            rows.append(entries)
        return Table(f"Validation by the {self._run}", header, rows, self.notes)


def summarize(
    result: BootResult,
    layout: Layout,
    stem: str,
    chance: Array | None,
    notes: list[Note],
    request: Request,
) -> Validation:
    """The result's rows are the scores on the resample, on the full data and out of bag."""
    run = run_of(result)
    names = layout.names(stem)
    own, full, left_out = result.t.swapaxes(0, 1)
    with np.errstate(invalid="ignore"):
        gaps = own - full
        estimates = _estimates(result.t0[0], gaps, left_out, chance)
    notes = [
        *notes,
        *replace(run, fixed_notes=()).notes,
        *_about_missing(names, gaps, "optimism"),
        *_about_missing(names, left_out, "out-of-bag score"),
    ]
    warn(notes)  # The interval's own notes are only printed: a caller may not have wanted one.
    shape = (len(names),) if layout.shape else ()
    interval = performance_interval(run, estimates["corrected"], names, shape, request, notes)
    return Validation(
        **{key: _present(values, layout, names) for key, values in estimates.items()},
        interval=interval,
        names=names,
        notes=tuple(note.text for note in (*notes_of(interval), _MC_ERROR)),
        R=result.R,
        seed=result.seed,
        _run=run.describe(),
    )


def _estimates(
    apparent: Array, gaps: Array, left_out: Array, chance: Array | None
) -> dict[str, Any]:
    """`gaps` are each refit's scores on its resample, less those on the full data."""
    zeros = np.zeros_like(apparent)
    optimism, spread = bias_and_se(zeros, gaps)
    out_of_bag, _ = bias_and_se(zeros, left_out)
    point632 = 0.368 * apparent + 0.632 * out_of_bag
    point632plus = None
    if chance is not None:
        point632plus = point632 + _overfitting(apparent, out_of_bag, chance)
    return {
        "apparent": apparent,
        "optimism": optimism,
        "corrected": apparent - optimism,
        "out_of_bag": out_of_bag,
        "point632": point632,
        "point632plus": point632plus,
        "mc_error": spread / np.sqrt((~np.isnan(gaps)).sum(axis=0)),
    }


def _overfitting(apparent: Array, out_of_bag: Array, chance: Array) -> Array:
    """What .632+ adds to .632 (Efron and Tibshirani 1997), for a score or a loss."""
    with np.errstate(all="ignore"):
        rate = np.where(chance == apparent, 0, (out_of_bag - apparent) / (chance - apparent))
        rate = rate.clip(0, 1)
        return rate * (chance - apparent) * 0.368 * 0.632 * rate / (1 - 0.368 * rate)


def _about_missing(names: tuple[str, ...], values: Array, what: str) -> list[Note]:
    R = len(values)
    notes = []
    for name, lost in zip(names, np.isnan(values).sum(axis=0).tolist(), strict=True):
        if lost:
            text = (
                f"{name}: the {what} was NaN in {lost:,} of {R:,} resamples, which were left out of "
                "its mean."
            )
            notes.append(Note(text, serious=lost > 0.01 * R))
    return notes


def _present(values: Array | None, layout: Layout, names: tuple[str, ...]) -> Any:
    if values is None:
        return None
    if not layout.shape:
        return float(values[0])
    import pandas as pd

    return pd.Series(values, names)
