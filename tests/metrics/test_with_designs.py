"""Regression and calibration metrics with compare, groups, counts and surveys."""

from functools import partial

import numpy as np
import pytest

import resamplekit as rk
from tests.helpers import close
from tests.metrics.examples import risks

pytestmark = pytest.mark.filterwarnings("ignore")
M = rk.metrics
JOINT = partial(M.calibration_intercept, slope="fitted")
FITS = JOINT, M.calibration_slope, M.calibration_intercept
ALL = [M.mae, M.mse, M.rmse, M.r2, M.ece, *FITS]


@pytest.mark.parametrize("f", ALL)
def test_with_other_features(f):
    (y, p), group, ids = risks(80), np.arange(80) % 2, np.arange(80) // 4
    both = rk.compare(f, y, {"a": p, "b": p**2}, 49, rng=1, clusters=ids)
    close(both["a - b"].t0, f(y, p) - f(y, p**2))
    split = rk.boot(f, (y, p), 49, rng=1, by=group)
    close(split.t0, [f(y[group == g], p[group == g]) for g in (0, 1)])
    counted = rk.boot(f, (y, p), 49, rng=1, counts=1 + group)
    close(counted.t0, f(y.repeat(1 + group), p.repeat(1 + group)))
    design = {"scheme": rk.schemes.Survey(), "clusters": ids, "sample_weight": 1 + p}
    survey = rk.boot(f, (y, p), 49, rng=1, **design)
    close(survey.t0, f(y, p, sample_weight=1 + p))
    for result in (both, split, counted, survey):
        assert np.isfinite(tuple(rk.ci.auto(result))).all()
