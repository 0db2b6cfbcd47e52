import numpy as np
import pandas as pd
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from sklearn.metrics import recall_score

import resamplekit as rk
from resamplekit.schemes import Stream, draw_gammas
from tests.helpers import close, lognormal, noted

Y, PRED = rk.metrics.rows_from_confusion([[80, 3], [2, 15]])
FOUR, NONE = np.arange(50) < 4, np.zeros(50, bool)


def is_beta(interval, x, n):
    """Each limit is at the right level of Beta(x + ½, n − x + ½), within four Monte Carlo errors."""
    levels = stats.beta.cdf(tuple(interval), x + 0.5, n - x + 0.5)
    return np.abs(levels - [0.025, 0.975]).max() < 4 * np.sqrt(0.025 * 0.975 / 9999)


@pytest.mark.parametrize("shape", [0.01, 0.5, 1, 7.5, 1e6])
def test_gamma_draws_have_their_law(shape):
    draws = draw_gammas(Stream.from_seed(1), range(20_000), np.array([shape, 0]))
    assert stats.kstest(draws[:, 0], stats.gamma(shape).cdf).pvalue > 0.001
    assert not draws[:, 1].any()


@given(st.integers(1, 30), st.integers(1, 200))
def test_a_proportion_gets_its_beta_quantiles(x, rest):
    assert is_beta(rk.ci.jeffreys(rk.boot(np.mean, np.arange(x + rest) < x, rng=1)), x, x + rest)


@pytest.mark.parametrize(
    ("metric", "x", "n"),
    [("accuracy", 95, 100), ("recall", 15, 17), ("precision", 15, 18), ("specificity", 80, 83)],
)
def test_every_share_of_a_confusion_matrix_does_too(metric, x, n):
    assert is_beta(rk.ci.jeffreys(rk.boot(getattr(rk.metrics, metric), (Y, PRED), rng=1)), x, n)


def test_f1_merges_the_two_errors_and_strata_keep_their_class():
    f1 = np.array(rk.ci.jeffreys(rk.boot(rk.metrics.f1, (Y, PRED), rng=1)))
    assert is_beta(f1 / (2 - f1), 15, 20)
    assert is_beta(rk.ci.jeffreys(rk.boot(rk.metrics.recall, (Y, PRED), rng=1, strata=Y)), 15, 17)
    roc = rk.roc.boot_roc(Y, PRED + lognormal(100) / 100, rng=1)
    assert is_beta(rk.ci.jeffreys(roc.at_threshold(1))["sensitivity"], 15, 17)


def test_a_limit_moves_to_an_estimate_on_the_boundary():
    low, high = rk.ci.jeffreys(rk.boot(rk.stats.mean, NONE, rng=1))
    assert low == 0
    assert is_beta((stats.beta.ppf(0.025, 0.5, 50.5), high), 0, 50)
    perfect = rk.ci.jeffreys(rk.boot(rk.metrics.mcc, (Y, Y), rng=1, strata=Y))
    assert perfect.low < 0.95 < perfect.high == perfect.estimate
    ratio = rk.boot(rk.stats.contrast(np.mean, "ratio"), (FOUR, NONE), paired=False, rng=1)
    assert rk.ci.jeffreys(ratio).high == np.inf
    assert noted(rk.ci.jeffreys(ratio), "cannot bound")


def test_a_difference_of_risks_follows_two_betas_and_is_quiet():
    result = rk.boot(rk.stats.contrast(np.mean), (FOUR, NONE), paired=False, rng=1)
    grid = stats.beta.ppf((np.arange(10_000) + 0.5) / 10_000, 0.5, 50.5)
    expected = 2 * stats.beta.cdf(grid, 4.5, 46.5).mean()
    assert abs(rk.ci.p_value(result, 0, "auto") - expected) < 4 * 2 * np.sqrt(expected / 2 / 9999)
    assert noted(rk.ci.bca(result), "is constant")
    assert not noted(rk.ci.auto(result), "is constant")


@pytest.mark.parametrize("wrap", [list, pd.Series, pl.Series, lambda x: pd.array(x, "boolean")])
def test_a_plain_function_of_zeros_and_ones_gets_the_same(wrap):
    run = lambda f, *data: rk.ci.jeffreys(rk.boot(f, data, 299, paired=False, rng=1))
    plain = run(lambda a, b: a.sum() / len(a) - b.sum() / len(b), wrap(FOUR), wrap(NONE))
    close(plain, run(rk.stats.contrast(np.mean), FOUR, NONE), 1e-3)


def test_text_labels_and_scikit_learn_get_the_same():
    data, kwargs = (np.where(Y, "ill", "well"), np.where(PRED, "ill", "well")), {"pos_label": "ill"}
    run = lambda f: rk.ci.jeffreys(rk.boot(f, data, 39, paired=True, rng=1, kwargs=kwargs))
    close(run(recall_score), run(rk.metrics.recall), 3e-3)


@pytest.mark.parametrize(
    ("statistic", "data", "options"),
    [
        (np.mean, lognormal(50), {}),
        (np.mean, FOUR, {"clusters": np.arange(50) // 2}),
        (np.mean, FOUR, {"sample_weight": lognormal(50)}),
        (lambda x: x.sum(), NONE, {}),
        (lambda x: x[:25].mean(), FOUR, {}),
    ],
)
def test_what_is_not_a_function_of_shares_is_refused(statistic, data, options):
    with pytest.raises(ValueError, match="no clusters or weights"):
        rk.ci.jeffreys(rk.boot(statistic, data, 20, **options))


@pytest.mark.parametrize("stratified", [False, True])
def test_the_worst_of_several_groups_follows_their_betas(stratified):
    successes = np.array([90, 64, 62, 60])
    groups = np.repeat(np.arange(4), 100)
    x = (np.arange(100) < successes[:, np.newaxis]).ravel()
    result = rk.boot(np.mean, x, 3999, by=groups, strata=groups if stratified else None, rng=1)
    limits = np.array(rk.ci.jeffreys(result.map(np.min)))[:, np.newaxis]
    levels = 1 - stats.beta.sf(limits, successes + 0.5, 100.5 - successes).prod(axis=1)
    assert np.abs(levels - [0.025, 0.975]).max() < 4 * np.sqrt(0.025 * 0.975 / 3999)


@pytest.mark.parametrize("stratified", [False, True])
def test_a_hundred_groups_share_their_draws(stratified):
    groups = np.repeat(np.arange(100), 20)
    x = np.tile(np.arange(20) < 6, 100)
    result = rk.boot(rk.stats.mean, x, by=groups, strata=groups if stratified else None, rng=1)
    interval = rk.ci.jeffreys(result)
    assert is_beta(interval["7"], 6, 20)
    close(rk.ci.jeffreys(result["7"]), interval["7"])


def test_a_plain_function_of_several_outputs_is_called_once_for_each_draw():
    calls = []

    def rates(y, pred):
        calls.append(1)
        return {"recall": pred[y == 1].mean(), "alarms": pred[y == 0].mean(), "rate": y.mean()}

    result = rk.boot(rates, (Y, PRED), 1999, paired=True, rng=1)
    calls.clear()
    interval = rk.ci.jeffreys(result)
    assert len(calls) < 2100
    close(rk.ci.jeffreys(result["recall"]), interval["recall"])


@pytest.mark.filterwarnings("ignore:divide by zero")
@pytest.mark.parametrize("frame", [pd.DataFrame, pl.DataFrame, dict, "category"])
@pytest.mark.parametrize("labels", [("no", "yes"), (False, True)])
def test_an_odds_ratio_from_any_frame_is_as_from_a_tuple(frame, labels):
    exposed = np.repeat([1, 1, 0, 0], [16, 1, 16, 7])
    ill = np.repeat([1, 0, 1, 0], [16, 1, 16, 7])

    def odds_ratio(x, y):
        x, y = np.asarray(x, bool), np.asarray(y, bool)
        return (x & y).sum() * (~x & ~y).sum() / ((x & ~y).sum() * (~x & y).sum())

    data = {"x": np.array(labels)[exposed], "y": np.array(["a", "b"])[ill], "age": lognormal(40)}
    if frame == "category":
        data = pd.DataFrame(data).astype({"x": "category", "y": "category"})
    else:
        data = frame(data)
    of_frame = lambda d: odds_ratio(d["x"] == labels[1], d["y"] == "b")
    expected = rk.ci.jeffreys(rk.boot(odds_ratio, (exposed, ill), 39, paired=True, rng=1))
    close(rk.ci.jeffreys(rk.boot(of_frame, data, 39, rng=1)), expected)
    with pytest.raises(ValueError, match="0/1 columns"):
        rk.ci.jeffreys(rk.boot(lambda d: of_frame(d) + d["age"].min(), data, 39, rng=1))


def test_a_map_of_means_of_measurements_is_no_statistic_of_counts():
    result = rk.boot(np.mean, lognormal(40), 20, by=np.arange(40) % 2, rng=1)
    with pytest.raises(ValueError, match="0/1 columns"):
        rk.ci.jeffreys(result.map(lambda v: v[0] / v[1]))
