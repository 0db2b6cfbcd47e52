"""Notes, the warning that carries the serious ones, and checks of common arguments."""

import contextlib
import inspect
import os
import re
import warnings
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextvars import ContextVar
from dataclasses import dataclass, field, replace
from numbers import Integral
from typing import Any

_PACKAGE = os.path.dirname(__file__) + os.sep
_NOTES_PER_WARNING = 6
_ASSUMED_MEMORY = 16 * 2**30
_ALWAYS_FITS = 2**27  # Bytes.
_SENTENCE_END = re.compile(r"(?<=\.) (?=[A-Z])")
_held: ContextVar[list["Note"] | None] = ContextVar("held_notes", default=None)


class ResampleWarning(UserWarning):
    """Something threatens the validity of a result. The message says what to do.

    Examples
    --------
    >>> import numpy as np
    >>> import resamplekit as rk
    >>> import warnings
    >>> with warnings.catch_warnings():
    ...     warnings.simplefilter("error", rk.ResampleWarning)
    ...     rk.ci.percentile(rk.boot(np.mean, [7.0] * 8, rng=1))
    Traceback (most recent call last):
    resamplekit.errors.ResampleWarning: All replicates are equal...
    """


class TooLargeError(MemoryError, ValueError):
    """A request was refused, before any work, because it is past a size limit."""


@dataclass(frozen=True)
class Note:
    """A sentence for an interval's ``notes``.

    Parameters
    ----------
    text : str
        What happened, and what to do about it.
    serious : bool
        Whether it threatens validity, and so is also a warning.
    of_replicates : bool
        Whether it concerns only intervals that are read from the replicates.
    fact : str, optional
        What a paper's reader is told, in footnotes and methods, without any advice; "" for nothing. By
        default that is the first sentence of a serious note, and nothing of any other.

    Examples
    --------
    >>> import resamplekit as rk
    >>> rk.statistic.Note("The solver did not converge.", serious=True).serious
    True
    """

    text: str
    serious: bool = False
    of_replicates: bool = field(default=False, kw_only=True)
    fact: str | None = field(default=None, kw_only=True, compare=False, repr=False)
    # The names of outputs whose readers need not be told.
    _spares: Sequence[str] = field(default=(), kw_only=True, compare=False, repr=False)
    _excluded: int = field(
        default=0, kw_only=True, compare=False, repr=False
    )  # Resamples that it tells of.


def fact_of(note: Note, output: str = "") -> str:
    """What the reader of this output is told, or ""."""
    if output in note._spares:
        return ""
    if note.fact is not None:
        return note.fact
    return _SENTENCE_END.split(note.text, maxsplit=1)[0] if note.serious else ""


def with_count(note: Note, count: int) -> Note:
    """With its ``{count}`` filled in."""
    fact = note.fact and note.fact.replace("{count}", f"{count:,}")
    return replace(note, text=note.text.replace("{count}", f"{count:,}"), fact=fact)


def warn(notes: Iterable[Note]) -> None:
    """Issue the serious notes as one warning that points at the user's line."""
    serious = [note for note in notes if note.serious]
    if not serious:
        return
    held = _held.get()
    if held is not None:
        held.extend(serious)
        return
    texts = list(dict.fromkeys(note.text for note in serious))
    rest = len(texts) - _NOTES_PER_WARNING
    if rest > 0:
        texts[_NOTES_PER_WARNING:] = [f"See the notes for {rest} more."]
    warnings.warn("\n".join(texts), ResampleWarning, stacklevel=user_stacklevel())


def user_stacklevel() -> int:
    """The ``stacklevel`` at which the caller's warning names the first line outside the package."""
    frame = inspect.currentframe()
    level = 0
    while frame and frame.f_code.co_filename.startswith((_PACKAGE, contextlib.__file__)):
        frame = frame.f_back
        level += 1
    return level


@contextlib.contextmanager
def held_warnings() -> Iterator[list[Note]]:
    """Collect the serious notes of the calls inside, instead of warning."""
    held: list[Note] = []
    token = _held.set(held)
    try:
        yield held
    finally:
        _held.reset(token)


@contextlib.contextmanager
def one_warning() -> Iterator[None]:
    """Merge the warnings of the calls inside into one."""
    with held_warnings() as held:
        yield
    warn(held)


def check_count(value: Any, name: str, least: int = 1) -> int:
    """Return `value` as an int, if it is a whole number of at least `least`."""
    whole = isinstance(value, Integral) or (isinstance(value, float) and value.is_integer())
    if isinstance(value, bool) or not whole or value < least:
        raise ValueError(f"{name} must be a whole number of at least {least}; got {value!r}.")
    return int(value)


def check_choice(value: Any, name: str, choices: Collection[Any]) -> None:
    """Raise unless `value` is one of `choices`."""
    if not (value is None or isinstance(value, str | int)) or value not in choices:
        listed = ", ".join(map(repr, choices))
        raise ValueError(f"{name} must be one of {listed}; got {value!r}.")


def check_memory(n_bytes: float, what: str, cure: str) -> None:
    """Refuse an allocation of more than half of the machine's memory."""
    if n_bytes < _ALWAYS_FITS:
        return
    total = _physical_memory()
    if n_bytes > total / 2:
        raise TooLargeError(
            f"{what} would need {n_bytes / 2**30:,.1f} GiB, and the limit is half of this "
            f"machine's memory, {total / 2**31:,.1f} GiB. {cure}"
        )


def _physical_memory() -> int:
    if not hasattr(os, "sysconf"):  # As on Windows.
        return _ASSUMED_MEMORY
    return os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")
