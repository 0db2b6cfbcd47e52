"""Groups are picked by their values, in whatever type those come."""

import datetime as dt

import numpy as np
import pandas as pd
import polars as pl
import pytest

import resamplekit as rk
from tests.helpers import close

Y = np.array([1.0, 10, 3, 14])  # The groups' means are 2 and 12.
DAYS = pd.to_datetime(["2020-01-01", "2020-02-01"] * 2)
TIMES = pd.to_datetime(["2020-01-01 06:00:00.0", "2020-01-01 07:00:01.5"] * 2)
ZONED = TIMES.tz_localize("Europe/Paris")
LAGS = pd.to_timedelta(["1D", "36h"] * 2)
PAIRS = [("a", 1), ("b", 2)] * 2


def run(by, statistic=np.mean):
    return rk.boot(statistic, Y, 5, rng=1, by=by, strata=[0, 1, 0, 1])


def forms(index):
    """Columns that hold these values."""
    series = pd.Series(index)
    in_units = [series.dt.as_unit(unit) for unit in ("ms", "ns")]
    python = index.to_pytimedelta() if index.dtype.kind == "m" else index.to_pydatetime()
    held = [series.astype("category"), series.to_numpy(), list(index), list(python)]
    return [series, *in_units, *held, pl.Series(list(python))]


def types(value):
    """The same value in its usual types."""
    if isinstance(value, pd.Timedelta):
        return [value, value.to_pytimedelta(), value.to_numpy(), value.to_numpy().astype("m8[h]")]
    same = [value, value.to_pydatetime(), value.to_numpy(), value.as_unit("ns").to_numpy()]
    if value.tz is not None:
        return [*same, value.tz_convert("America/New_York")]
    if value == value.normalize():
        return [*same, value.date(), np.datetime64(value.date()), str(value.date())]
    return [*same, str(value)]


def check(by, key):
    result = run(by)
    assert result[key].t0 == 2
    close(result.contrasts(reference=key).t0, [10])


@pytest.mark.parametrize(
    "index", [DAYS, TIMES, ZONED, LAGS], ids=["days", "times", "zoned", "lags"]
)
def test_dates_and_durations_in_every_container_and_type(index):
    for by in forms(index):
        for key in types(index[0]):
            check(by, key)
        assert run(by)[index[1]].t0 == 12


@pytest.mark.parametrize(
    ("by", "keys"),
    [
        (pd.Series(DAYS.date), [dt.date(2020, 1, 1), DAYS[0]]),
        (pl.Series(list(DAYS.date)), [dt.date(2020, 1, 1), DAYS[0]]),
        (DAYS.to_numpy().astype("M8[M]"), [np.datetime64("2020-01")]),
        (
            pd.Series(DAYS.to_period("M")),
            [pd.Period("2020-01"), np.datetime64("2020-01"), "2020-01"],
        ),
        (pd.cut([1, 5] * 2, [0, 2.5, 6]), [pd.Interval(0, 2.5), pd.Interval(0.0, 2.5)]),
        (pd.cut([1, 5] * 2, [0, 2, 6], right=False), [pd.Interval(0.0, 2.0, "left")]),
        (pd.Series(PAIRS), [("a", 1), (np.str_("a"), np.int64(1)), "('a', 1)"]),
        (PAIRS, [("a", 1)]),
        (pd.MultiIndex.from_tuples(PAIRS), [("a", 1)]),
        (list(zip(np.array(["a", "b"] * 2), np.array([1, 2] * 2), strict=True)), [("a", 1)]),
        (pl.Series([[1, 2], [3, 4]] * 2), [(1, 2)]),
        (pl.Series([{"arm": "a", "dose": 1}, {"arm": "b", "dose": 2}] * 2), [("a", 1)]),
        (np.array([5.0, 7.0] * 2), [5, 5.0, np.float32(5)]),
        (pl.Series(np.float32([0.1, 0.2] * 2)), [0.1, np.float32(0.1), float(np.float32(0.1))]),
    ],
)
def test_other_labels(by, keys):
    for key in keys:
        check(by, key)


@pytest.mark.parametrize(
    ("by", "names"),
    [
        (pd.Series(LAGS), ("1 days", "36 hours")),
        (pl.Series(list(LAGS.to_pytimedelta())), ("1 days", "36 hours")),
        (pd.to_timedelta([0, 7] * 2, unit="D"), ("0 days", "7 days")),
        (pd.to_timedelta([-1, 1] * 2, unit="D"), ("-1 days", "1 days")),
        (np.array([0, 90] * 2, "m8[s]"), ("0 seconds", "90 seconds")),
        (np.array([24, 48] * 2, "m8[h]"), ("24 hours", "48 hours")),
        (pd.Series(DAYS), ("2020-01-01", "2020-02-01")),
        (pd.Series(TIMES), ("2020-01-01T06:00", "2020-01-01T07:00:01.500")),
        (pd.Series(ZONED), ("2020-01-01 06:00:00+01:00", "2020-01-01 07:00:01.500000+01:00")),
        (pd.Series(PAIRS), ("('a', 1)", "('b', 2)")),
    ],
)
def test_names(by, names):
    assert run(by).names == names


def test_negative_durations():
    by = pd.to_timedelta(["-36h", "1D"] * 2)
    for key in types(by[0]):
        check(by, key)


def test_released_keys_still_select():
    result = run(pd.Series(LAGS), {"mean": np.mean, "max": np.max})
    day, longer = "86400000000 microseconds", "129600000000 microseconds"
    assert result[f"{day}[max]"].t0 == 3
    assert result.contrasts(reference=day)[f"{longer} - {day}[mean]"].t0 == 10


def test_stems_lists_intervals_maps_and_files(tmp_path):
    close(run(DAYS, {"mean": np.mean, "max": np.max})[DAYS[0]].t0, [2, 3])
    result = run(DAYS)
    close(result[[DAYS[1], DAYS[0]]].t0, [12, 2])
    assert rk.ci.percentile(result)[DAYS[1]].estimate == 12
    assert result.map(lambda t: t[DAYS[1]] - t[0]).t0 == 10
    result.save(tmp_path / "result")
    assert rk.load(tmp_path / "result")[DAYS[1]].t0 == 12


def test_several_columns():
    data = pd.DataFrame({"y": Y, "day": DAYS.sort_values(), "lag": LAGS})
    result = rk.boot(np.mean, data, 5, rng=1, columns="y", by=["day", "lag"])
    assert result[DAYS[1], LAGS[0]].t0 == 3
    close(result.contrasts(reference=(DAYS[0], LAGS[0])).t0, [9, 2, 13])
    close(result.contrasts(reference=LAGS[0]).t0, [9, 11])


@pytest.mark.parametrize(
    ("by", "key"),
    [
        (DAYS, DAYS[0] + pd.Timedelta(1, "ns")),
        (ZONED, pd.Timestamp("2020-01-01 05:00")),  # Without a zone, it may be local time or UTC.
        (LAGS, np.timedelta64(1, "ns")),  # To NumPy that is an integer, but it is no position.
        (["2020-13-45", "b"] * 2, DAYS[0]),
        (["1 days", "24 hours"] * 2, dt.timedelta(1)),
    ],
)
def test_another_value_is_refused(by, key):
    with pytest.raises(KeyError, match="There is no output"):
        run(by)[key]
    with pytest.raises(KeyError, match="is not among"):
        run(by).contrasts(reference=key)
