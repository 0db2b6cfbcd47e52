"""Recording Python warnings, so that they can be passed on or summed up."""

import threading
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

Raised = tuple[str, type[Warning], str, int]  # A warning's text, category, file and line.


class _Recorder:
    """Records warnings. The filters belong to the process, so its threads share one log."""

    def __init__(self) -> None:
        self.lock = threading.Lock()
        self.users = 0
        self.catcher: Any = None
        self.log: list[warnings.WarningMessage] = []

    @contextmanager
    def recording(self) -> Iterator[list[Raised]]:
        raised: list[Raised] = []
        with self.lock:
            if not self.users:
                self.catcher = warnings.catch_warnings(record=True, action="always")
                self.log = self.catcher.__enter__()
            earlier = len(self.log)  # Those belong to an enclosing block.
            self.users += 1
        try:
            yield raised
        finally:
            with self.lock:
                taken = self.log[earlier:]
                del self.log[earlier : earlier + len(taken)]
                raised += dict.fromkeys(
                    (str(w.message), w.category, w.filename, w.lineno) for w in taken
                )
                self.users -= 1
                if not self.users:
                    self.catcher.__exit__(None, None, None)


recording = _Recorder().recording
