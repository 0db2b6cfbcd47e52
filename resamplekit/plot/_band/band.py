"""A vector statistic as a curve with a band."""

import math
from typing import TYPE_CHECKING, Any

from resamplekit import ci
from resamplekit.ci import Interval, IntervalTable, heading, pointwise_band
from resamplekit.errors import one_warning
from resamplekit.plot import _style
from resamplekit.plot._band import drawing
from resamplekit.plot._band.curves import MOST_PANELS, UNPLACED, Curve, Frame, curves_of, roc_curve
from resamplekit.plot._band.drawing import Band
from resamplekit.plot._band.history import draw_history
from resamplekit.result import BootResult, Run, run_of
from resamplekit.roc import RocBand
from resamplekit.text import percent

if TYPE_CHECKING:
    from matplotlib.figure import Figure


def band(
    result: BootResult | Interval | RocBand,
    level: float | None = None,
    *,
    x: Any = None,
    xlabel: str | None = None,
    ylabel: str | None = None,
    ax: Any = None,
) -> "Figure":
    """The outputs as a curve, with their confidence band.

    `metrics.calibration_curve`, `precision_at` and `net_benefit`, and `stats.survival` and
    `cumulative_incidence`, bring their own places and labels. So do margins, forecasts, a
    regression's predictions along one predictor, and impulse responses. Each group or model gets a
    curve, and contrasts get a panel of their own.

    Parameters
    ----------
    result : BootResult, Interval or RocBand
        A result gets its simultaneous band, which holds for all its curves together, and a lone curve
        also its pointwise percentile band. Predictions and impulse responses get the pointwise
        limits of `ci.auto` alone. The others are drawn as they are.
    level : float, optional
        For a result; 0.95 by default.
    x : array_like, optional
        Where each output of any other statistic lies; with groups, one group's places. By default
        they are evenly spaced, and labelled by name.
    xlabel, ylabel : str, optional
        `ylabel` is for the first panel.
    ax : matplotlib.axes.Axes, or one for each panel, optional

    Returns
    -------
    matplotlib.figure.Figure

    Examples
    --------
    >>> import numpy as np
    >>> import resamplekit as rk
    >>> q = np.linspace(0.1, 0.9, 9)
    >>> result = rk.boot(rk.stats.quantile, np.arange(99.0), rng=1, kwargs={"q": q})
    >>> len(rk.plot.band(result, x=q).axes[0].collections)
    2
    """
    with one_warning():
        main = _main_band(result, level)
        limits = main.limits
        curves = [roc_curve(limits, x)] if isinstance(limits, RocBand) else curves_of(limits, x)
        panels = _panels(curves, merged=_style.is_single(ax))
        are_lone = len(curves) == 1 or (
            len(panels) == len(curves) and not any(c.label for c in curves)
        )
        bands = [main]
        if isinstance(result, BootResult) and are_lone and not _is_pointwise(run_of(result)):
            frame = curves[0].frame
            widened = x is None and (frame.shares or frame.from_zero)
            bands.append(_pointwise_band(result, limits.level, widened))

    all_axes = _axes(ax, list(panels))
    entries: dict[str, Any] = {}
    for axes, (frame, own) in zip(all_axes, panels.items(), strict=True):
        if are_lone:
            entries = _draw_lone_curve(axes, own[0], bands, result)
        else:
            drawing.draw_curves(axes, own, main)
        drawing.draw_frame(axes, frame)
        y_text = ylabel if ylabel is not None and axes is all_axes[0] else frame.y
        _style.label_axes(axes, frame.x if xlabel is None else xlabel, y_text)
        if frame is UNPLACED:
            drawing.name_ticks(
                axes, [title.place or title.label for title in limits._context.titles]
            )
    if entries:
        _style.shared_legend(all_axes, entries, owns_figure=ax is None)
    return _style.figure_of(all_axes[0])


def _axes(ax: Any, frames: list[Frame]) -> list[Any]:
    """Impulse responses make a square, with a row for each variable that responds."""
    if len(frames) > MOST_PANELS:
        raise ValueError(
            f"There are {len(frames):,} panels, and the limit is {MOST_PANELS}. Pick some, as in "
            "result[:, 0, :]."
        )
    if len(frames) > 2 and all(frame.responses for frame in frames):
        return _style.panels(ax, len(frames), (3.6, 2.8), columns=math.ceil(math.sqrt(len(frames))))
    size = (4.8, 4.8) if all(frame.square for frame in frames) else (6.0, 4.0)
    return _style.panels(ax, len(frames), size, columns=min(len(frames), 2))


def _draw_lone_curve(axes: Any, curve: Curve, bands: list[Band], result: Any) -> dict[str, Any]:
    entries = drawing.draw_lone_curve(axes, curve, bands)
    observed = draw_history(axes, run_of(result), curve) if isinstance(result, BootResult) else None
    return entries if observed is None else {"observed": observed} | entries


def _is_pointwise(run: Run) -> bool:
    """Whether it holds predictions or impulse responses, which are read one at a time."""
    points = [facts._point for facts in run.outputs.facts]
    return run.predicts or all(point is not None and point.curve == "impulse" for point in points)


def _main_band(result: Any, level: float | None) -> Band:
    if isinstance(result, BootResult) and _is_pointwise(run_of(result)):
        result = ci.auto(result, 0.95 if level is None else level)
    if isinstance(result, BootResult):
        interval = ci.band(result, 0.95 if level is None else level)
        return Band(f"{percent(interval.level)} simultaneous", interval)
    if isinstance(result, IntervalTable) and len(result) == 1:
        (result,) = result
    if not isinstance(result, Interval | RocBand) or level not in (None, result.level):
        raise TypeError("Pass a BootResult with a level, or an interval or ROC band without one.")
    if isinstance(result, RocBand):
        kind = "simultaneous" if result.simultaneous else "pointwise"
        return Band(f"{percent(result.level)} {kind}", result)
    if result._context.naming.simultaneous:
        return Band(heading(result), result)
    if result._context.target == "prediction":
        return Band(f"{percent(result.level)} prediction interval", result)
    if any(result._context.picks):
        return Band(f"{percent(result.level)} pointwise", result)
    return Band(f"{heading(result)} (pointwise)", result)


def _pointwise_band(result: BootResult, level: float, widened: bool) -> Band:
    """A built-in curve of proportions is widened near 0 and 1, as its simultaneous band is."""
    interval = pointwise_band(run_of(result), level) if widened else ci.percentile(result, level)
    return Band(f"{percent(level)} pointwise", interval)


def _panels(curves: list[Curve], merged: bool) -> dict[Frame, list[Curve]]:
    panels: dict[Frame, list[Curve]] = {}
    for curve in curves:
        panels.setdefault(curve.frame, []).append(curve)
    if merged and len(panels) > 1:
        return {Frame(curves[0].frame.x): curves}
    return panels
