"""Random expressions from the vocabulary give the replicates of plain calls."""

import math
import random

import numpy as np
import pandas as pd
import scipy.stats
from hypothesis import assume, event, given, note, settings
from hypothesis import strategies as st

from tests.tracing.helpers import WAYS, G, assert_same, forced_boot, is_traced, plain_boot

SCOPE = {"np": np, "pd": pd, "math": math, "stats": scipy.stats}
CONSTANTS = ["1", "2", "0.1", "0.3", "-1.5", "0"]
COMPARISONS = [">", ">=", "<", "==", "!="]
OPERATORS = ["+", "-", "*", "/"]

ROW_STEPS = [
    *("abs({r})", "-{r}", "{r} ** 2", "{r} ** 3", "np.sqrt(abs({r}))", "np.log1p(abs({r}))"),
    *("np.floor({r})", "np.round({r}, 1)", "np.sign({r})", "({r}) % 2", "({r}) // 0.3"),
    *("({r} {o} {r})", "({r} {o} {n})", "({n} {o} {r})", "({r} - {n})", "({r} {o} {k})"),
    *("np.maximum({r}, {n})", "np.clip({r}, {n}, {n})", "np.where({m}, {r}, {n})"),
    *("({m}).astype(int)", "({m}).astype(float)", "({m}) * {r}"),
]
PANDAS_ROW_STEPS = [
    *("{c}.fillna({n})", "{c}.where({m})", "{c}.mask({m}, {n})", "{c}.clip({n}, {n})"),
    *("{c}.clip(upper={n})", "{c}.groupby(d.g).transform('mean')", "{c}.round()"),
]
MASKS = ["({r} {q} {n})", "({r} {q} {k})", "({r} {q} {r})", "({m} & {m})", "({m} | {m})", "(~{m})"]
PANDAS_MASKS = ["{c}.isna()", "{c}.between({n}, {n})", "d.g.isin(['a', 'c'])", "(d.g == 'b')"]
REDUCTIONS = [
    *(f"{{v}}.{name}()" for name in ("sum", "mean", "var", "std", "min", "max")),
    *(f"np.{name}({{v}})" for name in ("sum", "mean", "std", "median", "max", "ptp")),
    *(f"np.nan{name}({{v}})" for name in ("sum", "mean", "var", "median", "min")),
    *("{v}.std(ddof=1)", "np.quantile({v}, 0.9)", "np.nanpercentile({v}, 25)", "len({v})"),
    *("{m}.mean()", "{m}.sum()", "np.corrcoef({r}, {r})[0, 1]", "np.cov({r}, {r})[0, 1]"),
    *("np.average({r}, weights={r})", "stats.skew({v})", "stats.kurtosis({v}, bias=False)"),
]
PANDAS_REDUCTIONS = [
    *("{c}.corr({c})", "{c}.cov({c})", "{c}[{m}].count()", "{c}.median()", "{c}.quantile(0.3)"),
    *("{c}.groupby(d.g).mean()['a']", "d.groupby('g').x.std().max()", "{c}.sem()"),
    *("d.groupby('g').y.median().mean()", "d.groupby('g').k.sum().iloc[-1]"),
    *("d.loc[{m}, 'y'].mean()", "len(d[{m}])", "d[['x', 'y']].sum(axis=1).var()"),
]
NUMBER_STEPS = [
    *("({n} {o} {n})", "({n} - {n})", "({n} {o} {k})", "abs({n})", "np.sqrt({n})", "np.floor({n})"),
    *("max({n}, {n})", "float({n})", "int({n})", "math.log({n})", "round({n}, 1)", "({n} {q} {n})"),
]


class Writer:
    """Fills a template's fields: rows, a column, rows that may be masked, a mask, or a number."""

    def __init__(self, random, is_pandas):
        self.random = random
        self.is_pandas = is_pandas

    def write(self, field, depth):
        fixed = {"o": OPERATORS, "q": COMPARISONS, "k": CONSTANTS}
        if field in fixed:
            return self.random.choice(fixed[field])
        parts = self.random.choice(self.templates(field, depth)).split("{")
        return parts[0] + "".join(self.write(part[0], depth - 1) + part[2:] for part in parts[1:])

    def templates(self, field, depth):
        columns = [f"d[{name!r}]" for name in "xyk"]
        if field == "c" or (field == "r" and (depth <= 0 or self.random.random() < 0.3)):
            return columns
        if field == "v":
            return ["({r})", "({r})", "({r})[{m}]"]
        if field == "r":
            return ROW_STEPS + PANDAS_ROW_STEPS * self.is_pandas
        if field == "m":
            return ["({c} {q} {k})"] if depth <= 0 else MASKS + PANDAS_MASKS * self.is_pandas
        if depth <= 0:
            return ["{c}.mean()", "np.nanmedian({c})", "{c}.max()", "{c}.std()"]
        if self.random.random() < 0.3:
            return NUMBER_STEPS
        return REDUCTIONS + PANDAS_REDUCTIONS * self.is_pandas


def awkward_data(seed, is_pandas):
    """Ties, and in turn missing values, a large offset, and a group of one or two rows."""
    rng = G(seed)
    n = rng.choice([5, 12, 25])
    x = rng.integers(-5, 12, n) / 10 + rng.choice([0, 0, 0, 1e3, 1e9])
    y = rng.normal(size=n) if rng.random() < 0.5 else rng.integers(0, 4, n) / 10
    if rng.random() < 0.4:
        y[rng.random(n) < 0.2] = np.nan
    k = rng.integers(0, 4, n).astype(rng.choice(["int64", "int64", "uint8", "int8"]))
    columns = {"x": x, "y": y, "k": k, "g": np.resize(list("aabab" * 2 + "c"), n)}
    if not is_pandas:
        return columns
    return pd.DataFrame(columns, index=rng.permutation(n) if rng.random() < 0.3 else None)


def compare(source, data, way):
    """Whether it was traced; None if there is no estimate to resample."""
    statistic = eval(f"lambda d: {source}", dict(SCOPE))
    try:
        plain = plain_boot(statistic, data, 30, on_error="nan")
    except (ValueError, TypeError, ArithmeticError, IndexError, KeyError, AttributeError):
        return None
    result = forced_boot(way, statistic, data, 30, on_error="nan")
    assert_same(result, plain)
    return is_traced(result)


@settings(max_examples=120)
@given(st.integers(0, 2**32), st.booleans(), st.sampled_from(WAYS))
def test_every_replicate_is_that_of_a_plain_call(seed, is_pandas, way):
    source = Writer(random.Random(seed), is_pandas).write("n", 3)
    note(source)
    was_traced = compare(source, awkward_data(seed, is_pandas), way)
    assume(was_traced is not None)
    event(f"traced: {was_traced}")


def test_most_of_those_expressions_are_traced():
    sources = [Writer(random.Random(seed), seed % 2).write("n", 2) for seed in range(40)]
    outcomes = [compare(each, awkward_data(j, j % 2), WAYS[0]) for j, each in enumerate(sources)]
    assert outcomes.count(True) > 4 * outcomes.count(False)
