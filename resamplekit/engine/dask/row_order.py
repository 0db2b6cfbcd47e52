"""Whether a Dask frame's rows come in the same order each time that it is computed."""

from typing import Any

from resamplekit.errors import Note

_SHUFFLED = Note(
    "The Dask frame is shuffled, as by merge, set_index or sort_values, so its rows may come in "
    "another order each time. Rows are drawn by position, so the same seed may not reproduce these "
    "numbers. Pass clusters= with a column that identifies each row or cluster, or write the frame "
    "to Parquet first.",
    serious=True,
    fact="The order of the data was not fixed, so the seed may not reproduce these numbers.",
)


def about_row_order(frame: Any) -> list[Note]:
    """Only Dask's shuffle on disk, its default on one machine, appends rows as its tasks finish.

    The "tasks" and "p2p" methods keep the order of their input, and some joins need no shuffle.
    """
    if getattr(frame, "expr", None) is None:  # Dask had no query plans before 2024.
        return []
    pending = [frame.optimize(fuse=False).expr]
    seen = set()
    while pending:
        step = pending.pop()
        if type(step).__name__ == "DiskShuffle":
            return [_SHUFFLED]
        if step._name not in seen and step.ndim > 0:  # A single number has no order.
            seen.add(step._name)
            pending += step.dependencies()
    return []
