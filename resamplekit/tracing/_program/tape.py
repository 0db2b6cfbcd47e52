"""The record that grows while a function runs on stand-ins."""

import math
from collections.abc import Callable, Hashable, Sequence
from typing import Any, NamedTuple

import numpy as np

from resamplekit._types import Array
from resamplekit.tracing._program.resamples import Subset
from resamplekit.tracing._program.rounding import LARGEST_WHOLE
from resamplekit.tracing._program.steps import Constant, Elementwise, Limits, Step
from resamplekit.tracing._refusal import UntraceableError

MOST_STEPS = 2000


class Value(NamedTuple):
    """A step's place, and a 1 of the type that a plain call has there: that decides how it computes."""

    place: int
    example: Any

    @property
    def is_logical(self) -> bool:
        return isinstance(self.example, bool | np.bool_)

    @property
    def is_whole(self) -> bool:
        return isinstance(self.example, int | np.integer | np.bool_)


class Options(NamedTuple):
    may_expand: bool = True  # Whether polynomials in the rows become sums of fixed rows.
    calls: float = math.inf  # The plain calls that the trace would save.
    scale: float = 1.0  # How many rows each stands for, if just a few are tried.


class Tape:
    """On a partition of a Dask frame, the steps must not depend on which rows happen to be there."""

    def __init__(
        self, n: int, sample_weight: Array | None, is_partition: bool, options: Options
    ) -> None:
        self.n = n
        self.sample_weight = sample_weight
        self.is_partition = is_partition
        self.calls = options.calls
        self.scale = options.scale
        self.steps: list[Step] = []
        self.columns_read: set[Any] = set()
        # A partition's typical values would differ from the others'.
        self.may_expand = options.may_expand and not is_partition
        self.has_groups = False
        self.reads_size = False
        self.applies_weights = False  # Whether the function itself weights by `sample_weight`.
        self.is_single_precision = False  # Then plain calls round otherwise than we do.
        self.plain_nanoseconds = 0.0  # A low guess at the time of a plain call.
        self._places: dict[Hashable, int] = {}

    def record(self, step: Step, key: Hashable = None) -> int:
        """Its place. Steps with the same `key` have the same value, and are recorded once."""
        if key in self._places and not self.is_partition:
            return self._places[key]
        if len(self.steps) >= MOST_STEPS:
            raise UntraceableError(f"it has more than {MOST_STEPS:,} steps")
        self.steps.append(step)
        if key is not None:
            self._places[key] = len(self.steps) - 1
        return len(self.steps) - 1

    def number(self, number: Any) -> Value:
        if not isinstance(number, int | float | np.integer | np.floating | np.bool_):
            raise UntraceableError(f"a {type(number).__name__} meets a statistic of the rows")
        value = bool(number) if isinstance(number, bool | np.bool_) else float(number)
        return Value(self.record(Constant((), value), repr(value)), number)

    def apply(
        self,
        function: Callable[..., Any],
        inputs: Sequence[Value],
        example: Any,
        subset: Subset | None = None,
    ) -> Value:
        result = self.typed(0, example)
        places = tuple(each.place for each in inputs)
        limits = _limits(result.example)
        step = Elementwise(places, function, result.is_logical, limits, subset)
        key = (function, places, result.is_logical, limits, subset)
        return result._replace(place=self.record(step, key))

    def typed(self, place: int, example: Any) -> Value:
        if not isinstance(example, int | float | np.integer | np.floating | np.bool_):
            raise UntraceableError(f"it computes with values of type {type(example).__name__}")
        if isinstance(example, np.float32 | np.float16):
            self.is_single_precision = True
        return Value(place, type(example)(1))

    def weights_of(self, subset: Subset) -> Array | None:
        return None if self.sample_weight is None else subset.of(self.sample_weight)


def _limits(example: Any) -> Limits | None:
    if isinstance(example, np.integer):
        limits = np.iinfo(type(example))
        return max(limits.min, 1 - LARGEST_WHOLE), min(limits.max, LARGEST_WHOLE - 1)
    if type(example) is int:
        return 1 - LARGEST_WHOLE, LARGEST_WHOLE - 1
    return None
