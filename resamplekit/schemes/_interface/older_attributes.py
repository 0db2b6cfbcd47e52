"""The attributes by which a user's scheme may describe itself, instead of stating its traits."""

import inspect
from numbers import Real
from typing import Any

from resamplekit.schemes._interface.traits import Traits

BY_DEFAULT = ("normal", "basic", "percentile", "bc", "studentized", "hdi")
FOR_UNITS = (*BY_DEFAULT, "bca", "calibrated", "abc")
FOR_A_POSTERIOR = ("percentile", "hdi")


class Unlisted:
    """The attribute of a scheme that has no list of its own. Programs may still read it."""

    def __init__(self, names: tuple[str, ...]) -> None:
        self.names = names

    def __get__(self, scheme: Any, kind: type) -> tuple[str, ...]:
        return self.names


def implied_traits(scheme: Any) -> Traits:
    length = getattr(scheme, "length", None)
    return Traits(
        target="posterior" if scheme.posterior else "sampling",
        block_length=float(length) if isinstance(length, Real) else None,
    )


def own_list(scheme: Any) -> tuple[str, ...] | None:
    listed = inspect.getattr_static(scheme, "intervals")
    return None if isinstance(listed, Unlisted) else tuple(scheme.intervals)
