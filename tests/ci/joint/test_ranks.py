"""ci.ranks."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.stats import rankdata, studentized_range

import resamplekit as rk
from resamplekit.ci._joint.ranks import _critical
from resamplekit.result import run_of

NOISE = np.random.default_rng(1).normal(size=(400, 5))
Y = np.arange(400) % 2
MODELS = {
    name: np.where(NOISE[:, j] < edge, Y, 1 - Y)
    for j, (name, edge) in enumerate({"poor": 0, "good": 1.8, "fair": 0.8}.items())
}


def of_means(x, R=499):
    return rk.boot(lambda x: x.mean(axis=0), x, R, rng=1)


def test_independent_means_get_tukeys_critical_value():
    found = _critical(run_of(of_means(NOISE, 1999)), [list(range(5))], 0.05)
    assert found == pytest.approx(studentized_range.ppf(0.95, 5, 399) / 2**0.5, abs=0.04)


def test_models_are_ranked_within_each_measure_without_their_contrasts(tmp_path):
    metrics = {"right": rk.metrics.accuracy, "wrong": lambda y, p: np.mean(y != p)}
    result = rk.compare(metrics, Y, MODELS, 199, rng=1)
    found = rk.ci.ranks(result)
    assert found.names == tuple(f"{m}[{k}]" for m in MODELS for k in metrics)
    assert found.low.tolist() == found.high.tolist() == [3, 1, 1, 3, 2, 2]
    assert f"{found['fair[right]']}" == "2 (95% simultaneous CI 2 to 2)"
    assert "Mogstad" in rk.report.methods_text(found)
    result.save(tmp_path / "saved.npz")
    assert np.array_equal(rk.ci.ranks(rk.load(tmp_path / "saved.npz")), found)


def test_identical_models_share_a_rank_and_are_not_separated():
    twins = MODELS | {"twin": MODELS["good"]}
    found = rk.ci.ranks(rk.compare(rk.metrics.accuracy, Y, twins, 199, rng=1))
    assert found.estimate.tolist() == found.low.tolist() == [4, 1, 3, 1]
    assert found.high.tolist() == [4, 2, 3, 2]


def test_an_undefined_output_may_lie_anywhere():
    with pytest.warns(rk.ResampleWarning, match="no rank"):
        found = rk.ci.ranks(of_means(NOISE[:, :3] + np.array([0, 5, np.nan])))
    np.testing.assert_array_equal(found, [[2, 1, np.nan], [3, 2, np.nan]])


def test_a_constant_output_warns():
    with pytest.warns(rk.ResampleWarning, match="taken as known"):
        rk.ci.ranks(of_means(NOISE[:, :2] * [0, 1]))


def test_refusals():
    with pytest.raises(ValueError, match="Ranks need two"):
        rk.ci.ranks(of_means(NOISE[:, 0]))
    with pytest.raises(ValueError, match="at most 125,000 pairs"):
        rk.ci.ranks(of_means(np.eye(501)[:9], 5))


@settings(max_examples=15, deadline=None, derandomize=True)
@given(st.lists(st.floats(0, 1), min_size=2, max_size=5), st.sampled_from([1e-9, 1, 1e9]))
def test_limits_nest_around_scipys_ranks_and_mirror(shifts, scale):
    x = NOISE[:60, : len(shifts)] + shifts
    result = of_means(x, 99)
    found, wider = rk.ci.ranks(result, 0.8), rk.ci.ranks(result, 0.99)
    assert np.array_equal(found.estimate, rankdata(-result.t0, "min"))
    assert (
        np.diff([wider.low, found.low, found.estimate, found.high, wider.high], axis=0) >= 0
    ).all()
    mirrored = rk.ci.ranks(of_means(-scale * x, 99), 0.8)
    assert np.array_equal(mirrored.low, len(shifts) + 1 - found.high)


def test_a_table_says_that_they_are_ranks_and_a_plot_has_no_null(figures):
    x, y, z = np.random.default_rng(0).normal(size=(3, 40))
    ranks = rk.ci.ranks(rk.compare(rk.stats.correlation, x, {"y": y, "z": z}, 199, rng=1))
    assert "1 is the largest" in rk.report.table(ranks).to_markdown()
    assert not any(line.get_linestyle() == "--" for line in rk.plot.intervals(ranks).axes[0].lines)
