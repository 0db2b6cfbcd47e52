"""boot_test: inverting intervals, counting draws under a null, and max-T."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

import resamplekit as rk
from tests.helpers import close

pytestmark = pytest.mark.filterwarnings("ignore::resamplekit.ResampleWarning")
rng = np.random.default_rng(0)
X, TRUE = rng.lognormal(size=40), np.arange(40) % 2
NORMAL = rng.normal(size=(60, 3))
NULL = rk.schemes.Parametric(lambda x, g: g.normal(size=x.shape), null=True)
PICKS = {
    "studentized": (rk.stats.mean, X, {}),
    "bca": (rk.stats.mean, rng.lognormal(size=1100), {}),
    "order": (rk.stats.median, X, {}),
    "jeffreys": (rk.stats.mean, X > 2, {}),
    "score": (rk.stats.cliffs_delta, (X[:15], X[15:]), {"paired": False}),
    "percentile": (rk.stats.mean, X, {"scheme": rk.schemes.Bayesian()}),
    "bc": (np.mean, X, {"scheme": rk.schemes.Parametric(lambda x, g: g.exponential(x.mean(), 40))}),
}


def means(x):
    return x.mean(axis=0)


@pytest.mark.parametrize("pick", PICKS)
def test_it_never_disagrees_with_the_interval(pick):
    statistic, data, options = PICKS[pick]
    result = rk.boot(statistic, data, 499, rng=1, **options)
    assert rk.ci.auto(result).methods == (pick,)

    @settings(max_examples=25, deadline=None, derandomize=True)
    @given(
        st.floats(-4, 4), st.floats(0.6, 0.97), st.sampled_from(["two-sided", "less", "greater"])
    )
    def check(z, level, side):
        null = result.t0 + z * result.se
        p = rk.boot_test(result, null, alternative=side).pvalue
        if abs(p - (1 - level)) > 1e-6 and (pick != "score" or abs(null) < 1):
            interval = rk.ci.auto(result, level, alternative=side)
            low, high = interval
            outside = (side != "less" and null < low) or (side != "greater" and null > high)
            assert (p < 1 - level) == outside

    check()


@pytest.mark.parametrize("method", ["percentile", "bca", "normal", "studentized"])
def test_mc_error_is_the_spread_between_seeds(method):
    tests = [
        rk.boot_test(rk.boot(np.mean, X, 499, rng=s), X.mean() - 0.25, method=method)
        for s in range(60)
    ]
    ratio = np.mean([t.mc_error for t in tests]) / np.std([t.pvalue for t in tests])
    assert 0.7 < ratio < 1.4


def test_a_bound_is_marked():
    test = rk.boot_test(rk.boot(means, NORMAL, 999, rng=1), [9, 0, 0], method="percentile")
    assert test._account.bounds == (True, False, False)
    assert "< 0.002" in str(test[0])


def test_only_the_contrasts_of_compare_are_tested():
    result = rk.compare(rk.metrics.roc_auc, TRUE, {"a": X + TRUE, "b": X}, 199, rng=1)
    test = rk.boot_test(result, adjust="max-t")
    assert test.names == ("a - b",)
    close(test.adjusted, test.pvalue, 0)
    close(test.pvalue, rk.ci.p_value(result, 0, "auto")[2:], 0)
    text = rk.report.methods_text(test)
    assert "null value 0 was found by inverting" in text
    assert "199 bootstrap resamples" in text
    assert "95%" not in text
    with pytest.raises(ValueError, match="Pass null="):
        rk.boot_test(result["a"])
    with pytest.raises(ValueError, match="no null distribution"):
        rk.plot.distribution(test)


def test_holm_and_fdr_match_statsmodels():
    from statsmodels.stats.multitest import multipletests

    result = rk.boot(means, NORMAL, 499, rng=1)
    for ours, theirs in (("holm", "holm"), ("fdr", "fdr_bh")):
        test = rk.boot_test(result, 0.2, method="bca", adjust=ours)
        close(test.adjusted, multipletests(test.pvalue, method=theirs)[1])


@pytest.mark.parametrize("rho", [0, 0.7, 1])
def test_max_t_is_the_normal_probability_whatever_the_margins(rho):
    cov = rho + (1 - rho) * np.eye(3)
    z = np.random.default_rng(1).multivariate_normal(np.zeros(3), cov, 19_999)
    result = rk.BootResult.from_replicates([0, 1, 0], np.c_[z[:, 0], np.exp(z[:, 1]), z[:, 2] ** 3])
    test = rk.boot_test(result, [2, 1.2, 0.1], method="percentile", adjust="max-t")
    edge = np.full(3, stats.norm.isf(test.pvalue[0] / 2))
    inside = stats.multivariate_normal(cov=cov, allow_singular=True).cdf(edge, lower_limit=-edge)
    assert test.adjusted[0] == pytest.approx(1 - inside, abs=0.005)


def test_max_t_with_constant_and_undefined_replicates():
    t = np.random.default_rng(1).normal(size=(999, 4))
    t[:, 1], t[::3, 2], t[:, 3] = 0, np.nan, np.nan
    result = rk.BootResult.from_replicates([0, 0, 0, np.nan], t)
    ours, holm = (
        rk.boot_test(result, [2, 0, 1, 0], method="percentile", adjust=a) for a in ("max-t", "holm")
    )
    assert np.isnan(ours.adjusted[3])
    assert ours.adjusted[0] > 2 * ours.pvalue[0]
    assert ((ours.pvalue <= ours.adjusted) & (ours.adjusted <= holm.adjusted))[:3].all()


def test_draws_under_the_null_are_counted(tmp_path):
    result = rk.boot(means, NORMAL + np.array([0.3, 0, 9]), 1999, rng=1, scheme=NULL)
    test = rk.boot_test(result, alternative="greater", adjust="max-t")
    close(test.pvalue, (1 + (result.t >= result.t0).sum(axis=0)) / 2000)
    exact = stats.norm.sf(result.t0 * 60**0.5)
    assert (np.abs(test.pvalue - exact) < 4 * test.mc_error).all()
    assert test.adjusted[0] == pytest.approx(1 - (1 - test.pvalue[0]) ** 2, rel=0.1)
    assert "least that R allows" in test.notes[-1]
    assert rk.report.methods_text(test).endswith("with seed 1.")
    result.save(tmp_path / "null.npz")
    for each in (result, rk.load(tmp_path / "null.npz")):
        close(rk.boot_test(each, alternative="greater").pvalue, test.pvalue, 0)
        assert "bias" not in str(each)
        for interval in (rk.ci.auto, rk.ci.hdi, rk.ci.band, rk.ci.normal, rk.boot_ci):
            with pytest.raises(ValueError, match="boot_test"):
                interval(each)
    with pytest.raises(ValueError, match="alternative="):
        rk.boot_test(result)
    with pytest.raises(ValueError, match="Pass only"):
        rk.boot_test(result, 0, alternative="less")
    with pytest.raises(TypeError, match="True or False"):
        rk.schemes.Parametric(print, null=0)


def test_the_plot_marks_the_observed_value():
    from matplotlib import pyplot

    result = rk.boot(means, NORMAL, 199, rng=1, scheme=NULL)
    for source in (result, rk.boot_test(result, alternative="less")):
        figure = rk.plot.distribution(source)
        close([line.get_xdata()[0] for ax in figure.axes for line in ax.lines], result.t0)
        pyplot.close(figure)
