"""The problems on which ci.auto is measured with a user's own function.

Each function here makes one setting at a sample size. Every truth is in closed form. A setting is
flawed, by its population alone, if

- a denominator is within 3 standard errors of zero;
- the parameter is within 2 standard errors of a boundary, a kink or a point with no gradient; or
- a count that the estimate needs is expected to be under 5, so that resamples often lack it.
"""

from functools import partial

import numpy as np
import user_statistics as user
from auto_settings import CORRELATION, POSITIVE, SHARE, Setting
from scipy import special, stats

SIZES = (12, 30, 100, 400)
RARE = 0.08  # The share exposed.
LEAST_EXPOSED = 3


def near_pole(standard_errors):
    return bool(standard_errors < 3)


def near_kink(standard_errors):
    return bool(standard_errors < 2)


def sparse(expected_count):
    return bool(expected_count < 5)


def setting(kind, name, statistic, simulate, truth, n, options=None, **facts):
    """Its columns share rows, unless the options say otherwise."""
    options = {"paired": True} | (options or {})
    return Setting(kind, f"{name}, n = {n}", statistic, simulate, truth, n, options, **facts)


def one_sample(kind, name, statistic, draw, truth, n, **facts):
    simulate = lambda n, rng: draw(rng, n)
    return Setting(kind, f"{name}, n = {n}", statistic, simulate, truth, n, **facts)


def two_samples(name, statistic, simulate, truth, n, **facts):
    """Its n counts both samples."""
    return setting("Two samples", name, statistic, simulate, truth, n, {"paired": False}, **facts)


def bernoulli(p, n, rng):
    return (rng.random(n) < p).astype(float)


def equicorrelated(columns, rho, n, rng):
    shared = np.sqrt(rho) * rng.normal(size=n)
    return tuple(shared + np.sqrt(1 - rho) * rng.normal(size=(columns, n)))


# Ratios and products


def noisy_ratio(n):
    simulate = lambda n, rng: (rng.normal(1, 1, n), rng.normal(0.4, 1, n))
    flawed = near_pole(0.4 * np.sqrt(n))
    name = "N(1, 1) over N(0.4, 1)"
    return setting("Ratios", name, user.ratio_of_means, simulate, 2.5, n, flawed=flawed)


def spending_per_visit(n):
    def simulate(n, rng):
        visits = 1.0 + rng.poisson(2, n)
        return visits * rng.gamma(2, 25, n), visits

    name = "spending per visit"
    return setting("Ratios", name, user.ratio_of_means, simulate, 50, n, range=POSITIVE)


def icer(n):
    def simulate(n, rng):
        treated = np.arange(n) % 2.0
        return treated, rng.gamma(4, 1 + 0.5 * treated), rng.normal(0.5 * treated)

    options = {"strata": np.arange(n) % 2}
    flawed = near_pole(0.5 * np.sqrt(n / 4))
    name = "ICER, stratified by arm"
    return setting("Ratios", name, user.icer, simulate, 2 / 0.5, n, options, flawed=flawed)


def instrument(first_stage, n):
    def simulate(n, rng):
        z = rng.normal(size=n)
        u, v = equicorrelated(2, 0.5, n, rng)
        x = first_stage * z + v
        return z, x, x + u

    flawed = near_pole(first_stage * np.sqrt(n))
    name = f"instrument, first stage {first_stage}"
    return setting("Instruments", name, user.instrumented_slope, simulate, 1, n, flawed=flawed)


def mediation(a, b, n):
    def simulate(n, rng):
        x = rng.normal(size=n)
        mediator = rng.normal(a * x)
        return x, mediator, rng.normal(b * mediator + 0.2 * x)

    flawed = near_kink(max(a, b) * np.sqrt(n))
    name = f"indirect effect {a} × {b}"
    return setting("Products", name, user.indirect_effect, simulate, a * b, n, flawed=flawed)


# Spread and shape


def sd(n):
    draw = lambda rng, n: rng.gamma(4, size=n)
    return one_sample("Spread and shape", "SD of gamma(4)", user.sd, draw, 2, n, range=POSITIVE)


def coefficient_of_variation(n):
    draw = lambda rng, n: rng.lognormal(0, 0.5, n)
    truth = np.sqrt(np.expm1(0.5**2))
    statistic = user.coefficient_of_variation
    name = "CV of lognormal(0.5)"
    return one_sample("Spread and shape", name, statistic, draw, truth, n, range=POSITIVE)


def skewness(n):
    draw = lambda rng, n: rng.gamma(4, size=n)
    return one_sample("Spread and shape", "skewness of gamma(4)", user.skewness, draw, 1, n)


def gini(n):
    draw = lambda rng, n: rng.lognormal(0, 0.7, n)
    truth = special.erf(0.7 / 2)
    name = "Gini of lognormal(0.7)"
    return one_sample("Spread and shape", name, user.gini, draw, truth, n, range=SHARE)


# Association and reliability


def correlation(n):
    simulate = partial(equicorrelated, 2, 0.6)
    name = "correlation of 0.6"
    return setting("Association", name, user.correlation, simulate, 0.6, n, range=CORRELATION)


def r_squared(truth, n):
    signal_to_noise = truth / (1 - truth)

    def simulate(n, rng):
        x1, x2 = rng.normal(size=(2, n))
        return x1, x2, rng.normal(np.sqrt(signal_to_noise / 2) * (x1 + x2))

    facts = {"range": SHARE, "flawed": near_kink(np.sqrt(n * signal_to_noise))}
    name = f"R squared of {truth}, two predictors"
    return setting("Association", name, user.r_squared, simulate, truth, n, **facts)


def eigenvalue(n):
    simulate = partial(equicorrelated, 3, 0.5)
    name = "largest eigenvalue of 2, 0.5 and 0.5"
    return setting("Association", name, user.largest_eigenvalue, simulate, 2, n, range=POSITIVE)


def alpha(n):
    simulate = partial(equicorrelated, 4, 0.5)
    name = "Cronbach's alpha of 0.8, four items"
    return setting("Reliability", name, user.cronbach_alpha, simulate, 0.8, n, range=(-np.inf, 1))


def icc(n):
    simulate = partial(equicorrelated, 2, 0.7)
    name = "ICC of 0.7, two ratings"
    return setting("Reliability", name, user.icc, simulate, 0.7, n, range=CORRELATION)


# Fitted models


def slope(n):
    def simulate(n, rng):
        x = rng.normal(size=n)
        return x, rng.normal(x, 0.5 + 0.5 * np.abs(x))

    return setting("Least squares", "slope, unequal variances", user.slope, simulate, 1, n)


def decay(n):
    def simulate(n, rng):
        time = rng.choice(user.TIMES, n)
        return time, rng.normal(10 * np.exp(-0.4 * time))

    return setting("Least squares", "nonlinear decay rate", user.decay_rate, simulate, 0.4, n)


def rare_exposure(n, rng):
    count = max(rng.binomial(n, RARE), LEAST_EXPOSED)
    return (rng.permutation(n) < count).astype(float)


def rare_logit(n):
    def simulate(n, rng):
        exposed = rare_exposure(n, rng)
        return exposed, bernoulli(special.expit(-0.85 + 0.7 * exposed), n, rng)

    flawed = sparse(n * RARE * special.expit(-0.15))
    name = f"logit, {RARE:.0%} exposed (at least {LEAST_EXPOSED})"
    return setting("Rare exposures", name, user.logit_coefficient, simulate, 0.7, n, flawed=flawed)


def adjusted_rare_logit(n):
    def simulate(n, rng):
        exposed = rare_exposure(n, rng)
        covariate = bernoulli(0.4 + 0.2 * exposed, n, rng)
        risks = special.expit(-1 + exposed + 0.5 * covariate)
        return exposed, covariate, bernoulli(risks, n, rng)

    exposed_without_event = 0.4 * special.expit(0) + 0.6 * special.expit(-0.5)
    flawed = sparse(n * RARE * exposed_without_event)
    statistic = user.adjusted_logit_coefficient
    name = f"adjusted logit, {RARE:.0%} exposed (at least {LEAST_EXPOSED})"
    return setting("Rare exposures", name, statistic, simulate, 1, n, flawed=flawed)


# Weighted causal estimates


def ipw_effect(n):
    def simulate(n, rng):
        x = rng.normal(size=n)
        treated = bernoulli(special.expit(0.6 * x), n, rng)
        return x, treated, rng.normal(treated + x)

    return setting("Causal weights", "IPW, logit propensity", user.ipw_effect, simulate, 1, n)


def ipw_risk_difference(n):
    def simulate(n, rng):
        confounder = bernoulli(0.5, n, rng)
        treated = bernoulli(0.3 + 0.4 * confounder, n, rng)
        return confounder, treated, bernoulli(0.2 + 0.15 * treated + 0.25 * confounder, n, rng)

    facts = {"range": (-1, 1), "flawed": sparse(n * 0.5 * 0.3)}
    name = "IPW risk difference, binary confounder"
    return setting("Causal weights", name, user.ipw_risk_difference, simulate, 0.15, n, **facts)


# Not smooth


def absolute_mean(n):
    draw = lambda rng, n: rng.normal(0.25, 1, n)
    facts = {"range": POSITIVE, "flawed": near_kink(0.25 * np.sqrt(n))}
    name = "absolute mean of N(0.25, 1)"
    return one_sample("Not smooth", name, user.absolute_mean, draw, 0.25, n, **facts)


def interquartile_range(n):
    draw = lambda rng, n: rng.lognormal(0, 0.5, n)
    truth = 2 * np.sinh(0.5 * stats.norm.ppf(0.75))
    name = "IQR of lognormal(0.5)"
    return one_sample("Not smooth", name, user.interquartile_range, draw, truth, n, range=POSITIVE)


# Two samples


def larger_mean(n):
    simulate = lambda n, rng: (rng.normal(0.3, 1, n // 2), rng.normal(0, 1, n // 2))
    flawed = near_kink(0.3 * np.sqrt(n / 4))
    name = "larger of two means, 0.3 apart"
    return two_samples(name, user.larger_mean, simulate, 0.3, n, flawed=flawed)


def median_difference(n):
    simulate = lambda n, rng: (1.5 * rng.lognormal(0, 0.7, n // 2), rng.lognormal(0, 0.7, n // 2))
    name = "difference of medians, lognormal(0.7)"
    return two_samples(name, user.median_difference, simulate, 0.5, n)


def cohens_d(n):
    simulate = lambda n, rng: (rng.normal(0.5, 1, n // 2), rng.normal(0, 1, n // 2))
    return two_samples("Cohen's d of 0.5", user.cohens_d, simulate, 0.5, n)


def variance_ratio(n):
    simulate = lambda n, rng: (1.5 * rng.logistic(size=n // 2), rng.logistic(size=n // 2))
    name = "variance ratio, logistic"
    return two_samples(name, user.variance_ratio, simulate, 1.5**2, n, range=POSITIVE)


# Strata and clusters


def stratified_mean(n):
    means = np.array([2.0, 4.0, 10.0])

    def simulate(n, rng):
        stratum = np.arange(n) % 3
        return stratum, rng.gamma(3, means[stratum] / 3)

    truth = user.STRATUM_SHARES @ means
    facts = {"options": {"strata": np.arange(n) % 3}, "range": POSITIVE}
    name = "stratified mean, three strata of gamma(3)"
    return setting("Strata and clusters", name, user.stratified_mean, simulate, truth, n, **facts)


def clustered_slope(n):
    cluster_ids = lambda n: np.repeat(np.arange(n), 3)

    def simulate(n, rng):
        ids = cluster_ids(n)
        x = rng.normal(rng.normal(size=n)[ids])
        return x, rng.normal(0.5 * x + rng.normal(size=n)[ids])

    options = {"clusters": cluster_ids(n)}
    name = "slope, n clusters of 3 rows"
    return setting("Strata and clusters", name, user.slope, simulate, 0.5, n, options)


def clustered_rate(n):
    cluster_ids = lambda n: np.repeat(np.arange(n), 1 + np.arange(n) % 4)

    def simulate(n, rng):
        ids = cluster_ids(n)
        years = rng.uniform(0.5, 2, len(ids))
        frailty = rng.gamma(3, 1 / 3, n)[ids]
        return rng.poisson(1.5 * frailty * years).astype(float), years

    facts = {"options": {"clusters": cluster_ids(n)}, "range": POSITIVE}
    name = "events per year, n clusters of 1 to 4 rows"
    return setting("Strata and clusters", name, user.ratio_of_means, simulate, 1.5, n, **facts)


# Written after auto was tuned


def partial_correlation(n):
    simulate = partial(equicorrelated, 3, 0.5)
    statistic = user.partial_correlation
    name = "partial correlation of 1/3"
    return setting("Association", name, statistic, simulate, 1 / 3, n, range=CORRELATION)


def concordance(n):
    def simulate(n, rng):
        x = rng.normal(size=n)
        return x, rng.normal(0.3 + 0.8 * x, 0.6)

    statistic = user.concordance_correlation
    name = "Lin's concordance of 0.77"
    return setting("Reliability", name, statistic, simulate, 1.6 / 2.09, n, range=CORRELATION)


def harmonic_mean(n):
    draw = lambda rng, n: rng.gamma(4, size=n)
    name = "harmonic mean of gamma(4)"
    return one_sample("Other summaries", name, user.harmonic_mean, draw, 3, n, range=POSITIVE)


def theil(n):
    draw = lambda rng, n: rng.gamma(4, size=n)
    truth = special.digamma(5) - np.log(4)
    name = "Theil index of gamma(4)"
    return one_sample("Spread and shape", name, user.theil_index, draw, truth, n, range=POSITIVE)


def sharpe(n):
    draw = lambda rng, n: rng.logistic(0.3, np.sqrt(3) / np.pi, n)
    return one_sample("Ratios", "Sharpe ratio of 0.3, logistic", user.sharpe_ratio, draw, 0.3, n)


def vertex(n):
    def simulate(n, rng):
        x = rng.uniform(-1, 3, n)
        return x, rng.normal(x - 0.5 * x**2)

    flawed = near_pole(0.5 * np.sqrt(n * 64 / 45))
    name = "vertex of a parabola"
    return setting("Least squares", name, user.vertex, simulate, 1, n, flawed=flawed)


def proportion_mediated(n):
    def simulate(n, rng):
        x = rng.normal(size=n)
        mediator = rng.normal(0.5 * x)
        return x, mediator, rng.normal(0.5 * mediator + 0.25 * x)

    flawed = near_pole(0.5 * np.sqrt(n / 1.25))
    name = "proportion mediated of 0.5"
    return setting("Products", name, user.proportion_mediated, simulate, 0.5, n, flawed=flawed)


def mean_direction(n):
    draw = lambda rng, n: rng.vonmises(0.5, 2, n)
    name = "mean direction, von Mises(2)"
    return one_sample("Other summaries", name, user.mean_direction, draw, 0.5, n)


def mean_deviations(n):
    simulate = lambda n, rng: (rng.laplace(0, 1.5, n // 2), rng.laplace(0, 1, n // 2))
    name = "ratio of mean deviations, Laplace"
    return two_samples(name, user.ratio_of_mean_deviations, simulate, 1.5, n, range=POSITIVE)


def clustered_error(n):
    cluster_ids = lambda n: np.repeat(np.arange(n), 2)

    def simulate(n, rng):
        predicted = rng.normal(10, 2, 2 * n)
        return predicted, rng.normal(predicted + rng.normal(size=n)[cluster_ids(n)])

    facts = {"options": {"clusters": cluster_ids(n)}, "range": POSITIVE}
    name = "relative RMSE, n clusters of 2 rows"
    truth = np.sqrt(2) / 10
    return setting("Strata and clusters", name, user.relative_error, simulate, truth, n, **facts)


# Listed before auto was tuned on any of them. A setting's seed follows from its place.
FIXED_PROBLEMS = [
    noisy_ratio,
    spending_per_visit,
    icer,
    partial(instrument, 0.2),
    partial(instrument, 1),
    partial(mediation, 0.14, 0.14),
    partial(mediation, 0.39, 0.59),
    sd,
    coefficient_of_variation,
    skewness,
    gini,
    correlation,
    partial(r_squared, 0.3),
    partial(r_squared, 0.05),
    eigenvalue,
    alpha,
    icc,
    slope,
    decay,
    rare_logit,
    adjusted_rare_logit,
    ipw_effect,
    ipw_risk_difference,
    absolute_mean,
    interquartile_range,
    larger_mean,
    median_difference,
    cohens_d,
    variance_ratio,
    stratified_mean,
    clustered_slope,
    clustered_rate,
]

# Listed after the tuning.
FRESH_PROBLEMS = [
    partial_correlation,
    concordance,
    harmonic_mean,
    theil,
    sharpe,
    vertex,
    proportion_mediated,
    mean_direction,
    mean_deviations,
    clustered_error,
]

FIXED = [problem(n) for problem in FIXED_PROBLEMS for n in SIZES]
FRESH = [problem(n) for problem in FRESH_PROBLEMS for n in SIZES]
