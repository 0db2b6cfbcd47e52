"""What is predicted, whatever the model."""

from collections.abc import Callable
from dataclasses import dataclass

from resamplekit.errors import Note
from resamplekit.models._bootstrap.coefficients import Estimand
from resamplekit.models._refitting.observations import NewObservations
from resamplekit.statistic import GroupedName, Point


@dataclass(frozen=True, eq=False)
class Target:
    mean: Estimand  # Its mean, as a function of the estimates. It names the outputs.
    observations: Callable[[str], NewObservations]  # By the method of resampling.
    shape: tuple[int, ...]
    points: tuple[Point, ...] | None = None
    grouped_names: tuple[GroupedName, ...] | None = None
    notes: tuple[Note, ...] = ()  # On the new rows.
