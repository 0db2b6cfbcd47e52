"""The outputs of a statistic, and functions that turn them into others."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np

from resamplekit._types import Array
from resamplekit.statistic._facts import Facts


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
        places = np.atleast_1d(where).astype(np.intp)
        names, facts = (tuple(each[j] for j in places) for each in (self.names, self.facts))
        grouped_names = self.grouped_names and tuple(self.grouped_names[j] for j in places)
        sources = None if self.sources is None else self.sources[places]
        return Outputs(self.estimate[places], np.shape(where), names, facts, sources, grouped_names)

    def after(self, step: "Step", shape: tuple[int, ...], names: tuple[str, ...]) -> "Outputs":
        """Those of any function. All that is known of them is which depend on a rough one."""
        estimate, non_smooth = step.apply(self.estimate[np.newaxis])[0], self.non_smooth
        moved = np.zeros(len(estimate), bool)
        if (
            non_smooth.any()
        ):  # The nudges are unequal, so that they do not cancel in a difference or ratio.
            sizes = np.abs(self.estimate) + (self.estimate == 0)
            shifted = self.estimate + non_smooth * sizes / (1e6 + 1e3 * np.arange(len(non_smooth)))
            moved = step.apply(shifted[np.newaxis])[0] != estimate
        smooth = (
            True if step.linear and all(facts.smooth is not None for facts in self.facts) else None
        )
        if censored := any(facts.censored for facts in self.facts):
            moved |= ~np.isfinite(estimate)
        cells = all(facts.cells for facts in self.facts)
        kinds = Facts(smooth=smooth, cells=cells), Facts(smooth=False, censored=censored)
        return Outputs(
            estimate,
            shape,
            names,
            tuple(kinds[each] for each in moved.tolist()),
            None,
            self.grouped_names if names == self.names else None,
        )


@dataclass(frozen=True, eq=False)
class Step:
    """A function of the outputs, from a matrix with a row per replicate to another."""

    apply: Callable[[Array], Array]
    linear: bool = False

    @classmethod
    def picking(cls, places: int | Sequence[int]) -> "Step":
        return cls(partial(np.take, indices=np.atleast_1d(places), axis=1), linear=True)

    def changes(self, values: Array, changes: Array) -> Array:
        """The changes in its outputs, from changes (batch, units, k) around values (batch, k)."""
        batch, units, k = changes.shape
        if self.linear:
            return self.apply(changes.reshape(-1, k)).reshape(batch, units, -1)
        moved = self.apply((values[:, np.newaxis] + changes).reshape(-1, k))
        with np.errstate(invalid="ignore"):
            return moved.reshape(batch, units, -1) - self.apply(values)[:, np.newaxis]
