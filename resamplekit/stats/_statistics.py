"""The public statistics. Each body builds a kernel; `from_kernel` makes it a plain function."""

from typing import Any

import numpy as np

from resamplekit._types import Array
from resamplekit.data.columns import as_numbers, as_rates, check_lengths
from resamplekit.statistic import Kernel, from_kernel
from resamplekit.stats._means import Mean, Ratio
from resamplekit.stats._moments import Correlation, Variance
from resamplekit.stats._quantiles import Quantiles, TrimmedMean


@from_kernel
def mean(x: Any, *, sample_weight: Any = None) -> Kernel:
    """The mean, ``sum(w * x) / sum(w)``.

    Parameters
    ----------
    x : array_like
        Finite numbers.
    sample_weight : array_like, optional
        Sampling weights. Only their ratios matter.

    Returns
    -------
    float

    Examples
    --------
    >>> import resamplekit as rk
    >>> rk.stats.mean([1, 2, 3, 4, 10])
    4.0
    """
    return Mean(as_numbers(x, "x"), sample_weight)


@from_kernel
def var(x: Any, *, ddof: float = 1, sample_weight: Any = None) -> Kernel:
    """The variance: the weighted mean squared deviation, times ``n / (n - ddof)``.

    Here n counts the rows whose weight is not zero.

    Parameters
    ----------
    x, sample_weight
        As in `mean`.
    ddof : float
        Subtracted from the number of rows in the divisor. NumPy's default is 0.

    Returns
    -------
    float

    Examples
    --------
    >>> import resamplekit as rk
    >>> rk.stats.var([1, 2, 3, 4, 10])
    12.5
    """
    return Variance(as_numbers(x, "x"), sample_weight, float(ddof), root=False)


@from_kernel
def std(x: Any, *, ddof: float = 1, sample_weight: Any = None) -> Kernel:
    """The standard deviation: the root of `var`.

    Parameters
    ----------
    x, sample_weight
        As in `mean`.
    ddof : float
        Subtracted from the number of rows in the divisor. NumPy's default is 0.

    Returns
    -------
    float

    Examples
    --------
    >>> import resamplekit as rk
    >>> rk.stats.std([1, 3, 5])
    2.0
    """
    return Variance(as_numbers(x, "x"), sample_weight, float(ddof), root=True)


@from_kernel
def median(x: Any, *, sample_weight: Any = None) -> Kernel:
    """The median: `quantile` at one half.

    Parameters
    ----------
    x, sample_weight
        As in `mean`.

    Returns
    -------
    float

    Examples
    --------
    >>> import resamplekit as rk
    >>> rk.stats.median([1, 2, 3, 10])
    2.5
    """
    return Quantiles(as_numbers(x, "x"), sample_weight, np.array(0.5))


@from_kernel
def quantile(x: Any, q: Any, *, sample_weight: Any = None) -> Kernel:
    """Quantiles by linear interpolation, the default of NumPy and R (type 7).

    With weights, the lightest row counts as one observation.

    Parameters
    ----------
    x, sample_weight
        As in `mean`.
    q : float or list of float
        Between 0 and 1. In `boot`, several are named such as ``25%``.

    Returns
    -------
    float or ndarray

    Examples
    --------
    >>> import resamplekit as rk
    >>> rk.stats.quantile([1, 2, 3, 4, 10], [0.25, 0.875])
    array([2., 7.])
    """
    if (levels := as_rates(q, "q")).ndim > 1:
        raise ValueError(f"q must be a number or a flat list; got shape {levels.shape}.")
    return Quantiles(as_numbers(x, "x"), sample_weight, levels)


@from_kernel
def trimmed_mean(x: Any, proportion: float = 0.1, *, sample_weight: Any = None) -> Kernel:
    """The mean without the ``floor(proportion * n)`` lowest and highest rows, as in SciPy and R.

    With weights, the lightest row counts as one observation.

    Parameters
    ----------
    x, sample_weight
        As in `mean`.
    proportion : float
        The share to cut from each end, below 0.5.

    Returns
    -------
    float

    Examples
    --------
    >>> import resamplekit as rk
    >>> rk.stats.trimmed_mean([1, 2, 3, 4, 10], 0.2)
    3.0
    """
    if not 0 <= proportion < 0.5:
        raise ValueError(
            f"proportion is cut from each end, so it must be in [0, 0.5); got {proportion}."
        )
    return TrimmedMean(as_numbers(x, "x"), sample_weight, proportion)


@from_kernel
def correlation(x: Any, y: Any, *, sample_weight: Any = None) -> Kernel:
    """Pearson's correlation. It is NaN if either variable is constant.

    Parameters
    ----------
    x, y, sample_weight
        As in `mean`, on the same rows.

    Returns
    -------
    float

    Examples
    --------
    >>> import resamplekit as rk
    >>> round(rk.stats.correlation([1, 2, 3], [1, 3, 2]), 9)
    0.5
    """
    return Correlation(*_pair(x=x, y=y), sample_weight)


@from_kernel
def ratio(numerator: Any, denominator: Any, *, sample_weight: Any = None) -> Kernel:
    """The ratio of two means. `boot` warns if the denominator changes sign in a resample.

    Parameters
    ----------
    numerator, denominator, sample_weight
        As in `mean`, on the same rows.

    Returns
    -------
    float

    Examples
    --------
    >>> import resamplekit as rk
    >>> rk.stats.ratio([2, 4, 9], [1, 2, 3])
    2.5
    """
    return Ratio(*_pair(numerator=numerator, denominator=denominator), sample_weight)


def _pair(**columns: Any) -> tuple[Array, Array]:
    numbers = {name: as_numbers(values, name) for name, values in columns.items()}
    check_lengths(**{name: len(values) for name, values in numbers.items()})
    first, second = numbers.values()
    return first, second
