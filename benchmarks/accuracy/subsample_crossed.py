"""Coverage under Subsample and Crossed, and of imputing. Prints tables of designs.md and effects.md."""

import sys
import warnings

import numpy as np

import resamplekit as rk
from resamplekit.schemes import Crossed, Subsample

R = 999
USER, ITEM = np.divmod(np.arange(900), 30)


def row(label, statistic, simulate, truth, n, methods, trials, R=R, **options):
    study = rk.coverage(
        statistic, simulate, truth, n, methods, R=R, trials=trials, rng=1, **options
    )
    shares = " | ".join(f"{share:.1%}" for share in study.to_frame()["coverage"])
    print(f"| {label} | {shares} |", flush=True)


def subsamples():
    def uniform(n, rng):
        return rng.uniform(size=n)

    print("| Resampling | Basic |")
    row("rows", np.max, uniform, 1, 1000, ["basic"], 1000)
    for m in (32, 100, 300):
        row(f"m = {m}", np.max, uniform, 1, 1000, ["basic"], 1000, scheme=Subsample(m, rate=1))
    x = np.random.default_rng(1).lognormal(size=1000)
    ordinary = rk.boot(np.mean, x, rng=1).se
    for scheme in (Subsample(32), Subsample(32, replace=True), Subsample(500)):
        print(
            scheme,
            f"SE / ordinary SE: {rk.boot(np.mean, x, rng=1, scheme=scheme).se / ordinary:.3f}",
        )


def crossed():
    def ratings(n, rng):
        return rng.normal(size=30)[USER] + rng.normal(size=30)[ITEM] + rng.normal(size=n)

    print("| Resampling | Percentile | auto |")
    designs = {"rows": {}, "users": {"clusters": USER}, "both": {"scheme": Crossed(USER, ITEM)}}
    for label, design in designs.items():
        row(label, rk.stats.mean, ratings, 0, 900, ["percentile", "auto"], 1000, R=499, **design)


def incomplete(n, rng):
    x = rng.normal(size=n)
    y = x + rng.normal(size=n)
    return np.column_stack([x, np.where(rng.uniform(size=n) < 1 / (1 + np.exp(-x)), np.nan, y)])


def imputed(rows):
    x, y = rows.T
    seen = ~np.isnan(y)
    return np.where(seen, y, np.polyval(np.polyfit(x[seen], y[seen], 1), x))


def imputing():
    def once(n, rng):
        return imputed(incomplete(n, rng))

    print("| Imputing | Percentile |")
    row("once", np.mean, once, 0, 200, ["percentile"], 500, R=399)


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    for study in (subsamples, crossed, imputing):
        if study.__name__ in sys.argv or len(sys.argv) == 1:
            study()
