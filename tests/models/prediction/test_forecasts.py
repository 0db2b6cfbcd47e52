import numpy as np
import pandas as pd
import pytest
from statsmodels.tsa.api import ARIMA, VAR, AutoReg

import resamplekit as rk
from resamplekit.models import boot_predict
from tests.helpers import close
from tests.models.series.examples import BOTH, FITS, FUTURE_X, Y, autoregressive, future_of

pytestmark = pytest.mark.filterwarnings("ignore")
strict = pytest.mark.filterwarnings("error::resamplekit.ResampleWarning")


def own_forecast(fit, new):
    if type(fit.model) is VAR:
        return fit.forecast(fit.endog[-fit.k_ar :], 6, new)
    return fit.forecast(6, exog=new)


@pytest.mark.parametrize("kind", ["observation", "mean"])
@pytest.mark.parametrize("name", FITS)
def test_the_estimate_is_statsmodels_forecast(name, kind):
    fit = FITS[name]()
    result = boot_predict(fit, future_of(fit), 2, steps=6, kind=kind, rng=1)
    close(result.t0, own_forecast(fit, future_of(fit)), 1e-7)
    assert result.n_failed == 0


def test_a_mean_goes_on_from_the_observed_values_with_each_refits_coefficients():
    fit = FITS["AR"]()
    const, first, second = rk.models.boot_model(fit, 5, rng=1).t.T
    expected = const + first * Y.iloc[-1] + second * Y.iloc[-2]
    close(boot_predict(fit, R=5, steps=1, kind="mean", rng=1).t[:, 0], expected)
    arima = FITS["ARIMA with drift"]()
    params = rk.models.boot_model(arima, 2, rng=1).t[1]
    result = boot_predict(arima, FUTURE_X, 2, kind="mean", rng=1)
    close(result.t[1], arima.model.filter(params).forecast(6, exog=FUTURE_X), 1e-7)


@pytest.mark.parametrize("method", ["residuals", "parametric"])
def test_large_normal_samples_give_statsmodels_intervals(method):
    y = autoregressive(0.7, 3000)
    fit = AutoReg(y, 1).fit()
    ours = rk.ci.auto(boot_predict(fit, steps=5, method=method, rng=1))
    np.testing.assert_allclose(
        np.transpose(ours), fit.get_prediction(3000, 3004).conf_int(), atol=0.15
    )
    both = np.column_stack([y, y + autoregressive(0.2, 3000, seed=1)])
    fit = VAR(both).fit(1)
    result = boot_predict(fit, steps=5, method=method, rng=1)
    np.testing.assert_allclose(
        rk.ci.auto(result), tuple(fit.forecast_interval(both[-1:], 5))[1:], atol=0.2
    )
    np.testing.assert_allclose(result[0, :].cov, fit.sigma_u, rtol=0.06)


def test_an_integrated_series_spreads_as_statsmodels_says():
    fit = ARIMA(autoregressive(0.5, 150).cumsum(), order=(1, 1, 0)).fit(method="burg")
    result = boot_predict(fit, R=199, steps=8, method="parametric", rng=1)
    np.testing.assert_allclose(result.se, fit.get_forecast(8).se_mean, rtol=0.2)


def test_skewed_shocks_give_a_skewed_interval():
    fit = AutoReg(np.random.default_rng(0).exponential(size=300), 1).fit()
    interval = rk.ci.auto(boot_predict(fit, steps=1, rng=1))
    assert interval.high - interval.estimate > 2 * (interval.estimate - interval.low)


@pytest.mark.parametrize(
    ("index", "names"),
    [
        (Y.index, ("2020-01-01", "2020-04-01")),
        (pd.DatetimeIndex(Y.index.tolist()), ("2020-01-01", "2020-04-01")),
        (Y.index.to_period(), ("2020Q1", "2020Q2")),
        (pd.RangeIndex(1900, 1980), ("1980", "1981")),
        (pd.RangeIndex(80), ("step 1", "step 2")),
        (pd.bdate_range("2000-01-03", periods=81).delete(7), ("step 1", "step 2")),
    ],
)
@pytest.mark.usefixtures("figures")
def test_forecasts_keep_their_dates(index, names):
    result = boot_predict(AutoReg(Y.set_axis(index), 1).fit(), R=99, steps=2, rng=1)
    assert result.names == names
    forecast, observed = rk.plot.band(result).axes[0].lines
    times = np.append(observed.get_xdata()[-2:], forecast.get_xdata())
    np.testing.assert_allclose(np.diff(times), times[1] - times[0], rtol=0.03)
    close(observed.get_ydata()[-1], Y.iloc[-1])


@strict
@pytest.mark.usefixtures("figures")
def test_a_result_knows_that_it_holds_predictions(tmp_path):
    result = boot_predict(FITS["VAR"](), R=999, steps=3, rng=1)
    assert (
        result["costs"].names == result[:, 1].names == tuple(f"costs[2020-0{m}-01]" for m in "147")
    )
    close(rk.plot.band(result[:, 1]).axes[0].lines[1].get_ydata()[-1], BOTH.costs.iloc[-1])
    result.save(tmp_path / "f")
    for each in (result, rk.load(tmp_path / "f"), result.map(np.exp), result["sales"].map(np.sum)):
        interval = rk.ci.auto(each)
        close(interval.low, np.sort(each.t, axis=0)[24])
        assert "95% PI" in f"{interval}"
        assert "prediction interval" in rk.report.table(interval).to_markdown()
        assert "confidence" not in rk.report.methods_text(interval)
        for refused in (rk.ci.bca, rk.ci.normal, rk.ci.ranks, lambda r: rk.boot_test(r, 0)):
            with pytest.raises(ValueError, match="parameter"):
                refused(each)
    assert [axes.get_ylabel() for axes in rk.plot.band(rk.load(tmp_path / "f")).axes] == list(BOTH)
    assert (rk.ci.band(result).high > rk.ci.auto(result).high).all()


def test_longer_runs_workers_and_checkpoints_give_the_same(tmp_path):
    run = lambda R, **options: boot_predict(FITS["AR"](), R=R, steps=3, rng=1, **options)
    close(rk.extend(run(20).map(np.exp)[1], 30).t, np.exp(run(50).t[:, 1]), 0)
    run(20, checkpoint=tmp_path / "c")
    close(run(50, checkpoint=tmp_path / "c", n_jobs=2).t, run(50).t, 0)


@pytest.mark.parametrize(
    ("name", "options", "message"),
    [
        ("AR", {}, "how far to forecast"),
        ("AR", {"steps": 0}, "steps must be"),
        ("AR", {"new": FUTURE_X}, "takes no new="),
        ("AR", {"steps": 2, "method": "wild"}, "variance of its own"),
        ("AR", {"steps": 2, "kind": "forecast"}, "kind must be"),
        ("AR with everything", {"steps": 2}, "future values as new="),
        ("AR with everything", {"steps": 2, "new": FUTURE_X}, "6 rows, but steps is 2"),
        ("VAR with everything", {"new": {"cost": [1]}}, "lacks the fit's column"),
    ],
)
def test_refusals_name_the_cause(name, options, message):
    with pytest.raises(ValueError, match=message):
        boot_predict(FITS[name](), R=2, **options)


def test_a_position_or_slice_of_several_variables_forecasts_picks_times():
    result = boot_predict(VAR(BOTH).fit(1), R=99, steps=6, rng=1)
    close(result[:4].t, result.t[:, :4])
    close(result[-1].t0, result.t0[-1])
    close(rk.ci.auto(result)[:2].low, rk.ci.auto(result).low[:2])
    with pytest.raises(KeyError, match="select by position"):
        result[:, "sales"]


def test_a_slice_of_dates_holds_both_ends():
    result = boot_predict(FITS["AR"](), R=9, steps=6, rng=1)
    assert result[result.names[1] : result.names[3]].names == result.names[1:4]


@strict
def test_future_regressors_of_other_dates_are_pointed_out():
    fit = FITS["ARIMA with drift"]()
    with pytest.warns(rk.ResampleWarning, match="taken in order, so its row for 2021-04-01"):
        boot_predict(fit, FUTURE_X[::-1], 2, rng=1)


def test_a_series_with_the_newest_value_first_is_refused():
    with pytest.raises(ValueError, match="sort_index"):
        boot_predict(AutoReg(Y[::-1], 1).fit(), steps=2)


def test_a_loaded_forecast_says_how_to_get_more_replicates(tmp_path):
    boot_predict(FITS["AR"](), R=9, steps=2, rng=1).save(tmp_path / "f.npz")
    with pytest.raises(ValueError, match="boot_predict again"):
        rk.extend(rk.load(tmp_path / "f.npz"), by=1)


def test_a_function_of_several_variables_forecasts_gets_a_panel_for_each():
    result = boot_predict(VAR(BOTH).fit(1), R=999, steps=6, rng=1)
    figure = rk.plot.band(result.map(lambda paths: np.cumsum(paths, axis=0)))
    close(figure.axes[1].lines[0].get_ydata(), result.t0[:, 1].cumsum())
