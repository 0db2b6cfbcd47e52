"""Choosing a block length from the data."""

import math
from typing import Any, Literal

import numpy as np

from resamplekit._types import Array
from resamplekit.data import as_array, as_numbers
from resamplekit.errors import check_choice

_FEWEST_ROWS = 12


def block_length(x: Any, kind: Literal["circular", "moving", "stationary"] = "circular") -> float:
    """The block length that best estimates the variance of the mean, by Politis and White's rule.

    Patton's correction is included. For another statistic, pass the series that it averages, such
    as the squares for a variance.

    Parameters
    ----------
    x : array_like
        A series in time order. Of several columns, the one that needs the longest blocks decides.
    kind : {"circular", "moving", "stationary"}
        The scheme that it is for. The first two share a length.

    Returns
    -------
    float
        At least 1, and at most ``min(3 * sqrt(n), n / 3)``, rounded up.

    References
    ----------
    Politis and White (2004). Automatic block-length selection for the dependent bootstrap.
    Econometric Rev. 23. Patton, Politis and White (2009). Correction. Econometric Rev. 28.

    Examples
    --------
    >>> import numpy as np
    >>> import resamplekit as rk
    >>> x = np.sin(np.arange(200) / 3)
    >>> rk.schemes.CircularBlock(rk.schemes.block_length(x)).length > 5
    True
    """
    check_choice(kind, "kind", ("circular", "moving", "stationary"))
    values = as_array(x, "x")
    n = len(values)
    if n < _FEWEST_ROWS:
        raise ValueError(f"x has {n} rows; a block length needs at least {_FEWEST_ROWS}.")
    ratio = max(_bias_ratio(as_numbers(column, "x")) for column in values.reshape(n, -1).T)
    constant = 1 if kind == "stationary" else 1.5
    length = (constant * ratio**2 * n) ** (1 / 3)
    return float(np.clip(length, 1, math.ceil(min(3 * math.sqrt(n), n / 3))))


def _bias_ratio(x: Array) -> float:
    """``|sum(|k| R(k)) / sum(R(k))|`` over the autocovariances R, under a flat-top window."""
    if np.ptp(x) == 0:
        return 0.0
    n = len(x)
    x = (x - x.mean()) / np.ptp(x)
    run = max(5, int(math.log10(n)))
    lags = np.arange(math.ceil(math.sqrt(n)) + run + 1)
    products = np.array([x[lag:] @ x[: n - lag] for lag in lags])
    # The window ends at twice the lag that starts the first run of negligible autocorrelations.
    # These are scaled by the sums of squares of the overlap, as in arch, so that the two agree.
    head = np.cumsum(np.square(x))[n - 2 - lags]
    tail = np.cumsum(np.square(x[::-1]))[n - 2 - lags]
    negligible = np.abs(products) < 2 * np.sqrt(math.log10(n) / n * head * tail)
    starts = [lag for lag in lags[:-run] if negligible[lag : lag + run].all()]
    width = min(2 * max(starts[0], 1), lags[-1]) if starts else lags[-1]
    terms = np.clip(2 * (1 - lags / width), 0, 1) * products
    with np.errstate(divide="ignore"):
        return float(abs(2 * lags @ terms / (2 * terms.sum() - terms[0])))
