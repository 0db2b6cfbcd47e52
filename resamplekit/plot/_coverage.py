"""Each tail's miss rate in a coverage study."""

from typing import TYPE_CHECKING, Any

import numpy as np

from resamplekit._types import Array
from resamplekit.ci import label_of, wilson
from resamplekit.plot import _style
from resamplekit.study import CoverageStudy
from resamplekit.text import percent

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_XLABEL = "← truth below the interval     Misses (%)     truth above it →"


def coverage(study: CoverageStudy, *, name: str | None = None, ax: Any = None) -> "Figure":
    """Each method's miss rate in each tail, with its Monte Carlo error, against the nominal rate.

    Misses with the truth below the interval run left, and those with it above run right. Bars are
    95% Wilson intervals. Failed intervals are in neither tail, so their share is printed.

    Parameters
    ----------
    study : CoverageStudy
        From `resamplekit.coverage`.
    name : str, optional
        The output to show, if there are several.
    ax : matplotlib.axes.Axes, optional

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
    sizes = study._axes["n"]
    methods = study._axes["method"]
    frame = study.to_frame()
    frame = frame[frame["name"] == _chosen_name(name, study._axes["name"])]

    height = 1.5 + len(methods) * (0.16 + 0.13 * len(sizes))
    (axes,) = _style.panels(ax, 1, (6.4, height))
    handles = []
    for j, n in enumerate(sizes):
        y = np.arange(len(methods)) + _style.dodge(j, len(sizes))
        handles.append(_draw_misses(axes, frame[frame["n"] == n], y, len(study._axes["trial"]), j))
    nominal = _nominal_misses(study)
    for x in nominal:
        dashed = axes.axvline(x, color=_style.GREY, linewidth=0.8, linestyle="--")
    axes.axvline(0, color="black", linewidth=0.6)

    axes.xaxis.set_major_formatter(lambda x, _: f"{abs(x):g}")
    _style.label_rows(axes, [label_of(method) for method in methods])
    _style.label_axes(axes, _XLABEL, "Method")
    texts = [f"n = {n:,}" for n in sizes]
    texts.append(f"nominal {percent(abs(nominal[0]) / 100)}")
    _style.legend_above(axes, [*handles, dashed], texts)
    return _style.figure_of(axes)


def _chosen_name(name: str | None, names: tuple[str, ...]) -> str:
    if name is None and len(names) == 1:
        return names[0]
    if name is None or name not in names:
        raise ValueError(f"Choose an output with name=, from {names}.")
    return name


def _nominal_misses(study: CoverageStudy) -> list[float]:
    """In percent, for each tail in which an interval can miss; negative for the lower one."""
    alpha = 100 * (1 - study.level)
    if study.alternative == "less":
        return [alpha]
    if study.alternative == "greater":
        return [-alpha]
    return [-alpha / 2, alpha / 2]


def _draw_misses(axes: Any, frame: Any, y: Array, trials: int, series: int) -> Any:
    """Those of every method at one sample size. Returns a handle for the legend."""
    look = {**_style.look(series, marker=True), "linestyle": "none", "markersize": 4}
    for column, scale in (("miss_low", -100), ("miss_high", 100)):
        rates = frame[column].to_numpy()
        low, high = wilson(rates, trials, 0.025)
        axes.hlines(y, scale * low, scale * high, look["color"], lw=1)
        (points,) = axes.plot(scale * rates, y, **look)
    for row, failed in zip(y, frame["failed"], strict=True):
        if failed >= 0.005:  # Less would print as 0%.
            text = f"{failed:.0%} failed"
            _style.in_margin(axes, text, row, fontsize="x-small", color=look["color"])
    return points
