"""The one way in which tracing gives up."""

import linecache
import traceback

from resamplekit._types import Statistic
from resamplekit.statistic import name_of


class UntraceableError(TypeError):
    """Its text names the step, and reads on from "cannot be traced:"."""

    place: tuple[str, int | None] | None = None  # The file and line, if it was found by reading.


class MissingGroupError(UntraceableError):
    """With more rows, the function might be traced."""


def explained_error(function: Statistic, error: UntraceableError) -> TypeError:
    return TypeError(
        f"{name_of(function, 'The function')} cannot be traced: {error}.{_where(error)} Rewrite that "
        "step, or drop rk.statistic.traced. The function is then called plainly, so for weights it needs "
        "a sample_weight parameter of its own, and a Dask frame needs .compute()."
    )


def _where(error: UntraceableError) -> str:
    """The user's line that ran last. A traced copy is told by its empty built-ins."""
    file, line = error.place or ("", None)
    for frame, number in traceback.walk_tb(error.__traceback__):
        if not frame.f_builtins:
            file, line = frame.f_code.co_filename, number
    if line is None:
        return ""
    text = linecache.getline(file, line).strip()
    return f" That is in line {line}: `{text}`." if text else f" That is in line {line}."
