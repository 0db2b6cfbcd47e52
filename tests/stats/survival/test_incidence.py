from functools import partial

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import resamplekit as rk
from resamplekit.stats import cumulative_incidence, median_survival, rmst, survival
from tests.helpers import check_kernel, close, fixture, noted

CASES = fixture("competing_risks")
LATE = pd.DataFrame({key: CASES["late"][key] for key in ("time", "status", "entry")})
ROW = st.tuples(st.integers(1, 4), st.integers(0, 2), st.integers(0, 3), st.sampled_from([0.3, 1]))


@pytest.mark.parametrize("name", CASES)
def test_values_agree_with_r(name):
    case = {key: np.array(value) for key, value in CASES[name].items()}
    time, status, entry = case["time"], case["status"], case["entry"]
    w = {"sample_weight": case["w"]}
    ours = [cumulative_incidence(time, status, entry, cause=c, at=case["at"], **w) for c in (1, 2)]
    close(ours, case["incidence"])
    close(survival(time, status > 0, entry, at=case["at"], **w), case["survival"])
    close(rmst(time, status > 0, entry, tau=6, **w), case["rmst"])
    close(median_survival(time, status > 0, entry, **w), case["median"])


def test_it_agrees_with_cmprsk():
    case = CASES["ties"]
    rows = case["time"], case["status"]
    close([cumulative_incidence(*rows, cause=c, at=case["at"]) for c in (1, 2)], case["cmprsk"])


def by_definition(time, status, entry, sample_weight, at=(2, 5)):
    free, incidence, curve = 1.0, 0.0, {}
    for t in range(1, max(at) + 1):
        at_risk = sample_weight[(entry < t) & (t <= time)].sum()
        if at_risk:
            incidence += free * sample_weight[(time == t) & (status == 1)].sum() / at_risk
            free *= 1 - sample_weight[(time == t) & (status > 0)].sum() / at_risk
        curve[t] = incidence
    return [curve[t] for t in at]


@settings(max_examples=100)
@given(st.lists(ROW, min_size=3, max_size=9))
def test_each_replicate_follows_the_definition(rows):
    stay, status, entry, w = map(np.array, zip(*rows, strict=True))
    data = (entry + stay, status, entry)
    options = {"cause": 1, "at": [2, 5], "extend": True}
    check_kernel(cumulative_incidence, data, by_definition, weights=w, closed_form=False, **options)
    both = sum(cumulative_incidence(*data, **options | {"cause": c}) for c in (1, 2))
    close(both, 1 - survival(data[0], status > 0, entry, at=[2, 5], extend=True))


def test_a_row_that_enters_at_an_event_is_not_at_risk_for_it():
    assert survival([0.3, 1, 1], [1, 0, 0], [0, 0, 0.3], at=0.5) == 0.5
    assert survival([0.1 + 0.2, 1, 1], [1, 0, 0], [0, 0, 0.3], at=0.5) == 0.5
    assert survival([0.3, 1, 1], [1, 0, 0], np.float32([0, 0, 0.3]), at=0.5) == 0.5
    assert survival([0.7, 1, 1], [1, 0, 0], np.float32([0, 0, 0.7]), at=0.8) == 0.5


@pytest.mark.parametrize(
    ("arguments", "cause", "message"),
    [
        (([1, 2], [1, 2], [0, 2]), 1, "In 1 of 2 rows, entry is not before time"),
        (([1, 2], [1, 2], [0, None]), 1, "entry has 1 missing"),
        (([1, 2], ["relapse", "alive"]), 1, "Recode it"),
        (([1, 2], [1, -1]), 1, "0 if censored"),
        (([1, 2], [1, 2]), 0, "A status of 0 is censoring"),
        (([1, 2], [1, 2]), [1, 2], "For several causes"),
    ],
)
def test_bad_rows_are_refused(arguments, cause, message):
    with pytest.raises(ValueError, match=message):
        cumulative_incidence(*arguments, cause=cause, at=1)


def test_a_cause_that_no_row_has_warns():
    with pytest.warns(rk.ResampleWarning, match="No row has the status cause=3"):
        assert cumulative_incidence([1, 2], [1, 2], cause=3, at=2) == 0


THIN = ([1, 9, *range(3, 23)], [1, 0, *[1, 0] * 10], [0, 0, *[2] * 20])


@pytest.mark.parametrize(
    "statistic",
    [
        partial(survival, at=[0.5, 8]),
        partial(rmst, tau=8),
        partial(cumulative_incidence, cause=1, at=8),
        median_survival,
    ],
)
def test_a_thin_early_risk_set_gets_a_serious_note(statistic):
    with pytest.warns(rk.ResampleWarning, match="event at time 1 has a risk set of only 2"):
        rk.boot(statistic, THIN, R=99, rng=1)


def test_a_gap_in_the_risk_set_gets_a_serious_note():
    time = [*[1] * 8, *range(3, 23)]
    data = (time, [0] * 8 + [1] * 20, [0] * 8 + [2] * 20)
    with pytest.warns(rk.ResampleWarning, match="all who were at risk have left by time 1"):
        rk.boot(partial(survival, at=8), data, R=99, rng=1)


@pytest.mark.filterwarnings("error")
def test_sound_delayed_entry_gets_none():
    rk.boot(partial(survival, at=0.5), THIN, R=99, rng=1)
    rk.boot(partial(survival, at=8), THIN, R=99, rng=1, counts=[50] * 22)
    result = rk.boot(partial(cumulative_incidence, cause=1, at=4), LATE, columns=[*LATE], rng=1)
    assert not noted(rk.ci.auto(result), "delayed entry")


def test_the_jackknife_allows_for_delayed_entry():
    data = (LATE.time.to_numpy(), LATE.status.to_numpy() > 0, LATE.entry.to_numpy())
    ours = rk.jackknife(partial(survival, at=4), data).influence
    plainly = rk.jackknife(lambda *d: survival(*d, at=4), data, paired=True, vectorized=False)
    close(ours, plainly.influence)


@pytest.mark.usefixtures("figures")
def test_groups_are_drawn_in_steps_and_compared():
    arm = np.arange(60) % 2
    grid = {"cause": 1, "at": [1, 2, 3, 4, 5]}
    result = rk.boot(cumulative_incidence, LATE, 999, columns=[*LATE], by=arm, kwargs=grid, rng=1)
    (axes,) = rk.plot.band(result).axes
    assert [line.get_drawstyle() for line in axes.lines] == ["steps-post"] * 2
    assert axes.get_ylabel() == "Cumulative incidence"
    (axes,) = rk.plot.band(result.contrasts()).axes
    assert axes.get_ylabel() == "Difference in cumulative incidence"
    assert axes.get_ylim()[0] < -0.1
