"""Groups, surveys, counted rows, Dask frames, and the schemes of the second release."""

from functools import partial
from itertools import chain, product

import dask.dataframe as dd
import numpy as np
import pandas as pd

import resamplekit as rk

from .. import SECOND
from . import case
from .data import NEW, OLD, TRIAL, R

boot = partial(rk.boot, R=R, rng=1)
KINDS = ("difference", "ratio", "lift", "odds ratio")


def weighted_mean(x, sample_weight=None):
    return np.average(x, weights=sample_weight)


def statistics():
    """Each with its columns. Those whose name starts with "own" have no kernel."""
    return {
        "mean": (rk.stats.mean, "cost"),
        "share": (np.mean, "ill"),
        "total": (rk.stats.total, "cost"),
        "median": (np.median, "cost"),
        "ratio": (rk.stats.ratio, ["cost", "y"]),
        "F1": (rk.metrics.f1, ["ill", "flagged"]),
        "RMST": (partial(rk.stats.rmst, tau=15), ["time", "event"]),
        "dict": ({"mean": rk.stats.mean, "SD": rk.stats.std}, "cost"),
        "own": (lambda x: np.asarray(x).mean(), "cost"),
        "own weighted": (weighted_mean, "cost"),
    }


def with_each_statistic(answers, designs):
    for (name, design), (label, (statistic, columns)) in product(
        designs.items(), statistics().items()
    ):
        key = f"{name} / {label}"
        nested = not label.startswith("own")
        run = partial(boot, statistic, TRIAL, columns=columns, **design)
        look = answers.examine if label in ("mean", "share") else answers.glance
        result = look(key, run, nested=nested)
        if result is not None and "by" in design:
            look(f"{key} contrasts", result.contrasts, nested=nested)


@case(SECOND)
def groups(answers):
    designs = {
        "arms": {"by": "arm"},
        "sites as strata": {"by": "site", "strata": "site"},
        "weighted clusters": {"by": "arm", "clusters": "clinic", "sample_weight": "w"},
    }
    with_each_statistic(answers, designs)
    whole_frames = partial(boot, lambda d: d.cost.sum() / d.y.sum(), TRIAL, by="arm")
    answers.examine("frames", whole_frames, nested=False)
    labels = {
        "categorical": pd.Categorical(TRIAL.site, ["west", "unused", "north", "east"]),
        "booleans": TRIAL.x > 0,
        "floats": TRIAL.grade / 2,
        "nullable": TRIAL.grade.astype("Int64"),
        "dates": pd.Timestamp("2024-01-01") + pd.to_timedelta(TRIAL.grade, "D"),
        "durations": pd.to_timedelta(TRIAL.grade, "D"),
        "intervals": pd.cut(TRIAL.x, [-9, 0, 9]),
        "a rare group": np.arange(60) < 2,
    }
    for key, by in labels.items():
        result = answers.record(key, boot, rk.stats.mean, TRIAL.cost, by=by)
        answers.record(f"{key} contrasts", result.contrasts)


@case(SECOND)
def contrasts(answers):
    for column, kind in product(("cost", "ill"), KINDS):
        result = boot(np.mean, TRIAL, columns=column, by="site")
        answers.examine(f"{column} / {kind}", partial(result.contrasts, kind, "north"))
    crossed = boot(np.mean, TRIAL, columns="cost", by=["site", "arm"])
    answers.examine("within subgroups", partial(crossed.contrasts, reference="old"))
    answers.examine("mapped", partial(crossed.map, lambda t: np.max(t)))
    outputs = boot({"mean": np.mean, "median": np.median}, TRIAL.cost)
    answers.examine("of outputs", outputs.contrasts)
    samples = (NEW.cost.to_numpy(), OLD.cost.to_numpy()[:20])
    inner = {"mean": np.mean, "median": rk.stats.median, "own": lambda x: x.mean()}
    for (name, statistic), kind in product(inner.items(), KINDS[:3]):
        run = partial(boot, rk.stats.contrast(statistic, kind), samples, paired=False)
        answers.examine(f"two samples / {name} {kind}", run, nested=name != "own")


@case(SECOND)
def schemes(answers):
    designs = {
        "Subsample": {"scheme": rk.schemes.Subsample(15)},
        "m out of n": {"scheme": rk.schemes.Subsample(20, replace=True, rate=1), "strata": "arm"},
        "Crossed": {"scheme": rk.schemes.Crossed("clinic", "week")},
        "Poisson": {"scheme": rk.schemes.Poisson()},
        "Poisson clusters": {"scheme": rk.schemes.Poisson(), "clusters": "clinic", "by": "arm"},
    }
    with_each_statistic(answers, designs)
    for name in ("Subsample", "Poisson"):
        pairs = rk.resamples(TRIAL.cost.to_numpy(), 3, rng=1, **designs[name])
        answers.record(f"{name} resamples", np.concatenate, list(chain.from_iterable(pairs)))
    for kind in ("circular", "stationary"):
        answers.record(f"block length {kind}", rk.schemes.block_length, TRIAL.y, kind)


def survey_designs():
    units = {"strata": "site", "clusters": "clinic", "sample_weight": "w"}
    lonely = units | {"strata": np.minimum(np.arange(60) // 5, 1)}
    return {
        "Survey": {"scheme": rk.schemes.Survey(), **units},
        "finite, by domain": {"scheme": rk.schemes.Survey(population=10), "by": "arm", **units},
        "lonely": {"scheme": rk.schemes.Survey(lonely="average"), **lonely},
    }


def replicate_weight_designs():
    factors = np.random.default_rng(3).choice([0.5, 1.5], size=(60, 40))
    weights = factors * TRIAL[["w"]].to_numpy()
    settings = {
        "bootstrap": {},
        "brr": {},
        "fay": {"rho": 0.5},
        "jk1": {},
        "jkn": {"rscales": 0.75},
        "sdr": {"mse": True, "df": 20},
    }
    designs = {}
    for method, options in settings.items():
        scheme = rk.schemes.ReplicateWeights(weights, method, **options)
        designs[method] = {"scheme": scheme, "sample_weight": "w", "R": None}
    designs["fay"]["by"] = "arm"
    return designs


@case(SECOND)
def surveys(answers):
    with_each_statistic(answers, survey_designs())


@case(SECOND)
def replicate_weights(answers):
    with_each_statistic(answers, replicate_weight_designs())


@case(SECOND)
def counts(answers):
    designs = {
        "counts": {"counts": "week"},
        "counts by arm": {"counts": "week", "by": "arm", "strata": "arm"},
        "collapse": {"collapse": True},
        "collapse with weights": {"collapse": True, "sample_weight": "w"},
    }
    with_each_statistic(answers, designs)
    table = ([1, 1, 0, 0], [1, 0, 1, 0])
    answers.examine("huge", partial(boot, rk.metrics.f1, table, counts=[4e8, 9e7, 1e8, 9e9]))
    frequencies = partial(boot, lambda x, f: x @ f / f.sum(), np.arange(4.0), stype="f")
    answers.examine("stype f", partial(frequencies, counts=[5, 0, 9, 3]))


@case(SECOND)
def dask(answers):
    frame = dd.from_pandas(TRIAL, npartitions=3)
    cv = rk.statistic.from_means(lambda x: (x, x**2), lambda m: m[..., 1] / m[..., 0] ** 2)
    additive = {
        "moments": ({name: getattr(np, name) for name in ("mean", "sum", "var", "std")}, "cost"),
        "total": (rk.stats.total, "cost"),
        "SD": (rk.stats.std, "cost"),
        "share": (rk.stats.mean, "ill"),
        "pairs": ({"ratio": rk.stats.ratio, "r": rk.stats.correlation}, ["cost", "y"]),
        "labels": ({"F1": rk.metrics.f1, "MCC": rk.metrics.mcc}, ["ill", "flagged"]),
        "kappa": (partial(rk.metrics.cohen_kappa, weights="linear"), ["grade", "rated"]),
        "losses": ({"Brier": rk.metrics.brier, "log": rk.metrics.log_loss}, ["ill", "risk"]),
        "from_means": (cv, "cost"),
        "median": (rk.stats.median, "cost"),
    }
    designs = {"rows": {}, "groups": {"by": "arm", "clusters": "clinic", "sample_weight": "w"}}
    for (name, design), (label, (statistic, columns)) in product(designs.items(), additive.items()):
        key = f"{name} / {label}"
        run = partial(
            boot, statistic, frame, columns=columns, scheme=rk.schemes.Poisson(), **design
        )
        look = answers.examine if label in ("share", "pairs") else answers.glance
        result = look(key, run)
        if result is not None and design:
            answers.glance(f"{key} contrasts", partial(result.contrasts, "lift", "old"))
