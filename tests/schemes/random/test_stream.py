import hashlib
from collections import Counter

import numpy as np
import pytest
from scipy import stats

import resamplekit as rk
from resamplekit.schemes import Stream
from resamplekit.schemes._random import kernels

MASK = 2**64 - 1


def splitmix(key, counter):
    z = (key + (counter + 1) * 0x9E3779B97F4A7C15) & MASK
    z = ((z ^ z >> 30) * 0xBF58476D1CE4E5B9) & MASK
    z = ((z ^ z >> 27) * 0x94D049BB133111EB) & MASK
    return z ^ z >> 31


def hashed(text):
    return int.from_bytes(hashlib.blake2b(str(text).encode(), digest_size=8).digest(), "little")


def documented_draw(seed, r, position, size):
    """The stream as docs/stream.md specifies it, in Python integers."""
    key = splitmix(hashed(seed), r)
    bits, attempt = splitmix(key, position // 2) >> 32 * (position % 2) & 0xFFFFFFFF, 0
    while bits * size % 2**32 < 2**32 % size:
        bits, attempt = splitmix(splitmix(key ^ MASK, position), attempt) >> 32, attempt + 1
    return bits * size >> 32


def test_generator_gives_the_published_splitmix64_outputs():
    published = [6457827717110365317, 3203168211198807973, 9817491932198370423, 4593380528125082431]
    assert [kernels.word(np.uint64(1234567), np.uint64(i)) for i in range(4)] == published


@pytest.mark.parametrize(("n", "seed", "r"), [(5, 0, 0), (1301, 2**70, 3), (300_001, 1, 1)])
def test_resamples_follow_the_specification(n, seed, r):
    result = rk.boot(np.mean, np.arange(n), R=4, rng=seed)
    expected = [documented_draw(seed, r, j, n) for j in range(n)]  # The last has rejections.
    assert result.indices(r).tolist() == expected
    assert (result.frequencies(r) == np.bincount(expected, minlength=n)).all()


def test_large_data_are_drawn_by_pages_as_specified():
    n = 2**21 + 1000
    result = rk.boot(np.mean, np.zeros(n), R=2, rng=1)
    key, used, expected = hashed(f"{hashed(1)}/pages"), Counter(), []
    for j in range(20_000):
        page, place = divmod(documented_draw(1, 1, j, n), 2**16)
        if page < 32:
            place = (
                splitmix(splitmix(splitmix(key, 1), page), used[page] // 4) >> used[page] % 4 * 16
            )
            used[page] += 1
        expected.append(page * 2**16 + place % 2**16)
    assert result.indices(1)[:20_000].tolist() == expected


def test_large_stratified_data_take_the_same_rows_on_every_path():
    rng = np.random.default_rng(0)
    y = rng.random(2**21 + 1000) < 0.3
    score = (y + rng.normal(size=len(y))).round(3)
    result = rk.boot(rk.metrics.roc_auc, (y, score), R=1, rng=1, strata=y)
    index, counts = result.indices(0), result.frequencies(0)
    assert (y[index] == y).all()
    assert (counts == np.bincount(index, minlength=len(y))).all()
    assert (counts == 0).mean() == pytest.approx(np.exp(-1), abs=0.002)
    pairs = stats.mannwhitneyu(score[index][y], score[index][~y]).statistic
    assert result.t[0] == pytest.approx(pairs / y.sum() / (~y).sum(), rel=1e-12)


def test_range_reduction_is_unbiased_where_a_quarter_of_the_draws_are_rejected():
    high = 3 * 2**29
    draws = Stream.from_seed(1).integers(range(1), high, 30_000)[0]
    assert draws[:200].tolist() == [documented_draw(1, 0, j, high) for j in range(200)]
    assert stats.chisquare(np.bincount(draws % 3)).pvalue > 1e-4


@pytest.mark.parametrize(
    ("options", "r", "expected"),
    [
        ({"rng": 0}, 0, [6, 5, 5, 1, 6, 1, 5, 6]),
        ({"rng": 1}, 0, [3, 0, 5, 2, 3, 6, 3, 6]),
        ({"rng": 1}, 99, [1, 3, 6, 0, 6, 5, 0, 3]),
        ({"rng": np.random.SeedSequence(5)}, 0, [3, 7, 4, 2, 6, 0, 0, 5]),
        ({"rng": 1, "strata": list("babbaaba")}, 0, [2, 4, 0, 3, 7, 4, 2, 7]),
        ({"rng": 1, "clusters": list("ccabbadd")}, 0, [2, 5, 0, 1, 3, 4, 2, 5]),
        (
            {"rng": 1, "clusters": list("ccabbadd"), "strata": list("xxyxxyyy")},
            2,
            [0, 1, 6, 7, 0, 1, 2, 5],
        ),
    ],
)
def test_first_draws_never_change(options, r, expected):
    assert rk.boot(np.mean, np.arange(8), R=100, **options).indices(r).tolist() == expected


def test_neighbouring_seeds_and_replicates_are_unrelated():
    x = np.random.default_rng(0).normal(size=50)
    one, two = (rk.boot(np.mean, x, R=20_000, rng=seed).t for seed in (1, 2))
    for a, b in [(one, two), (one[1:], two[:-1]), (one[:-1], two[1:]), (one[1:], one[:-1])]:
        assert abs(np.corrcoef(a, b)[0, 1]) < 0.03


def test_every_resample_is_equally_likely():
    drawn = rk.boot(np.mean, np.arange(4), R=50_000, rng=1).indices()
    assert stats.chisquare(np.bincount(drawn @ 4 ** np.arange(4))).pvalue > 1e-4


def test_uniforms_are_uniform_and_children_differ():
    stream = Stream.from_seed(1)
    u, v = (s.uniforms(range(100), 100).ravel() for s in (stream, stream.child("other")))
    assert stats.kstest(u, "uniform").pvalue > 1e-4
    assert abs(np.corrcoef(u, v)[0, 1]) < 0.04
