"""By default a trace only saves time, whatever else the run has."""

import pickle
import subprocess
import sys
import tracemalloc
from unittest import mock

import numpy as np
import pytest
from numpy.testing import assert_allclose

import resamplekit as rk
from resamplekit.result import run_of
from resamplekit.statistic._evaluation.traced import TracedPart
from tests.tracing.helpers import WAYS, G, assert_same, forced_boot, is_traced, plain_boot, trial

D = trial()
X = D.cost.to_numpy()
S = rk.schemes


def effect(d):
    new, old = d[d.arm == "new"], d[d.arm == "old"]
    return {"ratio": new.cost.mean() / old.cost.std(), "total": new.visits.sum()}


def cv(x):
    return x.std() / x.mean()


DESIGNS = [
    {"strata": "arm"},
    {"clusters": "clinic", "strata": "site"},
    {"by": "site"},
    {"counts": D.visits},
    {"scheme": S.Poisson()},
    {"scheme": S.Stationary(3)},
    {"scheme": S.Subsample(20)},
]


@pytest.mark.parametrize("way", WAYS)
@pytest.mark.parametrize("options", DESIGNS)
def test_every_design_gives_the_plain_replicates(options, way):
    result = forced_boot(way, effect, D, 15, **options)
    assert is_traced(result)
    assert_same(result, plain_boot(effect, D, 15, **options))


@pytest.mark.parametrize("options", [{}, {"by": D.arm}, {"clusters": D.clinic}])
@pytest.mark.parametrize(
    "function", [cv, lambda x: x.mean(), lambda x: np.median(x) + 0, lambda x: x[x > 3.5].mean()]
)
def test_no_interval_depends_on_it(function, options):
    result = rk.boot(function, X, 499, rng=1, **options)
    plain = plain_boot(function, X, 499, **options)
    assert is_traced(result)
    for method in (rk.ci.auto, rk.ci.bca):
        interval, expected = method(result), method(plain)
        assert_allclose(tuple(interval), tuple(expected), rtol=1e-7)
        assert interval.notes == expected.notes
        assert rk.report.methods_text(interval) == rk.report.methods_text(expected)


def test_workers_checkpoints_files_and_longer_runs_keep_every_digit(tmp_path):
    result = rk.boot(cv, X, 999, rng=1)
    assert is_traced(result)
    result.save(tmp_path / "cv.rk")
    shorter = rk.boot(cv, X, 500, rng=1)
    others = [
        rk.boot(cv, X, 999, rng=1, n_jobs=2),
        rk.boot(cv, X, 999, rng=1, checkpoint=tmp_path / "checkpoint"),
        rk.extend(shorter, 499),
        rk.extend(pickle.loads(pickle.dumps(shorter)), 499),
    ]
    assert all((other.t == result.t).all() for other in others)
    loaded = rk.load(tmp_path / "cv.rk", cv, X)
    assert tuple(rk.ci.auto(loaded)) == tuple(rk.ci.auto(result))


def test_a_constant_that_changes_after_the_run_is_noticed():
    cuts = [1.0]
    result = rk.boot(lambda x: x[x > cuts[0]].mean(), X, 499, rng=1)
    assert is_traced(result)
    cuts[0] = 3.0
    with pytest.raises(ValueError, match="no longer gives"):
        rk.extend(result, 10)


A, B = D.tenths[:25].to_numpy(), D.tenths[25:50].to_numpy()
PERMUTATIONS = [
    (lambda a, b: a.mean() - b.mean(), (A, B), {"paired": False}),
    (lambda a, b: a.mean() - b.mean(), (A[:6], B[:7]), {"paired": False}),
    (lambda a, b: np.median(a) / np.median(b), (A, B), {"paired": False, "studentize": False}),
    (lambda a, b: (a - b).mean() / (a - b).std(), (A, B), {"paired": True}),
    (lambda x: (x > 0).mean(), A - B, {"paired": True}),
    (lambda d: d.tenths[d.arm == "new"].mean() - d.tenths.mean(), D, {"shuffle": "arm"}),
]


@pytest.mark.parametrize(("function", "data", "options"), PERMUTATIONS)
def test_a_permutation_test_gains_and_keeps_its_ties(function, data, options, monkeypatch):
    steps = []
    by_trace = TracedPart.by_trace
    monkeypatch.setattr(
        TracedPart,
        "by_trace",
        lambda part, batch: steps.append(batch.plan.step) or by_trace(part, batch),
    )
    R = 199 if data is D else 1999
    test = rk.permutation_test(function, data, R, rng=1, **options)
    assert "arrangement" in steps
    plain = rk.permutation_test(function, data, R, rng=1, vectorized=False, **options)
    assert test.pvalue == plain.pvalue


def test_the_function_inside_a_contrast_or_a_comparison_is_traced():
    ratio = rk.stats.contrast(cv, "ratio")
    result = rk.boot(ratio, (X[:25], X[25:]), 499, paired=False, rng=1)
    assert is_traced(result)
    assert_same(result, plain_boot(ratio, (X[:25], X[25:]), 499, paired=False))
    loss = lambda y, predicted: np.mean(abs(y - predicted))
    compared, plain = (
        rk.compare(loss, D.y, D[["x", "w"]], 499, rng=1, vectorized=each) for each in (None, False)
    )
    assert is_traced(compared)
    assert_same(compared, plain)


def test_the_jackknife_is_traced_and_ignored_rows_change_nothing(monkeypatch):
    monkeypatch.setattr(
        TracedPart,
        "of_counts",
        mock.create_autospec(TracedPart.of_counts, side_effect=TracedPart.of_counts),
    )
    west = lambda d: d[d.site == "west"].x.std()
    result = rk.jackknife(west, D)
    assert TracedPart.of_counts.called
    assert_allclose(result.se, rk.jackknife(west, D, vectorized=False).se, rtol=1e-10)
    changes = run_of(rk.boot(west, D, 99, rng=1)).jackknife().changes
    assert (changes[D.site != "west"] == 0).all()


def test_a_coverage_study_gives_the_same_trials():
    simulate = lambda n, rng: rng.gamma(4, size=n)
    frames = [
        rk.coverage(cv, simulate, 0.5, 20, ["bca"], R=499, trials=5, rng=1, vectorized=each).trials
        for each in (None, False)
    ]
    assert_allclose(frames[0][["low", "high"]], frames[1][["low", "high"]], rtol=1e-9)


def test_memory_does_not_grow_with_r_times_n():
    x = G(0).lognormal(size=5000)
    tail = lambda x: x[x > np.quantile(x, 0.9)].mean()
    rk.boot(tail, x, 2000, rng=1)
    tracemalloc.start()
    result = rk.boot(tail, x, 2000, rng=1)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert is_traced(result)
    assert peak < 2000 * 5000  # A byte for each row of each resample.


def test_a_short_job_loads_no_kernel_that_plain_calls_do_not():
    script = """
import sys, numpy as np, resamplekit as rk
from resamplekit.schemes._random import kernels
f = lambda x: np.median(x) / x.std()
result = rk.boot(f, np.arange(100.0), by=np.arange(100) % 2, rng=1)
assert type(rk.result.run_of(result).evaluator.parts[0]).__name__ == "TracedPart"
assert not kernels.count_one_stratum.signatures
assert [name for name in sys.modules if name.endswith("kernels")] == [kernels.__name__]
"""
    subprocess.run([sys.executable, "-c", script], check=True)
