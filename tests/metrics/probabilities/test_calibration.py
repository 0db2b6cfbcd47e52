"""The calibration slope and intercept, and the ECE."""

import json
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import resamplekit as rk
from resamplekit.result import run_of
from tests.helpers import check_jackknife, close
from tests.metrics.examples import bound, risks

pytestmark = pytest.mark.filterwarnings("ignore")
M = rk.metrics
FROM_R = json.loads((Path(__file__).parents[2] / "fixtures/r/calibration.json").read_text())
JOINT = partial(M.calibration_intercept, slope="fitted")
FITS = JOINT, M.calibration_slope, M.calibration_intercept


def chance_notes(result):
    return [n.text for n in run_of(result).notes if n.serious and "biased upward" in n.text]


@pytest.mark.parametrize("case", FROM_R.values(), ids=list(FROM_R))
def test_calibration_against_r(case):
    y, p = case["y"], case["p"]
    close([f(y, p) for f in FITS], case["plain"], 1e-8)
    close([f(y, p, sample_weight=case["w"]) for f in FITS], case["weighted"], 1e-8)
    close([f(y, p) for f in FITS[:2]], case["val_prob"], 1e-5)  # lrm stops sooner than glm.
    close(M.ece(y, p), case["ece"])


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
    warns = pytest.warns(rk.ResampleWarning, match="no finite calibration fit")
    with pytest.raises(ValueError, match="NaN") if np.isnan(slope) else warns:
        rk.boot(M.calibration_slope, (y, p), 9, rng=1)


def test_a_constant_outcome_and_extreme_predictions():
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


def test_the_ece_gets_a_note_where_chance_explains_it(tmp_path):
    (y, p), run = risks(4000), partial(rk.boot, M.ece, R=99, rng=1)
    (result := run((y, p))).save(tmp_path / "ece.npz")
    for each in (result, rk.extend(result, 200), rk.load(tmp_path / "ece.npz")):
        with pytest.warns(rk.ResampleWarning, match="biased upward"):
            rk.ci.percentile(each)
    assert not chance_notes(run((y, p**2)))
    [note] = chance_notes(rk.compare(M.ece, y, {"bad": p**2, "good": p}, 99, rng=1))
    assert note.startswith("good: ")
    [note] = chance_notes(run((np.r_[y, y], np.r_[p**2, p]), by=np.repeat(["bad", "good"], 4000)))
    assert note.startswith("good: ")


def test_that_note_counts_units_and_not_rows():
    (y, p), run = risks(200), partial(rk.boot, M.ece, R=99, rng=1)
    assert not chance_notes(run((y, p), counts=np.full(200, 1000)))
    copies = y.repeat(50), p.repeat(50)
    assert not chance_notes(run(copies))
    assert chance_notes(run(copies, clusters=np.arange(200).repeat(50)))
    assert chance_notes(
        run((np.zeros(100), np.linspace(0.009, 0.011, 100)))
    )  # No events, as may be.
