"""Five models on four metrics, for 300 held-out biopsies. make_predictions.py wrote the data."""

from pathlib import Path

import pandas as pd

import resamplekit as rk
from resamplekit.metrics import average_precision, brier, log_loss, roc_auc

risks = pd.read_csv(Path(__file__).with_name("predictions.csv"))
malignant = risks.pop("malignant")
metrics = {"AUC": roc_auc, "AP": average_precision, "Brier": brier, "Log loss": log_loss}
models = rk.compare(metrics, malignant, risks, reference="logistic", R=1999, rng=1)
intervals = rk.ci.auto(models)
table = rk.report.table(intervals, tests=rk.boot_test(models, adjust="max-t"))
print(table.to_markdown(), rk.report.methods_text(table), sep="\n")
print(rk.report.table(rk.ci.ranks(models, ascending=["Brier", "Log loss"]), caption="Ranks"))
rk.plot.intervals(intervals).savefig("five_models.pdf")
