import os
import tomllib
from fnmatch import fnmatch
from pathlib import Path

import pandas as pd
import pytest
from hypothesis import HealthCheck, settings
from matplotlib import pyplot

from tests.helpers import ROOT

settings.register_profile(
    "quick",
    derandomize=True,
    max_examples=30,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("quick")


def skip_if_left_out(error):
    """The sdist may not hold some data, for their licences. In a clone, a missing file is an error."""
    if not (ROOT / "PKG-INFO").exists() or error.filename is None:
        return
    settings = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))
    left_out = settings["tool"]["hatch"]["build"]["targets"]["sdist"]["exclude"]
    name = os.path.basename(error.filename)
    if any(fnmatch(name, Path(pattern).name) for pattern in left_out):
        pytest.skip(f"The sdist does not hold {name}.")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_call():
    try:
        return (yield)
    except FileNotFoundError as error:
        skip_if_left_out(error)
        raise


pytest_runtest_setup = pytest_runtest_call


@pytest.fixture
def asah():
    return pd.read_csv(ROOT / "docs/examples/asah.csv")


@pytest.fixture
def figures():
    pyplot.switch_backend("Agg")
    yield
    pyplot.close("all")
