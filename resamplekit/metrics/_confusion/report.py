"""Precision, recall and F1 for every class, with their averages."""

from functools import partial
from typing import Any

import numpy as np

from resamplekit._types import Array
from resamplekit.metrics._confusion.cells import encode
from resamplekit.metrics._confusion.kernel import Confusion, Totals, fill_value
from resamplekit.metrics._confusion.rates import Rate, f_score, precision_ratio, recall_ratio
from resamplekit.statistic import Kernel, additive, check_unique, from_kernel
from resamplekit.stats import SHARE

_RATIOS = {"precision": precision_ratio, "recall": recall_ratio, "f1": f_score(1)}


@additive(Confusion)
@from_kernel
def classification_report(
    y_true: Any,
    y_pred: Any,
    *,
    labels: Any = None,
    target_names: Any = None,
    sample_weight: Any = None,
    output_dict: bool = True,
    zero_division: Any = None,
) -> Kernel:
    """Precision, recall and F1 by class and on average, and accuracy.

    The names are such as ``recall[cat]``, ``f1[macro avg]``, ``f1[weighted avg]`` and
    ``accuracy``. Multilabel input adds micro and samples averages, and `labels` the micro average.
    In `boot`, ``result["f1"]`` picks all the F1 scores.

    Parameters
    ----------
    y_true, y_pred, labels, sample_weight, zero_division
        As in `precision`.
    target_names : list of str, optional
        Names to show for the classes, in order.
    output_dict : bool
        Must be True: the report is always a flat dict, never text.

    Returns
    -------
    dict of float

    Examples
    --------
    >>> import resamplekit as rk
    >>> report = rk.metrics.classification_report(["cat", "cat", "dog"], ["cat", "dog", "dog"])
    >>> report["recall[cat]"], report["recall[macro avg]"]
    (0.5, 0.75)
    """
    if not output_dict:
        raise ValueError(
            "The report is always a dict. Drop output_dict=; print boot's result for text."
        )
    fill_value(zero_division)  # Checks it.
    cells = encode(y_true, y_pred, labels, sample_weight)
    classes = cells.chosen_names if target_names is None else tuple(map(str, target_names))
    if len(classes) != len(cells.chosen):
        raise ValueError(
            f"target_names needs a name for each of {len(cells.chosen)} classes; got {len(classes)}."
        )
    averages = ["macro", "weighted"]
    if cells.fixed:
        averages.insert(0, "micro")
    if cells.multilabel:
        averages.append("samples")
    rates = [
        Rate(ratio, average, zero_division, cells.fixed)
        for ratio in _RATIOS.values()
        for average in (None, *averages)
    ]
    rows = [*classes, *(f"{average} avg" for average in averages)]
    names = (*(f"{metric}[{row}]" for metric in _RATIOS for row in rows), "accuracy")
    check_unique(names)
    by_sample = [rate.by_sample(cells) for rate in rates if rate.average == "samples"]
    return Confusion(
        cells,
        partial(_report, rates),
        SHARE,
        extra=np.hstack([*by_sample, cells.exact_matches()]),
        labels=names,
        by_class=True,
        present=lambda values: dict(zip(names, values.tolist(), strict=True)),
    )


def _report(rates: list[Rate], t: Totals) -> Array:
    columns = []
    for rate in rates:
        columns.append(rate(t))
        if rate.average == "samples":  # It has read its two extra totals.
            t = t._replace(extra=t.extra[:, 2:])
    return np.column_stack([*columns, t.extra / t.total])
