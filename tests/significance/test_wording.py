"""What a test tells its reader."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import resamplekit as rk

GAP = rk.stats.contrast(rk.stats.mean)
A, B, C = np.random.default_rng(1).normal(size=(3, 20))


def test_a_doubled_f_test_says_so():
    def notes(**options):
        f = lambda *samples: stats.f_oneway(*samples).statistic
        return " ".join(rk.permutation_test(f, (A, B, C), 99, paired=False, rng=1, **options).notes)

    assert "alternative='greater'" in notes()
    assert "alternative='greater'" not in notes(alternative="greater")


def test_a_t_ratio_is_not_labelled_as_the_statistic(figures):
    test = rk.permutation_test(GAP, (A, B), 99, paired=False, studentize=True, rng=1)
    assert rk.plot.distribution(test).axes[0].get_xlabel() == "t of difference in mean"
    assert "statistic" not in test.to_markdown()


def test_strata_show_the_centre_of_the_null():
    frames = tuple(pd.DataFrame({"x": x, "site": x > 0}) for x in (A + 1, B))
    test = rk.permutation_test(GAP, frames, 99, paired=False, columns="x", strata="site", rng=1)
    assert f"mean is {test.null_distribution.mean():.3g}" in " ".join(test.notes)


def test_the_methods_text_names_the_statistic_and_gives_the_seed_once():
    text = rk.report.methods_text(rk.permutation_test(GAP, (A, B), 99, paired=False, rng=1))
    assert "of the difference in the mean between" in text
    assert text.count("seed 1") == 1


@pytest.mark.parametrize("statistic", [rk.stats.correlation, rk.stats.spearman])
def test_a_correlation_knows_its_null(statistic):
    result = rk.boot(statistic, (A, B), 199, rng=1)
    assert rk.boot_test(result).pvalue == rk.boot_test(result, 0).pvalue


def test_a_statistic_of_two_samples_under_by_names_the_cure():
    with pytest.raises(TypeError, match="Drop by="):
        rk.boot(rk.stats.hedges_g, A, by=B > 0)
