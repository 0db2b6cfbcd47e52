"""Closed-form jackknife standard errors of groups' own outputs, in time linear in the groups."""

import numpy as np

from resamplekit._types import Array
from resamplekit.result import norm
from resamplekit.schemes import Units
from resamplekit.statistic import Evaluator


def errors_by_group(evaluator: Evaluator, units: Units, counts: Array) -> Array:
    """For each row of counts, the standard error of each output."""
    strata = units.stratum_codes
    sizes = np.bincount(strata)
    of_parts = []
    for part, kernel in zip(evaluator.parts, evaluator.kernels, strict=True):
        errors = np.zeros((len(counts), part.estimate.size))
        with np.errstate(all="ignore"):
            for rows, outputs, changes in kernel._jackknife_blocks(counts):
                errors[:, outputs] = _error(changes, counts[:, rows], strata[rows], sizes)
        of_parts.append(errors)
    return np.hstack(of_parts)[:, evaluator.outputs.sources]


def _error(changes: Array, counts: Array, strata: Array, stratum_sizes: Array) -> Array:
    """From the changes on deleting one group's rows. Deleting any other row changes nothing."""
    order = np.argsort(strata, kind="stable")
    met, starts, own_rows = np.unique(strata[order], return_index=True, return_counts=True)
    sizes = stratum_sizes[met, np.newaxis]
    counts = counts[:, order, np.newaxis].astype(np.float64)
    size_of_row = np.repeat(sizes, own_rows, axis=0)
    changes = np.where((counts > 0) & (size_of_row > 1), changes[:, order], 0)

    means = np.add.reduceat(changes * counts, starts, axis=1) / sizes
    other_rows = sizes - np.add.reduceat(counts, starts, axis=1)
    of_own = (changes - np.repeat(means, own_rows, axis=1)) * np.sqrt(
        counts * (1 - 1 / size_of_row)
    )
    of_others = means * np.sqrt(other_rows * (1 - 1 / sizes))
    return norm(np.concatenate([of_own, of_others], axis=1), axis=1)
