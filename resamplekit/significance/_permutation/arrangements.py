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
    blocks = by_appearance(blocks)
    block_of_run, label_of_run, lengths = _runs(labels, blocks)
    sizes = np.bincount(blocks)
    first_runs = block_of_run.searchsorted(np.arange(len(sizes) + 1))
    # A block's first run is its longest. Swaps within it would change nothing, so they are skipped.
    block_starts = np.repeat(np.cumsum(sizes) - sizes, sizes)
    skipped = np.repeat(lengths[first_runs[:-1]], sizes)
    places = np.flatnonzero(np.arange(len(labels)) >= block_starts + skipped)
    totals = _totals(lengths, first_runs, R)
    is_in_order = bool((np.diff(blocks) >= 0).all())
    return Arrangements(
        count=R if totals is None else math.prod(totals),
        stream=stream.child("permutation"),
        line=np.repeat(label_of_run, lengths),
        position=None if is_in_order else np.argsort(np.argsort(blocks, kind="stable")),
        steps=(places.astype(np.uint32), block_starts[places].astype(np.uint32)),
        table=None if totals is None else (label_of_run, lengths, first_runs, np.array(totals)),
    )


def _runs(labels: Array, blocks: Array) -> tuple[Array, Array, Array]:
    """The block, label and length of each run of equal labels. A block's longest comes first."""
    levels = int(labels.max()) + 1
    pairs, lengths = np.unique(blocks * levels + labels, return_counts=True)
    order = np.lexsort((-lengths, pairs // levels))
    block, label = np.divmod(pairs[order], levels)
    return block, label.astype(np.uint8 if levels <= 256 else np.uint32), lengths[order]


def _totals(counts: Array, runs: Array, most: int) -> list[int] | None:
    """The number of arrangements of each block, or None once their product passes `most`."""
    totals = []
    product = 1
    for start, stop in pairwise(runs):
        total = 1
        size = int(counts[start])
        for count in counts[start + 1 : stop]:
            for k in range(1, count + 1):
                size += 1
                total = total * size // k
                if total * product > most:
                    return None
        totals.append(total)
        product *= total
    return totals
