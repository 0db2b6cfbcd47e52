"""The last observed values of a series, before its forecasts."""

from typing import Any

import numpy as np

from resamplekit._types import Array
from resamplekit.data import is_pandas
from resamplekit.plot import _style
from resamplekit.plot._band.curves import Curve
from resamplekit.result import Run

_FEWEST_SHOWN = 20
_SHOWN_PER_STEP = 3


def draw_history(ax: Any, run: Run, curve: Curve) -> Any:
    """The line; or None if the result has no series, or its values are on another scale."""
    point = run.outputs.facts[curve.outputs[0]]._point
    if run.data is None or point is None or not point.y_label or not curve.frame.ahead:
        return None
    whole = run.whole or run
    points = [facts._point for facts in whole.outputs.facts if facts._point is not None]
    variables = list(dict.fromkeys(each.y_label for each in points))
    (series,) = run.data.originals()
    values = series.reshape(len(series), -1)[:, variables.index(point.y_label)]
    times = _times(run.row_labels, len(values), curve.frame.dated, points[0].x)
    shown = slice(-max(_FEWEST_SHOWN, _SHOWN_PER_STEP * len(curve.x)), None)
    return ax.plot(times[shown], values[shown], color=_style.GREY, linewidth=1)[0]


def _times(index: Any, count: int, dated: bool, next_time: float) -> Array:
    if not dated:
        return np.arange(1 - count, 1) if next_time == 1 else np.asarray(index)
    moments = index.to_timestamp() if is_pandas(index, "PeriodIndex") else index.tz_localize(None)
    return (moments.to_numpy() - np.datetime64(0, "D")) / np.timedelta64(1, "D")
