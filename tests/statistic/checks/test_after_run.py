"""Ordinary habits that would give a wrong number, each beside the nearest sound one."""

import functools
import warnings

import numpy as np
import pandas as pd
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

import resamplekit as rk
from tests.helpers import X5, close, lognormal

Y = pd.Series([0, 1] * 20)
S = Y + np.linspace(0, 0.5, 40)
X, W = lognormal(40), np.array([1, 1, 1, 1, 6])
PAIRS = pd.DataFrame({"id": np.repeat(np.arange(30), 2), "v": np.repeat(np.arange(30.0), 2)})
TABLE = pd.Series(np.arange(30.0))
EVEN = pd.DataFrame({"x": X}).iloc[::2]
KEYED = {"g": [1, 2] * 20, "x": [1.0, 11] * 20}
CELLS = ([0, 0, 1, 1], [0, 1, 0, 1])
auc, by_id = rk.metrics.roc_auc, lambda d: d.groupby("id")["v"].mean().mean()
weighted = lambda x, w: np.average(x, weights=w)
gap = lambda a, b: a.mean() - b.mean()


def case(statistic, data, **options):
    return lambda run=rk.boot, **more: run(statistic, data, **options, **more)


def said(call, *args, **options):
    with warnings.catch_warnings(record=True, action="always") as caught:
        call(*args, **options)
    return " ".join(str(w.message) for w in caught if w.category is rk.ResampleWarning)


ANY_ENTRY = [
    ("another order", case(auc, (Y, S.sort_values()))),
    ("another order", case(np.mean, S, strata=Y.sort_values())),
    ("another order", case(np.mean, S, sample_weight=S.sort_values())),
    ("another order", case(np.mean, S, clusters=pd.Series(np.arange(40) // 2)[::-1])),
    ("another order", case(lambda d: d["s"].mean(), {"y": Y, "s": S.sort_values()})),
    ("another order", case(gap, (S, S), paired=False, strata=(Y, Y[::-1]))),
    ("argument w", case(weighted, X5, kwargs={"w": W})),
    ("argument w", case(functools.partial(weighted, w=list(W)), X5)),
    ("argument w", case(lambda x, w=W: weighted(x, w), X5)),
    ("argument o", case(lambda x, o: weighted(x, o["w"]), X5, kwargs={"o": {"w": W}})),
    ("ignore them", case(lambda x, **k: np.mean(x), X5, sample_weight=W)),
    ("like counts", case(rk.metrics.accuracy, CELLS, sample_weight=[9000, 500, 300, 200])),
    ("like counts", case(np.mean, np.arange(20), sample_weight=np.arange(20) * 5 + 1)),
    ("is constant", case(gap, (np.arange(50) < 4, np.zeros(50)), paired=False)),
    (
        "is constant",
        case(lambda x: gap(x[:20], x[20:]), np.arange(40) < 4, strata=np.arange(40) < 20),
    ),
    ("as 2 rows", case(np.mean, [X, X + 1])),
    ("is random", case(lambda x, rng: x.mean() + rng.normal(0, 0.1), X, pass_rng=True)),
]
RESAMPLED = [
    ("changed places", case(lambda d: d.group_by("g").agg(pl.mean("x")), pl.DataFrame(KEYED))),
    (
        "changed places",
        case(lambda d: d.groupby("g", as_index=False, sort=False).mean(), pd.DataFrame(KEYED)),
    ),
    ("index label", case(lambda d: len(d.join(d.x.rename("y"))), EVEN)),
    ("value of 'id'", case(by_id, PAIRS, clusters=PAIRS["id"])),
    ("value of 'id'", case(by_id, PAIRS.astype({"id": str}), clusters=PAIRS["id"])),
    ("value of 'id'", case(lambda d, i: by_id(d.iloc[i]), PAIRS, clusters="id", stype="i")),
    ("value of 'id'", case(by_id, PAIRS.assign(school=PAIRS["id"]), clusters="school")),
    (
        "value of 'id'",
        case(
            lambda d: d.group_by("id").agg(pl.mean("v"))["v"].mean(),
            pl.DataFrame(PAIRS),
            clusters=PAIRS["id"],
        ),
    ),
    (
        "data[0]",
        case(
            lambda i, v: v.groupby(i).mean().mean(),
            (PAIRS["id"], PAIRS["v"]),
            paired=True,
            clusters=PAIRS["id"],
        ),
    ),
    ("other clusters' ids", case(lambda d: TABLE[d["id"]].mean(), PAIRS, clusters="id")),
]
SOUND = [
    case(auc, (Y, S)),
    case(auc, (Y, S.set_axis(range(20, 60)))),
    case(gap, (S, S.sort_values()), paired=False),
    case(np.quantile, X5, kwargs={"q": np.linspace(0.1, 0.9, 5)}),
    case(rk.stats.quantile, X5, kwargs={"q": np.linspace(0.1, 0.9, 5)}),
    case(lambda e: np.polyfit(np.arange(40), X + e, 1), X - X.mean()),
    case(lambda d, w: weighted(d.x, w.loc[d.index]), EVEN, kwargs={"w": EVEN.x}),
    case(lambda x, **k: weighted(x, k["sample_weight"]), X5, sample_weight=W),
    case(rk.stats.mean, X, sample_weight=np.arange(40) * 100 + 1),
    case(rk.metrics.accuracy, (Y, S > 0.3), sample_weight=np.arange(40) * 100 + 1),
    case(gap, (np.arange(50) < 4, np.arange(50) < 1), paired=False),
    case(lambda x, rng: x.mean() + rng.normal(0, 0.005), X, pass_rng=True),
    case(lambda d: d.group_by("g").agg(pl.mean("x")).sort("g"), pl.DataFrame(KEYED)),
    case(lambda d: np.cov(d.T), np.c_[X, X**2]),
    case(lambda d: d.x.mean(), EVEN),
    case(lambda d: S[d.index].mean(), EVEN),
    case(lambda d: d.x.corr(d.n, method="spearman"), EVEN.assign(n=range(20))),
    case(by_id, PAIRS, clusters="id"),
    case(lambda d: d["v"].mean(), PAIRS, clusters=PAIRS["id"]),
    case(lambda d: TABLE[d["id"]].mean(), PAIRS, clusters=PAIRS["id"]),
]


@pytest.mark.parametrize(("text", "run"), ANY_ENTRY + RESAMPLED)
def test_boot_warns_and_its_intervals_keep_the_note(text, run):
    assert text in said(run, R=300, rng=1)
    assert text in " ".join(rk.ci.percentile(run(R=300, rng=1)).notes)


@pytest.mark.parametrize(("text", "run"), ANY_ENTRY)
def test_the_jackknife_warns_too(text, run):
    assert text in said(run, rk.jackknife, on_error="nan")


@pytest.mark.parametrize("run", SOUND)
def test_sound_work_is_quiet(run):
    assert not said(run, R=300, rng=1)


def test_other_entry_points_see_misaligned_indexes():
    assert "another order" in said(auc, Y, S.sort_values())
    assert "another order" in said(rk.compare, auc, Y, {"a": S, "b": S.sort_values()}, 9)
    assert "another order" in said(rk.resamples, S, strata=Y.sort_values())
    simulate = lambda n, rng: (Y, S.sort_values())
    assert "another order" in said(rk.coverage, auc, simulate, 1, 40, R=99, trials=2)


@given(st.permutations(range(8)), st.booleans())
def test_an_index_in_another_order_is_never_matched_in_silence(order, as_text):
    x = pd.Series(X[:8], index=list("abcdefgh") if as_text else range(8))
    text = said(rk.boot, rk.stats.correlation, (x, x.iloc[order]), 9, rng=1)
    assert ("another order" in text) == (order != sorted(order))


@given(st.from_regex(r"[a-z]{1,8}_", fullmatch=True), st.integers(4, 30))
def test_a_value_for_each_row_is_noticed_under_any_name(name, n):
    statistic = lambda x, **fixed: weighted(x, fixed[name])
    assert name in said(rk.boot, statistic, X[:n], 20, rng=1, kwargs={name: lognormal(n, 1)})


def test_a_kernel_refuses_rows_that_come_as_a_keyword():
    x = np.arange(20.0)
    with pytest.raises(ValueError, match="as a tuple"):
        rk.boot(rk.stats.correlation, x, kwargs={"y": x**2})


def test_a_tuple_of_columns_is_not_taken_for_rows():
    with pytest.raises(TypeError, match="tuple of 2 columns"):
        rk.boot(gap, ((X, X), (X, X)), paired=False)
    assert rk.boot(gap, ((1, 2, 3), (1, 3)), 9, paired=False).t0 == 0


def test_groups_in_no_fixed_order_are_noticed_without_their_key():
    order = np.random.default_rng(1).permutation
    assert "no fixed order" in said(rk.boot, lambda x: order([x.mean(), 5, 9]), X, 999, rng=1)


@pytest.mark.parametrize("frame", [pl.DataFrame, pd.DataFrame])
def test_a_key_of_text_names_the_rows(frame):
    def means(d):
        if frame is pl.DataFrame:
            return d.group_by("g").agg(pl.mean("x"))
        return d.groupby("g", as_index=False, sort=False).mean()

    result = rk.boot(means, frame(KEYED | {"g": ["b", "a"] * 20}), 50, rng=1)
    assert result.names == ("a, x", "b, x")
    close(result.t, [[11, 1]] * 50)


@pytest.mark.parametrize("n", [4000, 400])
def test_a_jackknife_lost_in_rounding_says_so(n):
    x = np.random.default_rng(1).normal(size=n)
    assert "rounding" in said(rk.jackknife, np.mean, (10_000 + x).astype(np.float32))
    assert not said(rk.jackknife, np.mean, (1 + x).astype(np.float32))
    assert not said(rk.jackknife, lambda x: x.mean(), 10_000 + x)


def test_bca_says_so_too():
    x = np.random.default_rng(1).normal(10_000, size=4000).astype(np.float32)
    assert "rounding" in said(rk.ci.bca, rk.boot(np.mean, x, 999, rng=1))


@pytest.mark.parametrize("combine", [np.asarray, np.diff])
def test_groups_in_order_of_appearance_are_noticed(combine):
    frame = pd.DataFrame({"x": X + 3 * (np.arange(40) > 27), "g": np.arange(40) > 27})
    means = lambda sort: lambda d: combine(d.groupby("g", sort=sort).x.mean().to_numpy())
    assert "no fixed order" in said(rk.boot, means(False), frame, 300, rng=1, on_error="nan")
    assert not said(rk.boot, means(True), frame, 300, rng=1, on_error="nan")
