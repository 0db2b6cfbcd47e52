"""The regression and calibration metrics: ci.auto's coverage, the ECE's false claims, and speed.

python benchmarks/accuracy/prediction_metrics.py [regression|calibration|ece|speed] [trials]
"""

import sys
import timeit
import warnings
from functools import partial

import numpy as np
from scipy import optimize, special, stats

import resamplekit as rk

R, M = 499, rk.metrics
SHIFT, SLOPE = -0.4, 0.6  # Of the true logit, for a model that is too high and too extreme.
ERRORS = {"normal": stats.norm(), "t(5)": stats.t(5)}


def noted(call):
    """The value, and whether it came with a serious note."""
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        value = call()
    return value, any(issubclass(each.category, rk.ResampleWarning) for each in caught)


def cover(label, truths, draw, trials):
    for n in (50, 200):
        for name, truth in truths.items():
            rng, rows = np.random.default_rng(n), []
            for seed in range(trials):
                result, _ = noted(partial(rk.boot, getattr(M, name), draw(rng, n), R, rng=seed))
                (low, high), warned = noted(partial(rk.ci.auto, result))
                rows.append((low <= truth <= high, warned))
            hit, warned = np.transpose(rows)
            print(
                f"{label:7} n={n:<4}{name:22} covers {hit.mean():.1%}, warns {warned.mean():.1%}, "
                f"misses silently {(~hit & ~warned).mean():.1%}",
                flush=True,
            )


def numbers(errors, rng, n):
    predicted = rng.normal(0, 1.5, n)
    return predicted + errors.rvs(n, random_state=rng), predicted


def regression(trials):
    for label, errors in ERRORS.items():
        mse = errors.var()
        truths = {"mae": errors.expect(abs), "mse": mse, "rmse": mse**0.5}
        cover(label, truths | {"r2": 2.25 / (2.25 + mse)}, partial(numbers, errors), trials)


def outcomes(x, rng, shift=0.0, slope=1.0):
    return rng.random(len(x)) < special.expit(shift + slope * x), special.expit(x)


def risks(logits, rng, n):
    return outcomes(1.5 * logits.rvs(n, random_state=rng).clip(-20, 20), rng, SHIFT, SLOPE)


def calibration(trials):
    for label, logits in ERRORS.items():
        x = 1.5 * logits.ppf((np.arange(10**5) + 0.5) / 10**5).clip(-20, 20)
        p, risk = special.expit(x), special.expit(SHIFT + SLOPE * x)
        large = optimize.brentq(
            lambda a, x, risk: (special.expit(a + x) - risk).mean(), -5, 5, (x, risk)
        )
        ece = np.abs(np.bincount((10 * p).astype(int), risk - p)).sum() / len(x)
        truths = {"calibration_slope": SLOPE, "calibration_intercept": large, "ece": ece}
        cover(label, truths, partial(risks, logits), trials)


def ece(trials):
    """The note is the run's, so every method's interval has it: its absence bounds false claims."""
    settings = {
        "calibrated": lambda rng, n: (outcomes(rng.normal(0, 1.5, n), rng), None),
        "calibrated, rare": lambda rng, n: (outcomes(rng.normal(-4, 0.7, n), rng), None),
        "calibrated, clusters": clustered,
        "miscalibrated": lambda rng, n: (risks(ERRORS["normal"], rng, n), None),
    }
    for label, draw in settings.items():
        for n in (100, 500, 2000, 5000):
            rng, quiet = np.random.default_rng(n), 0
            for seed in range(trials):
                data, ids = draw(rng, n)
                quiet += not noted(partial(rk.boot, M.ece, data, R, rng=seed, clusters=ids))[1]
            print(f"{label:22} n={n:<5} no serious note {quiet / trials:.1%}", flush=True)


def clustered(rng, n):
    """Twenty clusters whose outcomes have a latent correlation of 0.5."""
    ids, p = np.arange(n) % 20, special.expit(rng.normal(0, 1.5, n))
    latent = (rng.normal(size=20)[ids] + rng.normal(size=n)) / 2**0.5
    return (special.ndtr(latent) < p, p), ids


def speed(_):
    from sklearn import linear_model, metrics

    def refit(y, p):
        model = linear_model.LogisticRegression(C=np.inf)
        return model.fit(special.logit(p)[:, np.newaxis], y).coef_[0, 0]

    data = risks(ERRORS["normal"], np.random.default_rng(0), 1000)
    for ours, peer in [(M.r2, lambda y, p: metrics.r2_score(y, p)), (M.calibration_slope, refit)]:
        runs = (partial(rk.boot, f, data, R, paired=True, rng=1) for f in (ours, peer))
        own, other = (min(timeit.repeat(run, number=1, repeat=2)) for run in runs)
        print(f"{ours.__name__}: {other / own:.0f} times as fast as calling scikit-learn")


if __name__ == "__main__":
    PARTS = {f.__name__: f for f in (regression, calibration, ece, speed)}
    for part in sys.argv[1:2] or PARTS:
        PARTS[part](int(sys.argv[2]) if len(sys.argv) > 2 else 1000)
