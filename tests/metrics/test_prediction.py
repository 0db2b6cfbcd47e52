"""The regression and calibration metrics."""

import json
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.special import expit
from sklearn import metrics as sk

import resamplekit as rk
from resamplekit.result import run_of
from tests.helpers import check_jackknife, close

pytestmark = pytest.mark.filterwarnings("ignore")
M = rk.metrics
FROM_R = json.loads((Path(__file__).parents[1] / "fixtures/r/calibration.json").read_text())
JOINT = partial(M.calibration_intercept, slope="fitted")
FITS = JOINT, M.calibration_slope, M.calibration_intercept
TWINS = {
    M.mae: sk.mean_absolute_error,
    M.mse: sk.mean_squared_error,
    M.rmse: sk.root_mean_squared_error,
    M.r2: sk.r2_score,
}
ALL = [*TWINS, M.ece, *FITS]


def risks(n, a=0.0, b=1.0, spread=1.5, seed=0):
    rng = np.random.default_rng(seed)
    x = rng.normal(-0.5, spread, n)
    return (rng.random(n) < expit(a + b * x)).astype(int), expit(x)


def bound(f, *data, **options):
    return getattr(f, "func", f).bind_kernel(*data, **getattr(f, "keywords", {}), **options)


def doubted(result):
    return [n.text for n in run_of(result).notes if n.serious and "biased upward" in n.text]


@pytest.mark.parametrize("case", FROM_R.values(), ids=list(FROM_R))
def test_calibration_against_r(case):
    y, p = case["y"], case["p"]
    close([f(y, p) for f in FITS], case["plain"], 1e-8)
    close([f(y, p, sample_weight=case["w"]) for f in FITS], case["weighted"], 1e-8)
    close([f(y, p) for f in FITS[:2]], case["val_prob"], 1e-5)  # lrm stops sooner than glm.
    close(M.ece(y, p), case["ece"])


@settings(max_examples=15, deadline=None, derandomize=True)
@given(st.integers(0, 999), st.integers(3, 30), st.booleans(), st.sampled_from([0, 1e6]))
def test_regression_against_scikit_learn(seed, n, weighted, offset):
    rng = np.random.default_rng(seed)
    y, pred = offset + rng.standard_t(2, (2, n))
    w = rng.random(n) if weighted else None
    for ours, theirs in TWINS.items():
        close(ours(y, pred, sample_weight=w), theirs(y, pred, sample_weight=w), 1e-9)


@pytest.mark.parametrize("weights", [None, np.array([1, 2, 0.5, 3, 1])])
@pytest.mark.parametrize("f", [*TWINS.values(), partial(sk.r2_score, force_finite=False)])
def test_twins_are_the_plain_call_even_for_a_constant_resample(f, weights):
    data = np.array([0.1, 0.1, 0.1, 0.1, 0.7]), np.array([0.1, 0.1, 0.3, 0.1, 0.5])
    plain = lambda y, p, sample_weight=None: f(y, p, sample_weight=sample_weight)
    options = {"paired": True, "sample_weight": weights}
    a, b = (rk.boot(g, data, 20, rng=1, **options) for g in (f, plain))
    assert run_of(a).evaluator.compiled
    np.testing.assert_allclose(a.t, b.t, atol=1e-12)


@pytest.mark.parametrize("data", [np.eye(2, 6, dtype=np.float32), np.arange(24.0).reshape(2, 6, 2)])
def test_other_data_get_the_plain_call(data):
    result = rk.boot(sk.mean_squared_error, tuple(data), 3, paired=True, rng=1)
    assert not run_of(result).evaluator.compiled


@settings(max_examples=30, deadline=None, derandomize=True)
@given(
    st.integers(0, 999),
    st.sampled_from([12, 40, 300]),
    st.sampled_from([0, 1, 3]),
    st.sampled_from([0.05, 1.5, 8]),
    st.booleans(),
)
def test_the_jackknife_of_a_fit_is_that_of_refits(seed, n, b, spread, weighted):
    (y, p), rng = risks(n, 0, b, spread, seed), np.random.default_rng(seed)
    w, counts = rng.lognormal(size=n) if weighted else None, rng.poisson(1, (1, n))
    for f in FITS:
        check_jackknife(bound(f, y, p.clip(1e-15, 1 - 1e-15), sample_weight=w), counts)


@pytest.mark.parametrize("f", TWINS)
def test_deleting_a_huge_error_keeps_the_digits(f):
    y = np.arange(6.0)
    kernel, ones = bound(f, y, y + 1e9 * (y == 5)), np.ones((1, 6), int)
    check_jackknife(kernel, ones)
    assert kernel.evaluate(kernel.tally(np.array([[2, 1, 1, 1, 1, 0]]))) == (f is M.r2)


@pytest.mark.parametrize(
    ("y", "p", "joint", "slope"),
    [
        ([0, 0, 1, 1], [0.1, 0.2, 0.3, 0.4], np.nan, np.inf),
        ([0, 0, 1, 1], [0.1, 0.2, 0.2, 0.4], np.nan, np.inf),
        ([1, 1, 0, 0], [0.1, 0.2, 0.3, 0.4], np.nan, -np.inf),
        ([0, 0, 1, 1], [0.3] * 4, np.nan, np.nan),
        ([1, 1, 1, 1], [0.1, 0.2, 0.3, 0.4], np.nan, np.nan),
    ],
)
def test_no_finite_fit(y, p, joint, slope):
    np.testing.assert_equal([JOINT(y, p), M.calibration_slope(y, p)], [joint, slope])
    doubt = pytest.warns(rk.ResampleWarning, match="no finite calibration fit")
    with pytest.raises(ValueError, match="NaN") if np.isnan(slope) else doubt:
        rk.boot(M.calibration_slope, (y, p), 9, rng=1)


def test_a_constant_outcome_and_extreme_predictions():
    assert np.isnan(M.r2([0.1] * 3, [0.1, 0.2, 0.3]))
    assert [M.calibration_intercept([y] * 2, [0.2, 0.6]) for y in (0, 1)] == [-np.inf, np.inf]
    y, p = [0, 1, 1, 0, 0, 1], [1e-200] * 3 + [0.5] * 3
    close(M.calibration_slope(y, p), 2 * np.log(2) / np.log(1e-200))
    close(M.calibration_intercept(y[:3], p[:3]), np.log(2e200))


@pytest.mark.parametrize("f", FITS)
def test_certainty(f):
    y, p = risks(40)
    result = rk.boot(f, (np.r_[y, 0, 1], np.r_[p, 0, 1]), 99, rng=1)
    close(result.t0, f(y, p))
    assert any("left out" in note for note in rk.ci.normal(result).notes)
    with pytest.raises(ValueError, match="clip"):
        f(np.r_[y, 1], np.r_[p, 0])


@pytest.mark.parametrize("f", [M.ece, *FITS])
def test_labels_and_bad_input(f):
    y, p = risks(40)
    words = pd.Categorical(np.where(y, "ill", "well"))
    assert f(words, pd.array(p), pos_label="ill") == f(y, p)
    for data, text in [
        ((words, p), "pos_label"),
        ((y, 100 * p), "percent"),
        ((y, np.c_[p, p]), "column"),
    ]:
        with pytest.raises(ValueError, match=text):
            f(*data)


def test_bins():
    y, p = risks(60)
    close(M.ece(y, p, bins=1), abs(y.mean() - p.mean()))
    assert M.ece(y, p, bins=[0, 0.25, 0.5, 0.75, 1]) == M.ece(y, p, bins=4)
    close(M.ece([1, 0], np.float32([0.1, 0.15])), 0.525, 1e-6)
    for bins in (0, 2.5, True, "auto", [0, 0.5], [0, 0.6, 0.4, 1], 10**9):
        with pytest.raises(ValueError, match="bins must"):
            M.ece(y, p, bins=bins)


@pytest.mark.parametrize("f", ALL)
def test_with_other_features(f):
    (y, p), group, ids = risks(80), np.arange(80) % 2, np.arange(80) // 4
    both = rk.compare(f, y, {"a": p, "b": p**2}, 49, rng=1, clusters=ids)
    close(both["a - b"].t0, f(y, p) - f(y, p**2))
    split = rk.boot(f, (y, p), 49, rng=1, by=group)
    close(split.t0, [f(y[group == g], p[group == g]) for g in (0, 1)])
    counted = rk.boot(f, (y, p), 49, rng=1, counts=1 + group)
    close(counted.t0, f(y.repeat(1 + group), p.repeat(1 + group)))
    design = {"scheme": rk.schemes.Survey(), "clusters": ids, "sample_weight": 1 + p}
    survey = rk.boot(f, (y, p), 49, rng=1, **design)
    close(survey.t0, f(y, p, sample_weight=1 + p))
    for result in (both, split, counted, survey):
        assert np.isfinite(tuple(rk.ci.auto(result))).all()


def test_the_ece_is_doubted_where_chance_explains_it(tmp_path):
    (y, p), run = risks(4000), partial(rk.boot, M.ece, R=99, rng=1)
    (result := run((y, p))).save(tmp_path / "ece.npz")
    for each in (result, rk.extend(result, 200), rk.load(tmp_path / "ece.npz")):
        with pytest.warns(rk.ResampleWarning, match="biased upward"):
            rk.ci.percentile(each)
    assert not doubted(run((y, p**2)))
    [note] = doubted(rk.compare(M.ece, y, {"bad": p**2, "good": p}, 99, rng=1))
    assert note.startswith("good: ")
    [note] = doubted(run((np.r_[y, y], np.r_[p**2, p]), by=np.repeat(["bad", "good"], 4000)))
    assert note.startswith("good: ")


def test_the_doubt_counts_units_and_not_rows():
    (y, p), run = risks(200), partial(rk.boot, M.ece, R=99, rng=1)
    assert not doubted(run((y, p), counts=np.full(200, 1000)))
    copies = y.repeat(50), p.repeat(50)
    assert not doubted(run(copies))
    assert doubted(run(copies, clusters=np.arange(200).repeat(50)))
    assert doubted(run((np.zeros(100), np.linspace(0.009, 0.011, 100))))  # No events, as may be.
