"""Drawing the forest plot."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from resamplekit.ci import Interval, IntervalTable
from resamplekit.plot import _style
from resamplekit.plot._forest.lines import Line, lines_of
from resamplekit.plot._forest.log_axis import make_log_axis
from resamplekit.plot._forest.panels import Panel, panels_of
from resamplekit.result import BootResult

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_MOST_PRINTED = 60
_MOST_STACKED = 3  # More panels go in two columns.


def intervals(
    table: IntervalTable | Interval | BootResult | Mapping[Any, Any],
    *,
    names: Sequence[str] | str | None = None,
    null: float | None = None,
    log: bool = False,
    xlabel: str | None = None,
    ax: Any = None,
) -> "Figure":
    """A forest plot: a row per method for one output, or else a row per output.

    Levels and contrasts get separate panels, as do the measures of several groups or models, and
    outputs that are bound to lie within ±1 beside those that are not, and quantities of very
    different sizes. A dashed line marks the value
    of no effect, where an output states one. An arrow marks a limit that is infinite. Up to 60
    intervals are also printed in the margin.

    Parameters
    ----------
    table : IntervalTable, Interval, BootResult, or dict of them
        A result gets the default methods of `resamplekit.boot_ci`. A dict gives a row to each label,
        such as a subgroup. The limit is 600 intervals.
    names : str or list of str, optional
        The outputs to show.
    null : float, optional
        Where to draw the dashed line instead: for the contrasts, or with none, in every panel.
    log : bool
        A log axis: for the ratios, or with none, in every panel. Limits must be above 0.
    xlabel : str, optional
        For every panel.
    ax : matplotlib.axes.Axes, or one for each panel, optional
        A single one gets all the rows.

    Returns
    -------
    matplotlib.figure.Figure

    Examples
    --------
    >>> import numpy as np
    >>> import resamplekit as rk
    >>> figure = rk.plot.intervals(rk.boot_ci(rk.boot(np.mean, [1, 2, 3, 4, 10], rng=1)))
    >>> figure.axes[0].get_yticklabels()[-1].get_text()
    '95% BCa'
    """
    lines = lines_of(table, names)
    panels = panels_of(lines, null, log, merged=_style.is_single(ax))
    methods = list(dict.fromkeys(line.method for line in lines))
    all_axes = _axes(ax, panels)
    for axes, panel in zip(all_axes, panels, strict=True):
        _draw_panel(axes, panel, methods, printed=len(lines) <= _MOST_PRINTED)
        _style.label_axes(
            axes, _style.wrapped(panel.xlabel, 60) if xlabel is None else xlabel, panel.ylabel
        )
    if len(methods) > 1 and not panels[0].by_method:
        from matplotlib.lines import Line2D

        handles = [Line2D([], [], **_look(j)) for j in range(len(methods))]
        _style.legend_above(all_axes[0], handles, methods)
    return _style.figure_of(all_axes[0])


def _axes(ax: Any, panels: list[Panel]) -> list[Any]:
    columns = 1 if len(panels) <= _MOST_STACKED else 2
    needed = [0.1 * len(panel.rows) + 0.15 * len(panel.lines) + 0.2 for panel in panels]  # Inches.
    heights = [max(needed[j : j + columns]) for j in range(0, len(needed), columns)]
    width = 6.4 if columns == 1 else 5.4
    height = 0.85 + float(np.mean(heights))
    return _style.panels(ax, len(panels), (width, height), columns, heights)


def _draw_panel(ax: Any, panel: Panel, methods: list[str], printed: bool) -> None:
    left, right = _edges(panel)
    if panel.log:
        make_log_axis(ax, left, right)
    elif ax.get_xscale() == "linear":
        ax.locator_params(axis="x", nbins=4)  # The margin's text leaves the axis narrow.
    rows = {row: j for j, row in enumerate(panel.rows)}
    in_row = Counter(line.row for line in panel.lines)
    drawn: Counter[str] = Counter()
    for line in panel.lines:
        y = rows[line.row] + _style.dodge(drawn[line.row], in_row[line.row])
        drawn[line.row] += 1
        series = 0 if panel.by_method else methods.index(line.method)
        _draw_line(ax, line, y, left, right, _look(series))
        if printed:
            _style.in_margin(ax, line.text, y, gap=0.03)
    if panel.null is not None:
        ax.axvline(panel.null, color=_style.GREY, linewidth=0.8, linestyle="--", zorder=0)
    ax.set_xlim(left, right)
    _style.label_rows(ax, [_style.wrapped(row) for row in rows])


def _look(j: int) -> dict[str, Any]:
    return {**_style.look(j, marker=True), "linestyle": "none", "markersize": 4.5}


def _edges(panel: Panel) -> tuple[float, float]:
    """The range of the axis: all the finite numbers and the null, with a margin."""
    numbers = [value for line in panel.lines for value in (line.estimate, line.low, line.high)]
    if panel.null is not None:
        numbers.append(panel.null)
    points = np.array(numbers, dtype=np.float64)
    if panel.log:
        points = np.log(points[points > 0])
    points = _style.finite(points)
    span = float(np.ptp(points))
    if span == 0:
        span = abs(points[0]) if points[0] != 0 else 1.0
    left = points.min() - 0.08 * span
    right = points.max() + 0.08 * span
    return (np.exp(left), np.exp(right)) if panel.log else (left, right)


def _draw_line(
    ax: Any, line: Line, y: float, left: float, right: float, look: dict[str, Any]
) -> None:
    limits = np.array([line.low, line.high])
    ax.hlines(y, *limits.clip(left, right), look["color"], linewidth=1.4)
    if (limits < left).any():
        ax.plot(left, y, clip_on=False, **(look | {"marker": "<"}))
    if (limits > right).any():
        ax.plot(right, y, clip_on=False, **(look | {"marker": ">"}))
    ax.plot(line.estimate, y, **look)
