"""Data with awkward labels, and a fit of every model that has a family."""

import numpy as np
import pandas as pd
import statsmodels.api as sm
import statsmodels.formula.api as smf


def make_data():
    """Group ids run downwards, the first stratum sorts last, and the index starts at 100."""
    rng, n = np.random.default_rng(0), 60
    group = np.repeat(np.arange(12), 5)
    d = pd.DataFrame({"id": 30 - group, "x": rng.normal(size=n), "row": np.arange(n)})
    d["name"] = "p" + d["id"].astype(str)
    d["school"] = group // 2
    d["sex"] = np.where(d.row % 2, "f", "m")
    d["w"] = rng.uniform(1, 2, n)
    d["y"] = d.x + rng.normal(0, 2, 12)[group] + rng.normal(size=n)
    d["b"] = 1 * (d.x + rng.logistic(0, 2, n) > 0)
    d["n"] = rng.negative_binomial(1, 1 / (1 + 4 * np.exp(d.x / 3)))
    d["time"] = rng.exponential(np.where(d.sex == "m", 1, 3) * np.exp(group / 6))
    d["dead"] = 1 * (d.row % 7 > 0)
    return d.set_axis(100 + np.arange(n))


D = make_data()
EXAMPLES = {
    "OLS": lambda d: smf.ols("y ~ x", d).fit(),
    "WLS": lambda d: smf.wls("y ~ x", d, weights=d.w).fit(),
    "GLM": lambda d: smf.glm("n ~ x", d, family=sm.families.Poisson()).fit(),
    "Logit": lambda d: smf.logit("b ~ x", d).fit(disp=0),
    "Probit": lambda d: smf.probit("b ~ x", d).fit(disp=0),
    "Poisson": lambda d: smf.poisson("n ~ x", d).fit(disp=0),
    "RLM": lambda d: smf.rlm("y ~ x", d).fit(),
    "QuantReg": lambda d: smf.quantreg("y ~ x", d).fit(max_iter=5000),
    "NegativeBinomial": lambda d: smf.negativebinomial("n ~ x", d).fit(disp=0),
    "PHReg": lambda d: smf.phreg("time ~ x", d, status="dead", strata="sex").fit(),
    "GEE": lambda d: smf.gee("y ~ x", "id", d).fit(),
    "MixedLM": lambda d: smf.mixedlm("y ~ x", d, groups="id", missing="drop").fit(),
}
