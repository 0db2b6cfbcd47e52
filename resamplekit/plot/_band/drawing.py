"""Drawing curves and their bands in one panel."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from resamplekit.plot import _style
from resamplekit.plot._band.curves import Curve, Frame

_MOST_MARKERS = 12
_MOST_TICKS = 12
_MOST_LEVEL_CHARACTERS = 50  # In all the ticks' labels. More are slanted.


class Band(NamedTuple):
    legend: str
    limits: Any  # An Interval or a RocBand.


def draw_lone_curve(ax: Any, curve: Curve, bands: Sequence[Band]) -> dict[str, Any]:
    """With its main band, and any narrower one in a darker shade. It gives the legend's entries."""
    colour = _style.look(0)["color"]
    line = _draw_line(ax, curve, bands[0], {"color": "black", "marker": "o"})
    entries = {_style.wrapped(curve.label) or "estimate": line}
    for band, alpha in zip(bands, (0.2, 0.35), strict=False):
        entries[band.legend] = _draw_band(ax, curve, band, (colour, alpha))
    return entries | _draw_strategies(ax, [curve], bands[0])


def draw_curves(ax: Any, curves: Sequence[Curve], band: Band) -> None:
    handles = []
    for j, curve in enumerate(curves):
        look = _style.look(j, marker=True)
        line = _draw_line(ax, curve, band, look)
        area = _draw_band(ax, curve, band, (look["color"], 0.17))
        handles.append((area, line))
    labels = [_style.wrapped(curve.label) for curve in curves]
    for label, line in _draw_strategies(ax, curves, band).items():
        handles.append(line)
        labels.append(label)
    noun = "bands" if len(curves) > 1 else "band"
    _style.legend_above(ax, handles, labels, title=f"{band.legend} {noun}", title_fontsize="small")


def _draw_strategies(ax: Any, curves: Sequence[Curve], band: Band) -> dict[str, Any]:
    """For decision curves, the lines of treating all and none. Models share the first; groups do not."""
    if not curves[0].frame.strategies:
        return {}
    low, high = ax.get_ylim()
    facts = band.limits._context.facts
    treat_all = [tuple(facts[j]._point.baseline for j in curve.outputs) for curve in curves]
    is_shared = len(set(treat_all)) == 1
    lines = {}
    for j, (curve, heights) in enumerate(zip(curves, treat_all, strict=True)):
        label = "Treat all" if is_shared else f"Treat all, {_style.wrapped(curve.label)}"
        colour = _style.GREY if is_shared else _style.look(j)["color"]
        if label not in lines:
            (lines[label],) = ax.plot(curve.x, heights, color=colour, linewidth=0.9, label=label)
    look = {"color": "black", "linewidth": 0.9, "linestyle": ":", "label": "Treat none"}
    (lines["Treat none"],) = ax.plot(curves[0].x, np.zeros(len(curves[0].x)), **look)
    # Treating all falls far below 0, which would flatten the part that matters.
    high = max(high, 1.05 * max(map(max, treat_all)), 0.01)
    ax.set_ylim(min(low, -0.1 * high), high)
    return lines


def _draw_line(ax: Any, curve: Curve, band: Band, look: dict[str, Any]) -> Any:
    if len(curve.x) > _MOST_MARKERS:
        look = look | {"marker": ""}
    drawstyle = "steps-post" if curve.frame.steps else "default"
    estimate = np.ravel(band.limits.estimate)[curve.outputs]
    (line,) = ax.plot(curve.x, estimate, linewidth=1.4, markersize=3.5, drawstyle=drawstyle, **look)
    return line


def _draw_band(ax: Any, curve: Curve, band: Band, colour: tuple[str, float]) -> Any:
    """An infinite limit runs past all the finite ones."""
    limits = np.reshape([band.limits.low, band.limits.high], (2, -1))[:, curve.outputs]
    if curve.frame.shares:
        edges = (0.0, 1.0)
    else:
        estimate = np.ravel(band.limits.estimate)[curve.outputs]
        finite = _style.finite(np.append(limits, estimate))
        margin = np.ptp(finite) / 2
        edges = (finite.min() - margin, finite.max() + margin)
        if np.isinf(limits).any():
            ax.set_ylim(edges)
    low, high = limits.clip(*edges)
    if len(curve.x) == 1:
        return ax.vlines(curve.x, low, high, colors=[colour], linewidth=12)
    step = "post" if curve.frame.steps else None
    return ax.fill_between(curve.x, low, high, step=step, facecolor=colour, linewidth=0)


def draw_frame(ax: Any, frame: Frame) -> None:
    """The reference lines and the ranges that go with a kind of curve."""
    guide = {"color": _style.GREY, "linewidth": 0.8, "linestyle": ":", "zorder": 1.5}
    if frame.diagonal:
        ax.plot([0, 1], [0, 1], **guide)
    if frame.null is not None:
        ax.axhline(frame.null, **guide)
    if frame.shares:
        ax.set_ylim(_style.UNIT_RANGE)
    if frame.from_zero:
        ax.set_ylim(bottom=-0.01 * ax.get_ylim()[1])
    if frame.square:
        ax.set(xlim=_style.UNIT_RANGE, box_aspect=1)
    if frame.steps:
        ax.set_xlim(left=0)
    if frame.dated:
        _date_ticks(ax)
    elif frame.ahead or frame.responses:
        ax.xaxis.get_major_locator().set_params(integer=True)


def _date_ticks(ax: Any) -> None:
    from matplotlib import dates

    locator = dates.AutoDateLocator(maxticks=8)
    ax.xaxis.set_major_locator(locator)
    ax.xaxis.set_major_formatter(dates.ConciseDateFormatter(locator))


def name_ticks(ax: Any, names: Sequence[str]) -> None:
    stride = math.ceil(len(names) / _MOST_TICKS)
    ticks = range(0, len(names), stride)
    labels = [_style.wrapped(names[j]) for j in ticks]
    options = dict(_style.LITERAL)
    if sum(map(len, labels)) > _MOST_LEVEL_CHARACTERS:
        options.update(rotation=40, ha="right", rotation_mode="anchor")
    ax.set_xticks(ticks, labels, **options)
