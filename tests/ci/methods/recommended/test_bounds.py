import warnings

import numpy as np
import pytest

import resamplekit as rk
from resamplekit.ci import notes_of
from resamplekit.ci._distribution import Distribution, Limit
from resamplekit.ci._methods.recommended.bounds import Reach
from resamplekit.engine import lopsided_values
from resamplekit.result import run_of

G = np.random.default_rng


def correlation(a, b, axis=None):
    a = a - a.mean(axis=axis, keepdims=True)
    b = b - b.mean(axis=axis, keepdims=True)
    return (a * b).sum(axis=axis) / np.sqrt((a * a).sum(axis=axis) * (b * b).sum(axis=axis))


def pairs(seed, n=10):
    a, b = G(seed).normal(size=(2, n))
    return a, a + b


def serious(interval):
    return [note.text for note in notes_of(interval) if note.serious]


def first_beyond(statistic, data_of, is_beyond, **options):
    """The first result whose union has an impossible limit."""
    results = (rk.boot(statistic, data_of(seed), R=499, rng=1, **options) for seed in range(40))
    return next(each for each in results if is_beyond(rk.ci.union(each, probes=83)))


def test_a_correlation_is_clipped_at_one_and_the_text_says_so():
    result = first_beyond(correlation, pairs, lambda each: each.high > 1, paired=True)
    interval = rk.ci.auto(result)
    assert interval.high == 1
    assert not serious(interval)
    assert "clipped at 1" in rk.report.methods_text(interval)
    assert "clipped" not in rk.report.methods_text(rk.ci.auto(result, 0.5))
    assert rk.ci.auto(result, alternative="greater").high == np.inf
    assert rk.boot_test(result, null=1.01, method="auto").pvalue < 0.05


def test_a_variance_is_not_clipped_at_what_was_reached():
    result = rk.boot(lambda x: x.var(ddof=1), G(0).exponential(size=12), R=999, rng=1)
    assert rk.ci.auto(result).high > np.nanmax(lopsided_values(run_of(result)))


def test_a_likely_bound_that_is_not_confirmed_gets_a_note_whose_cure_works():
    def sd(x):
        return x.std()

    options = {"scheme": rk.schemes.Stationary(3)}  # Blocks have no lopsided resamples.
    auto = lambda x: rk.ci.auto(rk.boot(sd, x, R=499, rng=1, **options))
    samples = (G(seed).lognormal(size=30) ** 2 / 20 for seed in range(40))
    x = next(each for each in samples if auto(each).low < 0)
    assert any("Facts(range=(0, np.inf))" in text for text in serious(auto(x)))
    sd.facts = rk.statistic.Facts(range=(0, np.inf))
    assert auto(x).low >= 0


def test_a_mean_of_positive_values_is_left_alone():
    result = rk.boot(lambda x: x.mean(), [0.1, 0.1, 0.2, 0.3, 5, 6, 7], R=999, rng=1)
    np.testing.assert_allclose(tuple(rk.ci.auto(result)), rk.ci.studentized(result, var=np.var))


def test_errors_and_warnings_of_lopsided_resamples_are_ignored():
    def fussy(x):
        distinct = len(np.unique(x))
        if distinct < 6:
            raise RuntimeError("too few values")
        if distinct < 9:
            warnings.warn("few values", stacklevel=1)
        return x.std()

    run = run_of(rk.boot(fussy, G(0).normal(size=40), R=99, rng=1))
    with warnings.catch_warnings(action="error"):
        values = lopsided_values(run)
    assert 0 < np.isnan(values).sum() < len(values) == 400


@pytest.mark.parametrize("clusters", [None, np.arange(60) // 2])
def test_lopsided_resamples_draw_whole_units_within_strata(clusters):
    def makeup(rows):
        counts = np.bincount(rows, minlength=60)
        return [counts[:20].sum(), (counts[::2] != counts[1::2]).sum(), (counts > 0).sum()]

    strata = np.arange(60) < 20
    result = rk.boot(makeup, np.arange(60), R=49, rng=1, strata=strata, clusters=clusters)
    in_first, split, distinct = lopsided_values(run_of(result)).T
    assert (in_first == 20).all()
    assert split.any() == (clusters is None)
    assert 2 < distinct.min() < result.t[:, 2].min() / 2


@pytest.mark.parametrize(
    ("extremes", "high"), [([0.99], 1.2), ([0.98, 0.99, 0.99], 1), ([1.01], 1.2)]
)
def test_one_extreme_that_happens_to_be_near_one_confirms_no_bound(extremes, high):
    dist = Distribution.of(0.5, np.linspace(0.3, 0.7, 99), "standard")
    limit = Reach(dist, lambda: np.array([0.1, *extremes])).checked(Limit(1.2))
    assert limit.value == high
    assert bool(limit.note and limit.note.serious) == (extremes == [0.99])


def test_an_infinite_replicate_hides_no_bound_on_the_other_side():
    dist = Distribution.of(0.5, np.append(np.linspace(0.3, 0.7, 99), np.inf), "standard")
    reach = Reach(dist, lambda: np.array([0.001, 0.8]))
    assert reach.checked(Limit(-0.2)).value == 0
    assert reach.checked(Limit(1.2)) == Limit(1.2)
