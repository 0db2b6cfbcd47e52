"""Forty statistics as people write them, and data for each. traced.py times them.

They were written before the tracer, and without regard to what it can follow.
"""

import math

import numpy as np
import pandas as pd
from scipy import optimize, stats
from sklearn.metrics import roc_auc_score

# One array


def cv(x):
    return x.std(ddof=1) / x.mean()


def geometric_mean(x):
    return np.exp(np.mean(np.log(x)))


def skewness(x):
    z = (x - x.mean()) / x.std()
    return np.mean(z**3)


def mean_excess(x):
    return x[x > 1].mean() - 1


def iqr(x):
    q75, q25 = np.percentile(x, [75, 25])
    return q75 - q25


def mad(x):
    return 1.4826 * np.median(np.abs(x - np.median(x)))


def sharpe(returns, risk_free=0.01):
    excess = returns - risk_free
    return math.sqrt(252) * np.mean(excess) / np.std(excess, ddof=1)


def expected_shortfall(losses):
    threshold = np.quantile(losses, 0.9)
    return losses[losses >= threshold].mean()


def cpk(x, lower=0, upper=8):
    mean, sd = np.mean(x), np.std(x, ddof=1)
    return min(upper - mean, mean - lower) / (3 * sd)


def shape(x):
    return {"skewness": stats.skew(x), "kurtosis": stats.kurtosis(x)}


def gini(x):
    x = np.sort(x)
    n = len(x)
    return 2 * np.sum(np.arange(1, n + 1) * x) / (n * x.sum()) - (n + 1) / n


def autocorrelation(x):
    return np.corrcoef(x[:-1], x[1:])[0, 1]


# Arrays that share rows


def fisher_z(x, y):
    return np.arctanh(np.corrcoef(x, y)[0, 1])


def slope(x, y):
    return np.sum((x - x.mean()) * (y - y.mean())) / np.sum((x - x.mean()) ** 2)


def limits_of_agreement(a, b):
    difference = a - b
    bias, sd = difference.mean(), difference.std(ddof=1)
    return bias - 1.96 * sd, bias + 1.96 * sd


def r_squared(observed, predicted):
    residual = ((observed - predicted) ** 2).sum()
    total = ((observed - observed.mean()) ** 2).sum()
    return 1 - residual / total


def cronbach_alpha(items):
    k = items.shape[1]
    return k / (k - 1) * (1 - items.var(axis=0, ddof=1).sum() / items.sum(axis=1).var(ddof=1))


def first_component(matrix):
    eigenvalues = np.linalg.eigvalsh(np.cov(matrix, rowvar=False))
    return eigenvalues[-1] / eigenvalues.sum()


# Two samples


def cohens_d(a, b):
    na, nb = len(a), len(b)
    pooled = ((na - 1) * a.var(ddof=1) + (nb - 1) * b.var(ddof=1)) / (na + nb - 2)
    return (a.mean() - b.mean()) / np.sqrt(pooled)


def median_shift(a, b):
    return np.median(a) - np.median(b)


def relative_risk(a, b):
    return (a > 1).mean() / (b > 1).mean()


# A Series


def standard_error(s):
    return s.std() / np.sqrt(s.count())


def winsorized_mean(s):
    return s.clip(s.quantile(0.05), s.quantile(0.95)).mean()


def share_in_range(s):
    return s.between(0.5, 2).mean()


# A frame


def icer(d):
    new, old = d[d.arm == "new"], d[d.arm == "old"]
    return (new.cost.mean() - old.cost.mean()) / (new.qaly.mean() - old.qaly.mean())


def mean_difference(d):
    return d.loc[d["arm"] == "new", "y"].mean() - d.loc[d["arm"] == "old", "y"].mean()


def correlation(d):
    return d.x.corr(d.y)


def cost_per_visit(d):
    return d["cost"].sum() / d["visits"].sum()


def lift(d):
    rates = d.groupby("arm")["event"].mean()
    return rates["new"] / rates["old"] - 1


def medians_by_site(d):
    return d.groupby("site").cost.median()


def odds_ratio(d):
    a = len(d[(d.arm == "new") & (d.event == 1)])
    b = len(d[(d.arm == "new") & (d.event == 0)])
    c = len(d[(d.arm == "old") & (d.event == 1)])
    e = len(d[(d.arm == "old") & (d.event == 0)])
    return (a * e) / (b * c)


def difference_in_differences(d):
    means = d.groupby(["arm", "period"]).y.mean().unstack()
    change = means["after"] - means["before"]
    return change["new"] - change["old"]


def ipw_effect(d):
    treated = d.arm == "new"
    weight = np.where(treated, 1 / d.propensity, 1 / (1 - d.propensity))
    mean_new = np.average(d.y[treated], weights=weight[treated])
    return mean_new - np.average(d.y[~treated], weights=weight[~treated])


def accuracy_of_a_marker(d, cut=0.2):
    positive = d.x > cut
    ill = d.event == 1
    return pd.Series({"sensitivity": positive[ill].mean(), "specificity": (~positive[~ill]).mean()})


def net_monetary_benefit(d, price=20_000):
    benefit = d.assign(nmb=price * d.qaly - d.cost).groupby("arm").nmb.mean()
    return benefit.loc["new"] - benefit.loc["old"]


def complete_case_r(d):
    d = d.dropna(subset=["score"])
    r, _ = stats.pearsonr(d["score"], d["y"])
    return r


def auc_gain(d):
    return roc_auc_score(d.event, d.x) - roc_auc_score(d.event, d.y)


def guarded_mean(d):
    northern = d.query("site == 'north'")
    if northern.empty:
        return np.nan
    return northern.cost.mean()


def cramers_v(d):
    table = pd.crosstab(d.site, d.event)
    return np.sqrt(stats.chi2_contingency(table)[0] / len(d))


def decay_rate(d):
    curve = lambda x, rate: np.exp(-rate * x)
    return optimize.curve_fit(curve, d.qaly, d.propensity, p0=[1])[0][0]


def vector(n, rng):
    return rng.lognormal(0, 0.6, n), {}


def pairs(n, rng):
    x = rng.normal(size=n)
    return (x, x + rng.normal(size=n) / 2), {"paired": True}


def matrix(n, rng):
    return rng.normal(size=(n, 4)) + rng.normal(size=(n, 1)), {}


def samples(n, rng):
    return (rng.lognormal(0.3, 1, n // 2), rng.lognormal(0, 1, n // 2)), {"paired": False}


def series(n, rng):
    return pd.Series(vector(n, rng)[0]).mask(rng.random(n) < 0.05), {}


def frame(n, rng):
    is_new = np.arange(n) % 2
    x = rng.normal(size=n)
    columns = {
        "arm": np.where(is_new, "new", "old"),
        "period": rng.choice(["before", "after"], n),
        "site": rng.choice(["north", "south", "west"], n),
        "x": x,
        "y": x + is_new + rng.normal(size=n),
        "cost": rng.gamma(3, 1000 + 500 * is_new),
        "qaly": rng.beta(4 + 3 * is_new, 4),
        "visits": 1 + rng.poisson(2, n),
        "event": (x + rng.normal(size=n) > 0).astype(int),
        "propensity": rng.uniform(0.2, 0.8, n),
        "score": np.where(rng.random(n) < 0.1, np.nan, x + rng.normal(size=n)),
    }
    return pd.DataFrame(columns), {}


FUNCTIONS = {
    vector: [
        cv,
        geometric_mean,
        skewness,
        mean_excess,
        iqr,
        mad,
        sharpe,
        expected_shortfall,
        cpk,
        shape,
        gini,
        autocorrelation,
    ],
    pairs: [fisher_z, slope, limits_of_agreement, r_squared],
    matrix: [cronbach_alpha, first_component],
    samples: [cohens_d, median_shift, relative_risk],
    series: [standard_error, winsorized_mean, share_in_range],
    frame: [
        icer,
        mean_difference,
        correlation,
        cost_per_visit,
        lift,
        medians_by_site,
        odds_ratio,
        difference_in_differences,
        ipw_effect,
        accuracy_of_a_marker,
        net_monetary_benefit,
        complete_case_r,
        auc_gain,
        guarded_mean,
        cramers_v,
        decay_rate,
    ],
}
