import numpy as np
import pytest

import resamplekit as rk
from resamplekit.ci import normal
from resamplekit.report import table
from tests.report.results import DASH, A, B


def test_models_by_metrics_with_adjusted_p_values():
    y = np.arange(60) % 2
    rng = np.random.default_rng(0)
    metrics = {"auc": rk.metrics.roc_auc, "ap": rk.metrics.average_precision}
    result = rk.compare(metrics, y, {m: y + rng.normal(size=60) for m in "ab"}, 199, rng=1)
    interval, test = normal(result), rk.boot_test(result, method="normal", adjust="holm")
    paper = table(interval, tests=test)
    frame = paper.to_frame()
    assert list(frame.index) == ["a", "b", "a - b"]
    assert list(frame) == ["auc", "adjusted p (auc)", "ap", "adjusted p (ap)"]
    assert frame.loc["b", "ap"] == f"{interval['b[ap]']:.3f}".replace("95% CI ", "")
    shown = float(frame.loc["a - b", "adjusted p (ap)"])
    assert shown == pytest.approx(test["a - b[ap]"].adjusted, rel=0.05)
    assert "Holm" in paper.notes[1]
    whole = table(interval, digits=2).to_frame()
    assert table(interval[["b", "a"]], digits=2).to_frame().equals(whole.loc[["b", "a"]])


def test_p_values_by_row_share_a_column():
    test = rk.boot_test(A, null=0, method="normal")
    rows = {"A": normal(A), "B": normal(B), "C": normal(B)}
    column = table(rows, tests={"A": test, "B": 0.0496}).to_frame()["p"]
    assert float(column["A"]) == pytest.approx(test.pvalue, rel=0.05)
    assert column.tolist()[1:] == ["0.0496", DASH]
