"""boot_model beside a loop over statsmodels' array interface, on the same resamples."""

import time

import numpy as np
import statsmodels.api as sm

import resamplekit as rk

N = 1000
P = 10
R = 2000


def timed(call):
    start = time.perf_counter()
    value = call()
    return time.perf_counter() - start, value


def row(name, fit, y, x):
    def ours(**options):
        return rk.models.boot_model(fit(y, x), R, rng=1, **options)

    indices = ours().indices()
    theirs, expected = timed(lambda: np.array([fit(y[i], x[i]).params for i in indices]))
    one = min(timed(lambda: ours(n_jobs=1))[0] for _ in range(3))
    every = min(timed(ours)[0] for _ in range(3))
    gap = np.abs(ours().t - expected).max()
    if gap > 1e-6:
        raise SystemExit(f"The {name} refits differ by {gap}.")
    print(
        f"| {name} | {1000 * every:.0f} | {theirs / every:.1f}× | {theirs / one:.1f}× | {gap:.0e} |"
    )


if __name__ == "__main__":
    rng = np.random.default_rng(0)
    x = sm.add_constant(rng.normal(size=(N, P - 1)))
    eta = x @ np.linspace(-0.5, 0.5, P)
    print(f"\n### Refitting models, n = {N:,}, p = {P}, R = {R:,}, against a statsmodels loop\n")
    print(
        "| Model | Ours, ms | All cores | One thread | Largest difference |\n|---|---:|---:|---:|---:|"
    )
    row("OLS", lambda y, x: sm.OLS(y, x).fit(), eta + rng.normal(size=N), x)
    row("Logit", lambda y, x: sm.Logit(y, x).fit(disp=0), 1.0 * (eta > rng.logistic(size=N)), x)
