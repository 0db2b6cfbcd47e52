import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

import resamplekit as rk
from tests.helpers import close, noted

auc = rk.metrics.roc_auc


def test_the_direction_is_never_guessed():
    y, score = ["case", "case", "control", "control"], [0.2, 0.6, 0.4, 0.8]
    assert auc(y, score, pos_label="case") == 0.25
    with pytest.raises(ValueError, match="pos_label="):
        auc(y, score)
    with pytest.raises(ValueError, match="'case', 'control'"):
        auc(y, score, pos_label="Case")


@given(st.permutations([(1, 0.5), (1, 0.9), (0, 0.1), (0, 0.5)]))
def test_ties_count_half_in_any_row_order(rows):
    assert auc(*zip(*rows, strict=True)) == 0.875


def test_a_resample_of_one_class_is_nan_and_counted():
    result = rk.boot(auc, ([1, 1] + [0] * 8, [9, 3, 1, 2, 3, 4, 5, 6, 7, 8]), rng=1)
    assert result.n_failed / result.R == pytest.approx(0.107, abs=0.01)
    with pytest.warns(rk.ResampleWarning, match="strata="):
        assert noted(rk.ci.percentile(result), f"{result.n_failed:,} resamples held one class")


def test_the_interval_does_not_shrink_with_r():
    y, score = [1, 1, 1, 0, 0, 0, 0], [0.4, 0.7, 0.9, 0.1, 0.3, 0.5, 0.8]
    result = rk.boot(auc, (y, score), R=200_000, rng=1, strata=y)
    assert result.t0 == 0.75
    assert result.se == pytest.approx(0.19691, rel=0.01)
    assert tuple(rk.ci.percentile(result)) == (0.25, 1)


def test_a_perfect_auc_is_not_certainty():
    with pytest.warns(rk.ResampleWarning, match="not certainty"):
        assert tuple(rk.ci.bca(rk.boot(auc, (np.arange(40) > 19, np.arange(40)), rng=1))) == (1, 1)


def test_pair_counts_do_not_overflow():
    rng = np.random.default_rng(0)
    y = rng.random(400_000) < 0.5
    score = (y + rng.normal(size=len(y))).round(2)
    result = rk.boot(auc, (y, score), R=2, rng=1)
    y, score = result.sample(1)
    close(result.t[1], stats.mannwhitneyu(score[y], score[~y]).statistic / y.sum() / (~y).sum())


@pytest.mark.parametrize("missing", [np.nan, None, pd.NA])
def test_missing_values_are_named_and_counted(missing):
    with pytest.raises(ValueError, match="y_score has 2 missing"):
        rk.boot(auc, ([0, 1, 1], [missing, 0.5, missing]))
    with pytest.raises(ValueError, match="y_true has 1 missing"):
        auc(["a", "b", missing], [1, 2, 3], pos_label="a")
