import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score

import resamplekit as rk
from tests.helpers import close, fixture, noted

R = fixture("boot")
R_NAMES = {"normal": "normal", "basic": "basic", "percentile": "percent", "bca": "bca"}


def log_difference(d, f):
    late = d.series == 8
    return np.average(np.log(d.g), weights=f * late) - np.average(np.log(d.g), weights=f * ~late)


STATISTICS = {
    "city_w": lambda d, w: d.x @ w / (d.u @ w),
    "bigcity_i": lambda d, i: d.x[i].sum() / d.u[i].sum(),
    "cd4_i": lambda d, i: np.corrcoef(d.baseline[i], d.oneyear[i])[0, 1],
    "aircondit_f": lambda d, f: np.average(np.log(d.hours), weights=f),
    "gravity_f": log_difference,
    "gravity_w": lambda d, w: np.log(d.g) * np.where(d.series == 8, 1, -1) @ w,
    "nuclear_i": lambda d, i: np.corrcoef(d.cost[i], d.cap[i])[0, 1],
}


def as_in_r(name):
    case = R["cases"][name]
    options = {"stype": case["stype"], "strata": case["strata"], "rng": rk.RSeed(42)}
    return case, rk.boot(STATISTICS[name], pd.DataFrame(case["data"]), R=199, **options)


@pytest.mark.parametrize("name", STATISTICS)
def test_replicates_intervals_and_influence_values(name):
    case, result = as_in_r(name)
    close(result.t0, case["t0"])
    close(result.t, case["t"])
    for interval in rk.boot_ci(result, level=0.9, convention="r"):
        close(interval, case["ci"][R_NAMES[interval.method]], 1e-8)
    close(rk.influence(result, "regression"), case["regression"], 1e-8)
    if case["stype"] == "w":
        close(rk.influence(result, "infinitesimal"), case["infinitesimal"], 1e-8)
    uncentred = pd.Series(case["jackknife"])
    strata = case["data"][case["strata"]] if case["strata"] else np.zeros(len(uncentred))
    close(rk.influence(result), uncentred - uncentred.groupby(strata).transform("mean"), 1e-8)


@pytest.mark.parametrize(
    "transform", ["log", (np.log, np.exp), (lambda t: -np.log(t), lambda u: np.exp(-u))]
)
def test_transforms(transform):
    result = rk.boot(np.mean, R["aircondit"]["hours"], R=199, rng=rk.RSeed(7))
    for interval in rk.boot_ci(result, ["normal", "basic"], 0.9, transform=transform):
        close(interval, R["aircondit"]["log"][interval.method], 1e-9)


def guessing_auc(poor, score):
    flip = np.median(score[~poor]) > np.median(score[poor])
    return roc_auc_score(poor, -score if flip else score)


@pytest.mark.parametrize(
    ("statistic", "bias", "se", "limits"),
    [
        (
            rk.metrics.roc_auc,
            0.0002922781,
            0.05285557,
            [0.6275, 0.8347, 0.6314, 0.8479, 0.6148, 0.8313, 0.6048, 0.8227],
        ),
        (
            guessing_auc,
            0.0001084232,
            0.05365581,
            [0.6261, 0.8364, 0.6314, 0.8479, 0.6148, 0.8313, 0.6048, 0.8228],
        ),
    ],
)
def test_the_asah_auc(asah, statistic, bias, se, limits):
    data = (asah.outcome == "Poor").to_numpy(), asah.s100b.to_numpy()
    result = rk.boot(statistic, data, R=1000, rng=rk.RSeed(123), paired=True)
    assert (round(result.t0, 7), round(result.bias, 10), round(result.se, 8)) == (
        0.7313686,
        bias,
        se,
    )
    assert np.ravel(list(rk.boot_ci(result, convention="r"))).round(4).tolist() == limits


def test_unequal_strata_get_the_right_acceleration_unless_r_is_asked_for():
    x = np.array(R["unequal"])
    difference = lambda a, b: a.mean() - b.mean()
    result = rk.boot(difference, (x[:10], x[10:]), R=999, paired=False, rng=rk.RSeed(1))
    assert round(rk.ci.bca(result).acceleration, 4) == 0.0013
    assert round(rk.ci.bca(result, convention="r").acceleration, 3) == -0.032
    assert noted(rk.ci.bca(result), 'convention="r"')
    close(rk.ci.bca(result, influence=rk.influence(result)), rk.ci.bca(result))
