import multiprocessing
import os
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np
import pytest

import resamplekit as rk
from resamplekit.engine.running import progress
from tests.helpers import ROOT, X5, lognormal

posix = pytest.mark.skipif(os.name != "posix", reason="needs fork and signals")


def replicates(seed):
    return rk.boot(np.median, lognormal(5000), R=500, rng=seed).t


def test_calls_from_several_threads():
    with ThreadPoolExecutor(4) as pool:
        assert np.array_equal(list(pool.map(replicates, range(8))), list(map(replicates, range(8))))


@posix
@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
def test_a_call_after_a_fork():
    expected, context = replicates(1), multiprocessing.get_context("fork")
    child = context.Process(
        target=lambda: os._exit(int((replicates(1) != expected).any())), daemon=True
    )
    child.start()
    child.join(120)
    assert child.exitcode == 0


@posix
@pytest.mark.parametrize("call", ["np.mean", "lambda x: x.mean()", "lambda x: x.mean(), n_jobs=2"])
def test_ctrl_c_stops_a_run_of_hours(call):
    script = f"""
import signal, numpy as np, resamplekit as rk
signal.signal(signal.SIGINT, signal.default_int_handler)
rk.boot(data=np.arange(10.0**6), R=10**7, progress=True, statistic={call})
"""
    with subprocess.Popen(
        [sys.executable, "-c", script], stderr=subprocess.PIPE, cwd=ROOT
    ) as child:
        try:
            shown = b""
            while shown.count(b"replicates") < 3 and child.poll() is None:  # The bar is moving.
                shown += child.stderr.read1()
            child.send_signal(signal.SIGINT)
            assert b"KeyboardInterrupt" in child.communicate(timeout=60)[1]
        finally:
            child.kill()


def test_progress(capsys, monkeypatch):
    run = lambda **options: rk.ci.bca(rk.boot(lambda x: x.mean(), X5, R=50, **options))
    run(progress=True)
    shown = capsys.readouterr().err
    assert "50/50" in shown
    assert "jackknife" in shown
    monkeypatch.setattr(progress, "_DELAY", 0)
    run()
    assert capsys.readouterr().err == ""  # This is no terminal.
    monkeypatch.setattr(progress, "_watched", lambda: True)
    run(progress=False)
    assert capsys.readouterr().err == ""
    run()
    assert "replicates" in capsys.readouterr().err


def test_what_cannot_fit_is_refused_with_its_size():
    with pytest.raises(MemoryError, match=r"[\d,.]+ GiB"):
        rk.boot(np.mean, X5, R=10**13)
    result = rk.boot(np.mean, np.arange(10**6), R=2)
    huge = replace(result, t=np.zeros(10**7))
    with pytest.raises(MemoryError, match=r"74,505\.8 GiB.*indices\(r\)"):
        huge.indices()
