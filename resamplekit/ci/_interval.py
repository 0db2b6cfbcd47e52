"""A confidence interval, with what is known against it."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from resamplekit._types import Array
from resamplekit._version import __version__
from resamplekit.ci import _display
from resamplekit.ci._method import METHODS, Naming
from resamplekit.data import list_labels
from resamplekit.errors import Note
from resamplekit.result import Run, find, frozen, names_at, splits_of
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
    detail: str = ""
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
    remarks: tuple[str, ...] = ()
    version: str = __version__  # That which made the replicates.
    general: tuple[Note, ...] = ()
    by_output: tuple[tuple[Note, ...], ...] = ()
    details: tuple[str, ...] = ()  # For each output, a phrase such as "on the log scale", or "".
    picks: tuple[str, ...] = ()  # For each output, the method that was picked for the user, or "".
    namings: tuple[Naming, ...] = ()  # Of each output.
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
            *(naming, alternative, convention, run.plan, run.R, run.remarks, run.saved.version),
            grouped_names=run.outputs.grouped_names or (),
            nulls=tuple(facts.null for facts in run.outputs.facts),
            contrasts=tuple(run.parents.get(name, [""])[0] for name in run.names),
            facts=run.outputs.facts,
            splits=splits_of(run),
        )

    @property
    def posterior(self) -> bool:
        """Whether the interval is a credible interval."""
        return self.plan is not None and self.plan.traits.target == "posterior"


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
        Dropped replicates, fallbacks, approximations and doubts.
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
        where = find(self.names, key)

        def pick(values: Any) -> Any:
            return None if values is None else frozen(np.ravel(values)[where], np.shape(where))

        per_output = ["by_output", "details", "picks", "namings"]
        per_output += ["grouped_names", "nulls", "contrasts", "facts", "splits"]
        stated, places = vars(self._context), np.atleast_1d(where)
        kept: Any = {k: tuple(stated[k][j] for j in places) for k in per_output if stated[k]}
        fields = ("estimate", "low", "high", "n_used", "z0", "acceleration")
        return replace(
            self,
            **{name: pick(getattr(self, name)) for name in fields},
            names=names_at(self.names, where),
            mc_error=(pick(self.mc_error[0]), pick(self.mc_error[1])),
            _context=replace(self._context, **kept),
        )

    def __format__(self, spec: str) -> str:
        return _display.sentence(self, spec)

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

        columns = {"estimate": self.estimate, "low": self.low, "high": self.high}
        columns |= {"mc_error_low": self.mc_error[0], "mc_error_high": self.mc_error[1]}
        columns |= {"n_used": self.n_used} | (
            {"pick": self.methods} if any(self._context.picks) else {}
        )
        labels = {"name": self.names, "method": self.method, "level": self.level}
        return pd.DataFrame(labels | {key: np.ravel(value) for key, value in columns.items()})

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
        return to_latex(_display.paper_table([self], digits, caption), label)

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
        return to_markdown(_display.paper_table([self], digits, caption))

    def _table(self) -> Table:
        return _display.wide_table([self])


def notes_of(interval: Interval) -> list[Note]:
    """Each note once, with the outputs that it concerns."""
    return [note for note, _ in _display.collect_notes([interval])]


def make_interval(
    method: str,
    level: float,
    names: tuple[str, ...],
    shape: tuple[int, ...],
    rows: Sequence[Row],
    context: Context,
) -> Interval:
    def gathered(values: tuple[Any, ...]) -> Any:
        return frozen(np.array(values), shape) if shape and values[0] is not None else values[0]

    *numbers, notes, details, picks, own = zip(*rows, strict=True)
    namings = tuple(
        n or (METHODS[p].naming if p else context.naming) for n, p in zip(own, picks, strict=True)
    )
    all_ = Row(*map(gathered, numbers))
    return Interval(
        *(all_.estimate, all_.low, all_.high, float(level), method, names),
        mc_error=(all_.low_error, all_.high_error),
        n_used=all_.n_used,
        z0=all_.z0,
        acceleration=all_.acceleration,
        _context=replace(context, by_output=notes, details=details, picks=picks, namings=namings),
    )
