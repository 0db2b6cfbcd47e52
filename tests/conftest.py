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


@pytest.fixture
def asah():
    return pd.read_csv(ROOT / "docs/examples/asah.csv")


@pytest.fixture
def figures():
    pyplot.switch_backend("Agg")
    yield
    pyplot.close("all")
