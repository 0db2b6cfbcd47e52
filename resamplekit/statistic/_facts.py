"""What is known about one output of a statistic."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np

from resamplekit._types import Array
from resamplekit.errors import check_choice
from resamplekit.statistic._scales import NATURAL_SCALES


class Point(NamedTuple):
    """Where an output lies on a built-in curve."""

    curve: str  # Its kind, such as "calibration" or "survival".
    name: str  # Of its place on the grid, which groups and models share.
    x: float
    cases: float = 0.0  # The effective number of rows behind a share, or 0 if that is unknown.
    contrast: str = ""  # Its kind, if the output sets two curves against each other.
    baseline: float | None = None  # On a decision curve, the net benefit of treating all.
    x_label: str = ""  # If the kind of curve does not say.
    y_label: str = ""

    @property
    def is_in_time(self) -> bool:
        """Whether it is one of a series' forecasts or responses, whose first axis is time."""
        return self.curve in ("forecast", "dated forecast", "impulse")

    def mapped(self) -> "Point | None":
        """After an elementwise function, such as a log model's exp. Most kinds then lose their sense."""
        if self.curve not in ("forecast", "dated forecast", "regression"):
            return None
        return self._replace(y_label="")


@dataclass(frozen=True, kw_only=True)
class Facts:
    """What intervals may assume about an output. Attach it to a function or a `Kernel` as ``facts``.

    Parameters
    ----------
    range : (float, float)
        The least and the greatest value that it can take.
    transform : {"log", "logit", "atanh", "log1p"} or None
        Its natural scale, which ``transform="auto"`` stands for.
    smooth : bool or None
        False if the jackknife misjudges its variance, as for a quantile; None if that is unknown.
    cells : bool
        Whether its arguments are labels, and it depends only on how often each combination occurs.
    null : float or None
        The value that means no effect.
    grows : bool
        Whether it grows with the number of rows, as a total does. For no rows it is then 0.
    censored : bool
        Whether +inf means "beyond follow-up", as for a median survival. A contrast of two such values
        is NaN, and counts against both limits.

    Examples
    --------
    >>> import numpy as np
    >>> import resamplekit as rk
    >>> def cv(x):
    ...     return x.std() / x.mean()
    >>> cv.facts = rk.statistic.Facts(range=(0, np.inf), transform="log", smooth=True)
    >>> rk.ci.normal(rk.boot(cv, np.arange(1, 21), rng=1), 0.999, transform="auto").low > 0
    True
    """

    range: tuple[float, float] = (-math.inf, math.inf)
    transform: str | None = None
    smooth: bool | None = None
    cells: bool = False
    null: float | None = None
    grows: bool = False
    censored: bool = False
    _point: Point | None = field(default=None, repr=False)

    def __post_init__(self) -> None:
        check_choice(self.transform, "transform", (None, *NATURAL_SCALES))
        low, high = map(float, self.range)
        if not low <= high:
            raise ValueError(f"range must be (low, high); got {self.range!r}.")
        object.__setattr__(self, "range", (low, high))
        if self._point is not None:  # A file holds it as a list.
            object.__setattr__(self, "_point", Point(*self._point))

    @property
    def _is_fixed(self) -> bool:
        """Whether it is constant by construction."""
        return self.range[0] == self.range[1]


UNKNOWN = Facts()


def for_each(stated: Facts | Sequence[Facts], size: int) -> tuple[Facts, ...]:
    if isinstance(stated, Facts):
        return (stated,) * size
    each = tuple(stated)
    if len(each) != size:
        raise ValueError(
            f"facts must be one Facts, or one for each of {size} outputs; got {len(each)}."
        )
    return each


def holding_for(facts: Facts, values: Array) -> Facts:
    """Without the range or the natural scale, if some of these values lie outside it."""
    known = values[~np.isnan(values)]
    if ((known < facts.range[0]) | (known > facts.range[1])).any():
        facts = replace(facts, range=UNKNOWN.range, cells=False)
    if facts.transform is not None:
        with np.errstate(all="ignore"):
            scaled = NATURAL_SCALES[facts.transform].forward(known)
        if np.isnan(scaled).any():
            facts = replace(facts, transform=None)
    return facts
