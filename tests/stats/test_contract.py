"""What every built-in statistic promises. A new one is checked by being listed in `__all__`."""

import inspect
import pickle

import numpy as np
import pandas as pd
import polars as pl
import pytest

import resamplekit as rk
from tests.helpers import check_jackknife, close

N = 40
rng = np.random.default_rng(0)
X, Y, WEIGHTS = 1 + rng.lognormal(size=(3, N)).round(1)
TRUE = np.arange(N) % 2
SCORE = ((rng.random(N) + 0.3 * TRUE) / 1.4).round(1).clip(0.1)
PRED = (SCORE > 0.45).astype(int)
COLUMNS = {"x": X, "y": Y, "numerator": X, "denominator": Y, "y_true": TRUE, "y1": TRUE}
COLUMNS |= {"a": X, "b": Y}
COLUMNS |= {"y_pred": PRED, "y2": PRED, "y_score": SCORE, "y_proba": SCORE}
COLUMNS |= {"time": X, "event": (np.arange(N) % 4 != 1).astype(int), "risk": SCORE}
COLUMNS |= {"status": np.arange(N) % 3, "p": SCORE}
OPTIONS = {"cause": 1, "thresholds": [0.5, 0.2]}
OPTIONS |= {"recall": [0.3, 0.7], "at": [1.5, 2.0], "tau": 2.0}
OPTIONS |= {"q": [0.25, 0.9], "beta": 0.5, "fpr": (0.1, 0.6)}
DESIGNS = {
    "rows": {},
    "strata": {"strata": TRUE},
    "clusters": {"clusters": np.arange(N) // 4},
    "weights": {"sample_weight": WEIGHTS},
}
NOT_REPEATS = {"var", "std", "hedges_g"}  # Their n counts rows, whatever the weights.
COUNTS = {"confusion_matrix", "total"}  # They grow with the weights.
LISTED = [getattr(module, name) for module in (rk.stats, rk.metrics) for name in module.__all__]


@pytest.fixture(params=[f for f in LISTED if hasattr(f, "bind_kernel")], ids=lambda f: f.__name__)
def statistic(request):
    return request.param


def example(statistic):
    """Data and options, by the names of the parameters."""
    parameters = inspect.signature(statistic).parameters
    required = [name for name, p in parameters.items() if p.default is p.empty]
    unknown = set(required) - set(COLUMNS) - set(OPTIONS)
    assert not unknown, f"Add an example of {unknown} to COLUMNS or OPTIONS."
    columns = COLUMNS | {"y": TRUE} if "p" in required else COLUMNS
    data = tuple(columns[name].copy() for name in required if name in columns)
    return data, {name: OPTIONS[name] for name in parameters if name in OPTIONS}


def rows_of(data):
    return {"paired": True} if len(data) > 1 else {}


def flat(value):
    return np.ravel(list(value.values()) if isinstance(value, dict) else value)


@pytest.mark.parametrize("design", DESIGNS)
def test_a_replicate_is_the_plain_call_on_its_resample(statistic, design):
    data, options = example(statistic)
    result = rk.boot(
        statistic, data, R=5, rng=1, kwargs=options, **rows_of(data), **DESIGNS[design]
    )
    for r, rows in enumerate(result.indices()):
        weights = WEIGHTS[rows] if design == "weights" else None
        value = statistic(*result.sample(r), sample_weight=weights, **options)
        close(flat(value), flat(result.t[r]))


@pytest.mark.parametrize("weights", [None, WEIGHTS], ids=["plain", "weighted"])
def test_the_closed_form_jackknife_equals_brute_force(statistic, weights):
    data, options = example(statistic)
    kernel = statistic.bind_kernel(*data, sample_weight=weights, **options)
    if kernel.closed_form:
        check_jackknife(kernel, np.array([np.ones(N, int), np.arange(N) % 3]))


@pytest.mark.parametrize("weights", [None, (WEIGHTS, WEIGHTS[:25])], ids=["plain", "weighted"])
@pytest.mark.parametrize("f", [f for f in LISTED if hasattr(f, "bind_samples")])
def test_independent_samples_have_a_kernel_and_a_closed_form(f, weights):
    kernel = f.bind_samples(X, Y[:25], sample_weight=weights)
    check_jackknife(kernel, np.array([np.ones(N + 25, int), np.arange(N + 25) % 3]))
    result = rk.boot(f, (X, Y[:25]), R=5, rng=1, paired=False, sample_weight=weights)
    for r in range(5):
        own = weights and tuple(w[i] for w, i in zip(weights, result.indices(r), strict=True))
        close(f(*result.sample(r), sample_weight=own), result.t[r])


@pytest.mark.parametrize("f", [f for f in LISTED if hasattr(f, "bind_samples")])
def test_zeros_and_ones_deal_pooled_rows_into_samples(f):
    first = np.arange(N) % 3 == 0
    expected, kernel = f(X[first], X[~first]), f.bind_samples(X, X)
    close(f(X, X, sample_weight=(1.0 * first, 1.0 * ~first)), expected)
    for dtype in (np.uint8, np.int64, float):
        close(kernel.evaluate(kernel.tally(np.r_[first, ~first][None].astype(dtype))), [expected])
    check_jackknife(kernel, np.r_[first, ~first][None].astype(int))


def test_whole_weights_are_repeats_and_only_their_ratios_matter(statistic):
    (data, options), whole = example(statistic), 1 + np.arange(N) % 3
    value = flat(statistic(*data, sample_weight=whole, **options))
    if statistic.__name__ not in NOT_REPEATS:
        close(flat(statistic(*(np.repeat(x, whole) for x in data), **options)), value)
    scaled = flat(statistic(*data, sample_weight=1e-3 * whole, **options))
    close(scaled, value * (1e-3 if statistic.__name__ in COUNTS else 1))


def test_replicates_lie_in_the_stated_range(statistic):
    data, options = example(statistic)
    few = [x[:6] for x in data]  # So that resamples reach the ends.
    kernel = statistic.bind_kernel(*few, **options)
    each = [kernel.facts] if isinstance(kernel.facts, rk.statistic.Facts) else kernel.facts
    assert all(facts.smooth is not None for facts in each)
    low, high = np.transpose([facts.range for facts in each])
    counts = np.random.default_rng(1).multinomial(6, np.full(6, 1 / 6), 300)
    with np.errstate(all="ignore"):
        t = kernel.evaluate(kernel.tally(counts)).reshape(300, -1)
    assert np.isfinite(t).any()
    assert not ((t < low - 1e-12) | (t > high + 1e-12)).any()


@pytest.mark.parametrize("container", [np.ndarray.tolist, pd.Series, pl.Series])
def test_containers_give_the_same(statistic, container):
    data, options = example(statistic)
    value = statistic(*map(container, data), sample_weight=container(WEIGHTS), **options)
    close(flat(value), flat(statistic(*data, sample_weight=WEIGHTS, **options)), 0)


def test_inputs_are_not_changed(statistic):
    (data, options), weights = example(statistic), WEIGHTS.copy()
    statistic(*data, sample_weight=weights, **options)
    rk.boot(statistic, data, R=5, rng=1, sample_weight=weights, kwargs=options, **rows_of(data))
    np.testing.assert_array_equal([*data, weights], [*example(statistic)[0], WEIGHTS])


def test_it_pickles_by_name_for_workers(statistic):
    assert pickle.loads(pickle.dumps(statistic)) is statistic


def test_the_docstring_has_an_example(statistic):
    assert f".{statistic.__name__}(" in statistic.__doc__.partition(">>>")[2]
