import pickle

import numpy as np
import pandas as pd
import polars as pl
import pytest
from scipy import stats
from sklearn.experimental import enable_iterative_imputer  # noqa: F401
from sklearn.impute import IterativeImputer
from statsmodels.imputation.mice import MICEData

import resamplekit as rk
from tests.helpers import close, fixture, noted

rng = np.random.default_rng(0)
DATA = pd.DataFrame({"x": rng.normal(size=60), "arm": [0, 1] * 30, "w": rng.uniform(1, 2, 60)})
DATA["y"] = (DATA.x + DATA.arm + rng.normal(size=60)).mask(rng.random(60) < 0.3)
DATA["id"] = np.arange(60) // 3


def regression_draw(x, y, rng):
    seen = ~np.isnan(y)
    design = np.column_stack([np.ones(len(y)), x])
    fitted = design @ np.linalg.lstsq(design[seen], y[seen])[0]
    spread = np.sqrt(np.sum((y - fitted)[seen] ** 2) / (seen.sum() - design.shape[1]))
    return np.where(seen, y, rng.normal(fitted, spread))


def impute(d, seed):
    return d.assign(y=regression_draw(d.x, d.y.to_numpy(), np.random.default_rng(seed)))


def both(d):
    return {"mean": d.y.mean(), "sd": d.y.std()}


def imputed(statistic=both, R=60, **options):
    return rk.boot_imputed(statistic, DATA, impute, R, rng=1, **options)


def by_the_paper(values, level=0.95):
    B, m = values.shape
    between = m * values.mean(axis=1).var(ddof=1)
    within = values.var(axis=1, ddof=1).mean()
    variance = (1 + 1 / B) * (between - within) / m + within / (B * m)
    df = variance**2 / (
        ((B + 1) / (B * m) * between) ** 2 / (B - 1) + within**2 / (B * m**2 * (m - 1))
    )
    return values.mean(), variance**0.5, stats.t.interval(level, df, values.mean(), variance**0.5)


@pytest.fixture(scope="module")
def recorded():
    """A result, and its outputs by resample and imputation, from the same calls made by hand."""
    seeds = {}

    def recording(d, seed):
        assert type(seed) is int
        seeds.setdefault(d.x.to_numpy().tobytes(), {})[seed] = None
        return impute(d, seed)

    result = rk.boot_imputed(both, DATA, recording, 80, m=3, rng=1)
    samples = [result.sample(r) for r in range(80)]
    values = [
        [list(both(impute(d, seed)).values()) for seed in list(seeds[d.x.to_numpy().tobytes()])[:3]]
        for d in samples
    ]
    return result, np.array(values)


def test_it_follows_the_papers_formulas(recorded):
    result, values = recorded
    close(result.t, values.mean(axis=1))
    close(result.indices(), rk.boot(len, DATA, 80, rng=1).indices())
    for j, name in enumerate(result.names):
        estimate, se, limits = by_the_paper(values[..., j], 0.9)
        close([result[name].t0, result[name].se, result.cov[j, j]], [estimate, se, se**2])
        close(tuple(rk.ci.auto(result, 0.9)[name]), limits)


def test_map_and_contrasts_apply_before_pooling(recorded):
    result, values = recorded
    estimate, se, limits = by_the_paper(values[..., 0] / values[..., 1])
    for ratio in (result.map(lambda v: v["mean"] / v["sd"]), result.contrasts("ratio")):
        close([np.ravel(ratio.t0), np.ravel(ratio.se)], [[estimate], [se]])
        close(np.ravel(rk.ci.normal(ratio)), limits)
    close(result.contrasts().se ** 2, [np.array([1, -1]) @ result.cov @ [1, -1]])


def test_auto_pools_on_the_natural_scale_and_keeps_it_through_a_monotone_map():
    spread = imputed(np.std, columns="y")
    close(tuple(rk.ci.auto(spread)), np.exp(rk.ci.normal(spread.map(np.log))))
    mean = imputed()["mean"]
    close(tuple(rk.ci.auto(mean.map(np.exp))), np.exp(rk.ci.auto(mean)))


def test_it_agrees_with_mice_within_monte_carlo_error():
    case = fixture("nhanes_mice")
    data = pd.DataFrame(case["data"]).astype(float).to_numpy()

    def chained(d, seed):
        rng = np.random.default_rng(seed)
        filled = np.where(np.isnan(d), np.nanmean(d, axis=0), d)
        for j in (1, 2) * 5:
            filled[:, j] = regression_draw(np.delete(filled, j, axis=1), d[:, j], rng)
        return filled

    statistic = lambda d: {"mean": d[:, 2].mean(), "slope": np.polyfit(d[:, 0], d[:, 2], 1)[0]}
    result = rk.boot_imputed(statistic, data, chained, case["R"], rng=1, on_error="nan")
    for name in result.names:
        theirs = case[name]
        assert abs(result[name].t0 - theirs["estimate"]) < 4 * theirs["se"] * (2 / case["R"]) ** 0.5
        assert abs(result[name].se / theirs["se"] - 1) < 4 * (1 / theirs["df"]) ** 0.5


def by_sklearn(d, seed):
    return IterativeImputer(sample_posterior=True, max_iter=1, random_state=seed).fit_transform(d)


def by_statsmodels(d, seed):
    chain = MICEData(d, k_pmm=5, rng=seed)
    chain.update_all(1)
    return chain.data


@pytest.mark.parametrize("imputer", [by_sklearn, by_statsmodels])
def test_other_libraries_impute(imputer):
    run = lambda: rk.boot_imputed(both, DATA[["x", "y"]], imputer, 20, rng=1)
    result = run()
    assert abs(result["mean"].t0 - imputed()["mean"].t0) < result["mean"].se
    close(result.t, run().t)


def test_containers_give_the_same():
    expected = imputed(rk.stats.correlation, columns=["x", "y"]).t
    pair = lambda d, seed: (d[0], regression_draw(*d, np.random.default_rng(seed)))
    arrays = (DATA.x.tolist(), DATA.y.to_numpy())
    close(rk.boot_imputed(rk.stats.correlation, arrays, pair, 60, rng=1).t, expected)
    in_polars = lambda d, seed: pl.from_pandas(impute(d.to_pandas(), seed))
    options = {"columns": ["x", "y"], "rng": 1}
    frame = pl.from_pandas(DATA)
    close(rk.boot_imputed(rk.stats.correlation, frame, in_polars, 60, **options).t, expected)


@pytest.mark.parametrize(
    "design",
    [
        {"strata": "arm"},
        {"clusters": "id"},
        {"scheme": rk.schemes.MovingBlock(3)},
    ],
    ids=["strata", "clusters", "blocks"],
)
def test_groups_and_weights_follow_their_rows(design):
    result = imputed(np.mean, 20, columns="y", by="arm", sample_weight="w", **design)
    by_hand = lambda d: [np.average(own.y, weights=own.w) for _, own in d.groupby("arm")]
    close(result.t, imputed(by_hand, 20, **design).t)
    assert result.contrasts(reference=0).names == ("1 - 0",)


def test_counted_rows_are_imputed_one_by_one():
    sizes = set()

    def sized(d, seed):
        sizes.add(len(d))
        return impute(d, seed)

    rk.boot_imputed(np.mean, DATA, sized, 5, columns="y", by="arm", counts=[2, 1] * 30)
    assert sizes == {90}


def test_an_imputer_may_assign_by_label():
    def by_label(d, seed):
        gaps = d.index[d.y.isna()]
        d.loc[gaps, "y"] = pd.Series(impute(d, seed).y.to_numpy())[gaps]
        return d

    close(
        rk.boot_imputed(both, DATA.set_axis(range(60, 0, -1)), by_label, 60, rng=1).t, imputed().t
    )


@pytest.mark.parametrize(
    ("events", "text"), [(2, "is their median"), (8, "on the log scale it is")]
)
def test_a_ratio_to_few_events_is_noted(events, text):
    y = np.concatenate([np.arange(40) < events, np.arange(40) < 20, [np.nan] * 10])
    arm = np.repeat([0, 1, 0], [40, 40, 10])
    fill = lambda y, seed: np.where(np.isnan(y), np.random.default_rng(seed).random(90) < 0.1, y)
    ratio = rk.boot_imputed(np.mean, y, fill, 100, by=arm, rng=1).contrasts("ratio", reference=0)
    assert np.isfinite(ratio.t0)
    assert noted(rk.ci.auto(ratio), text)


def test_a_group_that_a_resample_lacks_is_nan():
    result = imputed(rk.stats.mean, columns="y", by=np.arange(60) == 0)
    assert 0 < result["True"].n_failed < 60
    assert result["False"].n_failed == 0


def test_a_dict_by_groups_extends_to_the_longer_run():
    run = lambda R: imputed({"a": np.mean, "b": np.median}, R, columns="y", by="arm")
    for derive in (lambda r: r, lambda r: r["1[b]"], lambda r: r.contrasts().map(np.exp)):
        longer, expected = rk.extend(derive(run(15)), 10), derive(run(25))
        assert longer.names == expected.names
        close([longer.t0, longer.se], [expected.t0, expected.se])


def test_workers_checkpoints_pickles_and_files_give_the_same(tmp_path):
    result = imputed(R=30)
    imputed(R=10, checkpoint=tmp_path / "checkpoint")
    result.save(tmp_path / "result")
    others = [
        imputed(R=30, n_jobs=2),
        imputed(R=30, checkpoint=tmp_path / "checkpoint"),
        pickle.loads(pickle.dumps(result)),
        rk.load(tmp_path / "result", data=DATA),
    ]
    for other in others:
        close(rk.ci.auto(other.contrasts()), rk.ci.auto(result.contrasts()))
    with pytest.raises(ValueError, match="boot_imputed again"):
        rk.extend(rk.load(tmp_path / "result"), 5)
    with pytest.raises(ValueError, match="boot_imputed again"):
        rk.load(tmp_path / "result", both, DATA)


@pytest.mark.parametrize("method", ["bca", "studentized", "union", "calibrated", "order"])
def test_methods_that_delete_rows_are_refused(method, recorded):
    with pytest.raises(ValueError, match="imputed at random"):
        rk.boot_ci(recorded[0], method)


@pytest.mark.filterwarnings("error")
def test_tests_tables_and_text():
    result = imputed(np.mean, 300, columns="y", by="arm", strata="arm").contrasts(reference=0)
    test = rk.boot_test(result)
    assert rk.ci.auto(result, 1 - test.pvalue[0]).low[0] == pytest.approx(0, abs=1e-6)
    text = rk.report.methods_text(rk.report.table(rk.ci.auto(result), tests=test))
    assert "imputed twice in each resample" in " ".join(text.split())
    assert "von Hippel, P. T." in text


def test_noise_that_swamps_the_resamples_is_noted():
    noise = lambda d, seed: d.assign(y=np.random.default_rng(seed).normal(size=60))
    results = [rk.boot_imputed(both, DATA, noise, 20, rng=seed) for seed in range(4)]
    intervals = [rk.ci.auto(result["mean"]) for result in results]
    assert all(noted(each, "Raise") for each in intervals)
    assert any(noted(each, "variance of the resamples' means") for each in intervals)


@pytest.mark.parametrize(
    ("imputer", "options", "message"),
    [
        (lambda d, seed: d, {}, r"left \d+ missing value.*'y'"),
        (lambda d, seed: d, {"columns": ["x", "y"]}, r"left \d+ missing value.*'y'"),
        (lambda d, seed: None, {}, "returned None"),
        (lambda d, seed: d.dropna(), {}, "got 60 rows, but returned"),
        (lambda d, seed: impute(d, seed).sort_values("x"), {"by": "arm"}, "moved observed values"),
        (impute, {"m": 1}, "m must be"),
        (impute, {"scheme": rk.schemes.Bayesian()}, "imputer needs drawn rows"),
        (impute, {"scheme": rk.schemes.Subsample(20)}, "rescales"),
        (impute, {"stype": "i"}, "no stype="),
        (impute, {"colums": "y"}, "colums"),
        (None, {}, "impute must be a function"),
    ],
)
def test_refusals_name_the_cause(imputer, options, message):
    with pytest.raises((ValueError, TypeError), match=message):
        rk.boot_imputed(both, DATA, imputer, 10, **options)


def test_an_imputer_that_mixes_up_the_columns_is_noted():
    with pytest.warns(rk.ResampleWarning, match="changed observed values"):
        rk.boot_imputed(both, DATA, lambda d, seed: impute(d, seed).to_numpy()[:, ::-1], 10, rng=1)


def test_an_imputer_that_ignores_its_seed_is_noted():
    with pytest.warns(rk.ResampleWarning, match="one seed gave different"):
        rk.boot_imputed(both, DATA, lambda d, seed: impute(d, None), 10, rng=1)
    fixed = rk.boot_imputed(both, DATA, lambda d, seed: impute(d, 0), 10, rng=1)
    assert noted(rk.ci.auto(fixed), "the same estimates")
