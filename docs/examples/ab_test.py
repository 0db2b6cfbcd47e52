"""An A/B test whose users have several sessions each. The data are simulated."""

import numpy as np
import pandas as pd

import resamplekit as rk

rng = np.random.default_rng(1)
user = rng.integers(3000, size=12_000)
log = pd.DataFrame({"user": user, "arm": np.where(user % 2, "new", "old")})
log["spend"] = rng.gamma(2, size=3000)[user] * rng.exponential(np.where(user % 2, 11, 10))
measures = {"Mean spend": rk.stats.mean, "Median spend": rk.stats.median}
arms = rk.boot(measures, log, columns="spend", by="arm", strata="arm", clusters="user", rng=1)
arms = arms.named(unit="visits", clusters="users")
lift = arms.contrasts("lift", reference="old")
rows, tests = [rk.ci.auto(arms), rk.ci.auto(lift)], rk.boot_test(lift)
table = rk.report.table(rows, tests=tests, percent=["new / old - 1"])
print(table.to_markdown(), rk.report.methods_text(table), sep="\n")
rk.plot.intervals(rows[1]).savefig("ab_test.pdf")
