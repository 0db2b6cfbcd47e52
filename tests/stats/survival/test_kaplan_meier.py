import json
from functools import partial

import numpy as np
import pandas as pd
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import resamplekit as rk
from resamplekit.metrics import concordance
from resamplekit.stats import median_survival, rmst, survival
from tests.helpers import ROOT, check_jackknife, close

CASES = json.loads((ROOT / "tests/fixtures/r/survival.json").read_text())
TIME, EVENT = np.arange(1, 11), np.arange(10) < 6
rng = np.random.default_rng(0)
TRIAL = pd.DataFrame(
    {"time": rng.exponential(size=80), "event": rng.random(80) < 0.7, "arm": ["a", "b"] * 40}
)
ARMS = {"columns": ["time", "event"], "by": "arm", "strata": "arm", "rng": 1, "R": 999}
quiet = pytest.mark.filterwarnings("ignore::resamplekit.ResampleWarning")


@pytest.mark.parametrize("name", CASES)
def test_values_agree_with_r(name):
    case = CASES[name]
    rows, w = (case["time"], case["event"]), {"sample_weight": case["w"]}
    close(survival(*rows, at=case["at"], **w), case["survival"])
    close(rmst(*rows, tau=case["tau"], **w), case["rmst"])
    close(median_survival(*rows, **w), case["median"] or np.inf)
    close(concordance(*rows, case["risk"], **w), case["concordance"])


ROW = st.tuples(st.integers(0, 5), st.booleans(), st.integers(0, 3), st.sampled_from([0.3, 1, 2.5]))


@settings(max_examples=200, derandomize=True, deadline=None)
@given(st.lists(ROW, min_size=3, max_size=9))
def test_closed_form_jackknives_equal_deletion(rows):
    time, event, risk, w = zip(*rows, strict=True)
    counts = np.array([np.ones(len(w), int), np.arange(len(w)) % 3])
    options = {"extend": True, "sample_weight": w}
    check_jackknife(survival.bind_kernel(time, event, at=[0, 2, 6], **options), counts)
    check_jackknife(rmst.bind_kernel(time, event, tau=[2.5, 6], **options), counts)
    check_jackknife(median_survival.bind_kernel(time, event, sample_weight=w), counts)
    check_jackknife(median_survival.bind_kernel(time, event), counts)
    check_jackknife(concordance.bind_kernel(time, event, risk, sample_weight=w), counts)


@pytest.mark.parametrize(
    ("time", "event", "message"),
    [
        ([1, 2], [1, 2], "status == 2"),
        ([1, 2], ["dead", "alive"], "Say which value"),
        ([1, 2], [1, None], "missing"),
        ([1, np.nan], [1, 0], "missing"),
        ([-1, 2], [1, 0], "negative"),
        (np.array([1, 2], "m8[D]"), [1, 0], "Choose a unit"),
    ],
)
def test_bad_rows_are_refused(time, event, message):
    with pytest.raises((ValueError, TypeError), match=message):
        median_survival(time, event)


@pytest.mark.parametrize("at", [-1, np.nan, [], [[1]], "1", [1, 1]])
def test_bad_times_are_refused(at):
    with pytest.raises(ValueError, match=r"^at "):
        survival(TIME, EVENT, at=at)


@pytest.mark.parametrize("dtype", ["boolean", "Int64", "category", float, object])
def test_event_types(dtype):
    assert median_survival(TIME, pd.Series(EVENT).astype(dtype)) == 5.5


@quiet
def test_a_median_that_resamples_do_not_reach():
    result = rk.boot(median_survival, (TIME, EVENT), R=999, rng=1)
    for method in (rk.ci.auto, rk.ci.percentile, rk.ci.bca):
        interval = method(result)
        assert (interval.estimate, interval.high, interval.n_used) == (5.5, np.inf, 999)
        assert 1 <= interval.low < 5.5


def test_a_median_that_the_data_do_not_reach_has_a_lower_limit():
    with pytest.warns(rk.ResampleWarning, match="not reached"):
        interval = rk.ci.auto(rk.boot(median_survival, (TIME, TIME < 5), R=999, rng=1))
    assert interval.low < interval.estimate == interval.high == np.inf
    assert "extreme" not in str(interval)


@quiet
def test_two_unreached_medians_count_against_both_limits(tmp_path):
    data = {"time": [*TIME, *TIME + 0.5], "event": [*EVENT] * 2, "arm": ["a"] * 10 + ["b"] * 10}
    effect = rk.boot(median_survival, data, **ARMS).contrasts()
    t = effect.t[:, 0]
    low, high = (np.sort(np.where(np.isnan(t), end, t)) for end in (-np.inf, np.inf))
    effect.save(tmp_path / "effect.npz")
    for result in (effect, rk.load(tmp_path / "effect.npz")):
        with pytest.warns(
            rk.ResampleWarning, match=f"In {np.isnan(t).sum()} of 999 .* both limits"
        ):
            interval = rk.ci.percentile(result, 0.5)
        close(np.ravel(tuple(interval)), [low[249], high[749]])
        assert "dropped" not in rk.report.methods_text(interval)
    assert np.ravel(tuple(rk.ci.auto(effect))).tolist() == [-np.inf, np.inf]
    assert rk.boot_test(effect).pvalue[0] > 0.5


@quiet
@pytest.mark.parametrize(("f", "name"), [(rmst, "tau"), (survival, "at")])
def test_past_the_last_follow_up(f, name):
    with pytest.raises(ValueError, match="past the last follow-up, which is censored at 10"):
        f(TIME, EVENT, **{name: 11})
    close(f(TIME, TIME > 0, **{name: 11}), 5.5 * (f is rmst))
    result = rk.boot(f, (TIME, EVENT), R=99, rng=1, kwargs={name: 10})
    samples = [result.sample(r) for r in range(99)]
    close(result.t, [f(*rows, **{name: 10}, extend=True) for rows in samples])
    assert f"In {sum(6 < time.max() < 10 for time, _ in samples)} resamples" in str(result)


@quiet
def test_fractional_replicate_weights():
    rows, weights = (TRIAL.time, TRIAL.event), 1 + np.arange(80) % 3
    for f in (partial(rmst, tau=1), median_survival):
        scheme = rk.schemes.Bayesian()
        result = rk.boot(f, rows, R=3, rng=1, scheme=scheme, sample_weight=weights)
        plain = rk.boot(f, rows, R=3, rng=1, scheme=scheme)
        close(result.t[2], f(*rows, sample_weight=plain.sample(2)[-1] * weights))


def test_a_difference_in_rmst_by_groups_and_by_samples():
    f = partial(rmst, tau=1)
    effect = rk.boot(f, pl.DataFrame(TRIAL.to_dict("list")), **ARMS).contrasts()
    assert rk.ci.auto(effect).methods == ("studentized",)
    samples = tuple(rows[["time", "event"]] for _, rows in TRIAL.groupby("arm"))
    test = rk.permutation_test(rk.stats.contrast(f), samples, R=99, paired=False, rng=1)
    close(test.statistic, effect.t0[0])
    short = pd.DataFrame({"time": [0.1, 0.2, 0.3], "event": [1, 1, 0]})
    with pytest.raises(ValueError, match="past the last"):
        rk.permutation_test(rk.stats.contrast(f), (short, samples[1]), R=99, paired=False, rng=1)


@pytest.mark.usefixtures("figures")
def test_curves_by_group_have_bands_without_a_warning():
    grid = [0, 0.25, 0.5, 1]
    curves = rk.boot(survival, TRIAL, kwargs={"at": grid}, **ARMS | {"R": 4999})
    assert curves.names[:2] == ("a[0]", "a[0.25]")
    lines = rk.plot.band(curves, x=grid).axes[0].lines
    close([line.get_ydata() for line in lines], curves.t0)


def test_an_unreached_median_stays_one_through_map():
    time = 1000.0 * np.arange(1, 21)
    result = rk.boot(rk.stats.median_survival, (time, time <= 9000), 999, rng=1)
    own, halved = rk.ci.percentile(result), rk.ci.percentile(result.map(lambda v: v / 2))
    assert (halved.low, halved.high) == (own.low / 2, np.inf)
    assert halved.notes == own.notes
    assert ".000" not in f"{own}"
