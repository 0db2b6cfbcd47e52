"""counts=, collapse= and from_means beside peers. Slow peers are scaled up from fewer replicates."""

import time
import warnings
from functools import partial
from importlib.util import find_spec

import numpy as np
from scipy import stats

import resamplekit as rk

N, R = 1_000_000, 9999


def best(work, times=7):
    work()
    seconds = []
    for _ in range(times):
        start = time.perf_counter()
        work()
        seconds.append(time.perf_counter() - start)
    return min(seconds)


def ours(statistic, data, **options):
    return best(lambda: rk.ci.percentile(rk.boot(statistic, data, R, rng=1, **options)))


def multinomial(counts):
    tp, fn, fp, _ = np.random.default_rng(1).multinomial(counts.sum(), counts / counts.sum(), R).T
    return np.quantile(2 * tp / (2 * tp + fp + fn), [0.025, 0.975])


def skewness(m):
    mean, square, cube = np.moveaxis(m, -1, 0)
    return (cube - 3 * mean * square + 2 * mean**3) / (square - mean**2) ** 1.5


def from_means(x, count=1999):
    """SciPy is spared its BCa, which would call the formula n times more."""

    def formula(x, axis):
        return skewness(np.stack([each.mean(axis) for each in (x, x * x, x * x * x)], axis=-1))

    statistic = rk.statistic.from_means(lambda x: (x, x * x, x * x * x), skewness)
    seconds = best(lambda: rk.ci.bca(rk.boot(statistic, x, count, rng=1)), 3)
    theirs = partial(stats.bootstrap, (x,), formula, n_resamples=200, batch=5, method="percentile")
    ratio = best(theirs, 2) * count / 200 / seconds
    work = f"`from_means`, 3 features, n = {len(x):,}, R = {count:,}, BCa"
    row(work, seconds, f"{ratio:.0f}× faster than SciPy, even without its BCa")


def row(work, seconds, peer):
    print(f"| {work} | {1000 * seconds:.1f} | {peer} |", flush=True)


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    rng = np.random.default_rng(0)
    y, x = rng.random(N) < 0.3, rng.lognormal(size=N)
    predicted = y ^ (rng.random(N) < 0.1)
    print(f"| R = {R:,}, with a percentile interval | Ours, ms | Beside |\n|---|---:|---|")
    for total in (100, 10**9):
        counts = np.array([20, 10, 5, 65]) * (total // 100)
        seconds = ours(rk.metrics.f1, ([1, 1, 0, 0], [1, 0, 1, 0]), counts=counts)
        peer = (
            f"{seconds / best(partial(multinomial, counts)):.1f}× the time of NumPy's multinomial"
        )
        row(f"F1 from `counts=`, {total:,} cases", seconds, peer)
    seconds, peer = ours(rk.metrics.f1, (y, predicted), collapse=True), ""
    if find_spec("rapidstats"):
        from rapidstats import Bootstrap

        theirs = Bootstrap(200, sampling_method="multinomial", seed=1, chunksize=8)
        scaled = best(lambda: theirs.confusion_matrix(y, predicted), 1) * R / 200
        peer = f"{scaled / seconds:,.0f}× faster than rapidstats"
    row(f"F1, `collapse=True`, n = {N:,}", seconds, peer)
    for name, q in (("Median", 0.5), ("99th percentile", 0.99)):
        seconds = ours(partial(rk.stats.quantile, q=q), x, collapse=True)
        options = {"n_resamples": 20, "batch": 5, "method": "percentile"}
        scaled = (
            best(partial(stats.bootstrap, (x,), partial(np.quantile, q=q), **options), 1) * R / 20
        )
        sorts = seconds / best(partial(np.sort, x))
        row(
            f"{name}, likewise",
            seconds,
            f"{sorts:.1f} sorts; {scaled / seconds:,.0f}× faster than SciPy",
        )
    from_means(x[:100_000])
