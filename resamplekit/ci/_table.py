"""Several methods and levels side by side."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

import numpy as np

from resamplekit.ci import _display
from resamplekit.ci._checks.hard_cases import fewest_units
from resamplekit.ci._choice import Methods, common_outputs, default_methods, resolve
from resamplekit.ci._interval import Interval
from resamplekit.ci._joint.simultaneous import jointly
from resamplekit.ci._method import Alternative, Convention
from resamplekit.ci._recipe import Request
from resamplekit.errors import Note, check_choice, warn
from resamplekit.result import BootResult, Run, run_of
from resamplekit.text import Printable, Table, to_latex, to_markdown

if TYPE_CHECKING:
    import pandas as pd

_FEW_UNITS = 30
_USE_AUTO = Note(
    "These intervals are often too short for data like these; rk.ci.auto covers better."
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
        return tuple(note.text for note, _ in _display.collect_notes(self._intervals))

    def __iter__(self) -> Iterator[Interval]:
        return iter(self._intervals)

    def __len__(self) -> int:
        return len(self._intervals)

    def __contains__(self, method: object) -> bool:
        return any(interval.method == method for interval in self)

    def __getitem__(self, key: str | tuple[str, float]) -> Interval:
        method, level = key if isinstance(key, tuple) else (key, None)
        found = [
            i
            for i in self
            if i.method == method and (level is None or np.isclose(i.level, level, 1e-12))
        ]
        if len(found) == 1:
            return found[0]
        known = ", ".join(f"[{i.method!r}, {i.level}]" for i in found or self)
        problem = "There are several levels" if found else f"There is no interval {key!r}"
        raise KeyError(f"{problem}. Ask for one of {known}.")

    def __format__(self, spec: str) -> str:
        if not spec:
            return repr(self)
        if not (match := re.fullmatch(r"\.(\d+)f", spec)):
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
        return to_latex(_display.paper_table(self._intervals, digits, caption), label)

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
        return to_markdown(_display.paper_table(self._intervals, digits, caption))

    def _table(self) -> Table:
        return _display.wide_table(self._intervals)

    def _for_terminal(self, digits: int | None) -> str:
        several = len(self._intervals[0].names) > 1
        layout = _display.wide_table if several and len(self) <= 4 else _display.long_table
        return layout(self._intervals, digits).shortened().to_text()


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
    several = isinstance(level, Iterable) and not isinstance(level, str)
    levels: list[Any] = list(dict.fromkeys(level)) if several else [level]  # type: ignore[arg-type]
    requests = [Request(each, alternative) for each in levels or [None]]
    run, notes = run_of(result), tuple[Note, ...]()
    if methods is None:
        methods, notes = default_methods(run, "influence" in options)
        if simultaneous:  # So far out in the tails, normal and basic limits cover too little.
            methods = [name for name in methods if name in ("percentile", "bca")] or methods
        notes += (_USE_AUTO,) * _is_weak(run)
    chosen = resolve(methods, {"convention": convention, **options})
    run = common_outputs(run, chosen)
    makers = [method.prepare(run) for method in chosen]
    if simultaneous:
        intervals = jointly(run, makers, requests)
    else:
        intervals = [make(request) for request in requests for make in makers]
    if notes:
        intervals = [_with_notes(interval, notes) for interval in intervals]
    warn(note for note, _ in _display.collect_notes(intervals))
    return IntervalTable(tuple(intervals))


def _is_weak(run: Run) -> bool:
    """Whether the sample is small, or an estimate near the end of its range."""
    if run.plan is None or run.traits.target != "sampling" or not run.traits.as_drawn:
        return False
    units = fewest_units(run) / (run.traits.block_length or 1)
    low, high = np.transpose([facts.range for facts in run.outputs.facts])
    with np.errstate(invalid="ignore"):
        room = np.minimum(run.t0 - low, high - run.t0)
    constant_arm = any(note.of_replicates for note in run.fixed_notes)
    return bool(units < _FEW_UNITS or constant_arm or (room <= 3 * run.reference.se).any())


def one_interval(result: BootResult, method: str | None, level: float, **options: Any) -> Interval:
    """The named interval or, by default, the last of `boot_ci`'s that suits: BCa, or else percentile."""
    Request(level)
    method = method or default_methods(run_of(result))[0][-1]
    return boot_ci(result, method, level, **options)[method]


def _with_notes(interval: Interval, notes: tuple[Note, ...]) -> Interval:
    context = interval._context
    return replace(interval, _context=replace(context, general=(*context.general, *notes)))
