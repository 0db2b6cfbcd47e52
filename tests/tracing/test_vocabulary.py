"""Each entry gives the replicates of plain calls, by its own library's rules."""

import math
from collections import namedtuple
from functools import partial

import numpy as np
import pandas as pd
import pytest
from scipy import special, stats
from sklearn import metrics

import resamplekit as rk
from resamplekit.result import run_of
from tests.tracing.helpers import (
    WAYS,
    G,
    assert_same,
    forced_boot,
    is_traced,
    plain_boot,
    share_redone,
    trial,
)

D = trial()
D["nullable"] = D.visits.astype("Int64").mask(D.x > 1)
D["level"] = pd.Categorical(D.site, ["west", "north", "east"], ordered=True)
M = D[["x", "y", "cost"]].to_numpy()
PRICES = {"new": 3.0, "old": 1.0}
STANDARD = pd.Series({"north": 5, "west": 2, "east": 3})
Pair = namedtuple("Pair", "low high")


def with_new_column(d):
    d["z"] = d.x - d.x.mean()
    d["paid"] = d.arm.map(PRICES) * d.cost
    return d[d.z > 0].paid.mean(), d.z.abs().max()


def in_a_loop(d, columns=("x", "y")):
    means = []
    total = 0
    for name in columns:
        means.append(d[name].mean())
        total += means[-1]
    return [*means, total]


def rates(d):
    totals = d.groupby("arm").agg(events=("ill", "sum"), time=("cost", "sum"))
    totals["rate"] = totals.events / totals.time
    return totals["rate"]


def scaled(values, by):
    return values.mean() * by


OF_A_FRAME = [
    with_new_column,
    in_a_loop,
    lambda d: (d.score.mean(), np.mean(d.score), np.std(d.score), d.score.std(), d.score.count()),
    lambda d: (
        np.nanmedian(d.score),
        np.nanstd(d.score.values),
        d.score.quantile(0.9),
        d.score.max(),
    ),
    lambda d: (
        d.score.corr(d.x),
        d.score.cov(d.x),
        d.x.corr(d.y, method="spearman"),
        d.score.sem(),
    ),
    lambda d: d[["x", "y", "score"]].corr().loc["x", "score"] + d[["x", "score"]].cov().iloc[1, 1],
    lambda d: d[["x", "score"]].mean() / d[["x", "score"]].std(ddof=0),
    lambda d: d[["x", "score"]].sum(axis=1).mean() + d[["x", "score"]].count()["score"],
    lambda d: d.cost.quantile([0.25, 0.75]),
    lambda d: d.cost.agg(["mean", "max"]),
    lambda d: (d.nullable.mean(), d.nullable.sum(), d.x[d.nullable > 2].mean()),
    lambda d: d[d.level > "west"].drop(columns=["x"]).cost.mean(),
    lambda d: d.dropna().x.mean() + d.score.dropna().size + d.shape[0] / d.shape[1],
    lambda d: d.query("arm == 'new' and site in ['west', 'east'] and x > -1").y.mean(),
    lambda d: d.loc[d.x.between(-1, 1) & ~d.site.isin(["west"]), ["x", "y"]].mean(),
    lambda d: d.iloc[:, 0].mean() + d.loc[:, "x":"cost"].mean().sum(),
    lambda d: d.assign(z=lambda e: e.x * 2, v=1).pipe(lambda e: e.z.mean() + e.v.sum()),
    lambda d: d.score.fillna(d.score.mean()).std() + d.x.where(d.y > 0).mean(),
    lambda d: d.x.apply(lambda v: 1 if v > 0 else math.exp(v)).mean() + d.x.gt(0).mean(),
    lambda d: d.groupby("site").score.mean(),
    lambda d: d.groupby("level", observed=True)[["x", "cost"]].std(),
    lambda d: d.groupby(["arm", "site"]).cost.median().unstack().mean(axis=1),
    lambda d: d.groupby("arm").cost.agg(["sum", "count", "sem", "min"]),
    lambda d: d.groupby(d.x > 0).size() / len(d),
    lambda d: d.y.groupby(pd.cut(d.x, [-9, 0, 9]), observed=True).quantile(0.3).to_numpy(),
    lambda d: d.groupby("arm").apply(lambda g: g.x.corr(g.y), include_groups=False),
    lambda d: d.groupby("arm").x.agg(lambda s: s.max() - s.min()).to_dict(),
    lambda d: (d.x - d.groupby("site").x.transform("mean")).var() / d.x.var(),
    lambda d: np.diff(d.groupby("site").cost.mean()),
    lambda d: np.average(d.groupby("site").x.mean(), weights=d.groupby("site").size()),
    lambda d: np.average(d.groupby("arm").cost.mean(), weights=[1, 3]) + d.x @ d.y,
    lambda d: (d.x[d.arm.values == "new"].mean(), np.count_nonzero(d.visits)),
    lambda d: rk.metrics.f1(d.ill, d.x > 0) - metrics.accuracy_score(d.ill, d.y > 0),
    lambda d: (
        rk.metrics.confusion_matrix(d.ill, d.x > 0)[1, 1] + rk.stats.mean(d.x, sample_weight=d.w)
    ),
    lambda d: rk.stats.hedges_g(d.x[d.arm == "new"], d.x[d.arm == "old"]),
    lambda d: pd.Series([d.x.mean(), 2], index=["mean", "two"]),
    lambda d: d.site.value_counts(normalize=True),
    lambda d: d.ill.value_counts()[1] / d.level.value_counts().sort_index().iloc[0],
    lambda d: pd.crosstab(d.arm, d.x > 1.5),
    lambda d: pd.crosstab(d.site, d.ill, normalize="index")[1],
    lambda d: d.pivot_table(values="y", index="site", columns="arm"),
    lambda d: d.groupby("site").y.mean().diff().iloc[-1],
    lambda d: {site: rows.x.std() for site, rows in d.groupby("site")},
    lambda d: d.groupby("arm").agg({"x": "mean", "cost": "max"}),
    lambda d: (d.groupby("site").ill.mean() * STANDARD / STANDARD.sum()).sum() + STANDARD["east"],
    lambda d: (d.groupby("arm").x.mean() * pd.Series(PRICES)).sum() + d.site.map(STANDARD).mean(),
    lambda d: (
        d.score.skew(),
        d.score.kurt(),
        d[["x", "site", "ill"]].mean(numeric_only=True).sum(),
    ),
    lambda d: np.select([d.x > 1, d.site.str.startswith("w")], [2, d.y], 0.5).mean(),
    lambda d: [stats.ttest_ind(d.x[d.ill == 1], d.y, equal_var=each)[0] for each in (True, False)],
    lambda d: stats.median_abs_deviation(d.score, nan_policy="omit"),
    rates,
    lambda d: d.visits.clip(upper=d.cost.mean()).astype(int).mean(),
    lambda d: d.visits.where(d.x < 1, d.cost.mean()).sum().item(),
    lambda d: np.dot(d[["x", "y"]].mean(), d[["y", "x"]].std()),
    lambda d: d[["x", "cost"]].mean().clip(1, 0),
    lambda d: d.groupby(["arm", "site"]).size() / d.groupby("site").size(),
    lambda d: (
        d[["ill", "x"]].groupby("ill").apply(lambda g: g.iloc[:, 0].mean(), include_groups=False)
    ),
    lambda d, how=np.median: d.cost.median() if how == np.median else d.cost.mean(),
    lambda d: Pair(*np.percentile(d.x, [10, 90])),
    lambda d: {f"{name} mean": d[name].mean() for name in ["x", "y"]},
]
OF_A_MATRIX = [
    lambda m: (m.mean(), m.std(), np.median(m), m.size),
    lambda m: np.array([m.mean(axis=0), np.quantile(m, 0.2, axis=0)]).ravel(),
    lambda m: np.corrcoef(m.T)[np.triu_indices(3, 1)],
    lambda m: np.diag(np.cov(m, rowvar=False)) + np.cov(m[:, 0], m[:, 1], bias=True)[0, 1],
    lambda m: (m * [1, 2, 3]).max(axis=1).mean() + m[m[:, 0] > 0, 1].mean() + m[:, [0, 2]].sum(),
    lambda m: np.polyfit(m[:, 0], m[:, 1], 1),
    lambda m: stats.linregress(m[:, 0], m[:, 1])[:3],
    lambda m: (stats.pearsonr(m[:, 0], m[:, 1])[0], stats.spearmanr(m[:, 0], m[:, 1]).statistic),
    lambda m: [
        f(m[:, 2]) for f in (stats.sem, stats.variation, stats.iqr, stats.gmean, stats.kurtosis)
    ],
    lambda m: stats.skew(m[:, 2], bias=False) + stats.trim_mean(m[:, 2], 0.1),
    lambda m: (abs(stats.zscore(m[:, 0])) > 1).mean() + special.expit(m[:, 0].mean()),
    lambda m: np.concatenate([m[:, 0], m[m[:, 0] > 0, 1]]).std(),
    lambda m: np.column_stack([m[:, 0], m[:, 1] ** 2]).var(axis=0).tolist(),
    lambda m: sum(m[:, 0]) / max(m[:, 2]) + np.digitize(m[:, 0], [0, 1]).mean(),
    lambda m: (
        math.atanh(m[:, 0].mean() / 9),
        math.log(m[:, 2].sum(), 2),
        math.floor(m[:, 2].sum()),
    ),
    lambda m: np.clip(m[:, 0], *np.quantile(m[:, 0], [0.1, 0.9])).mean().item(),
    lambda m: scaled(m[:, 1], 3),
    partial(scaled, by=2),
]


@pytest.mark.parametrize(
    ("function", "data"), [(f, D) for f in OF_A_FRAME] + [(f, M) for f in OF_A_MATRIX]
)
def test_an_entry_is_traced_and_gives_the_plain_replicates(function, data):
    plain = plain_boot(function, data, 12)
    for way in WAYS:
        result = forced_boot(way, function, data, 12)
        assert is_traced(result)
        assert share_redone(result) < 0.5
        assert_same(result, plain)


TENTHS = G(0).integers(0, 8, 20) / 10
BYTES = G(0).integers(100, 200, 20).astype(np.uint8)
RARE = np.r_[np.zeros(18), 1.5, 2.5]
DELICATE = {
    "a tie with the mean": (lambda v: (v > v.mean()).mean(), TENTHS),
    "a floor": (lambda v: np.floor(v.mean() * 20), TENTHS),
    "a difference that may be 0": (lambda v: v.mean() - 0.35, TENTHS),
    "a pole": (lambda v: np.arctan(1 / (v.sum() - 7)), TENTHS),
    "a zero variance": (lambda v: (v + 0.1).mean() / (v + 0.1).std(), RARE),
    "an empty mask": (lambda v: (v[v > 1].mean(), v[v > 1].sum()), RARE),
    "the maximum of no rows": (lambda v: v[v > 1].max(), RARE),
    "Python's division": (lambda v: 1 / len(v[v > 1]), RARE),
    "unsigned sums": (lambda v: v[v > 150].sum() - v[v < 150].sum(), BYTES),
    "narrow extremes": (lambda v: v.max() + v.min() // 2, BYTES),
    "narrow rows": (lambda v: (v + v).mean() + (v - v.min() + 170).mean(), BYTES),
    "an absent group": (
        lambda s: s.groupby(s > 2).sum().sum() / s.groupby(s > 2).size().min(),
        pd.Series(RARE),
    ),
    "an absent class": (lambda v: rk.metrics.f1(v * 2, v * 0, average="macro"), RARE),
    "a large offset": (lambda v: v.std() / (v.mean() - 1e12), TENTHS + 1e12),
}


@pytest.mark.parametrize("way", WAYS)
@pytest.mark.parametrize("name", DELICATE)
def test_doubtful_replicates_are_redone_plainly(name, way):
    function, data = DELICATE[name]
    result = forced_boot(way, function, data, 300, on_error="nan")
    assert is_traced(result)
    assert share_redone(result) > 0
    plain = plain_boot(function, data, 300, on_error="nan")
    assert_same(result, plain)
    assert run_of(result).notes == run_of(plain).notes


@pytest.mark.parametrize("way", WAYS)
def test_counts_and_order_statistics_are_exact_so_their_ties_need_no_plain_call(way):
    def ties(d):
        risks = d.groupby("arm").ill.mean()
        return risks["new"] - risks["old"], (d.tenths >= d.tenths.min()).sum()

    result = forced_boot(way, ties, D, 300, strata="arm")
    assert share_redone(result) == 0
    assert (result.t[:, 0] == 0).any()
    assert (result.t == plain_boot(ties, D, 300, strata="arm").t).all()


@pytest.mark.parametrize("order", ["C", "F"])
def test_means_along_a_row_round_alike_in_any_layout(order):
    frame = pd.DataFrame(np.array(G(0).integers(0, 11, (100, 10)) / 10, order=order), copy=False)
    passing = lambda d: (d.mean(axis=1) >= 0.5).mean()
    assert_same(forced_boot(WAYS[0], passing, frame, 20), plain_boot(passing, frame, 20))
