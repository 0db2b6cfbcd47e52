"""The twins of NumPy's and SciPy's statistics of one vector."""

from functools import partial
from typing import Any

import numpy as np

from resamplekit._types import Array, Statistic
from resamplekit.statistic import Kernel, protocol_attribute
from resamplekit.stats._means import mean
from resamplekit.stats._moments import std, var
from resamplekit.stats._quantiles import median, quantile, trimmed_mean


def _vector(data: Any) -> Array | None:
    """The data, if our kernels compute with them as NumPy does."""
    x = np.asarray(data)
    exact = x.dtype == np.float64 or x.dtype.kind in "biu"
    return x if x.ndim == 1 and exact and np.isfinite(x).all() else None


def _centre(ours: Statistic, _: Statistic, data: Any, *, sample_weight: Any = None) -> Any:
    x = _vector(data)
    return (
        None
        if x is None
        else protocol_attribute(ours, "bind_kernel")(x, sample_weight=sample_weight)
    )


def _spread(
    ours: Statistic, _: Statistic, data: Any, *, ddof: Any = 0, sample_weight: Any = None
) -> Any:
    x = _vector(data)
    if x is None:
        return None
    return protocol_attribute(ours, "bind_kernel")(x, ddof=ddof, sample_weight=sample_weight)


def _quantile(
    whole: int, _: Statistic, data: Any, *, q: Any, method: str = "linear"
) -> Kernel | None:
    x = _vector(data)
    levels = np.asarray(q)
    if x is None or x.dtype == bool or method != "linear" or levels.dtype not in (float, int):
        return None
    if x.dtype.kind == "i" and int(x.max()) - int(x.min()) > np.iinfo(x.dtype).max:
        return None  # NumPy's differences wrap around.
    return _twin_kernel(quantile, x, levels / whole)


def _trim_mean(_: Statistic, data: Any, *, proportiontocut: float) -> Kernel | None:
    x = _vector(data)
    if x is None or not isinstance(proportiontocut, int | float):
        return None
    return _twin_kernel(trimmed_mean, x, proportiontocut)


def _twin_kernel(ours: Statistic, *arguments: Any) -> Kernel | None:
    try:
        kernel = protocol_attribute(ours, "bind_kernel")(*arguments)
    except ValueError:  # The library may accept more than we do.
        return None
    kernel._is_twin = True
    kernel.labels = None  # The plain call's outputs have no names.
    return kernel


OF_MEAN = {"mean": partial(_centre, mean)}
OF_MEDIAN = {"median": partial(_centre, median)}
OF_SPREADS = {"var": partial(_spread, var), "std": partial(_spread, std)}
OF_QUANTILES = {"quantile": partial(_quantile, 1), "percentile": partial(_quantile, 100)}
OF_SCIPY = {"trim_mean": _trim_mean}
