"""Each scheme of the first release with each form of statistic, and awkward samples."""

from dataclasses import dataclass
from functools import partial
from itertools import product

import numpy as np
import pandas as pd

import resamplekit as rk

from .. import RELEASES
from . import case
from .data import CLUSTERS, LABEL, SCORE, STRATA, WEIGHT, N, R, X, Y


@dataclass(frozen=True)
class Rows(rk.schemes.Scheme):
    def draw(self, design, stream, replicates):
        return stream.integers(replicates, high=design.n, size=design.n)


class Few(Rows):
    intervals = ("percentile", "normal")


class Units(Rows):
    def units(self, design):
        return np.arange(design.n)


class UnitsBca(Units):
    intervals = ("percentile", "bca", "studentized", "abc", "calibrated")


class BcaWithoutUnits(Rows):
    intervals = ("basic", "bca")


class Weights(Rows):
    yields = "weights"

    def draw(self, design, stream, replicates):
        return -np.log(stream.uniforms(replicates, design.n))


class Posterior(Weights):
    posterior = True
    intervals = ("percentile", "hdi")


class PosteriorRows(Rows):
    posterior = True


class Data(Rows):
    yields = "data"

    def realize(self, data, draw):
        return tuple(each[draw] for each in data) if isinstance(data, tuple) else data[draw]


class Geometric(rk.statistic.Kernel):
    transform = "log"

    def __init__(self, x):
        self.n = len(x)
        self.logs = np.log(x)

    def evaluate(self, weights):
        return np.exp(weights @ self.logs / weights.sum(axis=1))


class Rough(Geometric):
    smooth = False
    transform = None


DESIGNS = {
    "ordinary": {},
    "strata": {"strata": STRATA},
    "clusters": {"clusters": CLUSTERS},
    "strata and clusters": {"strata": STRATA, "clusters": CLUSTERS},
    "weights": {"sample_weight": WEIGHT},
    "clusters and weights": {"clusters": CLUSTERS, "sample_weight": WEIGHT},
}
SCHEMES = {
    "moving blocks": {"scheme": rk.schemes.MovingBlock(3)},
    "circular blocks": {"scheme": rk.schemes.CircularBlock(3)},
    "stationary blocks": {"scheme": rk.schemes.Stationary(2.5)},
    "Bayesian": {"scheme": rk.schemes.Bayesian()},
    "Bayesian strata": {"scheme": rk.schemes.Bayesian(), "strata": STRATA},
    "Parametric": {"scheme": rk.schemes.Parametric(lambda x, rng: rng.gamma(3, x.mean() / 3, N))},
    "RSeed": {"rng": rk.RSeed(1)},
    "RSeed strata": {"rng": rk.RSeed(1), "strata": STRATA},
}
_OWN = [Rows, Few, Units, UnitsBca, BcaWithoutUnits, Weights, Posterior, PosteriorRows, Data]
OWN_SCHEMES = {f"own {kind.__name__}": {"scheme": kind()} for kind in _OWN}

STATISTICS = {
    "mean": (rk.stats.mean, X, {}),
    "median": (rk.stats.median, X, {}),
    "std": (rk.stats.std, X, {}),
    "quantiles": (rk.stats.quantile, X, {"kwargs": {"q": [0.25, 0.75]}}),
    "trimmed mean": (rk.stats.trimmed_mean, X, {}),
    "correlation": (rk.stats.correlation, (X, Y), {"paired": True}),
    "ratio": (rk.stats.ratio, (X, Y), {"paired": True}),
    "AUC": (rk.metrics.roc_auc, (LABEL, SCORE), {"paired": True}),
    "F1": (rk.metrics.f1, (LABEL, (SCORE > 0.5).astype(int)), {"paired": True}),
    "np.mean": (np.mean, X, {}),
    "np.median": (np.median, X, {}),
    "lambda": (lambda x: x.std() / x.mean(), X, {}),
    "dict": ({"mean": rk.stats.mean, "var": rk.stats.var, "median": rk.stats.median}, X, {}),
    "labelled": (lambda x: {"mean": x.mean(), "top": x.max()}, X, {}),
    "frame": (lambda d: d["x"].to_numpy().mean(), pd.DataFrame({"x": X}), {}),
    "stype i": (lambda x, i: x[i].mean(), X, {"stype": "i"}),
    "stype f": (lambda x, f: x @ f / f.sum(), X, {"stype": "f"}),
    "stype w": (lambda x, w: x @ w / w.sum(), X, {"stype": "w"}),
    "kernel": (rk.statistic.from_kernel(lambda x: Geometric(x)), X, {}),
    "rough kernel": (rk.statistic.from_kernel(lambda x: Rough(x)), X, {}),
}


def with_each_statistic(answers, designs):
    for (name, design), label in product(designs.items(), STATISTICS):
        key = f"{name} / {label}"
        statistic, data, options = STATISTICS[label]
        run = partial(rk.boot, statistic, data, R, **{"rng": 1, **design, **options})
        if label == "mean" or (name == "ordinary" and label != "frame"):
            result = answers.examine(key, run, every_option=True)
        else:
            slow = label in ("lambda", "labelled", "frame") or label.startswith("stype")
            result = answers.glance(key, run, nested=not slow)
        if result is not None and label == "dict":
            answers.glance(f"{key} pick", partial(result.__getitem__, "median"))
            answers.glance(f"{key} map", partial(result.map, np.log), nested=name == "ordinary")


@case(*RELEASES)
def designs(answers):
    with_each_statistic(answers, DESIGNS)


@case(*RELEASES)
def schemes(answers):
    with_each_statistic(answers, SCHEMES)


@case(*RELEASES)
def own_schemes(answers):
    with_each_statistic(answers, OWN_SCHEMES)


@case(*RELEASES)
def jackknife(answers):
    for (name, design), label in product(DESIGNS.items(), STATISTICS):
        statistic, data, options = STATISTICS[label]
        answers.record(f"{name} / {label}", rk.jackknife, statistic, data, **design, **options)


@case(*RELEASES)
def awkward_samples(answers):
    boot = partial(rk.boot, R=R, rng=1)
    runs = {
        "independent": partial(boot, lambda x, y: y.mean() - x.mean(), (X, Y[:15]), paired=False),
        "ties": partial(boot, np.median, np.arange(1.0, 16)),
        "constant": partial(boot, np.mean, np.ones(N)),
        "failures": partial(boot, lambda x: x.mean() if x.mean() < 1.1 * X.mean() else np.nan, X),
        "supplied": partial(rk.BootResult.from_replicates, X.mean(), Y / 2, influence=X - X.mean()),
    }
    for key, run in runs.items():
        answers.examine(key, run, every_option=True)
    near_zero = boot(np.mean, np.array([0.01] * 11 + [5]))
    for method in ("normal", "basic"):
        interval = partial(getattr(rk.ci, method), transform=(np.sqrt, np.square))
        answers.record(f"own transform / {method}", interval, boot(np.mean, X))
        answers.record(f"past the range / {method}", interval, near_zero, 0.999)
    long = np.random.default_rng(2).gamma(3, size=5200)
    answers.examine("grouped jackknife", partial(boot, lambda x: x.mean(), long), nested=False)
    answers.record("refine", rk.refine, boot(np.mean, X), 0.03, "percentile")
