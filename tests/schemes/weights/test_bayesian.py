import numpy as np
import pytest
from scipy import stats

import resamplekit as rk
from tests.helpers import X5, close, lognormal, plain

BAYES = {"scheme": rk.schemes.Bayesian(), "rng": 1}


def test_a_proportion_has_its_beta_posterior():
    result = rk.boot(np.mean, [1] * 3 + [0] * 9, 20000, **BAYES)
    assert stats.kstest(result.t, stats.beta(3, 9).cdf).pvalue > 0.001
    assert [interval.method for interval in rk.boot_ci(result)] == ["percentile"]


def test_weights_are_shared_in_clusters_and_add_up_in_strata():
    strata, clusters = np.arange(24) % 3 > 0, np.arange(24) % 12
    weights = rk.boot(np.mean, lognormal(24), 5, strata=strata, clusters=clusters, **BAYES).sample(
        3
    )[1]
    close(weights[:12], weights[12:])
    close(np.bincount(strata, weights), [8, 16])


@pytest.mark.parametrize("name", ["mean", "var", "median", "correlation", "roc_auc", "f1"])
def test_kernels_agree_with_plain_calls(name):
    statistic, x, z = (
        getattr(rk.stats, name, None) or getattr(rk.metrics, name),
        lognormal(30),
        lognormal(30, 1),
    )
    data = {"correlation": (x, z), "roc_auc": (x > 1, x + z), "f1": (x > 1, x + z > 2)}.get(
        name, (x,)
    )
    fast, slow = (rk.boot(f, data, 20, paired=True, **BAYES) for f in (statistic, plain(statistic)))
    close(fast.t, slow.t)


def test_the_draws_never_change():
    close(rk.boot(np.mean, X5, 2, **BAYES).t, [2.0625589689309796, 3.6320391322940275], 1e-12)


def test_what_does_not_suit_is_refused():
    with pytest.raises(TypeError, match="sample_weight"):
        rk.boot(lambda x: x.mean(), X5, **BAYES)
    with pytest.raises(ValueError, match="Use one of: percentile, hdi"):
        rk.ci.studentized(rk.boot(np.mean, X5, 9, **BAYES))
