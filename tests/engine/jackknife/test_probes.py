import numpy as np
import pandas as pd
import pytest

import resamplekit as rk
from resamplekit.engine import linear_part, probed_errors, standard_errors
from resamplekit.result import run_of

G = np.random.default_rng


class Counting:
    def __init__(self, function):
        self.function = function
        self.calls = []
        self.__name__ = "counted"

    def __deepcopy__(self, memo):
        return self

    def __call__(self, x):
        self.calls.append(None)
        return self.function(x)


def cv(x):
    return x.std() / x.mean()


def jackknife_error(function, x):
    values = np.array([function(np.delete(x, i)) for i in range(len(x))])
    return np.sqrt((len(x) - 1) * values.var())


def designs(n):
    return [{}, {"strata": np.arange(n) % 3}, {"clusters": np.arange(n) // 2}]


def test_a_probe_of_few_units_has_the_jackknife_of_its_resample():
    x = G(0).lognormal(size=15)
    result = rk.boot(cv, x, R=99, rng=1)
    errors = probed_errors(run_of(result), 10, "")
    expected = [jackknife_error(cv, result.sample(r)) for r in range(10)]
    np.testing.assert_allclose(errors.se[:10, 0], expected)
    assert errors.se0[0] == pytest.approx(jackknife_error(cv, x))


@pytest.mark.parametrize("design", [*designs(18), {"strata": np.minimum(np.arange(18), 3)}])
def test_probes_of_few_units_match_the_exact_errors_in_any_design(design):
    run = run_of(rk.boot(cv, G(0).lognormal(size=18), R=49, rng=1, **design))
    probed, exact = probed_errors(run, 12, ""), standard_errors(run, None, "")
    np.testing.assert_allclose(probed.se[:12], exact.se[:12])
    np.testing.assert_allclose(probed.se0, exact.se0)


@pytest.mark.parametrize("design", designs(60))
def test_the_linear_part_of_a_mean_has_its_exact_errors_with_no_calls(design):
    mean = Counting(lambda x: x.mean())
    x = G(0).lognormal(size=60)
    run = run_of(rk.boot(mean, x, R=99, rng=1, **design))
    assert linear_part(run).is_all.all()
    before = len(mean.calls)
    probed = probed_errors(run, 20, "")
    assert len(mean.calls) - before == 2  # They check that the function has not changed.
    exact = standard_errors(run_of(rk.boot(rk.stats.mean, x, R=99, rng=1, **design)), None, "")
    np.testing.assert_allclose(probed.se, exact.se)


@pytest.mark.parametrize("function", [cv, lambda x: abs(x.mean() - 1.5), lambda x: x.mean() ** 2])
def test_a_function_that_bends_is_not_linear(function):
    run = run_of(rk.boot(function, G(0).lognormal(size=60), R=199, rng=1))
    assert not linear_part(run).is_all.any()


@pytest.mark.parametrize("design", designs(80))
def test_modelled_errors_give_nearly_the_exact_interval(design):
    def cv(x, axis=None):
        return x.std(axis=axis) / x.mean(axis=axis)

    result = rk.boot(cv, G(0).gamma(3, size=80), R=999, rng=1, **design)
    exact = rk.ci.studentized(result)
    width = exact.high - exact.low
    np.testing.assert_allclose(tuple(rk.ci.studentized(result, probes=150)), exact, atol=width / 10)


def test_as_many_probes_as_replicates_are_exact():
    result = rk.boot(cv, G(0).lognormal(size=30), R=49, rng=1)
    assert tuple(rk.ci.studentized(result, probes=49)) == tuple(rk.ci.studentized(result))


@pytest.mark.parametrize("probes", [0, 1, 2.5, "60", True])
def test_a_bad_number_of_probes_is_refused(probes):
    with pytest.raises((TypeError, ValueError), match="probes"):
        rk.ci.studentized(rk.boot(np.mean, np.arange(9.0), R=49, rng=1), probes=probes)


def test_errors_among_the_outputs_need_no_probes():
    result = rk.boot(lambda x: {"t": x.mean(), "se": x.std()}, np.arange(9.0), R=49, rng=1)
    with pytest.raises(ValueError, match="Drop probes="):
        rk.ci.studentized(result, se="se", probes=20)


def test_a_function_for_the_error_is_called_for_the_probes_alone():
    error = Counting(lambda x: x.std() / np.sqrt(len(x)))
    result = rk.boot(np.mean, G(0).lognormal(size=30), R=999, rng=1)
    probed = rk.ci.studentized(result, se=error, probes=40)
    assert len(error.calls) < 60
    np.testing.assert_allclose(tuple(probed), rk.ci.studentized(result))  # They are proportional.


def test_probes_serve_batches_inner_resamples_and_quantiles():
    x = G(0).gamma(3, size=200)
    series = rk.boot(np.mean, x, scheme=rk.schemes.Stationary(4), R=999, rng=1)
    rows = rk.boot({"mean": np.mean, "median": np.median}, x, R=999, rng=1)
    for result, options in [(series, {"batches": 10}), (rows, {"inner": 50}), (rows, {})]:
        exact = rk.ci.studentized(result, **options)
        probed = rk.ci.studentized(result, **options, probes=300)
        assert np.all(
            np.abs(np.subtract(tuple(probed), tuple(exact))) < (exact.high - exact.low) / 6
        )


@pytest.mark.parametrize("n", [12, 100, 1500])
def test_auto_keeps_to_its_budget_of_calls_however_the_outputs_are_picked(n):
    both = Counting(lambda x: {"cv": cv(x), "cube": x.mean() ** 3})
    result = rk.boot(both, G(0).lognormal(size=n), R=999, rng=1)
    before = len(both.calls)
    together = rk.ci.auto(result)
    rk.ci.auto(result.map(lambda v: v[0] * v[1]))
    for name in result.names:
        assert tuple(rk.ci.auto(result[name])) == tuple(together[name])
    assert len(both.calls) - before - n <= 5000


def test_an_output_gets_the_same_interval_alone_on_workers_and_from_a_file(tmp_path):
    def both(frame):
        return {"r": frame.a.corr(frame.b), "ratio": frame.a.std() / frame.b.std()}

    frame = pd.DataFrame(G(0).normal(size=(25, 2)), columns=["a", "b"])
    result = rk.boot(both, frame, R=79, rng=1)
    expected = tuple(rk.ci.auto(result)["ratio"])
    result.save(tmp_path / "both.npz")
    alone = rk.boot(lambda frame: both(frame)["ratio"], frame, R=79, rng=1, n_jobs=2)
    for other in (rk.load(tmp_path / "both.npz", both, frame)["ratio"], alone):
        np.testing.assert_allclose(tuple(rk.ci.auto(other)), expected, rtol=1e-9)


def test_an_extended_result_gets_the_interval_of_a_longer_run():
    x = G(0).lognormal(size=30)
    short = rk.boot(cv, x, R=199, rng=1)
    rk.ci.auto(short)
    longer = rk.boot(cv, x, R=399, rng=1)
    assert tuple(rk.ci.auto(rk.extend(short, 200))) == tuple(rk.ci.auto(longer))


def test_probes_show_progress(capsys):
    result = rk.boot(cv, G(0).lognormal(size=30), R=199, rng=1, progress=True)
    capsys.readouterr()
    rk.ci.auto(result)
    assert "probes" in capsys.readouterr().err


@pytest.mark.parametrize("strata", [None, np.arange(48) % 4, np.arange(48) % 3])
def test_groups_own_errors_match_deleting_every_row(strata):
    def sd(x):
        return np.std(x, ddof=1)

    options = {"by": np.arange(48) % 4, "strata": strata, "R": 19, "rng": 1}
    x = G(0).lognormal(size=48)
    closed, called = (run_of(rk.boot(f, x, **options)).at([3, 1]) for f in (rk.stats.std, sd))
    np.testing.assert_allclose(*(standard_errors(run, None, "").se for run in (closed, called)))


@pytest.mark.parametrize(
    ("n", "R", "scheme"), [(60, 999, rk.schemes.MovingBlock(4)), (8, 499, None), (60, 999, None)]
)
def test_monotone_and_other_outputs_of_a_map_share_the_budget(n, R, scheme):
    both = Counting(lambda x: [cv(x), x.std()])
    result = rk.boot(both, G(1).lognormal(size=n), R, rng=1, scheme=scheme)
    mapped = result.map(lambda v: [np.log(v[0]), v[0] * v[1]])
    before = len(both.calls)
    rk.ci.auto(mapped)
    assert len(both.calls) - before - n <= 5000


@pytest.mark.parametrize("scale", [1e200, 1e-200])
def test_probes_serve_any_scale(scale):
    x = G(1).lognormal(size=60)
    scaled, plain = (rk.boot(f, x, 199, rng=1) for f in (lambda x: scale * cv(x), cv))
    limits = np.array(rk.ci.union(scaled, probes=50)) / scale
    np.testing.assert_allclose(limits, rk.ci.union(plain, probes=50), rtol=1e-6)


def test_the_monte_carlo_error_allows_for_the_model():
    def product(a, b, axis=None):
        return a.mean(axis=axis) * b.mean(axis=axis)

    data = tuple(G(0).normal(0.5, 1, (2, 15)))
    results = [rk.boot(product, data, 999, paired=True, rng=seed) for seed in range(40)]
    intervals = [rk.ci.studentized(result, probes=40) for result in results]
    spread = np.std([tuple(each) for each in intervals], axis=0, ddof=1)
    stated = np.sqrt(np.mean(np.square([each.mc_error for each in intervals]), axis=0))
    np.testing.assert_allclose(stated, spread, rtol=0.4)
