"""What is kept of each call: numbers, names and labels, and whether it warned or refused."""

import warnings
from functools import partial
from itertools import product

import numpy as np
import pandas as pd

import resamplekit as rk

FIELDS = {
    "BootResult": "t0 t names se bias cov n_failed R seed",
    "Interval": "estimate low high level method methods names mc_error n_used z0 acceleration",
    "IntervalTable": "",
    "HypothesisTest": "statistic pvalue adjusted names null_distribution exact mc_error "
    "alternative interval",
    "JackknifeResult": "t0 values influence bias se names",
    "Validation": "apparent optimism corrected out_of_bag point632 point632plus mc_error "
    "interval names R seed",
    "CoverageStudy": "level alternative R seed trials",
    "RocResult": "curve auc stratified",
    "RocCurve": "fpr tpr thresholds",
    "RocBand": "fpr estimate low high level simultaneous",
}
QUANTILE_METHODS = ["normal", "basic", "percentile", "bc", "bca"]


def fields_of(value, path="value"):
    """A value as a flat dict of arrays, which any version can unpickle."""
    kind = type(value).__name__
    if kind in FIELDS:
        parts = {
            name: getattr(value, name) for name in FIELDS[kind].split() if hasattr(value, name)
        }
        if hasattr(value, "to_frame") and kind != "Interval":  # Slow, so once for each result.
            parts["frame"] = value.to_frame()
    elif isinstance(value, pd.DataFrame):
        parts = {f"column {label}": value[label].to_numpy() for label in value if label != "notes"}
        parts["columns"] = [repr(label) for label in value.columns]
        parts["index"] = [repr(label) for label in value.index]
        parts["index names"] = [repr(name) for name in value.index.names]
    elif isinstance(value, dict):
        parts = value
    else:
        array = np.array(value)
        return {path: array.astype(str) if array.dtype == object else array}
    fields = {}
    for name, part in parts.items():
        fields |= fields_of(part, name if path == "value" else f"{path}.{name}")
    return fields


def rough_error(x, *_, **__):
    return np.std(x) / 5


def unusual_intervals():
    ways = [{"convention": "r"}, {"convention": "scipy"}, {"level": 0.8}]
    ways += [{"alternative": "less"}, {"alternative": "greater"}]
    scales = [{"transform": name} for name in ("log", "logit", "atanh")]
    return [
        *product([*QUANTILE_METHODS, "studentized"], ways),
        *product(["normal", "basic", "studentized"], scales),
        *[("bca", {"influence": name}) for name in ("regression", "infinitesimal")],
        *[("calibrated", {"inner": 20, "level": level}) for level in (0.6, 0.9)],
        ("studentized", {"inner": 10}),
        ("studentized", {"se": rough_error}),
        ("abc", {"alternative": "less"}),
        ("band", {"alternative": "greater"}),
        ("auto", {"alternative": "less"}),
    ]


def printed(value):
    """Wording may change, so only that the text can be written is compared."""
    return bool(str(value) and value.to_markdown() and rk.report.methods_text(value))


class Answers:
    """One version's answers to one case. `folder` has a folder for each release."""

    def __init__(self, version, folder):
        self.version = version
        self.folder = folder
        self.calls = {}

    def record(self, key, function, /, *args, **kwargs):
        """Keep what a call returns, or the kind of error with which it refuses."""
        assert key not in self.calls, f"Two calls are named {key!r}."
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always")
            try:
                value = function(*args, **kwargs)
            except Exception as error:
                self.calls[key] = {"outcome": type(error).__name__, "message": str(error)}
                return None
        warned = any(issubclass(each.category, rk.ResampleWarning) for each in caught)
        self.calls[key] = {"outcome": "accepted", "warned": warned, **fields_of(value)}
        return value

    def glance(self, key, call, *, nested=True):
        """Record a result, and a few intervals that between them read most of what it holds."""
        result = self.record(key, call)
        if result is None:
            return None
        self.record(f"{key} / basic transform=auto", rk.ci.basic, result, transform="auto")
        self.record(f"{key} / bca", rk.ci.bca, result)
        if nested and hasattr(rk.ci, "auto"):
            self.record(f"{key} / auto", rk.ci.auto, result)
        return result

    def examine(self, key, call, *, nested=True, every_option=False):
        """Record a result, and all that can be computed from it.

        `nested` adds the intervals that may call the statistic many times for each replicate.
        """
        result = self.record(key, call)
        if result is None:
            return None
        self._intervals(key, result, nested, every_option)
        self._p_values(key, result, nested, every_option)
        if every_option:
            for name in ("jackknife", "regression", "infinitesimal"):
                self.record(f"{key} / influence {name}", rk.influence, result, name)
            self.record(f"{key} / default table", rk.boot_ci, result)
        self.record(f"{key} / default methods", lambda: [ci.method for ci in rk.boot_ci(result)])
        self.record(f"{key} / frame", lambda: rk.ci.normal(result).to_frame())
        self.record(f"{key} / text", lambda: printed(rk.ci.normal(result)))
        self.record(f"{key} / extend", lambda: rk.extend(result, 20).t)
        return result

    def _intervals(self, key, result, nested, every_option):
        methods = [*QUANTILE_METHODS, "hdi", "band", "order", "score", "jeffreys"]
        if nested:
            methods += ["abc", "studentized", "auto"]
        requests = [(method, {}) for method in methods]
        requests.append(("basic", {"transform": "auto"}))
        if every_option:
            requests += unusual_intervals()
        for method, options in requests:
            if not hasattr(rk.ci, method):  # The first release had fewer.
                continue
            words = [f"{k}={'function' if callable(v) else v}" for k, v in options.items()]
            name = " ".join([method, *words])
            self.record(f"{key} / {name}", getattr(rk.ci, method), result, **options)

    def _p_values(self, key, result, nested, every_option):
        null = 0.9 * result.t0
        methods = ["percentile", "bca"]
        sides = ["two-sided"]
        if every_option:
            methods = [*QUANTILE_METHODS, "studentized", "abc"]
            sides.append("greater")
        for method, side in product(methods, sides):
            call = partial(rk.ci.p_value, result, null, method, alternative=side)
            self.record(f"{key} / p_value {method} {side}", call)
        if every_option and hasattr(rk, "boot_test"):
            self.record(f"{key} / boot_test", rk.boot_test, result, null)
