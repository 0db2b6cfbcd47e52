"""A model's rows as a dict of arrays, which is what `boot` resamples.

A checkpoint recognises its data by these arrays and their order, so a family must not change them.
"""

from typing import Any

import numpy as np

from resamplekit._types import Array

Columns = dict[str, Array]

CLUSTER = "cluster"  # The unit that is drawn. In a resample, each copy has a code of its own.
GROUP = "group"  # The fit's own groups. In a resample, the copies of one share its code.
STRATA = "strata"  # The strata of the model, which need not be those of the resampling.
WEIGHTS = ("weights", "freq_weights", "var_weights")
TRIALS = "n_trials"


def read_columns(model: Any, *extras: str) -> Columns:
    """Copies of the response, the design matrix, and those of the extras that the model has."""
    columns = {key: np.array(getattr(model, key), np.float64) for key in ("endog", "exog")}
    for key in extras:
        values = getattr(model, key, None)
        if values is not None:
            columns[key] = np.full(len(model.endog), values, np.float64)
    if "exposure" in columns:  # statsmodels stores its logarithm.
        columns["exposure"] = np.exp(columns["exposure"])
    return columns


def present(columns: Columns, *keys: str) -> Columns:
    return {key: columns[key] for key in keys if key in columns}


def with_response(fixed: Columns | None, data: Any) -> Columns:
    """A resample's columns. Where the rows are `fixed`, the data are just a new response."""
    if fixed is None:
        return data
    return {**fixed, "endog": data}


def row_weights(columns: Columns) -> Array | None:
    """The product of the weights that the user gave the fit, if there are any."""
    given = list(present(columns, *WEIGHTS).values())
    return np.prod(given, axis=0) if given else None


def prior_weights(columns: Columns) -> Array:
    """Each row's weight in the likelihood, which includes its number of binomial trials."""
    prior = np.ones(len(columns["endog"]))
    for weights in present(columns, *WEIGHTS, TRIALS).values():
        prior = prior * weights
    return prior


def total_offset(columns: Columns) -> Array:
    zeros = np.zeros(len(columns["exog"]))
    return zeros + columns.get("offset", 0) + np.log(columns.get("exposure", 1))


def encode(labels: Any) -> tuple[Array, Array]:
    """A code for each row, in order of first appearance, and the label of each code."""
    import pandas as pd

    values = np.asarray(labels).ravel()
    codes = pd.factorize(values, use_na_sentinel=False)[0]
    first_rows = np.unique(codes, return_index=True)[1]
    return codes, values[first_rows]


def same_groups(first: Any, second: Any) -> bool:
    """Whether two vectors of labels divide the rows alike."""
    first_codes = encode(np.ravel(first).astype(str))[0]
    second_codes = encode(np.ravel(second).astype(str))[0]
    return np.array_equal(first_codes, second_codes)


def drawn_groups(columns: Columns) -> Array:
    """Codes from 0, in which each copy of a group is a group of its own."""
    groups = columns[GROUP].astype(np.int64)
    pairs = columns.get(CLUSTER, 0) * np.int64(groups.max() + 1) + groups
    return np.unique(pairs, return_inverse=True)[1]
