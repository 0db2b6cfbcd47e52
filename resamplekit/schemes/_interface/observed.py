"""The observed data, as a scheme sees them once, before it draws."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from resamplekit._types import Array
from resamplekit.data import Dataset, as_numbers, as_vector, check_lengths, misaligned
from resamplekit.errors import warn
from resamplekit.schemes._interface.design import Design, by_appearance

# From a variable, or its column's name, and what to call it in an error, to a value for each row.
Reader = Callable[[Any, str], Any]


@dataclass(frozen=True, eq=False)
class Observed:
    """What `Scheme.bind` gets: the data, their design, and ways to read their variables."""

    design: Design
    sample_weight: Array | None
    _dataset: Dataset
    _clusters: Any  # As the user gave them.
    # For variables that are not among the data, as with a fitted model.
    _read: Reader | None = None
    # The labels read so far, whose indexes must agree with one another as well as with the data's.
    _labels: dict[str, Any] = field(default_factory=dict)

    @property
    def data(self) -> Any:
        return self._dataset.pack(self._dataset.whole())

    @property
    def cluster_labels(self) -> list[Array]:
        if self._clusters is None:
            return []
        several = self._dataset.names_columns(self._clusters)
        variables = self._clusters if several else [self._clusters]
        return [as_vector(self._column(each, "clusters"), "clusters").copy() for each in variables]

    def numbers(self, variable: Any, name: str = "variable") -> Array:
        column = self._column(self._located(variable, name), name)
        numbers = np.array(as_numbers(column, name))
        check_lengths(data=self.design.n, **{name: len(numbers)})
        if misaligned({"data": self._originals(), name: column}):
            raise ValueError(
                f"The index of {name} is in another order than the data's. Reorder it with .loc or, "
                "to match by position, pass .to_numpy()."
            )
        return numbers

    def codes(self, variable: Any, name: str = "variable") -> Array:
        variable = self._located(variable, name)
        codes = np.asarray(self._dataset.codes(variable, name))
        notes = misaligned({"data": self._originals(), **self._labels, name: variable})
        if not notes:
            self._labels[name] = variable
        warn(notes)
        return by_appearance(codes)

    def _located(self, variable: Any, name: str) -> Any:
        if variable is None:
            raise TypeError(f"{name} must be a column's name, or a value for each row; got None.")
        return variable if self._read is None else self._read(variable, name)

    def _column(self, variable: Any, name: str) -> Any:
        parts = self._dataset.parts(variable, name)
        return parts[0] if len(parts) == 1 else np.concatenate(parts)

    def _originals(self) -> Any:
        return self._dataset.pack(self._dataset.originals())


def check_one_sample(design: Design) -> None:
    if design.sizes:
        raise ValueError(
            "A survey's design describes one set of rows. Stack the samples, and compare them with "
            "by= and result.contrasts()."
        )
