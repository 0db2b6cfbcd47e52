import os
import shutil
import subprocess
import sys
import time

import numpy as np
import pandas as pd
import pytest

import resamplekit as rk
from tests.helpers import FIXTURES, ROOT, X5, close, lognormal, noted

X = lognormal(30)


class Counting:
    """A mean that counts its calls, and is interrupted at one of them."""

    def __init__(self, stop=None):
        self.calls, self.stop = 0, stop

    def __call__(self, x):
        self.calls += 1
        if self.calls == self.stop:
            raise KeyboardInterrupt
        return x.mean()


def test_an_interrupted_run_resumes_with_its_seed(tmp_path):
    path = tmp_path / "run"
    with pytest.raises(KeyboardInterrupt):
        rk.boot(Counting(stop=400), X, R=500, checkpoint=path)
    resumed = rk.boot(statistic := Counting(), X, R=500, checkpoint=path)
    assert statistic.calls < 110
    assert (resumed.t == rk.boot(Counting(), X, R=500, rng=resumed.seed).t).all()
    assert os.listdir(tmp_path) == ["run"]


def test_the_jackknife_is_kept_too(tmp_path):
    expected = rk.ci.bca(rk.boot(Counting(), X, R=99, rng=1, checkpoint=tmp_path / "run"))
    again = rk.ci.bca(rk.boot(statistic := Counting(), X, R=99, rng=1, checkpoint=tmp_path / "run"))
    assert tuple(again) == tuple(expected)
    assert statistic.calls < 10


def test_another_r_reuses_the_file_and_loses_nothing(tmp_path):
    y = [0] * 8 + [1] * 2
    run = lambda R, **more: rk.boot(rk.metrics.roc_auc, (y, range(10)), R, rng=1, **more)
    for R in (200, 50, 400, 200):
        kept, fresh = run(R, checkpoint=tmp_path / "run"), run(R)
        close(kept.t, fresh.t)
        assert noted(rk.ci.percentile(kept), f"{fresh.n_failed} resamples held one class")
    assert np.load(tmp_path / "run")["replicates_done"].sum() == 400


@pytest.mark.parametrize("n_jobs", [None, 2])
def test_a_killed_process_resumes(tmp_path, n_jobs):
    path = tmp_path / "run"
    script = f"""
import time, joblib, numpy as np, resamplekit as rk
with joblib.parallel_config(backend="threading"):
    slow = lambda x: time.sleep(0.05) or x.mean()
    rk.boot(slow, np.arange(30.0), R=5000, rng=1, n_jobs={n_jobs}, checkpoint={str(path)!r})
"""
    with subprocess.Popen([sys.executable, "-c", script], cwd=ROOT) as child:
        while child.poll() is None and not (
            path.exists() and np.load(path)["replicates_done"].sum() > 30
        ):
            time.sleep(0.1)
        child.kill()
    resumed = rk.boot(statistic := Counting(), np.arange(30.0), R=5000, checkpoint=path)
    assert statistic.calls < 4990
    assert (resumed.t == rk.boot(Counting(), np.arange(30.0), R=5000, rng=1).t).all()


@pytest.mark.parametrize(
    ("change", "text"),
    [
        ({"data": pd.DataFrame({"x": X, "note": "b"})}, "data"),
        ({"strata": np.arange(30) % 2}, "design"),
        ({"rng": 2}, "seed"),
        ({"statistic": lambda d: d.x.median()}, "statistic"),
        ({"statistic": lambda d: [d.x.mean()] * 2}, "statistic"),
        ({"statistic": lambda d: 2 * d.x.mean() - X.mean()}, "statistic"),  # The same estimate.
    ],
)
def test_a_file_from_another_run_is_refused_and_kept(tmp_path, change, text):
    call = {
        "statistic": lambda d: d.x.mean(),
        "data": pd.DataFrame({"x": X, "note": "a"}),
        "rng": 1,
    }
    rk.boot(**call, R=20, checkpoint=(path := tmp_path / "run"))
    before = path.read_bytes()
    with pytest.raises(ValueError, match=f"differs in its {text}"):
        rk.boot(**(call | change), R=20, checkpoint=path)
    assert path.read_bytes() == before


def test_a_missing_folder_is_refused_before_the_work(tmp_path):
    with pytest.raises(FileNotFoundError, match="Create it"):
        rk.boot(Counting(stop=2), X, checkpoint=tmp_path / "absent" / "run")


def test_a_version_1_checkpoint_resumes(tmp_path):
    path = shutil.copy(FIXTURES / "version_1/checkpoint-v1.npz", tmp_path)
    result = rk.boot(statistic := Counting(), X5, R=100, checkpoint=path)
    assert result.seed == 7
    assert statistic.calls < 50
    close(result.t, rk.boot(np.mean, X5, R=100, rng=7).t)


def test_failures_are_redone_once_the_statistic_is_mended(tmp_path):
    broken = lambda x: x.mean() if x[0] < 3 else np.nan
    assert rk.boot(broken, X5, 50, rng=1, checkpoint=tmp_path / "run").n_failed
    mended = rk.boot(Counting(), X5, 50, checkpoint=tmp_path / "run")
    close(mended.t, rk.boot(np.mean, X5, 50, rng=1).t)


def test_a_mend_of_one_output_is_refused(tmp_path):
    both = lambda limit: lambda x: [x.mean(), x.mean() if x[0] < limit else np.nan]
    rk.boot(both(10), X5, 50, rng=1, checkpoint=tmp_path / "run")
    with pytest.raises(ValueError, match="differs in its statistic"):
        rk.boot(both(11), X5, 50, checkpoint=tmp_path / "run")


def test_a_run_does_not_overwrite_another_on_its_path(tmp_path):
    path, calls = tmp_path / "run", Counting()

    def overtaken(x):
        if calls.calls == 10:
            path.unlink()
            rk.boot(np.median, X, 30, rng=2, checkpoint=path)
        return calls(x)

    with pytest.raises(ValueError, match="Another run"):
        rk.boot(overtaken, X, 30, rng=1, checkpoint=path)
    assert rk.boot(np.median, X, 30, checkpoint=path).seed == 2


@pytest.mark.parametrize("failing", [0, 1])
def test_a_failed_rename_does_not_end_the_run(tmp_path, monkeypatch, failing):
    rename, attempts = os.replace, iter(range(99))

    def held(*paths):
        if next(attempts) == failing:
            raise PermissionError("in use")
        rename(*paths)

    monkeypatch.setattr(os, "replace", held)
    with pytest.warns(rk.ResampleWarning, match="goes on"):
        rk.boot(Counting(), X, 30, rng=1, checkpoint=tmp_path / "run")
    assert np.load(tmp_path / "run")["replicates_done"].all()
