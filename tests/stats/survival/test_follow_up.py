"""Survival data as people hold them: times in float32, and a status with several causes."""

import numpy as np
import pandas as pd
import polars as pl
import pytest
from statsmodels.duration.survfunc import SurvfuncRight

import resamplekit as rk
from tests.helpers import close

TIME = np.array([0.1, 0.2, 0.3, 0.3, 0.6, 0.9])
SINGLE = TIME.astype(np.float32)
HOLDERS = {
    "float64": TIME,
    "float32": SINGLE,
    "float16": TIME.astype(np.float16),
    "widened": SINGLE.tolist(),
    "pandas": pd.Series(SINGLE),
    "nullable": pd.Series(SINGLE, dtype="Float32"),
    "polars": pl.Series(SINGLE),
}


@pytest.mark.parametrize("time", HOLDERS.values(), ids=HOLDERS)
@pytest.mark.parametrize(
    "at", [TIME[[0, 2, 4, 5]], SINGLE[[0, 2, 4, 5]], [0.1, SINGLE[2], 0.6, 0.9]]
)
def test_an_event_at_the_time_asked_for_counts(time, at):
    close(rk.stats.survival(time, [1] * 6, at=at), [5 / 6, 1 / 3, 1 / 6, 0])


def test_float32_gives_the_curve_and_the_replicates_of_float64():
    rng = np.random.default_rng(0)
    time = rng.integers(1, 60, 80) / 10
    event = rng.random(80) < 0.7
    oracle = SurvfuncRight(time, event)
    options = {"R": 20, "rng": 1, "kwargs": {"at": oracle.surv_times}}
    single = rk.boot(rk.stats.survival, (time.astype(np.float32), event), **options)
    close(single.t0, oracle.surv_prob)
    close(single.t, rk.boot(rk.stats.survival, (time, event), **options).t)
    plain = rk.stats.survival(*single.sample(3), at=oracle.surv_times, extend=True)
    close(single.t[3], plain)


@pytest.mark.parametrize("last", [0.3, 0.9])  # float32 rounds one up and the other down.
@pytest.mark.parametrize("kinds", [(np.float32, np.float64), (np.float64, np.float32)])
def test_the_last_follow_up_may_be_asked_for(last, kinds):
    time = np.array([0.1, 0.2, last], kinds[0])
    point = kinds[1](last)
    close(rk.stats.survival(time, [1, 1, 0], at=point), 1 / 3)
    close(rk.stats.rmst(time, [1, 1, 0], tau=point), (0.3 + last) / 3, 1e-7)
    with pytest.raises(ValueError, match="past the last follow-up"):
        rk.stats.rmst(time, [1, 1, 0], tau=last + 1e-5)


def test_times_tie_after_float32_arithmetic():
    time = np.float32([1.3, 0.3, 2]) - np.float32([1, 0, 0])
    assert time[0] < time[1]  # So the censored row would leave before the event.
    event = [0, 1, 1]
    close(rk.stats.survival(time, event, at=1), 2 / 3)
    close(rk.metrics.concordance(time, event, [3, 2, 1]), 1 / 2)


def test_float64_arithmetic_too():
    close(rk.stats.survival([0.1 + 0.2, 1], [1, 1], at=0.3), 1 / 2)
    close(rk.stats.survival([0.8, 1], [1, 1], at=0.7 + 0.1), 1 / 2)


def test_times_that_really_differ_stay_apart():
    close(rk.stats.survival(SINGLE, [1] * 6, at=0.29999), 2 / 3)
    close(rk.stats.survival(TIME, [1] * 6, at=0.3 - 1e-9), 2 / 3)
    close(rk.stats.survival(np.float32([365, 400]), [1, 1], at=365 - 1e-9), 1)
    close(rk.stats.survival([0.3, 0.3 + 1e-8, 1], [0, 1, 1], at=0.5), 1 / 2)
    seconds = np.float32([9_999_999, 10_000_000, 10_000_001])
    close(rk.stats.survival(seconds, [1] * 3, at=seconds), [2 / 3, 1 / 3, 0])


def test_dense_float32_times_do_not_merge_into_one():
    time = np.float32(1000.1) + np.arange(200, dtype=np.float32) * np.float32(2**-14)
    close(rk.stats.survival(time, [1] * 200, at=time[99]), 1 / 2)


STATISTICS = [
    lambda status: rk.stats.survival(TIME, status, at=0.3),
    lambda status: rk.stats.rmst(TIME, status, tau=0.3),
    lambda status: rk.boot(rk.stats.median_survival, (TIME, status)),
    lambda status: rk.metrics.concordance(TIME, status, TIME),
]


@pytest.mark.parametrize("statistic", STATISTICS)
def test_several_causes_are_told_that_they_compete(statistic):
    causes = pd.Categorical(["censored", "death", "progression"] * 2)
    for status in ([0, 1, 2] * 2, pl.Series([0.0, 1, 2] * 2), [0, 2] * 3, causes):
        with pytest.raises(ValueError, match="status == 2.*other causes compete"):
            statistic(status)


@pytest.mark.parametrize("status", [[1, 2] * 3, ["alive", "dead"] * 3, TIME])
def test_one_cause_is_not(status):
    with pytest.raises(ValueError, match="status == 2") as raised:
        rk.stats.median_survival(TIME, status)
    assert "compete" not in str(raised.value)
