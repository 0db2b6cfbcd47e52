"""The progress bar."""

import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from resamplekit.engine.running.ledger import Ledger

_DELAY = 1.5


@contextmanager
def progress_bar(label: str, ledger: Ledger, wanted: bool | None) -> Iterator[None]:
    """Show a bar now if `wanted`; if None, only once the run has lasted, and to someone watching."""
    bar: Any = None
    began = time.monotonic()

    def update() -> None:
        nonlocal bar
        if bar is None and (wanted or (time.monotonic() - began > _DELAY and _watched())):
            from tqdm.auto import tqdm

            bar = tqdm(
                desc=label, total=len(ledger.done), initial=ledger.finished, leave=bool(wanted)
            )
        if bar is not None:
            bar.update(ledger.finished - bar.n)

    update()
    ledger.listeners.append(update)
    try:
        yield
    finally:
        if bar is not None:
            bar.close()


def _watched() -> bool:
    return "ipykernel" in sys.modules or (sys.stderr is not None and sys.stderr.isatty())
