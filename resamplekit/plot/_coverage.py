"""Each tail's miss rate in a coverage study."""

import math
from typing import TYPE_CHECKING, Any

import numpy as np

from resamplekit._types import Array
from resamplekit.ci import wilson
from resamplekit.plot import _style
from resamplekit.study import CoverageStudy, method_text
from resamplekit.text import percent

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_XLABEL = "← truth below the interval     Misses (%)     truth above it →"
_SHORT_XLABEL = "← truth below     Misses (%)     truth above →"
_MOST_PANELS = 24
_MOST_RANGE_RATIO = 3  # Panels share their x axis, unless that would squeeze one more than this.


def coverage(
    study: CoverageStudy, *, name: str | None = None, level: float | None = None, ax: Any = None
) -> "Figure":
    """Each method's miss rate in each tail, with its Monte Carlo error, against the nominal rate.

    Misses with the truth below the interval run left, and those with it above run right. Bars are
    95% Wilson intervals. Failed intervals are in neither tail, so their share is printed. Each
    scenario gets a panel.

    Parameters
    ----------
    study : CoverageStudy
        From `resamplekit.coverage`.
    name : str, optional
        The output to show, if there are several.
    level : float, optional
        The level to show, if there are several: by default 0.95 if the study has it, or else its first.
    ax : matplotlib.axes.Axes, or one for each scenario, optional

    Returns
    -------
    matplotlib.figure.Figure

    Examples
    --------
    >>> import numpy as np
    >>> import resamplekit as rk
    >>> study = rk.coverage(np.mean, lambda n, rng: rng.normal(size=n), 0, n=30, trials=20, rng=1)
    >>> len(rk.plot.coverage(study).axes)
    1
    """
    if not isinstance(study, CoverageStudy):
        raise TypeError(f"Pass the result of rk.coverage; got {type(study).__name__}.")
    level = _chosen_level(level, study._account.levels)
    frame = study.to_frame()
    is_chosen = frame["name"] == _chosen_name(name, tuple(frame["name"].unique()))
    scenarios = list(frame[is_chosen & (frame["level"] == level)].groupby("scenario", sort=False))

    all_axes, columns = _panels(study, len(scenarios), ax)
    methods = [_style.wrapped(method_text(method), 20) for method in study._account.methods]
    for j, (axes, (scenario, own)) in enumerate(zip(all_axes, scenarios, strict=True)):
        entries = _draw_scenario(axes, own, study, level)
        is_leftmost = j % columns == 0
        is_lowest = j + columns >= len(scenarios)
        _style.label_rows(axes, methods if is_leftmost else [""] * len(methods))
        xlabel = _XLABEL if len(scenarios) == 1 else _SHORT_XLABEL
        _style.label_axes(axes, xlabel if is_lowest else "", "Method" if is_leftmost else "")
        if len(scenarios) > 1:
            axes.set_title(_style.wrapped(str(scenario)), fontsize="medium", **_style.LITERAL)
    _share_range(all_axes)
    _style.shared_legend(all_axes, entries, owns_figure=ax is None)
    return _style.figure_of(all_axes[0])


def _panels(study: CoverageStudy, count: int, ax: Any) -> tuple[list[Any], int]:
    """The axes, and the number in a row. A user's own may lie anywhere, so each counts as a row."""
    if count > _MOST_PANELS:
        raise ValueError(
            f"There are {count:,} scenarios, and the limit is {_MOST_PANELS} panels. Plot a part of "
            "study.to_frame() yourself."
        )
    rows_height = len(study._account.methods) * (0.14 + 0.1 * len(study._account.sizes))
    if count == 1:
        return _style.panels(ax, 1, (6.4, 1.5 + 1.25 * rows_height)), 1
    columns = count if count <= 3 else min(math.ceil(math.sqrt(count)), 4)
    panels = _style.panels(ax, count, (3.4 + 1 / columns, 1.0 + rows_height), columns)
    return panels, columns if ax is None else 1


def _draw_scenario(axes: Any, frame: Any, study: CoverageStudy, level: float) -> dict[str, Any]:
    """It gives the legend's entries."""
    account = study._account
    entries = {}
    for j, n in enumerate(account.sizes):
        y = np.arange(len(account.methods)) + _style.dodge(j, len(account.sizes))
        entries[f"n = {n:,}"] = _draw_misses(axes, frame[frame["n"] == n], y, account.trials, j)
    nominal = _nominal_misses(level, study.alternative)
    for x in nominal:
        dashed = axes.axvline(x, color=_style.GREY, linewidth=0.8, linestyle="--")
    axes.axvline(0, color="black", linewidth=0.6)
    for row in range(1, len(account.methods), 2):
        axes.axhspan(row - 0.5, row + 0.5, color="#F2F2F2", linewidth=0, zorder=0)
    axes.xaxis.set_major_formatter(lambda x, _: f"{abs(x):g}")
    return entries | {f"nominal {percent(abs(nominal[0]) / 100)}": dashed}


def _share_range(all_axes: list[Any]) -> None:
    lows, highs = np.transpose([axes.get_xlim() for axes in all_axes])
    if highs.max() - lows.min() <= _MOST_RANGE_RATIO * (highs - lows).min():
        for axes in all_axes:
            axes.set_xlim(lows.min(), highs.max())


def _chosen_level(level: float | None, levels: tuple[float, ...]) -> float:
    if level is None:
        return 0.95 if 0.95 in levels else levels[0]
    if level not in levels:
        raise ValueError(f"The study has no level {level!r}. Choose one of {levels}.")
    return level


def _chosen_name(name: str | None, names: tuple[str, ...]) -> str:
    if name is None and len(names) == 1:
        return names[0]
    if name is None or name not in names:
        raise ValueError(f"Choose an output with name=, from {names}.")
    return name


def _nominal_misses(level: float, alternative: str) -> list[float]:
    """In percent, for each tail in which an interval can miss; negative for the lower one."""
    alpha = 100 * (1 - level)
    if alternative == "less":
        return [alpha]
    if alternative == "greater":
        return [-alpha]
    return [-alpha / 2, alpha / 2]


def _draw_misses(axes: Any, frame: Any, y: Array, trials: int, series: int) -> Any:
    """Those of every method at one sample size. Returns a handle for the legend."""
    look = {**_style.look(series, marker=True), "linestyle": "none", "markersize": 4}
    for column, scale in (("miss_low", -100), ("miss_high", 100)):
        rates = frame[column].where(frame["failed"] < 1).to_numpy()
        low, high = wilson(rates, trials, 0.025)
        axes.hlines(y, scale * low, scale * high, look["color"], lw=1)
        (points,) = axes.plot(scale * rates, y, **look)
    for row, failed in zip(y, frame["failed"], strict=True):
        if failed > 0:
            text = f"{failed:.0%} failed" if failed >= 0.01 else "<1% failed"
            _style.in_margin(axes, text, row, fontsize="x-small", color=look["color"])
    return points
