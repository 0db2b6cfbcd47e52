"""Running a task to the end: in this thread, on a pool of threads, or on workers."""

import threading
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from contextlib import ExitStack
from dataclasses import replace
from functools import cache, partial

import numpy as np

from resamplekit.engine.running.ledger import Ledger, Report, Task, work
from resamplekit.engine.running.progress import progress_bar
from resamplekit.result import Settings
from resamplekit.schemes import Plan
from resamplekit.statistic import Evaluated, Evaluator


def evaluation(label: str, evaluator: Evaluator, plan: Plan, count: int) -> Task:
    """The task of evaluating the statistic on the first `count` draws of a plan."""
    compute = partial(evaluator, plan)
    width = evaluator.estimate.size
    batch = evaluator.batch_for(plan)
    return Task(label, compute, count, width, batch, evaluator.threaded, evaluator.steady)


def complete(task: Task, settings: Settings) -> Evaluated:
    _keep_freed_memory()
    plain = settings.n_jobs in (None, 1) and not settings.progress and not settings.checkpoint
    if (
        plain and task.in_whole_batches and 0 < task.count <= task.batch
    ):  # Over too soon to need accounts.
        block = task.compute(range(task.count))
        return Evaluated(block.values.copy(), block.flags)  # A kernel may reuse its array.
    ledger = Ledger(task)
    with ExitStack() as stack:
        if settings.checkpoint is not None:
            if (
                not task.in_whole_batches
            ):  # A call may turn slow at any time, so look up after each one.
                task = replace(task, batch=1)
            stack.enter_context(settings.checkpoint.tracking(task, ledger))
        if settings.progress is not False:
            stack.enter_context(progress_bar(task.label, ledger, settings.progress))
        _dispatch(task, ledger, settings.n_jobs)
    return Evaluated(ledger.values, ledger.flags)


@cache
def _keep_freed_memory() -> None:
    """Once glibc has freed a large block, it reuses smaller ones instead of mapping them afresh.

    Otherwise page faults on each batch's arrays can double the time.
    """
    np.empty(2**24, np.uint8)


def _dispatch(task: Task, ledger: Ledger, n_jobs: int | None) -> None:
    if n_jobs is None:
        count = _cores() if task.compiled and task.count > task.batch else 1
    elif n_jobs == 1:
        count = 1
    else:
        from resamplekit.engine.running import workers

        count, are_threads = workers.configured(n_jobs, task.compiled)
        if not are_threads:
            workers.on_workers(task, ledger, n_jobs, count)
    if count > 1 and ledger.remaining:
        _on_threads(task, ledger, count)
    while ledger.remaining and (span := ledger.next_span(most=task.batch)):
        ledger.record(work(task, span))


def _cores() -> int:
    """The cores open to this process, or ``NUMBA_NUM_THREADS``, which joblib sets in its workers."""
    from numba import config

    return int(vars(config)["NUMBA_NUM_THREADS"])


def _on_threads(task: Task, ledger: Ledger, threads: int) -> None:
    # A new pool for each call: one that is kept would hang after a fork.
    pool = ThreadPoolExecutor(threads)
    stop = threading.Event()
    running: set[Future[Report]] = set()
    try:
        while ledger.remaining:
            while len(running) <= threads and (span := ledger.next_span(threads)):
                running.add(pool.submit(work, task, span, stop))
            finished, running = wait(running, return_when=FIRST_COMPLETED)
            for future in finished:
                ledger.record(future.result())
    finally:
        stop.set()
        pool.shutdown(wait=not running, cancel_futures=True)
