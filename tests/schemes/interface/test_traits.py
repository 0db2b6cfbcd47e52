"""Users' schemes that state what their replicates mean."""

from dataclasses import dataclass

import numpy as np
import pytest
from scipy import stats

import resamplekit as rk
from resamplekit.schemes import Traits
from tests.helpers import close, lognormal, noted, plain

X = lognormal(40)


@dataclass(frozen=True)
class Rows(rk.schemes.Scheme):
    m: int
    stated: Traits

    def draw(self, design, stream, replicates):
        return stream.integers(replicates, design.n, self.m)

    def traits(self, design):
        return self.stated


@dataclass(frozen=True)
class DeleteOne(rk.schemes.Scheme):
    centre: str = "mean"
    yields = "weights"

    def draw(self, design, stream, replicates):
        return 1 - np.eye(design.n)[replicates]

    def traits(self, design):
        n, flags = design.n, {"shows_bias": False, "shows_shape": False}
        factors = np.full(n, (n - 1) / n)
        return Traits(variance_factor=factors, centre=self.centre, df=n - 1, R=n, **flags)


def test_m_out_of_n_is_scaled_after_a_map_and_after_loading(tmp_path):
    result = rk.boot(np.mean, X, 999, rng=1, scheme=Rows(10, Traits(scale=0.5, citation="A 1999")))
    close(result.se, result.t.std(ddof=1) / 2)
    close(rk.ci.basic(result), result.t0 - (np.sort(result.t)[[974, 24]] - result.t0) / 2)
    close(np.log(rk.ci.basic(result, transform="log")), rk.ci.basic(result.map(np.log)))
    result.save(tmp_path / "result")
    table = rk.boot_ci(rk.load(tmp_path / "result"))
    assert [interval.method for interval in table] == ["normal", "basic"]
    close(table["normal"], rk.ci.normal(result))
    assert "(A 1999)" in rk.report.methods_text(table)
    with pytest.raises(ValueError, match="another size. Use one of: normal, basic"):
        rk.ci.percentile(result)


def test_a_smaller_sample_with_no_scale_is_noted():
    doubt = lambda m: noted(
        rk.ci.basic(rk.boot(np.mean, X, 99, scheme=Rows(m, Traits()))), "scale="
    )
    assert doubt(10)
    assert not doubt(40)


def test_jackknife_weights_give_students_interval(tmp_path):
    rk.boot(rk.stats.mean, X, 40, scheme=DeleteOne()).save(tmp_path / "result")
    result = rk.load(tmp_path / "result")
    close(result.se, stats.sem(X))
    (interval,) = rk.boot_ci(result)
    close(interval, stats.ttest_1samp(X, 0).confidence_interval())
    close(rk.ci.p_value(result, 1, "normal"), stats.ttest_1samp(X, 1).pvalue, 1e-8)
    assert interval.mc_error == (0, 0)
    assert "bias" not in repr(result)


def test_the_variance_may_be_centred_on_the_estimate():
    result = rk.boot(
        {"sd": rk.stats.std, "mean": rk.stats.mean}, X, 40, scheme=DeleteOne("estimate")
    )
    deviations = result.t - result.t0
    close(result.cov, 39 / 40 * deviations.T @ deviations)
    close(result.se**2, np.diag(result.cov))


def test_a_fixed_number_of_replicates_is_kept():
    with pytest.raises(ValueError, match="has 40 replicates"):
        rk.boot(rk.stats.mean, X, 41, scheme=DeleteOne())
    with pytest.raises(ValueError, match="no more"):
        rk.extend(rk.boot(rk.stats.mean, X, 40, scheme=DeleteOne()), 1)


@pytest.mark.parametrize("method", ["bca", "studentized", "calibrated"])
def test_an_exchangeable_scheme_gets_the_jackknife_and_inner_resamples(method):
    own = rk.boot(plain(np.mean), X, 50, rng=1, scheme=Rows(40, Traits(exchangeable=True)))
    close(
        rk.boot_ci(own, method)[method], rk.boot_ci(rk.boot(np.mean, X, 50, rng=1), method)[method]
    )


def test_draws_under_a_null_have_no_interval():
    with pytest.raises(ValueError, match="under a null"):
        rk.boot_ci(rk.boot(np.mean, X, 50, scheme=Rows(40, Traits(target="null"))))


def test_the_older_attributes_can_still_be_read():
    assert "bca" in rk.schemes.Ordinary().intervals
    assert "bca" not in rk.schemes.Scheme.intervals
    assert rk.schemes.Bayesian.intervals == ("percentile", "hdi")


def test_a_scaled_covariance_uses_the_replicates_that_each_pair_shares():
    statistics = {
        "mean": lambda x: x.mean() if x.mean() < 1.5 * X.mean() else np.nan,
        "max": lambda x: x.max() if x.mean() > 0.8 * X.mean() else np.nan,
    }
    result = rk.boot(statistics, X, 99, rng=1, scheme=Rows(10, Traits(scale=0.5)))
    shared = result.t[~np.isnan(result.t).any(axis=1)]
    assert np.isnan(result.t).any(axis=0).all()
    close(result.cov[0, 1], np.cov(shared.T)[0, 1] / 4)


def test_a_variance_factor_is_centred_on_the_mean_and_keeps_the_bias():
    scheme = Rows(40, Traits(variance_factor=0.03))
    result = rk.boot({"sd": rk.stats.std, "max": np.max}, X, 50, rng=1, scheme=scheme)
    deviations = result.t - result.t.mean(axis=0)
    close(result.bias, result.t.mean(axis=0) - result.t0)
    close(result.cov, 0.03 * deviations.T @ deviations)
    close(result.se**2, 0.03 * (deviations**2).sum(axis=0))
