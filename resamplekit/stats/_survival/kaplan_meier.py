"""Readings of the Kaplan–Meier curve: its height, its area and its median."""

from dataclasses import replace
from typing import Any

import numpy as np

from resamplekit._types import Array
from resamplekit.errors import Note
from resamplekit.statistic import Facts, Kernel, Point, estimate_of, from_kernel
from resamplekit.stats._survival.follow_up import FollowUp
from resamplekit.stats._survival.risk_sets import first_doubt
from resamplekit.stats._weighted import PROPORTION, WeightedKernel

_MOST_WEIGHTS = 16  # The closed-form jackknife takes a pass for each distinct weight.
_CARRIED = Note(
    "In {count} resamples, follow-up ended with a censored row before the latest time asked for. "
    "Their curves were carried forward at the last height."
)
_EXTENDED = Note(
    "Follow-up ends before the latest time asked for. The curve was carried forward, which assumes "
    "that no later events occur; the interval does not allow for them."
)
_NOT_REACHED = Note(
    "A median is not reached: the curve stays above one half. An estimate or limit of inf means "
    "only 'beyond the last follow-up'. Report the lower limit, or use rk.stats.survival or rmst.",
    serious=True,
    fact="A median was not reached; an infinite value means beyond the last follow-up.",
)


@from_kernel
def survival(
    time: Any,
    event: Any,
    entry: Any = None,
    *,
    at: Any,
    extend: bool = False,
    sample_weight: Any = None,
) -> Kernel:
    """The Kaplan–Meier estimate of the chance of outliving a time.

    It is the product of ``1 - events / at risk`` over the times up to and including `at`. A row that is
    censored at the time of an event is still at risk for it.

    Parameters
    ----------
    time : array_like
        From the start of follow-up to the event, or to censoring.
    event : array_like
        True or 1 for an event; False or 0 if censored.
    entry : array_like, optional
        For delayed entry (left truncation): a row is at risk when ``entry < t <= time``.
    at : float or list of float
        In `boot`, several are named by their times.
    extend : bool
        Past a censored last time the curve is unknown, and asking for it is an error. True carries it
        forward at its last height. Resamples that end early are always carried forward, and counted.
    sample_weight : array_like, optional

    Returns
    -------
    float or ndarray

    Examples
    --------
    >>> import resamplekit as rk
    >>> rk.stats.survival([1, 2, 3, 4], [1, 0, 1, 0], at=[1, 3])
    array([0.75 , 0.375])
    """
    return Heights(FollowUp.of(time, event, entry), sample_weight, at, extend)


@from_kernel
def rmst(
    time: Any,
    event: Any,
    entry: Any = None,
    *,
    tau: Any,
    extend: bool = False,
    sample_weight: Any = None,
) -> Kernel:
    """The restricted mean survival time: the area under the Kaplan–Meier curve from 0 to `tau`.

    Parameters
    ----------
    time, event, entry, extend, sample_weight
        As in `survival`.
    tau : float or list of float
        The horizon. Choose it before seeing the data, and within every group's follow-up.

    Returns
    -------
    float or ndarray

    Examples
    --------
    >>> import resamplekit as rk
    >>> rk.stats.rmst([1, 2, 3, 4], [1, 0, 1, 0], tau=4)
    2.875
    """
    return Areas(FollowUp.of(time, event, entry), sample_weight, tau, extend)


@from_kernel
def median_survival(
    time: Any, event: Any, entry: Any = None, *, sample_weight: Any = None
) -> Kernel:
    """The first time at which the Kaplan–Meier curve is at or below one half; inf if it never is.

    Where the curve is exactly one half until a later event, it is the midpoint of that stretch, as in
    R's ``summary(survfit(...))``. Infinite replicates stay in the ordering.

    Parameters
    ----------
    time, event, entry, sample_weight
        As in `survival`.

    Returns
    -------
    float

    Examples
    --------
    >>> import resamplekit as rk
    >>> rk.stats.median_survival(range(1, 11), [1] * 6 + [0] * 4)
    5.5
    """
    return Median(FollowUp.of(time, event, entry), sample_weight)


class KaplanMeier(WeightedKernel):
    effort = 3

    def __init__(self, rows: FollowUp, sample_weight: Any) -> None:
        super().__init__(len(rows.place), sample_weight)
        self.rows = rows
        self.edges = np.concatenate([[0], rows.times, [np.inf]])
        self.distinct_weights = np.unique(self.copy_weight)
        self._has_output_notes = rows.enters_late

    @property
    def closed_form(self) -> bool:
        """Its sums take a deleted row out of all earlier risk sets, so every row must be in those."""
        return len(self.distinct_weights) <= _MOST_WEIGHTS and not self.rows.enters_late

    def curves(self, weights: Array) -> tuple[Array, Array, Array, Array, Array]:
        """The first arguments of the compiled loops."""
        rows = self.rows
        return self.weigh(weights), rows.place, rows.event, rows.first, self.edges

    def reaches(self, counts: Array) -> Array:
        """For each output, the latest time on which it depends."""
        raise NotImplementedError

    def _output_notes(self, counts: Array, se: Array) -> list[tuple[int, Note]]:
        """The note goes on the earliest output that it concerns."""
        doubt = first_doubt(self.rows, counts) if self.rows.enters_late else None
        if doubt is None:
            return []
        time, note = doubt
        reaches = self.reaches(counts)
        concerned = np.flatnonzero(reaches >= time)
        if not len(concerned):
            return []
        return [(int(concerned[reaches[concerned].argmin()]), note)]

    def rows_weighing(self, unit: float) -> Array:
        return np.flatnonzero(np.broadcast_to(self.copy_weight == unit, self.n))


class Readings(KaplanMeier):
    """Weighted sums of the curve's steps."""

    argument: str
    is_area: bool

    def __init__(self, rows: FollowUp, sample_weight: Any, points: Any, extend: bool) -> None:
        super().__init__(rows, sample_weight)
        given = _as_points(points, self.argument)
        self.shape = given.shape
        self.asked = given.astype(np.float64).ravel()
        self.labels = tuple(f"{point:.12g}" for point in self.asked) if given.ndim else None
        matched = rows.matched(self.asked, given.dtype)
        self.horizon = matched.max()
        # A height jumps at an event, so a point must fall on the right side of it. An area does not.
        self.points = self.asked if self.is_area else matched
        self._check_reach(extend)

    def reaches(self, counts: Array) -> Array:
        return self.points

    def step_weights(self, point: float) -> Array:
        """What each step counts for in the reading at this point."""
        raise NotImplementedError

    def tally(self, weights: Array) -> Array:
        from resamplekit.stats._survival import kernels

        out = np.empty((len(weights), len(self.points) + 1))
        kernels.read_curves(*self.curves(weights), self.points, self.is_area, out)
        return out

    def evaluate(self, tally: Array) -> Array:
        return tally[:, :-1].reshape(len(tally), *self.shape)

    def cautions(self, tally: Array) -> dict[Note, Array]:
        return {_CARRIED: self._ends_early(tally)}

    def jackknife(self, counts: Array) -> Array:
        from resamplekit.stats._survival import kernels

        out = np.empty((len(self.points), *counts.shape))
        curve = self.curves(counts)
        for unit in self.distinct_weights:
            rows = self.rows_weighing(unit)
            for point, changes in zip(self.points, out, strict=True):
                kernels.deletions(*curve, self.step_weights(point), rows, unit, changes)
        return np.moveaxis(out, 0, -1).reshape(*counts.shape, *self.shape)

    def _ends_early(self, tally: Array) -> Array:
        return tally[:, -1] * (1 + 1e-10) < self.horizon

    def _check_reach(self, extend: bool) -> None:
        tally = self.tally(np.ones((1, self.n), np.uint8))
        if not self._ends_early(tally)[0]:
            return
        if not extend:
            end = f"{tally[0, -1]:.12g}"
            raise ValueError(
                f"{self.argument}={self.asked.max():.12g} is past the last follow-up, which is "
                f"censored at {end}, so the curve is unknown there. Keep {self.argument} at or below "
                f"{end}, or pass extend=True to carry the curve forward (as a function of your own "
                "must, since resamples may end earlier than the data)."
            )
        self.notes = (_EXTENDED,)


class Heights(Readings):
    argument = "at"
    curve = "survival"
    is_area = False

    def __init__(self, rows: FollowUp, sample_weight: Any, points: Any, extend: bool) -> None:
        super().__init__(rows, sample_weight, points, extend)
        self.facts = [
            replace(PROPORTION, _point=Point(self.curve, f"{time:.12g}", time))
            for time in self.asked.tolist()
        ]

    def step_weights(self, point: float) -> Array:
        return ((self.edges[:-1] <= point) & (point < self.edges[1:])).astype(np.float64)


class Areas(Readings):
    argument = "tau"
    is_area = True

    def __init__(self, rows: FollowUp, sample_weight: Any, points: Any, extend: bool) -> None:
        super().__init__(rows, sample_weight, points, extend)
        self.facts = [Facts(range=(0, tau), smooth=True) for tau in self.points]

    def step_weights(self, point: float) -> Array:
        return np.diff(np.minimum(self.edges, point))


class Median(KaplanMeier):
    facts = Facts(range=(0, np.inf), smooth=False, censored=True)

    def __init__(self, rows: FollowUp, sample_weight: Any) -> None:
        super().__init__(rows, sample_weight)
        if np.isinf(estimate_of(self)):
            self.notes = (_NOT_REACHED,)

    def reaches(self, counts: Array) -> Array:
        return estimate_of(self, counts).reshape(1)

    def evaluate(self, tally: Array) -> Array:
        from resamplekit.stats._survival import kernels

        rows = self.rows
        out = np.empty(len(tally))
        kernels.medians(self.weigh(tally), rows.place, rows.event, rows.first, rows.times, out)
        return out

    def jackknife(self, counts: Array) -> Array:
        from resamplekit.stats._survival import kernels

        out = np.empty(counts.shape)
        curve = self.curves(counts)
        for unit in self.distinct_weights:
            kernels.deleted_medians(*curve, self.rows_weighing(unit), unit, out)
        with np.errstate(invalid="ignore"):
            return out - self.evaluate(counts)[:, np.newaxis]


def _as_points(values: Any, name: str) -> Array:
    points = np.asarray(values)
    is_numbers = points.dtype.kind in "iuf" and points.size > 0 and points.ndim <= 1
    if not is_numbers or not (np.isfinite(points) & (points >= 0)).all():
        raise ValueError(
            f"{name} must be a finite time of 0 or more, or a flat list of them; got {values!r:.60}."
        )
    if len(np.unique(points)) < points.size:
        raise ValueError(f"{name} repeats a time. Pass each once, as with np.unique({name}).")
    return points
