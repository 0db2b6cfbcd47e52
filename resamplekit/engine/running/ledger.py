"""The account of a run: which replicates are done, and how many to hand out next."""

import sys
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from resamplekit._types import Array
from resamplekit.errors import Note, check_memory
from resamplekit.statistic import Evaluated

SECONDS_PER_SPAN = 0.2  # Short enough for Ctrl-C and checkpoints; long enough to hide overhead.
_GROWTH = 16


@dataclass(frozen=True, eq=False)
class Task:
    """Work that gives a row of `width` values for each of `count` steps."""

    label: str
    compute: Callable[[range], Evaluated]
    count: int
    width: int
    batch: int  # The most steps to compute at once.
    compiled: bool  # Whether it releases the GIL.
    steady: bool = False  # Whether a batch takes a foreseeable time, though it holds the GIL.

    @property
    def in_whole_batches(self) -> bool:
        return self.compiled or self.steady


@dataclass(frozen=True, eq=False)
class Report:
    """The blocks for the start of a span, and the time they took."""

    span: range
    blocks: list[Evaluated]
    seconds: float


def work(task: Task, span: range, stop: threading.Event | None = None) -> Report:
    """Compute a span batch by batch, and give up the rest if it proves slower than foreseen."""
    began = time.monotonic()
    blocks = []
    for start in range(span.start, span.stop, task.batch):
        blocks.append(task.compute(range(start, min(start + task.batch, span.stop))))
        if time.monotonic() - began > 4 * SECONDS_PER_SPAN or (stop and stop.is_set()):
            break
    return Report(span, blocks, time.monotonic() - began)


class Ledger:
    def __init__(self, task: Task) -> None:
        # Intervals need a few working copies of the values.
        what = f"{task.count:,} {task.label} of {task.width:,} output(s)"
        check_memory(3 * 8 * task.count * task.width, what, "Use a smaller R or fewer outputs.")
        self.values = np.empty((task.count, task.width))
        self.done = np.zeros(task.count, bool)
        self.flags: dict[Note, Array] = {}
        self.finished = 0
        self.listeners: list[Callable[[], None]] = []
        self._waiting = [range(task.count)]
        self._least = task.batch if task.in_whole_batches else 1
        self._size = self._least  # Of the next span.
        self._lock = threading.Lock()  # joblib asks for spans from a thread of its own.

    @property
    def remaining(self) -> int:
        return len(self.done) - self.finished

    def flags_of(self, note: Note) -> Array:
        """Whether each step gave the note, to be filled in."""
        if note not in self.flags:
            self.flags[note] = np.zeros_like(self.done)
        return self.flags[note]

    def reopen(self) -> None:
        """Queue every step that is not done, such as after a restore or the loss of a worker."""
        edges = np.flatnonzero(np.diff(self.done, prepend=True, append=True)).tolist()
        gaps = [range(start, stop) for start, stop in zip(edges[::2], edges[1::2], strict=True)]
        self._waiting = gaps[::-1]  # They are taken from the end.
        self.finished = int(self.done.sum())

    def next_span(self, workers: int = 1, most: int = sys.maxsize) -> range | None:
        with self._lock:
            if not self._waiting:
                return None
            rest = self._waiting.pop()
            # Spans shrink towards the end, so that the workers finish together.
            share = len(rest) if workers == 1 else max(self._least, len(rest) // (2 * workers))
            size = min(self._size, share, most)
            if len(rest) > size:
                self._waiting.append(rest[size:])
            return rest[:size]

    def record(self, report: Report) -> None:
        start = report.span.start
        for block in report.blocks:
            where = slice(start, start + len(block.values))
            start = where.stop
            self.values[where] = block.values
            self.done[where] = True
            for note, mask in block.flags.items():
                self.flags_of(note)[where] = mask
        count = start - report.span.start
        with self._lock:
            self.finished += count
            if start < report.span.stop:
                self._waiting.append(range(start, report.span.stop))
            pace = min(_GROWTH, SECONDS_PER_SPAN / max(report.seconds, 1e-9))
            self._size = max(self._least, int(count * pace))
        for listener in self.listeners:
            listener()
