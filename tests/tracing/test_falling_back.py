"""What a trace could get wrong is called plainly, exactly as under ``vectorized=False``."""

import warnings
from typing import NamedTuple

import numpy as np
import pandas as pd
import polars as pl
import pytest

import resamplekit as rk
from tests.tracing.helpers import WAYS, G, forced_boot, is_traced, plain_boot, trial

D = trial(30)
X = D.cost.to_numpy()
PLACES = np.arange(30.0)
CALLS = 0


def guarded(x):
    try:
        return x.mean()
    except Exception:
        return 0.0


def in_place(x):
    same = x
    x -= 1
    return same.mean()


def through_a_view(d):
    groups = d.groupby("arm")
    d["x"] = d.x * 2
    return groups.x.mean()


def seen_so_far(d):
    seen = []
    return d.x.map(lambda v: seen.append(v) or len(seen) * v).mean()


def piped(d):
    found = [d.y.mean()]
    d.pipe(lambda own, into: into.append(own.x.mean()), found)
    return sum(found)


SHUFFLED = D.y.sample(frac=1, random_state=0)
UNTRACEABLE = {
    "a branch": (lambda x: x.mean() if x.max() == X.max() else 0, X),
    "a branch on the size": (lambda x: 0 if len(x[x > 6]) < 2 else x.mean(), X),
    "try": (guarded, X),
    "isinstance": (lambda x: x.mean() + isinstance(x, np.ndarray), X),
    "type": (lambda x: x.mean() + (type(x) is np.ndarray), X),
    "hasattr": (lambda x: x.mean() + hasattr(x, "dtype"), X),
    "dtype": (lambda x: x.mean() + (x.dtype == float), X),
    "text": (lambda x: len(f"{x.mean()}"), X),
    "a slice": (lambda x: x[:10].mean(), X),
    "a reversal": (lambda x: (x * x[::-1]).mean(), X),
    "an outer array": (lambda x: (x * PLACES).mean(), X),
    "an outer mask": (lambda x: x[PLACES > 9].mean(), X),
    "outer weights": (lambda x: np.average(x, weights=PLACES), X),
    "a running sum": (lambda x: np.cumsum(x).mean(), X),
    "all pairs": (lambda x: abs(x[:, None] - x).mean(), X),
    "a change in place": (in_place, X),
    "out=": (lambda x: np.add(x, 1, x).mean() + x.mean(), X),
    "float32": (lambda x: x.mean(), X.astype(np.float32)),
    "a masked array": (lambda x: x.mean(), np.ma.masked_greater(X, 5)),
    "another method": (lambda x: np.quantile(x, 0.3, method="lower"), X),
    "polars": (lambda d: d["x"].mean(), pl.from_pandas(D)),
    "the order of frequencies": (lambda d: d.site.value_counts().iloc[0], D),
    "an outer Series": (lambda d: (d.x * SHUFFLED).mean(), D),
    "levels in another order": (
        lambda d: d.groupby(["arm", "site"]).size() - d.groupby(["site", "arm"]).x.mean(),
        D,
    ),
    "a filled table": (lambda d: d.groupby(["site", "clinic"]).size().unstack("site", 0), D),
    "a comparison of names": (lambda d: d[d.columns[d.columns != "x"]].count(), D),
    "a list that pipe changes": (piped, D),
    "the index": (lambda d: (d.x * d.index).mean(), D),
    "a label": (lambda d: d.x.mean() + d.x.loc[3], D),
    "a shift": (lambda d: d.x.corr(d.x.shift()), D),
    "duplicates": (lambda d: d.drop_duplicates().x.mean(), D),
    "the first of a group": (lambda d: d.groupby("arm").x.first(), D),
    "unsorted groups": (lambda d: d.groupby("arm", sort=False).x.mean().iloc[0], D),
    "rows aligned by label": (lambda d: (d.x[d.x > 0] + d.y).mean(), D),
    "groups matched by place": (
        lambda d: (d.x[d.arm == "new"].values[:5] * d.x[d.arm == "old"].values[:5]).mean(),
        D,
    ),
    "a query of the index": (lambda d: d.query("index > 9").x.mean(), D),
    "a query of a statistic": (lambda d: d.query("x > x.mean()").x.mean(), D),
    "a query of another column": (lambda d: len(d.query("visits in clinic")), D),
    "bins from the data": (lambda d: d.y.groupby(pd.cut(d.x, 2), observed=True).mean().iloc[0], D),
    "a column behind a groupby": (through_a_view, D),
    "a map with a memory": (seen_so_far, D),
    "an upcast that depends on the rows": (
        lambda d: (d.visits.astype("uint8").where(d.x < 1.2) - 3).mean(),
        D,
    ),
}


@pytest.mark.parametrize("name", UNTRACEABLE)
def test_it_is_called_plainly(name):
    function, data = UNTRACEABLE[name]
    result = forced_boot(WAYS[0], function, data, 5, on_error="nan")
    assert not is_traced(result)
    np.testing.assert_array_equal(result.t, plain_boot(function, data, 5, on_error="nan").t)


@pytest.mark.parametrize("other", [SHUFFLED, D.y.set_axis(pd.Index(list(range(30))))])
def test_series_whose_labels_differ_in_a_resample_are_not_matched_by_place(other):
    result = forced_boot(WAYS[0], lambda x, y: (x - y).std(), (D.x, other), 5, paired=True)
    assert not is_traced(result)


def test_independent_samples_are_not_matched_by_place():
    samples = (X[:15], X[15:])
    assert not is_traced(forced_boot(WAYS[0], lambda a, b: (a - b).std(), samples, 5, paired=False))


@pytest.mark.parametrize(
    "function", [lambda d: d.groupby("clinic").x.mean().std(), lambda d: d[["x", "clinic"]].mean()]
)
def test_the_ids_of_drawn_clusters_are_read_plainly(function):
    assert not is_traced(forced_boot(WAYS[0], function, D, 5, clusters="clinic"))


def effects():
    """Functions with an effect, each with a way to count it."""
    log, memory, tally, rng = [], {}, np.zeros(1), G(0)
    count = 0

    def counting(x):
        nonlocal count
        count += 1
        return x.mean()

    def counting_globally(x):
        global CALLS
        CALLS += 1
        return x.mean()

    def remembering(x):
        memory[len(memory)] = 1
        return x.mean()

    def tallying(x):
        tally[0] += 1
        return x.mean()

    def by_default(x, seen=[]):  # noqa: B006
        seen.append(1)
        return x.mean()

    def by_attribute(x):
        by_attribute.calls.append(1)
        return x.mean()

    class Logged(NamedTuple):
        mean: float

        def logged(self):
            log.append(1)
            return self

    by_attribute.calls = []
    note = lambda: log.append(1)
    return [
        (counting, lambda: count),
        (counting_globally, lambda start=CALLS: CALLS - start),
        (remembering, lambda: len(memory)),
        (tallying, lambda: tally[0]),
        (by_default, lambda: len(by_default.__defaults__[0])),
        (by_attribute, lambda: len(by_attribute.calls)),
        (lambda x: log.append(x) or x.mean(), lambda: len(log)),
        (lambda x: Logged(x.mean()).logged(), lambda: len(log)),
        (lambda x: note() or x.mean(), lambda: len(log)),
        (lambda x: x.mean() + rng.normal(), rng.random),
    ]


@pytest.mark.parametrize("place", range(len(effects())))
def test_an_effect_happens_once_for_each_plain_call_and_no_more(place):
    function, seen = effects()[place]
    assert not is_traced(forced_boot(WAYS[0], function, X, 5))
    traced_count = seen()
    function, seen = effects()[place]
    plain_boot(function, X, 5)
    assert traced_count == seen()


def test_printing_and_global_random_numbers_are_left_alone(capsys):
    def noisy(x):
        return x.mean() + np.random.normal()

    runs = []
    for run in (lambda f: forced_boot(WAYS[0], f, X, 5), lambda f: plain_boot(f, X, 5)):
        np.random.seed(1)
        run(lambda x: print(x[0]) or x.mean())
        runs.append((capsys.readouterr().out, run(noisy).t.tolist()))
    assert runs[0] == runs[1]


def test_an_error_and_a_warning_come_from_the_replicate_at_fault():
    x = np.r_[np.zeros(17), 2, 3, 4]
    messages = []
    for vectorized in (None, False):
        with pytest.raises(ValueError, match="zero-size") as raised:
            rk.boot(lambda x: x[x > 1].max(), x, 999, rng=1, vectorized=vectorized)
        with warnings.catch_warnings(record=True, action="always") as caught:
            result = rk.boot(lambda x: x[x > 1].mean(), x, 999, rng=1, vectorized=vectorized)
        assert is_traced(result) == (vectorized is None)
        messages.append((raised.value.__notes__, [str(each.message) for each in caught]))
    assert messages[0] == messages[1]
