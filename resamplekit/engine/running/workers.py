"""Running a task in other processes, through joblib."""

import pickle
import traceback
import uuid
import warnings
from asyncio import CancelledError
from collections.abc import Generator, Iterator
from contextlib import closing, suppress
from itertools import islice
from typing import Any

import cloudpickle
import numpy as np
from joblib import Parallel, delayed
from joblib.parallel import get_active_backend

from resamplekit._types import Array
from resamplekit.engine.running.ledger import Ledger, Report, Task, work
from resamplekit.recorder import Raised, recording

_ATTEMPTS = 3  # In a row, without progress.


class _TaskFailed(Exception):
    """The task itself raised in a worker. The arguments are the span and the traceback."""


def configured(n_jobs: int, prefer_threads: bool) -> tuple[int, bool]:
    """How many workers the backend in force gives, and whether they are threads of this process."""
    backend, _ = get_active_backend(prefer="threads" if prefer_threads else None)
    count = backend.effective_n_jobs(n_jobs)
    return count, count == 1 or bool(getattr(backend, "uses_threads", False))


def on_workers(task: Task, ledger: Ledger, n_jobs: int, count: int) -> None:
    # As an array, the task travels once: loky maps it from a file, and Dask scatters it.
    parcel = np.frombuffer(_pickled(task), np.uint8)
    token = uuid.uuid4().hex  # By which a worker knows the task that it has unpacked.
    seen: set[Raised] = set()
    failures = 0
    while ledger.remaining:
        before = ledger.remaining
        spans = iter(lambda: ledger.next_span(count), None)
        calls = (delayed(_work_in_worker)(token, parcel, span) for span in spans)
        streams = get_active_backend()[0].supports_return_generator
        outcomes = _outcomes(calls, n_jobs) if streams else _in_rounds(calls, n_jobs, count)
        with closing(outcomes):
            for outcome in outcomes:
                if isinstance(outcome, _TaskFailed):
                    _fail_here(task, *outcome.args)
                elif isinstance(outcome, BaseException):  # A worker was lost, with its spans.
                    failures = 1 if ledger.remaining < before else failures + 1
                    if failures == _ATTEMPTS:
                        raise outcome
                else:
                    report, raised = outcome
                    ledger.record(report)
                    _warn_again(raised, seen)
        ledger.reopen()


def _pickled(task: Task) -> bytes:
    try:
        return cloudpickle.dumps(task)
    except Exception as error:
        error.add_note(
            "With n_jobs, the statistic and the data must pickle. Drop n_jobs otherwise."
        )
        raise


def _outcomes(calls: Iterator[Any], n_jobs: int) -> Generator[Any, None, None]:
    """What the calls return, in any order, and then the backend's own exception, if any."""
    parallel = Parallel(n_jobs, return_as="generator_unordered", batch_size=1, max_nbytes="64K")
    try:
        outputs = parallel(calls)
        for output in outputs:
            try:
                yield output
            except GeneratorExit:  # Closing it would make joblib warn of unused results.
                with suppress(InterruptedError):
                    outputs.throw(InterruptedError())
                return
    except (Exception, CancelledError) as error:
        yield error


def _in_rounds(calls: Iterator[Any], n_jobs: int, count: int) -> Generator[Any, None, None]:
    """For backends that return nothing until all calls are done, such as "multiprocessing"."""
    with Parallel(n_jobs, batch_size=1, max_nbytes="64K") as parallel:
        while some := list(islice(calls, count)):
            yield from parallel(some)


def _fail_here(task: Task, span: range, remote: str) -> None:
    """Repeat a failed span in this process, so that its exception arrives whole and debuggable."""
    while span:
        finished = sum(len(block.values) for block in work(task, span).blocks)
        span = span[finished:]
    raise RuntimeError(f"The statistic failed in a worker, but not in this process:\n\n{remote}")


def _warn_again(raised: list[Raised], seen: set[Raised]) -> None:
    for warning in raised:
        if warning not in seen:
            seen.add(warning)
            warnings.warn_explicit(*warning)


_unpacked: dict[str, Task] = {}


def _work_in_worker(
    token: str, parcel: Array, span: range
) -> tuple[Report, list[Raised]] | _TaskFailed:
    try:
        task = _unpacked.get(token)
        if task is None:
            _unpacked.clear()
            task = _unpacked[token] = pickle.loads(memoryview(parcel))  # type: ignore[arg-type]
        with recording() as raised:
            return work(task, span), raised
    except Exception:
        return _TaskFailed(span, traceback.format_exc())
