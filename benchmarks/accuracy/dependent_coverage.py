"""Coverage of a mean's 95% interval on clustered and AR(1) data. Prints a table of docs/designs.md."""

import warnings
from functools import partial

import numpy as np
from scipy.signal import lfilter

import resamplekit as rk
from resamplekit.schemes import CircularBlock, MovingBlock, Stationary, block_length

TRIALS, R = 2000, 999


def cluster_ids(count):
    return np.repeat(np.arange(count), 2 + np.arange(count) % 9)


def clustered(count, rng):
    """Clusters of 2 to 10 rows, with an intraclass correlation of 0.5."""
    ids = cluster_ids(count)
    return rng.normal(size=count)[ids] + rng.normal(size=len(ids))


def autoregressive(n, rng):
    return lfilter([1], [1, -0.5], rng.normal(size=n + 50))[50:]


def batch_error(x, axis=-1):
    """The standard error from the means of 20 consecutive batches."""
    return x.reshape(*x.shape[:-1], 20, -1).mean(axis=-1).std(axis=-1, ddof=1) / np.sqrt(20)


def row(data, n, design, simulate, studentized="studentized", **options):
    methods = {"percentile": "percentile", "studentized": studentized}
    study = rk.coverage(
        np.mean, simulate, 0, n, methods, R=R, trials=TRIALS, rng=1, n_jobs=-1, **options
    )
    shares = " | ".join(f"{share:.1%}" for share in study.to_frame()["coverage"])
    print(f"| {data} | {design} | {shares} |", flush=True)


def suggested(kind, name, x):
    return kind(block_length(x, name))


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    print("| Data | Resampling | Percentile | Studentized |\n|---|---|---:|---:|")
    for count in (10, 50):
        row(f"{count} clusters", count, "rows", clustered)
        row(f"{count} clusters", count, "clusters", clustered, clusters=cluster_ids(count))
    by_batches = partial(rk.ci.studentized, se=batch_error)
    for n in (200, 1000):
        row(f"AR(1), n = {n:,}", n, "rows", autoregressive)
        for kind, name in (
            (MovingBlock, "moving"),
            (CircularBlock, "circular"),
            (Stationary, "stationary"),
        ):
            scheme = partial(suggested, kind, name)
            row(f"AR(1), n = {n:,}", n, f"{name} blocks", autoregressive, by_batches, scheme=scheme)
