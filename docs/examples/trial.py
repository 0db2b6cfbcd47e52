"""A two-arm trial with subgroups and a survival endpoint. Data: see veteran-licence.md."""

from pathlib import Path

import pandas as pd

import resamplekit as rk

df = pd.read_csv(Path(__file__).with_name("veteran.csv"))
df["arm"] = df["trt"].map({1: "standard", 2: "test"})
df["subgroup"] = df["prior"].map({0: "No prior therapy", 10: "Prior therapy"})
design = {"columns": ["time", "status"], "by": ["subgroup", "arm"], "strata": ["subgroup", "arm"]}
arms = rk.boot(rk.stats.rmst, df, kwargs={"tau": 180}, rng=1, **design).named(unit="patients")
gains = arms.contrasts(reference="standard")
rows, tests = [rk.ci.auto(arms), rk.ci.auto(gains)], rk.boot_test(gains, adjust="holm")
table = rk.report.table(rows, tests=tests, caption="Mean days alive, of the first 180")
print(table.to_markdown(), rk.report.methods_text(table), sep="\n")
rk.plot.intervals(rows[1], xlabel="Days gained, of the first 180").savefig("trial.pdf")
