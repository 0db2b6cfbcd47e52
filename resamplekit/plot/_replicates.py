"""One output's replicates as a histogram, a density or a normal Q-Q plot."""

from typing import Any

import numpy as np

from resamplekit._types import Array
from resamplekit.plot import _style
from resamplekit.text import last_place, to_place, typeset

_MOST_QQ_POINTS = 400
_QUARTILE_RANGES = 6  # How far beyond the quartiles a histogram goes.


def draw_distribution(ax: Any, name: str, t: Array, marks: Array, kind: str) -> list[Any]:
    """`marks` are the estimate and any limits. Returns two handles for the legend."""
    from matplotlib.patches import Patch

    colour = _style.look(0)["color"]
    shown = _without_outliers(t[np.isfinite(t)])
    if len(shown):
        _draw_shape(ax, shown, kind, colour)
    in_view = _in_view(marks, shown) if len(shown) < len(t) else np.isfinite(marks)
    estimate, *limits = np.where(in_view, marks, np.nan)
    estimate_line = ax.axvline(estimate, color="black", linewidth=1.2)
    limit_lines = [ax.axvline(limit, linewidth=1.2, **_style.look(1)) for limit in limits]
    xlabel = _style.wrapped(name)
    if len(shown) < len(t):
        xlabel += f"\n({len(t) - len(shown):,} undefined or far out)"
    for mark in marks[np.isfinite(marks) & ~in_view]:
        xlabel += f"\n(a line at {typeset(to_place(mark, last_place(abs(mark))))} is off the axis)"
    _style.label_axes(ax, xlabel, "Density")
    ax.set_ylim(bottom=0)
    if limit_lines:
        return [estimate_line, limit_lines[0]]
    return [estimate_line, Patch(color=colour, alpha=0.4, linewidth=0)]


def _draw_shape(ax: Any, t: Array, kind: str, colour: str) -> None:
    if np.ptp(t) <= 1e-13 * np.abs(t).max():
        ax.annotate("all equal", (0.55, 0.9), xycoords="axes fraction", fontsize="small")
    elif kind == "density":
        grid, heights = _density(t)
        ax.fill_between(grid, heights, facecolor=(colour, 0.35), edgecolor=colour)
    else:
        heights, edges = np.histogram(t, _bin_edges(t), density=True)
        ax.stairs(heights, edges, fill=True, color=colour, alpha=0.4)


def _without_outliers(t: Array) -> Array:
    """A few huge replicates, as of a ratio, would squeeze the rest into one bar."""
    if not len(t):
        return t
    low, first, third, high = np.quantile(t, [0.01, 0.25, 0.75, 0.99])
    spread = high - low
    if spread == 0:
        return t
    kept = t[(t >= low - spread) & (t <= high + spread)]
    reach = _QUARTILE_RANGES * (third - first)
    if reach == 0:
        return kept
    return kept[(kept >= first - reach) & (kept <= third + reach)]


def _in_view(marks: Array, shown: Array) -> Array:
    """A limit far beyond the bars would squeeze them too."""
    if not len(shown) or np.ptp(shown) == 0:
        return np.isfinite(marks)
    reach = 1.5 * np.ptp(shown)
    return (marks >= shown.min() - reach) & (marks <= shown.max() + reach)


def _bin_edges(t: Array) -> Array:
    """Where the values lie on a lattice, every bar spans equally many of its points."""
    span = np.ptp(t)
    bars = int(np.clip(np.sqrt(len(t)) / 2, 5, 50))
    gaps = np.diff(np.unique(t))
    step = gaps[gaps > 1e-9 * span].min()
    if span / step > 50 * bars:  # Any lattice is too fine to show.
        return np.linspace(t.min(), t.max(), bars + 1)
    width = step * np.ceil(span / bars / step)
    count = np.ceil((span + step / 2) / width)
    return t.min() - step / 2 + width * np.arange(count + 1)


def _density(t: Array) -> tuple[Array, Array]:
    """Estimated on a unit scale, so that very large or small values cannot overflow."""
    from scipy.stats import gaussian_kde

    span = np.ptp(t)
    grid = np.linspace(0, 1, 256)
    heights = gaussian_kde((t - t.min()) / span)(grid)
    return t.min() + span * grid, heights / span


def draw_qq(ax: Any, name: str, t: Array) -> None:
    from scipy.special import ndtri

    _style.label_axes(ax, "Standard normal quantile", _style.wrapped(name, 22))
    t = np.sort(t[np.isfinite(t)])
    if not len(t):
        return
    z = ndtri(np.arange(1, len(t) + 1) / (len(t) + 1))
    # Points that would overlap are left out, to keep vector files small.
    evenly_spaced = np.linspace(z[0], z[-1], _MOST_QQ_POINTS)
    kept = np.unique(z.searchsorted(evenly_spaced).clip(0, len(t) - 1))
    ax.plot(z[kept], t[kept], ".", color=_style.look(0)["color"], markersize=3)
    # The line goes through the quartiles.
    low, high = np.quantile(t, [0.25, 0.75])
    ends = z[[0, -1]]
    line = (low + high) / 2 + ends * (high - low) / (2 * ndtri(0.75))
    ax.plot(ends, line, color=_style.GREY, linewidth=0.8, linestyle="--")
