"""Several methods and levels side by side."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

import numpy as np

from resamplekit.ci._choice import Methods, common_outputs, default_methods, resolve
from resamplekit.ci._display import layouts
from resamplekit.ci._display.footnotes import collect_notes
from resamplekit.ci._interval import Interval
from resamplekit.ci._joint.simultaneous import jointly
from resamplekit.ci._method import Alternative, Convention
from resamplekit.ci._recipe import Request
from resamplekit.ci._sample import fewest_units
from resamplekit.errors import Note, check_choice, warn
from resamplekit.result import BootResult, Run, run_of
from resamplekit.text import Printable, Table, to_latex, to_markdown

if TYPE_CHECKING:
    import pandas as pd

_FEW_UNITS = 30
_MOST_COLUMNS = 4  # Of intervals, side by side in a terminal.
_USE_AUTO = Note(
    "These intervals are often too short in a small sample, or near the end of a statistic's range; "
    "rk.ci.auto covers better."
)


@dataclass(frozen=True, eq=False, repr=False)
class IntervalTable(Printable):
    """What `boot_ci` returns.

    ``table["bca"]`` or ``table["bca", 0.9]`` is an `Interval`, and iterating yields each of them.
    ``f"{table:.4f}"`` prints four decimals.

    Examples
    --------
    >>> import numpy as np
    >>> import resamplekit as rk
    >>> table = rk.boot_ci(rk.boot(np.mean, [1, 2, 3, 4, 10], rng=1), level=[0.9, 0.95])
    >>> table["bca", 0.9].level, len(table)
    (0.9, 8)
    """

    _intervals: tuple[Interval, ...]

    @property
    def notes(self) -> tuple[str, ...]:
        """Each note once, headed by the outputs and methods that it concerns."""
        return tuple(note.text for note, _ in collect_notes(self._intervals))

    def __iter__(self) -> Iterator[Interval]:
        return iter(self._intervals)

    def __len__(self) -> int:
        return len(self._intervals)

    def __contains__(self, method: object) -> bool:
        return any(interval.method == method for interval in self)

    def __getitem__(self, key: str | tuple[str, float]) -> Interval:
        method, level = key if isinstance(key, tuple) else (key, None)
        found = [interval for interval in self if interval.method == method]
        if level is not None:
            found = [interval for interval in found if np.isclose(interval.level, level, 1e-12)]
        if len(found) == 1:
            return found[0]
        if found:
            problem = "There are several levels"
        else:
            problem = f"There is no interval {key!r}"
            found = list(self)
        known = ", ".join(f"[{interval.method!r}, {interval.level}]" for interval in found)
        raise KeyError(f"{problem}. Ask for one of {known}.")

    def __format__(self, spec: str) -> str:
        if not spec:
            return repr(self)
        match = re.fullmatch(r"\.(\d+)f", spec)
        if match is None:
            raise ValueError(f'A table takes a format such as ".3f"; got {spec!r}.')
        return self._for_terminal(int(match[1]))

    def __repr__(self) -> str:
        return self._for_terminal(None)

    def to_frame(self) -> "pd.DataFrame":
        """A tidy frame whose first columns are ``name, method, level, estimate, low, high``.

        Examples
        --------
        >>> import numpy as np
        >>> import resamplekit as rk
        >>> rk.boot_ci(rk.boot(np.mean, [1, 2, 3, 4, 10], rng=1)).to_frame()["method"].tolist()
        ['normal', 'basic', 'percentile', 'bca']
        """
        import pandas as pd

        stacked = pd.concat([interval.to_frame() for interval in self])
        return stacked.sort_index(kind="stable").reset_index(drop=True)

    def to_latex(
        self, digits: int | None = None, *, caption: str | None = None, label: str | None = None
    ) -> str:
        """A LaTeX table with a row per output, a column per method, and the notes as footnotes.

        It needs the booktabs package. Names in other scripts need XeLaTeX or LuaLaTeX, and a font
        that has them.

        Parameters
        ----------
        digits : int, optional
            Decimals. By default each row gets two digits of its narrowest interval's width.
        caption : str, optional
            Plain text, which is escaped. By default, a description of the run.
        label : str, optional
            For cross-references.

        Examples
        --------
        >>> import numpy as np
        >>> import resamplekit as rk
        >>> table = rk.boot_ci(rk.boot({"a_b": np.mean}, [1, 2, 3, 4, 10], rng=1), "percentile")
        >>> print(table.to_latex().splitlines()[9])
        a\\_b & 4.0 & 1.8 to 7.2 \\\\
        """
        return to_latex(layouts.paper_table(self._intervals, digits, caption), label)

    def to_markdown(self, digits: int | None = None, *, caption: str | None = None) -> str:
        """The table of `to_latex`, with the same options, in GitHub's Markdown.

        Examples
        --------
        >>> import numpy as np
        >>> import resamplekit as rk
        >>> table = rk.boot_ci(rk.boot(np.mean, [1, 2, 3, 4, 10], rng=1), "percentile")
        >>> table.to_markdown().splitlines()[4]
        '| mean | 4.0 | 1.8 to 7.2 |'
        """
        return to_markdown(layouts.paper_table(self._intervals, digits, caption))

    def _table(self) -> Table:
        return layouts.wide_table(self._intervals)

    def _for_terminal(self, digits: int | None) -> str:
        several_outputs = len(self._intervals[0].names) > 1
        if several_outputs and len(self) <= _MOST_COLUMNS:
            table = layouts.wide_table(self._intervals, digits)
        else:
            table = layouts.long_table(self._intervals, digits)
        return table.shortened().to_text()


def boot_ci(
    result: BootResult,
    methods: Methods = None,
    level: float | Iterable[float] = 0.95,
    *,
    alternative: Alternative = "two-sided",
    convention: Convention = "standard",
    simultaneous: bool = False,
    **options: Any,
) -> IntervalTable:
    """Several confidence intervals from the same replicates.

    Parameters
    ----------
    result : BootResult
    methods : str, list of str, or dict, optional
        Names of functions in `resamplekit.ci`. A dict maps names of your choice to those, or to
        your own ``f(result, level) -> (low, high)``. The default is normal, basic, percentile and
        BCa, as far as they suit the design.
    level : float or list of float
    alternative, convention
        As in `resamplekit.ci.normal`.
    simultaneous : bool
        Whether `level` is the chance that a method's intervals hold for all outputs together. Each
        is then made at one higher level, set by the correlation of the replicates. The default
        methods are then percentile and BCa, where the design allows them.
    **options
        Such as ``transform=``, ``influence=`` or ``se=``. Each goes to the methods that take it.

    Returns
    -------
    IntervalTable

    Examples
    --------
    >>> import numpy as np
    >>> import resamplekit as rk
    >>> result = rk.boot(np.mean, [1, 2, 3, 4, 10], rng=1)
    >>> mine = lambda result, level: (result.t0 - 2 * result.se, result.t0 + 2 * result.se)
    >>> table = rk.boot_ci(result, {"percentile": "percentile", "two SE": mine})
    >>> f"{table['percentile']}"
    '4.0 (95% CI 1.8 to 7.2)'
    """
    check_choice(simultaneous, "simultaneous", (False, True))
    requests = [Request(each, alternative) for each in _levels(level)]
    run = run_of(result)
    notes: tuple[Note, ...] = ()
    if methods is None:
        methods, notes = _defaults(run, "influence" in options, simultaneous)
    chosen = resolve(methods, {"convention": convention, **options})
    run = common_outputs(run, chosen)
    makers = [method.prepare(run) for method in chosen]
    if simultaneous:
        intervals = jointly(run, makers, requests)
    else:
        intervals = [make(request) for request in requests for make in makers]
    if notes:
        intervals = [_with_notes(interval, notes) for interval in intervals]
    warn(note for note, _ in collect_notes(intervals))
    return IntervalTable(tuple(intervals))


def _levels(level: Any) -> list[Any]:
    """Each level once. `Request` refuses what is not one."""
    if isinstance(level, str) or not isinstance(level, Iterable):
        return [level]
    levels = list(dict.fromkeys(level))
    return levels if levels else [None]


def _defaults(
    run: Run, has_influence: bool, simultaneous: bool
) -> tuple[list[str], tuple[Note, ...]]:
    methods, notes = default_methods(run, has_influence)
    if simultaneous:  # So far out in the tails, normal and basic limits cover too little.
        better = [name for name in methods if name in ("percentile", "bca")]
        if better:
            methods = better
    if _defaults_cover_poorly(run):
        notes += (_USE_AUTO,)
    return methods, notes


def _defaults_cover_poorly(run: Run) -> bool:
    """Whether the sample is small, or an estimate near the end of its range."""
    if run.plan is None or run.traits.target != "sampling" or not run.traits.as_drawn:
        return False
    units: float = fewest_units(run)
    if run.traits.block_length:
        units /= run.traits.block_length
    if units < _FEW_UNITS:
        return True
    if any(note.of_replicates for note in run.fixed_notes):  # As when one arm is constant.
        return True
    low, high = np.transpose([facts.range for facts in run.outputs.facts])
    with np.errstate(invalid="ignore"):
        room = np.minimum(run.t0 - low, high - run.t0)
    return bool((room <= 3 * run.reference.se).any())


def one_interval(result: BootResult, method: str | None, level: float, **options: Any) -> Interval:
    """The named interval or, by default, the last of `boot_ci`'s that suits: BCa, or else percentile."""
    Request(level)  # It refuses a list of levels.
    if not method:
        defaults, _ = default_methods(run_of(result))
        method = defaults[-1]
    return boot_ci(result, method, level, **options)[method]


def _with_notes(interval: Interval, notes: tuple[Note, ...]) -> Interval:
    context = interval._context
    return replace(interval, _context=replace(context, general=(*context.general, *notes)))
