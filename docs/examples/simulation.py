from pathlib import Path

import numpy as np
from scipy import stats

import resamplekit as rk


def student(result, level):
    return stats.t.interval(level, len(result.data) - 1, result.t0, stats.sem(result.data))


populations = {"Normal": stats.norm(), "Exponential": stats.expon(), "Lognormal": stats.lognorm(1)}
simulate = {name: lambda n, rng, p=p: p.rvs(n, random_state=rng) for name, p in populations.items()}
truth = {name: population.mean() for name, population in populations.items()}
methods = {"Student's t": student, "BCa": "bca", "studentized": "studentized"}
study = rk.coverage(np.mean, simulate, truth, n=[15, 60], methods=methods, trials=500, rng=1)
Path("simulation.tex").write_text(rk.report.table(study).to_latex(), encoding="utf-8")
Path("simulation.txt").write_text(rk.report.methods_text(study), encoding="utf-8")
rk.plot.coverage(study).savefig("simulation.pdf")
