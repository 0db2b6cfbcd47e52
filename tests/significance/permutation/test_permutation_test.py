import json

import numpy as np
import pandas as pd
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

import resamplekit as rk
from tests.helpers import ROOT

R = json.loads((ROOT / "tests/fixtures/r/permutation.json").read_text())
GAP = rk.stats.contrast(rk.stats.mean)
X, Y, Z = np.random.default_rng(0).lognormal(size=(3, 12))
ARM = np.arange(12) % 2
run = rk.permutation_test


def gap(a, b):
    return np.mean(np.asarray(a, float)) - np.mean(np.asarray(b, float))


def by_arm(frame):
    return gap(frame.y[frame.arm.astype(int) == 1], frame.y[frame.arm.astype(int) == 2])


@pytest.mark.parametrize("statistic", [GAP, gap])
@pytest.mark.parametrize(
    ("data", "options", "p"),
    [
        (([2, 3, 4], [1, 2, 3]), {"alternative": "greater"}, 5 / 20),
        (([0.1, 0.2], [0.3, 0]), {"alternative": "greater"}, 4 / 6),
        (([4, 9], [0, 1, 2, 3, 5]), {}, 4 / 21),
        (([4, 9], [0, 1, 2, 3, 5]), {"two_sided": "absolute"}, 2 / 21),
    ],
)
def test_ties_and_tails(statistic, data, options, p):
    assert run(statistic, data, paired=False, **options).pvalue == pytest.approx(p)


def test_the_least_p_value_is_named():
    test = run(GAP, (range(1, 51), range(101, 151)), 999, paired=False, alternative="less", rng=1)
    assert test.pvalue == 1 / 1000
    assert "least that R = 999 allows" in test.notes[0]
    with pytest.warns(rk.ResampleWarning, match="cannot fall below 0.25"):
        run(GAP, (X[:3], Y[:3]), paired=True)


@pytest.mark.parametrize("box", [list, np.uint8, pd.Series, pl.Series, pd.array])
def test_a_zero_changes_nothing(box):
    for f in (np.mean, lambda d: np.asarray(d, float).sum()):
        assert run(f, box([1, 2, 3, 0]), paired=True, alternative="greater").pvalue == 1 / 8


@pytest.mark.parametrize(
    ("data", "options", "theirs"),
    [
        ((X[:3], Y[:2], Z[:3]), {"paired": False}, "independent"),
        ((X[:3], Y[:3], Z[:3]), {"paired": True}, "samples"),
        ((X[:6], Y[:6]), {"paired": True}, "samples"),
    ],
)
def test_null_distribution_is_scipys(data, options, theirs):
    def f(*samples):
        return sum(k * s.mean() ** 2 for k, s in enumerate(samples, 1))

    ours, peer = run(f, data, **options), stats.permutation_test(data, f, permutation_type=theirs)
    assert np.sort(ours.null_distribution) == pytest.approx(np.sort(peer.null_distribution))
    assert ours.pvalue == pytest.approx(peer.pvalue)


@given(st.lists(st.integers(0, 3), min_size=4, max_size=4))
def test_shuffle_counts_equal_values_once_and_agrees_with_scipy(x):
    peer = stats.permutation_test((x,), lambda x: x @ Y[:4], permutation_type="pairings")
    assert run(np.dot, (x, Y[:4]), shuffle=0).pvalue == pytest.approx(peer.pvalue)


@pytest.mark.parametrize(
    ("key", "frame", "options"),
    [
        ("plain", "trial", {}),
        ("strata", "trial", {"strata": "site"}),
        ("clusters", "clustered", {"clusters": "id"}),
    ],
)
def test_agrees_with_coin(key, frame, options):
    frame, options = pd.DataFrame(R[frame]), {"alternative": "greater", **options}
    arms = tuple(own for _, own in frame.groupby("arm"))
    assert run(GAP, arms, paired=False, columns="y", **options).pvalue == pytest.approx(R[key])
    if key != "plain":
        assert run(by_arm, frame, shuffle="arm", **options).pvalue == pytest.approx(R[key])


def test_max_t_agrees_with_multtest():
    gaps = {j: rk.stats.contrast(lambda x, j=j: x[:, j].mean()) for j in range(5)}
    test = run(
        gaps, tuple(np.split(np.array(R["x"]), 2)), paired=False, studentize=True, adjust="max-t"
    )
    assert -test.statistic == pytest.approx(R["t"], rel=1e-5)
    assert test.pvalue == pytest.approx(R["raw"])
    assert test.adjusted == pytest.approx(R["max_t"])


def test_raw_max_t_ignores_units_and_copies():
    both = {"a": gap, "b": lambda a, b: 1000 * gap(a, b) + 5}
    test = run(both, (X[:5] + 1, Y[:5]), paired=False, adjust="max-t")
    assert test.adjusted == pytest.approx(test.pvalue)


@pytest.mark.parametrize("studentize", [False, True])
@pytest.mark.parametrize(
    ("f", "data", "options"),
    [
        (GAP, (X, Y[:7]), {"paired": False}),
        (GAP, (X, Y), {"paired": False, "strata": (ARM, ARM)}),
        (GAP, (X, Y), {"paired": False, "clusters": (np.arange(12) % 5, 5 + np.arange(12) % 4)}),
        (GAP, (X, Y), {"paired": True, "clusters": np.arange(12) % 7}),
        (rk.stats.mean, X - Y, {"paired": True}),
        (rk.stats.ratio, (X - Y, ARM + 1 + Z), {"paired": True}),
    ],
)
def test_kernel_and_plain_calls_share_the_stream(f, data, options, studentize):
    options = {"rng": 1, "studentize": studentize, **options}
    fast, plain = (run(g, data, 20, **options) for g in (f, lambda *a: f(*a)))
    if studentize and f is GAP:
        plain = run(gap, data, 20, null=0, **options)
    assert fast.null_distribution == pytest.approx(plain.null_distribution)


def test_shuffled_metric_matches_plain_calls_whatever_the_index():
    fast = run(rk.metrics.roc_auc, (ARM, X), 50, shuffle=0, rng=1)
    series = tuple(pd.Series(v, list("abcdefghijkl")) for v in (np.array(["n", "y"])[ARM], X))
    plain = run(lambda t, s: rk.metrics.roc_auc(t == "y", s), series, 50, shuffle=0, rng=1)
    assert fast.null_distribution == pytest.approx(plain.null_distribution)


def test_the_stream_is_as_specified():
    uniforms = rk.schemes.Stream.from_seed(7).child("permutation").uniforms(range(9), 5)
    pooled, expected = np.r_[X[:5], Y], []
    for own in uniforms:
        line = np.array([1] * 12 + [0] * 5)
        for j, u in enumerate(own, 12):
            line[[j, int(u * (j + 1))]] = line[[int(u * (j + 1)), j]]
        expected.append(gap(pooled[line == 0], pooled[line == 1]))
    for f, n_jobs in [(GAP, None), (GAP, 2), (gap, 2)]:
        test = run(f, (X[:5], Y), 9, paired=False, rng=7, n_jobs=n_jobs)
        assert test.null_distribution == pytest.approx(expected)


def test_studentized_is_welchs_t_and_a_ratio_is_centred():
    test = run(GAP, (X, Y[:7]), 99, paired=False, studentize=True, rng=1)
    assert test.statistic == pytest.approx(stats.ttest_ind(X, Y[:7], equal_var=False).statistic)
    ratio = rk.stats.contrast(rk.stats.mean, "ratio")
    assert run(ratio, (X, X), 99, paired=False, studentize=True, rng=1).statistic == 0


@pytest.mark.parametrize("box", [pd.DataFrame, pl.DataFrame, dict])
def test_frames_give_the_same_result(box):
    a, b = box({"y": X, "s": ARM.astype(str)}), box({"s": ARM.astype(str), "y": Y})
    expected = run(GAP, (X, Y), 30, paired=False, strata=(ARM, ARM), rng=1).null_distribution
    test = run(lambda a, b: gap(a["y"], b["y"]), (a, b), 30, paired=False, strata="s", rng=1)
    assert test.null_distribution == pytest.approx(expected)
    signs = run(lambda d: np.mean(np.asarray(d["y"])), a, paired=True, clusters="s")
    assert len(signs.null_distribution) == 4


def test_notes():
    with pytest.warns(rk.ResampleWarning, match="unequal spreads"):
        run(GAP, (9 * X[:6], np.r_[Y, Z]), 99, paired=False, rng=1)
    test = run(lambda d: 1 / int(d[0] > 0) * d.sum(), X[:6], paired=True, on_error="nan")
    assert "raised ZeroDivisionError in 32 arrangements" in test.notes[0]


@pytest.mark.parametrize(
    ("f", "options", "message"),
    [
        (gap, {}, "Say what is permuted"),
        (gap, {"shuffle": 0, "clusters": ARM}, "varies within the cluster"),
        (gap, {"shuffle": 2}, "a position in a tuple"),
        (gap, {"paired": False, "null": 1}, "needs studentize"),
        (rk.stats.contrast(np.median), {"paired": False, "studentize": True}, "quantile"),
    ],
)
def test_refusals(f, options, message):
    with pytest.raises(ValueError, match=message):
        run(f, (X, Y), **options)


@pytest.mark.parametrize("kind", ["ratio", "odds ratio"])
def test_a_lone_event_is_studentized_alike_in_either_sample(kind):
    f, data = rk.stats.contrast(rk.stats.mean, kind), ([1] + [0] * 29, [1] * 9 + [0] * 21)
    one, other = (run(f, d, 99, paired=False, studentize=True, rng=1) for d in (data, data[::-1]))
    assert one.statistic == pytest.approx(-other.statistic)
    assert not np.isnan(other.null_distribution).any()
