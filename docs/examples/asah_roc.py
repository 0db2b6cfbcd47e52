"""Two markers of outcome after a subarachnoid haemorrhage, compared. Writes asah_roc.png.

The data are from Turck et al. (2010); see asah-licence.md.
"""

from pathlib import Path

import pandas as pd

import resamplekit as rk

asah = pd.read_csv(Path(__file__).with_name("asah.csv"))
poor = asah["outcome"] == "Poor"
rocs = {marker: rk.roc.boot_roc(poor, asah[marker], rng=1) for marker in ("s100b", "ndka")}

print(rk.boot_ci(rocs["s100b"].auc), end="\n\n")
print(rk.ci.bca(rocs["s100b"].tpr_at([0.1, 0.2])), end="\n\n")
print(rk.ci.percentile(rocs["s100b"].best_threshold()), end="\n\n")

comparison = rk.compare(rk.metrics.roc_auc, poor, asah[["s100b", "ndka"]], rng=1, strata=poor)
print(rk.ci.bca(comparison), end="\n\n")
print(rk.roc.delong(poor, asah["s100b"], asah["ndka"]))

rk.plot.roc(rocs).savefig("asah_roc.png", dpi=130)
