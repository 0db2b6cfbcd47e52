"""Runs the speed benchmarks of docs/performance.md, and prints its tables. Linux only."""

import os
import subprocess
import sys
from importlib.metadata import distributions
from pathlib import Path

PACKAGES = {
    "numpy",
    "numba",
    "scipy",
    "scikit-learn",
    "arch",
    "rapidstats",
    "pandas",
    "statsmodels",
}


def run(script, cores):
    command = [sys.executable, Path(__file__).with_name(script)]
    subprocess.run(command, check=True, preexec_fn=lambda: os.sched_setaffinity(0, cores))


if __name__ == "__main__":
    versions = sorted(f"{d.name} {d.version}" for d in distributions() if d.name in PACKAGES)
    print(f"Python {sys.version.split()[0]}, {', '.join(versions)}.", flush=True)
    cores = os.sched_getaffinity(0)
    run("grid.py", cores)
    run("grid.py", {min(cores)})
    run("scale.py", cores)
    run("coverage_speed.py", cores)
    run("models.py", cores)
