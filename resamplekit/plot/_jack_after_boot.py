"""How the bootstrap distribution depends on each observation."""

from typing import TYPE_CHECKING, Any

import numpy as np

from resamplekit._types import Array
from resamplekit.engine import influence, jackknife_units
from resamplekit.plot import _style
from resamplekit.result import BootResult, Influence, batches, need_rows, norm, run_of
from resamplekit.schemes import Plan

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_QUANTILES = (0.05, 0.25, 0.5, 0.75, 0.95)
_MOST_SHOWN = 200
_MOST_NUMBERED = 3


def jack_after_boot(result: BootResult, *, ax: Any = None) -> "Figure":
    """Quantiles of the replicates whose resample lacks a unit, against that unit's influence.

    Each set of replicates is centred on its own mean. Dashed lines are the quantiles of all
    replicates, so a unit whose points are far from them changes the shape or the spread. The three
    most influential rows or clusters are numbered, from 0. Of more than 200, the 100 most
    influential are shown, and 100 spread over the rest.

    Parameters
    ----------
    result : BootResult
        One output of ordinary resampling, such as ``result["name"]``.
    ax : matplotlib.axes.Axes, optional

    Returns
    -------
    matplotlib.figure.Figure

    References
    ----------
    Efron (1992). Jackknife-after-bootstrap standard errors and influence functions.
    J. Roy. Statist. Soc. B 54.

    Examples
    --------
    >>> import numpy as np
    >>> import resamplekit as rk
    >>> figure = rk.plot.jack_after_boot(rk.boot(np.mean, [1, 2, 3, 4, 10], rng=1))
    >>> figure.axes[0].texts[0].get_text()
    '4'
    """
    plan = run_of(result).need_plan("Jackknife-after-bootstrap")
    need_rows(plan, "Jackknife-after-bootstrap")
    if plan.counted:
        raise ValueError("This plot leaves out single rows. Run boot without counts= or collapse=.")
    if len(result.names) > 1:
        raise ValueError(
            f"This plot shows one output. Pick one, as in result[{result.names[0]!r}]."
        )
    unit_of_row, strata = jackknife_units(plan)
    influences = _standardized_influence(result, strata)
    units = _units_to_show(influences)
    _, first_rows = np.unique(unit_of_row, return_index=True)
    absent = _absent(plan, first_rows[units], result.R)
    t = result.t.ravel()
    quantiles = np.array([_centred_quantiles(t[lacks_unit]) for lacks_unit in absent.T])

    (axes,) = _style.panels(ax, 1, (6.0, 4.2))
    _draw_units(axes, units, influences[units], quantiles)
    for p, overall in zip(_QUANTILES, _centred_quantiles(t), strict=True):
        axes.axhline(overall, color=_style.GREY, linewidth=0.7, linestyle="--")
        _style.in_margin(axes, f"{p:.0%}", overall, color=_style.GREY)
    noun = "row" if plan.design.clusters is None else "cluster"
    ylabel = f"{run_of(result).titles[0].label}\n(centred quantiles without the {noun})"
    _style.label_axes(axes, f"Standardized influence of the {noun}", ylabel)
    return _style.figure_of(axes)


def _standardized_influence(result: BootResult, strata: Any) -> Array:
    """Of each unit, with a mean square of 1 unless all are 0."""
    column = influence(result).reshape(-1, 1)
    values = np.nan_to_num(Influence(column, strata).divided()[:, 0])
    length = norm(values)
    return values / (length / np.sqrt(len(values))) if length else values


def _units_to_show(influences: Array) -> Array:
    """The most influential come first."""
    order = np.argsort(-np.abs(influences), kind="stable")
    if len(order) <= _MOST_SHOWN:
        return order
    half = _MOST_SHOWN // 2
    spread_over_rest = np.linspace(half, len(order) - 1, half, dtype=int)
    return np.concatenate([order[:half], order[spread_over_rest]])


def _absent(plan: Plan, rows: Array, R: int) -> Array:
    """For each replicate, whether its resample lacks each of these rows."""
    return np.concatenate([plan.weights(span)[:, rows] == 0 for span in batches(plan, R)])


def _centred_quantiles(t: Array) -> Array:
    t = t[np.isfinite(t)]
    if not len(t):
        return np.full(len(_QUANTILES), np.nan)
    return np.quantile(t - t.mean(), _QUANTILES)


def _draw_units(axes: Any, units: Array, influences: Array, quantiles: Array) -> None:
    order = np.argsort(influences)
    look = {"marker": "o", "markersize": 2.5, "lw": 0.7, **_style.look(0)}
    axes.plot(influences[order], quantiles[order], **look)
    above = {"xytext": (0, 5), "textcoords": "offset points", "ha": "center"}
    for j, unit in enumerate(units[:_MOST_NUMBERED]):
        axes.annotate(str(unit), (influences[j], quantiles[j, -1]), fontsize="small", **above)
