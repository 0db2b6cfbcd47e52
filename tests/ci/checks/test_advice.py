"""Advice fits the call."""

import numpy as np

import resamplekit as rk
from tests.helpers import noted

wrap = rk.BootResult.from_replicates


def test_advice_leaves_out_what_is_in_use_or_refused():
    x = [1] * 9 + [0]
    moved = rk.ci.normal(rk.boot(np.mean, x, 999, rng=1), transform="log")
    assert noted(moved, "in range, use BCa.")
    blocks = rk.ci.normal(rk.boot(np.mean, x, 999, rng=1, scheme=rk.schemes.CircularBlock(1)))
    assert noted(blocks, "in range, use transform=.")
    infinite = rk.ci.bca(wrap(500, [*range(900), *[np.inf] * 99], [-1, 0, 1]))
    assert noted(infinite, "unbounded")
    assert not any(noted(infinite, cure) for cure in ("BCa", "rk.refine"))
