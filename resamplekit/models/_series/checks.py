"""Where a fitted model is a poor stand-in for its series. The thresholds are our own."""

import numpy as np

from resamplekit._types import Array
from resamplekit.errors import Note

_DICKEY_FULLER = 14  # A random walk's n (1 - root) is below this about 19 times in 20.
_NEARLY_SINGULAR = 0.1
_MOST_LAGS = 24
_LEAST_P = 0.001
_MOST_SHRINKAGE = 0.2

WILD = Note(
    "The wild bootstrap keeps the size of each shock, so it understates the uncertainty of their "
    "variance. Intervals for sigma2, and for orthogonalized impulse responses, are too narrow; use "
    'method="residuals" for those.'
)


def about_roots(lag_matrices: Array, n: int) -> list[Note]:
    """Long lags put roots near the unit circle, so the polynomial must also nearly vanish there."""
    order, size, _ = lag_matrices.shape
    if not order:
        return []
    companion = np.eye(order * size, k=-size)
    companion[:size] = np.hstack(list(lag_matrices))
    roots = np.linalg.eigvals(companion)
    near = roots[(n * (1 - np.abs(roots)) < _DICKEY_FULLER) & (roots != 0)]
    doubtful = [root for root in near if abs(root) >= 1 or _nearly_vanishes(lag_matrices, root)]
    if not doubtful:
        return []
    largest = max(doubtful, key=abs)
    text = (
        f"The fit has a root of modulus {abs(largest):.3f}, which {n:,} observations cannot tell from a "
        "unit root or beyond. The bootstrap is unreliable there, and intervals may be too narrow. "
        + _cure_for(largest, n)
    )
    return [
        Note(
            text,
            serious=True,
            fact=f"The model has a root of modulus {abs(largest):.3f}, so intervals may be too narrow.",
        )
    ]


def _cure_for(root: complex, n: int) -> str:
    cycles_per_step = abs(np.angle(root)) / (2 * np.pi)
    if cycles_per_step * n < 2:
        return "Difference the series, or fit an ARIMA model that does."
    return (
        f"The root is that of a cycle of {1 / cycles_per_step:.1f} steps. If that is a season, add "
        "seasonal terms or a seasonal difference."
    )


def _nearly_vanishes(lag_matrices: Array, root: complex) -> bool:
    powers = (abs(root) / root) ** np.arange(1, len(lag_matrices) + 1)
    polynomial = np.eye(lag_matrices.shape[1]) - np.tensordot(powers, lag_matrices, 1)
    return bool(np.abs(np.linalg.eigvals(polynomial)).min() < _NEARLY_SINGULAR)


def about_residuals(centred: Array, variables: tuple[str, ...]) -> list[Note]:
    """By the Ljung–Box statistic of each variable, with no allowance for the fit, so it errs on silence."""
    from scipy.special import chdtrc

    n = len(centred)
    lags = np.arange(1, min(_MOST_LAGS, n // 5) + 1)
    if not len(lags) or not centred.any(axis=0).all():
        return []
    products = np.array([(centred[lag:] * centred[:-lag]).sum(axis=0) for lag in lags])
    correlations = products / np.square(centred).sum(axis=0)
    statistics = n * (n + 2) * (correlations**2 / (n - lags[:, np.newaxis])).sum(axis=0)
    worst = int(statistics.argmax())
    if chdtrc(len(lags), statistics[worst]) * len(variables) > _LEAST_P:
        return []
    lag = int(np.abs(correlations[:, worst]).argmax())
    text = (
        f"The residuals of {variables[worst]} are correlated over time ({correlations[lag, worst]:.2f} at "
        f"lag {lag + 1}), but new shocks are drawn independently, so intervals may not cover. Add lags or "
        "seasonal terms to the model."
    )
    return [Note(text, serious=True)]


def about_length(coefficients: int, n: int) -> list[Note]:
    if coefficients <= _MOST_SHRINKAGE * n:
        return []
    text = (
        f"With {coefficients} coefficients in an equation for {n} observations, the fit follows the noise, "
        "and intervals may be too narrow. Use fewer lags, or a longer series."
    )
    return [Note(text, serious=True)]
