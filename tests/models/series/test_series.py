import pickle

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from statsmodels.tsa.api import ARIMA, SARIMAX, VAR, AutoReg

import resamplekit as rk
from resamplekit.models import boot_model
from resamplekit.models._refitting.family import read_fit
from resamplekit.models._series import kernels
from tests.helpers import close, fixture, noted
from tests.models.series.examples import BOTH, FITS, GAPS, LEVELS, Y, autoregressive

pytestmark = pytest.mark.filterwarnings("ignore")
strict = pytest.mark.filterwarnings("error::resamplekit.ResampleWarning")


@pytest.mark.parametrize("name", FITS)
def test_its_own_residuals_rebuild_the_observed_series(name):
    fit = FITS[name]()
    family, columns = read_fit(fit)
    rebuilt = family.rebuilder(columns)(family.residuals[np.newaxis])[0]
    close(rebuilt, np.squeeze(fit.model.endog), 1e-8)


@pytest.mark.parametrize("name", FITS)
def test_the_estimate_is_the_fits_and_a_statistic_sees_the_same_refits(name):
    fit = FITS[name]()
    result = boot_model(fit, 2, rng=1)
    close(result.t0, np.ravel(fit.params), 1e-8)
    own = boot_model(fit, 2, statistic=lambda refit: refit.params, rng=1)
    close(own.t.reshape(2, -1), result.t, 1e-8)
    close(np.ravel(own.t0), result.t0, 1e-8)
    assert not noted(rk.ci.percentile(own), "for the fit, but")
    if not isinstance(fit.params, np.ndarray):
        assert own.names == result.names


@pytest.mark.parametrize("method", ["residuals", "wild", "parametric"])
def test_plain_replicates_are_statsmodels_fits_of_the_rebuilt_series(method):
    options = {"method": method, "bias_correction": False, "rng": 1}
    single, several = (boot_model(FITS[name](), 3, **options) for name in ("AR", "VAR"))
    close(single.t[2], AutoReg(single.sample(2), 2).fit().params)
    close(several.t[2], VAR(several.sample(2)).fit(2).params.ravel())
    close(several.sample(2)[:2], BOTH[:2])


def shocks_behind(series, fit):
    return (
        series[2:] - np.column_stack([np.ones(78), series[1:-1], series[:-2]]) @ fit.params.values
    )


def test_the_shocks_of_one_time_stay_together():
    fit = FITS["VAR"]()
    centred = (fit.resid - fit.resid.mean()).to_numpy() * np.sqrt(fit.nobs / fit.df_resid)
    sample = lambda method: boot_model(fit, 1, method, bias_correction=False, rng=1).sample(0)
    drawn = shocks_behind(sample("residuals"), fit)
    assert np.abs(drawn[:, np.newaxis] - centred).max(axis=2).min(axis=1).max() < 1e-9
    signs = shocks_behind(sample("wild"), fit) / centred
    close(signs, np.sign(signs[:, [0, 0]]), 1e-6)


def test_gaps_stay_gaps():
    np.testing.assert_array_equal(
        np.isnan(boot_model(FITS["ARMA with gaps"](), 1).sample(0)), GAPS.isna()
    )


def test_it_agrees_with_tsboot_within_monte_carlo_error():
    case = fixture("prediction")
    result = boot_model(
        AutoReg(np.array(case["lynx"]), 2).fit(), 20_000, bias_correction=False, rng=1
    )
    close(result.t0, case["coefficients"])
    assert (np.abs(result.t.mean(axis=0) - case["mean"]) < 4 * result.se / 100).all()
    np.testing.assert_allclose(result.se, case["se"], rtol=0.03)


@pytest.mark.parametrize("method", ["residuals", "wild", "parametric"])
def test_large_normal_samples_give_statsmodels_standard_errors(method):
    y = autoregressive(0.6, 2000)
    fit = VAR(np.column_stack([y, 100 * (y + autoregressive(0.2, 2000, seed=1))])).fit(1)
    np.testing.assert_allclose(
        boot_model(fit, 1999, method, rng=1).se, fit.stderr.ravel(), rtol=0.1
    )


def test_the_correction_is_kendalls_bias_and_keeps_the_level():
    fit = AutoReg(100 + autoregressive(0.6, 100), 1).fit()
    const, phi = boot_model(fit, 4999, rng=1).t.T
    assert phi.mean() - fit.params[1] == pytest.approx((1 + 3 * fit.params[1]) / 100, abs=0.008)
    assert np.median(const / (1 - phi)) == pytest.approx(fit.model.endog.mean(), abs=0.1)


def test_a_correction_never_makes_a_refit_explosive():
    fit = AutoReg(autoregressive(0.97, 50), 1).fit()
    result = boot_model(fit, 999, rng=1)
    plain = np.array([AutoReg(result.sample(r), 1).fit().params[1] for r in range(200)])
    corrected = result.t[:200, 1]
    assert (corrected[plain < 1] < 1).all()
    assert (corrected[plain < 1] > 0.999).any()
    close(corrected[plain >= 1], plain[plain >= 1])


@given(st.integers(0, 10**6), st.integers(1, 3), st.sampled_from([[1], [1, 2], [1, 4], [2, 3, 5]]))
def test_stationarity_is_told_as_eigenvalues_tell_it(seed, size, lags):
    shape = (20, len(lags) * size, size)
    for own in np.random.default_rng(seed).normal(0, 0.8 / np.sqrt(shape[1]), shape):
        companion = np.eye(lags[-1] * size, k=-size)
        for i, lag in enumerate(lags):
            companion[:size, (lag - 1) * size : lag * size] = own[i * size : (i + 1) * size].T
        radius = np.abs(np.linalg.eigvals(companion)).max()
        assert kernels._is_stationary(np.array(lags), own) == (radius < 1) or abs(radius - 1) < 1e-5


@pytest.mark.parametrize("method", ["normal", "basic", "bc", "bca", "studentized", "union"])
def test_corrected_replicates_refuse_methods_that_centre_on_the_estimate(method):
    with pytest.raises(ValueError, match="bias_correction=False"):
        rk.boot_ci(boot_model(FITS["AR"](), 99, rng=1), method)


@strict
@pytest.mark.parametrize("name", ["AR", "VAR"])
def test_later_work(name, tmp_path):
    fit = FITS[name]()
    result = boot_model(fit, 399, rng=1)
    assert set(rk.ci.auto(result).methods) == {"percentile"}
    close(rk.extend(boot_model(fit, 99, rng=1), 300).t, result.t, 0)
    close(boot_model(fit, 399, rng=1, n_jobs=2, checkpoint=tmp_path / "c").t, result.t, 0)
    close(rk.extend(pickle.loads(pickle.dumps(result)), 1).t[:399], result.t, 0)
    result.save(tmp_path / "r")
    assert [each.method for each in rk.boot_ci(rk.load(tmp_path / "r"))] == ["percentile"]
    assert "Kilian, L." in rk.report.methods_text([rk.ci.auto(result)])
    plain = boot_model(fit, 399, bias_correction=False, rng=1)
    assert set(rk.ci.auto(plain).methods) == {"union"}
    with pytest.raises(ValueError, match="share those errors"):
        rk.combine({"a": result, "b": plain})


def test_arima_runs_on_workers():
    fit = FITS["ARIMA with drift"]()
    close(boot_model(fit, 4, rng=1, n_jobs=2).t, boot_model(fit, 4, rng=1).t, 0)


@strict
@pytest.mark.usefixtures("figures")
def test_impulse_responses_select_by_axis_and_are_drawn_without_a_warning():
    result = boot_model(FITS["VAR"](), 99, statistic=lambda r: r.irf(4).orth_irfs, rng=1)
    close(result[:, 1, 0].t, result.t[:, :, 1, 0])
    assert result[1:, :, 0].t0.shape == (4, 2)
    close(result[3].t0, result.t0[3])
    interval = rk.ci.auto(result)
    close(interval[:, 1, 0].low, interval.low[:, 1, 0])
    assert tuple(interval[0, 0, 1]) == (0, 0)
    assert rk.ci.auto(result[:, 0, 1].map(np.cumsum)).low[0] == 0
    close(rk.extend(result[1:, :, 0], 1).t[:99], result.t[:, 1:, :, 0])
    labels = [axes.get_ylabel() for axes in rk.plot.band(result).axes]
    assert labels[2] == "Response of costs to sales"
    assert rk.plot.band(result[:, 1, 0]).axes[0].get_xlabel() == "Horizon"
    with pytest.raises(KeyError, match="shape"):
        result[0, 2, 0]


def test_the_wild_bootstrap_warns_of_orthogonalized_responses_only():
    run = lambda statistic: boot_model(FITS["VAR"](), 9, "wild", statistic=statistic)
    with pytest.warns(rk.ResampleWarning, match="keeps the size of each shock"):
        run(lambda r: r.orth_ma_rep(4))
    assert not any(note.serious for note in run(lambda r: r.ma_rep(4))._run.notes)


WALK = np.random.default_rng(0).normal(size=(200, 2)).cumsum(axis=0)
SEASONAL = autoregressive(0.3, 120) + np.tile([3, 0, 0, -3], 30)


@pytest.mark.parametrize(
    ("fit", "message"),
    [
        (lambda: AutoReg(WALK[:, 0], 1).fit(), "unit root"),
        (lambda: AutoReg(1.03 ** np.arange(200) + WALK[:, 0], 2).fit(), "unit root"),
        (lambda: VAR(WALK).fit(2), "unit root"),
        (lambda: ARIMA(WALK[:, 0], order=(1, 0, 0)).fit(), "unit root"),
        (lambda: AutoReg(SEASONAL, 1).fit(), "residuals of y are correlated"),
        (lambda: AutoReg(Y[:30], 8).fit(), "follows the noise"),
    ],
)
def test_a_poor_stand_in_warns(fit, message):
    with pytest.warns(rk.ResampleWarning, match=message):
        boot_model(fit(), 2)


@strict
@pytest.mark.parametrize(
    "fit",
    [
        lambda: AutoReg(autoregressive(0.5, 30), 1).fit(),
        lambda: AutoReg(autoregressive(0.9, 400), 1).fit(),
        lambda: AutoReg(autoregressive(0.3, 120), 12).fit(),
        lambda: AutoReg(SEASONAL, 1, seasonal=True, period=4).fit(),
        lambda: AutoReg(LEVELS.diff(), 1, missing="drop").fit(),
        lambda: ARIMA(WALK[:, 0], order=(1, 1, 0)).fit(),
    ],
)
def test_a_sound_one_does_not(fit):
    assert boot_model(fit(), 2, rng=1).n_failed == 0


@pytest.mark.parametrize(
    ("fit", "options", "message"),
    [
        (FITS["AR"], {"method": "cases"}, "break the order"),
        (FITS["VAR"], {"clusters": np.arange(80) // 4, "method": "wild"}, "break the order"),
        (FITS["ARMA"], {"strata": np.arange(80) % 2}, "strata= and scheme="),
        (FITS["ARMA"], {"bias_correction": True}, "for AutoReg and VAR"),
        (lambda: AutoReg(GAPS, 1, missing="drop").fit(), {}, "closed up 2 missing"),
        (lambda: AutoReg(Y, 1).fit().apply(pd.Series(WALK[:, 0])), {}, "does not give this fit"),
        (lambda: FITS["ARMA"]().apply(WALK[:, 0]), {}, "does not give this fit"),
        (lambda: ARIMA(Y, order=(1, 0, 1)).fit_constrained({"ma.L1": 0.1}), {}, "ma.L1 fixed"),
        (lambda: ARIMA(Y, order=(1, 0, 0)).fit(low_memory=True), {}, "low_memory"),
        (
            lambda: SARIMAX(LEVELS, order=(1, 1, 0), simple_differencing=True).fit(disp=False),
            {},
            "simple_differencing",
        ),
    ],
)
def test_refusals_name_the_cause(fit, options, message):
    with pytest.raises(ValueError, match=message):
        boot_model(fit(), 2, **options)


@pytest.mark.parametrize("method", ["residuals", "wild", "parametric"])
def test_refits_of_a_var_have_the_fits_own_shock_variance(method):
    fit = VAR(BOTH).fit(6)  # Its residuals' variance is 18% lower.
    result = rk.models.boot_model(
        fit, 150, method=method, statistic=lambda refit: np.diag(refit.sigma_u), rng=1
    )
    assert result.t.mean(axis=0) == pytest.approx(result.t0, rel=0.06)


def test_impulse_responses_are_named_in_percent_too():
    result = rk.models.boot_model(
        VAR(BOTH).fit(1), 5, statistic=lambda refit: 100 * refit.orth_ma_rep(3), rng=1
    )
    assert result[2, 1, 0].names == ("Response of costs to sales[2]",)
    close(result["Response of costs to sales"].t0, result.t0[:, 1, 0])
