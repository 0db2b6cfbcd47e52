import warnings
from collections import Counter

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

import resamplekit as rk
from resamplekit.schemes import Stream, Subsample
from tests.helpers import X5, close, lognormal, noted, plain

X, ARM = lognormal(200), np.arange(200) % 2
U = np.random.default_rng(0).uniform(size=1000)


@settings(max_examples=20, deadline=None, derandomize=True)
@given(st.integers(0, 99), st.integers(4, 19), st.booleans())
def test_the_stream_is_as_specified(seed, m, replace):
    strata = np.arange(20) % 4 > 0
    drawn = rk.boot(
        np.mean, X[:20], 3, rng=seed, strata=strata, scheme=Subsample(m, replace=replace)
    )
    first = (m + 2) // 4
    for index, row in zip(
        drawn.indices(), Stream.from_seed(seed).uniforms(range(3), m), strict=True
    ):
        uniforms, expected = iter(row), []
        for rows, c in ((np.flatnonzero(~strata), first), (np.flatnonzero(strata), m - first)):
            for k in range(c):
                a = len(rows) if replace else len(rows) - c + k + 1
                pick = rows[int(next(uniforms) * a)]
                expected.append(rows[a - 1] if pick in expected and not replace else pick)
        assert list(index) == sorted(expected)


def test_every_subset_is_as_likely():
    counts = Counter(map(tuple, rk.boot(np.mean, X5, 5000, rng=1, scheme=Subsample(3)).indices()))
    assert len(counts) == 10
    assert stats.chisquare(list(counts.values())).pvalue > 0.001


@pytest.mark.parametrize("scheme", [Subsample(20), Subsample(150), Subsample(20, replace=True)])
@pytest.mark.parametrize("design", [{}, {"strata": ARM}, {"sample_weight": 1.0 + ARM}])
def test_a_mean_has_the_ordinary_standard_error(scheme, design):
    result = rk.boot(rk.stats.mean, X, rng=1, scheme=scheme, **design)
    assert result.se == pytest.approx(rk.boot(rk.stats.mean, X, rng=1, **design).se, rel=0.05)


def test_clusters_and_independent_samples():
    result = rk.boot(
        np.mean, X.repeat(3), 99, rng=1, clusters=np.arange(600) // 3, scheme=Subsample(20)
    )
    close(result.se, rk.boot(np.mean, X, 99, rng=1, scheme=Subsample(20)).se)
    sizes = rk.boot(
        lambda a, b: [len(a), len(b)], (X[:50], X[50:]), 9, paired=False, scheme=Subsample(20)
    )
    assert (sizes.t == [5, 15]).all()


def test_a_maximum_gets_the_basic_interval_and_no_warning():
    with pytest.warns(rk.ResampleWarning, match="Subsample"):
        rk.ci.basic(rk.boot(np.max, U, 999, rng=1))
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        result = rk.boot(np.max, U, 999, rng=1, scheme=Subsample(32, rate=1))
        (interval,), auto = rk.boot_ci(result), rk.ci.auto(result)
    close(interval, result.t0 + 0.032 * (result.t0 - np.sort(result.t)[[974, 24]]))
    close(auto, tuple(interval))
    assert not noted(interval, "rate=1")
    assert "Politis and Romano 1994" in rk.report.methods_text(interval)


def test_notes():
    basic = lambda scheme, **more: rk.ci.basic(
        rk.boot(np.max, U, 999, rng=1, scheme=scheme, **more)
    )
    assert noted(basic(Subsample(32)), "rate=1")
    assert noted(basic(Subsample(300, rate=1)), "Lower m")
    assert noted(basic(Subsample(30), strata=np.arange(1000) < 50), "in proportion")
    assert not noted(basic(Subsample(40), strata=np.arange(1000) < 50), "in proportion")


@pytest.mark.parametrize("m", [20, 100])  # Half-samples have a scale of 1.
def test_what_needs_the_full_size_is_refused(m):
    result = rk.boot(np.mean, X, 99, rng=1, scheme=Subsample(m))
    assert rk.ci.auto(result).methods == ("basic",)
    for method in ("percentile", "bc", "bca", "hdi"):
        with pytest.raises(ValueError, match="not valid"):
            rk.boot_ci(result, method)
    with pytest.raises(ValueError, match="total grows"):
        rk.boot(rk.stats.total, X, scheme=Subsample(m))


def test_the_scale_follows_maps_and_contrasts_into_tests():
    scheme = Subsample(50, replace=True)
    result = rk.boot(rk.stats.mean, X, 999, rng=1, by=ARM, strata=ARM, scheme=scheme)
    ratio = result.contrasts("ratio")
    close(ratio.se, np.std(result.t[:, 0] / result.t[:, 1], ddof=1) / 2)
    close(rk.ci.auto(result.map(np.log)), tuple(rk.ci.basic(result.map(np.log))))
    assert rk.boot_test(ratio, rk.ci.basic(ratio).low).pvalue == pytest.approx([0.05], abs=0.003)


@pytest.mark.usefixtures("figures")
def test_files_workers_compare_and_plots(tmp_path):
    run = lambda R, **more: rk.boot(plain(np.mean), X, R, rng=1, scheme=Subsample(20), **more)
    run(20).save(tmp_path / "run")
    close(rk.extend(rk.load(tmp_path / "run", np.mean, X), 30).t, run(50, n_jobs=2).t)
    both = rk.compare(rk.metrics.accuracy, ARM, {"a": X > 1, "b": X > 2}, 99, scheme=Subsample(50))
    assert rk.plot.distribution(both).axes


@pytest.mark.parametrize(
    ("m", "options", "text"),
    [
        (0.5, {}, "whole"),
        (9, {"rate": 0}, "rate"),
        (9, {"replace": "no"}, "replace"),
        (200, {}, "too many"),
        (9, {}, "at least 100"),
    ],
)
def test_bad_arguments(m, options, text):
    with pytest.raises(ValueError, match=text):
        rk.boot(np.mean, X, strata=np.arange(200) < 2, scheme=Subsample(m, **options))
