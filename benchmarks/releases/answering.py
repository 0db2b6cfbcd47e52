"""Answers the selected cases with one version. Arguments: version, folder, output, words."""

import ast
import hashlib
import inspect
import pickle
import sys
import time
import warnings
from importlib import import_module, metadata
from pathlib import Path

import resamplekit as rk

from . import TODAY, answers, cases, check_origin, is_selected

LIBRARIES = ("numpy", "scipy", "pandas", "polars", "numba", "statsmodels", "scikit-learn", "dask")


def fingerprint(module):
    """Changes with the code that asks the module's questions, or with a library that answers."""
    used = {module, answers, cases.data}
    used |= {each for each in vars(module).values() if inspect.ismodule(each)}
    own = [each for each in used if each.__name__.startswith(__package__)]
    parts = sorted(ast.dump(ast.parse(inspect.getsource(each))) for each in own)
    parts += [sys.version, *map(metadata.version, LIBRARIES)]
    return hashlib.blake2b(repr(parts).encode(), digest_size=8).hexdigest()


def answer(case, version, folder):
    started = time.process_time()
    found = answers.Answers(version, folder)
    case.function(found)
    seconds = time.process_time() - started
    print(f"{version}: {case.name}, {len(found.calls):,} calls in {seconds:.1f} s", file=sys.stderr)
    return found.calls


def kept_answer(case, release, folder):
    path = folder / release / f"{case.name}.pickle"
    mark = fingerprint(inspect.getmodule(case.function))
    if path.exists():
        kept_mark, calls = pickle.loads(path.read_bytes())
        if kept_mark == mark:
            return calls
    calls = answer(case, release, folder)
    path.write_bytes(pickle.dumps((mark, calls)))
    return calls


def main(version, folder, output, *words):
    check_origin(rk)
    warnings.simplefilter("ignore")
    for path in sorted(Path(cases.__file__).parent.glob("[a-z]*.py")):
        import_module(f"{cases.__name__}.{path.stem}")
    found = {}
    for case in cases.CASES:
        if not is_selected(case.name, words):
            continue
        if version == TODAY:
            found[case.name] = answer(case, version, Path(folder))
        elif version in case.releases:
            found[case.name] = kept_answer(case, version, Path(folder))
    Path(output).write_bytes(pickle.dumps(found))


if __name__ == "__main__":
    main(*sys.argv[1:])
