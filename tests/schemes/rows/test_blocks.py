import numpy as np
import pytest
import statsmodels.api as sm
from hypothesis import given
from hypothesis import strategies as st

import resamplekit as rk
from resamplekit.schemes import CircularBlock, MovingBlock, Stationary
from tests.helpers import close, fixture, lognormal, plain

KINDS = [MovingBlock, CircularBlock, Stationary]
NILE = sm.datasets.nile.load_pandas().data["volume"].to_numpy()


@pytest.mark.parametrize("kind", KINDS)
def test_it_agrees_with_tsboot(kind):
    both = lambda x: (x.mean(), np.corrcoef(x[1:], x[:-1])[0, 1])
    result, r = (
        rk.boot(both, NILE, 5000, rng=1, scheme=kind(8)),
        fixture("designs")["blocks"][kind.__name__],
    )
    error = result.se * np.sqrt(1 / 5000 + 1 / 20000)
    assert (np.abs(result.t.mean(axis=0) - r["mean"]) < 3.5 * error).all()
    assert (np.abs(result.se - r["se"]) < 3.5 * error / np.sqrt(2)).all()


@given(st.sampled_from([MovingBlock, CircularBlock]), st.integers(2, 30), st.data())
def test_fixed_blocks_are_runs_from_every_allowed_start(kind, n, data):
    length = data.draw(st.integers(1, n))
    rows = rk.boot(np.mean, np.arange(n), 600, rng=1, scheme=kind(length)).indices()
    within = np.arange(1, n) % length > 0
    assert (np.diff(rows)[:, within] % n == 1).all()
    assert set(rows[:, ::length].ravel()) == set(
        range(n if kind is CircularBlock else n - length + 1)
    )


def test_stationary_blocks_have_their_mean_length():
    rows = rk.boot(np.mean, np.arange(1000), 500, rng=1, scheme=Stationary(4.5)).indices()
    assert (np.diff(rows) % 1000 != 1).mean() == pytest.approx(0.999 / 4.5, rel=0.01)


@pytest.mark.parametrize("kind", KINDS)
def test_kernels_longer_runs_and_files_all_agree(kind, tmp_path):
    x = lognormal(70)
    fast = rk.boot(np.median, x, 50, rng=1, scheme=kind(3))
    close(fast.t, rk.boot(plain(np.median), x, 80, rng=1, scheme=kind(3)).t[:50])
    fast.save(tmp_path / "f")
    assert (rk.load(tmp_path / "f").indices() == fast.indices()).all()


@pytest.mark.parametrize(
    ("kind", "first"),
    [
        (MovingBlock, [4, 5, 6, 4, 5, 6, 2, 3, 4, 6]),
        (CircularBlock, [6, 7, 8, 5, 6, 7, 3, 4, 5, 8]),
        (Stationary, [6, 7, 8, 9, 5, 6, 7, 8, 9, 0]),
    ],
)
def test_the_draws_never_change(kind, first):
    assert rk.boot(np.mean, range(10), 2, rng=1, scheme=kind(3)).indices(1).tolist() == first


def test_what_does_not_suit_is_refused():
    result = rk.boot(np.mean, NILE, 99, rng=1, scheme=Stationary(4))
    assert [interval.method for interval in rk.boot_ci(result)] == ["normal", "basic", "percentile"]
    for method in (rk.ci.bca, rk.ci.calibrated, rk.ci.abc):
        with pytest.raises(ValueError, match=r"not valid for the stationary.*percentile"):
            method(result)
    with pytest.raises(ValueError, match="Pass se="):
        rk.ci.studentized(result)
    assert result.t0 in rk.ci.studentized(result, se=np.std)
    for design in ("strata", "clusters"):
        with pytest.raises(ValueError, match="does not take strata"):
            rk.boot(np.mean, NILE, scheme=MovingBlock(4), **{design: np.arange(100) % 2})
    with pytest.raises(ValueError, match="longer than the data"):
        rk.boot(np.mean, NILE, scheme=MovingBlock(101))
    with pytest.raises(ValueError, match="at least 1"):
        CircularBlock(0)
