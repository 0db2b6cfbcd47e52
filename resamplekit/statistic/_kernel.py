"""The protocol by which a statistic binds to the data once and evaluates batches of weights."""

import functools
import inspect
from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from typing import Any, ParamSpec

import numpy as np

from resamplekit._types import Array
from resamplekit.data import misaligned
from resamplekit.errors import Note, warn
from resamplekit.statistic._data_summary import DataSummary, Levels
from resamplekit.statistic._facts import Facts, for_each
from resamplekit.statistic._scales import NATURAL_SCALES

P = ParamSpec("P")


class Kernel(ABC):
    """A statistic bound to one data set, which evaluates many reweightings of its rows.

    A callable offers a kernel through an attribute, ``bind_kernel(*data, **kwargs)``, which gets
    the arguments of a plain call and returns a `Kernel`, or None to decline. It must leave the
    data unchanged. Kernels are called from several threads at once.

    Weights come as a matrix with a row per replicate. Integers count copies of each row. Floats
    multiply the rows' sampling weights.

    Attributes
    ----------
    n : int
        The number of rows.
    labels : tuple of str or None
        Names of the outputs, in flat order.
    notes : tuple of Note
        Notes for every interval.
    facts : Facts, sequence of Facts, or None
        Of all outputs, or of each. None stands for the function's own ``facts`` or, without those,
        ``Facts(smooth=smooth, transform=transform)``, from attributes that are True and None by default.
    compact : bool
        True if counts may come as ``uint8``, which is faster but overflows in careless arithmetic.
    effort : int
        The work per row, in units of a mean's. More makes batches smaller.
    shares : hashable or None
        In a dict of statistics, kernels with the same value share one `tally` per batch.

    Examples
    --------
    >>> import numpy as np
    >>> import resamplekit as rk
    >>> class MeanSquare(rk.statistic.Kernel):
    ...     def __init__(self, x):
    ...         self.n, self.squares = len(x), np.square(x)
    ...     def evaluate(self, weights):
    ...         return weights @ self.squares / weights.sum(axis=1)
    >>> def mean_square(x):
    ...     return np.mean(np.square(x))
    >>> mean_square.bind_kernel = MeanSquare
    >>> rk.boot(mean_square, [1, 2, 3, 4, 10], rng=1).t0
    26.0
    """

    n: int
    labels: tuple[str, ...] | None = None
    notes: tuple[Note, ...] = ()
    facts: Facts | Sequence[Facts] | None = None
    smooth: bool = True
    transform: str | None = None
    compact: bool = False
    effort: int = 1
    shares: Hashable | None = None
    _least_batch: int = 1
    _light = False  # Whether thousands of replicates are done before threads would have started.
    _self_contained: bool = False  # It reads nothing that could change, so needs no later check.
    _is_quotient: bool = False  # Whether it divides by something that may be near zero.
    _is_twin: bool = False  # Of another library's function, whose errors and warnings it keeps.
    # It tells what the statistic is, but its values may differ, as float64 ones do from float32.
    _describes_only: bool = False
    _has_output_notes: bool = (
        False  # Whether to ask for them: that takes a pass over the replicates.
    )
    _takes_negative_weights: bool = True
    _columns_read: frozenset[Any] = frozenset()  # Of a frame, if it is bound to a whole one.
    # Whether it is the trace of a user's function, whose rows need not be the data's own.
    _is_traced: bool = False
    _is_compiled: bool = True  # False if it keeps to NumPy, so that a short job need not wait.

    def tally(self, weights: Array) -> Any:
        """Reduce the weights to what `evaluate` and `cautions` need. By default, the weights."""
        return weights

    @abstractmethod
    def evaluate(self, tally: Any) -> Array:
        """The statistic of each replicate, with replicates along the first axis."""

    def cautions(self, tally: Any) -> Mapping[Note, Array]:
        """For each note, the replicates that it concerns. ``{count}`` in its text is filled in."""
        return {}

    def jackknife(self, counts: Array) -> Array:
        """How the statistic changes when one copy of a row is deleted, in closed form.

        The shape is (replicates, rows, outputs...). Entries for rows with a count of 0 are ignored.
        """
        raise NotImplementedError

    @property
    def closed_form(self) -> bool:
        """Whether `jackknife` serves. By default, whether a subclass defines it."""
        return type(self).jackknife is not Kernel.jackknife

    def _data_summary(self, output: int) -> DataSummary | None:
        return None

    def _output_notes(self, counts: Array, se: Array) -> list[tuple[int, Note]]:
        """Notes on single outputs that need each row's units and the run's standard errors."""
        return []

    def _levels(self) -> list[Levels] | None:
        """Of each argument, if a statistic of cell counts first turns its data into labels."""
        return None

    def _jackknife_blocks(self, counts: Array) -> Iterator[tuple[Array, Array, Array]]:
        """Some rows, the only outputs that they move, and `jackknife` for those."""
        changes = np.reshape(self.jackknife(cast_weights(self, counts)), (*counts.shape, -1))
        yield np.arange(self.n), np.arange(changes.shape[2]), changes

    def _inherit(self, kernels: Sequence["Kernel"]) -> None:
        """Take over what holds of the kernels that this one is made of."""
        self.notes = tuple(dict.fromkeys(note for kernel in kernels for note in kernel.notes))
        self._is_quotient = any(kernel._is_quotient for kernel in kernels)
        self._self_contained = all(kernel._self_contained for kernel in kernels)
        self._columns_read = frozenset().union(*(kernel._columns_read for kernel in kernels))
        self._is_traced = any(kernel._is_traced for kernel in kernels)
        self._is_compiled = any(kernel._is_compiled for kernel in kernels)
        self._is_twin = any(kernel._is_twin for kernel in kernels)
        self._describes_only = any(kernel._describes_only for kernel in kernels)
        self._takes_negative_weights = all(kernel._takes_negative_weights for kernel in kernels)

    def present(self, value: Array) -> Any:
        """One value as a plain call returns it."""
        return float(value) if value.ndim == 0 else value


def from_kernel(bind: Callable[P, Kernel]) -> Callable[P, Any]:
    """Turn a function that returns a `Kernel` into a plain statistic that offers it.

    The built-in statistics are made this way. The arguments are taken to share their rows, so
    `boot` needs no ``paired=``.

    Parameters
    ----------
    bind : callable
        Takes the data and options, and returns a `Kernel`.

    Returns
    -------
    callable
        Takes the same arguments, and returns the statistic.

    Examples
    --------
    >>> import numpy as np
    >>> import resamplekit as rk
    >>> class Total(rk.statistic.Kernel):
    ...     def __init__(self, x):
    ...         self.n, self.x = len(x), np.asarray(x)
    ...     def evaluate(self, weights):
    ...         return weights @ self.x
    >>> @rk.statistic.from_kernel
    ... def total(x):
    ...     return Total(x)
    >>> total([1, 2, 3])
    6.0
    """

    @functools.wraps(bind)
    def statistic(*args: P.args, **kwargs: P.kwargs) -> Any:
        kernel = bind(*args, **kwargs)
        by_name = dict(zip(signature.parameters, args, strict=False))
        warn(misaligned(by_name | kwargs))
        return kernel.present(estimate_of(kernel))

    signature = inspect.signature(bind).replace(return_annotation=Any)
    vars(statistic).update(bind_kernel=bind, paired=True, __signature__=signature)
    return statistic


def facts_of(
    kernel: Kernel, size: int, otherwise: Facts | Sequence[Facts] | None = None
) -> tuple[Facts, ...]:
    """Of each output. `otherwise` are those of the kernel's function, for a kernel that states none."""
    stated = otherwise if kernel.facts is None else kernel.facts
    if stated is None:
        scale = kernel.transform if kernel.transform in NATURAL_SCALES else None
        stated = Facts(smooth=kernel.smooth, transform=scale)
    return for_each(stated, size)


def cast_weights(kernel: Kernel, weights: Array) -> Array:
    """The weights in a dtype that the kernel accepts."""
    if weights.dtype == np.uint8 and not kernel.compact:
        return weights.astype(np.int64)
    return weights


def estimate_of(kernel: Kernel, counts: Array | None = None) -> Array:
    """The statistic of the full data, in which each row counts once or by `counts`."""
    if counts is None:
        counts = np.ones(kernel.n, np.uint8)
    with np.errstate(all="ignore"):
        tally = kernel.tally(cast_weights(kernel, counts[np.newaxis]))
        return np.asarray(kernel.evaluate(tally), dtype=np.float64)[0]
