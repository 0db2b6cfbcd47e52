"""Compiled autoregressions. Row ``i * K + j`` of their coefficients is variable j at ``lags[i]``."""

import numpy as np

from resamplekit._jit import jit, jit_sums
from resamplekit._types import Array

_RANK_TOLERANCE = 1e-12
_MOST_SQUARINGS = 24
_SHRINKING_STEPS = 100


@jit
def add_lags(series: Array, start: int, lags: Array, coefficients: Array) -> None:
    """Turn the drifts and shocks from `start` on into series. One set of coefficients may serve all."""
    count, length, size = series.shape
    for b in range(count):
        own = coefficients[b % len(coefficients)]
        for t in range(start, length):
            for k in range(size):
                value = series[b, t, k]
                for i in range(len(lags)):
                    for j in range(size):
                        value += own[i * size + j, k] * series[b, t - lags[i], j]
                series[b, t, k] = value


@jit_sums
def _dot(a: Array, b: Array) -> float:
    total = 0.0
    for t in range(len(a)):
        total += a[t] * b[t]
    return total


@jit
def _take_out(direction: Array, column: Array) -> float:
    """Remove a unit vector from a column, and give the multiple that it held."""
    share = _dot(direction, column)
    for t in range(len(column)):
        column[t] -= share * direction[t]
    return share


@jit
def least_squares(
    series: Array, start: int, lags: Array, basis: Array, on_basis: Array, coefficients: Array
) -> None:
    """By modified Gram–Schmidt, after the fixed regressors, whose orthonormal `basis` is given.

    `on_basis` gets the coordinates there of each lagged column, and then of each response.
    """
    count, length, size = series.shape
    lagged = len(lags) * size
    work = np.empty((lagged + size, length - start))
    triangle = np.empty((lagged, lagged + size))
    norms = np.empty(lagged + size)
    for b in range(count):
        for c in range(lagged + size):
            lag = lags[c // size] if c < lagged else 0
            for t in range(length - start):
                work[c, t] = series[b, start + t - lag, c % size]
            norms[c] = np.sqrt(_dot(work[c], work[c]))
            for d in range(len(basis)):
                on_basis[b, d, c] = _take_out(basis[d], work[c])
        for c in range(lagged):
            norm = np.sqrt(_dot(work[c], work[c]))
            triangle[c, c] = norm if norm > _RANK_TOLERANCE * norms[c] else np.nan
            reciprocal = 1 / triangle[c, c]
            for t in range(length - start):
                work[c, t] *= reciprocal
            for later in range(c + 1, lagged + size):
                triangle[c, later] = _take_out(work[c], work[later])
        for k in range(size):
            for c in range(lagged - 1, -1, -1):
                value = triangle[c, lagged + k]
                for later in range(c + 1, lagged):
                    value -= triangle[c, later] * coefficients[b, later, k]
                coefficients[b, c, k] = value / triangle[c, c]


@jit
def _has_small_partial_correlations(polynomial: Array) -> bool:
    """Levinson's recursion, run backwards. It overwrites the coefficients."""
    for last in range(len(polynomial) - 1, -1, -1):
        partial = polynomial[last]
        if not abs(partial) < 1:
            return False
        mirrored = polynomial[:last][::-1].copy()
        for i in range(last):
            polynomial[i] = (polynomial[i] + partial * mirrored[i]) / (1 - partial * partial)
    return True


@jit
def _powers_vanish(matrix: Array) -> bool:
    """All its roots are inside the unit circle just if some power has a norm below 1."""
    size = len(matrix)
    square = np.empty_like(matrix)
    for _ in range(_MOST_SQUARINGS):
        norm = 0.0
        for i in range(size):
            for j in range(size):
                norm += matrix[i, j] ** 2
        if not 1 <= norm < 1e100:
            return norm < 1
        square[:] = 0
        for i in range(size):
            for k in range(size):
                for j in range(size):
                    square[i, j] += matrix[i, k] * matrix[k, j]
        matrix, square = square, matrix
    return False


@jit
def _is_stationary(lags: Array, coefficients: Array) -> bool:
    size = coefficients.shape[1]
    order = lags[-1] * size
    companion = np.zeros((order if size > 1 else 1, order))
    for c in range(len(coefficients)):
        for k in range(size):
            companion[k, (lags[c // size] - 1) * size + c % size] = coefficients[c, k]
    if size == 1:
        return _has_small_partial_correlations(companion[0])
    for i in range(size, order):
        companion[i, i - size] = 1
    return _powers_vanish(companion)


@jit
def correct(coefficients: Array, lags: Array, bias: Array) -> None:
    """Take off as much of the bias as leaves each fit stationary. One that is not stays as it is."""
    for own in coefficients:
        if not _is_stationary(lags, own):
            continue
        for step in range(_SHRINKING_STEPS, 0, -1):
            corrected = own - bias * (step / _SHRINKING_STEPS)
            if _is_stationary(lags, corrected):
                own[:] = corrected
                break
