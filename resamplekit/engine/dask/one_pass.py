"""The Poisson bootstrap of a Dask frame, in one pass over its partitions."""

import sys
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import replace
from itertools import accumulate, pairwise, starmap
from typing import Any

import numpy as np

from resamplekit.data import Groups, as_dataset, find_groups, is_name, list_labels
from resamplekit.engine import setup
from resamplekit.engine.dask.additive import Values, as_additive
from resamplekit.engine.dask.lookup import Lookup, looked_up
from resamplekit.engine.dask.partitions import COUNTED_CLUSTERS, Labels, Reader, Summary, merged
from resamplekit.errors import check_memory
from resamplekit.result import Run
from resamplekit.schemes import Design, Poisson, PoissonOnePass, Scheme, Seed, make_plan
from resamplekit.statistic import VARYING_TOTAL, Form, Statistics, name_of

_BRANCHES = 8


def is_dask_frame(data: Any) -> bool:
    """Whoever holds one has imported Dask, so there is no need to do so here."""
    module = sys.modules.get("dask.dataframe")
    return module is not None and isinstance(data, module.DataFrame | module.Series)


def check_options(scheme: Scheme, form: Form, **options: Any) -> None:
    """`options` are those that a Dask frame does not take."""
    if not isinstance(scheme, Poisson):
        raise TypeError(
            f"The {scheme.describe()} needs the rows in memory. Pass scheme=rk.schemes.Poisson(), "
            "which reads a Dask frame piece by piece, or call .compute() on the frame."
        )
    given = [name for name, value in options.items() if value is not None and value is not False]
    given += ["stype"] * (form.stype != "data") + ["pass_rng"] * form.pass_rng
    if given := given + ["vectorized"] * bool(form.vectorized):
        raise ValueError(
            f"A Dask frame takes no {'=, '.join(given)}=: its rows are counted independently, in one "
            "pass that Dask's scheduler runs. Drop that, or call .compute() on the frame."
        )


def one_pass(
    statistic: Statistics, frame: Any, R: int, seed: Seed, form: Form, **variables: Any
) -> Run:
    """`variables` are by, clusters and sample_weight."""
    additives = [as_additive(each, form.kwargs) for each in setup.callables(statistic, None)]
    columns = None if form.columns is None else _names(frame, form.columns, "columns")
    by, clusters, weights = (
        _names(frame, variables[k], k) for k in ("by", "clusters", "sample_weight")
    )
    if len(weights) > 1:
        raise ValueError("sample_weight must name one column.")
    for additive in additives:
        additive.check(1 if columns is None else len(columns))
    check_memory(64 * R * len(additives), f"{R:,} replicates", "Use a smaller R.")
    plan = make_plan(Design(0), Poisson(), seed, R)
    reader = Reader(
        additives, columns, by, clusters, weights[0] if weights else None, plan.stream, R
    )
    if columns is not None:  # So that Parquet reads no others.
        frame = frame[list(dict.fromkeys([*columns, *by, *clusters, *weights]))]
    summary = _summarize(frame, reader)
    copies = np.array(list(summary.copies.values())).reshape(-1, R + 1)
    if (n := int(copies[:, 0].sum())) < 2:
        raise ValueError(f"The frame has {n} row(s). Pass at least two.")
    plan = replace(plan, design=Design(n), scheme=_scheme(summary, int(copies[:, 0].min())))
    found = _values(summary, reader)
    lookups: Any = Lookup(name_of(statistic), found[0])  # type: ignore[arg-type]
    if isinstance(statistic, Mapping):
        lookups = {key: Lookup("", own) for key, own in zip(statistic, found, strict=True)}
    outputs, done = looked_up(lookups, copies[:, 1:].T > 0, _groups(summary, by), plan)
    notes = plan.check() + [VARYING_TOTAL] * any(each.total for own in found for each in own)
    return Run(outputs, done.values, plan, form, fixed_notes=tuple(notes), events=done.events())


def _names(frame: Any, given: Any, argument: str) -> list[Any]:
    names = [] if given is None else [given] if is_name(given) else given
    if not isinstance(names, list | tuple) or not all(map(is_name, names)):
        raise TypeError(
            f"With a Dask frame, {argument}= must name columns. Add one with frame.assign(...)."
        )
    known = list(frame.columns) if frame.ndim == 2 else []
    for name in names:
        if name not in known:
            cure = f"The columns are {list_labels(known)}." if known else "Pass a frame."
            raise ValueError(f"{argument}={name!r} is not a column of the data. {cure}")
    return list(names)


def _summarize(frame: Any, reader: Reader) -> Summary:
    import dask

    parts = frame.to_delayed()
    positions: Any = [None] * len(parts)
    if not reader.clusters:  # Dask may cut another query otherwise, so count these very partitions.
        sizes = dask.compute(*map(dask.delayed(len), parts))
        positions = list(starmap(range, pairwise(accumulate(sizes, initial=0))))
    read, merge = dask.delayed(reader.read, pure=False), dask.delayed(merged, pure=False)
    level = list(map(read, parts, positions))
    while len(level) > 1:
        level = [merge(*level[at : at + _BRANCHES]) for at in range(0, len(level), _BRANCHES)]
    return level[0].compute()


def _scheme(summary: Summary, fewest_rows: int) -> PoissonOnePass:
    if not summary.ids:
        return PoissonOnePass(None, True, fewest_rows)
    lowest, fewest = summary.ids[None], min(map(len, summary.ids.values()))
    if len(lowest) < COUNTED_CLUSTERS:
        return PoissonOnePass(len(lowest), True, fewest)
    # Ids are spread evenly, so the k-th lowest gives their number, to about 1 / sqrt(k) = 0.3%.
    count = (len(lowest) - 1) * 2**64 / int(lowest[-1])
    return PoissonOnePass(int(float(f"{count:.2g}")), False, fewest)


def _values(summary: Summary, reader: Reader) -> list[list[Values]]:
    """Of each statistic, in each group."""
    tallies: dict[tuple[Labels, int], dict[Labels, Any]] = defaultdict(dict)
    for (group, j, cell), tally in summary.tallies.items():
        tallies[group, j][cell] = tally
    with np.errstate(all="ignore"):
        return [
            [additive.values(tallies[group, j]) for group in summary.copies]
            for j, additive in enumerate(reader.statistics)
        ]


def _groups(summary: Summary, by: list[Any]) -> Groups | None:
    """Named and ordered as the rows in memory would be."""
    import pandas as pd

    if not by:
        return None
    columns = {
        f"by {j}": pd.Series(
            pd.Categorical(own, summary.levels[name]) if name in summary.levels else own
        )
        for j, (name, own) in enumerate(
            zip(by, map(list, zip(*summary.copies, strict=True)), strict=True)
        )
    }
    # Repeated, so that the list of names cannot be taken for a label for each row.
    table = pd.concat([pd.DataFrame(columns)] * (len(by) + 1), ignore_index=True)
    codes, names = find_groups(as_dataset(table, None), list(columns))
    return Groups(codes[: len(summary.copies)], names)
