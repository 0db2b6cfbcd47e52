"""Statistics that are a function of the means of some features of each row."""

import inspect
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from resamplekit._types import Array, Statistic
from resamplekit.data import as_array, as_numbers, as_rows, as_weights, check_lengths
from resamplekit.statistic._additive import Additive, AdditiveKernel, Summands
from resamplekit.statistic._facts import Facts
from resamplekit.statistic._feature_sums import FeatureSums
from resamplekit.statistic._kernel import Kernel, estimate_of

_PROBED_ROWS = 32
_LAST_AXIS = (
    "g must work along a last axis of means, as it gets many replicates at once. Write m[..., 0] "
    "for m[0], and pass axis=-1 to any sum."
)


def from_means(features: Callable[..., Any], g: Callable[[Array], Any]) -> Statistic:
    """The statistic ``g(means)``, where the means are those of some features of each row.

    It runs on a kernel, with a closed-form jackknife. It takes ``sample_weight=``, and serves Dask
    frames, since its sums add across partitions.

    Parameters
    ----------
    features : callable
        Takes the data and any keywords. Returns p numbers a row, as a tuple of p columns or an
        n × p matrix. A row's features must depend on that row alone.
    g : callable
        A smooth function along a last axis of p means. It returns one value, several along a last
        axis, or a dict of values. Its name is the statistic's.

    Returns
    -------
    callable

    Examples
    --------
    >>> import numpy as np
    >>> import resamplekit as rk
    >>> def cv(m):
    ...     return np.sqrt(m[..., 1] - m[..., 0] ** 2) / m[..., 0]
    >>> statistic = rk.statistic.from_means(lambda x: (x, x**2), cv)
    >>> statistic([2, 4, 4, 4, 5, 5, 7, 9])
    0.4
    """
    if not (callable(features) and callable(g)):
        raise TypeError("from_means takes two functions: features(*data), and g(means).")
    return FromMeans(features, g)


@dataclass(frozen=True, eq=False)
class FromMeans:
    features: Callable[..., Any]
    g: Callable[[Array], Any]
    facts = Facts(smooth=True)
    paired = True

    @property
    def __name__(self) -> str:
        return str(getattr(self.g, "__name__", ""))

    @property
    def _additive(self) -> Additive:
        return Additive(self._summands, self._kernel, inspect.signature(self.features))

    def __call__(self, *data: Any, sample_weight: Any = None, **kwargs: Any) -> Any:
        columns = self.columns(*data, **kwargs)
        kernel = _Means(self, columns, sample_weight)
        kernel.labels = self.labels(columns.mean(axis=1))
        return kernel.present(estimate_of(kernel))

    def bind_kernel(self, *data: Any, sample_weight: Any = None, **kwargs: Any) -> Kernel:
        columns = self.columns(*data, **kwargs)
        self.check_rowwise(columns, data, kwargs)
        kernel = _Means(self, columns, sample_weight)
        kernel.try_g(columns.mean(axis=1))
        return kernel

    def _kernel(self, *data: Any, sample_weight: Any = None, **kwargs: Any) -> "_Means":
        """For example rows, at whose means `g` may be undefined."""
        return _Means(self, self.columns(*data, **kwargs), sample_weight)

    def _summands(self, *data: Any, sample_weight: Any = None, **kwargs: Any) -> Summands:
        columns = self.columns(*data, **kwargs)
        self.check_rowwise(columns, data, kwargs)
        self.check_fixed(len(columns), data, kwargs)
        return Summands(list(columns))

    def columns(self, *data: Any, **kwargs: Any) -> Array:
        """The features, p × n."""
        output = self.features(*map(_for_arithmetic, data), **kwargs)
        if isinstance(output, Mapping):
            output = tuple(output.values())
        if not isinstance(output, tuple | list):
            matrix = as_array(output, "The output of features")
            output = tuple(matrix.reshape(len(matrix), -1).T)
        columns = {f"feature {j}": as_numbers(x, f"feature {j}") for j, x in enumerate(output)}
        check_lengths(data=as_rows(data[0]).n, **{name: len(x) for name, x in columns.items()})
        return np.array(list(columns.values()))

    def labels(self, means: Array) -> tuple[str, ...] | None:
        with np.errstate(all="ignore"):
            output = self._apply(means)
        return tuple(map(str, output)) if isinstance(output, Mapping) else None

    def of_means(self, means: Array) -> Array:
        """`g` as an array, with any several outputs along a last axis."""
        output = self._apply(means)
        if isinstance(output, Mapping):
            output = tuple(output.values())
        if isinstance(output, tuple | list):
            return np.stack(np.broadcast_arrays(*output), axis=-1).astype(np.float64)
        return np.asarray(output, np.float64)

    def _apply(self, means: Array) -> Any:
        try:
            return self.g(means.copy())
        except (IndexError, TypeError, ValueError) as error:
            error.add_note(f"There are {means.shape[-1]} feature(s). {_LAST_AXIS}")
            raise

    def check_rowwise(self, columns: Array, data: tuple[Any, ...], kwargs: dict[str, Any]) -> None:
        """Features such as x - x.mean() would have to be found afresh in each resample."""
        n = columns.shape[1]
        rows = np.linspace(n - 1, 0, min(n // 2, _PROBED_ROWS)).astype(np.intp)
        if not len(rows):
            return
        with np.errstate(all="ignore"):
            again = self.columns(*(as_rows(each).take(rows) for each in data), **kwargs)
        first = columns[:, rows]
        slack = 1e-12 * np.abs(first).max(axis=1, keepdims=True)
        if len(again) != len(first) or not np.allclose(again, first, rtol=1e-6, atol=slack):
            raise ValueError(
                "A row's features depend on other rows, as with x - x.mean() or a rank, so resamples "
                "would miss part of the uncertainty. Use raw powers and products, and centre in g."
            )

    def check_fixed(self, count: int, data: tuple[Any, ...], kwargs: dict[str, Any]) -> None:
        """Columns that follow the values seen would mean something else in each partition."""
        try:
            none = np.zeros(0, np.intp)
            shape = np.shape(self.features(*(as_rows(x).take(none) for x in data), **kwargs))
        except Exception:  # It cannot take no rows, so this cannot tell.
            return
        if len(shape) == 2 and shape[0] == 0 and shape[1] != count:
            raise ValueError(
                "The features' columns depend on the values in a partition, as with get_dummies. "
                "Name each one, as in (d.g == 'a', d.g == 'b')."
            )

    def check_last_axis(self, means: Array) -> None:
        count = len(means) + 1  # Not square, so that the wrong axis shows.
        nudges = np.arange(count * len(means)).reshape(count, -1) / count**2
        batch = means * (1 + 1e-3 * nudges)
        with np.errstate(all="ignore"):
            together = self.of_means(batch)
            apart = np.array([self.of_means(row) for row in batch])
        same_shape = together.shape == apart.shape
        if not same_shape or not np.allclose(together, apart, rtol=1e-7, atol=0, equal_nan=True):
            raise ValueError(_LAST_AXIS)


def add_sums(weights: Array, columns: Array, out: Array) -> None:
    """Add to `out` the sum of each row of weights, and of those times each column."""
    from resamplekit.statistic import _kernels

    _kernels.feature_sums(weights, columns, out)


def _for_arithmetic(sample: Any) -> Any:
    """Lists become arrays, and whole numbers floats, whose powers cannot overflow."""
    if as_rows(sample).column_names():
        return sample
    array = np.asarray(sample)
    return array.astype(np.float64) if array.dtype.kind in "iuf" else array


class _Means(AdditiveKernel):
    compact = True
    _takes_negative_weights = True

    def __init__(self, statistic: FromMeans, columns: Array, sample_weight: Any) -> None:
        self.statistic = statistic
        self.n = columns.shape[1]
        self.effort = len(columns)
        self.sample_weight = as_weights(sample_weight, self.n, takes_negative=True)
        self.centre = columns[:, 0].copy()  # Keeps the digits of features with a large offset.
        self.columns = columns - self.centre[:, np.newaxis]

    def try_g(self, means: Array) -> None:
        """Learn the names of the outputs, and check that `g` takes a batch."""
        self.labels = self.statistic.labels(means)
        self.statistic.check_last_axis(means)

    def tally(self, weights: Array) -> Array:
        sums = np.zeros((len(weights), 1 + len(self.columns)))
        own = weights if self.sample_weight is None else weights * self.sample_weight
        add_sums(np.ascontiguousarray(own), self.columns, sums)
        return sums

    def _tally_from(self, sums: FeatureSums) -> Array:
        self.centre = sums.centre
        self.try_g(sums.centre + sums.centred[0] / sums.weight[0])
        return np.column_stack([sums.weight, sums.centred])

    def evaluate(self, tally: Array) -> Array:
        return self.statistic.of_means(self.centre + tally[:, 1:] / tally[:, :1])

    def jackknife(self, counts: Array) -> Array:
        tally = self.tally(counts)[:, np.newaxis]
        total = tally[..., :1]
        offsets = tally[..., 1:] / total
        weight = 1.0 if self.sample_weight is None else self.sample_weight[:, np.newaxis]
        left = np.where(total > weight, total - weight, np.nan)
        means = self.centre + offsets
        moved = means + (offsets - self.columns.T) * (weight / left)
        return self.statistic.of_means(moved) - self.statistic.of_means(means)

    def present(self, value: Array) -> Any:
        if self.labels is None:
            return super().present(value)
        return dict(zip(self.labels, value.tolist(), strict=True))
