"""Which intervals of a forest plot share a panel, and what its rows and its axis are called."""

import math
from collections.abc import Hashable, Iterable
from dataclasses import dataclass, replace
from numbers import Real

from resamplekit.data import list_labels
from resamplekit.plot._forest.lines import Line, joined
from resamplekit.text import grouped

_MOST_MEASURES = 6
_MOST_RATIO = 10  # Of the sizes of two quantities on one axis.


@dataclass(frozen=True)
class Panel:
    lines: list[Line]
    xlabel: str
    ylabel: str  # What the rows are, where their names do not say.
    null: float | None
    log: bool
    by_method: bool  # Whether its rows are methods.

    @property
    def rows(self) -> list[str]:
        return list(dict.fromkeys(line.row for line in self.lines))


def panels_of(lines: list[Line], null: float | None, log: bool, merged: bool) -> list[Panel]:
    """`null` is for the contrasts and `log` for the ratios or, if there are none, for every panel."""
    if null is not None and not (isinstance(null, Real) and math.isfinite(null)):
        raise ValueError(f"null must be one finite number; got {null!r}.")
    by_measure = not merged and _has_grid(lines)
    outputs = {(line.label, line.name, line.measure) for line in lines}
    by_method = len(outputs) == 1 and len(lines) > 1
    groups = [lines] if merged else _split(lines, by_measure)

    panels = []
    for own in groups:
        takes_null = null is not None and (_has_contrast(own) or not _has_contrast(lines))
        own_null = null if takes_null else _stated_null(own)
        is_log = bool(log) and (_has_ratio(own) or not _has_ratio(lines))
        named, ylabel = _with_rows(own, by_measure, by_method)
        xlabel = own[0].name if by_method else _xlabel(own, by_measure)
        if is_log:
            _check_positive(named, own_null)
            xlabel += " (log scale)"
        panels.append(Panel(named, xlabel, ylabel, own_null, is_log, by_method))
    return panels


def _has_contrast(lines: list[Line]) -> bool:
    return any(line.contrast for line in lines)


def _has_ratio(lines: list[Line]) -> bool:
    return any(line.null == 1 for line in lines)


def _stated_null(lines: list[Line]) -> float | None:
    stated = {line.null for line in lines} - {None}
    return stated.pop() if len(stated) == 1 else None


def _has_grid(lines: list[Line]) -> bool:
    """Whether a few measures were each taken in several groups."""
    measures = {line.measure for line in lines}
    outputs = {(line.label, line.group, line.measure) for line in lines}
    return len(measures) <= _MOST_MEASURES and len(outputs) > len(measures)


def _split(lines: list[Line], by_measure: bool) -> list[list[Line]]:
    """By scale, within each measure if `by_measure`."""
    panels: dict[str, dict[Hashable, list[Line]]] = {}
    for line in lines:
        of_measure = panels.setdefault(line.measure if by_measure else "", {})
        scale = (line.contrast, line.null, line.bounded)
        of_measure.setdefault(scale, []).append(line)
    by_scale = [own for of_measure in panels.values() for own in of_measure.values()]
    return [part for own in by_scale for part in _by_magnitude(own)]


def _by_magnitude(lines: list[Line]) -> list[list[Line]]:
    """A few different quantities get an axis each where one would dwarf another, as costs do QALYs."""
    sizes: dict[str, float] = {}
    for line in lines:
        finite = [abs(x) for x in (line.estimate, line.low, line.high) if math.isfinite(x)]
        sizes[line.quantity] = max(sizes.get(line.quantity, 0), *finite, 0)
    if len(sizes) > _MOST_MEASURES:
        return [lines]
    leaders: dict[str, float] = {}
    leader = math.inf
    for quantity, size in sorted(sizes.items(), key=lambda item: -item[1]):
        if 0 < _MOST_RATIO * size < leader:
            leader = size
        leaders[quantity] = leader
    return list(grouped((leaders[line.quantity], line) for line in lines).values())


def _with_rows(lines: list[Line], by_measure: bool, by_method: bool) -> tuple[list[Line], str]:
    """The lines with the names of their rows, and the label of the y axis."""
    if by_method:
        return [replace(line, row=line.method) for line in lines], "Method"
    if not any(line.label for line in lines):
        if by_measure:
            return [replace(line, row=line.group) for line in lines], ""
        is_one_measure = len({line.measure for line in lines}) == 1 and all(
            line.group for line in lines
        )
        if is_one_measure and len({line.contrast for line in lines}) == 1:
            return [replace(line, row=line.group) for line in lines], "Group"
        if len({line.quantity for line in lines}) == 1 and all(line.place for line in lines):
            return [replace(line, row=line.place) for line in lines], "Statistic"
        return [replace(line, row=line.name) for line in lines], "Statistic"
    several_groups = len({line.group for line in lines}) > 1
    named = []
    for line in lines:
        group = line.group if several_groups else ""
        measure = "" if by_measure else line.measure
        named.append(replace(line, row=joined(line.label, group, measure)))
    return named, ""


def _xlabel(lines: list[Line], by_measure: bool) -> str:
    """Such as "AUC: difference (95% CI)"."""
    measure = _common(line.measure for line in lines) if by_measure else ""
    group = _common(line.group for line in lines) if lines[0].label else ""
    subject = joined(measure or _common(line.quantity for line in lines), group)
    contrast = _common(line.contrast for line in lines)
    if subject and contrast:
        subject += f": {contrast}"
    subject = subject or contrast.capitalize() or "Estimate"
    kind = _common(line.kind for line in lines)
    return f"{subject} ({kind})" if kind else subject


def _common(texts: Iterable[str]) -> str:
    """The text if all are the same, or else ""."""
    distinct = set(texts)
    return distinct.pop() if len(distinct) == 1 else ""


def _check_positive(lines: list[Line], null: float | None) -> None:
    rows = [line.row for line in lines if _reaches_zero(line)]
    if rows:
        raise ValueError(
            "A log axis needs estimates and limits above 0, but some are at or below 0 for "
            f"{list_labels(list(dict.fromkeys(rows)))}. Drop log=True, or pick others with names=."
        )
    if null is not None and null <= 0:
        raise ValueError(
            f"A log axis cannot show the null value {null:g}. Drop log=True, or plot ratios, as "
            'from .contrasts(kind="ratio").'
        )


def _reaches_zero(line: Line) -> bool:
    """The open side of a one-sided interval does not count, as it becomes an arrow."""
    return line.estimate <= 0 or line.high <= 0 or (line.low <= 0 and not line.open_below)
