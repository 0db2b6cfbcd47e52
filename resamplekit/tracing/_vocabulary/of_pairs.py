"""Correlations, covariances and a fitted line."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import numpy as np

from resamplekit import stats
from resamplekit.tracing._program.reductions import Correlation, Mean, Spread
from resamplekit.tracing._program.rounding import inexactly, zero_if_missing
from resamplekit.tracing._refusal import UntraceableError
from resamplekit.tracing._stand_in import call_back
from resamplekit.tracing._values.reducing import reduce
from resamplekit.tracing._values.rows import Rows, elementwise, masked
from resamplekit.tracing._values.summaries import Number, Table, as_summary, on_summaries
from resamplekit.tracing._vocabulary.built_ins import built_in
from resamplekit.tracing._vocabulary.containers import Transposed, as_array
from resamplekit.tracing._vocabulary.row_wise import notna
from resamplekit.tracing._vocabulary.table import function, method

OfPair = Callable[[Rows, Rows], Any]
_MOST_COLUMNS = 20


def correlation(x: Rows, y: Rows) -> Number:
    return reduce(Correlation(), x, y, skips_missing=False)


def _covariance(ddof: float, x: Rows, y: Rows) -> Number:
    if x is y:
        return reduce(Spread(ddof, root=False), x, skips_missing=False)
    sds = [reduce(Spread(ddof, root=True), each, skips_missing=False) for each in (x, y)]
    r = on_summaries(inexactly, zero_if_missing, correlation(x, y))  # 0 if one is constant.
    return call_back(lambda r, sd_x, sd_y: r * sd_x * sd_y, r, *sds)


def _on_complete_rows(statistic: OfPair, x: Rows, y: Rows) -> Any:
    """As pandas does."""
    if x.is_fixed and y.is_fixed and not (x.data.hasnans or y.data.hasnans or x.tape.is_partition):
        return statistic(x, y)
    is_complete = elementwise(np.logical_and, np.logical_and, notna(x), notna(y))
    kept = masked(x, is_complete)
    return statistic(kept, kept if y is x else masked(y, is_complete))


def _matrix(statistic: OfPair, columns: Sequence[Rows], template: Any, is_scaled: bool) -> Table:
    """With `is_scaled` the diagonal is 1, whenever the other entries are defined."""
    if not 2 <= len(columns) <= _MOST_COLUMNS:
        raise UntraceableError(f"a matrix of pairs is traced for 2 to {_MOST_COLUMNS} columns")
    tape = columns[0].tape
    before = tape.plain_nanoseconds
    entries: dict[tuple[int, int], Any] = {}
    for j, x in enumerate(columns):
        for k, y in enumerate(columns[: j + 1]):
            if j == k and is_scaled:
                entry = on_summaries(inexactly, inexactly, as_summary(tape, np.float64(1)))
            else:
                entry = statistic(y, x)
            entries[j, k] = entries[k, j] = entry
    tape.plain_nanoseconds = before  # The library takes all the pairs in one product.
    for column in columns:
        column.charge(3 if column.is_pandas else 15)
    return Table.like(template, [entries[place] for place in sorted(entries)])


def _pandas_pairs(statistic: OfPair, rows: Rows, other: Rows | None, is_scaled: bool) -> Any:
    import pandas as pd

    on_complete = partial(_on_complete_rows, statistic)
    if not rows.is_frame and other is not None and other.is_pandas:
        rows.charge(4)
        return on_complete(rows, other)
    if not rows.is_frame or other is not None:
        raise TypeError("other")
    names = rows.data.columns
    return _matrix(on_complete, rows.columns(), pd.DataFrame(0, names, names), is_scaled)


@method(Rows, "corr")
def _corr(rows: Rows, other: Any = None, method: str = "pearson") -> Any:
    of_pair: dict[str, OfPair] = {
        "pearson": correlation,
        "spearman": partial(built_in, stats.spearman, is_twin=True),
    }
    if method not in of_pair:
        raise UntraceableError(f"a correlation has method={method!r}")
    return _pandas_pairs(of_pair[method], rows, other, is_scaled=True)


@method(Rows, "cov")
def _cov(rows: Rows, other: Any = None) -> Any:
    return _pandas_pairs(partial(_covariance, 1), rows, other, is_scaled=False)


def _variables(given: Any, rowvar: bool) -> list[Rows]:
    """The columns that NumPy takes for variables, if they run along the rows of the data."""
    if given is None:
        return []
    if isinstance(given, Transposed):
        given = given.columns
    if isinstance(given, list | tuple) and rowvar:
        return [as_array(each) for each in given]
    if given.data.ndim == 1:
        return [as_array(given)]
    if rowvar:
        raise UntraceableError("each row is taken for a variable. Pass rowvar=False")
    return as_array(given).columns()


@function("numpy", "corrcoef")
def _corrcoef(x: Any, y: Any = None, rowvar: bool = True) -> Table:
    columns = _variables(x, rowvar) + _variables(y, rowvar)
    return _matrix(correlation, columns, np.empty((len(columns),) * 2), is_scaled=True)


@function("numpy", "cov")
def _numpy_cov(
    m: Any, y: Any = None, rowvar: bool = True, bias: bool = False, ddof: int | None = None
) -> Table:
    columns = _variables(m, rowvar) + _variables(y, rowvar)
    of_pair = partial(_covariance, int(not bias) if ddof is None else ddof)
    return _matrix(of_pair, columns, np.empty((len(columns),) * 2), is_scaled=False)


def fitted_line(x: Rows, y: Rows) -> tuple[Number, Number]:
    """The slope and the intercept, by least squares."""
    x, y = as_array(x), as_array(y)
    moments = [_covariance(0, x, y), _covariance(0, x, x)]
    means = [reduce(Mean(), each, skips_missing=False) for each in (x, y)]
    return call_back(_line, *moments, *means)


def _line(covariance: Any, variance: Any, mean_x: Any, mean_y: Any) -> tuple[Any, Any]:
    slope = covariance / variance
    return slope, mean_y - slope * mean_x


@function("numpy", "polyfit")
def _polyfit(x: Rows, y: Rows, deg: int) -> Any:
    if deg != 1:
        raise UntraceableError("np.polyfit is traced for a straight line")
    return as_summary(x.tape, fitted_line(x, y))
