"""boot_ci(simultaneous=True)."""

import numpy as np
import pytest
from scipy.stats import multivariate_normal, norm

import resamplekit as rk

pytestmark = pytest.mark.filterwarnings("ignore::resamplekit.ResampleWarning")
X = np.random.default_rng(1).normal(size=(200, 4))


def means(x):
    return x.mean(axis=0)


def each_level(result, level=0.95):
    """The level at which a method is asked for its intervals."""
    asked = []

    def spy(result, level):
        asked.append(level)
        return result.t0 - 1, result.t0 + 1

    rk.boot_ci(result, {"spy": spy}, level, simultaneous=True)
    return asked[0]


@pytest.mark.parametrize("shared", [0, 1, 3])
@pytest.mark.parametrize("alternative", ["two-sided", "less"])
def test_the_limits_hold_the_level_of_scipys_multivariate_normal(shared, alternative):
    result = rk.boot(means, X[:, :3] + shared * X[:, 3:], 1999, rng=1)
    found = rk.boot_ci(result, "normal", alternative=alternative, simultaneous=True)["normal"]
    z = (found.high - result.t0 + result.bias) / result.se
    lower = -z if alternative == "two-sided" else np.full(3, -40)
    held = multivariate_normal.cdf(z, cov=np.corrcoef(result.t.T), lower_limit=lower)
    assert held == pytest.approx(0.95, abs=0.005)  # Three standard errors of the simulation.


def test_each_method_is_its_own_interval_at_the_raised_level():
    result = rk.boot(means, X, 999, rng=1)
    table = rk.boot_ci(result, level=[0.9, 0.95], simultaneous=True)
    assert [i.method for i in table] == ["percentile", "bca"] * 2
    for level in (0.9, 0.95):
        assert np.array_equal(table["bca", level], rk.ci.bca(result, each_level(result, level)))
    assert "95% simultaneous BCa" in repr(table)
    assert "95% simultaneous CI" in f"{table['bca', 0.95]}"
    assert "95% simultaneous confidence intervals" in rk.report.methods_text(table)


def test_one_output_copies_and_constants_cost_nothing():
    assert each_level(rk.boot(np.mean, X[:, 0], 199, rng=1)) == 0.95
    assert each_level(rk.boot(lambda x: [x.mean(), 1, np.nan], X[:, 0], 199, rng=1)) == 0.95
    copies = rk.boot(lambda x: [x.mean(), np.exp(x.mean()), -x.mean()], X[:, 0], 199, rng=1)
    assert each_level(copies) == pytest.approx(0.95, abs=0.005)


def test_few_or_lost_replicates_keep_the_level_near_sidaks():
    def gappy(x):
        return np.where(x[0] > 1.5, np.nan, x.mean(axis=0))

    for result in rk.boot(means, X, 49, rng=1), rk.boot(gappy, X, 499, rng=1):
        assert norm.isf((1 - each_level(result)) / 2) == pytest.approx(
            norm.isf((1 - 0.95**0.25) / 2), abs=0.05
        )


def test_too_few_replicates_warn_and_bad_flags_raise():
    result = rk.boot(means, X, 49, rng=1)
    with pytest.warns(rk.ResampleWarning, match="needs R of at least"):
        rk.boot_ci(result, "percentile", simultaneous=True)
    with pytest.raises(ValueError, match="simultaneous must be"):
        rk.boot_ci(result, simultaneous="yes")


@pytest.mark.parametrize(
    "scheme", [rk.schemes.Survey(), rk.schemes.Subsample(40), rk.schemes.Bayesian()]
)
def test_other_designs_widen_their_own_methods(scheme):
    result = rk.boot(rk.stats.mean, X[:, 0], 499, by=np.arange(200) % 3, scheme=scheme, rng=1)
    plain = rk.boot_ci(result)
    for joint in rk.boot_ci(result, simultaneous=True):
        assert (joint.low < plain[joint.method].low).all()
        assert (joint.high > plain[joint.method].high).all()
    assert rk.ci.ranks(result).high.tolist() == [3, 3, 3]
