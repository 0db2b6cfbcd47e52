"""One look for every figure, set on its own axes so that no global state changes."""

import math
import textwrap
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from resamplekit._types import Array

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

# Okabe and Ito's colours suit colour-blind readers; dashes and markers carry over to greyscale.
_COLOURS = ("#0072B2", "#D55E00", "#009E73", "#000000", "#CC79A7", "#E69F00", "#56B4E9")
_DASHES = ("-", "--", "-.", ":", (0, (5, 1, 1, 1, 1, 1)), (0, (8, 2)))
_MARKERS = "osD^vP*X"
_HANDLE_WIDTH = 0.45  # In inches, with its gaps, and likewise the next.
_CHARACTER_WIDTH = 0.062
GREY = "#666666"
PALE = "#BBBBBB"
UNIT_RANGE = (-0.01, 1.01)  # So that a line along an edge shows in full.
LITERAL: dict[str, Any] = {"parse_math": False, "usetex": False}  # Users' text stays text.


def look(j: int, *, marker: bool = False) -> dict[str, Any]:
    """The colour and dashes of series j, and its marker if asked."""
    line = {"color": _COLOURS[j % len(_COLOURS)], "linestyle": _DASHES[j % len(_DASHES)]}
    return {**line, "marker": _MARKERS[j % len(_MARKERS)]} if marker else line


def panels(
    ax: Any,
    count: int,
    size: tuple[float, float],
    columns: int = 1,
    heights: Sequence[float] | None = None,
) -> list["Axes"]:
    """The user's axes, or those of a new figure. `size` is that of one panel, in inches, on average."""
    if ax is None:
        ax = _new_axes(count, size, columns, heights)
    axes = list(np.ravel(ax))
    if len(axes) != count:
        raise ValueError(
            f"This plot has {count} panel(s), but ax= holds {len(axes)}. Pass one each."
        )
    for each in axes:
        each.spines[["top", "right"]].set_visible(False)
    return axes


def _new_axes(
    count: int, size: tuple[float, float], columns: int, heights: Sequence[float] | None
) -> Array:
    from matplotlib import pyplot

    from resamplekit.plot._ticks import Separated

    rows = math.ceil(count / columns)
    width, height = size
    figure = pyplot.figure(figsize=(width * columns, height * rows), layout="constrained")
    spacing = {"wspace": 0.06, "hspace": 0.06} if heights else None
    grid = figure.subplots(rows, columns, squeeze=False, height_ratios=heights, gridspec_kw=spacing)
    axes = grid.ravel()
    for each in axes:
        each.xaxis.set_major_formatter(Separated())
        each.yaxis.set_major_formatter(Separated())
    for spare in axes[count:]:
        spare.remove()
    return axes[:count]


def is_single(ax: Any) -> bool:
    """Whether the user gave just one axes, which must then hold everything."""
    return ax is not None and np.size(ax) == 1


def in_margin(ax: "Axes", text: str, y: float, gap: float = 0.01, **options: Any) -> None:
    """Write to the right of the axes, level with `y`. `gap` is a share of their width."""
    options.setdefault("fontsize", "small")
    ax.annotate(text, (1 + gap, y), xycoords=("axes fraction", "data"), va="center", **options)


def label_axes(ax: "Axes", x: str, y: str) -> None:
    ax.set_xlabel(x, **LITERAL)
    ax.set_ylabel(y, **LITERAL)


def legend(owner: Any, handles: Sequence[Any], labels: Sequence[str], **options: Any) -> None:
    # Labels are set afterwards, since Matplotlib hides those that start with an underscore.
    box = owner.legend(handles, ["x"] * len(handles), frameon=False, fontsize="small", **options)
    for text, label in zip(box.get_texts(), labels, strict=True):
        text.set(text=label, **LITERAL)


def figure_of(ax: "Axes") -> "Figure":
    figure: Any = ax.figure
    return figure.figure  # The root, should the axes sit in a subfigure.


def legend_above(ax: "Axes", handles: Sequence[Any], labels: Sequence[str], **options: Any) -> None:
    place = {"loc": "lower center", "bbox_to_anchor": (0.5, 1), "borderaxespad": 0.2}
    legend(
        ax,
        handles,
        labels,
        ncols=_legend_columns(labels, _width(ax)),
        columnspacing=1.2,
        **place,
        **options,
    )


def _width(ax: "Axes") -> float:
    """In inches."""
    return ax.get_position().width * figure_of(ax).get_figwidth()


def _legend_columns(labels: Sequence[str], width: float) -> int:
    """As many as fit in this many inches."""
    longest = max(len(line) for label in labels for line in label.split("\n"))
    return max(1, min(len(labels), int(width / (_HANDLE_WIDTH + _CHARACTER_WIDTH * longest))))


def shared_legend(axes: Sequence["Axes"], entries: Mapping[str, Any], owns_figure: bool) -> None:
    """One for all the panels. It goes above the first, if that is the only one or they are the user's."""
    handles = list(entries.values())
    if len(axes) == 1 or not owns_figure:
        legend_above(axes[0], handles, list(entries))
    else:
        place = {
            "loc": "outside upper center",
            "ncols": _legend_columns(list(entries), figure_of(axes[0]).get_figwidth()),
        }
        legend(figure_of(axes[0]), handles, list(entries), **place)


def label_rows(ax: "Axes", labels: Sequence[str]) -> None:
    """Name rows 0, 1, ... from the top."""
    ax.set_yticks(range(len(labels)), labels, **LITERAL)
    ax.set_ylim(len(labels) - 0.5, -0.5)
    ax.tick_params(axis="y", length=0)


def wrapped(name: str, width: int = 34) -> str:
    """A user's name on at most three lines, so that it cannot squeeze the plot away."""
    return textwrap.fill(name, width, max_lines=3, placeholder="…", break_on_hyphens=False)


def finite(values: Array) -> Array:
    """The values that can set an axis's range; 0 if there are none."""
    kept = values[np.isfinite(values)]
    return kept if len(kept) else np.zeros(1)


def dodge(j: int, count: int) -> float:
    """The offset of series j of `count` within a row."""
    return 0.7 * (j - (count - 1) / 2) / count
