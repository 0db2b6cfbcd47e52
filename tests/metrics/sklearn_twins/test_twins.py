"""A twin against a lambda that wraps it, which gets no kernel."""

import functools
import pickle
import subprocess
import sys
from functools import partial

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.stats import trim_mean
from sklearn import metrics as sk

import resamplekit as rk
from resamplekit.result import run_of

pytestmark = pytest.mark.filterwarnings("ignore")
Y, PRED = np.array([0, 0, 0, 0, 0, 1, 1]), np.array([0, 0, 0, 0, 1, 0, 1])
P = np.array([0.1, 0.3, 0.3, 0.0, 0.8, 0.3, 0.9])
Y3, PRED3 = np.array(list("aaabbcc")), np.array(list("ababcca"))
P3 = np.random.default_rng(0).dirichlet(np.ones(3), 7)
WORDS = np.array(["no", "yes"])
CASES = [
    (sk.accuracy_score, Y3, PRED3),
    (partial(sk.zero_one_loss, normalize=False), Y, PRED),
    (sk.hamming_loss, Y3, PRED3),
    (partial(sk.balanced_accuracy_score, adjusted=True), Y, PRED),
    (sk.matthews_corrcoef, Y, PRED),
    (partial(sk.confusion_matrix, labels=[1, 0], normalize="true"), Y, PRED),
    (partial(sk.cohen_kappa_score, weights="linear"), Y3, PRED3),
    (partial(sk.cohen_kappa_score, labels=["a", "c"]), Y3, PRED3),
    (sk.precision_score, Y, PRED),
    (partial(sk.precision_score, average="micro"), Y3, PRED3),
    (partial(sk.recall_score, pos_label="yes", zero_division=1), WORDS[Y], WORDS[PRED]),
    (partial(sk.f1_score, average="macro"), Y3, PRED3),
    (partial(sk.fbeta_score, beta=2, average=None, labels=["c", "z", "a"]), Y3, PRED3),
    (partial(sk.jaccard_score, average="weighted"), Y3, PRED3),
    (sk.roc_auc_score, WORDS[Y], P.astype(np.float32)),
    (partial(sk.roc_auc_score, max_fpr=0.5), Y + 1, P),
    (partial(sk.roc_auc_score, multi_class="ovr"), Y3, P3),
    (sk.average_precision_score, Y, P),
    (sk.brier_score_loss, Y, P),
    (sk.brier_score_loss, Y + 1, P),
    (sk.log_loss, WORDS[Y], P),
    (partial(sk.log_loss, labels=["c", "a", "b"]), Y3, P3),
]


def wrapped(f):
    return lambda *data, sample_weight=None: (
        f(*data) if sample_weight is None else f(*data, sample_weight=sample_weight)
    )


def compiled(result):
    return run_of(result).evaluator.compiled


def same(f, data, R=12, **options):
    options = {"paired": True, "on_error": "nan", "rng": 3, **options}
    ours, plain = (rk.boot(each, data, R, **options) for each in (f, wrapped(f)))
    np.testing.assert_allclose(ours.t0, plain.t0, atol=1e-12)
    np.testing.assert_allclose(ours.t, plain.t, atol=1e-12)
    return ours


def same_jackknife(f, data, **options):
    ours, plain = (
        rk.jackknife(each, data, paired=True, on_error="nan", **options) for each in (f, wrapped(f))
    )
    np.testing.assert_allclose(ours.values, plain.values, atol=1e-12)


@pytest.mark.parametrize("weights", [None, np.array([1, 2, 0, 0.5, 3, 1, 2])])
@pytest.mark.parametrize(("f", "y", "other"), CASES)
def test_values_are_scikit_learns(f, y, other, weights):
    assert compiled(same(f, (y, other), sample_weight=weights))
    same_jackknife(f, (y, other), sample_weight=weights)


@settings(max_examples=25, deadline=None, derandomize=True)
@given(st.sampled_from(CASES), st.lists(st.integers(0, 6), min_size=2, max_size=6))
def test_tiny_samples(case, rows):
    f, data = case[0], (case[1][rows], case[2][rows])
    try:
        rk.boot(wrapped(f), data, 2, paired=True, on_error="nan", rng=3)
    except ValueError:
        with pytest.raises(ValueError):  # noqa: PT011
            rk.boot(f, data, 2, on_error="nan", rng=3)
    else:
        same(f, data, 6)
        same_jackknife(f, data)


@pytest.mark.parametrize(
    ("f", "other"), [(sk.precision_score, PRED), (sk.average_precision_score, P)]
)
def test_jackknife_of_degenerate_resamples(f, other):
    counts = np.array([[2, 1, 1, 1, 2, 0, 0], [3, 1, 1, 1, 0, 0, 1]], np.uint8)
    changes = run_of(rk.boot(f, (Y, other), 2, rng=1)).evaluator.jackknife(counts)
    for own, change in zip(counts, changes, strict=True):
        for row in np.flatnonzero(own):
            a, b = (f(Y.repeat(c), other.repeat(c)) for c in (own - (np.arange(7) == row), own))
            assert change[row, 0] == pytest.approx(a - b)


def test_errors_and_notes_are_the_plain_calls():
    seen = []
    for f in (sk.log_loss, wrapped(sk.log_loss)):
        with pytest.raises(ValueError, match="one label") as caught:
            rk.boot(f, (Y, P), 40, paired=True, rng=3)
        kept = rk.boot(f, (Y, P), 40, paired=True, rng=3, on_error="nan")
        seen.append((caught.value.__notes__, rk.ci.percentile(kept).notes))
    assert seen[0] == seen[1]


@pytest.mark.parametrize(
    "options",
    [{"by": [0, 1, 0, 1, 0, 1, 0]}, {"counts": [3, 0, 2, 1, 1, 1, 1]}, {"collapse": True}],
)
def test_groups_and_counts(options):
    assert compiled(same(sk.f1_score, (Y, PRED), **options))
    assert compiled(same(sk.log_loss, (Y, P), **options))


def test_bayesian_weights_and_a_billion_cases():
    assert compiled(same(sk.f1_score, (Y, PRED), scheme=rk.schemes.Bayesian()))
    cells, counts = ([0, 0, 1, 1], [0, 1, 0, 1]), [10**9, 1, 5, 1]
    twin, own = (
        rk.boot(f, cells, 40, counts=counts, rng=1).t
        for f in (sk.precision_score, rk.metrics.precision)
    )
    assert np.isnan(own).any()
    np.testing.assert_allclose(twin, np.nan_to_num(own))


def test_compare_contrast_and_permutations():
    f, models = sk.precision_score, {"a": PRED, "b": PRED[::-1]}
    ours, plain = (rk.compare(each, Y, models, 12, rng=1) for each in (f, wrapped(f)))
    assert compiled(ours)
    np.testing.assert_allclose(ours.t, plain.t)
    frames = pd.DataFrame({"y": Y, "p": P}), pd.DataFrame({"y": Y, "p": P[::-1] / 2 + 0.1})
    pair = [rk.stats.contrast(each) for each in (sk.log_loss, lambda y, p: sk.log_loss(y, p))]
    options = {"paired": False, "rng": 1, "on_error": "nan"}
    ours, plain = (rk.boot(each, frames, 12, **options) for each in pair)
    assert compiled(ours)
    np.testing.assert_allclose(ours.t, plain.t)
    ours, plain = (rk.permutation_test(g, frames, R=39, studentize=False, **options) for g in pair)
    assert (ours.pvalue, ours.notes) == (plain.pvalue, plain.notes)


@pytest.mark.parametrize(
    ("twin", "own", "data"),
    [
        (sk.f1_score, rk.metrics.f1, (Y, PRED)),
        (
            partial(sk.recall_score, average=None),
            partial(rk.metrics.recall, average=None),
            (Y3, PRED3),
        ),
        (sk.roc_auc_score, rk.metrics.roc_auc, (Y, P)),
        (sk.log_loss, rk.metrics.log_loss, (Y, P)),
        (partial(np.percentile, q=30), partial(rk.stats.quantile, q=0.3), (P,)),
    ],
)
def test_auto_treats_it_as_the_built_in(twin, own, data):
    data = tuple(np.tile(each, 12) for each in data)
    a, b = (
        rk.ci.auto(pickle.loads(pickle.dumps(rk.boot({"m": f}, data, 199, rng=1, n_jobs=2))))
        for f in (twin, own)
    )
    assert a.methods == b.methods
    np.testing.assert_allclose([a.low, a.high], [b.low, b.high])


@pytest.mark.parametrize(
    "f",
    [
        partial(np.quantile, q=[0.9, 0.25]),
        partial(np.percentile, q=30),
        partial(trim_mean, proportiontocut=0.2),
    ],
)
def test_numpy_and_scipy(f):
    ours = same(f, (P,))
    assert compiled(ours)
    assert not any("%" in name for name in ours.names)
    assert compiled(same(f, (P,), collapse=True))
    same_jackknife(f, (P,))
    assert not compiled(same(f, (P.astype(np.float32),), vectorized=False))


def test_what_is_no_twin():
    doubled = functools.wraps(sk.f1_score)(lambda y, p: 2 * sk.f1_score(y, p))
    assert not compiled(same(doubled, (Y, PRED), 2))
    assert not compiled(same(sk.log_loss, (Y, P.astype(np.float32)), 2))
    assert not compiled(same(partial(np.quantile, q=0.3, method="lower"), (P,)))


def test_scikit_learn_is_not_imported():
    code = "import resamplekit as rk, sys; rk.boot(max, [1, 2], 9); assert 'sklearn' not in sys.modules"
    subprocess.run([sys.executable, "-W", "ignore", "-c", code], check=True)
