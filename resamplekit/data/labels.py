"""A group's label as a name, and the name that a user's label stands for.

A result and its file keep only names. So a label is matched by writing it as text, and then writing
the dates, durations and numbers in both texts in one standard form.
"""

import datetime
import re
from collections.abc import Collection, Sequence
from functools import lru_cache
from itertools import product
from typing import Any

import numpy as np

from resamplekit._types import Array
from resamplekit.data.copies import is_pandas

_NANOSECONDS = {
    "weeks": 7 * 86_400 * 10**9,
    "days": 86_400 * 10**9,
    "hours": 3_600 * 10**9,
    "minutes": 60 * 10**9,
    "seconds": 10**9,
    "milliseconds": 10**6,
    "microseconds": 10**3,
    "nanoseconds": 1,
}
_STORAGE_UNITS = ("s", "ms", "us", "ns")  # pandas and polars pick these, whatever the user wrote.
_SHOWN_UNITS = ("D", "h", "m", *_STORAGE_UNITS)

_NUMPY_SCALAR = re.compile(r"np\.(?:str_|u?int\d+|float\d+)\(('[^']*'|[^()]*)\)")
_MOMENT = re.compile(
    r"(?<![\w.])(?P<date>\d{4}-\d\d-\d\d)"
    r"(?:[T ](?P<clock>\d\d(?::\d\d){0,2}(?:\.\d+)?)(?P<offset>[+-]\d\d(?::\d\d){1,2})?)?(?!\w)"
)
_DAYS_AND_CLOCK = re.compile(  # As Python and pandas write a duration.
    r"(?<![\w.:])(?:(?P<days>-?\d+) days?,? \+?)?(?P<clock>\d+:\d\d:\d\d(?:\.\d+)?)(?![\w:])"
)
_COUNT_AND_UNIT = re.compile(rf"(?<![\w.])(?P<count>-?\d+) (?P<unit>{'|'.join(_NANOSECONDS)})\b")
_WHOLE_FLOAT = re.compile(r"(?<![\w.])(\d+)\.0(?![\w.])")


def group_names(labels: Array) -> list[str]:
    """A name for each of one column's labels."""
    if labels.dtype.kind == "m" and np.datetime_data(labels.dtype)[0] in _STORAGE_UNITS:
        return _duration_names(labels)
    return [_label_text(label) for label in labels]


def find_label(names: Collection[str], label: Any) -> str | None:
    """The one name that stands for this label, or for this tuple of several columns' labels."""
    spellings = _spellings(label)
    for text in spellings:
        if text in names:
            return text
    for text in spellings:
        wanted = _standard_form(text)
        found = [name for name in names if _standard_form(name) == wanted]
        if len(found) == 1:
            return found[0]
    return None


def is_label(key: Any) -> bool:
    """Whether a key can only be a label, and not a position in an array."""
    kinds = (str, datetime.date, datetime.time, datetime.timedelta, np.datetime64, np.timedelta64)
    return isinstance(key, kinds) or is_pandas(key, "Period", "Interval")


def _label_text(label: Any) -> str:
    """A whole number reads the same in any type, as does a NumPy date."""
    if isinstance(label, np.datetime64):
        return str(np.datetime_as_string(label, "auto"))
    if isinstance(label, float | np.floating) and label % 1 == 0:
        return str(int(label))
    if isinstance(label, tuple):
        return _NUMPY_SCALAR.sub(r"\1", str(label))
    return str(label)


def _duration_names(durations: Array) -> list[str]:
    """Whole days as days, and the rest in the largest unit that leaves no fraction in any."""
    for unit in _SHOWN_UNITS:
        in_one_unit = durations.astype(f"m8[{unit}]")
        if (in_one_unit == durations).all():
            break
    names = []
    for duration in in_one_unit:
        days = duration.astype("m8[D]")
        names.append(str(days if days and days == duration else duration))
    return names


def _spellings(label: Any) -> list[str]:
    """The texts that the label's name may have, the most literal first."""
    if isinstance(label, tuple):
        return [*_joined_spellings(label), _label_text(label)]
    texts = [str(label), _label_text(label)]
    if isinstance(label, np.datetime64):  # NumPy holds a zoned column's values in UTC.
        texts.append(str(np.datetime_as_string(label, "ns")) + "+00:00")
    elif isinstance(label, datetime.datetime) and label.tzinfo is not None:
        # A zoned polars column reaches us through NumPy, so its names are in UTC too.
        texts.append(str(label.astimezone(datetime.UTC).replace(tzinfo=None)))
    elif isinstance(label, float) and abs(label) < 1e38 and float(np.float32(label)) == label:
        texts.append(str(np.float32(label)))  # A value of a float32 column, as polars hands it out.
    return list(dict.fromkeys(texts))


def _joined_spellings(labels: Sequence[Any]) -> list[str]:
    return [", ".join(texts) for texts in product(*map(_spellings, labels))]


@lru_cache(2**16)
def _standard_form(text: str) -> str:
    """With every date and duration in nanoseconds, and every number without its type."""
    text = _NUMPY_SCALAR.sub(r"\1", text)
    text = _MOMENT.sub(_standard_moment, text)
    text = _DAYS_AND_CLOCK.sub(_standard_days_and_clock, text)
    text = _COUNT_AND_UNIT.sub(_standard_count_and_unit, text)
    return _WHOLE_FLOAT.sub(r"\1", text)


def _standard_moment(match: re.Match[str]) -> str:
    try:
        day = datetime.date.fromisoformat(match["date"]).toordinal()
    except ValueError:  # Text that only looks like a date.
        return match[0]
    moment = day * _NANOSECONDS["days"] + _clock_nanoseconds(match["clock"] or "0")
    offset = match["offset"]
    if offset is None:
        return f"<moment {moment}>"
    ahead = _clock_nanoseconds(offset[1:])
    in_utc = moment - ahead if offset.startswith("+") else moment + ahead
    return f"<moment {in_utc} UTC>"


def _standard_days_and_clock(match: re.Match[str]) -> str:
    days = int(match["days"] or 0)
    return f"<duration {days * _NANOSECONDS['days'] + _clock_nanoseconds(match['clock'])}>"


def _standard_count_and_unit(match: re.Match[str]) -> str:
    return f"<duration {int(match['count']) * _NANOSECONDS[match['unit']]}>"


def _clock_nanoseconds(clock: str) -> int:
    """Of "06", "06:30" or "06:30:15.25"."""
    whole, _, fraction = clock.partition(".")
    total = int(fraction[:9].ljust(9, "0"))
    for count, unit in zip(whole.split(":"), ("hours", "minutes", "seconds"), strict=False):
        total += int(count) * _NANOSECONDS[unit]
    return total
