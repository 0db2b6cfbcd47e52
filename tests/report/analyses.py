"""Ten analyses, each as its author would write it. Each gives a table and a figure."""

import numpy as np
import pandas as pd
import statsmodels.api as sm
import statsmodels.formula.api as smf
from statsmodels.tsa.api import AutoReg

import resamplekit as rk
from tests.helpers import ROOT

EXAMPLES = ROOT / "docs/examples"
R = 1999


def trial():
    df = pd.read_csv(EXAMPLES / "veteran.csv")
    df["arm"] = df["trt"].map({1: "Standard", 2: "Test"})
    df["prior therapy"] = df["prior"].map({0: "No prior therapy", 10: "Prior therapy"})
    cells = ["prior therapy", "arm"]
    design = {"columns": ["time", "status"], "by": cells, "strata": cells}
    arms = rk.boot(rk.stats.rmst, df, R, kwargs={"tau": 180}, rng=1, **design).named(
        unit="patients"
    )
    gains = arms.contrasts(reference="Standard")
    rows = [rk.ci.auto(arms), rk.ci.auto(gains)]
    table = rk.report.table(rows, tests=rk.boot_test(gains, adjust="holm"))
    return table, rk.plot.intervals(rows[1])


def markers():
    asah = pd.read_csv(EXAMPLES / "asah.csv")
    poor = asah["outcome"] == "Poor"
    rocs = {name: rk.roc.boot_roc(poor, asah[name.lower()], R, rng=1) for name in ("S100B", "NDKA")}
    rows = {
        name: [rk.ci.auto(each.named(unit="patients")) for each in (roc.auc, roc.best_threshold())]
        for name, roc in rocs.items()
    }
    return rk.report.table(rows), rk.plot.roc(rocs)


def five_models():
    risks = pd.read_csv(EXAMPLES / "predictions.csv")
    malignant = risks.pop("malignant")
    metrics = {"AUC": rk.metrics.roc_auc, "Brier score": rk.metrics.brier}
    models = rk.compare(metrics, malignant, risks, reference="logistic", R=R, rng=1)
    models = models.named(unit="biopsies")
    intervals = rk.ci.auto(models)
    table = rk.report.table(intervals, tests=rk.boot_test(models, adjust="max-t"))
    return table, rk.plot.intervals(intervals)


def ab_test():
    rng = np.random.default_rng(1)
    user = rng.integers(3000, size=12_000)
    log = pd.DataFrame({"user": user, "arm": np.where(user % 2, "new", "old")})
    log["spend"] = rng.gamma(2, size=3000)[user] * rng.exponential(np.where(user % 2, 11, 10))
    measures = {"Mean spend": rk.stats.mean, "Median spend": rk.stats.median}
    arms = rk.boot(
        measures, log, R, columns="spend", by="arm", strata="arm", clusters="user", rng=1
    )
    arms = arms.named(unit="visits", clusters="users")
    change = arms.contrasts("lift", reference="old")
    rows = [rk.ci.auto(arms), rk.ci.auto(change)]
    table = rk.report.table(rows, tests=rk.boot_test(change), percent=["new / old - 1"])
    return table, rk.plot.intervals(rows[1])


def survey():
    people = pd.read_csv(EXAMPLES / "nhanes.csv").dropna(subset="HI_CHOL")
    people["sex"] = people["RIAGENDR"].map({1: "Men", 2: "Women"})
    design = {
        "strata": "SDMVSTRA",
        "clusters": ["SDMVSTRA", "SDMVPSU"],
        "sample_weight": "WTMEC2YR",
    }
    shares = rk.boot(
        rk.stats.mean,
        people,
        R,
        columns="HI_CHOL",
        by="sex",
        scheme=rk.schemes.Survey(),
        rng=1,
        **design,
    )
    shares = shares.named(
        "Prevalence of high cholesterol", unit="people", clusters="primary sampling units"
    )
    rows = [rk.ci.auto(shares), rk.ci.auto(shares.contrasts(reference="Men"))]
    return rk.report.table(rows, percent=True), rk.plot.intervals(rows)


def cohort():
    rng = np.random.default_rng(2)
    df = pd.DataFrame({"age": rng.normal(60, 10, 600)})
    df["treated"] = 1 * (rng.logistic(size=600) < (df["age"] - 60) / 10)
    df["stroke"] = 1 * (rng.logistic(size=600) < (df["age"] - 70) / 12 - 0.7 * df["treated"])
    return df


def margins():
    fit = smf.logit("stroke ~ treated + age", cohort()).fit(disp=False)
    risks = rk.models.boot_margins(fit, "treated", R=R, rng=1).named(unit="patients")
    effects = [risks.contrasts(kind, reference=0) for kind in ("difference", "ratio")]
    rows = [rk.ci.auto(each) for each in (risks, *effects)]
    return rk.report.table(rows, percent=True), rk.plot.intervals(rows)


def imputation():
    rng = np.random.default_rng(3)
    df = pd.DataFrame({"age": rng.normal(55, 10, 200)})
    df["blood pressure"] = 100 + 0.6 * df["age"] + rng.normal(0, 12, 200)
    df.loc[rng.random(200) < df["age"] / 150, "blood pressure"] = np.nan

    def impute(data, seed):
        age, pressure = data["age"].to_numpy(), data["blood pressure"].to_numpy()
        seen = ~np.isnan(pressure)
        fitted = np.polyval(np.polyfit(age[seen], pressure[seen], 1), age)
        noise = np.random.default_rng(seed).choice((pressure - fitted)[seen], len(age))
        return data.assign(**{"blood pressure": np.where(seen, pressure, fitted + noise)})

    result = rk.boot_imputed(rk.stats.mean, df, impute, 200, columns="blood pressure", rng=1)
    interval = rk.ci.auto(result.named(unit="participants"))
    return rk.report.table(interval), rk.plot.intervals(interval)


def competing_risks():
    rng = np.random.default_rng(4)
    df = pd.DataFrame({"donor": np.resize(["Sibling", "Unrelated"], 400)})
    times = rng.exponential([[30], [1], [40]], (3, 400))
    times[1] *= np.where(df["donor"] == "Sibling", 40, 25)
    df["months"], df["status"] = times.min(axis=0), times.argmin(axis=0)
    design = {"columns": ["months", "status"], "by": "donor", "strata": "donor"}
    kwargs = {"cause": 1, "at": [6, 12, 24]}
    result = rk.boot(rk.stats.cumulative_incidence, df, R, kwargs=kwargs, rng=1, **design)
    result = result.named("Cumulative incidence of relapse", unit="patients")
    rows = [rk.ci.auto(result), rk.ci.auto(result.contrasts(reference="Sibling"))]
    return rk.report.table(rows, percent=True), rk.plot.band(result)


def forecast():
    gdp = sm.datasets.macrodata.load_pandas().data["realgdp"]
    gdp.index = pd.period_range("1959Q1", periods=len(gdp), freq="Q")
    growth = (400 * np.log(gdp).diff().dropna()).rename("GDP growth")
    result = rk.models.boot_predict(AutoReg(growth, 2).fit(), R=R, steps=4, rng=1).named(
        unit="quarters"
    )
    return rk.report.table(rk.ci.auto(result)), rk.plot.band(result)


def own_function():
    rng = np.random.default_rng(5)
    df = pd.DataFrame({"arm": np.resize(["new", "usual"], 300)})
    df["cost"] = rng.gamma(4, np.where(df["arm"] == "new", 1500, 1100))
    df["qaly"] = rng.normal(np.where(df["arm"] == "new", 0.74, 0.70), 0.2)

    def increments(d):
        new, usual = d[d.arm == "new"], d[d.arm == "usual"]
        cost, gain = new.cost.mean() - usual.cost.mean(), new.qaly.mean() - usual.qaly.mean()
        return {"cost": cost, "qaly": gain, "icer": cost / gain}

    names = {
        "cost": "Incremental cost (£)",
        "qaly": "Incremental QALYs",
        "icer": "ICER (£ per QALY)",
    }
    result = rk.boot(increments, df, R, strata="arm", rng=1).named(names, unit="patients")
    interval = rk.ci.auto(result)
    return rk.report.table(interval), rk.plot.intervals(interval)


ANALYSES = (
    trial,
    markers,
    five_models,
    ab_test,
    survey,
    margins,
    imputation,
    competing_risks,
    forecast,
    own_function,
)
