import re

import numpy as np
import pytest

import resamplekit as rk
from resamplekit.ci import normal
from resamplekit.report import methods_text, table
from tests.report.results import TRIAL, A, B, by, signs


def test_the_paragraph_says_each_thing_once_and_for_whom():
    paper = table({"A": rk.ci.bca(A), "B": rk.ci.bca(B)}, tests={"A": signs(20), "B": signs(30)})
    text, heading, references = methods_text(paper).split("\n\n")
    sentences = text.split(". ")
    assert len(set(sentences)) == len(sentences)
    assert text.count("Efron 1987") == text.count("We used") == text.count("Phipson") == 1
    assert (
        "the mean, for A and B. For A, we drew 199 bootstrap resamples of the 40 observations"
        in text
    )
    assert "seed 40 for A" in text
    assert heading == "References"
    assert [line[:5] for line in references.splitlines()] == ["Efron", "Phips"]


def test_an_adjustment_is_claimed_only_for_its_own_test():
    result = by("sex", "arm").contrasts()
    plain, holm = (rk.boot_test(result, method="normal", adjust=a) for a in (None, "holm"))
    assert "For second, p-values were adjusted" in methods_text({"first": plain, "second": holm})


def test_arguments_and_a_list_agree_and_extend_the_lone_text():
    a, b = normal(A), rk.ci.bca(B)
    assert methods_text(a, b) == methods_text([a, b])
    assert "For analysis 2, we drew" in methods_text(a, b)
    assert methods_text([b, b]).split("\n")[0] == methods_text(b)
    with pytest.raises(ValueError, match="nothing"):
        methods_text([])


def test_a_validation_is_described():
    validation = rk.models.validate(np.mean, lambda m, x: m, np.arange(9.0), 20, rng=3)
    text = methods_text(validation)
    assert "20 replicates of the ordinary bootstrap of 9 observations." in text
    assert "seed 3" in text
    assert ".632+" not in text


@pytest.mark.parametrize(
    "make",
    [
        lambda: rk.ci.auto(by("arm", statistic={"mean": np.mean, "median": np.median})),
        lambda: rk.boot_ci(A, ["abc", "percentile", "bca"], [0.9, 0.95]),
        lambda: rk.boot_test(A, null=0, method="percentile"),
        lambda: signs(20),
    ],
    ids=["auto", "methods and levels", "inverted", "permutation"],
)
def test_a_lone_result_has_the_same_paragraph_as_a_list_of_it_but_no_references(make):
    result = make()
    text, heading, _ = methods_text([result]).split("\n\n")
    assert heading == "References"
    assert methods_text(result) == text


def test_levels_share_a_sentence_only_if_they_share_their_methods():
    together = methods_text(rk.ci.bca(A, 0.9), rk.ci.bca(A))
    assert "90% and 95% confidence intervals were computed by the bias-corrected and" in together
    apart = methods_text(rk.ci.basic(A, 0.9), rk.ci.percentile(A))
    assert "90% confidence interval was computed by the basic" in apart
    assert "95% confidence interval was computed by the percentile" in apart


def test_replicates_are_not_claimed_for_a_method_that_used_none():
    assert "1992), which uses no resamples; and" in methods_text(rk.ci.abc(A), rk.ci.bca(A))
    assert "The data were 40 observations." in methods_text(rk.ci.abc(A))


def test_the_prior_is_stated_and_a_proportions_source_is_cited_for_a_proportion_alone():
    share = methods_text(rk.ci.jeffreys(rk.boot(rk.stats.mean, np.arange(40) % 3 == 0, 199, rng=1)))
    assert "Brown, Cai and DasGupta" in share
    assert "Beta(1/2, 1/2) prior" in share
    ratings = (np.arange(40) % 3, np.arange(40) // 14)
    result = rk.boot(rk.metrics.cohen_kappa, ratings, 199, kwargs={"weights": "linear"}, rng=1)
    kappa = methods_text(rk.ci.jeffreys(result))
    assert "Brown" not in kappa
    assert "kappa with linear weights" in kappa
    assert "Dirichlet prior" in kappa


def test_tests_that_invert_different_bootstraps_of_one_sample_are_told_apart():
    x = np.arange(40.0)
    results = [rk.boot(np.mean, x, R, rng=1) for R in (99, 199)]
    text = methods_text([rk.boot_test(each, null=0, method="basic") for each in results])
    assert re.findall(r"For analysis (\d), we drew (\d+) bootstrap", text) == [
        ("1", "99"),
        ("2", "199"),
    ]


def test_many_outputs_are_named_in_part():
    statistics = {f"m{j}": np.mean for j in range(8)} | {"median": np.median}
    text = methods_text(rk.ci.auto(rk.boot(statistics, TRIAL["y"], 199, rng=1)))
    assert "the m4, the m5 and 2 more, the 95%" in text


def test_a_test_on_another_scale_is_not_said_to_invert_the_intervals_shown():
    result = rk.boot(np.mean, np.arange(1.0, 41), 199, rng=1)
    test = rk.boot_test(result, null=15, method="normal", transform="log")
    text = methods_text(normal(result), test)
    assert "The tests rest on other intervals." in text
    assert "on the log scale" in text
