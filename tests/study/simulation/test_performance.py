import pytest
from scipy import stats

from tests.helpers import close
from tests.study.simulation.examples import student, study

pytestmark = pytest.mark.filterwarnings("ignore::resamplekit.ResampleWarning")


def test_students_interval_and_the_t_test_have_their_known_performance():
    n, shift, R = 10, 0.7, 49
    scenarios = {
        0.0: lambda n, rng: rng.normal(size=n),
        shift: lambda n, rng: rng.normal(shift, size=n),
    }
    options = {"methods": {"t": student}, "trials": 2000, "null": 0, "R": R}
    frame = study(scenarios, {0.0: 0, shift: shift}, n, **options).to_frame().set_index("scenario")
    critical = stats.t.ppf(0.975, n - 1)
    alternative = stats.nct(n - 1, shift * n**0.5)
    width = 2 * critical * stats.chi(n - 1).mean() / (n * (n - 1)) ** 0.5
    known = {
        "rejection": [0.05, alternative.sf(critical) + alternative.cdf(-critical)],
        "miss_low": 0.025,
        "miss_high": 0.025,
        "mean_width": width,
        "bias": 0,
        "empirical_se": n**-0.5,
        "bootstrap_se": (n - 1) ** 0.5 / n,
        "se_ratio": ((n - 1) / n) ** 0.5,
    }
    for name, value in known.items():
        assert (abs(frame[name] - value) < 3.5 * frame[f"{name}_mc_error"]).all(), name


def test_the_measures_follow_the_papers_formulas():
    found = study(trials=60, level=[0.5, 0.9], null=1.5)
    keys = ["scenario", "n", "method", "level"]
    row = found.to_frame().set_index(keys).loc["skewed", 20, "bca", 0.5]
    own = found.trials.groupby(keys).get_group(("skewed", 20, "bca", 0.5))
    m, sd, variances = 60, own.estimate.std(), own.se**2
    model = variances.mean() ** 0.5
    score = own.high - own.low + 4 * ((own.low - 2).clip(0) + (2 - own.high).clip(0))
    rejected = ((own.low > 1.5) | (own.high < 1.5)).mean()
    of_ratio = (variances.var() / (4 * m * model**4) + 1 / (2 * (m - 1))) ** 0.5
    expected = {
        "bias": (own.estimate.mean() - 2, sd / m**0.5),
        "empirical_se": (sd, sd / (2 * (m - 1)) ** 0.5),
        "bootstrap_se": (model, (variances.var() / (4 * m * model**2)) ** 0.5),
        "se_ratio": (model / sd, model / sd * of_ratio),
        "interval_score": (score.mean(), score.sem()),
        "mean_width": ((own.high - own.low).mean(), (own.high - own.low).sem()),
        "rejection": (rejected, (rejected * (1 - rejected) / m) ** 0.5),
    }
    for name, pair in expected.items():
        close([row[name], row[f"{name}_mc_error"]], pair)


def test_differences_are_paired_by_trial():
    found = study(n=10, trials=60, level=0.7)
    row = found.versus("bca").set_index("scenario").loc["skewed"]
    covered = found.trials.query("scenario == 'skewed'").pivot(index="trial", columns="method")[
        "covered"
    ]
    differences = 1 * covered["t"] - 1 * covered["bca"]
    assert row["method"] == "t"
    assert differences.any()
    close([row["coverage"], row["mc_error"]], [differences.mean(), differences.sem()])
    with pytest.raises(ValueError, match="no method 'BC'"):
        found.versus("BC")


def test_a_method_that_raises_has_failed_and_the_estimate_stands():
    found = study(methods={"broken": lambda result, level: 1 / 0})
    frame = found.to_frame()
    assert (frame["failed"] == 1).all()
    assert frame["bias"].notna().all()
    assert found.notes[0] == "The method 'broken' failed in every trial, in the scenario 'normal'."
    assert "No trial gave" not in str(found)
    assert " 0.0%" not in str(found)


def test_a_method_may_fail_at_one_level_alone():
    picky = lambda result, level: (0, {0.95: 3}[level])
    frame = study(methods={"picky": picky}, level=[0.9, 0.95], n=10).to_frame()
    assert frame["failed"].tolist() == [1, 0, 1, 0]
