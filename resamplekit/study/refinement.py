"""Adding replicates until the limits are steady."""

import math
from typing import Any

import numpy as np

from resamplekit.ci import Interval, TooFew, notes_of, one_interval, places
from resamplekit.engine import extend
from resamplekit.errors import Note, check_count, check_memory, held_warnings, warn
from resamplekit.result import BootResult
from resamplekit.statistic import read_values

# Factors by which R grows in one step.
_LEAST_GROWTH = 1.25
_GROWTH_FOR_TAILS = 3
_MOST_GROWTH = 10
_BYTES_PER_VALUE = 24  # As a run counts them.


def refine(
    result: BootResult,
    tol: Any = None,
    method: str | None = None,
    level: float = 0.95,
    max_R: int = 1_000_000,
    **options: Any,
) -> BootResult:
    """Extend a result until the Monte Carlo error of an interval's limits is at most `tol`.

    Parameters
    ----------
    result : BootResult
        It is left as it is.
    tol : float, array_like or dict, optional
        For all outputs, or for each. By default, a quarter of the last digit that is printed.
    method : str, optional
        By default BCa, or percentile where the scheme has no BCa.
    level : float
    max_R : int
        Stop here, with a warning, if `tol` is not yet met. It is an error if as many
        replicates as `tol` needs, up to this, would not fit in memory.
    **options
        For the interval, such as ``alternative=`` or ``transform=``.

    Returns
    -------
    BootResult
        The one that `boot` gives for the same seed and a larger R.

    Examples
    --------
    >>> import numpy as np
    >>> import resamplekit as rk
    >>> result = rk.refine(rk.boot(np.mean, np.arange(50.0), R=199, rng=1), tol=0.05)
    >>> result.R > 199, max(rk.ci.bca(result).mc_error) <= 0.05
    (True, True)
    """
    max_R = check_count(max_R, "max_R")
    if not isinstance(method, str | None):
        raise TypeError("method must be the name of a built-in interval: only those have mc_error.")
    while True:
        with held_warnings():
            interval = one_interval(result, method, level, **options)
            excess = _excess(interval, tol)
            too_few_in_tails = any(isinstance(note, TooFew) for note in notes_of(interval))
            steady = excess <= 1 and not too_few_in_tails
            if steady or max_R <= result.R:
                break
            _check_memory_needed(result, excess, max_R)
            next_R = min(_next_R(result.R, excess, too_few_in_tails), max_R)
            result = extend(result, next_R - result.R)
    warn([*_about_excess(excess, result.R), *notes_of(interval)])
    return result


def _excess(interval: Interval, tol: Any) -> float:
    """The largest ratio of an error to its tolerance. Outputs without an interval are ignored."""
    if tol is None:
        tol = 10.0 ** np.array(places([interval])) / 4
    tolerances = read_values(tol, interval.names, "tol")
    if (tolerances <= 0).any():
        raise ValueError(f"tol must be above 0; got {tol!r}.")
    errors = np.fmax(*map(np.ravel, interval.mc_error))
    largest = float(np.fmax.reduce(errors / tolerances, initial=0.0))
    return min(largest, 1e100)  # Its square must be finite.


def _next_R(R: int, excess: float, too_few_in_tails: bool) -> int:
    """Error falls as the root of R. A tenth more makes a further step less likely."""
    least = _GROWTH_FOR_TAILS if too_few_in_tails else _LEAST_GROWTH
    growth = min(max(1.1 * excess**2, least), _MOST_GROWTH)
    return math.ceil((R + 1) * growth)


def _check_memory_needed(result: BootResult, excess: float, max_R: int) -> None:
    """Refuse now what would be refused after hours."""
    needed = min(math.ceil(result.R * excess**2), max_R)
    n_bytes = _BYTES_PER_VALUE * needed * len(result.names)
    check_memory(n_bytes, f"Refining to R={needed:,}", "Raise tol, or lower max_R.")


def _about_excess(excess: float, R: int) -> list[Note]:
    if excess <= 1:
        return []
    text = (
        f"At R={R:,} the Monte Carlo error is still {excess:.2g} times the tolerance. "
        "Raise max_R, or print fewer digits. A limit between two values of a discrete statistic "
        "may never settle."
    )
    return [Note(text, serious=True, fact="")]
