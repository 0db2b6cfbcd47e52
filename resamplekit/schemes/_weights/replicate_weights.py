"""The replicate weights that come with a survey."""

import math
from dataclasses import dataclass
from numbers import Real
from typing import Any, Literal, NamedTuple, NoReturn, final

import numpy as np

from resamplekit._types import Array
from resamplekit.data import as_array, as_numbers, is_pandas
from resamplekit.errors import Note, check_choice
from resamplekit.schemes._interface.design import Design
from resamplekit.schemes._interface.observed import Observed, check_one_sample
from resamplekit.schemes._interface.scheme import Scheme, storable
from resamplekit.schemes._interface.traits import Traits
from resamplekit.schemes._random.stream import Stream


class _Kind(NamedTuple):
    phrase: str
    citation: str
    jackknife: bool = False


_KINDS = {
    "bootstrap": _Kind("bootstrap", "Rao, Wu and Yue 1992"),
    "brr": _Kind("balanced repeated replication", "Lumley 2010"),
    "fay": _Kind("Fay-adjusted balanced repeated replication", "Judkins 1990"),
    "jk1": _Kind("jackknife", "Lumley 2010", jackknife=True),
    "jkn": _Kind("stratified jackknife", "Lumley 2010", jackknife=True),
    "sdr": _Kind("successive difference replication", "Fay and Train 1995"),
}
_RANK_TOLERANCE = 1e-5  # Published weights are rounded, which must not count as rank.
_MOST_MISMATCH = 1.5


@final
@dataclass(frozen=True, eq=False, init=False, repr=False)
class ReplicateWeights(Scheme):
    """The full replicate weights that an agency published.

    ``sample_weight=`` (in `boot_model`, the fit's weights) makes the estimate, and each column of
    `weights` replaces it in turn. The variance is ``scale * sum(rscales * (t - c) ** 2)``. R is the
    number of columns, and nothing is random. Only bootstrap weights give quantile intervals.

    Parameters
    ----------
    weights : matrix, frame or list of str
        A row for each row of the data and a column for each replicate, or the names of those
        columns. They already hold the base weight. Some may be negative, as in the American Community
        Survey; a statistic that cannot take those, such as a quantile, is then refused.
    method : {"bootstrap", "brr", "fay", "jk1", "jkn", "sdr"}
        In that order, `scale` defaults to 1 / (R - 1), 1 / R, 1 / (R (1 - rho)²), (R - 1) / R, 1
        and 4 / R.
    rho : float, optional
        Fay's coefficient, which "fay" needs.
    scale : float, optional
        Replaces the method's own.
    rscales : float or array_like, optional
        A factor for each replicate. "jkn" needs it: (n - 1) / n for a stratum of n units.
    mse : bool
        Whether c is the estimate. Otherwise it is the mean of the replicates whose factor is not 0.
    df : float, optional
        The degrees of freedom. The default is the rank of the weights, minus 1.

    References
    ----------
    Lumley (2010). Complex Surveys: A Guide to Analysis Using R.
    Judkins (1990). Fay's method for variance estimation. J. Official Statistics 6.

    Examples
    --------
    >>> import resamplekit as rk
    >>> halves = [[20, 20, 0, 0], [0, 0, 20, 20], [20, 0, 20, 0], [0, 20, 0, 20]]
    >>> scheme = rk.schemes.ReplicateWeights(halves, "brr")
    >>> result = rk.boot(rk.stats.total, [1, 3, 10, 14], sample_weight=[10] * 4, scheme=scheme)
    >>> result.t0, round(result.se, 3)
    (280.0, 44.721)
    """

    method: str
    _columns: tuple[Any, ...]  # Not `weights`, which is a method of every scheme.
    _factors: Array
    _mse: bool
    _df: float | None
    _rho: float | None

    yields = "weights"

    def __init__(
        self,
        weights: Any,
        method: Literal["bootstrap", "brr", "fay", "jk1", "jkn", "sdr"],
        *,
        rho: float | None = None,
        scale: float | None = None,
        rscales: Any = None,
        mse: bool = False,
        df: float | None = None,
    ) -> None:
        check_choice(method, "method", tuple(_KINDS))
        check_choice(mse, "mse", (True, False))
        for name, value in (("scale", scale), ("df", df)):
            if value is not None and not (isinstance(value, Real) and 0 < value < math.inf):
                raise ValueError(f"{name} must be a finite number above 0; got {value!r}.")
        columns = _as_columns(weights)
        factors = _scale(method, len(columns), rho, scale) * _rscales(method, len(columns), rscales)
        object.__setattr__(self, "method", method)
        object.__setattr__(self, "_columns", columns)
        object.__setattr__(self, "_factors", factors)
        object.__setattr__(self, "_mse", bool(mse))
        object.__setattr__(self, "_df", None if df is None else float(df))
        # A rho of 0 keeps its type, since `describe` prints it and that identifies a checkpoint.
        object.__setattr__(self, "_rho", float(rho) if rho else rho)

    def __repr__(self) -> str:
        return f"ReplicateWeights(<{len(self._columns)} columns>, {self.method!r})"

    def draw(self, design: Design, stream: Stream, replicates: range) -> NoReturn:
        raise ValueError(
            "Replicate weights replace the full-sample weights, which they read in bind. Use rk.boot "
            "with sample_weight=."
        )

    def bind(self, observed: Observed) -> "PublishedWeights":
        sample_weight = observed.sample_weight
        check_one_sample(observed.design)
        if sample_weight is None:
            raise ValueError(
                "Replicate weights need the full-sample weights, which make the estimate. Pass "
                "sample_weight= or, for boot_model, fit the model with them."
            )
        first = self._columns[0]
        n = observed.design.n
        if not isinstance(first, str) and len(first) < n:
            raise ValueError(
                f"weights has {len(first):,} rows and {len(self._columns):,} columns, but the data have "
                f"{n:,} rows. It needs a row for each, and a column for each replicate."
            )
        full = np.array([observed.numbers(each, "weights") for each in self._columns])
        _check_values(full, sample_weight)
        df = _degrees_of_freedom(full) if self._df is None else self._df
        base = np.array(sample_weight)
        return PublishedWeights(full, base, self.method, self._factors, self._mse, df, self._rho)


@final
@storable
@dataclass(frozen=True, eq=False, repr=False)
class PublishedWeights(Scheme):
    """`ReplicateWeights` on its data. A draw is the factor that turns `base` into a row of `full`."""

    full: Array
    base: Array
    method: str
    factors: Array
    mse: bool
    df: float
    rho: float | None

    yields = "weights"

    def __repr__(self) -> str:
        return f"ReplicateWeights(<{len(self.full)} columns>, {self.method!r})"

    def traits(self, design: Design) -> Traits:
        return Traits(
            variance_factor=self.factors,
            centre="estimate" if self.mse else "mean",
            shows_bias=False,
            survey=True,
            shows_shape=self.method == "bootstrap",
            needs_smooth=_KINDS[self.method].jackknife,
            df=self.df,
            R=len(self.full),
            negative_weights=bool(self.full.min() < 0),
            citation=_KINDS[self.method].citation,
        )

    def draw(self, design: Design, stream: Stream, replicates: range) -> Array:
        return self.full[np.asarray(replicates)] / np.where(self.base > 0, self.base, 1)

    def check(self, design: Design) -> list[Note]:
        if design.strata is not None or design.clusters is not None:
            raise ValueError(
                "Replicate weights already hold the design. Drop strata= and clusters= (and a fit's "
                "cluster-robust errors), or use the Survey scheme."
            )
        ratio = self.full.mean() / self.base.mean()
        if 1 / _MOST_MISMATCH < ratio < _MOST_MISMATCH:
            return []
        text = (
            f"The replicate weights average {ratio:.3g} times the full-sample weights, which they "
            "replace. If they are factors, multiply each column by the full-sample weights first."
        )
        return [Note(text, serious=True)]

    def describe(self) -> str:
        details = ["supplied weights"]
        if self.rho is not None:
            details.append(f"rho = {self.rho}")
        if self.mse:
            details.append("centred on the estimate")
        return f"survey's {_KINDS[self.method].phrase} ({', '.join(details)})"

    def bind(self, observed: Observed) -> "PublishedWeights":
        check_one_sample(observed.design)
        sample_weight = observed.sample_weight
        if sample_weight is None or not np.array_equal(sample_weight, self.base):
            raise ValueError(
                "These replicate weights were bound to another sample_weight. Make a new "
                "ReplicateWeights for these data."
            )
        return self


def _as_columns(weights: Any) -> tuple[Any, ...]:
    """Each replicate's column, or its name."""
    if is_pandas(weights, "DataFrame"):  # Series keep their index, by which rows are checked.
        columns = tuple(column.copy() for _, column in weights.items())
    elif isinstance(weights, str):
        columns = (weights,)
    else:
        columns = _columns_of_array(as_array(weights, "weights"))
    if len(columns) < 2:
        raise ValueError(
            f"weights needs two or more columns, one for each replicate; got {len(columns)}. Pass a "
            "matrix, or a list of the columns' names."
        )
    return columns


def _columns_of_array(array: Array) -> tuple[Any, ...]:
    if array.ndim == 2:
        return tuple(np.array(array.T))
    if not isinstance(array.flat[0], str):
        return (array,)
    names = tuple(array.tolist())
    if len(set(names)) < len(names):
        raise ValueError("weights names a column twice. Name each replicate's column once.")
    return names


def _scale(method: str, R: int, rho: Any, scale: float | None) -> float:
    if method != "fay" and rho is not None:
        raise ValueError(f'rho= is for method="fay", not {method!r}.')
    if method == "fay" and not (isinstance(rho, Real) and 0 <= float(rho) < 1):
        raise ValueError(f'method="fay" needs the survey\'s rho=, from 0 to below 1; got {rho!r}.')
    if scale is not None:
        return scale
    if method == "fay":
        return 1 / (R * (1 - rho) ** 2)
    usual = {"bootstrap": 1 / (R - 1), "brr": 1 / R, "jk1": (R - 1) / R, "jkn": 1, "sdr": 4 / R}
    return usual[method]


def _rscales(method: str, R: int, rscales: Any) -> Array:
    if rscales is None and method == "jkn":
        raise ValueError(
            'method="jkn" needs rscales=: for each replicate, (n - 1) / n, where n is the number of '
            "units in the stratum that lost one. The survey's documentation lists them."
        )
    given = 1 if rscales is None else rscales
    factors = as_numbers([given] * R if np.isscalar(given) else given, "rscales")
    if len(factors) != R:
        raise ValueError(
            f"rscales has {len(factors)} values, but weights has {R} columns. Give one each."
        )
    if factors.min() < 0 or not factors.any():
        raise ValueError("rscales must be 0 or more, and not all 0.")
    return factors


def _check_values(full: Array, base: Array) -> None:
    empty = np.flatnonzero(~full.any(axis=1))
    if len(empty):
        raise ValueError(
            f"Column {empty[0]} of weights is all 0. If you filtered the data, use by= instead."
        )
    rows = np.flatnonzero((base == 0) & full.any(axis=0))
    if len(rows):
        raise ValueError(
            f"Row {rows[0]} has replicate weights, but a full-sample weight of 0. Check that they "
            "belong together. For a domain, leave the weights as they are and use by=."
        )
    # Calibration makes a few weights negative, but each replicate still stands for the population.
    totals = full.sum(axis=1)
    if totals.min() <= 0:
        raise ValueError(
            f"Column {totals.argmin()} of weights adds up to {totals.min():g}. Some weights may be "
            "negative, but not their total. Check for codes of missing values and, if you filtered "
            "the data, use by= instead."
        )


def _degrees_of_freedom(full: Array) -> int:
    normalized = full / np.linalg.norm(full, axis=1, keepdims=True)
    rank = int(np.linalg.matrix_rank(normalized.T, _RANK_TOLERANCE))
    if rank < 2:
        raise ValueError(
            f"The {len(full)} columns of weights are all alike, so they give no variance. Check them."
        )
    return rank - 1
