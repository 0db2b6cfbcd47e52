"""The ROC plot."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, Literal

from resamplekit.ci import methods_of, one_interval
from resamplekit.errors import check_choice, check_count, one_warning
from resamplekit.plot import _style
from resamplekit.roc import RocBand, RocResult, resampled_curves
from resamplekit.text import listed, percent

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_MOST_INSIDE = 3  # More markers have their legend beneath the axes, clear of the curves.


def roc(
    result: RocResult | Mapping[Any, RocResult],
    level: float = 0.95,
    *,
    band: Literal["pointwise", "simultaneous"] | None = "pointwise",
    curves: int = 0,
    method: str | None = None,
    ax: Any = None,
) -> "Figure":
    """ROC curves, each with its confidence band and the interval of its AUC.

    Parameters
    ----------
    result : RocResult, or dict of them
        From `resamplekit.roc.boot_roc`. A dict puts several markers in one plot.
    level : float
    band : {"pointwise", "simultaneous"} or None
    curves : int
        How many resampled curves to draw in grey beneath each marker.
    method : str, optional
        The AUC's interval. By default that of `resamplekit.ci.auto`.
    ax : matplotlib.axes.Axes, optional

    Returns
    -------
    matplotlib.figure.Figure

    Examples
    --------
    >>> import resamplekit as rk
    >>> result = rk.roc.boot_roc([0, 1, 0, 1] * 9, range(36), rng=1)
    >>> rk.plot.roc({"marker": result}, curves=20).axes[0].get_ylabel()
    'Sensitivity (true positive rate)'
    """
    check_choice(band, "band", ("pointwise", "simultaneous", None))
    markers = dict(result) if isinstance(result, Mapping) else {"": result}
    if not markers or not all(isinstance(each, RocResult) for each in markers.values()):
        raise TypeError("Pass the result of rk.roc.boot_roc, or a dict of such results by name.")
    curves = check_count(curves, "curves", 0)
    with one_warning():
        areas = [one_interval(marker.auc, method or "auto", level) for marker in markers.values()]
        bands = [_band_of(marker, band, level) for marker in markers.values()]

    is_crowded = len(markers) > _MOST_INSIDE and ax is None
    (axes,) = _style.panels(ax, 1, (4.8, 4.8 + 0.2 * (len(markers) + 1) if is_crowded else 4.8))
    axes.plot([0, 1], [0, 1], color=_style.GREY, linewidth=0.7, linestyle=":")
    lines = []
    texts = []
    for j, (name, marker) in enumerate(markers.items()):
        lines.append(_draw_marker(axes, marker, bands[j], curves, _style.look(j)))
        texts.append(f"AUC {areas[j]}" if name == "" else f"{name}: AUC {areas[j]}")
    title = f"{listed(map(methods_of, areas))} intervals"
    title = title[0].upper() + title[1:]
    if band is not None:
        title += f"; {percent(level)} {band} bands"
    place: dict[str, Any] = {"loc": "lower right"}
    owner: Any = axes
    if is_crowded:
        owner, place = _style.figure_of(axes), {"loc": "outside lower center"}
    _style.legend(
        owner, lines, texts, **place, title=title, title_fontsize="small", alignment="left"
    )
    _style.label_axes(
        axes, "1 − specificity (false positive rate)", "Sensitivity (true positive rate)"
    )
    axes.set(xlim=_style.UNIT_RANGE, ylim=_style.UNIT_RANGE, aspect="equal")
    return _style.figure_of(axes)


def _band_of(marker: RocResult, kind: str | None, level: float) -> RocBand | None:
    if kind is None:
        return None
    return marker.band(level, simultaneous=kind == "simultaneous")


def _draw_marker(
    axes: Any, marker: RocResult, band: RocBand | None, curves: int, look: dict[str, Any]
) -> Any:
    """Returns the line of its curve, for the legend."""
    for fpr, tpr in resampled_curves(marker, curves):
        axes.plot(fpr, tpr, color=_style.PALE, linewidth=0.5, alpha=0.5, zorder=0.5)
    if band is not None:
        axes.fill_between(band.fpr, band.low, band.high, color=look["color"], alpha=0.15, lw=0)
    (line,) = axes.plot(marker.curve.fpr, marker.curve.tpr, linewidth=1.8, **look)
    return line
