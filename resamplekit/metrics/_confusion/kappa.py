"""Cohen's kappa, plain and weighted."""

import math
from dataclasses import dataclass
from numbers import Real
from typing import Any, Literal

import numpy as np

from resamplekit._types import Array
from resamplekit.data import categories, list_labels
from resamplekit.errors import Note, check_choice
from resamplekit.metrics._confusion.cells import Cells, encode
from resamplekit.metrics._confusion.kernel import Confusion, Totals, is_nonzero
from resamplekit.statistic import Kernel, additive, from_kernel
from resamplekit.stats import SIGNED_SHARE, SMOOTH


@additive(Confusion)
@from_kernel
def cohen_kappa(
    y1: Any,
    y2: Any,
    *,
    labels: Any = None,
    weights: Literal["linear", "quadratic"] | None = None,
    sample_weight: Any = None,
    replace_undefined_by: float = math.nan,
) -> Kernel:
    """Cohen's kappa: agreement beyond chance between two ratings.

    Parameters
    ----------
    y1, y2 : array_like
        Labels.
    labels : array_like, optional
        The classes to count, in order. For weighted kappa, an ordered categorical gives its levels.
    weights : {"linear", "quadratic"}, optional
        Weigh each disagreement by the distance between its classes.
    sample_weight : array_like, optional
    replace_undefined_by : float
        The value when only one class occurs.

    Returns
    -------
    float

    Examples
    --------
    >>> import resamplekit as rk
    >>> rk.metrics.cohen_kappa([0, 0, 1, 1], [0, 0, 0, 1])
    0.5
    """
    powers = {None: 0, "linear": 1, "quadratic": 2}
    check_choice(weights, "weights", powers)
    if weights and labels is None:
        labels = categories(y1, ordered=True)
    cells = encode(y1, y2, labels, sample_weight).need_single_label("cohen_kappa")
    kappa = Kappa(cells, powers[weights], replace_undefined_by)
    outside = isinstance(replace_undefined_by, Real) and abs(replace_undefined_by) > 1
    facts = SMOOTH if outside else SIGNED_SHARE
    kernel = Confusion(cells, kappa, facts, extra=kappa.extra(), by_class=weights is not None)
    if weights and labels is None and isinstance(cells.classes[0], str):
        text = (
            f"Classes were spaced in alphabetical order: {list_labels(cells.classes)}. If that "
            "is not their order, pass labels=."
        )
        kernel.notes = (
            Note(
                text,
                serious=len(cells.classes) > 2,
                fact="The weights take the classes in alphabetical order.",
            ),
        )
    return kernel


@dataclass(frozen=True, eq=False)
class Kappa:
    """One less the ratio of observed to expected disagreement, in time linear in the classes.

    Its extra totals are the two margins, then either the disagreements or, for weighted kappa,
    each cell.
    """

    cells: Cells
    power: int  # Of the distance between classes: 0, 1 or 2.
    fill: float

    def extra(self) -> Any:
        inside, true, pred = self.cells.chosen_pairs()
        k = len(self.cells.chosen)
        wrong = np.flatnonzero(true != pred)
        if self.power == 0:
            width, of_wrong = 1, np.zeros_like(wrong)
        else:
            width, of_wrong = len(wrong), np.arange(len(wrong))
        rows = np.concatenate([inside, inside, inside[wrong]])
        columns = np.concatenate([true, k + pred, 2 * k + of_wrong])
        return self.cells.marks(rows, columns, 2 * k + width)

    def __call__(self, t: Totals) -> Array:
        k = len(self.cells.chosen)
        total = t.extra[:, :k].sum(axis=1, keepdims=True)
        true, pred, wrong = np.split(t.extra / total, [k, 2 * k], axis=1)
        varied = (is_nonzero(true) | is_nonzero(pred)).sum(axis=1) > 1
        if self.power == 0:
            observed = wrong[:, 0]
            expected = 1 - (true * pred).sum(axis=1)
        else:
            # As in scikit-learn, distances run over the classes that these rows have.
            steps = is_nonzero(t.seen) | self.cells.fixed
            place = np.cumsum(steps, axis=1)
            _, row, column = self.cells.chosen_pairs()
            distance = np.abs(place[:, row[row != column]] - place[:, column[row != column]])
            observed = (wrong * distance**self.power).sum(axis=1)
            expected = self._expected(true, pred, place, steps)
        return np.where(varied, 1 - observed / expected, self.fill)

    def _expected(self, true: Array, pred: Array, place: Array, steps: Array) -> Array:
        if self.power == 1:  # The chance that the two fall on opposite sides of each step.
            below_true = np.cumsum(true, axis=1)
            below_pred = np.cumsum(pred, axis=1)
            return ((below_true + below_pred - 2 * below_true * below_pred) * steps).sum(axis=1)
        offsets = place - (pred * place).sum(axis=1, keepdims=True)
        return ((true + pred) * offsets**2).sum(axis=1)
