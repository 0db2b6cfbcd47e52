"""Results and checkpoints that a release wrote. It opens them, and today's code must do as well."""

import shutil
import tempfile
from contextlib import suppress
from functools import partial
from itertools import product
from pathlib import Path

import dask.dataframe as dd
import numpy as np

import resamplekit as rk

from .. import FIRST, SECOND
from . import case, core, designs, models
from .data import LABEL, OTHER, SCORE, TRIAL, R, X, Y

STORED = 8  # Replicates in a checkpoint.


def first_runs():
    """The statistic, data and options of each run that the first release can make."""
    runs = {}
    for name, design in (core.DESIGNS | core.SCHEMES | core.OWN_SCHEMES).items():
        runs[name] = (rk.stats.mean, X, design)
    for name, run in core.STATISTICS.items():
        runs[f"statistic {name}"] = run
    runs["independent"] = (lambda x, y: y.mean() - x.mean(), (X, Y[:15]), {"paired": False})
    runs["failures"] = (lambda x: x.mean() if x.mean() < 1.1 * X.mean() else np.nan, X, {})
    return runs


def second_runs():
    dates = np.datetime64("2024-01-01") + TRIAL.grade.to_numpy().astype("timedelta64[D]")
    chosen = {
        "groups": {"by": ["site", "arm"], "strata": "arm"},
        "dates": {"by": dates},
        "durations": {"by": dates - dates.min()},
        "Subsample": {"scheme": rk.schemes.Subsample(15)},
        "Crossed": {"scheme": rk.schemes.Crossed("clinic", "week")},
        "Poisson": {"scheme": rk.schemes.Poisson(), "clusters": "clinic"},
        "counts": {"counts": "week"},
        "collapse": {"collapse": True},
        **designs.survey_designs(),
        **designs.replicate_weight_designs(),
    }
    runs = first_runs()
    for name, design in chosen.items():
        runs[name] = (rk.stats.mean, TRIAL, {"columns": "cost", **design})
    for name, (statistic, columns) in designs.statistics().items():
        runs[f"arms {name}"] = (statistic, TRIAL, {"columns": columns, "by": "arm"})
    return runs


def boot_calls(runs):
    calls = {}
    for name, (statistic, data, options) in runs.items():
        calls[name] = partial(rk.boot, statistic, data, **{"R": R, "rng": 1, **options})
    return calls


def model_calls(release):
    regressions = models.regression_fits()
    fits = {name: regressions[name] for name in ("OLS", "Logit", "RLM")}
    if release == SECOND:
        families = models.family_fits()
        fits |= {name: families[name] for name in ("Cox strata", "mixed", "GEE", "NB2")}
    calls = {}
    for name, method in product(fits, models.METHODS):
        call = partial(rk.models.boot_model, fits[name], R=STORED, method=method, rng=1)
        if method == "cases" and name.startswith(("RLM", "NB", "Cox")):
            call = partial(call, clusters=TRIAL.clinic)  # For a shorter jackknife.
        calls[f"model {name} {method}"] = call
        if name in ("OLS", "Logit", "GEE"):
            statistic = models.estimates_and_errors
            calls[f"model {name} {method} statistic"] = partial(call, statistic=statistic)
    return calls


def other_calls(release):
    """Results that are not one plain call of boot."""
    calls = {
        "supplied": partial(rk.BootResult.from_replicates, X.mean(), Y / 2, influence=X - X.mean()),
        "mapped": lambda: rk.boot(np.mean, X, R, rng=1).map(np.log),
        "compare": partial(
            rk.compare, rk.metrics.roc_auc, LABEL, {"a": SCORE, "b": OTHER}, R, rng=1
        ),
        "ROC": lambda: rk.roc.boot_roc(LABEL, SCORE, R, rng=1).tpr_at([0.2, 0.4]),
    }
    if release == SECOND:
        options = {"columns": "cost", "by": "arm", "scheme": rk.schemes.Poisson(), "rng": 1}
        calls["Dask"] = partial(
            rk.boot, np.mean, dd.from_pandas(TRIAL, npartitions=2), R, **options
        )
    return calls


def release_folder(answers, release, name):
    """Where the release's files are. The release itself starts it afresh."""
    folder = answers.folder / release / name
    if answers.version == release:
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir()
    return folder


def write_results(calls, runs, folder):
    for name, call in calls.items():
        try:
            result = call()
        except (ValueError, TypeError):
            if not name.startswith("model"):  # Not every family has every method.
                raise
            continue
        result.save(folder / f"{name}.npz")
        if name in runs and "by" in runs[name][2]:
            result.contrasts("ratio").save(folder / f"{name}, contrasts.npz")


def third_resample(path, data):
    return repr(rk.load(path, data=data).sample(2))


def open_results(answers, release, runs):
    folder = release_folder(answers, release, "results")
    if answers.version == release:
        write_results(boot_calls(runs) | model_calls(release) | other_calls(release), runs, folder)
    for path in sorted(folder.glob("*.npz")):
        key = path.stem
        result = answers.examine(key, partial(rk.load, path))
        if release == SECOND and result is not None:
            answers.record(f"{key} / contrasts", result.contrasts)
        run = runs.get(key.removesuffix(", contrasts"))
        if run is None:
            continue
        statistic, data, _ = run
        answers.record(f"{key} / with data", third_resample, path, data)
        reattach = partial(rk.load, path, statistic, data)
        quick = statistic is rk.stats.mean
        result = answers.glance(f"{key} / reattached", reattach, nested=quick)
        if result is not None:
            answers.record(f"{key} / reattached / extend", rk.extend, result, 5)


def watermark(source, target):
    """Copy a checkpoint, changing its values by less than is checked. Work done again loses that."""
    with np.load(source) as stored:
        arrays = dict(stored)
    arrays["replicates"] = arrays["replicates"] * (1 + 2.0**-44)
    np.savez(target, **arrays)
    return arrays["replicates"][arrays["replicates_done"]]


def resume(call, path):
    with tempfile.TemporaryDirectory() as scratch:
        copy = Path(scratch) / path.name
        stored = watermark(path, copy)
        more = {} if isinstance(call.keywords["rng"], rk.RSeed) else {"R": STORED + 2}
        result = call(checkpoint=copy, **more)
        again = call(checkpoint=copy, **more)  # From the file as this version rewrote it.
    first = again.t.reshape(again.R, -1)[: len(stored)]
    # A checkpoint may hold grouped outputs in another order.
    kept = np.array_equal(np.sort(first), np.sort(stored), equal_nan=True)
    return {"result": result, "kept its work": kept}


class Interrupted:
    """A mean that counts its calls, and is stopped by Ctrl-C after `limit` of them."""

    def __init__(self, limit=np.inf):
        self.limit = limit
        self.calls = 0

    def __call__(self, x):
        self.calls += 1
        if self.calls > self.limit:
            raise KeyboardInterrupt
        return x.mean()

    def __deepcopy__(self, memo):
        return self


def resume_interrupted(path):
    mean = Interrupted()
    with tempfile.TemporaryDirectory() as scratch:
        result = rk.boot(mean, X, 1000, checkpoint=shutil.copy(path, scratch))
    return {"result": result, "kept its work": mean.calls < 700}


def open_checkpoints(answers, release, runs):
    folder = release_folder(answers, release, "checkpoints")
    calls = {name: partial(call, R=STORED) for name, call in boot_calls(runs).items()}
    calls |= model_calls(release)
    for name, (_, _, options) in runs.items():
        if options.get("R", R) is None:  # Replicate weights fix R.
            del calls[name]
    interrupted = folder / "interrupted.npz"
    if answers.version == release:
        for name, call in calls.items():
            with suppress(ValueError, TypeError):  # Not every family has every method.
                result = call(checkpoint=folder / f"{name}.npz")
                if not name.startswith("model"):
                    rk.ci.bca(result)  # Adds the jackknife to the file.
        with suppress(KeyboardInterrupt):
            rk.boot(Interrupted(limit=600), X, 1000, rng=1, checkpoint=interrupted)
    for name, call in calls.items():
        path = folder / f"{name}.npz"
        if path.exists():
            answers.record(name, resume, call, path)
    answers.record("interrupted", resume_interrupted, interrupted)


@case(FIRST)
def results_version_1(answers):
    open_results(answers, FIRST, first_runs())


@case(SECOND)
def results_version_2(answers):
    open_results(answers, SECOND, second_runs())


@case(FIRST)
def checkpoints_version_1(answers):
    open_checkpoints(answers, FIRST, first_runs())


@case(SECOND)
def checkpoints_version_2(answers):
    open_checkpoints(answers, SECOND, second_runs())
