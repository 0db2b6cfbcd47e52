"""Running a task to the end: in this thread, or on a pool of threads."""

import threading
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from functools import partial

from resamplekit.engine.ledger import Ledger, Report, Task, work
from resamplekit.result.origin import Settings
from resamplekit.schemes._plan import Plan
from resamplekit.statistic._evaluator import Block, Evaluator


def evaluation(label: str, evaluator: Evaluator, plan: Plan, count: int) -> Task:
    """The task of evaluating the statistic on the first `count` draws of a plan."""
    compute, width = partial(evaluator, plan), evaluator.estimate.size
    return Task(label, compute, count, width, evaluator.batch_size, evaluator.compiled)


def run(task: Task, settings: Settings) -> Block:
    ledger = Ledger(task)
    if task.compiled and task.count > task.batch and (cores := _cores()) > 1:
        _on_threads(task, ledger, cores)
    else:
        while span := ledger.next_span():
            ledger.record(work(task, span))
    return Block(ledger.values, ledger.flags)


def _cores() -> int:
    """The cores open to this process, or ``NUMBA_NUM_THREADS``, which joblib sets in its workers."""
    from numba import config

    return int(vars(config)["NUMBA_NUM_THREADS"])


def _on_threads(task: Task, ledger: Ledger, threads: int) -> None:
    # A new pool for each call: one that is kept would hang after a fork.
    pool, stop = ThreadPoolExecutor(threads), threading.Event()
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
