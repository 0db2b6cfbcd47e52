"""The container of saved results and checkpoints: arrays and a JSON header in one .npz file."""

import json
import os
import uuid
import zipfile
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from resamplekit._types import Array
from resamplekit.result.files.migration import migrated
from resamplekit.schemes import RSeed, Seed

FORMAT = "resamplekit"
VERSION = 3
Location = str | os.PathLike[str]
# What reading raises for a file of another kind, or a damaged one.
_UNREADABLE = (
    zipfile.BadZipFile,
    EOFError,
    KeyError,
    NotImplementedError,
    OSError,
    TypeError,
    ValueError,
)


def has_content(path: Location) -> bool:
    return Path(path).exists() and Path(path).stat().st_size > 0


def check_folder(path: Location) -> None:
    folder = Path(path).resolve().parent
    if not folder.is_dir():
        raise FileNotFoundError(f"The folder {folder} does not exist. Create it first.")
    if not os.access(folder, os.W_OK):
        raise PermissionError(f"The folder {folder} is read-only. Use another.")


def read_archive(
    path: Location, kind: str, *, header_only: bool = False
) -> tuple[dict[str, Any], dict[str, Array]]:
    """The header and the arrays, or an error that says what the file is instead."""
    with open(path, "rb") as file:
        try:
            with np.lib.npyio.NpzFile(file, allow_pickle=False) as archive:
                header = json.loads(archive["header"].tobytes())
                ours = header["format"] == FORMAT
                newer = header["version"] > VERSION
                arrays = {} if newer or header_only else dict(archive)
        except _UNREADABLE:
            ours = False
    if not ours:
        problem = f"is not a resamplekit {kind}, or it is truncated or damaged"
    elif newer:
        problem = f"has format version {header['version']}, which needs a newer resamplekit"
    elif header["kind"] != kind:
        problem = f"is a {header['kind']}, not a {kind}"
    else:
        return migrated(header), arrays
    raise ValueError(f"{os.fspath(path)} {problem}. It was left as it is; use another path.")


def write_archive(
    path: Location, kind: str, header: Mapping[str, Any], arrays: Mapping[str, Any]
) -> None:
    """Replace the file in one step, so that a crash leaves either the old one or the new one."""
    target = Path(path).resolve()
    check_folder(target)
    text = json.dumps({"format": FORMAT, "version": VERSION, "kind": kind, **header})
    present = {name: array for name, array in arrays.items() if array is not None}
    draft = target.with_name(f".{target.name}.{uuid.uuid4().hex[:8]}.tmp")
    try:
        with draft.open("xb") as file:
            np.savez(file, header=np.frombuffer(text.encode(), np.uint8), **present)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)


def seed_to_json(seed: Seed) -> dict[str, Any]:
    # As text, since a seed may have more digits than other JSON readers keep.
    if isinstance(seed, RSeed):
        return {"value": str(seed.seed), "r": True}
    return {"value": str(seed), "r": False}


def seed_from_json(stored: Mapping[str, Any]) -> Seed:
    return RSeed(int(stored["value"])) if stored["r"] else int(stored["value"])
