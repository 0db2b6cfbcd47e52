"""Files that the second release wrote open whole. See tests/fixtures/version_2/make.py."""

import json
import runpy

import numpy as np
import pandas as pd
import pytest

import resamplekit as rk
from tests.helpers import FIXTURES, close

FOLDER = FIXTURES / "version_2"
MAKER = runpy.run_path(str(FOLDER / "make.py"))
RELEASED = json.loads((FOLDER / "released.json").read_text())
ROWS = MAKER["ROWS"]


@pytest.fixture(params=["as released", "saved again"])
def load(request, tmp_path):
    def load(name, *code):
        path = FOLDER / f"{name}.npz"
        if request.param == "saved again":
            result = rk.load(path)
            path = tmp_path / "again.npz"
            result.save(path)
        return rk.load(path, *code)

    return load


@pytest.mark.parametrize("name", RELEASED)
def test_names_limits_and_refusals_are_those_of_the_release(load, name):
    released = RELEASED[name]
    found = MAKER["answers"](load(name))
    assert found["names"] == released["names"]
    close(found["se"], released["se"])
    for method, limits in released["limits"].items():
        if limits is None:
            assert found["limits"][method] is None, method
        else:
            np.testing.assert_allclose(found["limits"][method], limits, 1e-9, err_msg=method)


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("schemes/blocks", "stationary"),
        ("schemes/survey", "Rao"),
        ("schemes/replicate-weights", "Fay"),
        ("schemes/poisson", "Poisson"),
        ("schemes/own", "DoubleOrNothing()"),
        ("models/wild", "Liu"),
        ("models/logit", "parametric"),
    ],
)
def test_the_methods_text_still_says_what_was_done(load, name, words):
    assert words in rk.report.methods_text(rk.ci.normal(load(name)))


@pytest.mark.parametrize("name", MAKER["REDRAWN"])
def test_a_reattached_run_goes_on_drawing(load, name):
    call = MAKER["REDRAWN"][name]
    longer = rk.extend(load(name, *call.args), by=11)
    close(longer.t, call(R=MAKER["R"] + 11).t)


def test_saved_contrasts_go_on_drawing(load):
    call = MAKER["REDRAWN"]["statistics/groups"]
    longer = rk.extend(load("statistics/contrasts", *call.args), by=11)
    close(longer.t, call(R=MAKER["R"] + 11).contrasts("ratio", reference="old").t)


def test_loaded_groups_can_be_contrasted(load):
    contrasts = load("statistics/groups").contrasts("ratio", reference="old")
    released = RELEASED["statistics/contrasts"]
    assert list(contrasts.names) == released["names"]
    close(MAKER["limits"]("bca", contrasts), released["limits"]["bca"])


@pytest.mark.parametrize("name", ["dates", "durations"])
def test_groups_of_times_are_still_known_by_their_saved_names(load, name):
    first = RELEASED[f"statistics/{name}"]["names"][0]
    contrast = load(f"statistics/{name}").contrasts(reference=first)
    close(contrast.t0, ROWS.y[1::2].mean() - ROWS.y[::2].mean())


@pytest.mark.parametrize(
    ("name", "reference"),
    [("dates", pd.Timestamp("2024-01-01")), ("durations", pd.Timedelta(days=1))],
)
def test_loaded_times_can_be_the_reference(load, name, reference):
    contrast = load(f"statistics/{name}").contrasts(reference=reference)
    close(contrast.t0, ROWS.y[1::2].mean() - ROWS.y[::2].mean())


@pytest.mark.parametrize("name", MAKER["CHECKPOINTS"])
def test_a_checkpoint_resumes_without_redoing_its_work(tmp_path, name):
    with np.load(FOLDER / MAKER["checkpoint_file"](name)) as stored:
        arrays = dict(stored)
    # Too small a change to be refused. A replicate that was done again would lose it.
    arrays["replicates"] *= 1 + 2.0**-44
    path = tmp_path / "run.npz"
    np.savez(path, **arrays)
    call = MAKER["call_of"](name)
    count = MAKER["STORED"]
    for R in (count, count + 4, count + 4):  # As left; with more to do; as rewritten today.
        result = call(R=R, rng=None, checkpoint=path)
        assert result.seed == 7
        np.testing.assert_array_equal(result.t[:count].reshape(count, -1), arrays["replicates"])
    close(result.t, call(R=count + 4).t, 1e-6)
