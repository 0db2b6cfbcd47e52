import signal
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import resamplekit as rk
from tests.study.simulation.examples import SCENARIOS, TRUTH, student, study

pytestmark = pytest.mark.filterwarnings("ignore::resamplekit.ResampleWarning")

KILLED = """
import os, signal, sys, time
from tests.study.simulation.examples import SCENARIOS, study
calls = []
def skewed(n, rng):
    calls.append(n)
    if len(calls) == 5:
        time.sleep(1.5)
    if len(calls) == 15:
        os.kill(os.getpid(), signal.SIGKILL)
    return SCENARIOS["skewed"](n, rng)
study(SCENARIOS | {"skewed": skewed}, checkpoint=sys.argv[1])
"""


def counted(calls):
    return {
        name: lambda n, rng, name=name: calls.append(name) or SCENARIOS[name](n, rng)
        for name in SCENARIOS
    }


def assert_same(found, expected):
    pd.testing.assert_frame_equal(found.trials, expected.trials)
    assert found.notes == expected.notes


def test_a_killed_study_resumes_with_its_own_seed(tmp_path):
    path = tmp_path / "study.npz"
    root = Path(__file__).parents[3]
    killed = subprocess.run([sys.executable, "-c", KILLED, path], cwd=root, capture_output=True)
    assert killed.returncode == -signal.SIGKILL, killed.stderr
    calls = []
    assert_same(study(counted(calls), checkpoint=path, rng=None), study())
    assert calls.count("normal") < 12  # Of 24.


def test_more_trials_sizes_and_scenarios_reuse_what_is_there_and_fewer_lose_nothing(tmp_path):
    path = tmp_path / "study.npz"
    study({"skewed": SCENARIOS["skewed"]}, n=20, trials=30, checkpoint=path)
    assert_same(study(trials=40, checkpoint=path), study(trials=40))
    assert_same(study(n=10, trials=5, checkpoint=path), study(n=10, trials=5))
    calls = []
    assert_same(study(counted(calls), trials=40, checkpoint=path), study(trials=40))
    assert len(calls) < 30  # Of 160.


@pytest.mark.parametrize(
    "change",
    [
        {"rng": 2},
        {"R": 199},
        {"level": 0.9},
        {"statistic": np.median},
        {"statistic": lambda x: x.mean() + 1e-3},
        {"methods": {"t": student}},
        {"methods": {"t": student, "bca": "percentile"}},
        {"methods": {"t": lambda result, level: student(result, 0.9), "bca": "bca"}},
        {"simulate": SCENARIOS | {"skewed": SCENARIOS["normal"]}},
        {"simulate": SCENARIOS | {"skewed": SCENARIOS["normal"]}, "n": 30},
        {"simulate": SCENARIOS["normal"], "truth": TRUTH["normal"]},
        {"scheme": rk.schemes.Poisson(), "methods": {"t": student, "bca": "bc"}},
    ],
)
def test_another_study_is_refused_and_the_file_is_left(change, tmp_path):
    path = tmp_path / "study.npz"
    study(checkpoint=path, trials=3)
    before = path.read_bytes()
    with pytest.raises(ValueError, match="from another study"):
        study(checkpoint=path, **change)
    assert path.read_bytes() == before


def test_a_runs_checkpoint_is_not_a_studys(tmp_path):
    path = tmp_path / "run.npz"
    rk.boot(np.mean, [1, 2, 4], 9, rng=1, checkpoint=path)
    with pytest.raises(ValueError, match="not a study's checkpoint"):
        study(checkpoint=path)
