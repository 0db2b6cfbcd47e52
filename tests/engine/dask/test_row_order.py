"""Without clusters, rows are drawn by position, which a shuffle does not fix."""

import dask.dataframe as dd
import numpy as np
import pandas as pd
import pytest

import resamplekit as rk
from resamplekit.result import run_of
from tests.engine.dask.frames import boot
from tests.helpers import close

ROWS = pd.DataFrame({"row": range(60), "key": np.arange(60) % 7, "x": np.sqrt(np.arange(60))})
KEYS = pd.DataFrame({"key": range(7), "z": 1.0})
FRAME = dd.from_pandas(ROWS, npartitions=3)


def merged():
    return FRAME.merge(dd.from_pandas(KEYS, npartitions=3), on="key")


SHUFFLED = {
    "merge": merged,
    "set_index": lambda: FRAME.set_index("key"),
    "sort_values": lambda: FRAME.sort_values("key"),
    "shuffle, then filter": lambda: FRAME.shuffle("key").query("x > 1"),
}
IN_ORDER = {
    "filter": lambda: FRAME[FRAME["x"] > 1].repartition(npartitions=2),
    "merge with pandas": lambda: FRAME.merge(KEYS, on="key"),
    "sorted index": lambda: FRAME.set_index("row", sorted=True),
    "shuffle by tasks": lambda: FRAME.shuffle("key", shuffle_method="tasks"),
    "a number from a shuffle": lambda: FRAME.assign(x=FRAME["x"] - merged()["z"].sum()),
    "persisted": lambda: merged().persist(),
}


@pytest.mark.parametrize("make", SHUFFLED.values(), ids=list(SHUFFLED))
def test_a_shuffled_frame_warns(make):
    with pytest.warns(rk.ResampleWarning, match="same seed may not reproduce.*clusters="):
        boot(np.mean, make(), columns="x")


@pytest.mark.parametrize("make", IN_ORDER.values(), ids=list(IN_ORDER))
def test_a_frame_in_a_fixed_order_does_not(make):
    frame = make()
    first, second = (boot(np.mean, frame, columns="x") for _ in range(2))
    assert not run_of(first).notes
    close(first.t, second.t)


def test_ids_cure_it():
    got = boot(np.mean, merged(), columns="x", clusters="row")
    assert not run_of(got).notes
    close(got.t, boot(np.mean, ROWS, columns="x", clusters="row").t)
