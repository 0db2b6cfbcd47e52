import warnings

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import resamplekit as rk
from tests.helpers import close


def normal(n, rng):
    return rng.normal(size=n)


def student(result, level):
    x = result.sample(0)[0]
    return stats.t.interval(level, len(x) - 1, x.mean(), stats.sem(x))


def test_an_exact_interval_covers_and_a_known_shortfall_shows():
    options = {"R": 399, "trials": 1500, "rng": 1, "stype": "i"}
    methods = {"t": student, "normal": "normal"}
    frame = rk.coverage(
        lambda x, i: x[i].mean(-1), normal, 0, 5, methods, vectorized=True, **options
    ).to_frame()
    expected = [0.95, 1 - 2 * stats.t.sf(1.96 * np.sqrt(4 / 5), 4)]
    assert (np.abs(frame["coverage"] - expected) < 3 * frame["mc_error"]).all()
    assert list(frame)[:8] == [
        "n",
        "method",
        "coverage",
        "miss_low",
        "miss_high",
        "median_width",
        "failed",
        "mc_error",
    ]


def test_misses_failures_and_widths_are_counted_as_documented():
    def sometimes(result, level):
        if result.t0 > 0:
            raise ZeroDivisionError("no luck")
        return -np.inf, 5

    methods = {
        "above": lambda *_: (1, 3),
        "below": lambda *_: (-2, -1),
        "nan": lambda *_: (np.nan, 1),
    }
    with pytest.warns(
        rk.ResampleWarning, match=r"of 40 trials \(odd\): It failed with ZeroDiv"
    ) as caught:
        study = rk.coverage(
            np.mean, normal, 0, 30, methods | {"odd": sometimes}, R=9, trials=40, rng=1
        )
    assert len(caught) == 1
    lost = (study.trials.query("method == 'above'")["estimate"] > 0).mean()
    columns = ["coverage", "miss_low", "miss_high", "failed", "unbounded", "median_width"]
    expected = [[0, 1, 0, 0, 0, 2], [0, 0, 1, 0, 0, 1], [0, 0, 0, 1, 0, np.nan]]
    close(study.to_frame()[columns], [*expected, [1 - lost, 0, 0, lost, 1 - lost, np.inf]])


def test_a_trial_depends_on_its_seed_size_and_number_alone():
    run = lambda *args, **options: (
        rk.coverage(np.mean, normal, 0, *args, R=99, rng=1, **options).trials
    )
    small = run(20, "bca", trials=10)
    large = run([10, 20], ["basic", "bca"], trials=30, n_jobs=2)
    pd.testing.assert_frame_equal(
        small, large.query("n == 20 and method == 'bca' and trial < 10").reset_index(drop=True)
    )


def test_each_trial_can_be_repeated_by_hand():
    seen = []
    simulate = lambda n, rng: seen.append(normal(n, rng)) or seen[-1]
    statistics, truth = {"mean": np.mean, "sd": np.std}, {"sd": 1, "mean": 0}
    trials = rk.coverage(statistics, simulate, truth, 20, R=99, trials=3, rng=1).trials
    assert len(seen) == 3
    for row in trials.itertuples():
        result = rk.boot(statistics[row.name], seen[row.trial], 99, rng=row.seed)
        interval = rk.boot_ci(result)[row.method]
        close((row.low, row.high), interval)
        assert row.covered == (truth[row.name] in interval)


def test_warnings_are_summed_up():
    def simulate(n, rng):
        warnings.warn(f"odd value {rng.random()}", RuntimeWarning, stacklevel=1)
        return rng.random(n) < 0.1, rng.normal(size=n)

    with pytest.warns(rk.ResampleWarning) as caught:
        study = rk.coverage(rk.metrics.roc_auc, simulate, 0.5, 12, R=99, trials=30, rng=1)
    assert len(caught) == 1
    assert study.notes[0].startswith(
        "In 30 of 30 trials, for example: RuntimeWarning: odd value 0."
    )
    assert (
        rk.coverage(rk.metrics.roc_auc, simulate, 0.5, 12, R=99, trials=30, rng=1, n_jobs=2).notes
        == study.notes
    )
    assert 0 < study.to_frame()["failed"][0] < 1


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"level": 95}, "0.95"),
        ({"n": []}, "n must be"),
        ({"truth": [1, 2]}, "truth must be"),
        ({"methods": "bac"}, "must be one of"),
        ({"methods": "basic", "transform": "sqrt"}, "transform must be"),
        ({"simulate": lambda n, rng: (normal(n, rng),) * 2}, "paired="),
        ({"strta": 1}, "strta"),
        ({"methods": {"mine": student}, "alternative": "less"}, "two-sided"),
    ],
)
def test_bad_arguments_raise(change, message):
    with pytest.raises((ValueError, TypeError), match=message):
        rk.coverage(np.mean, **{"simulate": normal, "truth": 0, "n": 10, "R": 9, **change})


def test_float32_samples_get_the_recommended_interval_of_float64():
    def limits(dtype, method):
        simulate = lambda n, rng: rng.lognormal(size=n).astype(dtype)
        study = rk.coverage(np.median, simulate, 1, 40, method, R=99, trials=3, rng=1)
        return study.trials[["low", "high"]]

    close(limits(np.float32, "auto"), limits(np.float64, "order"), 1e-6)
