import re
from functools import partial

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf

import resamplekit as rk
from resamplekit.report import methods_text, table

rng = np.random.default_rng(1)
D = pd.DataFrame({"cost": rng.gamma(4, size=120), "arm": np.resize(["a", "b"], 120)})
D["site"] = np.arange(120) // 4
D["ill"] = 1 * (rng.random(120) < 0.4)
ODD = r"_$\frac{a$ 5% <b>"


def arms(statistic=rk.stats.mean, column="cost", data=D):
    return rk.boot(statistic, data, 199, columns=column, by="arm", strata="arm", rng=1)


def opening(result):
    return methods_text(rk.ci.percentile(result)).split(". We ")[0].removeprefix("We estimated ")


def shown(rows, **options):
    """The rows' headings."""
    lines = table(rows, **options).to_markdown().splitlines()
    return [
        re.sub("<sup>.*", "", line.split("|")[1]).strip()
        for line in lines[4:]
        if line.startswith("|")
    ]


@pytest.mark.parametrize(
    ("statistic", "phrase"),
    [
        (np.mean, "the mean of cost"),
        (rk.stats.std, "the standard deviation of cost"),
        (partial(rk.stats.quantile, q=0.9), "the 90th percentile of cost"),
        (
            partial(np.percentile, q=[1, 12]),
            "the 1st percentile of cost and the 12th percentile of cost",
        ),
        (partial(rk.stats.trimmed_mean, proportion=0.2), "the 20% trimmed mean of cost"),
        (lambda x: x.mean(), "the statistic of interest"),
        (lambda x: {"Gini index": x.std()}, "the Gini index"),
    ],
)
def test_a_statistic_describes_itself(statistic, phrase):
    assert opening(rk.boot(statistic, D["cost"], 99, rng=1)) == phrase


def test_names_follow_through_contrasts_map_extend_and_files(tmp_path):
    result = rk.boot(rk.stats.mean, D, 99, columns="cost", by="arm", clusters="site", rng=1)
    result = result.named("Mean cost", unit="patients", clusters="hospitals").named({"a": "New"})
    assert result.names == ("a", "b")
    derived = rk.extend(result.contrasts("lift", reference="b").map(lambda v: 100 * v), by=100)
    derived.save(tmp_path / "r.npz")
    text = methods_text(rk.ci.percentile(rk.load(tmp_path / "r.npz")))
    assert text == methods_text(rk.ci.percentile(derived))
    assert "the relative change × 100 in the mean cost from b to New" in text
    assert "199 bootstrap resamples of the 30 hospitals (120 patients)" in text
    assert "New" in str(result)


def test_a_mapped_contrast_gets_a_name_that_is_true():
    gap = arms().contrasts()
    assert shown(rk.ci.percentile(gap.map(lambda v: 1 / v))) == [
        "Reciprocal of the difference, a vs b"
    ]
    assert shown(rk.ci.percentile(gap.map(np.sin))) == [
        "Transformed value of the difference, a vs b"
    ]
    assert "a - b" not in str(gap.map(lambda v: 1 / v))
    assert opening(gap["a - b"].map(lambda v: 1 / v)).startswith("the reciprocal of the difference")
    summed = methods_text(rk.ci.percentile(arms().map(np.sum)))
    assert "computed from the mean of cost by arm" in summed


@pytest.mark.usefixtures("figures")
def test_exponentiated_coefficients_are_odds_ratios_with_a_line_at_one():
    fit = smf.logit("ill ~ C(arm) + np.log(cost)", D).fit(disp=False)
    interval = rk.ci.percentile(rk.models.boot_model(fit, 99, rng=1).map(np.exp))
    assert shown(interval) == ["Intercept", "arm = b", "log cost"]
    (axes,) = rk.plot.intervals(interval).axes
    assert axes.get_xlabel() == "Odds ratio (95% CI)"
    assert [line.get_xdata()[0] for line in axes.lines if line.get_linestyle() == "--"] == [1]


def test_a_separated_coefficient_alone_gets_the_footnote():
    rare = D.assign(
        exposed=1 * (np.arange(120) < 6),
        ill=np.where(np.arange(120) < 6, np.arange(120) > 0, D.ill) * 1,
    )
    result = rk.models.boot_model(
        smf.logit("ill ~ exposed + cost", rare).fit(disp=False), 199, rng=1
    )
    interval = rk.ci.percentile(result)
    (fact,) = [note for note in table(interval["exposed"]).notes if "separated" in note]
    assert re.fullmatch(r"In \d+ resamples the model was separated; they were excluded.", fact)
    assert "separated" not in table(interval["cost"]).to_latex()
    assert "profile-likelihood" in str(interval)
    assert "profile-likelihood" not in interval.to_latex() + methods_text(interval)


def test_a_group_that_is_named_like_a_contrast_shares_a_table_with_it():
    result = arms(data=D.assign(arm=np.resize(["a", "b", "a - b"], 120)))
    gaps = result.contrasts(reference="b")
    rows = [rk.ci.percentile(result), rk.ci.percentile(gaps)]
    paper = table(rows, tests=rk.boot_test(gaps, method="percentile"))
    assert shown(rows) == ["a", "a - b", "b", "Difference, a vs b", "Difference, a - b vs b"]
    assert paper.to_frame()["p"].eq("–").tolist() == [True, True, True, False, False]


def test_a_difference_of_percentages_is_in_points_and_programs_keep_their_labels():
    risks = arms(column="ill")
    paper = table([rk.ci.percentile(each) for each in (risks, risks.contrasts())], percent=True)
    assert re.fullmatch(r"-?[\d.]+ points \([^%]*\)", paper.to_frame().loc["a - b", "Estimate"])


@pytest.mark.usefixtures("figures")
def test_a_users_names_stay_text():
    interval = rk.ci.percentile(arms().named(ODD, unit=ODD))
    assert ODD in methods_text(interval)
    assert "<b>" not in table(interval).to_html() + table(interval).to_markdown()
    assert r"\frac" not in table(interval).to_latex() + interval.to_latex()
    figure = rk.plot.intervals(interval)
    figure.draw_without_rendering()
    assert ODD in figure.axes[0].get_xlabel()


@pytest.mark.parametrize(
    ("arguments", "error", "message"),
    [
        ({"names": {"c": "C"}}, KeyError, "no output 'c'"),
        ({"names": ["A", "B"]}, TypeError, "text, or a dict"),
        ({"names": "Cost"}, ValueError, "several measures"),
        ({"unit": 3}, TypeError, "unit must be text"),
        ({"clusters": "sites"}, ValueError, "not drawn by clusters"),
    ],
)
def test_bad_names_are_refused(arguments, error, message):
    with pytest.raises(error, match=message):
        arms({"mean": np.mean, "median": np.median}).named(**arguments)


def test_ranks_take_a_direction_for_each_measure_and_print_it():
    scores = {"good": 0.2 + 0.6 * D.ill, "poor": np.linspace(0.1, 0.9, 120)}
    metrics = {"AUC": rk.metrics.roc_auc, "Brier": rk.metrics.brier}
    result = rk.compare(metrics, D.ill, scores, R=199, rng=1)
    assert rk.ci.ranks(result)["good"].estimate.tolist() == [1, 2]
    ranks = rk.ci.ranks(result, ascending="Brier")
    assert ranks["good"].high.tolist() == [1, 1]
    assert "smallest for the Brier" in str(ranks)
    assert "1 is the smallest" in table(ranks).to_markdown()
    with pytest.raises(ValueError, match="some of 'AUC'"):
        rk.ci.ranks(result, ascending=["Loss"])


def test_advice_fits_small_samples():
    samples = (D.cost[:6].to_numpy(), D.cost[6:12].to_numpy())
    result = rk.boot(rk.stats.contrast(rk.stats.mean), samples, 99, paired=False, rng=1)
    assert "The samples are small" in str(result)
    assert "Merge" not in str(result)


@pytest.mark.usefixtures("figures")
def test_a_heavy_tailed_ratios_histogram_fills_its_axis():
    result = rk.BootResult.from_replicates(0.0, np.random.default_rng(1).standard_cauchy(9999) ** 3)
    axes = rk.plot.distribution(result, method="percentile").axes[0]
    assert np.ptp(axes.get_xlim()) < 100
    assert "off the axis" in axes.get_xlabel()


def test_a_multiple_is_in_the_name():
    fit = smf.logit("ill ~ cost", D).fit(disp=False)
    slope = rk.models.boot_model(fit, 99, rng=1)["cost"]
    assert (
        opening(slope.map(lambda t: 10 * t).map(np.exp)) == "the odds ratio per 10 units for cost"
    )
    assert opening(slope.map(np.exp).map(lambda t: 10 * t)) == "the odds ratio × 10 for cost"
    rows = [rk.ci.percentile(each) for each in (arms(), arms().map(lambda t: 2 * t).contrasts())]
    assert shown(rows)[1:] == ["Mean of cost, b", "Difference in mean of cost × 2, a vs b"]


def test_coded_groups_show_their_column_until_they_are_named():
    result = rk.boot(np.mean, D, 99, columns="cost", by="ill", rng=1)
    assert shown(rk.ci.percentile(result)) == ["ill = 0", "ill = 1"]
    gap = result.named({0: "Well", 1: "Ill"}).contrasts(reference=0)
    assert shown(rk.ci.percentile(gap)) == ["Difference, Ill vs Well"]
    assert opening(gap.named("excess cost")) == "the excess cost (Ill minus Well)"


def test_combined_results_keep_what_they_share():
    fits = {"crude": "ill ~ cost", "adjusted": "ill ~ cost + arm"}
    results = {
        k: rk.models.boot_model(smf.logit(f, D).fit(disp=False), 99, rng=1)["cost"]
        for k, f in fits.items()
    }
    assert (
        opening(rk.combine(results).map(np.exp)) == "the odds ratio for cost for crude and adjusted"
    )


@pytest.mark.usefixtures("figures")
def test_a_mapped_survival_curve_keeps_its_times_and_groups():
    design = {"columns": ["cost", "ill"], "by": "arm", "kwargs": {"at": [2, 3, 4]}}
    result = rk.boot(rk.stats.survival, D, 199, rng=1, **design).map(lambda s: 1 - s)
    (axes,) = rk.plot.band(result).axes
    assert [line.get_xdata().tolist() for line in axes.lines] == [[2, 3, 4]] * 2
    assert axes.get_ylabel() == "Complement of survival probability"
