"""Fixed changes to the data, written as schemes so that one evaluator serves them too."""

from dataclasses import dataclass

import numpy as np

from resamplekit._types import Array
from resamplekit.schemes._interface.design import Design, units_of
from resamplekit.schemes._interface.scheme import Scheme
from resamplekit.schemes._random.stream import Stream


@dataclass(frozen=True, eq=False)
class Deletions(Scheme):
    """Draw j is the data without group ``deleted[j]``."""

    group_of_row: Array
    deleted: Array

    def draw(self, design: Design, stream: Stream, replicates: range) -> list[Array]:
        return [np.flatnonzero(self.group_of_row != self.deleted[j]) for j in replicates]

    def weights(self, design: Design, stream: Stream, replicates: range) -> Array:
        deleted = self.deleted[replicates.start : replicates.stop, np.newaxis]
        return (self.group_of_row != deleted).view(np.uint8)


@dataclass(frozen=True, eq=False)
class Reweightings(Scheme):
    """Draw j moves a share ``steps[j]`` of its stratum's weight to unit j."""

    steps: Array
    yields = "weights"

    def draw(self, design: Design, stream: Stream, replicates: range) -> Array:
        units = units_of(design)
        moved = np.array(replicates)
        strata = units.stratum_codes
        steps = self.steps[moved]
        same_stratum = strata == strata[moved, np.newaxis]
        weights = np.where(same_stratum, 1 - steps[:, np.newaxis], 1.0)
        weights[np.arange(len(moved)), moved] += steps * np.bincount(strata)[strata[moved]]
        return units.spread(weights)


@dataclass(frozen=True, eq=False)
class Given(Scheme):
    """Draw j is row j of a matrix of row weights."""

    matrix: Array
    yields = "weights"

    def draw(self, design: Design, stream: Stream, replicates: range) -> Array:
        return self.matrix[replicates.start : replicates.stop]


@dataclass(frozen=True, eq=False)
class Chosen(Scheme):
    """Draw j is row j of a matrix of row numbers."""

    rows: Array

    def draw(self, design: Design, stream: Stream, replicates: range) -> Array:
        return self.rows[replicates.start : replicates.stop]
