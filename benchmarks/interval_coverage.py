"""How often each 95% interval covers, on nine problems. Prints the tables of docs/choosing.md.

It also redraws docs/figures/coverage.png. It takes about 40 minutes on two cores.
"""

import warnings
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from matplotlib import pyplot
from scipy import stats

import resamplekit as rk

SIZES, TRIALS, R, INNER = (20, 50, 200), 2000, 999, 99
FIGURE = Path(__file__).parents[1] / "docs/figures/coverage.png"


def exponential(n, rng):
    return rng.exponential(size=n)


def correlated(n, rng):
    x, noise = rng.normal(size=(2, n))
    return x, 0.5 * x + np.sqrt(0.75) * noise


def binormal(n, rng):
    y = np.arange(n) % 2
    return y, rng.normal(size=n) + y * np.sqrt(2) * stats.norm.ppf(0.9)


def rare(n, rng):
    """10% positives; sensitivity 0.8 and specificity 0.95."""
    y = rng.random(n) < 0.1
    return y, rng.random(n) < np.where(y, 0.8, 0.05)


PROBLEMS = {
    "mean, exponential": (rk.stats.mean, exponential, 1),
    "mean, lognormal": (rk.stats.mean, lambda n, rng: rng.lognormal(size=n), np.exp(0.5)),
    "SD, normal": (rk.stats.std, lambda n, rng: rng.normal(size=n), 1),
    "SD, exponential": (rk.stats.std, exponential, 1),
    "correlation 0.5": (rk.stats.correlation, correlated, 0.5),
    "ratio of means": (rk.stats.ratio, lambda n, rng: tuple(rng.exponential(size=(2, n))), 1),
    "median, exponential": (rk.stats.median, exponential, np.log(2)),
    "AUC 0.9": (rk.metrics.roc_auc, binormal, 0.9),
    "F1, 10% positives": (rk.metrics.f1, rare, 0.16 / (0.16 + 0.045 + 0.02)),
}
SIX = list(PROBLEMS)[:6]
METHODS = {name: name for name in ("normal", "basic", "percentile", "hdi", "bc", "bca", "abc")}
METHODS |= {
    "calibrated": partial(rk.ci.calibrated, inner=INNER),
    "studentized": "studentized",
    "studentized, auto": partial(rk.ci.studentized, transform="auto"),
}


def study(problem):
    methods = {key: m for key, m in METHODS.items() if (key, problem[:6]) != ("abc", "median")}
    strata = {"strata": lambda data: data[0]} if "AUC" in problem else {}
    options = {"R": R, "trials": TRIALS, "rng": list(PROBLEMS).index(problem), "n_jobs": -1}
    return rk.coverage(*PROBLEMS[problem], SIZES, methods, **options, **strata)


def summarized(problem, study):
    """On a log or logit scale, an unbounded limit comes back as the end of the range."""
    frame, trials = study.to_frame().assign(problem=problem), study.trials
    auto = trials.loc[trials["method"] == "studentized, auto"].set_index("n")[["low", "high"]]
    at_end = auto.isin([-1, 0, 1, np.inf]).any(axis=1) & (auto["low"] < auto["high"])
    frame.loc[frame["method"] == "studentized, auto", "unbounded"] = (
        at_end.groupby("n").mean().values
    )
    return frame


def tidy(studies):
    frame = pd.concat(summarized(*item) for item in studies.items())
    frame["error"] = (frame["miss_low"] - 0.025).abs() + (frame["miss_high"] - 0.025).abs()
    widths = frame[frame["method"] == "bca"].set_index(["problem", "n"])["median_width"]
    frame["width"] = (
        frame["median_width"] / frame.join(widths, ["problem", "n"], rsuffix="_")["median_width_"]
    )
    return frame


def show(title, header, rows):
    print(f"\n### {title}\n\n| {' | '.join(header)} |\n|---|{'---:|' * (len(header) - 1)}")
    print(*(f"| {' | '.join(row)} |" for row in rows), sep="\n")


def summary(frame):
    six = frame[frame["problem"].isin(SIX)]
    means = six.groupby(["method", "n"])[["error", "width", "unbounded", "failed"]].mean()
    header = ["Method", *(f"{what}, n = {n}" for what in ("Error", "Width") for n in SIZES)]
    rows = [
        [
            method,
            *(f"{100 * error:.2f}" for error in means.loc[method, "error"]),
            *(f"{width:.2f}" for width in means.loc[method, "width"]),
            *(f"{means.loc[method, key].max():.1%}" for key in ("unbounded", "failed")),
        ]
        for method in METHODS
    ]
    show("The six smooth problems", [*header, "Unbounded", "Failed"], rows)


def cell(row):
    marks = [f"{row[key]:.0%} {key[0]}" for key in ("failed", "unbounded") if row[key] >= 0.005]
    return f"{100 * row['coverage']:.1f}" + f" ({', '.join(marks)})" * bool(marks)


def details(frame):
    cells = {(r["problem"], r["n"], r["method"]): cell(r) for r in frame.to_dict("records")}
    for n in SIZES:
        rows = [[p, *(cells.get((p, n, method), "") for method in METHODS)] for p in PROBLEMS]
        show(f"Coverage in percent at n = {n}", ["Problem", *METHODS], rows)


def draw(studies):
    figure, panels = pyplot.subplots(1, 2, figsize=(11, 5.5), layout="constrained", sharey=True)
    for ax, problem in zip(panels, ("mean, exponential", "SD, exponential"), strict=True):
        rk.plot.coverage(studies[problem], ax=ax)
        ax.set_title(problem, pad=24)
    panels[1].set_ylabel("")
    figure.savefig(FIGURE, dpi=110)


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    studies = {problem: study(problem) for problem in PROBLEMS}
    frame = tidy(studies).reset_index(drop=True)
    summary(frame)
    details(frame)
    draw(studies)
