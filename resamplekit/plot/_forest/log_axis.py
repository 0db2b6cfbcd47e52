"""A logarithmic axis with plain round numbers for ticks."""

import math
from typing import Any

import numpy as np

_MOST_TICKS = 7
_MULTIPLES = ((1, 1.5, 2, 3, 5, 7), (1, 2, 5), (1, 3), (1,))  # Of a power of ten, densest first.


def make_log_axis(ax: Any, low: float, high: float) -> None:
    ax.set_xscale("log")
    ticks = _ticks(low, high)
    ax.set_xticks(ticks, [f"{tick:,.10g}" for tick in ticks])
    ax.set_xticks([], minor=True)


def _ticks(low: float, high: float) -> list[float]:
    """As many as can be read."""
    from matplotlib.ticker import MaxNLocator

    if high < 3 * low:  # So short a stretch is nearly linear.
        even = MaxNLocator(5, steps=[1, 2, 5, 10]).tick_values(low, high)
        return [tick for tick in map(float, even) if low <= tick <= high]
    powers = range(int(np.floor(np.log10(low))), int(np.log10(high)) + 1)
    for multiples in _MULTIPLES:
        candidates = [multiple * 10.0**power for power in powers for multiple in multiples]
        ticks = [tick for tick in candidates if low <= tick <= high]
        if len(ticks) <= _MOST_TICKS:
            return ticks
    stride = math.ceil(len(ticks) / _MOST_TICKS)
    return [tick for tick in ticks if round(np.log10(tick)) % stride == 0]
