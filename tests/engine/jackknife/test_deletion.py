import numpy as np
import pytest
from scipy import stats

import resamplekit as rk
from tests.helpers import X5, close, lognormal, noted, plain


def test_textbook_values():
    x = lognormal(30)
    close(rk.jackknife(np.mean, x).se, stats.sem(x))
    variance = rk.jackknife(plain(np.var), x)
    close(variance.t0 - variance.bias, x.var(ddof=1))
    two = rk.jackknife(lambda x, y: x.mean() - y.mean(), (x, X5), paired=False)
    close(two.se, np.hypot(stats.sem(x), stats.sem(X5)))


def test_the_jackknife_runs_once_and_only_when_needed():
    calls = []
    result = rk.boot(lambda x: calls.append(len(x)) or [x.mean(), x.std()], X5, R=99, rng=1)
    rk.ci.percentile(result)
    assert calls.count(4) == 0
    rk.ci.bca(result), rk.ci.bca(result[0]), rk.ci.bca(result.map(np.sum)), rk.influence(result)
    assert calls.count(4) == 5


@pytest.mark.parametrize("strata", [None, np.arange(10_000) % 1000 == 999])
def test_the_grouped_jackknife_is_not_misled_by_sorted_rows(strata):
    x = np.sort(lognormal(10_000))
    full, grouped = (
        rk.ci.bca(rk.boot(statistic, x, R=99, rng=1, strata=strata))
        for statistic in (np.mean, plain(np.mean))
    )
    assert noted(grouped, "random groups")
    assert not noted(full, "random groups")
    assert grouped.acceleration == pytest.approx(full.acceleration, rel=0.2)


def test_influence_gives_every_row_even_where_bca_would_group():
    x = lognormal(5001)
    close(rk.influence(rk.boot(plain(np.mean), x, R=2)), x - x.mean(), 1e-9)


def test_refusals():
    with pytest.raises(ValueError, match="at least 30 finite replicates"):
        rk.influence(rk.boot(np.mean, lognormal(30), R=20), "regression")
    with pytest.raises(MemoryError, match="jackknife"):
        rk.influence(rk.boot(np.mean, lognormal(10**6), R=2), "regression")
    with pytest.raises(ValueError, match="row weights"):
        rk.influence(rk.boot(lambda x: x.mean(), X5, R=2), "infinitesimal")
