"""How well does the marker s100b predict a poor outcome after a subarachnoid haemorrhage?

The data are from Turck et al. (2010); see asah-licence.md. With RSeed and convention="r", the
figures are those that R's boot and boot.ci print after set.seed(123).
"""

import csv
from pathlib import Path

import resamplekit as rk

with Path(__file__).with_name("asah.csv").open() as file:
    patients = list(csv.DictReader(file))
outcome = [patient["outcome"] for patient in patients]
s100b = [float(patient["s100b"]) for patient in patients]

result = rk.boot(
    rk.metrics.roc_auc, (outcome, s100b), R=1000, rng=rk.RSeed(123), kwargs={"pos_label": "Poor"}
)
print(result, end="\n\n")
print(f"{rk.boot_ci(result, convention='r'):.4f}")
