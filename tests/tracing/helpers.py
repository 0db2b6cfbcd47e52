import warnings
from contextlib import contextmanager
from unittest import mock

import numpy as np
import pandas as pd

import resamplekit as rk
from resamplekit.result import run_of
from resamplekit.statistic._evaluation import traced as evaluation
from resamplekit.tracing import _trace
from resamplekit.tracing._program import cost
from resamplekit.tracing._program.cost import Way

G = np.random.default_rng
WAYS = [Way.FORMULAS, Way.KERNELS]


def trial(n=60, seed=0):
    rng = G(seed)
    x = rng.normal(size=n)
    columns = {
        "x": x,
        "y": x + rng.normal(size=n),
        "cost": rng.gamma(3, size=n),
        "tenths": rng.integers(0, 30, n) / 10,
        "visits": rng.poisson(3, n),
        "ill": (x + rng.normal(size=n) > 0).astype(int),
        "score": np.where(rng.random(n) < 0.2, np.nan, rng.normal(size=n)),
        "w": rng.uniform(0.5, 2, n),
        "arm": np.where(np.arange(n) % 2, "new", "old"),
        "site": np.array(["west", "east", "north"])[3 * np.arange(n) // n],
        "clinic": np.arange(n) // 2,
    }
    return pd.DataFrame(columns)


@contextmanager
def forced(way):
    """Trace whatever it costs, and with no trial, which would hide a wrong rule."""
    with (
        mock.patch.object(_trace, "fastest_way", return_value=way),
        mock.patch.object(cost, "_SHORT_JOB", 0),
        mock.patch.object(evaluation, "_FEWEST_SLOW_CALLS", 2),
        mock.patch.object(evaluation, "_FEWEST_QUICK_CALLS", 2),
        mock.patch.object(evaluation.TracedPart, "passes", return_value=True),
    ):
        yield


def is_traced(result):
    return all(isinstance(part, evaluation.TracedPart) for part in run_of(result).evaluator.parts)


def quietly(function, *arguments, **options):
    with warnings.catch_warnings(action="ignore"), np.errstate(all="ignore"):
        return function(*arguments, **options)


def plain_boot(statistic, data, R, **options):
    return quietly(rk.boot, statistic, data, R, rng=1, vectorized=False, **options)


def forced_boot(way, statistic, data, R, **options):
    with forced(way):
        return quietly(rk.boot, statistic, data, R, rng=1, **options)


def assert_same(result, plain):
    """A value of exactly 0, NaN or infinity must be that too."""
    assert result.names == plain.names
    np.testing.assert_array_equal(result.t0, plain.t0)
    np.testing.assert_allclose(result.t, plain.t, rtol=1e-8, atol=0)


def share_redone(result):
    run = run_of(result)
    batch = evaluation.Batch(run.plan, range(run.R))
    return run.evaluator.parts[0].by_trace(batch)[1].mean()
