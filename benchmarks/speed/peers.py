"""The same percentile interval from each library, with the settings worth trying for it.

A contestant is a function from R to (seconds, low, high). It has a list of such variants.
"""

import os
import shutil
import subprocess
import tempfile
import time
from functools import partial
from importlib.util import find_spec
from pathlib import Path

import numpy as np
from scipy import stats
from sklearn.metrics import f1_score, roc_auc_score

import resamplekit as rk

CORES = len(os.sched_getaffinity(0))


def python_mean(x):
    return x.mean()


def frame_ratio(frame):
    return frame["x"].mean() / frame["y"].mean()


OURS = {
    "AUC": rk.metrics.roc_auc,
    "F1": rk.metrics.f1,
    "np.mean": np.mean,
    "np.median": np.median,
    "Python mean": python_mean,
    "pandas ratio": frame_ratio,
}
THEIRS = OURS | {"AUC": roc_auc_score, "F1": f1_score}


def make_data(work, n):
    rng = np.random.default_rng(0)
    y = (np.arange(n) % 10 < 3)[rng.permutation(n)]
    score = y + rng.normal(size=n)
    if work == "pandas ratio":
        import pandas as pd

        return (pd.DataFrame({"x": score, "y": 5 + rng.normal(size=n), "group": y}),)
    return {"AUC": (y, score), "F1": (y, score > 0.5)}.get(work, (score,))


def timed(interval):
    def run(R):
        start = time.perf_counter()
        low, high = np.ravel(interval(R))
        return time.perf_counter() - start, low, high

    return run


def ours(work, data):
    options = {} if work in BUILT_IN else {"vectorized": False}  # traced.py times the trace.
    return [timed(lambda R: rk.ci.percentile(rk.boot(OURS[work], data, R, rng=1, **options)))]


def scipy(work, data):
    def interval(batch, R):
        options = {"paired": len(data) > 1, "method": "percentile", "batch": batch, "rng": 1}
        return stats.bootstrap(data, THEIRS[work], n_resamples=R, **options).confidence_interval

    batches = {max(1, cells // len(data[0])) for cells in (10**5, 10**6, 10**7)}
    return [timed(partial(interval, batch)) for batch in batches]


def arch(work, data):
    from arch.bootstrap import IIDBootstrap

    return [timed(lambda R: IIDBootstrap(*data, seed=1).conf_int(THEIRS[work], R, "percentile"))]


def rapidstats(work, data):
    from rapidstats import Bootstrap

    def interval(chunksize, R):
        run = Bootstrap(R, sampling_method="multinomial", seed=1, chunksize=chunksize)
        if work == "F1":
            return run.confusion_matrix(*data).fbeta[::2]
        return (run.roc_auc if work == "AUC" else run.mean)(*data)[::2]

    return [timed(partial(interval, size)) for size in (None, 8)]


def iloc_loop(work, data):
    def interval(R):
        (frame,), rng = data, np.random.default_rng(1)
        t = [THEIRS[work](frame.iloc[rng.integers(len(frame), size=len(frame))]) for _ in range(R)]
        return np.quantile(t, [0.025, 0.975])

    return [timed(interval)]


def in_r(package, work, data):
    """R times itself, so its start-up and the transfer of the data are not counted."""

    def run(cores, R):
        with tempfile.NamedTemporaryFile() as file:
            np.array(data, dtype=float).tofile(file.name)
            arguments = map(str, (package, work, file.name, len(data[0]), R, cores))
            script = Path(__file__).with_name("peers.R")
            output = subprocess.check_output(["Rscript", script, *arguments], text=True)
        return tuple(map(float, output.split()))

    return [partial(run, cores) for cores in {1, CORES if package == "boot" else 1}]


def has_r(package):
    check = ["Rscript", "-e", f"library({package})"]
    return shutil.which("Rscript") and not subprocess.run(check, capture_output=True).returncode


BUILT_IN = ("AUC", "F1", "np.mean", "np.median")
# Each peer, with the work that it can do and whether it is installed.
PEERS = {
    "SciPy": (scipy, BUILT_IN, True),
    "arch": (arch, (*BUILT_IN, "Python mean"), find_spec("arch")),
    "rapidstats": (rapidstats, ("AUC", "F1", "np.mean"), find_spec("rapidstats")),
    "R boot": (partial(in_r, "boot"), BUILT_IN, has_r("boot")),
    "pROC": (partial(in_r, "pROC"), ("AUC",), has_r("pROC")),
    "iloc loop": (iloc_loop, ("pandas ratio",), True),
}
