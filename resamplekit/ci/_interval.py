"""A confidence interval, with what is known against it."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from resamplekit._types import Array
from resamplekit._version import __version__
from resamplekit.ci._display import layouts
from resamplekit.ci._display.footnotes import collect_notes
from resamplekit.ci._method import METHODS, Naming
from resamplekit.data import list_labels
from resamplekit.errors import Note
from resamplekit.result import (
    Run,
    Title,
    Wording,
    along_time,
    find,
    from_label,
    frozen,
    names_at,
    splits_of,
)
from resamplekit.schemes import Plan
from resamplekit.statistic import Facts
from resamplekit.text import Printable, Table, to_latex, to_markdown

if TYPE_CHECKING:
    import pandas as pd


class Row(NamedTuple):
    """One output's part of an interval."""

    estimate: float
    low: float
    high: float
    low_error: float = math.nan
    high_error: float = math.nan
    n_used: int = 0
    z0: float | None = None
    acceleration: float | None = None
    notes: tuple[Note, ...] = ()
    details: tuple[str, ...] = ()
    pick: str = ""
    naming: Naming | None = None


@dataclass(frozen=True)
class Context:
    """How an interval was made."""

    naming: Naming
    alternative: str = "two-sided"
    convention: str = "standard"
    plan: Plan | None = None
    R: int = 0
    target: str = "sampling"  # Of the replicates.
    remarks: tuple[str, ...] = ()  # Sentences for the methods text.
    version: str = __version__  # That which made the replicates.
    general: tuple[Note, ...] = ()  # The notes on all outputs.
    by_output: tuple[tuple[Note, ...], ...] = ()  # The notes on each.
    details: tuple[
        tuple[str, ...], ...
    ] = ()  # For each output, such as "computed on the log scale".
    picks: tuple[str, ...] = ()  # For each output, the method that was picked for the user, or "".
    namings: tuple[Naming, ...] = ()  # Of each output.
    wording: Wording = field(default_factory=Wording)  # For the design.
    titles: tuple[Title, ...] = ()  # Of each output.
    first_ranks: tuple[str, ...] = ()  # For ranks, whether 1 is the "largest" or the "smallest".
    # These five are by output too, or empty where nothing is stated.
    grouped_names: tuple[tuple[str, str], ...] = ()  # Its group and its measure.
    nulls: tuple[float | None, ...] = ()
    contrasts: tuple[str, ...] = ()  # Its kind of contrast, or "".
    facts: tuple[Facts, ...] = ()
    splits: tuple[tuple[str, str] | None, ...] = ()  # Its subgroup and its arm.

    @classmethod
    def of(
        cls, run: Run, naming: Naming, alternative: str = "two-sided", convention: str = "standard"
    ) -> "Context":
        return cls(
            naming=naming,
            alternative=alternative,
            convention=convention,
            plan=run.plan,
            R=run.R,
            target=run.traits.target,
            remarks=run.remarks,
            version=run.saved.version,
            grouped_names=run.outputs.grouped_names or (),
            nulls=tuple(facts.null for facts in run.outputs.facts),
            contrasts=tuple(run.parents.get(name, [""])[0] for name in run.names),
            facts=run.outputs.facts,
            splits=splits_of(run),
            wording=run.wording,
            titles=run.titles,
        )

    @property
    def sort(self) -> str:
        """The word before "interval"."""
        return {"posterior": "credible", "prediction": "prediction"}.get(self.target, "confidence")

    def at(self, outputs: Sequence[int]) -> "Context":
        """The context of some of the outputs."""

        def kept(values: tuple[Any, ...]) -> tuple[Any, ...]:
            return tuple(values[j] for j in outputs) if values else ()

        return replace(
            self,
            by_output=kept(self.by_output),
            details=kept(self.details),
            picks=kept(self.picks),
            namings=kept(self.namings),
            grouped_names=kept(self.grouped_names),
            nulls=kept(self.nulls),
            contrasts=kept(self.contrasts),
            facts=kept(self.facts),
            splits=kept(self.splits),
            titles=kept(self.titles),
            first_ranks=kept(self.first_ranks),
        )


@dataclass(frozen=True, eq=False, repr=False)
class Interval(Printable):
    """A confidence interval for each output. It unpacks as ``low, high``.

    ``interval["name"]`` is one output, ``value in interval`` tests a value, and
    ``f"{interval:.2f}"`` gives text such as "0.73 (95% CI 0.60 to 0.82)".

    Attributes
    ----------
    estimate, low, high : float or ndarray
        Floats for a scalar statistic, or else arrays shaped like ``t0``.
    level : float
    method : str
    methods : tuple of str
        The method of each output, in flat order: for "auto", its pick.
    names : tuple of str
        One name per output, in flat order.
    mc_error : tuple
        The Monte Carlo standard errors of `low` and `high`: how much they vary between seeds.
    n_used : int or ndarray
        The number of replicates that were not dropped.
    notes : tuple of str
        Dropped replicates, fallbacks, approximations and warnings.
    z0, acceleration : float, ndarray or None
        The constants of BC, BCa and ABC.

    Examples
    --------
    >>> import numpy as np
    >>> import resamplekit as rk
    >>> interval = rk.ci.percentile(rk.boot(np.mean, [1, 2, 3, 4, 10], rng=1))
    >>> low, high = interval
    >>> f"{interval:.1f}"
    '4.0 (95% CI 1.8 to 7.2)'
    """

    estimate: Any
    low: Any
    high: Any
    level: float
    method: str
    names: tuple[str, ...]
    mc_error: tuple[Any, Any]
    n_used: Any
    z0: Any = None
    acceleration: Any = None
    _context: Context = Context(Naming("", ""))

    @property
    def methods(self) -> tuple[str, ...]:
        return tuple(pick or self.method for pick in self._context.picks)

    @property
    def notes(self) -> tuple[str, ...]:
        return tuple(note.text for note in notes_of(self))

    def __iter__(self) -> Iterator[Any]:
        return iter((self.low, self.high))

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Array:
        return np.array([self.low, self.high], dtype=dtype)

    def __contains__(self, value: Any) -> bool:
        return bool(np.all((self.low <= value) & (value <= self.high)))

    def __getitem__(self, key: Any) -> "Interval":
        if isinstance(key, int) and str(key) not in self.names:
            raise KeyError(
                f"An interval is indexed by name: {list_labels(self.names)}. Its limits are .low "
                "and .high."
            )
        shape = np.shape(self.estimate)
        where = find(self.names, along_time(key, shape, self._context.facts), shape)

        def pick(values: Any) -> Any:
            return None if values is None else frozen(np.ravel(values)[where], np.shape(where))

        low_error, high_error = self.mc_error
        return replace(
            self,
            estimate=pick(self.estimate),
            low=pick(self.low),
            high=pick(self.high),
            names=names_at(self.names, where),
            mc_error=(pick(low_error), pick(high_error)),
            n_used=pick(self.n_used),
            z0=pick(self.z0),
            acceleration=pick(self.acceleration),
            _context=self._context.at(np.ravel(where).tolist()),
        )

    def __format__(self, spec: str) -> str:
        return layouts.sentence(self, spec)

    def to_frame(self) -> "pd.DataFrame":
        """One row per output: ``name, method, level, estimate, low, high`` and the errors.

        For "auto", a last column has each ``pick``.

        Examples
        --------
        >>> import numpy as np
        >>> import resamplekit as rk
        >>> rk.ci.bca(rk.boot(np.mean, [1, 2, 3, 4, 10], rng=1)).to_frame().columns[:6].tolist()
        ['name', 'method', 'level', 'estimate', 'low', 'high']
        """
        import pandas as pd

        columns = {
            "name": self.names,
            "method": self.method,
            "level": self.level,
            "estimate": np.ravel(self.estimate),
            "low": np.ravel(self.low),
            "high": np.ravel(self.high),
            "mc_error_low": np.ravel(self.mc_error[0]),
            "mc_error_high": np.ravel(self.mc_error[1]),
            "n_used": np.ravel(self.n_used),
        }
        if any(self._context.picks):
            columns["pick"] = np.ravel(self.methods)
        return pd.DataFrame(columns)

    def to_latex(
        self, digits: int | None = None, *, caption: str | None = None, label: str | None = None
    ) -> str:
        """A LaTeX table, with the options of `resamplekit.IntervalTable.to_latex`.

        Examples
        --------
        >>> import numpy as np
        >>> import resamplekit as rk
        >>> interval = rk.ci.percentile(rk.boot(np.mean, [1, 2, 3, 4, 10], rng=1))
        >>> "toprule" in interval.to_latex()
        True
        """
        return to_latex(layouts.paper_table([self], digits, caption), label)

    def to_markdown(self, digits: int | None = None, *, caption: str | None = None) -> str:
        """The same table in GitHub's Markdown.

        Examples
        --------
        >>> import numpy as np
        >>> import resamplekit as rk
        >>> interval = rk.ci.percentile(rk.boot(np.mean, [1, 2, 3, 4, 10], rng=1))
        >>> "| mean | 4.0 | 1.8 to 7.2 |" in interval.to_markdown()
        True
        """
        return to_markdown(layouts.paper_table([self], digits, caption))

    def _table(self) -> Table:
        return layouts.wide_table([self])


def notes_of(interval: Interval) -> list[Note]:
    """Each note once, with the outputs that it concerns."""
    return [note for note, _ in collect_notes([interval])]


def make_interval(
    method: str,
    level: float,
    names: tuple[str, ...],
    shape: tuple[int, ...],
    rows: Sequence[Row],
    context: Context,
) -> Interval:
    """The interval with a row for each output, in flat order."""

    def shaped(values: list[Any]) -> Any:
        if not shape or all(value is None for value in values):
            return values[0]
        # Only some of auto's picks may have BCa's constants.
        return frozen(np.array([math.nan if value is None else value for value in values]), shape)

    context = replace(
        context,
        by_output=tuple(row.notes for row in rows),
        details=tuple(row.details for row in rows),
        picks=tuple(row.pick for row in rows),
        titles=context.titles or tuple(map(from_label, names)),
        namings=tuple(_naming_of(row, context) for row in rows),
    )
    low_errors = shaped([row.low_error for row in rows])
    high_errors = shaped([row.high_error for row in rows])
    return Interval(
        estimate=shaped([row.estimate for row in rows]),
        low=shaped([row.low for row in rows]),
        high=shaped([row.high for row in rows]),
        level=float(level),
        method=method,
        names=names,
        mc_error=(low_errors, high_errors),
        n_used=shaped([row.n_used for row in rows]),
        z0=shaped([row.z0 for row in rows]),
        acceleration=shaped([row.acceleration for row in rows]),
        _context=context,
    )


def _naming_of(row: Row, context: Context) -> Naming:
    if row.naming is not None:
        return row.naming
    if row.pick:
        return METHODS[row.pick].naming
    return context.naming
