"""The function's arguments, as the rows that its stand-ins hold."""

from itertools import pairwise
from typing import Any

import numpy as np

from resamplekit._types import Array
from resamplekit.data import as_weights, has_default_index, is_pandas
from resamplekit.statistic import Arguments
from resamplekit.tracing._program.resamples import Subset
from resamplekit.tracing._program.tape import Tape
from resamplekit.tracing._refusal import UntraceableError
from resamplekit.tracing._values.rows import Rows

_FEW_ROWS = 256


def a_few_rows(data: Any) -> Any:
    if isinstance(data, dict):
        return {name: a_few_rows(column) for name, column in data.items()}
    few = data.take(np.linspace(0, len(data) - 1, min(len(data), _FEW_ROWS), dtype=int), axis=0)
    return few.reset_index(drop=True) if has_default_index(data) else few


def sample_sizes(arguments: Arguments) -> list[int]:
    """Of each sample that is resampled on its own."""
    columns = [
        next(iter(each.values())) if isinstance(each, dict) else each for each in arguments.data
    ]
    return [len(each) for each in (columns if arguments.are_independent else columns[:1])]


def row_weights(sample_weight: Any, n: int) -> Array | None:
    if isinstance(sample_weight, tuple):
        sample_weight = np.concatenate(sample_weight)
    return as_weights(sample_weight, n, takes_negative=True)


def rows_of(arguments: Arguments, tape: Tape) -> list[Any]:
    ends = np.cumsum([0, *sample_sizes(arguments)])
    samples = [Subset(np.arange(start, stop)) for start, stop in pairwise(ends)]
    if not arguments.are_independent:
        samples *= len(arguments.data)
    indexed: list[Any] = []
    tape.plain_nanoseconds += 2000 + 1.5 * tape.n * tape.scale  # To draw the rows.
    pairs = zip(arguments.data, samples, strict=True)
    return [_as_rows(data, subset, tape, indexed) for data, subset in pairs]


def _as_rows(data: Any, subset: Subset, tape: Tape, indexed: list[Any]) -> Any:
    """`indexed` gathers a pandas object for each distinct index."""
    if type(data) is dict:
        tape.columns_read.update(data)
        return {name: _as_rows(column, subset, tape, indexed) for name, column in data.items()}
    if len(data) != len(subset.rows):
        raise UntraceableError("its arguments differ in length. For samples, pass paired=False")
    if type(data) is np.ndarray and data.ndim <= 2 and not data.dtype.names:
        rows = Rows(tape, data, subset)
    elif _is_plain_pandas(data):
        rows = Rows(tape, data, subset, _index_number(data, indexed))
    else:
        kind = f"{type(data).__module__.partition('.')[0]}'s {type(data).__name__}"
        raise UntraceableError(
            f"it gets {kind}. Vectors, matrices, Series and frames with distinct names are traced"
        )
    rows.charge(2)  # To take the drawn rows.
    return rows


def _is_plain_pandas(data: Any) -> bool:
    if not is_pandas(data, "Series", "DataFrame") or not type(data).__module__.startswith("pandas"):
        return False
    return data.ndim == 1 or (data.columns.is_unique and data.columns.nlevels == 1)


def _index_number(data: Any, indexed: list[Any]) -> int:
    """A default index is numbered afresh in each resample, while any other travels with its rows."""
    for number, other in enumerate(indexed):
        if has_default_index(data) == has_default_index(other) and data.index.equals(other.index):
            return number
    indexed.append(data)
    return len(indexed) - 1
