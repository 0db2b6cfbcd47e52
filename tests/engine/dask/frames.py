"""Rows cut into partitions, and the oracle: the Poisson run on the same rows in memory."""

from itertools import pairwise

import dask.dataframe as dd
import numpy as np
import pandas as pd

import resamplekit as rk
from resamplekit.result import run_of
from tests.helpers import close

N = 300


def make_rows():
    rng = np.random.default_rng(0)
    truth = rng.integers(0, 2, N)
    p = rng.random(N)
    return pd.DataFrame(
        {
            "x": rng.lognormal(size=N),
            "y": pd.array(rng.integers(1, 9, N), "Int64"),
            "far": 1e9 + rng.normal(size=N),
            "w": rng.random(N) * (rng.random(N) > 0.1),
            "arm": ["c"] * 40 + list(rng.choice(["b", "a"], N - 40)),
            "site": pd.Categorical(rng.choice(["z", "m"], N), ["z", "unused", "m"]),
            "day": pd.to_datetime("2020-01-01") + pd.to_timedelta(rng.integers(0, 3, N), "D"),
            "user": [f"u{i}" for i in rng.integers(0, 70, N)],
            "id": rng.integers(-9, 9, N),
            "truth": truth,
            "p": p,
            "guess": p > 0.5,
        }
    )


ROWS = make_rows()


def cut(rows=ROWS, at=(0, 1, 30, 30, 200)):
    return from_pieces([rows.iloc[a:b] for a, b in pairwise([0, *at, len(rows)])])


def from_pieces(pieces):
    return dd.from_map(lambda j: pieces[j], range(len(pieces)), meta=pieces[0].iloc[:0])


def boot(statistic, data, R=99, **more):
    return rk.boot(statistic, data, R, rng=1, scheme=rk.schemes.Poisson(), **more)


def check(statistic, frame, rows=ROWS, **more):
    got = boot(statistic, frame, **more)
    expected = boot(statistic, rows, **more)
    assert got.names == expected.names
    assert got.t.shape == expected.t.shape
    close(got.t0, expected.t0)
    close(got.t, expected.t)
    ours, theirs = run_of(got), run_of(expected)
    assert list(map(_rounded, ours.outputs.facts)) == list(map(_rounded, theirs.outputs.facts))
    assert ours.describe() == theirs.describe()
    assert set(ours.notes) == set(theirs.notes)
    return got, expected


def _rounded(facts):
    """A point's place on its curve is itself a sum."""
    point = facts._point
    if point is not None:
        point = point._replace(x=round(point.x, 9), cases=round(point.cases, 9))
        point = point._replace(baseline=point.baseline and round(point.baseline, 9))
    return vars(facts) | {"_point": point}
