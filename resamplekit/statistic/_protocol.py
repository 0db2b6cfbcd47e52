"""Reading what a callable says of itself, through partials and our own wrappers."""

import functools
from collections.abc import Sequence
from typing import Any

from resamplekit._types import Statistic
from resamplekit.statistic._facts import Facts


class Wrapper:
    """A statistic that calls another, `statistic`, and passes its keywords on to that."""

    statistic: Statistic


def unwrap(statistic: Statistic) -> tuple[Statistic, dict[str, Any]]:
    """The function inside partials that fix keywords only, and those keywords."""
    keywords: dict[str, Any] = {}
    while isinstance(statistic, functools.partial) and not statistic.args:
        keywords = {**statistic.keywords, **keywords}
        statistic = statistic.func
    return statistic, keywords


def protocol_attribute(statistic: Statistic, attribute: str) -> Any:
    """What a statistic states under this name, such as ``bind_kernel``, or None.

    ``functools.wraps`` copies attributes onto wrappers that may compute something else, so those
    copies do not count.
    """
    function = unwrap(statistic)[0]
    stated = getattr(function, attribute, None)
    inherited = getattr(getattr(function, "__wrapped__", None), attribute, None)
    return None if stated is inherited else stated


def stated_facts(statistic: Statistic) -> Facts | Sequence[Facts] | None:
    """The facts that are attached to the function itself: of all its outputs, or of each."""
    stated = protocol_attribute(statistic, "facts")
    return stated if isinstance(stated, Facts | list | tuple) else None


def name_of(statistic: Statistic, otherwise: str = "statistic") -> str:
    name = getattr(unwrap(statistic)[0], "__name__", "")
    return name if name.isidentifier() else otherwise
