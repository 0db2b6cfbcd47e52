"""Every public statistic equals its run in memory, or is refused before a row is read."""

import ast
import inspect
from pathlib import Path

import dask.dataframe as dd
import numpy as np
import pytest
from sklearn import metrics as sk

import resamplekit as rk
from resamplekit.data import as_numbers
from resamplekit.statistic import AdditiveKernel, Facts, Summands, additive, from_kernel
from resamplekit.stats import WeightedKernel
from tests.engine.dask.frames import ROWS, boot, check, cut
from tests.helpers import close

COLUMNS = {"x": "x", "y": "y", "numerator": "x", "denominator": "y", "a": "x", "b": "y"}
COLUMNS |= {"y_true": "truth", "y1": "truth", "y_pred": "guess", "y2": "guess"}
COLUMNS |= {"y_score": "p", "y_proba": "p", "time": "x", "event": "truth", "risk": "p"}
COLUMNS |= {"status": "truth", "p": "p"}
OPTIONS = {"cause": 1, "thresholds": [0.5, 0.2]}
OPTIONS |= {"recall": 0.3, "at": 1.5, "tau": 2.0, "q": 0.25, "beta": 0.5, "fpr": (0.1, 0.6)}
NEED_ALL_ROWS = {
    *("median", "quantile", "trimmed_mean", "spearman", "cliffs_delta", "hedges_g"),
    *("survival", "median_survival", "rmst", "cumulative_incidence", "concordance"),
    *("roc_auc", "partial_auc", "average_precision", "precision_at"),
    *("calibration_intercept", "calibration_slope"),
}
LISTED = [getattr(module, name) for module in (rk.stats, rk.metrics) for name in module.__all__]
STATISTICS = [each for each in LISTED if hasattr(each, "bind_kernel")]
UNREADABLE = dd.from_map(lambda _: 1 / 0, [0], meta=ROWS[:0])


def example(statistic):
    """Columns and options, by the names of the parameters."""
    parameters = inspect.signature(statistic).parameters
    columns = COLUMNS | {"y": "truth"} if "p" in parameters else COLUMNS
    return {
        "columns": [columns[name] for name in parameters if name in COLUMNS],
        "kwargs": {name: OPTIONS[name] for name in parameters if name in OPTIONS},
    }


@pytest.mark.parametrize("statistic", STATISTICS, ids=lambda each: each.__name__)
def test_it_runs_as_in_memory_or_is_refused(statistic):
    if statistic.__name__ in NEED_ALL_ROWS:
        with pytest.raises(TypeError, match="needs all the rows at once"):
            boot(statistic, UNREADABLE, **example(statistic))
        return
    check(statistic, cut(at=[1, 1, 30]), **example(statistic))
    design = {"by": "arm", "clusters": "user", "sample_weight": "w"}
    check(statistic, cut(at=[1, 1, 30]), **example(statistic), **design)


@pytest.mark.parametrize(
    ("statistic", "options", "message"),
    [
        (sk.f1_score, {"columns": ["truth", "guess"]}, "namesake from rk.metrics"),
        (np.mean, {"columns": "x", "kwargs": {"axis": 1}}, "cannot take the keywords"),
        (np.var, {"columns": ["x", "y"]}, "cannot take 2 column"),
        (np.percentile, {"columns": "x", "kwargs": {"q": 5}}, "needs all the rows at once"),
        (lambda x: x.mean(), {"columns": "x"}, "from_means"),
    ],
)
def test_other_functions_are_refused_with_the_reason(statistic, options, message):
    with pytest.raises(TypeError, match=message):
        boot(statistic, UNREADABLE, **options)


def test_numpys_sum_is_a_total():
    got = boot(np.sum, cut(), columns="x")
    assert got.names == ("sum",)
    close(got.t, boot(np.sum, ROWS, columns="x").t)


class GeometricMean(WeightedKernel, AdditiveKernel):
    """With `geometric_mean`, this is all that a new statistic takes."""

    facts = Facts(range=(0, np.inf), transform="log", smooth=True)

    def __init__(self, x, sample_weight):
        super().__init__(len(x), sample_weight)
        [self.logs] = self._summands(x).features

    def tally(self, weights):
        weighed = self.weigh(weights.astype(float))
        return weighed @ self.logs, weighed.sum(axis=1)

    @staticmethod
    def _summands(x, **options):
        return Summands([np.log(as_numbers(x, "x"))])

    def _tally_from(self, sums):
        return sums.total(0), sums.weight

    def evaluate(self, tally):
        return np.exp(tally[0] / tally[1])


@additive(GeometricMean)
@from_kernel
def geometric_mean(x, *, sample_weight=None):
    return GeometricMean(x, sample_weight)


def test_a_new_statistic_takes_one_file():
    from scipy.stats import gmean

    got, _ = check(geometric_mean, cut(), columns="x", sample_weight="w")
    close(got.t0, gmean(ROWS["x"], weights=ROWS["w"]))
    check({"new": geometric_mean, "old": rk.stats.var}, cut(), columns="x", by="arm")


def test_the_pass_imports_no_statistic():
    names = {each.__name__ for each in STATISTICS} | {"metrics", "stats"}
    for path in (Path(rk.__file__).parent / "engine" / "dask").glob("*.py"):
        for node in ast.walk(ast.parse(path.read_text())):
            if isinstance(node, ast.ImportFrom):
                assert "metrics" not in node.module
                assert not names & {alias.name for alias in node.names}
