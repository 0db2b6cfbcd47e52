"""Runs code on a release or on this checkout, for compatibility.py and side_by_side.py."""

import os
import subprocess
import sys
import tempfile
from contextlib import contextmanager
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
RELEASES = FIRST, SECOND = "1b0c811", "f3d9733"
TODAY = "today"


@contextmanager
def working_folder(kept):
    """The folder that the user named, or else one that is removed afterwards."""
    if kept is None:
        with tempfile.TemporaryDirectory() as folder:
            yield Path(folder).resolve()
    else:
        Path(kept).mkdir(parents=True, exist_ok=True)
        yield Path(kept).resolve()


def tree_of(version, folder):
    """The folder that holds this version's package. A release is unpacked from git, once."""
    if version == TODAY:
        return ROOT
    tree = folder / version / "tree"
    if not tree.exists():
        unfinished = tree.with_name("unpacking")
        unfinished.mkdir(parents=True, exist_ok=True)
        archive = subprocess.check_output(["git", "archive", version, "resamplekit"], cwd=ROOT)
        subprocess.run(["tar", "-x", "-C", unfinished], input=archive, check=True)
        unfinished.rename(tree)
    return tree


def start(module, tree, *arguments, **pipes):
    """Run a module of this package in a new process, which imports resamplekit from the tree."""
    settings = {"PYTHONPATH": str(tree), "OPENBLAS_NUM_THREADS": "1", "OMP_NUM_THREADS": "1"}
    command = [sys.executable, "-m", f"{__name__}.{module}", *arguments]
    return subprocess.Popen(command, cwd=ROOT / "benchmarks", env=os.environ | settings, **pipes)


def check_origin(package):
    """Refuse an installed copy, which would be compared with itself."""
    tree = Path(os.environ["PYTHONPATH"])
    if Path(package.__file__).parents[1] != tree:
        sys.exit(f"resamplekit was imported from {package.__file__}, and not from {tree}.")


def is_selected(name, words):
    return not words or any(word.lower() in name.lower() for word in words)
