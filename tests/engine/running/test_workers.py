import os
import time
import warnings
from functools import partial

import joblib
import numpy as np
import pytest
from distributed import Client, LocalCluster
from threadpoolctl import threadpool_info

import resamplekit as rk
from tests.helpers import X5, lognormal


def closure(power):
    return lambda x, rng: (x**power).mean() + rng.normal() / 100


@pytest.mark.parametrize("backend", ["loky", "threading"])
@pytest.mark.parametrize(("statistic", "pass_rng"), [(closure(2), True), (np.median, False)])
def test_workers_change_nothing(backend, statistic, pass_rng):
    run = partial(
        rk.boot,
        statistic,
        lognormal(3000)[: 40 if pass_rng else None],
        400,
        rng=1,
        pass_rng=pass_rng,
    )
    with joblib.parallel_config(backend=backend):
        shared = run(n_jobs=2)
        influence = rk.influence(shared)
    assert (shared.t == run(n_jobs=1).t).all()
    assert (influence == rk.influence(run())).all()


def test_the_jackknife_runs_on_the_workers_too():
    result = rk.boot(lambda x: os.getpid(), X5, R=10, n_jobs=2)
    assert os.getpid() not in result.t
    assert os.getpid() not in rk.jackknife(lambda x: os.getpid(), X5, n_jobs=2).values


def test_data_are_unpacked_once_per_worker(tmp_path):
    class Marker:
        def __reduce__(self):
            return (lambda: (tmp_path / f"{os.getpid()}-{time.time_ns()}").touch()), ()

    statistic = lambda x, marker: time.sleep(0.01) or x.mean()
    rk.boot(statistic, lognormal(200_000), R=100, n_jobs=2, kwargs={"marker": Marker()})
    workers = [path.name.split("-")[0] for path in tmp_path.iterdir()]
    assert 1 <= len(workers) == len(set(workers))


def test_a_workers_warning_reaches_the_caller_once():
    def grumbling(x):
        if x.max() < 10:
            warnings.warn("no ten", FutureWarning, stacklevel=1)
        return x.mean()

    with pytest.warns(FutureWarning, match="no ten") as caught:
        rk.boot(grumbling, X5, R=200, rng=1, n_jobs=2)
    assert len(caught) == 1


def test_an_exception_that_cannot_pickle_arrives_whole():
    class OddError(Exception):
        def __init__(self, a, b):
            super().__init__(a + b)

    def fragile(x):
        if x.max() < 10:
            raise OddError("no ", "ten")
        return x.mean()

    with (
        warnings.catch_warnings(action="error"),
        pytest.raises(OddError, match=r"replicate \d+ \(seed 1"),
    ):
        rk.boot(fragile, X5, R=200, rng=1, n_jobs=2)


def test_blas_threads_are_shared_out():
    threads = lambda x: max((pool["num_threads"] for pool in threadpool_info()), default=1)
    assert rk.boot(threads, X5, R=4, n_jobs=2).t.max() <= max(1, joblib.cpu_count() // 2)


def dying_once(marker):
    """A mean whose process is killed at one point in the middle of the run."""
    caller, calls = os.getpid(), []

    def statistic(x):
        calls.append(time.sleep(0.005))
        if os.getpid() != caller and len(calls) == 40 and not marker.exists():
            marker.touch()
            os.kill(os.getpid(), 9)
        return x.mean()

    return statistic


def test_a_killed_local_worker_loses_nothing(tmp_path):
    x = lognormal(1000)
    result = rk.boot(dying_once(tmp_path / "died"), x, R=200, rng=1, n_jobs=2)
    assert (tmp_path / "died").exists()
    assert (result.t == rk.boot(lambda x: x.mean(), x, R=200, rng=1).t).all()


def test_a_dask_cluster_gives_the_same_replicates_even_if_a_worker_is_killed(tmp_path):
    x = lognormal(50_000)
    expected = rk.boot(lambda x: x.mean(), x, R=300, rng=1).t
    options = {"host": "127.0.0.1", "dashboard_address": None, "threads_per_worker": 1}
    with LocalCluster(n_workers=2, **options) as cluster, Client(cluster) as client:
        with joblib.parallel_config(backend="dask"):
            pids = set(client.run(os.getpid).values())
            assert set(rk.boot(lambda x: os.getpid(), X5, R=20, n_jobs=-1).t) <= pids
            compiled = rk.boot(np.mean, x, R=300, rng=1, n_jobs=-1)
            survived = rk.boot(dying_once(tmp_path / "died"), x, R=300, rng=1, n_jobs=-1)
        assert (tmp_path / "died").exists()
        assert (survived.t == expected).all()
        assert (compiled.t == rk.boot(np.mean, x, R=300, rng=1).t).all()


def test_the_multiprocessing_backend():
    run = lambda n_jobs: rk.boot(lambda x: x.mean(), np.arange(9.0), 50, rng=1, n_jobs=n_jobs)
    with joblib.parallel_config(backend="multiprocessing"):
        assert (run(2).t == run(None).t).all()
