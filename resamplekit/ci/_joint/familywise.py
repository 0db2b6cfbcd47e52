"""The level that each of several correlated normal estimates needs, for all to hold together."""

from collections.abc import Callable

import numpy as np

from resamplekit._types import Array
from resamplekit.schemes import Stream

# The draws are alike in every run, so that a result has one set of limits.
_STREAM = Stream.from_seed(0).child("joint")
_DRAWS = 20_000
_BATCH = 2_000
_FEWEST_BEYOND = 100  # Draws past the critical value. With fewer, Bonferroni's is the steadier.


def each_miss(
    covariance: Array, largest: Callable[[Array], Array], count: int, miss: float, sides: int
) -> float:
    """The chance of a miss to allow each of `count` intervals, for `miss` in all.

    `largest` maps normal draws with this covariance, a column each, to the largest standardized error.
    """
    from scipy.special import ndtr, ndtri

    if count <= 1 or miss * _DRAWS < _FEWEST_BEYOND:
        return miss / max(count, 1)
    values, vectors = np.linalg.eigh(covariance)
    root = (vectors * np.sqrt(values.clip(0))) @ vectors.T  # Unique, unlike the vectors' signs.
    maxima = []
    for start in range(0, _DRAWS, _BATCH):
        normals = ndtri(_STREAM.uniforms(range(start, start + _BATCH), len(root)))
        maxima.append(largest(root @ normals.T))
    critical = np.quantile(np.concatenate(maxima), 1 - miss)
    return float(np.clip(sides * ndtr(-critical), miss / count, miss))
