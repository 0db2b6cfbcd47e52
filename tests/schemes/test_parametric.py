import numpy as np
import pytest
from scipy import stats

import resamplekit as rk
from tests.helpers import X5, close

EXPONENTIAL = rk.schemes.Parametric(lambda x, rng: rng.exponential(x.mean(), len(x)))


def test_a_pivot_gives_the_exact_interval():
    interval = rk.ci.basic(rk.boot(np.mean, X5, 9999, rng=1, scheme=EXPONENTIAL), transform="log")
    exact = 4 / stats.gamma(5, scale=1 / 5).ppf([0.975, 0.025])
    assert (np.abs(np.array(interval) - exact) < 3.5 * np.array(interval.mc_error)).all()


def test_statistics_workers_and_samples_share_the_simulations():
    both = rk.boot({"mean": np.mean, "max": np.max}, X5, 30, rng=1, scheme=EXPONENTIAL, n_jobs=2)
    close(both["max"].t, rk.boot(np.max, X5, 30, rng=1, scheme=EXPONENTIAL).t)
    close(both.t[7, 0], both.sample(7).mean())


def test_independent_samples_are_taken_but_strata_are_not():
    scheme = rk.schemes.Parametric(lambda pair, rng: tuple(rng.normal(size=len(x)) for x in pair))
    result = rk.boot(
        lambda x, y: x.sum() + y.sum(), (X5, X5[:4]), 2000, rng=1, paired=False, scheme=scheme
    )
    assert result.se == pytest.approx(3, rel=0.06)
    with pytest.raises(ValueError, match="into simulate"):
        rk.boot(np.mean, X5, scheme=EXPONENTIAL, strata=list("aabbb"))
