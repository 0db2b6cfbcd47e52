"""The outputs of a statistic, and functions that turn them into others."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import NamedTuple

import numpy as np

from resamplekit._types import Array
from resamplekit.statistic._facts import Facts, Point, holding_for


class GroupedName(NamedTuple):
    """An output's group, model or contrast, and which of the statistic's own outputs it is, if several."""

    group: str
    measure: str

    @property
    def name(self) -> str:
        return f"{self.group}[{self.measure}]" if self.measure else self.group


@dataclass(frozen=True, eq=False)
class Outputs:
    """The estimate as a flat row, its own shape, and each output's name and facts."""

    estimate: Array
    shape: tuple[int, ...]
    names: tuple[str, ...]
    facts: tuple[Facts, ...]
    sources: Array | None = None  # Each one's place among the statistic's own, or -1 if derived.
    grouped_names: tuple[GroupedName, ...] | None = None

    @property
    def non_smooth(self) -> Array:
        """Which are known not to be smooth."""
        return np.array([facts.smooth is False for facts in self.facts])

    def at(self, where: int | Sequence[int]) -> "Outputs":
        places = np.ravel(where).astype(np.intp)
        grouped_names = None
        if self.grouped_names is not None:
            grouped_names = tuple(self.grouped_names[j] for j in places)
        return Outputs(
            self.estimate[places],
            np.shape(where),
            tuple(self.names[j] for j in places),
            tuple(self.facts[j] for j in places),
            None if self.sources is None else self.sources[places],
            grouped_names,
        )

    def holding_for(self, t: Array) -> "Outputs":
        """Without any range or natural scale that these replicates contradict."""
        facts = tuple(holding_for(own, values) for own, values in zip(self.facts, t.T, strict=True))
        return replace(self, facts=facts)

    def with_constants(self, t: Array) -> "Outputs":
        """Those that never move, while others do, are constant by construction: that is their range."""
        with np.errstate(invalid="ignore"):
            moves = np.abs(t - self.estimate) > 1e-13 * np.abs(self.estimate)
        is_constant = ~moves.any(axis=0) & np.isfinite(self.estimate) & ~np.isnan(t).all(axis=0)
        if is_constant.all():
            return self
        each = zip(self.facts, self.estimate.tolist(), is_constant, strict=True)
        facts = (replace(own, range=(t0, t0)) if fixed else own for own, t0, fixed in each)
        return replace(self, facts=tuple(facts))

    def with_points(self, points: Iterable[Point | None]) -> "Outputs":
        each = zip(self.facts, points, strict=True)
        return replace(self, facts=tuple(replace(facts, _point=point) for facts, point in each))

    def after(self, step: "Step", shape: tuple[int, ...], names: tuple[str, ...]) -> "Outputs":
        """Those of any function. All that is known of them is which depend on a non-smooth one."""
        estimate = step.apply(self.estimate[np.newaxis])[0]
        non_smooth = self._depend_on_non_smooth(step, estimate)
        censored = any(facts.censored for facts in self.facts)
        if censored:
            non_smooth |= ~np.isfinite(estimate)
        is_known = step.linear and all(facts.smooth is not None for facts in self.facts)
        of_cells = all(facts.cells for facts in self.facts)
        of_others = Facts(smooth=True if is_known else None, cells=of_cells)
        of_non_smooth = Facts(smooth=False, censored=censored)
        facts = tuple(of_non_smooth if each else of_others for each in non_smooth.tolist())
        if names != self.names:
            return Outputs(estimate, shape, names, facts)
        elementwise = Outputs(estimate, shape, names, facts, None, self.grouped_names)
        return elementwise.with_points(own._point and own._point.mapped() for own in self.facts)

    def _depend_on_non_smooth(self, step: "Step", estimate: Array) -> Array:
        """Which of the step's outputs, whose values are `estimate`, move when those do."""
        non_smooth = self.non_smooth
        if not non_smooth.any():
            return np.zeros(len(estimate), bool)
        sizes = np.where(self.estimate == 0, 1, np.abs(self.estimate))
        # The shifts are unequal, so that they do not cancel in a difference or ratio.
        shifts = non_smooth * sizes / (1e6 + 1e3 * np.arange(len(non_smooth)))
        return step.apply((self.estimate + shifts)[np.newaxis])[0] != estimate


@dataclass(frozen=True, eq=False)
class Step:
    """A function of the outputs, from a matrix with a row per replicate to another."""

    apply: Callable[[Array], Array]
    linear: bool = False

    @classmethod
    def picking(cls, places: int | Sequence[int]) -> "Step":
        return cls(partial(np.take, indices=np.ravel(places), axis=1), linear=True)

    def changes(self, values: Array, changes: Array) -> Array:
        """The changes in its outputs, from changes (batch, units, k) around values (batch, k)."""
        batch, units, k = changes.shape
        if self.linear:
            return self.apply(changes.reshape(-1, k)).reshape(batch, units, -1)
        moved = self.apply((values[:, np.newaxis] + changes).reshape(-1, k))
        with np.errstate(invalid="ignore"):
            return moved.reshape(batch, units, -1) - self.apply(values)[:, np.newaxis]
