from dataclasses import dataclass

import numpy as np
import pytest

import resamplekit as rk
from tests.helpers import X5, close, plain


@dataclass(frozen=True)
class Own(rk.schemes.Scheme):
    change: object

    def draw(self, design, stream, replicates):
        return self.change(stream.integers(replicates, design.n, 3))


def test_a_users_scheme_serves_kernels_and_plain_calls_alike():
    fast, slow = (rk.boot(f, X5, 20, rng=1, scheme=Own(np.sort)) for f in (np.std, plain(np.std)))
    close(fast.t, slow.t)


@pytest.mark.parametrize(
    "change", [lambda d: d[:1], lambda d: d > 1, lambda d: d - 9, lambda d: d + 9]
)
def test_unsound_draws_are_refused(change):
    with pytest.raises(ValueError, match="integers from 0 to 4"):
        rk.boot(plain(np.mean), X5, 20, rng=1, scheme=Own(change))


def test_a_check_may_return_nothing():
    class Checked(Own):
        def check(self, design):
            assert design.n == 5

    assert rk.boot(np.mean, X5, 20, scheme=Checked(np.sort)).R == 20
