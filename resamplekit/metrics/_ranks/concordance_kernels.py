"""Counting ordered pairs of censored rows, with a binary indexed tree over the ranks of risk."""

import numpy as np

from resamplekit._jit import jit
from resamplekit._types import Array


@jit
def _sweep(
    weights: Array,
    order: Array,
    stage: Array,
    rank: Array,
    asks: Array,
    enters: Array,
    tree: Array,
    out: Array,
) -> None:
    """For each row that asks, the weight entered at earlier stages: of lower rank (ties half), and all."""
    tree[:] = 0
    total = 0.0
    start = 0
    for position, i in enumerate(order):
        if stage[i] != stage[order[start]]:
            for j in order[start:position]:
                if enters[j] and weights[j] != 0:
                    total += weights[j]
                    tree[rank[j], 1] += weights[j]
                    node = rank[j] + 1
                    while node < len(tree):
                        tree[node, 0] += weights[j]
                        node += node & -node
            start = position
        if asks[i] and weights[i] != 0:
            node = rank[i]
            lower = tree[rank[i], 1] / 2
            while node > 0:
                lower += tree[node, 0]
                node -= node & -node
            out[i, 0] += lower
            out[i, 1] += total


@jit
def count_pairs(
    weights: Array, order: Array, stage: Array, rank: Array, event: Array, out: Array
) -> None:
    """The weight of the concordant pairs, and of the comparable ones."""
    tree = np.empty((rank.max() + 2, 2))
    own = np.empty((len(order), 2))
    everyone = np.ones_like(event)
    backwards = order[::-1].copy()
    for r in range(len(weights)):
        own[:] = 0
        _sweep(weights[r], backwards, stage, rank, event, everyone, tree, own)
        concordant = comparable = 0.0
        for i in range(len(order)):
            concordant += weights[r, i] * own[i, 0]
            comparable += weights[r, i] * own[i, 1]
        out[r, 0], out[r, 1] = concordant, comparable


@jit
def partners(
    weights: Array, order: Array, stage: Array, rank: Array, event: Array, out: Array
) -> None:
    """Add each row's concordant and comparable partners, both later and earlier, to `out`."""
    tree = np.empty((rank.max() + 2, 2))
    everyone = np.ones_like(event)
    backwards = order[::-1].copy()
    mirrored = rank.max() - rank
    for r in range(len(weights)):
        _sweep(weights[r], backwards, stage, rank, event, everyone, tree, out[r])
        _sweep(weights[r], order, stage, mirrored, everyone, event, tree, out[r])
