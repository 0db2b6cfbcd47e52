"""Every built-in statistic, other libraries' twins of them, and the functions that users write."""

from functools import partial

import numba
import numpy as np
import pandas as pd
import polars as pl
import scipy.stats
from sklearn import metrics as sklearn

import resamplekit as rk

from .. import SECOND
from . import case
from .data import NEW, OLD, TRIAL, R, X, Y

boot = partial(rk.boot, R=R, rng=1)
DESIGNS = {"rows": {}, "weighted clusters": {"clusters": "clinic", "sample_weight": "w"}}


def on_columns(answers, library, table):
    """Each line of the table is the statistics' names, their columns and their keywords."""
    for names, columns, kwargs in table:
        for name in names.split():
            for design, options in DESIGNS.items():
                key = f"{name}({columns}) {kwargs} / {design}"
                settings = {"columns": columns.split(), "kwargs": kwargs, **options}
                run = partial(boot, getattr(library, name), TRIAL, **settings)
                answers.glance(key, run)


@case(SECOND)
def built_in_stats(answers):
    table = [
        ("mean total var std median trimmed_mean", "cost", {}),
        ("mean", "ill", {}),
        ("quantile", "cost", {"q": [0.1, 0.95]}),
        ("correlation spearman ratio", "y cost", {}),
        ("survival", "time event", {"at": [5, 20]}),
        ("rmst", "time event", {"tau": 25}),
        ("median_survival", "time event", {}),
    ]
    on_columns(answers, rk.stats, table)


@case(SECOND)
def built_in_metrics(answers):
    table = [
        ("accuracy balanced_accuracy precision recall specificity npv f1 mcc", "ill flagged", {}),
        ("fbeta", "ill flagged", {"beta": 2}),
        ("confusion_matrix", "ill flagged", {}),
        ("classification_report mcc", "grade rated", {}),
        ("f1", "grade rated", {"average": "macro"}),
        ("cohen_kappa", "grade rated", {"weights": "quadratic"}),
        ("roc_auc average_precision brier log_loss", "ill risk", {}),
        ("calibration_slope calibration_intercept", "ill risk", {}),
        ("ece calibration_curve", "ill risk", {"bins": 3}),
        ("partial_auc", "ill risk", {"max_fpr": 0.3}),
        ("precision_at", "ill risk", {"recall": [0.5, 0.8]}),
        ("mae mse rmse r2", "y cost", {}),
        ("concordance", "time event risk", {}),
    ]
    on_columns(answers, rk.metrics, table)


@case(SECOND)
def twins(answers):
    table = [
        ("accuracy_score f1_score matthews_corrcoef", "ill flagged", {}),
        ("recall_score", "grade rated", {"average": None}),
        ("roc_auc_score brier_score_loss", "ill risk", {}),
        ("mean_absolute_error r2_score", "y cost", {}),
    ]
    on_columns(answers, sklearn, table)
    on_columns(answers, np, [("sum std var max", "cost", {}), ("percentile", "cost", {"q": 80})])


def cv_of_means(m):
    return np.sqrt(m[..., 1] - m[..., 0] ** 2) / m[..., 0]


@case(SECOND)
def from_means(answers):
    cv = rk.statistic.from_means(lambda x: (x, x**2), cv_of_means)
    designs = DESIGNS | {"groups": {"by": "arm"}, "Bayesian": {"scheme": rk.schemes.Bayesian()}}
    for key, options in designs.items():
        answers.examine(key, partial(boot, cv, TRIAL, columns="cost", **options))


@case(SECOND)
def compiled(answers):
    cv = numba.njit(lambda x: x.std() / x.mean())
    slope = numba.njit(lambda x, y: (x * y).sum() / (x * x).sum())
    for count in (R, 9999):  # Only a long run is worth a compiled loop.
        answers.examine(f"one array, R = {count}", partial(boot, cv, X, R=count), nested=count == R)
    answers.examine("two arrays", partial(boot, slope, (X, Y), R=9999, paired=True), nested=False)
    answers.examine("groups", partial(boot, cv, X, by=np.arange(len(X)) % 2))


def cv_along(x, axis=-1):
    return np.std(x, axis=axis) / np.mean(x, axis=axis)


def gap_along(x, y, axis=-1):
    return np.mean(x, axis=axis) - np.mean(y, axis=axis)


@case(SECOND)
def numpy_functions(answers):
    runs = {
        "axis": (cv_along, X, {}),
        "axis, not vectorized": (cv_along, X, {"vectorized": False}),
        "axis, vectorized": (cv_along, X, {"vectorized": True}),
        "axis, list": (cv_along, X.tolist(), {}),
        "axis, Series": (cv_along, pd.Series(X), {}),
        "axis, column": (cv_along, TRIAL[:24], {"columns": "cost"}),
        "axis, groups": (cv_along, X, {"by": np.arange(len(X)) % 2}),
        "axis, clusters": (cv_along, X, {"clusters": np.arange(len(X)) // 5}),
        "axis, paired": (gap_along, (X, Y), {"paired": True}),
        "axis, independent": (gap_along, (X, Y[:15]), {"paired": False}),
        "SciPy's skew": (scipy.stats.skew, X[:12], {}),
        "np.mean of a matrix": (np.mean, np.c_[X, Y], {}),
        "np.mean by column": (np.mean, np.c_[X, Y], {"kwargs": {"axis": 0}}),
        "matrix": (lambda m: m.T @ m, np.c_[X, Y], {}),
        "tuple": (lambda x: (x.mean(), x.min()), X, {}),
        "integers": (lambda x: (x > 2).mean(), X.round().astype(int), {}),
        "partial": (partial(np.quantile, q=0.3), X, {}),
        "random": (lambda x, rng: x.mean() + rng.normal() / 100, X, {"pass_rng": True}),
        "raises": (lambda x: 1 / int(x.max() == X.max()) + x.mean(), X, {"on_error": "nan"}),
        "dict of columns": (lambda d: d["y"].sum() / d["x"].sum(), {"x": X, "y": Y}, {}),
    }
    for key, (statistic, data, options) in runs.items():
        answers.glance(key, partial(boot, statistic, data, **options))
    samples = (NEW.cost.to_numpy(), OLD.cost.to_numpy())
    for name in ("hedges_g", "cliffs_delta"):
        answers.examine(name, partial(boot, getattr(rk.stats, name), samples, paired=False))


@case(SECOND)
def frame_functions(answers):
    small = TRIAL[::5]
    runs = {
        "Series' own SD": (lambda s: s.std(), small.cost, {}),
        "np.std of a Series": (np.std, small.cost, {}),
        "Series with a default axis": (lambda s, axis=0: s.std(axis=axis), small.cost, {}),
        "correlation": (lambda d: d.x.corr(d.y), TRIAL, {}),
        "means": (lambda d: d[["x", "y"]].mean(), small, {}),
        "groupby": (lambda d: d.groupby("arm").cost.mean(), small, {"strata": "arm"}),
        "index": (lambda d: d.index.to_numpy().mean(), small, {}),
        "clusters": (lambda d: d.clinic.nunique() + d.y.mean(), TRIAL, {"clusters": "clinic"}),
        "nullable": (lambda s: float(s.mean()), small.visits.astype("Int64"), {}),
        "polars": (lambda d: d["cost"].std(), pl.from_pandas(small), {}),
        "polars column": (rk.stats.mean, pl.from_pandas(TRIAL), {"columns": "y", "by": "arm"}),
    }
    for key, (statistic, data, options) in runs.items():
        nested = key in ("Series' own SD", "np.std of a Series", "polars column")
        answers.glance(key, partial(boot, statistic, data, **options), nested=nested)
