"""Several columns in clusters=."""

import warnings
from itertools import permutations

import numpy as np
import pandas as pd
import polars as pl
import pytest

import resamplekit as rk
from tests.helpers import close, lognormal

ROW = np.arange(288)
COLUMNS = {
    "y": lognormal(288),
    "event": ROW % 2,
    "district": ROW // 24,
    "school": [f"school {j}" for j in ROW // 12],
    "school id": ROW // 12,
    "class": ROW // 4,
    "class number": ROW // 4 % 3,
    "pupil": ROW // 2,
    "country": 0 * ROW,
    "arm": ROW // 12 % 2,
}
DATA = pd.DataFrame(COLUMNS)


def run(clusters, data=DATA, **more):
    return rk.boot(rk.stats.mean, data, 19, rng=1, columns="y", clusters=clusters, **more)


@pytest.mark.parametrize(
    "data",
    [DATA, pl.DataFrame(COLUMNS), COLUMNS, DATA.astype({"school": "category", "class": "Int64"})],
)
@pytest.mark.parametrize("clusters", [["school", "class"], ("class", "school")])
def test_classes_within_schools_warn_and_keep_their_reading(data, clusters):
    message = '"school" holds "class": the 72 .* in the 24 .* Pass clusters="school"'
    with pytest.warns(rk.ResampleWarning, match=message):
        result = run(clusters, data)
    close(result.t, run("class").t)
    assert any("holds" in note for note in rk.ci.percentile(result).notes)


@pytest.mark.parametrize(
    ("names", "outer"),
    [
        (["district", "school", "class"], "district"),
        (["district", "school", "class number"], "district"),
        (["school", "class number", "pupil"], "school"),
        (["country", "school", "class"], "school"),
    ],
)
def test_the_outermost_column_is_named_in_any_order(names, outer):
    for clusters in permutations(names):
        with pytest.warns(rk.ResampleWarning, match=f'Pass clusters="{outer}"'):
            run(list(clusters))


def test_nesting_inside_strata_still_warns():
    with pytest.warns(rk.ResampleWarning, match='Pass clusters="school"'):
        run(["arm", "school", "class"], strata="arm")


NESTED = {"clusters": ["school", "class"]}
ARMS = tuple(rows for _, rows in DATA.groupby("arm"))
ENTRY_POINTS = {
    "samples": lambda: rk.boot(
        lambda a, b: a.y.mean() - b.y.mean(), ARMS, 9, paired=False, **NESTED
    ),
    "poisson": lambda: run(scheme=rk.schemes.Poisson(), **NESTED),
    "survey": lambda: run(scheme=rk.schemes.Survey(), strata="arm", **NESTED),
    "jackknife": lambda: rk.jackknife(lambda d: d.y.mean(), DATA, **NESTED),
    "resamples": lambda: rk.resamples(DATA, 9, **NESTED),
    "permutation": lambda: rk.permutation_test(
        lambda a, b: a.y.mean() - b.y.mean(), ARMS, R=9, paired=False, **NESTED
    ),
    "validate": lambda: rk.models.validate(
        lambda d: d.y.mean(), lambda m, d: ((d.y - m) ** 2).mean(), DATA, R=9, **NESTED
    ),
}


@pytest.mark.parametrize("name", ENTRY_POINTS)
def test_every_entry_point_warns(name):
    with pytest.warns(rk.ResampleWarning, match='Pass clusters="school"'):
        ENTRY_POINTS[name]()


@pytest.mark.parametrize(
    ("clusters", "strata"),
    [
        (["school"], None),
        (["school", "school id"], None),
        (["country", "school"], None),
        (["arm", "school"], "arm"),
        (["school", "arm"], DATA["arm"].to_numpy()),
        (["district", "pupil"], "district"),
        (["arm", "pupil"], ["arm", "district"]),
    ],
)
def test_a_column_that_adds_no_level_is_not_mentioned(clusters, strata):
    assert "clusters=" not in repr(run(clusters, strata=strata))


def test_repeated_ids_do_not_warn_but_the_printout_says_what_is_drawn():
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        result = run(["school", "class number"])
    close(result.t, run("class").t)
    text = " ".join(repr(result).split())
    assert '72 combinations of "school" and "class number"' in text
    assert 'clusters="school"' in text


@pytest.mark.parametrize("columns", ["y", None])
def test_repeated_ids_warn_where_the_data_show_that_schools_matter(columns):
    data = DATA.assign(y=DATA.y + 2 * lognormal(24, 1)[DATA["school id"]])
    statistic = np.mean if columns else lambda d: d.y.mean()
    with pytest.warns(rk.ResampleWarning, match='are correlated.* Pass clusters="school"'):
        rk.boot(statistic, data, 19, columns=columns, clusters=["class number", "school"])


def test_a_correlated_column_that_is_not_analysed_is_no_cause():
    data = DATA.assign(income=DATA.y + 2 * lognormal(24, 1)[DATA["school id"]])
    with warnings.catch_warnings(action="error"):
        run(["school", "class number"], data)
        run(["school", "class number"], by=(ROW // 12 + ROW // 144 * (ROW % 2)) % 3)
        rk.boot(lambda d: d.y.mean(), DATA, 19, clusters=["school", "class number"])
