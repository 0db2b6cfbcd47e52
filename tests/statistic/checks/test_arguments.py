import warnings
from functools import partial

import numpy as np
import pandas as pd
import pytest

import resamplekit as rk

RNG = np.random.default_rng(0)
YEARS = RNG.uniform(1, 9, 40)
EVENTS = RNG.poisson(2 * YEARS)
OTHER = RNG.normal(5, 1, 40)


def rate(events, years):
    return np.sum(events) / np.sum(years)


def mean_rate(events, years):
    return np.mean(events / years)


def excess(events, years):
    return np.sum(events) - 2 * np.sum(years)


def said(call):
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        call()
    return " ".join(str(each.message) for each in caught)


@pytest.mark.parametrize("statistic", [rate, mean_rate, excess])
@pytest.mark.parametrize("years", [YEARS, pd.Series(YEARS), list(YEARS)])
def test_a_variable_that_stays_put_warns_from_a_partial_as_from_kwargs(statistic, years):
    by_partial = said(lambda: rk.boot(partial(statistic, years=years), EVENTS, 99, rng=1))
    assert "fixed argument years" in by_partial
    assert by_partial == said(lambda: rk.boot(statistic, EVENTS, 99, kwargs={"years": years}))


@pytest.mark.parametrize(
    "call",
    [
        lambda f: rk.boot({"rate": f}, {"e": EVENTS}, 99, columns="e"),
        lambda f: rk.boot(f, EVENTS, 99, by=np.arange(40) % 2),
        lambda f: rk.boot(rk.stats.contrast(f), (EVENTS, EVENTS + 1), 99, paired=False),
        lambda f: rk.jackknife(f, EVENTS),
        lambda f: rk.permutation_test(rk.stats.contrast(f), (EVENTS, EVENTS + 1), 99, paired=False),
    ],
)
def test_every_entry_point_sees_into_the_partial(call):
    assert "fixed argument years" in said(lambda: call(partial(rate, years=YEARS)))


@pytest.mark.parametrize(
    "statistic",
    [
        partial(rate, years=YEARS[:30]),
        partial(lambda x, reference: x.mean() - reference.mean(), reference=OTHER),
        partial(lambda x, grid: (x[:, None] > grid).mean(), grid=np.linspace(0, 20, 40)),
        partial(lambda x, unused: x.mean(), unused=YEARS),
    ],
)
def test_arguments_that_are_meant_to_stay_are_quiet(statistic):
    assert not said(lambda: rk.boot(statistic, np.sort(EVENTS), 99, rng=1))


def test_rows_stay_in_place_when_signs_are_flipped():
    statistic = partial(mean_rate, years=YEARS)
    assert not said(lambda: rk.permutation_test(statistic, EVENTS - 10, 99, paired=True, rng=1))
