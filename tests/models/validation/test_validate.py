import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from sklearn.neighbors import KNeighborsClassifier

import resamplekit as rk
from resamplekit.models import validate
from tests.helpers import close, fixture


def test_it_agrees_with_rms(asah):
    x = sm.add_constant(np.column_stack([asah.age, np.log(asah.s100b), np.log(asah.ndka)]))

    def score(model, data):
        p = model.predict(data[0])
        return {"Dxy": 2 * rk.metrics.roc_auc(data[1], p) - 1, "B": rk.metrics.brier(data[1], p)}

    fit = lambda train: sm.Logit(train[1], train[0]).fit(disp=0)
    found = validate(fit, score, (x, (asah.outcome == "Poor").to_numpy() * 1), 1000, rng=1)
    r = fixture("designs")
    close(found.apparent, r["validate"]["index.orig"], 1e-3)  # rms bins the predictions for Dxy.
    error = 3.5 * found.mc_error * np.sqrt(1 + 1000 / 4000)
    assert (np.abs(found.optimism - r["validate"]["optimism"]) < error).all()
    assert (np.abs(found.corrected - r["validate"]["index.corrected"]) < error).all()
    assert (np.abs(found.point632 - r["point632"]["index.corrected"]) < error).all()


def test_every_estimate_by_hand_with_clusters():
    rng = np.random.default_rng(1)
    frame = pd.DataFrame({"y": rng.normal(size=60), "id": np.arange(60) % 25})
    fit, loss = lambda d: d.groupby("id").y.mean().mean(), lambda m, d: ((d.y - m) ** 2).mean()
    found = validate(fit, loss, frame, 50, rng=1, clusters="id", no_information=3)
    pairs = list(rk.resamples(frame, 50, rng=1, clusters=frame["id"]))
    apparent = loss(fit(frame), frame)
    optimism = np.mean([loss(fit(d), d) - loss(fit(d), frame) for d, _ in pairs])
    unseen = np.mean([loss(fit(d), rest) for d, rest in pairs])
    weight = 0.632 / (1 - 0.368 * (unseen - apparent) / (3 - apparent))
    blends = [(1 - w) * apparent + w * unseen for w in (0.632, weight)]
    close(
        found.to_frame().iloc[0, 1:7].astype(float),
        [apparent, optimism, apparent - optimism, unseen, *blends],
    )
    assert "confidence interval" in found.notes[-1]


def test_632_plus_sees_through_a_model_that_memorises_noise():
    rng = np.random.default_rng(1)
    data = rng.normal(size=(300, 3)), np.arange(300) % 2
    fit = lambda train: KNeighborsClassifier(1).fit(*train)
    found = validate(
        fit, lambda model, d: model.score(*d), data, 30, rng=1, no_information=lambda *_: 0.5
    )
    assert found.apparent == 1
    assert found.point632 == pytest.approx(0.684, abs=0.04)
    assert found.point632plus == pytest.approx(0.5, abs=0.06)


def test_scores_that_fail_out_of_bag_are_counted_and_spare_the_optimism():
    def score(model, x):
        return x[2] - model

    with pytest.raises(IndexError, match="on_error"):
        validate(np.mean, score, np.arange(6.0), 40, rng=1)
    with pytest.warns(rk.ResampleWarning, match="out-of-bag score was NaN"):
        found = validate(np.mean, score, np.arange(6.0), 40, rng=1, on_error="nan")
    assert not any("optimism was NaN" in note for note in found.notes)
