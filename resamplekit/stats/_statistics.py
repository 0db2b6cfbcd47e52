"""The public statistics. Each body builds a kernel; `from_kernel` makes it a plain function."""

from typing import Any

from resamplekit.data.columns import as_numbers
from resamplekit.statistic import Kernel, from_kernel
from resamplekit.stats._means import Mean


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
