import numpy as np
import pandas as pd
import pytest

import resamplekit as rk
from tests.helpers import close, lognormal, plain

A, B = lognormal(15) / 20, lognormal(15, 1) / 20
KINDS = {
    "difference": lambda a, b: a - b,
    "ratio": lambda a, b: a / b,
    "lift": lambda a, b: a / b - 1,
    "odds ratio": lambda a, b: (a / (1 - a)) / (b / (1 - b)),
}


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("paired", [True, False])
@pytest.mark.parametrize("inner", [np.mean, rk.stats.median, plain(np.std)])
def test_it_equals_the_lambda(kind, paired, inner):
    ours, theirs = (
        rk.boot(f, (A, B), 20, paired=paired, rng=1)
        for f in (rk.stats.contrast(inner, kind), lambda a, b: KINDS[kind](inner(a), inner(b)))
    )
    close(ours.t, theirs.t)
    close(rk.influence(ours), rk.influence(theirs), 1e-9)
    close(rk.stats.contrast(inner, kind)(A, B), theirs.t0)


def test_columns_weights_and_keywords_reach_the_statistic():
    first, second = pd.DataFrame({"x": A, "y": B}), np.column_stack([B, A + 1])[:9]
    result = rk.boot(rk.stats.contrast(rk.stats.ratio), (first, second), 9, paired=False)
    close(result.t0, A.mean() / B.mean() - B[:9].mean() / (A[:9].mean() + 1))
    weighted = rk.boot(rk.stats.contrast(np.mean), (A, B), 9, paired=False, sample_weight=(B, A))
    close(weighted.t0, np.average(A, weights=B) - np.average(B, weights=A))
    q = {"q": [0.25, 0.5]}
    quartiles = rk.boot(rk.stats.contrast(rk.stats.quantile), (A, B), 9, paired=False, kwargs=q)
    assert quartiles.names == ("25%", "50%")
    close(quartiles.t0, np.quantile(A, **q) - np.quantile(B, **q))


def test_odds_need_proportions():
    with pytest.raises(ValueError, match="needs proportions"):
        rk.boot(rk.stats.contrast(np.mean, "odds ratio"), (A + 1, B), paired=False)
