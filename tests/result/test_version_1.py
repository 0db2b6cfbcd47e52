"""Files that the first release wrote open whole. See tests/fixtures/version_1/make.py."""

import json
import runpy
import shutil
from pathlib import Path

import numpy as np
import pytest

import resamplekit as rk

pytestmark = pytest.mark.filterwarnings("ignore::resamplekit.ResampleWarning")
FIXTURES = Path(__file__).parents[1] / "fixtures/version_1"
MAKER = runpy.run_path(str(FIXTURES / "make.py"))
RELEASED = json.loads((FIXTURES / "released.json").read_text())
RESULTS = [name.removeprefix("result-") for name in RELEASED if name.startswith("result-")]
X = MAKER["X"]


@pytest.fixture(params=["as released", "saved again"])
def load(request, tmp_path):
    def load(name, *code):
        path = FIXTURES / f"result-{name}-v1.npz"
        if request.param == "saved again":
            rk.load(path).save(path := tmp_path / f"{name}.npz")
        return rk.load(path, *code)

    return load


@pytest.mark.parametrize("name", RESULTS)
def test_limits_and_refusals_are_those_of_the_release(load, name):
    result, released = load(name), RELEASED[f"result-{name}"]
    with np.load(FIXTURES / f"result-{name}-v1.npz") as stored:
        np.testing.assert_array_equal(result.t, stored["t"])
    for method, numbers in MAKER["intervals"](result).items():
        assert (numbers is None) == (released[method] is None), method
        np.testing.assert_allclose(numbers or [], released[method] or [], 1e-9, err_msg=method)


@pytest.mark.parametrize(
    ("name", "method", "words"),
    [
        ("wild", "percentile", "Liu"),
        ("blocks", "percentile", "circular"),
        ("bayesian", "hdi", "credible"),
        ("parametric", "basic", "parametric"),
        ("own", "normal", "Rows()"),
        ("own-posterior", "percentile", "credible"),
        ("clusters", "bca", "clusters"),
        ("grouped", "bca", "grouped jackknife"),
    ],
)
def test_the_methods_text_still_says_what_was_done(load, name, method, words):
    assert words in rk.report.methods_text(getattr(rk.ci, method)(load(name)))


@pytest.mark.parametrize("name", ["blocks", "bayesian", "clusters"])
def test_a_built_in_scheme_goes_on_drawing(load, name):
    options = {
        "blocks": {"scheme": rk.schemes.CircularBlock(3)},
        "bayesian": {"scheme": rk.schemes.Bayesian()},
        "clusters": {"clusters": np.arange(12) // 2, "sample_weight": 1 + np.arange(12) % 3},
    }[name]
    longer = rk.extend(load(name, rk.stats.mean, X), by=21)
    np.testing.assert_allclose(longer.t, rk.boot(rk.stats.mean, X, 120, rng=7, **options).t)


@pytest.mark.parametrize("name", MAKER["CHECKPOINTS"])
def test_a_checkpoint_resumes_without_redoing_its_work(tmp_path, name):
    path = shutil.copy(FIXTURES / f"checkpoint-{name}-v1.npz", tmp_path)
    scheme, calls = MAKER["CHECKPOINTS"][name], []

    def mean(x):
        calls.append(1)
        return x.mean()

    for R in (60, 70, 70):  # As it was left; with more to do; as this release rewrote it.
        calls.clear()
        result = rk.boot(mean, X, R, scheme=scheme, checkpoint=path)
        assert result.seed == 7
        assert result.t[:60].tolist() == RELEASED[f"checkpoint-{name}"]
        assert 0 < len(calls) < 25
    np.testing.assert_allclose(result.t, rk.boot(mean, X, 70, rng=7, scheme=scheme).t)
