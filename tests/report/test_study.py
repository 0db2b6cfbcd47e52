import numpy as np
import pytest

import resamplekit as rk
from tests.study.simulation.examples import SCENARIOS, student, study

pytestmark = pytest.mark.filterwarnings("ignore::resamplekit.ResampleWarning")


def large_study():
    scenarios = {f"$a_{j}$ & co": SCENARIOS["normal"] for j in range(6)}
    methods = {name: name for name in ("normal", "basic", "percentile", "bc")}
    methods |= {"t": student, "broken": lambda result, level: 1 / 0}
    return study(scenarios, 1, [8, 10, 12, 14], methods=methods, trials=3, null=0)


def test_the_table_has_the_frames_figures():
    found = study(null=1)
    row = found.to_frame().iloc[4]
    entries = rk.report.table(found, digits=3).to_frame().loc["skewed", "10", "t"]
    assert entries["Coverage"] == f"{100 * row.coverage:.1f} ({100 * row.mc_error:.1f})"
    assert entries["Bias"] == f"{row.bias:.3f} ({row.bias_mc_error:.3f})"
    assert entries["Boot. SE"] == f"{row.bootstrap_se:.3f}"
    assert "Failed" not in entries
    assert "came with a warning in" in rk.report.table(found).notes[-1]  # R is too small for BCa.


def test_a_long_table_goes_on_over_pages_and_keeps_names_as_text():
    latex = rk.report.table(large_study()).to_latex(label="tab:study")
    assert latex.count("(continued)") == latex.count(r"\begin{table}") - 1 > 1
    assert latex.count(r"\label") == 1
    assert latex.count("broken") == 24
    assert r"\$a\_0\$ \& co" in latex


def test_the_text_states_the_design_and_the_failures():
    sometimes = lambda result, level: (0, 1) if len(result.data) == 10 else (np.nan, np.nan)
    text = rk.report.methods_text(study(methods={"own": sometimes, "bca": "bca"}))
    for phrase in (
        "12 data sets (trials) at each of n = 10 and 20, in each of 2 scenarios: normal and skewed",
        "1 for normal and 2 for skewed",
        "99 resamples",
        "counted as not covering",
        "Of the 48 trials, the number that failed was 24 for own.",
        "seed 1",
        "Morris, T. P.",
    ):
        assert phrase in text


@pytest.mark.usefixtures("figures")
def test_the_figure_has_a_panel_for_each_scenario_and_one_legend():
    figure = rk.plot.coverage(large_study())
    assert [axes.get_title() for axes in figure.axes] == [f"$a_{j}$ & co" for j in range(6)]
    assert len(figure.legends) == 1
    assert not any(axes.get_legend() for axes in figure.axes)
    figure.draw_without_rendering()
    assert all(axes.get_window_extent().width > 2 * figure.dpi for axes in figure.axes)


def test_true_values_and_limits_go_by_name():
    both = lambda x: {"mean": x.mean(), "sd": x.std()}
    truth = {"normal": {"mean": 1, "sd": 1}, "skewed": {"sd": 5, "mean": 2}}
    own = lambda result, level: ({"sd": 4, "mean": 0}, {"sd": 6, "mean": 3})
    found = study(truth=truth, n=10, statistic=both, methods={"own": own})
    assert found.to_frame()["coverage"].tolist() == [1, 0, 1, 1]
    assert "sd was 1 for normal and 5 for skewed" in rk.report.methods_text(found)
