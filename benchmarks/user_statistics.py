"""Statistics as a user might write them, of which the library is told nothing.

Each takes vectors, or with axis=1 a batch of resamples, which is what makes the study affordable.
Either way, the observations lie along the last axis. NumPy 2 is needed, for vecdot.
"""

import numpy as np

TIMES = np.arange(6.0)  # At which a decay is measured.
STRATUM_SHARES = np.array([0.6, 0.3, 0.1])  # In the population.


def centred(x, axis):
    return x - x.mean(axis=axis, keepdims=True)


def cross_product(x, y, axis):
    """The sum of products about the means."""
    return np.vecdot(x, y, axis=axis) - x.sum(axis=axis) * y.mean(axis=axis)


def variance(x, axis):
    deviations = centred(x, axis)
    return np.vecdot(deviations, deviations, axis=axis) / (x.shape[axis] - 1)


def weighted_mean(x, weights, axis):
    return np.vecdot(x, weights, axis=axis) / weights.sum(axis=axis)


def quantile_of_sorted(ordered, q):
    below, fraction = divmod(q * (ordered.shape[-1] - 1), 1)
    return (1 - fraction) * ordered[..., int(below)] + fraction * ordered[..., int(below) + 1]


def group_totals(codes, values, groups):
    """The size of each group, and the sum of its values. The groups are the last axis."""
    rows = codes.reshape(-1, codes.shape[-1]).astype(np.intp)
    rows += groups * np.arange(len(rows))[:, np.newaxis]
    sizes = np.bincount(rows.ravel(), minlength=groups * len(rows))
    sums = np.bincount(rows.ravel(), values.ravel(), minlength=groups * len(rows))
    shape = (*codes.shape[:-1], groups)
    return sizes.reshape(shape), sums.reshape(shape)


def solve_two(a11, a12, a22, b1, b2):
    """The solution of a symmetric system of two equations."""
    determinant = a11 * a22 - a12**2
    return (a22 * b1 - a12 * b2) / determinant, (a11 * b2 - a12 * b1) / determinant


def two_slopes(x1, x2, y, axis):
    """Those of the regression of y on x1, x2 and a constant."""
    pairs = [(x1, x1), (x1, x2), (x2, x2), (x1, y), (x2, y)]
    return solve_two(*(cross_product(a, b, axis) for a, b in pairs))


# Ratios and products


def ratio_of_means(x, y, axis=0):
    return x.mean(axis=axis) / y.mean(axis=axis)


def icer(treated, cost, effect, axis=0):
    """The difference in mean cost between two arms, over that in mean effect."""
    return cross_product(treated, cost, axis) / cross_product(treated, effect, axis)


def instrumented_slope(instrument, x, y, axis=0):
    return cross_product(instrument, y, axis) / cross_product(instrument, x, axis)


def indirect_effect(x, mediator, y, axis=0):
    _, b = two_slopes(x, mediator, y, axis)
    return slope(x, mediator, axis) * b


# Spread and shape


def sd(x, axis=0):
    return np.sqrt(variance(x, axis))


def coefficient_of_variation(x, axis=0):
    return sd(x, axis) / x.mean(axis=axis)


def skewness(x, axis=0):
    deviations = centred(x, axis)
    squares = deviations * deviations
    return weighted_mean(deviations, squares, axis) / np.sqrt(squares.mean(axis=axis))


def gini(x, axis=0):
    n = x.shape[axis]
    weights = 2.0 * np.arange(1, n + 1) - n - 1
    return np.sort(x, axis=axis) @ weights / (n * x.sum(axis=axis))


# Association and reliability


def correlation(x, y, axis=0):
    return cross_product(x, y, axis) / np.sqrt(
        cross_product(x, x, axis) * cross_product(y, y, axis)
    )


def r_squared(x1, x2, y, axis=0):
    b1, b2 = two_slopes(x1, x2, y, axis)
    explained = b1 * cross_product(x1, y, axis) + b2 * cross_product(x2, y, axis)
    return explained / cross_product(y, y, axis)


def cronbach_alpha(a, b, c, d, axis=0):
    total = a + b + c + d
    of_items = sum(cross_product(item, item, axis) for item in (a, b, c, d))
    return 4 / 3 * (1 - of_items / cross_product(total, total, axis))


def icc(first, second, axis=0):
    """The one-way intraclass correlation of two ratings of each subject."""
    differences = first - second
    between = variance(first + second, axis) / 2
    within = np.vecdot(differences, differences, axis=axis) / (2 * first.shape[axis])
    return (between - within) / (between + within)


def largest_eigenvalue(a, b, c, axis=0):
    """That of the covariance matrix."""
    columns = (a, b, c)
    lower = np.zeros((*a.shape[:-1], 3, 3))
    for i in range(3):
        for j in range(i + 1):
            lower[..., i, j] = cross_product(columns[i], columns[j], axis)
    return np.linalg.eigvalsh(lower)[..., -1] / (a.shape[axis] - 1)


# Fitted models


def slope(x, y, axis=0):
    return cross_product(x, y, axis) / cross_product(x, x, axis)


def decay_rate(time, y, axis=0):
    """The k of y = a exp(-k time), by Gauss-Newton steps on the totals at each time."""
    sizes, sums = group_totals(time, y, len(TIMES))
    rate = np.full(time.shape[:-1], 0.3)
    for _ in range(8):
        curve = np.exp(-rate[..., np.newaxis] * TIMES)
        weights = sizes * curve**2
        height = np.vecdot(sums, curve) / weights.sum(axis=axis)
        score = (sums * curve - height[..., np.newaxis] * weights) @ TIMES
        information = weights @ TIMES**2 - (weights @ TIMES) ** 2 / weights.sum(axis=axis)
        rate = rate - np.clip(score / (height * information), -0.5, 0.5)
    return rate


def logit_coefficient(exposed, y, axis=0):
    """The log odds ratio. Under separation it is near ±20, where a fitting routine gives up."""
    exposed_count = exposed.sum(axis=axis)
    a = np.vecdot(exposed, y, axis=axis)
    b = exposed_count - a
    c = y.sum(axis=axis) - a
    d = y.shape[axis] - exposed_count - c
    log_a, log_b, log_c, log_d = np.log(np.maximum([a, b, c, d], 1e-8))
    return np.where(exposed_count > 0, log_a - log_b - log_c + log_d, np.nan)[()]


def adjusted_logit_coefficient(exposed, covariate, y, axis=0):
    """That of the exposure, given a binary covariate. Under separation it stops at 8 to 16."""
    sizes, events = group_totals(2 * exposed + covariate, y, 4)
    sizes, events = sizes.T.copy(), events.T.copy()  # Groups first, for speed.
    interaction = np.array([1.0, -1, -1, 1])
    logits = np.zeros(sizes.shape)
    for _ in range(7):
        # A Newton step: the weighted fit to the working response that has no interaction.
        risks = 1 / (1 + np.exp(-logits))
        variances = 1 / (sizes * risks * (1 - risks) + 1e-6)
        working = logits + (events - sizes * risks) * variances
        excess = interaction @ working / variances.sum(axis=0)
        logits = working - variances * np.multiply.outer(interaction, excess)
    return np.where(exposed.any(axis=axis), logits[2] - logits[0], np.nan)[()]


# Weighted causal estimates


def propensities(x, treated, axis):
    """Those of a logit on x, by three Newton steps from the linear probability model."""
    count = treated.sum(axis=axis)
    moment = np.vecdot(treated, x, axis=axis)
    squares = x * x
    b = 4 * slope(x, treated, axis)
    a = 4 * (count / x.shape[axis] - 0.5) - b * x.mean(axis=axis)
    for _ in range(3):
        p = logistic(a, b, x)
        weights = p - p * p
        step_a, step_b = solve_two(
            weights.sum(axis=axis),
            np.vecdot(weights, x, axis=axis),
            np.vecdot(weights, squares, axis=axis),
            count - p.sum(axis=axis),
            moment - np.vecdot(p, x, axis=axis),
        )
        a = a + step_a
        b = b + step_b
    return logistic(a, b, x)


def logistic(a, b, x):
    """expit(a + b x), in place for speed."""
    values = x * -b[..., np.newaxis]
    values -= a[..., np.newaxis]
    np.exp(values, out=values)
    values += 1
    return np.reciprocal(values, out=values)


def ipw_effect(x, treated, y, axis=0):
    """The difference of means, under normalized inverse propensity weights."""
    control = 1 - treated
    weights = 1 / np.abs(control - propensities(x, treated, axis))
    return weighted_mean(y, treated * weights, axis) - weighted_mean(y, control * weights, axis)


def ipw_risk_difference(confounder, treated, y, axis=0):
    """The same, where the propensity is the share treated at each level of a binary confounder."""
    sizes, events = group_totals(2 * treated + confounder, y, 4)
    level_sizes = sizes[..., :2] + sizes[..., 2:]
    weights = np.tile(level_sizes, 2) / np.maximum(sizes, 1)
    weighted_events = weights * events
    weighted_sizes = weights * sizes
    risk = lambda arm: weighted_events[..., arm].sum(axis) / weighted_sizes[..., arm].sum(axis)
    return risk(slice(2, 4)) - risk(slice(0, 2))


# Not smooth


def absolute_mean(x, axis=0):
    return np.abs(x.mean(axis=axis))


def interquartile_range(x, axis=0):
    ordered = np.sort(x, axis=axis)
    return quantile_of_sorted(ordered, 0.75) - quantile_of_sorted(ordered, 0.25)


# Two samples, and strata


def larger_mean(a, b, axis=0):
    return np.maximum(a.mean(axis=axis), b.mean(axis=axis))


def median_difference(a, b, axis=0):
    median = lambda x: quantile_of_sorted(np.sort(x, axis=axis), 0.5)
    return median(a) - median(b)


def cohens_d(a, b, axis=0):
    squares = cross_product(a, a, axis) + cross_product(b, b, axis)
    pooled = squares / (a.shape[axis] + b.shape[axis] - 2)
    return (a.mean(axis=axis) - b.mean(axis=axis)) / np.sqrt(pooled)


def variance_ratio(a, b, axis=0):
    return variance(a, axis) / variance(b, axis)


def stratified_mean(stratum, y, axis=0):
    sizes, sums = group_totals(stratum, y, len(STRATUM_SHARES))
    return np.sum(STRATUM_SHARES * sums / sizes, axis=axis)


# Written after auto was tuned


def partial_correlation(x, y, z, axis=0):
    xy, xz, yz = correlation(x, y, axis), correlation(x, z, axis), correlation(y, z, axis)
    return (xy - xz * yz) / np.sqrt((1 - xz**2) * (1 - yz**2))


def concordance_correlation(x, y, axis=0):
    """Lin's."""
    shift = x.shape[axis] * (x.mean(axis=axis) - y.mean(axis=axis)) ** 2
    spread = cross_product(x, x, axis) + cross_product(y, y, axis)
    return 2 * cross_product(x, y, axis) / (spread + shift)


def harmonic_mean(x, axis=0):
    return 1 / (1 / x).mean(axis=axis)


def theil_index(x, axis=0):
    relative = x / x.mean(axis=axis, keepdims=True)
    return (relative * np.log(relative)).mean(axis=axis)


def sharpe_ratio(x, axis=0):
    return x.mean(axis=axis) / np.sqrt(variance(x, axis))


def vertex(x, y, axis=0):
    """Where a fitted parabola turns."""
    linear, quadratic = two_slopes(x, x * x, y, axis)
    return -linear / (2 * quadratic)


def proportion_mediated(x, mediator, y, axis=0):
    return indirect_effect(x, mediator, y, axis) / slope(x, y, axis)


def mean_direction(angles, axis=0):
    return np.arctan2(np.sin(angles).sum(axis=axis), np.cos(angles).sum(axis=axis))


def ratio_of_mean_deviations(a, b, axis=0):
    return np.abs(centred(a, axis)).mean(axis=axis) / np.abs(centred(b, axis)).mean(axis=axis)


def relative_error(predicted, y, axis=0):
    """The root mean squared error, over the mean outcome."""
    return np.sqrt(((y - predicted) ** 2).mean(axis=axis)) / y.mean(axis=axis)
