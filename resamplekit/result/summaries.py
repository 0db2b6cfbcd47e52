"""Sums of powers that neither overflow nor underflow, whatever the scale of the data."""

import sys
from typing import Any

import numpy as np

from resamplekit._types import Array


def norm(values: Array, axis: int = 0) -> Array:
    """The root of the sum of squares."""
    scale = np.abs(values).max(axis, keepdims=True)
    with np.errstate(all="ignore"):
        ratio = np.sqrt(np.square(values / scale).sum(axis))
    scale = scale.squeeze(axis)
    return np.where((scale == 0) | np.isinf(scale), scale, scale * ratio)


def bias_and_se(t0: Array, t: Array) -> tuple[Array, Array]:
    """Of each column of `t`, without its NaNs. An infinite replicate gives an infinite error."""
    with np.errstate(all="ignore"):
        shifted = t - t0
        bias = shifted.sum(axis=0) / len(t)
        squares = np.square(shifted - bias).sum(axis=0)
    if all(1e-200 < each < 1e200 for each in squares.flat):  # So nothing was missing or extreme.
        return bias, np.sqrt(squares / (len(t) - 1))
    return _careful_bias_and_se(t0, t)


def _careful_bias_and_se(t0: Array, t: Array) -> tuple[Array, Array]:
    known = ~np.isnan(t)
    count = known.sum(axis=0)
    with np.errstate(all="ignore"):
        shifted = np.where(known, t - t0, 0)
        bias = shifted.sum(axis=0) / count
        se = norm(np.where(known, shifted - bias, 0)) / np.sqrt(count - 1)
    se = np.where(count > 1, se, np.nan)
    return bias, np.where(np.isinf(t).any(axis=0), np.inf, se)


def precision(t0: float, values: Array) -> float:
    """The machine epsilon of an output: float32's, if its values fit that type and fill its digits."""
    t0 = float(t0)
    if not 1e-37 < abs(t0) < 1e38 or float(np.float32(t0)) != t0:
        return sys.float_info.epsilon
    some = values[:: max(1, len(values) // 64)]
    some = some[np.isfinite(some)]
    digits = np.ldexp(np.frexp(some)[0], 24)
    fits_float32 = not (digits % 1).any()
    fills_it = (digits % 16).any() and (some % 1).any()
    return 2.0**-23 if fits_float32 and fills_it else sys.float_info.epsilon


def frozen(values: Array, shape: tuple[int, ...]) -> Any:
    """A Python number if `shape` is empty, or else a read-only array of that shape."""
    if not shape:
        return values.item()
    view = values.reshape(shape)
    view.flags.writeable = False
    return view
