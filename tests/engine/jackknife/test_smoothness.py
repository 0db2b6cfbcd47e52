import numpy as np
import pandas as pd
import pytest
from scipy import optimize, stats

import resamplekit as rk

G = np.random.default_rng


def median_by_optimizer(x):
    return optimize.minimize_scalar(lambda m: np.abs(x - m).sum()).x


def noisy_median(x, rng):
    return np.median(x) + 1e-6 * rng.normal()


def imputed_mean(x, rng):
    return np.concatenate([x, rng.choice(x, len(x))]).mean()


def pick(statistic, data, **options):
    return rk.ci.auto(rk.boot(statistic, data, R=99, rng=1, **options)).methods[0]


@pytest.mark.parametrize("n", [12, 31, 200, 6000])
@pytest.mark.parametrize("seed", range(2))
def test_noisy_and_stepwise_functions_get_no_jackknife_interval(n, seed):
    x = G(seed).normal(size=n)
    assert pick(median_by_optimizer, x) == "percentile"
    assert pick(lambda x: np.subtract(*np.percentile(x, [75, 25])), x) == "percentile"
    assert pick(noisy_median, x, pass_rng=True) == "percentile"
    assert pick(imputed_mean, x, pass_rng=True) == "percentile"


@pytest.mark.parametrize("n", [12, 31, 200])
@pytest.mark.parametrize(
    "statistic",
    [
        lambda x: x.std() / x.mean(),
        lambda x: (x**3).mean() / (x**2).mean() ** 1.5,
        lambda x: optimize.brentq(lambda m: np.tanh(x - m).sum(), -50, 50),
        lambda x: np.abs(x[:, None] - x).mean() / x.mean(),
    ],
)
def test_smooth_functions_are_seen_to_be(statistic, n):
    assert pick(statistic, G(0).lognormal(size=n)) == "union"


def test_ranks_ties_and_a_small_subgroup_are_smooth():
    a, b = G(0).normal(size=(2, 60))
    assert (
        pick(lambda a, b: np.corrcoef(*stats.rankdata([a, b], axis=1))[0, 1], (a, b), paired=True)
        == "union"
    )
    assert pick(lambda x: x.std(), np.arange(60) % 4) == "union"
    assert pick(lambda a, b: a[b].std(), (a, np.arange(60) < 15), paired=True) == "union"


def test_a_median_of_clusters_is_not_smooth():
    frame = pd.DataFrame({"y": G(0).normal(size=60), "id": np.arange(60) // 3})
    assert pick(lambda d: d.y.median(), frame, clusters="id") == "percentile"


def test_a_function_that_refuses_larger_data_is_judged_by_its_jackknife():
    def cv(x):
        assert len(x) <= 30
        return x.std() / x.mean()

    assert pick(cv, G(0).lognormal(size=30)) == "union"


def test_a_median_is_found_in_each_group_in_a_small_sample_and_in_a_series():
    x = G(0).normal(size=248)
    assert pick(median_by_optimizer, x, by=np.repeat(range(8), 31)) == "percentile"
    assert (
        pick(lambda a, b: a.mean() - np.median(b), (x[:200], x[200:221]), paired=False)
        == "percentile"
    )
    series = rk.boot(lambda x: np.median(x), x[:61], 199, rng=1, scheme=rk.schemes.MovingBlock(3))
    assert "not smooth" in rk.ci.auto(series).notes[0]


def test_smooth_functions_of_groups_and_of_a_series_are_seen_to_be():
    x = G(0).lognormal(size=120)
    grouped = rk.boot(lambda x: x.std(), x, 49, by=np.arange(120) % 6, rng=1)
    assert set(rk.ci.auto(grouped).methods) == {"union"}
    lagged = lambda x: np.corrcoef(x[1:], x[:-1])[0, 1]
    assert pick(lagged, x, scheme=rk.schemes.MovingBlock(5)) == "union"


def test_a_step_function_of_some_rows_is_not_smooth(asah):
    def specificity(level, is_case):
        return np.mean(level[~is_case] < np.quantile(level[is_case], 0.2, method="lower"))

    data = (asah.ndka.to_numpy(), asah.outcome.to_numpy() == "Poor")
    assert rk.ci.auto(rk.boot(specificity, data, 499, paired=True, rng=1)).methods == (
        "percentile",
    )
