"""The four promises of docs/architecture.md."""

import random
import tracemalloc
import warnings

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import resamplekit as rk
from resamplekit.statistic._evaluation import batch_size
from tests.helpers import close, lognormal, noted, plain

seeds = st.integers(0, 2**64)


@st.composite
def designs(draw):
    n = draw(st.integers(2, 40))
    x = np.array(draw(st.lists(st.floats(-100, 100), min_size=n, max_size=n)))
    labels = np.array(draw(st.lists(st.integers(0, 5), min_size=n, max_size=n)))
    options = [{}, {"strata": labels}, {"clusters": labels}]
    return x, draw(st.sampled_from([*options, {"clusters": labels, "strata": labels % 2}]))


@given(designs(), seeds)
def test_a_seed_fixes_the_resamples_whatever_the_form_of_the_statistic(design, seed):
    x, options = design
    expected = rk.boot(np.mean, x, R=12, rng=seed, **options).t
    forms = [
        (lambda x: x.mean(), x, {}),
        (lambda x, axis=None: x.mean(axis), x, {}),
        (lambda x, axis: x.mean(axis), x, {"vectorized": True}),
        (lambda x, i: x[i].mean(), x, {"stype": "i"}),
        (lambda x, f: f @ x / f.sum(), x, {"stype": "f"}),
        (lambda x, f: f @ x / f.sum(axis=1), x, {"stype": "f", "vectorized": True}),
        (lambda frame: frame["x"].mean(), pd.DataFrame({"x": x}), {}),
        (lambda x, rng: x.mean(), x, {"pass_rng": True}),
    ]
    for statistic, data, form in forms:
        close(rk.boot(statistic, data, R=12, rng=seed, **options, **form).t, expected)


@given(designs(), seeds, st.integers(1, 200))
def test_batch_size_changes_nothing_and_a_longer_run_starts_with_the_shorter(design, seed, rows):
    x, options = design
    longer = rk.boot(np.mean, x, R=50, rng=seed, **options)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(batch_size, "_KERNEL_ROWS", rows)
        shorter = rk.boot(np.mean, x, R=23, rng=seed, **options)
    assert (shorter.t == longer.t[:23]).all()


@pytest.mark.parametrize("rng", [None, 3, np.random.default_rng(1), rk.RSeed(1)])
def test_the_seed_repeats_the_run_and_global_state_is_left_alone(rng):
    before = np.random.get_state()[1].copy(), random.getstate()
    statistic = lambda x, rng: x.mean() + rng.normal()
    first = rk.boot(statistic, lognormal(9), R=20, rng=rng, pass_rng=True)
    again = rk.boot(statistic, lognormal(9), R=20, rng=first.seed, pass_rng=True)
    assert (first.t == again.t).all()
    assert (before[0] == np.random.get_state()[1]).all()
    assert before[1] == random.getstate()


@given(designs(), seeds)
def test_fast_paths_equal_the_plain_call_on_each_sample(design, seed):
    x, options = design
    result = rk.boot(np.mean, x, R=10, rng=seed, **options)
    close(result.t, [np.mean(result.sample(r)) for r in range(10)])
    close(rk.influence(result), rk.influence(rk.boot(plain(np.mean), x, R=2, **options)), 1e-9)


@given(st.integers(3, 300))
def test_dropped_replicates_are_noted_and_warned_of_once_at_the_users_line(lost):
    t = np.random.default_rng(lost).normal(size=1000)
    t[:lost] = np.nan
    with warnings.catch_warnings(record=True, action="always") as caught:
        table = rk.boot_ci(rk.BootResult.from_replicates(0.0, t))
    assert [(w.category, w.filename) for w in caught] == [(rk.ResampleWarning, __file__)]
    assert all(i.n_used == 1000 - lost and noted(i, f"{lost} of 1,000") for i in table)


@pytest.mark.parametrize(("statistic", "R"), [(np.mean, 9999), (lambda x: x[0], 300)])
def test_memory_does_not_grow_with_r_times_n(statistic, R):
    x = lognormal(200_000)
    rk.boot(statistic, x, R=10)
    tracemalloc.start()
    rk.boot(statistic, x, R=R, rng=1)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 100 * 2**20  # An index array would take 460 MiB, or 15 GiB.
