"""The problems on which ci.auto is measured with built-in statistics: a fixed list, and fresh draws."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial

import numpy as np
from scipy import integrate, signal, stats

import resamplekit as rk

LAWS = {
    "normal": stats.norm(),
    "exponential": stats.expon(),
    "gamma(3)": stats.gamma(3),
    "lognormal": stats.lognorm(1),
    "t(5)": stats.t(5),
    "t(3)": stats.t(3),
}
REAL = (-np.inf, np.inf)
POSITIVE = (0, np.inf)
SHARE = (0, 1)
CORRELATION = (-1, 1)


@dataclass(frozen=True)
class Setting:
    kind: str
    name: str
    statistic: Callable
    simulate: Callable
    truth: float
    n: int
    options: dict = field(default_factory=dict)
    range: tuple[float, float] = REAL  # The values that the parameter can take.
    flawed: bool = False  # Whether the statistic deserves a serious note in this population.


def sampler(law):
    return lambda n, rng: LAWS[law].rvs(n, random_state=rng)


def mean(law, n):
    return Setting("Means", f"{law}, n = {n}", rk.stats.mean, sampler(law), LAWS[law].mean(), n)


def sd(law, n):
    return Setting(
        "SDs", f"{law}, n = {n}", rk.stats.std, sampler(law), LAWS[law].std(), n, range=POSITIVE
    )


def quantile(law, q, n):
    statistic, name = partial(rk.stats.quantile, q=q), f"{q:.0%} of {law}, n = {n}"
    flawed = max(q, 1 - q) ** n > 0.025  # The data cannot bound it.
    return Setting("Quantiles", name, statistic, sampler(law), LAWS[law].ppf(q), n, flawed=flawed)


def ratio(law, n):
    simulate = lambda n, rng: (sampler(law)(n, rng), sampler(law)(n, rng))
    return Setting("Ratios", f"{law}, n = {n}", rk.stats.ratio, simulate, 1, n, range=POSITIVE)


def correlation(law, rho, n):
    def simulate(n, rng):
        x, noise = sampler(law)(n, rng), sampler(law)(n, rng)
        return x, rho * x + np.sqrt(1 - rho**2) * noise

    name = f"{rho} of {law}, n = {n}"
    return Setting("Correlations", name, rk.stats.correlation, simulate, rho, n, range=CORRELATION)


def proportion(p, n):
    simulate = lambda n, rng: rng.random(n) < p
    return Setting("Proportions", f"{p}, n = {n}", rk.stats.mean, simulate, p, n, range=SHARE)


def confusion(metric, positives, n, sensitivity, specificity, stratified=False):
    def simulate(n, rng):
        y = np.arange(n) < positives if stratified else rng.random(n) < positives / n
        return y, np.where(y, rng.random(n) < sensitivity, rng.random(n) > specificity)

    statistic, share = getattr(rk.metrics, metric), positives / n
    cells = np.array([sensitivity, 1 - sensitivity, 1 - specificity, specificity])
    weights = cells * [share, share, 1 - share, 1 - share]
    truth = statistic([1, 1, 0, 0], [1, 0, 1, 0], sample_weight=weights)
    name = f"{metric}, {positives} of {n}{' fixed' * stratified}, {sensitivity}/{specificity}"
    options = {"strata": lambda data: data[0]} if stratified else {}
    bounds = CORRELATION if metric == "mcc" else SHARE
    return Setting("Confusion metrics", name, statistic, simulate, truth, n, options, bounds)


def auc(value, positives, negatives, spread=1):
    shift, y = (
        stats.norm.ppf(value) * np.hypot(1, spread),
        np.repeat([1, 0], [positives, negatives]),
    )
    simulate = lambda n, rng: (y, np.where(y, spread, 1) * rng.normal(size=n) + shift * y)
    name = f"{value}, {positives} + {negatives}" + f", SD {spread}" * (spread != 1)
    return Setting("AUC", name, rk.metrics.roc_auc, simulate, value, len(y), {"strata": y}, SHARE)


def two_samples(kind, law, first, second, scale=1, of="mean"):
    simulate = lambda n, rng: (scale * sampler(law)(first, rng), sampler(law)(second, rng))
    centre = getattr(LAWS[law], of)()
    truth = scale if kind == "ratio" else (scale - 1) * centre
    name = f"{kind} of {of}s, {law} × {scale}, {first} + {second}"
    statistic = rk.stats.contrast(getattr(rk.stats, of), kind)
    facts = {"options": {"paired": False}, "range": POSITIVE if kind == "ratio" else REAL}
    return Setting("Two samples", name, statistic, simulate, truth, first + second, **facts)


def risks(kind, p, q, first, second):
    simulate = lambda n, rng: (rng.random(first) < p, rng.random(second) < q)
    truth = {"difference": p - q, "ratio": p / q, "odds ratio": p * (1 - q) / (q * (1 - p))}[kind]
    name, statistic = (
        f"{kind}, {p} of {first}, {q} of {second}",
        rk.stats.contrast(rk.stats.mean, kind),
    )
    facts = {"options": {"paired": False}, "range": (-1, 1)}
    if kind != "difference":
        facts["range"] = POSITIVE
        divisors = [q * second, (1 - p) * first] if kind == "odds ratio" else [q * second]
        facts["flawed"] = min(divisors) < 5  # Expected counts, which resamples will often lack.
    return Setting("Two risks", name, statistic, simulate, truth, first + second, **facts)


def clustered(law, count, largest):
    ids = np.repeat(np.arange(count), np.linspace(2, largest, count).round().astype(int))
    effects = lambda rng: sampler(law)(count, rng)[ids] - LAWS[law].mean()
    simulate = lambda n, rng: effects(rng) + rng.normal(size=n)
    name = f"{count} of 2 to {largest} rows, {law}"
    return Setting("Clusters", name, rk.stats.mean, simulate, 0, len(ids), {"clusters": ids})


def series(phi, n, scheme="CircularBlock"):
    simulate = lambda n, rng: signal.lfilter([1], [1, -phi], rng.normal(size=n + 100))[100:]
    blocks = lambda x: getattr(rk.schemes, scheme)(rk.schemes.block_length(x))
    name = f"{phi}, n = {n}, {scheme}"
    return Setting("AR(1) series", name, rk.stats.mean, simulate, 0, n, {"scheme": blocks})


def own(which, law, n):
    statistic, truth = {
        "mean": (lambda x: x.sum() / len(x), LAWS[law].mean()),
        "median": (lambda x: np.median(x), LAWS[law].median()),
        "mean root": (
            lambda x: np.sqrt(np.abs(x)).sum() / len(x),
            integrate.quad(lambda u: abs(LAWS[law].ppf(u)) ** 0.5, 0, 1)[0],
        ),
    }[which]
    return Setting("Plain lambdas", f"{which}, {law}, n = {n}", statistic, sampler(law), truth, n)


def own_risks(p, q, n):
    simulate = lambda n, rng: (rng.random(n) < p, rng.random(n) < q)
    statistic, name = (
        lambda a, b: a.sum() / len(a) - b.sum() / len(b),
        f"risks {p} - {q}, {n} + {n}",
    )
    return Setting("Plain lambdas", name, statistic, simulate, p - q, n, {"paired": False}, (-1, 1))


FIXED = [
    *(mean(law, n) for law in ("normal", "exponential", "t(3)") for n in (10, 40)),
    *(mean("lognormal", n) for n in (15, 50, 200)),
    *(sd("normal", n) for n in (10, 50)),
    *(sd("exponential", n) for n in (20, 200)),
    sd("t(5)", 50),
    sd("lognormal", 50),
    quantile("normal", 0.5, 10),
    quantile("exponential", 0.5, 30),
    quantile("lognormal", 0.25, 50),
    quantile("t(3)", 0.9, 100),
    quantile("exponential", 0.95, 30),
    quantile("lognormal", 0.5, 200),
    *(ratio("exponential", n) for n in (15, 100)),
    ratio("lognormal", 40),
    correlation("normal", 0.5, 12),
    correlation("normal", 0.9, 50),
    correlation("exponential", 0.5, 30),
    correlation("t(5)", 0.3, 200),
    *(proportion(*case) for case in ((0.5, 10), (0.1, 20), (0.02, 100), (0.97, 50), (0.3, 200))),
    confusion("f1", 2, 20, 0.8, 0.95, True),
    confusion("f1", 10, 100, 0.8, 0.95),
    confusion("f1", 50, 100, 0.98, 0.98),
    confusion("accuracy", 50, 100, 0.99, 0.99),
    confusion("accuracy", 10, 100, 0.97, 0.99, True),
    confusion("precision", 8, 80, 0.9, 0.99),
    confusion("balanced_accuracy", 5, 100, 0.9, 0.9, True),
    confusion("mcc", 10, 200, 0.9, 0.99),
    confusion("mcc", 20, 40, 0.7, 0.7),
    *(auc(value, 10, 10) for value in (0.7, 0.9, 0.97)),
    auc(0.99, 30, 30),
    auc(0.8, 100, 100),
    auc(0.9, 10, 100),
    auc(0.9, 10, 100, 2),
    auc(0.95, 20, 180, 0.5),
    two_samples("difference", "normal", 10, 10),
    two_samples("difference", "normal", 10, 40, 3),
    two_samples("difference", "exponential", 20, 20, 2),
    two_samples("difference", "lognormal", 100, 100),
    two_samples("ratio", "exponential", 15, 30, 2),
    two_samples("ratio", "lognormal", 50, 50),
    two_samples("difference", "exponential", 25, 25, 2, "median"),
    risks("difference", 0.08, 0.01, 50, 50),
    risks("difference", 0.5, 0.3, 15, 15),
    risks("ratio", 0.1, 0.02, 60, 60),
    risks("ratio", 0.3, 0.2, 100, 100),
    risks("odds ratio", 0.2, 0.04, 30, 30),
    risks("odds ratio", 0.95, 0.6, 20, 40),
    *(clustered("normal", count, 10) for count in (8, 20)),
    clustered("normal", 12, 40),
    clustered("exponential", 10, 10),
    series(0.5, 100),
    series(0.3, 200, "MovingBlock"),
    series(0.7, 200, "Stationary"),
    own("mean", "exponential", 15),
    own("mean root", "t(3)", 10),
    own("median", "lognormal", 25),
    own("mean", "lognormal", 150),
    own_risks(0.08, 0.01, 50),
]


def fresh(count=30, seed=2026):
    rng = np.random.default_rng(seed)
    pick = lambda *choices: choices[rng.integers(len(choices))]
    size = lambda low=10, high=200: round(np.exp(rng.uniform(np.log(low), np.log(high))))
    share = lambda low, high: round(rng.uniform(low, high), 2)
    law, positive = lambda: pick(*LAWS), lambda: pick("exponential", "gamma(3)", "lognormal")
    metric = lambda: pick("f1", "accuracy", "recall", "balanced_accuracy", "mcc")
    kinds = [
        lambda: mean(law(), size()),
        lambda: confusion(metric(), size(6, 25), size(50), share(0.7, 0.99), share(0.8, 0.99)),
        lambda: auc(share(0.7, 0.99), size(10, 50), size(10, 150), pick(0.5, 1, 2)),
        lambda: two_samples(pick("difference", "ratio"), positive(), size(), size(), pick(1, 2)),
        lambda: sd(pick("normal", "exponential", "gamma(3)", "t(5)"), size()),
        lambda: quantile(law(), pick(0.1, 0.25, 0.5, 0.75, 0.9), size()),
        lambda: ratio(positive(), size()),
        lambda: correlation(law(), share(0, 0.9), size()),
        lambda: proportion(share(0.01, 0.5), size()),
        lambda: risks(
            pick("difference", "ratio", "odds ratio"),
            share(0.15, 0.5),
            share(0.02, 0.2),
            size(25),
            size(25),
        ),
        lambda: clustered(pick("normal", "exponential", "t(5)"), size(8, 20), size(4, 40)),
        lambda: series(share(0.2, 0.7), size(80), pick("CircularBlock", "Stationary")),
        lambda: own(pick("mean", "mean root", "median"), law(), size(10, 25)),
    ]
    return [kinds[j % len(kinds)]() for j in range(count)]
