"""The interval around a validation's corrected value."""

import numpy as np
import pytest
from scipy.stats import sem

import resamplekit as rk

X = np.random.default_rng(1).normal(size=500)


def error(mean, x):
    return np.mean((x - mean) ** 2)


def test_with_little_to_fit_it_is_the_interval_of_a_mean_loss():
    found = rk.models.validate(np.mean, error, X, 1999, rng=1)
    reach = 1.96 * sem((X - X.mean()) ** 2)
    assert found.interval.estimate == found.corrected
    assert np.array(found.interval) - found.corrected == pytest.approx([-reach, reach], rel=0.12)


def test_the_level_changes_only_the_interval_which_is_shown():
    def score(mean, x):
        return {"mse": error(mean, x), "one": 1.0}

    wide, narrow = (rk.models.validate(np.mean, score, X, 99, level=p, rng=1) for p in (0.95, 0.8))
    assert wide.corrected.equals(narrow.corrected)
    assert wide.interval["mse"].low < narrow.interval["mse"].low
    assert "80% interval" in repr(narrow)
    assert narrow.to_frame()["high"].tolist() == narrow.interval.high.tolist()
    assert any(note.startswith("one: The scores do not vary") for note in wide.notes)
    assert "optimism-corrected" in rk.report.methods_text(wide.interval)
    with pytest.raises(ValueError, match=r"level=0\.95"):
        rk.models.validate(np.mean, error, X, level=95)


def test_a_model_that_memorises_is_noted():
    def accuracy(train, data):
        nearest = np.abs(data[0][:, np.newaxis] - train[0]).argmin(axis=1)
        return np.mean(train[1][nearest] == data[1])

    found = rk.models.validate(lambda train: train, accuracy, (X[:150], X[150:300] > 0), 99, rng=1)
    assert 0.5 not in found.interval
    assert "heavy overfitting" in found.notes[0]


def test_too_few_refits_are_noted():
    assert "R of at least 39" in rk.models.validate(np.mean, error, X, 20, rng=1).notes[0]
