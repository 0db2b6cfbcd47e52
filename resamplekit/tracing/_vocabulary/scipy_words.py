"""SciPy's descriptive statistics, and pandas' skewness and kurtosis, by their formulas."""

from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from resamplekit import stats
from resamplekit.tracing._program.quantiles import Quantile
from resamplekit.tracing._program.reductions import Mean
from resamplekit.tracing._refusal import UntraceableError
from resamplekit.tracing._stand_in import Held, Rule, call_back
from resamplekit.tracing._values.reducing import count, reduce
from resamplekit.tracing._values.rows import Rows, elementwise, masked
from resamplekit.tracing._vocabulary.built_ins import built_in
from resamplekit.tracing._vocabulary.containers import as_array
from resamplekit.tracing._vocabulary.of_pairs import correlation, fitted_line
from resamplekit.tracing._vocabulary.row_wise import as_floats, notna
from resamplekit.tracing._vocabulary.table import function, method

_SCIPY_CALL = 100_000  # Nanoseconds, at the least.


@dataclass(frozen=True)
class _NotTraced(Held):
    """A p-value or the like. It may be unpacked, but has no method and takes no arithmetic."""


class _Test(NamedTuple):
    statistic: Any
    pvalue: Any = _NotTraced()

    @property
    def correlation(self) -> Any:
        return self.statistic


class _Line(NamedTuple):
    slope: Any
    intercept: Any
    rvalue: Any
    pvalue: Any = _NotTraced()
    stderr: Any = _NotTraced()


def _vector(rows: Rows, nan_policy: str = "propagate") -> Rows:
    vector = as_array(rows)
    if vector.data.ndim != 1 or nan_policy not in ("propagate", "omit"):
        raise UntraceableError("this statistic is traced for a vector")
    vector.tape.plain_nanoseconds += _SCIPY_CALL
    vector = as_floats(vector)
    return masked(vector, notna(vector)) if nan_policy == "omit" else vector


def _skewness(x: Any, n: Any, bias: bool = True) -> Any:
    skewness = ((x - x.mean()) ** 3).mean() / x.std() ** 3
    return skewness if bias else skewness * (n * (n - 1.0)) ** 0.5 / (n - 2.0)


def _kurtosis(x: Any, n: Any, fisher: bool = True, bias: bool = True) -> Any:
    excess = ((x - x.mean()) ** 4).mean() / x.var() ** 2 - 3
    if not bias:
        excess = ((n + 1.0) * excess + 6) * (n - 1.0) / ((n - 2.0) * (n - 3.0))
    return excess if fisher else excess + 3


def _sem(x: Any, n: Any, ddof: int = 1) -> Any:
    return x.std(ddof=ddof) / n**0.5


def _variation(x: Any, n: Any, ddof: int = 0) -> Any:
    return x.std(ddof=ddof) / x.mean()


def _by_formula(formula: Rule, a: Rows, *, nan_policy: str = "propagate", **options: Any) -> Any:
    vector = _vector(a, nan_policy)
    return call_back(formula, vector, count(vector), **options)


_FORMULAS: dict[str, Rule] = {
    "skew": _skewness,
    "kurtosis": _kurtosis,
    "sem": _sem,
    "variation": _variation,
}
for _name, _formula in _FORMULAS.items():
    function("scipy.stats", _name)(partial(_by_formula, _formula))


@method(Rows, "skew")
def _pandas_skew(rows: Rows) -> Any:
    return _by_formula(_skewness, rows, nan_policy="omit", bias=False)


@method(Rows, "kurt", "kurtosis")
def _pandas_kurtosis(rows: Rows) -> Any:
    return _by_formula(_kurtosis, rows, nan_policy="omit", bias=False)


@function("scipy.stats", "trim_mean")
def _trim_mean(a: Rows, proportiontocut: float) -> Any:
    return built_in(stats.trimmed_mean, _vector(a), proportiontocut, is_twin=True)


@function("scipy.stats", "median_abs_deviation")
def _mad(x: Rows, *, nan_policy: str = "propagate") -> Any:
    vector = _vector(x, nan_policy)
    median = partial(reduce, Quantile(0.5), skips_missing=False)
    return median(call_back(lambda x, centre: abs(x - centre), vector, median(vector)))


@function("scipy.stats", "ttest_ind")
def _ttest_ind(a: Rows, b: Rows, *, equal_var: bool = True) -> _Test:
    return _Test(call_back(_t_statistic, _vector(a), _vector(b), equal_var))


def _t_statistic(a: Any, b: Any, equal_var: bool) -> Any:
    variances = [a.var(ddof=1), b.var(ddof=1)]
    if equal_var:
        squares = (a.size - 1) * variances[0] + (b.size - 1) * variances[1]
        variances = [squares / (a.size + b.size - 2)] * 2
    return (a.mean() - b.mean()) / (variances[0] / a.size + variances[1] / b.size) ** 0.5


@function("scipy.stats", "zscore")
def _zscore(a: Rows, *, ddof: int = 0) -> Any:
    if a.is_pandas:
        raise UntraceableError("SciPy's versions differ on the z-scores of a Series")
    return call_back(lambda x: (x - x.mean()) / x.std(ddof=ddof), _vector(a))


@function("scipy.stats", "iqr")
def _iqr(x: Rows, *, nan_policy: str = "propagate") -> Any:
    vector = _vector(x, nan_policy)
    upper, lower = (reduce(Quantile(q), vector, skips_missing=False) for q in (0.75, 0.25))
    return elementwise(np.subtract, np.subtract, upper, lower)


@function("scipy.stats", "gmean")
def _gmean(a: Rows) -> Any:
    logs: Any = elementwise(np.log, np.log, _vector(a))
    return elementwise(np.exp, np.exp, reduce(Mean(), logs, skips_missing=False))


@function("scipy.stats", "pearsonr")
def _pearsonr(x: Rows, y: Rows) -> _Test:
    return _Test(correlation(_vector(x), _vector(y)))


@function("scipy.stats", "spearmanr")
def _spearmanr(a: Rows, b: Rows) -> _Test:
    return _Test(built_in(stats.spearman, _vector(a), _vector(b), is_twin=True))


@function("scipy.stats", "linregress")
def _linregress(x: Rows, y: Rows) -> _Line:
    x, y = _vector(x), _vector(y)
    return _Line(*fitted_line(x, y), correlation(x, y))
