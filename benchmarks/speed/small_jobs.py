"""Jobs so small that overhead decides. Run: python benchmarks/speed/small_jobs.py

Each time includes a percentile interval, and is the least of several, after a warm-up. The two sides
take turns. The AUC's peer is the first release, unpacked from git and run in another process.
"""

import subprocess
import sys
import tempfile
import time
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

RELEASE, ROOT = "1b0c811", Path(__file__).resolve().parents[2]


def seconds(job, repeats=1):
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        job()
        times.append(time.perf_counter() - start)
    return min(times)


def interval(statistic, data, R, **options):
    import resamplekit as rk

    return lambda: rk.ci.percentile(rk.boot(statistic, data, R, rng=1, **options))


def report(work, peer, target, ours, theirs, rounds=5):
    mine, other = np.min([(ours(), theirs()) for _ in range(rounds + 1)][1:], axis=0)
    times = f"{mine * 1e3:.2f} ms against {other * 1e3:.2f} ms"
    print(f"{work}: {other / mine:.2f}x {peer} (target {target}x; {times})", flush=True)


def compiled():
    import numba
    from arch.bootstrap import IIDBootstrap

    x, R = np.random.default_rng(0).lognormal(size=100), 9999
    statistics = {"std / mean": lambda x: x.std() / x.mean(), "median": lambda x: np.median(x)}
    for name, function in statistics.items():
        statistic = numba.njit(function)
        interval(statistic, x, 999)()  # Too small for the loop, but it loads everything else.
        ours = partial(seconds, interval(statistic, x, R))
        print(f"The first run, which compiles the loop: {ours():.2f} s")
        arch = partial(
            seconds, partial(IIDBootstrap(x, seed=1).conf_int, statistic, R, "percentile")
        )
        report(f"@njit {name}, n = 100", "arch", 5, ours, arch)


def frames():
    rng, n, R = np.random.default_rng(0), 1000, 1000
    floats = pd.DataFrame(5 + rng.normal(size=(n, 5)), columns=list("xyabc"))
    labels = rng.choice(["u", "v"], n)
    mixed = floats.assign(a=rng.integers(5, size=n), b=pd.Categorical(labels), c=labels)

    def ratio(frame):
        return frame["x"].mean() / frame["y"].mean()

    def by_hand(frame):
        t = [ratio(frame.iloc[rng.integers(n, size=n)]) for _ in range(R)]
        return np.quantile(t, [0.025, 0.975])

    for name, frame in {"float": floats, "mixed": mixed}.items():
        ours, loop = interval(ratio, frame, R, vectorized=False), partial(by_hand, frame)
        work = f"5 {name} columns, n = 1,000"
        report(work, "an iloc loop", 1.5, partial(seconds, ours), partial(seconds, loop))


def auc_seconds(stratified):
    import resamplekit as rk

    asah = pd.read_csv(ROOT / "docs/examples/asah.csv")
    y, score = (asah["outcome"] == "Poor").to_numpy(), asah["s100b"].to_numpy()
    job = interval(rk.metrics.roc_auc, (y, score), 10_000, strata=y if stratified else None)
    return seconds(job, 40)


def serve(tree):
    sys.path.insert(0, tree)
    import resamplekit as rk

    assert Path(rk.__file__).is_relative_to(tree), f"{tree} does not hold resamplekit."
    for line in sys.stdin:
        print(auc_seconds(line.strip() == "True"), flush=True)


def auc(folder):
    archive = subprocess.check_output(["git", "archive", RELEASE, "resamplekit"], cwd=ROOT)
    subprocess.run(["tar", "-x", "-C", folder], input=archive, check=True)
    command, pipe = [sys.executable, __file__, "--serve", folder], subprocess.PIPE
    with subprocess.Popen(command, stdin=pipe, stdout=pipe, text=True) as release:

        def theirs(stratified):
            print(stratified, file=release.stdin, flush=True)
            return float(release.stdout.readline())

        for stratified in (False, True):
            work = "AUC, n = 113, R = 10,000" + ", stratified" * stratified
            ours = partial(auc_seconds, stratified)
            report(work, "the release", 2, ours, partial(theirs, stratified))


def main():
    sys.path.insert(0, str(ROOT))
    compiled()
    frames()
    with tempfile.TemporaryDirectory() as folder:
        auc(Path(folder).resolve())


if __name__ == "__main__":
    serve(sys.argv[2]) if sys.argv[1:2] == ["--serve"] else main()
