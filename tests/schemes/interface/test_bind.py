"""Schemes that a user writes with `bind`, from the public API alone."""

import pickle
import warnings
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
import polars as pl
import pytest
import statsmodels.api as sm

import resamplekit as rk
from resamplekit.schemes import Crossed, Poisson, ReplicateWeights, Scheme, Survey, Traits
from tests.helpers import close, lognormal

ROW = np.arange(120)
DATA = pd.DataFrame(
    {
        "y": lognormal(120),
        "x": lognormal(120, 1),
        "w": 1 + ROW % 7,
        "stratum": np.array(list("dbca"))[ROW % 4],
        "psu": ROW // 4 % 5,  # Numbered afresh in each stratum.
        "population": 20 + 10 * (ROW % 4),
        "user": [f"user {j}" for j in ROW % 24],
        "item": ROW % 23,
    }
)
X = DATA["y"].to_numpy()


def printed(result, method="auto"):
    interval = rk.boot_ci(result, method)
    return repr(result), repr(interval), rk.report.methods_text(interval)


@dataclass(frozen=True, eq=False)
class OwnSurvey(Scheme):
    population: Any
    yields = "weights"

    def bind(self, observed):
        return replace(self, population=observed.numbers(self.population, "population"))

    def traits(self, design):
        df = design.clusters.max() - design.strata.max()  # A NumPy integer.
        return Traits(survey=True, shows_bias=False, df=df, citation="Rao, Wu and Yue 1992")

    def draw(self, design, stream, replicates):
        factors = np.empty((len(replicates), design.n))
        start = 0
        for stratum in pd.unique(design.strata):
            rows = design.strata == stratum
            unit = pd.factorize(design.clusters[rows])[0]
            n = unit.max() + 1
            drawn = stream.integers(replicates, high=n, size=start + n - 1)[:, start:]
            times = (drawn[:, :, np.newaxis] == unit).sum(axis=1)
            factors[:, rows] = 1 + np.sqrt(1 - n / self.population[rows]) * (
                times * n / (n - 1) - 1
            )
            start += n
        return factors

    def check(self, design):
        return []

    def describe(self):
        return "rescaled finite-population survey bootstrap"


@pytest.mark.parametrize("frame", [pd.DataFrame, pl.DataFrame])
@pytest.mark.parametrize("statistic", [rk.stats.total, np.mean])
def test_a_user_can_write_survey(frame, statistic, tmp_path):
    data = frame(DATA.to_dict("list"))
    design = {"columns": "y", "strata": "stratum", "clusters": "psu", "sample_weight": "w"}
    own, ours = (
        rk.boot(statistic, data, 99, rng=1, scheme=kind("population"), **design)
        for kind in (OwnSurvey, Survey)
    )
    close(own.t, ours.t)
    close(own.se, ours.se)
    close(tuple(rk.ci.normal(own)), tuple(rk.ci.normal(ours)))
    assert printed(own) == printed(ours)
    assert "in 20 clusters" in repr(own)
    own.save(tmp_path / "own")
    assert printed(rk.load(tmp_path / "own")) == printed(ours)


def test_a_users_survey_serves_a_model():
    fit = sm.WLS.from_formula("y ~ x", DATA, weights=DATA["w"]).fit()
    own, ours = (
        rk.models.boot_model(fit, 49, rng=1, strata="stratum", clusters="psu", scheme=scheme)
        for scheme in (OwnSurvey("population"), Survey("population"))
    )
    close(own.t, ours.t)
    assert printed(own) == printed(ours)


def test_only_a_survey_may_repeat_its_ids():
    class NotASurvey(OwnSurvey):
        def traits(self, design):
            return Traits()

    with pytest.raises(ValueError, match="spans several strata"):
        rk.boot(np.mean, DATA, strata="stratum", clusters="psu", scheme=NotASurvey("population"))


@dataclass(frozen=True, eq=False)
class KeyedPoisson(Scheme):
    labels: Any = None

    def bind(self, observed):
        (labels,) = observed.cluster_labels
        return KeyedPoisson(labels)

    def traits(self, design):
        return Traits(exchangeable=True, fixed_size=False, may_be_empty=True)

    def draw(self, design, stream, replicates):
        steps = np.cumsum(np.cumprod([np.exp(-1), *(1 / np.arange(1, 20))]))
        counts = np.empty((len(replicates), design.n), int)
        for label in set(self.labels):
            uniforms = stream.child(str(label)).uniforms(replicates, 1)
            counts[:, self.labels == label] = steps.searchsorted(uniforms)
        return [np.repeat(np.arange(design.n), own) for own in counts]

    def check(self, design):
        return []

    def describe(self):
        return "keyed Poisson bootstrap"


def test_a_poisson_keyed_by_labels_ignores_the_order_of_the_rows():
    def run(data, scheme):
        return rk.boot(np.mean, data, 999, rng=1, columns="y", clusters="user", scheme=scheme)

    own = run(DATA, KeyedPoisson())
    close(run(DATA[::-1], KeyedPoisson()).t, own.t)
    assert own.se == pytest.approx(run(DATA, Poisson()).se, rel=0.15)  # Each is within 3% or so.
    assert rk.ci.bca(own).low < own.t0


def test_a_users_empty_resamples_are_counted():
    result = rk.boot(np.max, [1, 2, 3], 99, rng=1, clusters=list("aab"), scheme=KeyedPoisson())
    empty = sum(len(rows) == 0 for rows in result.indices())
    assert result.n_failed == empty > 0
    assert f"{empty} resamples were empty" in repr(result)


@dataclass(frozen=True, eq=False)
class OwnCrossed(Scheme):
    first: Any
    second: Any

    def bind(self, observed):
        return OwnCrossed(
            observed.codes(self.first, "first"), observed.codes(self.second, "second")
        )

    def traits(self, design):
        return Traits(factors=(self.first, self.second), citation="Owen 2007")

    def draw(self, design, stream, replicates):
        counts = 1
        for name, codes in (("first", self.first), ("second", self.second)):
            levels = codes.max() + 1
            drawn = stream.child(name).integers(replicates, high=levels, size=levels)
            counts = counts * (drawn[:, :, np.newaxis] == codes).sum(axis=1)
        return [np.repeat(np.arange(design.n), own) for own in counts]

    def describe(self):
        return "pigeonhole bootstrap (crossed factors with 24 and 23 levels)"


def test_a_user_can_write_crossed():
    def mean_of_users(d):
        return d.groupby("user")["y"].mean().mean()

    own, ours = (
        rk.boot(mean_of_users, DATA, 19, rng=1, scheme=kind("user", "item"))
        for kind in (OwnCrossed, Crossed)
    )
    close(own.t, ours.t)
    assert printed(own, "percentile") == printed(ours, "percentile")
    assert "copies" in repr(own)


@pytest.mark.parametrize("kind", [Crossed, OwnCrossed])
def test_factors_are_checked_against_each_other(kind):
    with pytest.warns(rk.ResampleWarning, match="first and second hold the same labels"):
        rk.boot(np.mean, X, 9, scheme=kind(DATA["user"], DATA["item"][::-1]))
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        rk.boot(np.mean, X, 9, scheme=kind(DATA["user"], DATA["item"]))


@dataclass(frozen=True)
class Fitted(Scheme):
    """Fits an exponential once. Each fit is a line in a file, which workers would reach too."""

    log: Any
    mean: float | None = None
    yields = "data"

    def bind(self, observed):
        with self.log.open("a") as file:
            file.write("fit\n")
        values = observed.data
        return Fitted(self.log, float(np.mean(values[0] if isinstance(values, tuple) else values)))

    def draw(self, design, stream, replicates):
        return -np.log(stream.uniforms(replicates, design.n))

    def realize(self, data, draw):
        return self.mean * draw

    def describe(self):
        return f"exponential bootstrap (mean {self.mean:.6g})"


@pytest.fixture
def log(tmp_path):
    return tmp_path / "fits"


def fits(log):
    return len(log.read_text().split())


def test_a_model_is_fitted_once_for_all_later_work(log, tmp_path):
    result = rk.boot(lambda x: x.mean(), X, 199, rng=1, scheme=Fitted(log), n_jobs=2)
    assert result.se == pytest.approx(X.mean() / np.sqrt(len(X)), rel=0.2)  # Four standard errors.
    close(result.sample(7).mean(), result.t[7])
    longer = rk.extend(pickle.loads(pickle.dumps(result)), 100)
    rk.boot_ci(result.map(np.log), ["auto", "normal", "basic", "bc"])
    rk.boot_test(result, null=1)
    result.save(tmp_path / "result")
    assert printed(rk.load(tmp_path / "result", data=X)) == printed(result)
    assert fits(log) == 1
    close(longer.t, rk.boot(np.mean, X, 299, rng=1, scheme=Fitted(log)).t)


def test_a_checkpoint_resumes_with_the_same_fit(log, tmp_path):
    options = {"scheme": Fitted(log), "checkpoint": tmp_path / "run"}
    first = rk.boot(np.mean, X, 20, **options)
    again = rk.boot(np.mean, X, 40, **options)
    close(again.t[:20], first.t)
    assert fits(log) == 2


def test_a_study_binds_once_to_each_data_set(log):
    made = []

    def simulate(n, rng):
        made.append(n)
        return rng.exponential(size=n)

    options = {"n": 30, "trials": 6, "R": 39, "methods": "percentile", "rng": 1}
    rk.coverage(np.mean, simulate, truth=1, scheme=Fitted(log), **options)
    assert fits(log) == len(made) >= 6


@dataclass(frozen=True)
class Chooses(Scheme):
    """Hands over to another scheme, and so has no draw."""

    choose: Any
    yields = "weights"

    def bind(self, observed):
        return self.choose(observed)


def test_compare_and_resamples_bind_once_and_follow_the_bound_scheme():
    seen = []

    def blocks(observed):
        seen.append(observed.design.n)
        return rk.schemes.CircularBlock(4)

    models = {"a": DATA["x"], "b": DATA["w"]}
    own, ours = (
        rk.compare(rk.metrics.mae, X, models, R=19, rng=1, scheme=scheme)
        for scheme in (Chooses(blocks), rk.schemes.CircularBlock(4))
    )
    close(own.t, ours.t)
    samples = [sample for sample, _ in rk.resamples(ROW, 19, rng=1, scheme=Chooses(blocks))]
    close(samples, ours.indices())
    assert seen == [120, 120]


def test_resamples_refuses_by_what_the_bound_scheme_yields(log):
    class SeemsToDrawRows(Chooses):
        yields = "rows"

    with pytest.raises(ValueError, match="SeemsToDrawRows draws weights"):
        rk.resamples(X, scheme=SeemsToDrawRows(lambda observed: rk.schemes.Bayesian()))
    with pytest.raises(ValueError, match="ReplicateWeights draws weights"):
        rk.resamples(DATA, scheme=ReplicateWeights(["x", "y"], "brr"))
    with pytest.raises(ValueError, match="draws data"):
        rk.resamples(X, scheme=Fitted(log))


BUILT_IN = [
    (rk.schemes.Ordinary(), {"clusters": "user"}),
    (Poisson(), {}),
    (Poisson(), {"clusters": ["stratum", "psu"]}),
    (Crossed("user", "item"), {}),
    (Survey("population"), {"strata": "stratum", "clusters": "psu", "sample_weight": "w"}),
    (Survey(50), {"strata": "stratum", "clusters": "psu", "sample_weight": "w"}),
    (ReplicateWeights(["x", "w", "item"], "brr"), {"sample_weight": "w"}),
]


@pytest.mark.parametrize(("scheme", "design"), BUILT_IN)
@pytest.mark.parametrize("times", [0, 1, 2])
def test_bind_may_return_a_built_in_however_often_bound(scheme, design, times):
    def choose(observed):
        bound = scheme
        for _ in range(times):
            bound = bound.bind(observed)
        return bound

    R = 3 if isinstance(scheme, ReplicateWeights) else 9
    own, ours = (
        rk.boot(rk.stats.mean, DATA, R, rng=1, columns="y", scheme=each, **design)
        for each in (Chooses(choose), scheme)
    )
    close(own.t, ours.t)
    assert repr(own) == repr(ours)


def test_bind_cannot_change_the_run():
    def meddle(observed):
        data = observed.data
        assert list(data.columns) == list(DATA.columns)
        data["y"] = 0
        observed.cluster_labels[0][:] = 0
        observed.numbers("y")[:] = 0
        with pytest.raises(ValueError, match="read-only"):
            observed.sample_weight[:] = 1
        return Poisson()

    options = {"R": 9, "rng": 1, "columns": "y", "clusters": "item", "sample_weight": "w"}
    own = rk.boot(np.mean, DATA, scheme=Chooses(meddle), **options)
    close(own.t, rk.boot(np.mean, DATA, scheme=Poisson(), **options).t)


def test_mistakes_are_explained():
    class Idle(Scheme):
        def bind(self, observed):
            return self

    class BadFactor(OwnCrossed):
        def bind(self, observed):
            return self

    for scheme, error, message in [
        (Chooses(lambda observed: None), TypeError, "Chooses.bind must return the scheme"),
        (Chooses(lambda observed: observed.numbers("z", "size")), ValueError, "size='z' is not a"),
        (Chooses(lambda observed: observed.codes(None, "arm")), TypeError, "arm must be a column"),
        (Idle(), TypeError, "Idle has no draw method"),
        (BadFactor(ROW[:5], ROW), ValueError, "120 integer codes"),
    ]:
        with pytest.raises(error, match=message):
            rk.boot(np.mean, DATA, columns="y", scheme=scheme)
