import json
import pickle
from unittest.mock import Mock

import numpy as np
import pandas as pd
import pytest

import resamplekit as rk
from tests.helpers import FIXTURES, X5, close, lognormal, noted

X = lognormal(24)
FRAME = pd.DataFrame({"x": X, "g": np.arange(24) % 2, "id": np.arange(24) // 2})
RUNS = {
    "kernel": (np.mean, X, {"rng": 2**80, "sample_weight": X + 1}),
    "matrix": (rk.metrics.confusion_matrix, (X > 1, X > 0.8), {"kwargs": {"normalize": "all"}}),
    "R's": (lambda d, i: d.x[i].mean(), FRAME, {"rng": rk.RSeed(3), "stype": "i", "strata": "g"}),
    "samples": (lambda a, b: {"é": a.mean() - b.mean()}, (X, X5), {"paired": False}),
    "clusters": (lambda d: d.groupby("id").x.mean().max(), FRAME, {"clusters": "id"}),
}


@pytest.mark.parametrize("run", RUNS)
def test_a_round_trip_keeps_everything(tmp_path, run):
    statistic, data, options = RUNS[run]
    result = rk.boot(statistic, data, 99, **options)
    result.save(path := tmp_path / "result")
    rk.load(path).save(path)
    reattached = rk.load(path, statistic, data)
    for other in (rk.load(path), reattached, pickle.loads(pickle.dumps(result))):
        assert (other.seed, repr(other)) == (result.seed, repr(result))
        assert not other.t.flags.writeable
        close(np.hstack(other.indices(5)), np.hstack(result.indices(5)))
        for convention in ("standard", "r"):
            theirs, ours = (rk.boot_ci(r, convention=convention) for r in (other, result))
            pd.testing.assert_frame_equal(theirs.to_frame(), ours.to_frame())
            assert theirs.notes == ours.notes
    if run != "R's":
        close(
            rk.extend(reattached, 20).t,
            rk.boot(statistic, data, 119, **options | {"rng": result.seed}).t,
        )


def test_derived_results(tmp_path):
    both = {"mean": np.mean, "sd": np.std}
    short, long = (rk.boot(both, X, R, rng=1) for R in (50, 80))
    close(rk.extend(short.map(np.prod), 30).t, long.t.prod(axis=1))
    short["sd"].save(tmp_path / "sd")
    close(rk.extend(rk.load(tmp_path / "sd", both, X), 30).t, long["sd"].t)
    rk.BootResult.from_replicates(1.0, X, influence=X5 - 4).save(tmp_path / "given")
    close(rk.ci.bca(rk.load(tmp_path / "given")).acceleration, 0.0848528, 1e-7)


def test_extending_adds_up_the_counts_in_notes():
    result = rk.extend(rk.boot(rk.metrics.roc_auc, ([1, 1] + [0] * 8, range(10)), 100, rng=1), 100)
    assert noted(rk.ci.percentile(result), f"{result.n_failed} resamples held one class")
    with pytest.raises(ValueError, match="cannot be extended"):
        rk.extend(rk.boot(np.mean, X5, 9, rng=rk.RSeed(1)), 9)


def test_reattaching_checks_what_it_is_given(tmp_path):
    rk.boot(np.mean, X, 20, rng=1).save(path := tmp_path / "result")
    with pytest.raises(ValueError, match="not the data"):
        rk.load(path, np.mean, X[::-1])
    with pytest.raises(ValueError, match="does not give"):
        rk.load(path, np.median, X)
    with pytest.raises(ValueError, match="Reattach"):
        rk.extend(rk.load(path), 5)
    close(rk.load(path, data=X.tolist()).sample(3).mean(), rk.load(path).t[3])


def test_a_failing_jackknife_does_not_cost_the_replicates(tmp_path):
    result = rk.boot(lambda x: x[4], X5, 20)
    with pytest.warns(rk.ResampleWarning, match="no influence values"):
        result.save(tmp_path / "result")
    close(rk.load(tmp_path / "result").t, result.t)


def newer(path):
    arrays = dict(np.load(path))
    header = json.dumps(json.loads(arrays["header"].tobytes()) | {"version": 4}).encode()
    np.savez(path, **arrays | {"header": np.frombuffer(header, np.uint8)})


@pytest.mark.parametrize(
    ("spoil", "text"),
    [
        (lambda path: path.write_bytes(path.read_bytes()[:-40]), "truncated"),
        (lambda path: path.write_bytes(path.read_bytes().replace(b"NUMPY", b"NUMBY")), "damaged"),
        (lambda path: path.write_text("my,thesis\n"), "not a resamplekit"),
        (lambda path: path.write_bytes(pickle.dumps(1)), "not a resamplekit"),
        (lambda path: np.savez(path, t=X5), "not a resamplekit"),
        (newer, "newer resamplekit"),
    ],
)
def test_bad_files_are_refused_and_kept(tmp_path, spoil, text):
    result = rk.boot(np.mean, X5, 20)
    result.save(path := tmp_path / "result.npz")
    spoil(path)
    before = path.read_bytes()
    for use in (rk.load, result.save, lambda path: rk.boot(np.mean, X5, checkpoint=path)):
        with pytest.raises(ValueError, match=text):
            use(path)
    assert path.read_bytes() == before


def test_a_failed_write_leaves_the_old_file(tmp_path, monkeypatch):
    rk.boot(np.mean, X5, 20).save(path := tmp_path / "result")
    monkeypatch.setattr("os.fsync", Mock(side_effect=OSError("disk full")))
    with pytest.raises(OSError, match="disk full"):
        rk.boot(np.mean, X5, 30).save(path)
    assert rk.load(path).R == 20
    assert list(tmp_path.iterdir()) == [path]


def test_a_version_1_result_opens():
    both = {"mean": np.mean, "sd": np.std}
    fresh = rk.boot(both, X5, 99, rng=7, strata=list("aabbb"))
    for loaded in (
        rk.load(FIXTURES / "version_1/result-v1.npz"),
        rk.load(FIXTURES / "version_1/result-v1.npz", both, X5),
    ):
        assert (loaded.names, loaded.seed) == (("mean", "sd"), 7)
        close(loaded.indices(), fresh.indices())
        close(rk.ci.bca(loaded), rk.ci.bca(fresh))
