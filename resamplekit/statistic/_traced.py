"""A user's function that offers a kernel, which a trace of one call provides."""

import inspect
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from typing import Any, ClassVar, NamedTuple

from resamplekit._types import Statistic
from resamplekit.data import as_rows
from resamplekit.statistic._additive import Additive, Summands
from resamplekit.statistic._kernel import Kernel, estimate_of
from resamplekit.statistic._protocol import Wrapper, name_of, stated_facts


class Arguments(NamedTuple):
    """Of the call that is traced."""

    data: tuple[Any, ...]
    keywords: Mapping[str, Any]
    are_independent: bool = False
    sample_weight: Any = None
    is_partition: bool = False  # Whether they are some of a Dask frame's rows.


class Tracer(ABC):
    """The one there is lies in a layer above the built-in statistics, whose kernels it uses."""

    installed: ClassVar["Tracer"]

    @abstractmethod
    def kernel(self, function: Statistic, arguments: Arguments) -> Kernel:
        """One that also describes the function, or an error that names the step at fault."""

    @abstractmethod
    def summands(self, function: Statistic, arguments: Arguments) -> Summands: ...

    @abstractmethod
    def shortcut(
        self, function: Statistic, arguments: Arguments, R: int, groups: int
    ) -> Kernel | None:
        """One that only evaluates; None unless it serves, and saves time on R calls for each group."""


def traced(function: Callable[..., Any]) -> Statistic:
    """Make a NumPy or pandas function like a built-in statistic, or say which step prevents that.

    `boot` traces a function of its own accord where it can, but only to save time. This insists. The
    result takes ``sample_weight=``, so it serves surveys, replicate weights and the Bayesian bootstrap,
    and Dask frames if its reductions are sums. It has a closed-form jackknife if they have one.

    Each reduction takes the weights as its built-in namesake does, and ``len`` and ``count`` become the
    sum of the weights.

    Parameters
    ----------
    function : callable
        It may use row-wise steps, masks, and reductions such as ``mean``, ``std``, ``quantile``, ``corr``
        and ``groupby``. The manual lists them.

    Returns
    -------
    callable
        Takes the same arguments, and ``sample_weight=``.

    Raises
    ------
    TypeError
        When it first gets data, if a step cannot be traced. The message names the step.

    Examples
    --------
    >>> import numpy as np
    >>> import resamplekit as rk
    >>> @rk.statistic.traced
    ... def mean_excess(x):
    ...     return x[x > 2].mean() - 2
    >>> float(mean_excess(np.array([1, 3, 7])))
    3.0
    >>> mean_excess(np.array([1, 3, 7]), sample_weight=[5, 3, 1])
    2.0
    """
    if not callable(function):
        raise TypeError(f"traced takes a function; got {function!r:.60}.")
    return function if isinstance(function, Traced) else Traced(function)


class Traced(Wrapper):
    def __init__(self, statistic: Statistic) -> None:
        self.statistic = statistic
        self.__name__ = name_of(statistic)
        self.__doc__ = statistic.__doc__
        self.facts = stated_facts(statistic)
        self._has_been_traced = False

    @property
    def __signature__(self) -> inspect.Signature:
        signature = inspect.signature(self.statistic)
        own = [p for p in signature.parameters.values() if p.name != "sample_weight"]
        weight = inspect.Parameter("sample_weight", inspect.Parameter.KEYWORD_ONLY, default=None)
        return signature.replace(parameters=sorted([*own, weight], key=lambda p: p.kind))

    @property
    def _additive(self) -> Additive:
        return Additive(self._summands, self._of_examples, inspect.signature(self.statistic))

    def __call__(self, *data: Any, sample_weight: Any = None, **keywords: Any) -> Any:
        data = tuple(as_rows(each).data if isinstance(each, list) else each for each in data)
        if sample_weight is None and self._has_been_traced:
            return self.statistic(*data, **keywords)
        are_independent = isinstance(sample_weight, tuple) or _differ_in_length(data)
        kernel = self._bind(Arguments(data, keywords, are_independent, sample_weight))
        if sample_weight is None:
            return self.statistic(*data, **keywords)
        return kernel.present(estimate_of(kernel))

    def bind_kernel(self, *data: Any, sample_weight: Any = None, **keywords: Any) -> Kernel:
        return self._bind(Arguments(data, keywords, False, sample_weight))

    def bind_samples(self, *data: Any, sample_weight: Any = None, **keywords: Any) -> Kernel:
        return self._bind(Arguments(data, keywords, True, sample_weight))

    def _summands(self, *data: Any, sample_weight: Any = None, **keywords: Any) -> Summands:
        arguments = Arguments(data, keywords, False, sample_weight, is_partition=True)
        return Tracer.installed.summands(self.statistic, arguments)

    def _of_examples(self, *data: Any, sample_weight: Any = None, **keywords: Any) -> Any:
        return self._bind(Arguments(data, keywords, False, sample_weight, is_partition=True))

    def _bind(self, arguments: Arguments) -> Kernel:
        kernel = Tracer.installed.kernel(self.statistic, arguments)
        if self.facts is not None:
            kernel.facts = self.facts
        self._has_been_traced = True
        return kernel


def _differ_in_length(data: tuple[Any, ...]) -> bool:
    return len({len(each) for each in data if not isinstance(each, Mapping)}) > 1


class Shortcut(Wrapper):
    """Any function, which offers a kernel if tracing it saves time on `R` calls for each group."""

    def __init__(self, statistic: Statistic, R: int, groups: int) -> None:
        self.statistic = statistic
        self.R = R
        self.groups = groups

    def __call__(self, *data: Any, **keywords: Any) -> Any:
        return self.statistic(*data, **keywords)

    def bind_kernel(self, *data: Any, **keywords: Any) -> Kernel | None:
        return self._bind(Arguments(data, keywords))

    def bind_samples(self, *data: Any, **keywords: Any) -> Kernel | None:
        return self._bind(Arguments(data, keywords, are_independent=True))

    def _bind(self, arguments: Arguments) -> Kernel | None:
        return Tracer.installed.shortcut(self.statistic, arguments, self.R, self.groups)
