"""A ratio of means by arm from Parquet files, R = 1,000: time, and each worker's peak memory.

Usage: python benchmarks/speed/dask_scale.py [rows ...]. The default is 1e7 1e8. Each size gets a new
cluster of two workers. Targets: under 1 GiB a worker, and 1e8 rows in at most 11 times 1e7's time.
"""

import sys
import tempfile
import time
from pathlib import Path

import dask.dataframe as dd
import numpy as np
import pandas as pd
from dask.distributed import Client, LocalCluster

import resamplekit as rk

FILE_ROWS = 1_000_000
CLUSTER = {"n_workers": 2, "threads_per_worker": 1, "host": "127.0.0.1", "dashboard_address": None}


def write(folder, n):
    rng = np.random.default_rng(0)
    for j, start in enumerate(range(0, n, FILE_ROWS)):
        size = min(FILE_ROWS, n - start)
        visits = 1 + rng.poisson(3, size)
        arm = pd.Series(["control", "treated"]).take(rng.integers(0, 2, size)).array
        rows = pd.DataFrame({"spend": rng.gamma(visits), "visits": visits, "arm": arm})
        rows.to_parquet(Path(folder) / f"{j:05}.parquet")


def analyse(frame):
    options = {"columns": ["spend", "visits"], "by": "arm", "scheme": rk.schemes.Poisson()}
    return rk.boot(rk.stats.ratio, frame, 1000, rng=1, **options)


def warm_up():
    analyse(pd.DataFrame({"spend": np.arange(99.0), "visits": 1, "arm": "a"}))


def peak_gib():
    """Linux's own high-water mark. That of getrusage would include the parent's."""
    status = Path("/proc/self/status").read_text()
    return int(status.split("VmHWM:")[1].split()[0]) / 2**20


def measure(n):
    with tempfile.TemporaryDirectory() as folder:
        write(folder, n)
        with LocalCluster(**CLUSTER) as cluster, Client(cluster) as client:
            client.run(warm_up)
            analyse(dd.read_parquet(folder).partitions[:2])
            began = time.perf_counter()
            analyse(dd.read_parquet(folder))
            return time.perf_counter() - began, list(client.run(peak_gib).values())


if __name__ == "__main__":
    sizes = sys.argv[1:] if len(sys.argv) > 1 else ["1e7", "1e8"]
    first = None
    for n in (int(float(size)) for size in sizes):
        seconds, peaks = measure(n)
        if first is None:
            first = seconds
        memory = ", ".join(f"{peak:.2f}" for peak in peaks)
        print(f"{n:>13,} rows: {seconds:6.1f} s ({seconds / first:.1f}×); peak GiB: {memory}")
