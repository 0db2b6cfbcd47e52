"""Whole analyses: comparisons, ROC curves, validation, joint intervals and coverage studies."""

from functools import partial
from itertools import product

import numpy as np

import resamplekit as rk

from .. import RELEASES, SECOND
from . import case
from .data import CLUSTERS, LABEL, OTHER, SCORE, STRATA, TRIAL, R, X, Y

DESIGNS = {"rows": {}, "clusters": {"clusters": CLUSTERS}, "strata": {"strata": STRATA}}


@case(*RELEASES)
def compare(answers):
    both = {"a": SCORE, "b": OTHER}
    metrics = {
        "AUC": rk.metrics.roc_auc,
        "own": lambda y, p: np.abs(y - p).mean(),
        "dict": {"AUC": rk.metrics.roc_auc, "Brier": rk.metrics.brier},
    }
    for name, label in product(DESIGNS, metrics):
        run = partial(rk.compare, metrics[label], LABEL, both, R, rng=1, **DESIGNS[name])
        answers.examine(f"{name} / {label}", run, nested=label != "own")


@case(*RELEASES)
def roc(answers):
    for name, design in DESIGNS.items():
        curves = answers.record(name, rk.roc.boot_roc, LABEL, SCORE, R, rng=1, **design)
        summaries = {
            "auc": partial(getattr, curves, "auc"),
            "tpr_at": partial(curves.tpr_at, 0.3),
            "fpr_at": partial(curves.fpr_at, 0.7),
            "partial_auc": partial(curves.partial_auc, 0.4),
            "at_threshold": partial(curves.at_threshold, 0.5, prevalence=0.2),
            "best_threshold": curves.best_threshold,
        }
        look = answers.examine if name == "rows" else answers.glance
        for label, summary in summaries.items():
            look(f"{name} / {label}", summary)
        answers.record(f"{name} / pointwise band", curves.band)
        answers.record(f"{name} / band", curves.band, simultaneous=True)
    answers.record("delong", rk.roc.delong, LABEL, SCORE)
    answers.record("delong paired", rk.roc.delong, LABEL, SCORE, OTHER)


def fit_line(data):
    return np.polyfit(*data, 1)


def errors_of_line(line, data):
    errors = data[1] - np.polyval(line, data[0])
    return {"SD": np.std(errors), "MAE": np.abs(errors).mean()}


@case(*RELEASES)
def validate(answers):
    run = partial(rk.models.validate, R=R, rng=1)
    for name, design in DESIGNS.items():
        answers.record(name, run, fit_line, errors_of_line, (X, Y), no_information=3, **design)
    score = lambda centre, d: (d.y - centre).abs().mean()
    answers.record("frame", run, lambda d: d.y.mean(), score, TRIAL, clusters="clinic")


@case(SECOND)
def simultaneous(answers):
    boot = partial(rk.boot, R=499, rng=1)
    models = {name: TRIAL[name] for name in ("risk", "y", "z")}
    curve = {"columns": ["time", "event"], "kwargs": {"at": [3, 6, 12, 18]}}
    results = {
        "means": boot(np.mean, TRIAL, columns="y", by="site"),
        "shares": boot(np.mean, TRIAL, columns="ill", by="site"),
        "own": boot(lambda m: m.mean(axis=0), np.c_[X, Y, X * Y]),
        "models": rk.compare(rk.metrics.roc_auc, TRIAL.ill, models, 499, rng=1, reference="z"),
        "survival": boot(rk.stats.survival, TRIAL, by="arm", **curve),
    }
    for name, result in results.items():
        for method in (None, "percentile", "normal", "bca", "studentized"):
            answers.record(f"{name} / {method}", rk.boot_ci, result, method, simultaneous=True)
        answers.record(f"{name} / ranks", rk.ci.ranks, result, 0.9)
        answers.record(f"{name} / band", rk.ci.band, result)
        answers.record(f"{name} / table", rk.boot_ci, result, ["auto", "bc"], [0.8, 0.95])


def gamma_sample(n, rng):
    return rng.gamma(3, size=n)


@case(*RELEASES)
def coverage(answers):
    methods = ["percentile", "bca", "studentized"]
    study = partial(rk.coverage, R=R, trials=10, rng=1)
    answers.record("default methods", study, np.mean, gamma_sample, 3, n=20)
    answers.record("sizes", study, np.mean, gamma_sample, 3, [10, 20], methods)
    answers.record("own", study, lambda x: x.mean(), gamma_sample, 3, 10, methods[:2], 0.9)
    answers.record("clusters", study, np.mean, gamma_sample, 3, 24, methods, clusters=CLUSTERS)


@case(SECOND)
def coverage_of_auto(answers):
    study = partial(rk.coverage, n=20, methods=["auto"], R=R, trials=10, rng=1)
    answers.record("mean", study, np.mean, gamma_sample, 3, alternative="less")
    answers.record("median", study, np.median, gamma_sample, 2.67)
    two_samples = lambda n, rng: tuple(rng.gamma(3, size=(2, n)))
    answers.record("contrast", study, rk.stats.contrast(np.mean), two_samples, 0, paired=False)
