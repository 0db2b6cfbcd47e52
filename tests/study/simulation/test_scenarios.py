import joblib
import numpy as np
import pandas as pd
import pytest
from distributed import Client, LocalCluster

import resamplekit as rk
from tests.study.simulation.examples import SCENARIOS, study

pytestmark = pytest.mark.filterwarnings("ignore::resamplekit.ResampleWarning")


def test_a_scenarios_trials_depend_on_its_name_and_not_on_the_rest():
    whole = study(level=[0.8, 0.95]).trials
    alone = study({"skewed": SCENARIOS["skewed"]}, n=20).trials
    part = whole.query("scenario == 'skewed' and n == 20 and level == 0.95")
    pd.testing.assert_frame_equal(alone, part.reset_index(drop=True))
    renamed = study({"other": SCENARIOS["skewed"]}, 2, n=20).trials
    assert not np.isin(renamed["estimate"], alone["estimate"]).any()
    assert whole["scenario"].tolist() == sorted(whole["scenario"])


def test_scenarios_may_have_groups_of_their_own_and_a_method_sees_every_column():
    def arms(*names):
        return lambda n, rng: pd.DataFrame({"y": rng.normal(size=n), "arm": np.resize(names, n)})

    def spans(result, level):
        by_arm = result.data.groupby("arm")["y"]
        return by_arm.min(), by_arm.max()

    scenarios = {"two": arms("a", "b"), "three": arms("a", "b", "c")}
    truth = {"two": {"a": 0, "b": 0}, "three": {"a": 0, "b": 0, "c": 100}}
    options = {"columns": "y", "by": "arm", "strata": "arm", "methods": {"spans": spans}}
    frame = study(scenarios, truth, 90, rk.stats.mean, **options).to_frame()
    assert frame["name"].tolist() == ["a", "b", "a", "b", "c"]
    assert frame["coverage"].tolist() == [1, 1, 1, 1, 0]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"truth": {"normal": 1}}, "lacks 'skewed'"),
        ({"truth": [1, 2]}, "dict by scenario"),
        ({"null": {"normal": 1}}, "null is one number"),
        ({"simulate": {}}, "one or more scenarios"),
        ({"simulate": {"normal": 3}}, "in the scenario 'normal'"),
        ({"level": []}, "level must be"),
        ({"level": [0.9, 95]}, "0.95"),
    ],
)
def test_bad_arguments_name_their_cause(change, message):
    with pytest.raises((ValueError, TypeError), match=message):
        study(**change)


def test_a_dask_cluster_gives_the_same_study():
    expected = study()
    options = {"host": "127.0.0.1", "dashboard_address": None, "threads_per_worker": 1}
    with (
        LocalCluster(n_workers=2, **options) as cluster,
        Client(cluster),
        joblib.parallel_config("dask"),
    ):
        found = study(n_jobs=-1)
    pd.testing.assert_frame_equal(found.trials, expected.trials)
    assert found.notes == expected.notes
