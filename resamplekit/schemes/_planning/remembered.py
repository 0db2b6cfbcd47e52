"""What is left, after loading, of a scheme that is code."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from resamplekit.schemes._interface.design import Design
from resamplekit.schemes._interface.scheme import Scheme
from resamplekit.schemes._interface.traits import Traits
from resamplekit.schemes._random.stream import Stream


@dataclass(frozen=True)
class Remembered(Scheme):
    """Stands in for a scheme that is code, and so cannot be saved."""

    stored: Mapping[str, Any]

    def __post_init__(self) -> None:
        object.__setattr__(self, "yields", self.stored["yields"])
        if self.stored["intervals"] is not None:
            object.__setattr__(self, "intervals", tuple(self.stored["intervals"]))

    def draw(self, design: Design, stream: Stream, replicates: range) -> Any:
        raise ValueError(
            f"The {self.describe()} is code, which a file cannot hold, so this result cannot be "
            "redrawn. Call rk.boot again with that scheme and rng=result.seed."
        )

    def traits(self, design: Design) -> Traits:
        return Traits(**self.stored["traits"])

    def describe(self) -> str:
        return self.stored["description"]
