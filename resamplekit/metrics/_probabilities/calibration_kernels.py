"""Compiled sums by bin, and logistic fits of y on a + b x with their exact jackknife.

Refitting for every deleted row would cost n² a replicate. So the log likelihood is expanded once
in powers of the change in (a, b), and each deletion solves that polynomial less its own row's term.
The few deletions that move the fit too far for the series are refitted outright.
"""

import math

import numpy as np

from resamplekit._jit import jit
from resamplekit._types import Array

_ORDER = 14
_REACH = 0.15  # The series' terms fall like powers of a ratio, which is at most this.
_LOG_ERROR = math.log(1e-11)
_SETTLED = 1e-7  # After a Newton step, the error is about its square.
_MOST_STEPS = 500
_LONGEST_STEP = 10.0


@jit
def bin_sums(weights: Array, place: Array, x: Array, out: Array, totals: Array) -> None:
    for r in range(weights.shape[0]):
        total = 0.0
        for i in range(weights.shape[1]):
            out[r, place[i]] += weights[r, i] * x[i]
            total += weights[r, i]
        totals[r] = total


@jit
def fit_each(counts: Array, x: Array, y: Array, weight: Array, free: bool, out: Array) -> None:
    for r in range(len(counts)):
        rows = np.flatnonzero(counts[r] * weight)
        out[r] = _fit(x[rows], y[rows], counts[r][rows] * weight[rows], free, np.nan, np.nan)


@jit
def refit_each(counts: Array, x: Array, y: Array, weight: Array, free: bool, out: Array) -> None:
    """The fit without one copy of each row and, in the last place, with all."""
    for r in range(len(counts)):
        rows = np.flatnonzero(counts[r] * weight)
        xs, ys = x[rows], y[rows]
        w = counts[r][rows] * weight[rows]
        a, b = _fit(xs, ys, w, free, np.nan, np.nan)
        out[r, :, 0], out[r, :, 1] = a, b
        if not math.isfinite(a):
            continue
        series, lever = _expand(xs, w, a, b, free)
        for k, i in enumerate(rows):
            da, db = _shift(series, lever, a + b * x[i], x[i], y[i], weight[i], free)
            if math.isnan(da):
                whole = w[k]
                w[k] = (counts[r, i] - 1) * weight[i]
                out[r, i] = _fit(xs, ys, w, free, a, b)
                w[k] = whole
            else:
                out[r, i] = a + da, b + db


@jit
def _fit(x: Array, y: Array, w: Array, free: bool, a: float, b: float) -> tuple[float, float]:
    """From (a, b), unless those are NaN. Whether a maximum exists is settled first, by order."""
    low0 = low1 = np.inf
    high0 = high1 = -np.inf
    events = others = moment = 0.0
    for i in range(len(x)):
        moment += w[i] * x[i]
        if w[i] != 0 and y[i]:
            events += w[i]
            low1, high1 = min(low1, x[i]), max(high1, x[i])
        elif w[i] != 0:
            others += w[i]
            low0, high0 = min(low0, x[i]), max(high0, x[i])
    odds = np.log(events / others)
    if not math.isfinite(odds):
        return (np.nan, np.nan) if free else (odds, 1.0)
    rising = high0 <= low1
    falling = high1 <= low0
    if free and rising and falling:  # One probability only.
        return np.nan, np.nan
    if free and (rising or falling):  # The classes are separated.
        return np.nan, np.inf if rising else -np.inf
    if math.isnan(a):
        a, b = (odds, 0.0) if free else (odds - moment / (events + others), 1.0)
    return _climb(x, y, w, free, a, b)


@jit
def _climb(x: Array, y: Array, w: Array, free: bool, a: float, b: float) -> tuple[float, float]:
    """Newton's method, with gradient g and Hessian h. A step that overshoots by much is halved."""
    da = db = promised = 0.0
    for _ in range(_MOST_STEPS):
        ga = gb = haa = hab = hbb = 0.0
        for i in range(len(x)):
            residual, variance = _residual(a + da + (b + db) * x[i], y[i])
            residual, variance = w[i] * residual, w[i] * variance
            ga += residual
            gb += residual * x[i]
            haa += variance
            hab += variance * x[i]
            hbb += variance * x[i] * x[i]
        if ga * da + gb * db < -promised / 2 or (free and not haa * hbb > hab * hab):
            da, db, promised = da / 2, db / 2, promised / 2
            continue
        a, b = a + da, b + db
        da, db = _solve(ga, gb, haa, hab, hbb, free)
        if abs(da) <= _SETTLED and abs(db) <= _SETTLED * (1 + abs(b)):
            return a + da, b + db
        if not free:
            da = min(max(da, -_LONGEST_STEP), _LONGEST_STEP)
        promised = ga * da + gb * db
    return np.nan, np.nan


@jit
def _residual(logit: float, y: float) -> tuple[float, float]:
    """y − p and p(1 − p), with their digits kept in both tails."""
    odds = math.exp(-abs(logit))
    large = 1 / (1 + odds)
    size = odds * large if (logit > 0) == (y > 0) else large
    return (2 * y - 1) * size, odds * large * large


@jit
def _solve(
    ga: float, gb: float, haa: float, hab: float, hbb: float, free: bool
) -> tuple[float, float]:
    if not free:
        return ga / haa, 0.0
    determinant = haa * hbb - hab * hab
    return (hbb * ga - hab * gb) / determinant, (haa * gb - hab * ga) / determinant


@jit
def _expand(x: Array, w: Array, a: float, b: float, free: bool) -> tuple[Array, float]:
    """The coefficient of da**i * db**j in minus the log likelihood, and 1 / its radius in db."""
    sums = np.zeros((_ORDER + 1, _ORDER + 1))
    s = np.empty(_ORDER)
    lever = 0.0
    powers = np.ones(_ORDER + 1)
    for i in range(len(x)):
        logit = a + b * x[i]
        lever = max(lever, abs(x[i]) / math.sqrt(logit * logit + math.pi**2))  # Poles at ±iπ.
        s[0], s[1] = _residual(-logit, 1.0)
        for k in range(1, _ORDER - 1):  # The logistic's Taylor series, from s' = s − s².
            term = s[k]
            for j in range(k + 1):
                term -= s[j] * s[k - j]
            s[k + 1] = term * (1 / (k + 1))
        for j in range(_ORDER if free else 0):
            powers[j + 1] = powers[j] * x[i]
        for m in range(2, _ORDER + 1):
            term = w[i] * s[m - 1]
            for j in range(m + 1 if free else 1):
                sums[m, j] += term * powers[j]
    series = np.zeros_like(sums)
    for m in range(2, _ORDER + 1):
        factor = 1 / m
        for j in range(m + 1):
            series[m - j, j] = factor * sums[m, j]
            factor = factor * (m - j) / (j + 1)
    return series, lever


@jit
def _shift(
    series: Array, lever: float, logit: float, x: float, y: float, w: float, free: bool
) -> tuple[float, float]:
    """How (a, b) move without one row, or NaN if that is beyond the series."""
    da = db = 0.0
    order = 2
    for _ in range(12):
        ga, gb, haa, hab, hbb = _derivatives(series, order, da, db, free)
        residual, variance = _residual(logit + da + db * x, y)
        g, h = w * residual, w * variance
        sa, sb = _solve(-ga - g, -gb - g * x, haa - h, hab - h * x, hbb - h * x * x, free)
        da, db = da + sa, db + sb
        ratio = abs(da) / math.pi + abs(db) * lever
        if not (ratio < _REACH and haa > 2 * h and (not free or hbb > 2 * h * x * x)):
            break
        if order > 2 and abs(sa) + abs(sb) * lever < _SETTLED:
            return da, db
        order = min(_ORDER, 2 + math.ceil(_LOG_ERROR / math.log(ratio + 1e-300)))
    return np.nan, np.nan


@jit
def _derivatives(
    series: Array, order: int, da: float, db: float, free: bool
) -> tuple[float, float, float, float, float]:
    """The gradient and the Hessian, by Horner's rule in db and then in da."""
    f = fa = faa = fb = fab = fbb = 0.0
    for i in range(order, -1, -1):
        q = qb = qbb = 0.0
        for j in range(order - i if free else 0, -1, -1):
            q, qb, qbb = q * db + series[i, j], qb * db + q, qbb * db + qb
        f, fa, faa = f * da + q, fa * da + f, faa * da + fa
        fb, fab, fbb = fb * da + qb, fab * da + fb, fbb * da + qbb
    return fa, fb, 2 * faa, fab, 2 * fbb
