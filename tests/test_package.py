import os
import subprocess
import sys

import numba
import pytest

from resamplekit._jit import jit
from tests.helpers import ROOT

HEAVY = {
    "numba",
    "pandas",
    "scipy",
    "matplotlib",
    "statsmodels",
    "arviz",
    "joblib",
    "tqdm",
    "narwhals",
}


def test_importing_loads_no_heavy_dependency():
    script = "import sys, resamplekit; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True, cwd=ROOT).split()
    assert not HEAVY & set(loaded)


def test_kernels_compile_where_no_cache_can_be_written(monkeypatch):
    def refuse(*args, **kwargs):
        raise PermissionError

    def double(x):
        return 2 * x

    monkeypatch.setattr(os, "makedirs", refuse)
    with pytest.raises(RuntimeError, match="cannot cache"):
        numba.njit(cache=True)(double)
    assert jit(double)(2) == 4
