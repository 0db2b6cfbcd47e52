import numpy as np
import pytest
from scipy.stats import beta, percentileofscore

import resamplekit as rk
from resamplekit.ci._distribution import Distribution
from resamplekit.ci._methods.percentiles.calibrated import _limit, _spread_ranks
from resamplekit.engine.jackknife.nested import inner_ranks
from resamplekit.result import run_of
from tests.helpers import close, lognormal, noted, plain


def test_it_matches_a_double_bootstrap_written_out():
    x, rng = np.random.default_rng(3).exponential(size=25), np.random.default_rng(1)
    outer = rng.choice(x, (4000, 25))
    shares = [(rng.choice(sample, (500, 25)).mean(axis=1) < x.mean()).mean() for sample in outer]
    expected = np.quantile(outer.mean(axis=1), np.quantile(shares, [0.1, 0.9]))
    result = rk.boot(np.mean, x, 19999, rng=1)
    interval = rk.ci.calibrated(result, 0.8)
    error = np.array(interval.mc_error) * np.sqrt(1 + 19999 / 4000)
    assert (np.abs(np.array(interval) - expected) < 3 * error).all()
    assert interval.high - rk.ci.percentile(result, 0.8).high > 3 * error[1]


@pytest.mark.parametrize(
    "design", [{}, {"strata": np.arange(24) % 3}, {"clusters": np.arange(24) % 11}]
)
def test_kernels_plain_calls_and_workers_agree(design):
    runs = [(np.mean, None), (plain(np.mean), None), (plain(np.mean), 2)]
    first, *others = (
        rk.ci.calibrated(rk.boot(f, lognormal(24), 99, rng=1, n_jobs=jobs, **design), 0.8, inner=30)
        for f, jobs in runs
    )
    for other in others:
        close(other, first)


def test_inner_resamples_keep_the_strata_and_come_from_their_own_resample():
    seen = []
    result = rk.boot(
        lambda x: seen.append(x) or x.sum(), np.arange(12), 5, rng=1, strata=np.arange(12) % 2
    )
    seen.clear()
    rk.ci.calibrated(result, inner=20)
    checks = [x for x in seen[:-100] if (x == np.arange(12)).all()]
    assert len(seen) == 100 + 2 * len(checks)  # A check redoes the estimate and one replicate.
    for step, inner in enumerate(seen[-100:]):
        assert set(inner) <= set(result.sample(step // 20))
        assert (inner % 2 == np.arange(12) % 2).all()


def test_each_tail_is_calibrated_on_its_own():
    result = rk.boot(np.mean, lognormal(30), 999, rng=1)
    assert rk.ci.calibrated(result, 0.9).high == pytest.approx(
        rk.ci.calibrated(result, alternative="less").high
    )


def test_too_few_inner_resamples_warn():
    with pytest.warns(rk.ResampleWarning, match="Raise inner="):
        interval = rk.ci.calibrated(rk.boot(np.mean, lognormal(30), 999, rng=1), inner=9)
    assert noted(interval, "could not be calibrated")


def test_uniform_inner_ranks_give_uniform_levels():
    levels = _spread_ranks(np.tile(np.arange(10.0), 3), np.full(30, 9))
    close(np.sort(levels), (np.arange(30) + 0.5) / 30)


def test_inner_replicates_that_tie_with_the_estimate_count_half():
    seen = []
    result = rk.boot(lambda x: seen.append(np.median(x)) or seen[-1], np.arange(1, 16), 20, rng=1)
    below, known = inner_ranks(run_of(result), 30, np.zeros(1))
    inner = np.reshape(seen[-600:], (20, 30))
    assert (inner == 8).any()
    close(below[:, 0], [percentileofscore(row, 8, "mean") / 100 * 30 for row in inner])
    close(known, 30)


def test_the_error_of_the_level_adds_to_that_of_the_quantile():
    uniform = Distribution.of(0.5, np.arange(1, 100_000) / 100_000, "standard")
    each = beta(10_000, 90_000).var()  # Of a uniform order statistic.
    assert _limit(uniform, uniform, 249, 0.1).error == pytest.approx(np.sqrt(2 * each), rel=0.01)
