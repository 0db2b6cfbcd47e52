import numpy as np

import resamplekit as rk
from resamplekit.ci import normal
from resamplekit.report import table
from tests.report.results import TRIAL, by


def test_subgroups_by_arms_also_from_a_file(tmp_path):
    by("sex", "arm").save(tmp_path / "run.npz")
    for result in by("sex", "arm"), rk.load(tmp_path / "run.npz"):
        gaps = normal(result.contrasts())
        frame = table([normal(result), gaps[["F, c - F, t", "M, c - M, t"]]]).to_frame()
        assert (list(frame.index), list(frame)) == (["F", "M"], ["c", "t", "c - t"])
        assert frame.loc["M", "c - t"] == f"{gaps['M, c - M, t']}".replace("95% CI ", "")
        assert table([normal(result), gaps]).to_frame().shape == (10, 1)  # None is dropped.


def test_a_label_stands_for_the_group_that_was_picked():
    interval = normal(by("arm", statistic={"mean": np.mean, "sd": np.std}))
    frame = table({"Control": interval["c"], "Treated": interval["t"]}).to_frame()
    assert frame.equals(table(interval).to_frame().set_axis(["Control", "Treated"]))


def test_a_row_takes_arms_and_their_contrast():
    arms = by("arm")
    rows, test = {"All": [normal(arms), normal(arms.contrasts())]}, rk.boot_test(arms.contrasts())
    assert list(table(rows, tests={"All": test}).to_frame()) == ["c", "t", "c - t", "p (c - t)"]


def test_a_comma_in_a_label_makes_no_grid():
    places = np.where(TRIAL["sex"] == "F", "Paris, France", "Lyon, France")
    result = rk.boot(np.mean, TRIAL["y"], 99, by=places, rng=1)
    assert list(table(normal(result)).to_frame().index) == ["Lyon, France", "Paris, France"]
