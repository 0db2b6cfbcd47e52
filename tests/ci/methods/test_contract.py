"""What holds for every interval method that can be asked for by name."""

import inspect
import pickle

import numpy as np
import pytest

import resamplekit as rk
from resamplekit.ci._method import METHODS
from tests.helpers import close, lognormal

X = lognormal(40)
PROBLEMS = [  # A method gets the first that it does not refuse.
    (rk.stats.mean, X),
    (rk.stats.median, X),
    (rk.stats.mean, X > 1),
    (rk.metrics.roc_auc, (X > 1, X + lognormal(40, 1))),
]


@pytest.fixture(params=METHODS)
def name(request):
    return request.param


@pytest.fixture
def problem(name):
    for statistic, data in PROBLEMS:
        try:
            rk.boot_ci(rk.boot(statistic, data, 20, rng=1), name)
        except ValueError:
            continue
        return statistic, data
    pytest.fail(f"No problem suits {name}.")


@pytest.fixture
def result(problem):
    return rk.boot(*problem, 499, rng=1)


def test_it_is_public_and_documented_with_its_options(name):
    function = getattr(rk.ci, name)
    assert name in rk.ci.__all__
    assert ">>>" in function.__doc__
    assert METHODS[name].options <= inspect.signature(function).parameters.keys()


def test_function_table_and_pickle_agree(name, result):
    interval = getattr(rk.ci, name)(result)
    assert interval.method == name
    assert interval.low < result.t0 < interval.high
    for other in (rk.boot_ci(result, name)[name], pickle.loads(pickle.dumps(interval))):
        assert (tuple(other), other.notes) == (tuple(interval), interval.notes)


def test_levels_nest(name, result):
    narrow, wide = rk.boot_ci(result, name, [0.6, 0.95])
    assert wide.low < narrow.low < narrow.high < wide.high


def test_one_side_and_the_p_value_come_from_the_same_limits(name, result):
    low, high = rk.boot_ci(result, name, 0.8)[name]
    if METHODS[name].two_sided:
        with pytest.raises(ValueError, match="two-sided"):
            rk.boot_ci(result, name, alternative="less")
        return
    least, most = (0, 1) if name in ("jeffreys", "score") else (-np.inf, np.inf)
    close(rk.boot_ci(result, name, 0.9, alternative="less")[name], [least, high])
    close(rk.boot_ci(result, name, 0.9, alternative="greater")[name], [low, most])
    step = 1e-3 * (high - low)
    assert rk.ci.p_value(result, low - step, name) < 0.2 < rk.ci.p_value(result, low + step, name)


def test_an_output_gets_the_same_interval_among_others(name, problem, result):
    statistic, data = problem
    both = rk.boot({"a": statistic, "b": statistic}, data, 499, rng=1)
    alone = getattr(rk.ci, name)(result)
    close(getattr(rk.ci, name)(both)["b"], alone, 1e-7)
    close(getattr(rk.ci, name)(both["b"]), alone, 1e-7)


def test_a_reloaded_result_gives_the_same(name, problem, result, tmp_path):
    result.save(tmp_path / "result")
    close(
        getattr(rk.ci, name)(rk.load(tmp_path / "result", *problem)), getattr(rk.ci, name)(result)
    )


@pytest.mark.usefixtures("figures")
def test_text_figures_and_studies_know_it(name, problem, result):
    table, naming = rk.boot_ci(result, name), METHODS[name].naming
    if name == "auto":  # A reader is told its pick.
        naming = METHODS[table[name].methods[0]].naming
    assert naming.label in table.to_latex()
    assert "auto" not in table.to_latex()
    assert naming.citation + naming.phrase * (not naming.citation) in rk.report.methods_text(table)
    assert rk.plot.distribution(result, method=name).axes
    assert rk.refine(result, 1e6, name).R >= result.R
    study = rk.coverage(problem[0], lambda n, rng: problem[1], result.t0, 40, name, R=99, trials=2)
    assert study.to_frame()["coverage"].tolist() == [1]
