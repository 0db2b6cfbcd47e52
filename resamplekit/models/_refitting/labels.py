"""The user's names for a model's columns, rows, strata and groups."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from resamplekit._types import Array
from resamplekit.models._refitting.columns import GROUP, Columns, drawn_groups


@dataclass(frozen=True, eq=False)
class Labels:
    """What a refit is labelled with. By default that is nothing, which is fastest."""

    response: Any = None
    regressors: tuple[Any, ...] | None = None  # None unless the fit was made from pandas objects.
    index: Any = None  # None numbers the rows from 0.
    levels: Mapping[str, Array] = field(default_factory=dict)  # As `Family.levels`.

    def arrays(self, endog: Array, exog: Array) -> tuple[Any, Any]:
        """The response and the design matrix, as a statsmodels model takes them."""
        if self.regressors is None:
            return endog, exog
        import pandas as pd

        design = pd.DataFrame(exog, index=self.index, columns=list(self.regressors))
        if endog.ndim == 2:
            return pd.DataFrame(endog, index=self.index), design
        return pd.Series(endog, index=self.index, name=self.response), design

    def decode(self, columns: Columns, key: str) -> Array:
        """Each row's label in a column of codes, or else its code."""
        if key not in self.levels:
            return columns[key]
        return self.levels[key][columns[key]]

    def groups(self, columns: Columns) -> Array:
        """Each row's group, with the copies of a group told apart."""
        copies = drawn_groups(columns)
        if GROUP not in self.levels:
            return copies
        return told_apart(self.decode(columns, GROUP), copies, self.levels[GROUP])


UNLABELLED = Labels()


def told_apart(labels: Array, copies: Array, in_use: Array) -> Array:
    """The rows' labels, with a new one for each copy of a group after its first.

    `copies` has a code for each drawn copy. A new label is none of those `in_use`: for numbers and
    times it lies above them all, and for anything else it is text such as "Leeds (2)".
    """
    _, first_rows, copy_of_row = np.unique(copies, return_index=True, return_inverse=True)
    own = _widened(labels[first_rows])
    seen: Counter[Any] = Counter()
    repeats = {}  # From a copy to how often its group has been drawn so far.
    for copy in np.argsort(first_rows):
        seen[own[copy]] += 1
        if seen[own[copy]] > 1:
            repeats[copy] = seen[own[copy]]
    if not repeats:
        return labels
    if own.dtype.kind in "iufmM":
        own[list(repeats)] = _widened(in_use).max() + np.arange(1, len(repeats) + 1)
        return own[copy_of_row]
    taken = set(in_use.tolist())
    for copy, count in repeats.items():
        label = f"{own[copy]} ({count})"
        while label in taken:
            label += "'"
        own[copy] = label
    return own[copy_of_row]


def _widened(labels: Array) -> Array:
    """A copy in a dtype that has room for new labels."""
    import pandas as pd

    if labels.dtype.kind in "mM" or labels.dtype == np.uint64:
        return labels.copy()
    kind = pd.api.types.infer_dtype(labels)
    if kind in ("integer", "boolean"):
        return labels.astype(np.int64)
    return labels.astype(np.float64 if kind == "floating" else object)
