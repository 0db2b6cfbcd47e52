import numpy as np
import pandas as pd
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import resamplekit as rk
from resamplekit.schemes import Crossed, Stream
from tests.helpers import close, lognormal, noted, plain

USER, ITEM = np.divmod(np.arange(500), 25)
Y = lognormal(20)[USER] + lognormal(25, 1)[ITEM] + lognormal(500, 2)
FRAME, SCHEME = pd.DataFrame({"user": USER, "item": ITEM, "y": Y}), Crossed(USER, ITEM)


def run(statistic=rk.stats.mean, data=Y, R=40, scheme=SCHEME, **more):
    return rk.boot(statistic, data, R, rng=1, scheme=scheme, **more)


@settings(max_examples=10, deadline=None, derandomize=True)
@given(st.integers(0, 999))
def test_the_stream_is_as_specified(seed):
    def counts(name, n):
        drawn = Stream.from_seed(seed).child(name).integers(range(2, 3), n, n)[0]
        return np.bincount(drawn, minlength=n)

    product = np.outer(counts("first", 20), counts("second", 25)).ravel()
    close(rk.boot(np.mean, Y, 3, rng=seed, scheme=SCHEME).sample(2), Y.repeat(product))


def test_the_variance_of_a_full_table_has_its_closed_form():
    table = Y.reshape(20, 25)
    users, items = table.mean(axis=1, keepdims=True), table.mean(axis=0)
    variance = users.var() / 20 + items.var() / 25 + (table - users - items).var() / 500
    assert run(R=9999).se == pytest.approx(np.sqrt(variance), rel=0.03)


@pytest.mark.parametrize("statistic", [rk.stats.mean, rk.stats.median, rk.stats.std])
@pytest.mark.parametrize("more", [{}, {"sample_weight": 1.0 + ITEM}, {"by": ITEM % 2}])
def test_kernels_and_plain_calls_agree(statistic, more):
    def called(x, sample_weight=None):
        return statistic(x, sample_weight=sample_weight)

    close(run(statistic, **more).t, run(called, **more).t)


def test_names_and_spellings_do_not_matter():
    spelled = FRAME.assign(user=pd.Categorical([f"u{-u}" for u in USER]), item=pd.array(-ITEM))
    for data in (spelled, pl.DataFrame({"user": USER, "item": ITEM, "y": Y})):
        close(run(data=data, columns="y", scheme=Crossed("user", "item")).t, run().t)


def test_files_checkpoints_and_workers(tmp_path):
    run(R=15, checkpoint=tmp_path / "part").save(tmp_path / "run")
    loaded = rk.load(tmp_path / "run", rk.stats.mean, Y)
    close(rk.extend(loaded, 25).t, run(plain(np.mean), n_jobs=2).t)
    close(run(R=15, checkpoint=tmp_path / "part").t, loaded.t)
    assert "20 and 25 levels; Owen 2007)" in rk.report.methods_text(rk.boot_ci(loaded))
    with pytest.raises(ValueError, match="checkpoint"):
        run(R=15, checkpoint=tmp_path / "part", scheme=Crossed(ITEM, USER))


@pytest.mark.usefixtures("figures")
def test_compare_contrasts_tests_and_plots():
    both = rk.compare(
        rk.metrics.accuracy, Y > 4, {"a": Y > 3, "b": Y > 5}, 199, rng=1, scheme=SCHEME
    )
    assert rk.plot.distribution(both).axes
    effect = run(R=999, by=ITEM % 2).contrasts()
    assert rk.boot_test(effect, rk.ci.auto(effect).low).pvalue == pytest.approx([0.05], abs=0.003)
    with pytest.raises(ValueError, match="not valid"):
        rk.ci.bca(effect)


def test_a_model_finds_the_factors_among_the_rows_that_it_kept():
    import statsmodels.formula.api as smf

    fit = smf.ols("y ~ 1", FRAME.assign(y=np.r_[np.nan, Y[1:]])).fit()
    result = rk.models.boot_model(fit, R=40, rng=1, scheme=Crossed("user", "item"))
    close(result.t[:, 0], run(data=Y[1:], scheme=Crossed(USER[1:], ITEM[1:])).t)


def test_notes():
    notes = lambda *args, **more: rk.ci.basic(run(*args, **more))
    assert noted(notes(scheme=Crossed(USER, np.arange(500) // 5)), "nested")
    assert noted(notes(scheme=Crossed(USER, ITEM % 5)), "only 5 levels")
    assert noted(notes(lambda d: d.groupby("user")["y"].mean().mean(), FRAME), "count as two")
    assert not notes(lambda d: d["y"].mean(), FRAME, 199).notes
    with pytest.warns(rk.ResampleWarning, match="order"):
        run(data=FRAME["y"], scheme=Crossed(FRAME["user"][::-1], ITEM))


@pytest.mark.parametrize(
    ("more", "text"),
    [
        ({"scheme": Crossed("user", "item")}, "not a column"),
        ({"scheme": Crossed(USER[1:], ITEM)}, "lengths differ"),
        ({"scheme": Crossed(USER, np.where(ITEM, ITEM, np.nan))}, "missing"),
        ({"scheme": Crossed(USER, 0 * ITEM)}, "one level"),
        ({"strata": USER % 2}, "Drop strata"),
        ({"clusters": USER}, "Drop strata"),
        ({"statistic": lambda a, b: 0, "data": (Y, Y), "paired": False}, "one table"),
    ],
)
def test_bad_designs(more, text):
    with pytest.raises(ValueError, match=text):
        run(**more)
