"""The file behind a checkpoint: whose it is, and writing it again as work finishes."""

import time
import uuid
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NoReturn

from resamplekit._types import Array
from resamplekit.engine.running.ledger import Ledger
from resamplekit.errors import Note, warn
from resamplekit.result import Location, has_content, read_archive, seed_from_json, write_archive
from resamplekit.schemes import Seed

Header = dict[str, Any]
Update = Callable[[Ledger], None]  # Brings the header and the arrays up to date.

_SECONDS_BETWEEN_WRITES = 1.0
_WORK_PER_WRITE = 10  # A large file is written less often, so that time stays linear.


def stored_seed(path: Location, kind: str) -> Seed | None:
    if not has_content(path):
        return None
    return seed_from_json(read_archive(path, kind, header_only=True)[0]["run"]["seed"])


@dataclass(frozen=True, eq=False)
class CheckpointFile:
    path: Path
    kind: str
    owner: str  # What messages call the work, such as "run".
    run: dict[str, Any]  # What must agree for the work to be the same.

    def read(self) -> tuple[Header, dict[str, Array]]:
        if not has_content(self.path):
            return {"writer": None}, {}
        header, arrays = read_archive(self.path, self.kind)
        changed = [key for key, value in self.run.items() if header["run"][key] != value]
        if changed:
            self.refuse(" and ".join(changed))
        del arrays["header"]
        return header, arrays

    def refuse(self, what: str) -> NoReturn:
        raise ValueError(
            f"The checkpoint {self.path} is from another {self.owner}, which differs in its {what}. "
            "It was left as it is. Use another path, or delete the file to start afresh."
        )

    @contextmanager
    def kept(
        self, header: Header, arrays: dict[str, Array], ledger: Ledger, update: Update
    ) -> Iterator[None]:
        """Write as work finishes, and when the block ends in any way."""
        writer = _Writer(self, header, arrays, ledger, update)
        writer.write(now=True)
        ledger.listeners.append(writer.write)
        try:
            yield
        finally:
            writer.write(now=True)


class _Writer:
    """It signs the file, and stops if another run has signed it since."""

    def __init__(
        self,
        file: CheckpointFile,
        header: Header,
        arrays: dict[str, Array],
        ledger: Ledger,
        update: Update,
    ) -> None:
        self.path = file.path
        self.kind = file.kind
        self.arrays = arrays
        self.ledger = ledger
        self.update = update
        own = {
            key: value for key, value in header.items() if key not in ("format", "version", "kind")
        }
        self.header = own | {"run": file.run, "writer": uuid.uuid4().hex}
        self.signatures = {header["writer"], self.header["writer"]}
        self.due = 0.0  # The time of the next write.
        self.kept = -1  # The steps that the file holds.
        self.warned = False

    def write(self, now: bool = False) -> None:
        began = time.monotonic()
        if self.kept == self.ledger.finished or not (now or began > self.due):
            return
        finished = self.ledger.finished
        self.update(self.ledger)
        for _ in range(2):
            try:
                self._check_signature()
                write_archive(self.path, self.kind, self.header, self.arrays)
            except OSError as error:  # Such as a virus scanner's hold on the file.
                self._warn(error)
            else:
                self.kept = finished
                break
        seconds = time.monotonic() - began
        self.due = began + max(_SECONDS_BETWEEN_WRITES, _WORK_PER_WRITE * seconds)

    def _check_signature(self) -> None:
        if has_content(self.path):
            header = read_archive(self.path, self.kind, header_only=True)[0]
            if header["writer"] not in self.signatures:
                raise ValueError(
                    f"Another run is writing to the checkpoint {self.path}, so this one stopped and "
                    "left the file as it is. Give each run its own path."
                )

    def _warn(self, error: OSError) -> None:
        if not self.warned:
            text = (
                f"A write to the checkpoint {self.path} failed with {error!r}. The run goes on and "
                "will try again; until a write succeeds, the file lacks the newest work."
            )
            warn([Note(text, serious=True, fact="")])
        self.warned = True
