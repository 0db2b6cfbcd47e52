"""The ways to order labels within blocks: counted, enumerated, or drawn from the stream."""

import math
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from resamplekit._types import Array
from resamplekit.schemes import Stream, by_appearance


@dataclass(frozen=True, eq=False)
class Arrangements:
    """Each is a label for every slot. Slots are lined up by block, and a block's labels in runs."""

    count: int
    stream: Stream
    line: Array  # The labels in their starting order.
    position: Array | None  # Of each slot in the line, unless they are in order already.
    steps: tuple[Array, Array]  # The places that swap, and where their blocks begin.
    table: tuple[Array, ...] | None  # What enumeration needs.

    @property
    def exact(self) -> bool:
        return self.table is not None

    def draw(self, span: range) -> Array:
        from resamplekit.significance._permutation import kernels as _kernels

        out = np.tile(self.line, (len(span), 1))
        if self.table is None:
            _kernels.shuffle(self.stream.uniforms(span, len(self.steps[0])), *self.steps, out)
        else:
            _kernels.unrank(span.start, *self.table, out)
        return out if self.position is None else out.take(self.position, axis=1)


def arrange(labels: Array, blocks: Array, R: int, stream: Stream) -> Arrangements:
    """All arrangements if there are at most `R`, or else `R` random ones."""
    blocks, levels = by_appearance(blocks), int(labels.max()) + 1
    cells, counts = np.unique(blocks * levels + labels, return_counts=True)
    order = np.lexsort((-counts, cells // levels))
    (block_of_run, label_of_run), counts = np.divmod(cells[order], levels), counts[order]
    label_of_run = label_of_run.astype(np.uint8 if levels <= 256 else np.uint32)
    sizes = np.bincount(blocks)
    runs = block_of_run.searchsorted(np.arange(len(sizes) + 1))
    # A block's first run is its longest. Swaps within it would change nothing, so they are skipped.
    firsts = np.repeat(np.cumsum(sizes) - sizes, sizes)
    places = np.flatnonzero(np.arange(len(labels)) >= firsts + np.repeat(counts[runs[:-1]], sizes))
    totals = _totals(counts, runs, R)
    in_order = bool((np.diff(blocks) >= 0).all())
    return Arrangements(
        R if totals is None else math.prod(totals),
        stream.child("permutation"),
        np.repeat(label_of_run, counts),
        None if in_order else np.argsort(np.argsort(blocks, kind="stable")),
        (places.astype(np.uint32), firsts[places].astype(np.uint32)),
        None if totals is None else (label_of_run, counts, runs, np.array(totals)),
    )


def _totals(counts: Array, runs: Array, most: int) -> list[int] | None:
    """The number of arrangements of each block, or None once their product passes `most`."""
    totals, product = [], 1
    for start, stop in pairwise(runs):
        total, size = 1, int(counts[start])
        for count in counts[start + 1 : stop]:
            for k in range(1, count + 1):
                size += 1
                total = total * size // k
                if total * product > most:
                    return None
        totals.append(total)
        product *= total
    return totals
