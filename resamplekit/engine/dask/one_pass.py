"""The Poisson bootstrap of a Dask frame, in one pass over its partitions."""

import operator
import sys
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import replace
from functools import reduce
from itertools import accumulate, pairwise
from typing import Any

import numpy as np

from resamplekit.data import (
    Dataset,
    Groups,
    about_cluster_columns,
    as_dataset,
    find_groups,
    is_name,
    list_labels,
)
from resamplekit.engine import setup
from resamplekit.engine.dask.lookup import Lookup, SummedGroup, look_up
from resamplekit.engine.dask.partitions import Division, Reader, Variables
from resamplekit.engine.dask.row_order import about_row_order
from resamplekit.engine.dask.subsets import Labels
from resamplekit.engine.dask.summary import COUNTED_CLUSTERS, Summary
from resamplekit.engine.dask.summing import FIRST_REPLICATE
from resamplekit.errors import Note, check_memory
from resamplekit.result import Run
from resamplekit.schemes import Design, Poisson, PoissonOnePass, Scheme, Seed, make_plan
from resamplekit.statistic import Form, Statistics, about_estimates, name_of
from resamplekit.stats import AdditiveCall, as_additive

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
    if form.stype != "data":
        given.append("stype")
    if form.pass_rng:
        given.append("pass_rng")
    if form.vectorized:
        given.append("vectorized")
    if given:
        raise ValueError(
            f"A Dask frame takes no {'=, '.join(given)}=: its rows are drawn independently, in one "
            "pass that Dask's scheduler runs. Drop that, or call .compute() on the frame."
        )


def one_pass(
    statistic: Statistics,
    frame: Any,
    R: int,
    seed: Seed,
    form: Form,
    *,
    by: Any,
    clusters: Any,
    sample_weight: Any,
) -> Run:
    variables = _variables(frame, form.columns, by, clusters, sample_weight)
    count = 1 if variables.arguments is None else len(variables.arguments)
    calls = [as_additive(each, count, form.kwargs) for each in setup.callables(statistic, None)]
    check_memory(64 * R * len(calls), f"{R:,} replicates", "Use a smaller R.")
    plan = make_plan(Design(0), Poisson(), seed, R)
    reader = Reader([call.summands for call in calls], variables, plan.stream, R)

    frame = _needed_columns(frame, variables)
    summary = _summarize(frame, reader)
    if summary.n < 2:
        raise ValueError(f"The frame has {summary.n} row(s). Pass at least two.")

    division = reader.divide(summary.examples)
    summed, groups = _by_group(summary, division, variables)
    copies = np.column_stack([group.sums.copies for group in summed])
    plan = replace(plan, design=Design(summary.n), scheme=_scheme(summary, int(copies[0].min())))
    lookups = _lookups(statistic, calls, division.widths, summed)
    evaluator, done, of_statistic = look_up(lookups, copies[FIRST_REPLICATE:] > 0, groups, plan)

    notes = (*_about_data(statistic, frame, summary, form, variables), *plan.check(), *of_statistic)
    run = Run(evaluator.outputs, done.values, plan, form, fixed_notes=notes, events=done.events())
    of_estimates = about_estimates(evaluator, lambda: run.reference.se)
    return replace(run, fixed_notes=(*notes, *of_estimates))


def _variables(frame: Any, columns: Any, by: Any, clusters: Any, sample_weight: Any) -> Variables:
    weights = _names(frame, sample_weight, "sample_weight")
    if len(weights) > 1:
        raise ValueError(f"sample_weight must name one column; got {list_labels(weights)}.")
    return Variables(
        arguments=None if columns is None else _names(frame, columns, "columns"),
        by=_names(frame, by, "by"),
        clusters=_names(frame, clusters, "clusters"),
        sample_weight=weights[0] if weights else None,
    )


def _names(frame: Any, given: Any, argument: str) -> list[Any]:
    if given is None:
        return []
    names = [given] if is_name(given) else given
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


def _needed_columns(frame: Any, variables: Variables) -> Any:
    """So that Parquet reads no others."""
    if variables.arguments is None:
        return frame
    names = [*variables.arguments, *variables.by, *variables.clusters]
    if variables.sample_weight is not None:
        names.append(variables.sample_weight)
    return frame[list(dict.fromkeys(names))]


def _summarize(frame: Any, reader: Reader) -> Summary:
    import dask

    parts = frame.to_delayed()
    positions: list[range | None] = [None] * len(parts)
    if not reader.variables.clusters:
        # Dask may cut another query otherwise, so count these very partitions.
        sizes = dask.compute(*map(dask.delayed(len), parts))
        positions = [range(start, stop) for start, stop in pairwise(accumulate(sizes, initial=0))]
    read = dask.delayed(reader.read, pure=False)
    merge = dask.delayed(reader.merge, pure=False)
    level = list(map(read, parts, positions))
    while len(level) > 1:
        level = [merge(*level[at : at + _BRANCHES]) for at in range(0, len(level), _BRANCHES)]
    return level[0].compute()


def _by_group(
    summary: Summary, division: Division, variables: Variables
) -> tuple[list[SummedGroup], Groups | None]:
    """Each group's examples and sums, and its name and place as in memory."""
    examples = summary.examples
    positions = np.arange(len(examples))
    members: dict[Labels, list[int]] = defaultdict(list)
    by_example: dict[Labels, dict[int, Any]] = defaultdict(dict)
    for subset, rows in division.subsets.items():
        own = members[subset.group]
        by_example[subset.group][len(own)] = summary.sums[subset]
        own.extend(positions[rows])

    data = variables.data(examples)
    summed = []
    for group, own in members.items():
        pooled = reduce(operator.add, by_example[group].values())
        weights = None if division.weights is None else division.weights[own]
        sums = replace(pooled, by_example=by_example[group])
        summed.append(SummedGroup([each.take(own) for each in data], weights, sums))
    if not variables.by:
        return summed, None
    return summed, _groups(examples.take([own[0] for own in members.values()]), variables.by)


def _groups(first_rows: Any, by: list[Any]) -> Groups:
    names = [f"by {j}" for j in range(len(by))]
    groups = find_groups(_as_table(first_rows[by].set_axis(names, axis=1)), names)
    return groups._replace(codes=groups.codes[: len(first_rows)])


def _as_table(rows: Any) -> Dataset:
    """The rows are repeated, so that a list of the columns cannot pass for a label for each row."""
    repeated = np.tile(np.arange(len(rows)), len(rows.columns) + 1)
    return as_dataset(rows.take(repeated).reset_index(drop=True), None)


def _scheme(summary: Summary, fewest_rows: int) -> PoissonOnePass:
    if not summary.cluster_ids:
        return PoissonOnePass(None, True, fewest_rows)
    lowest = summary.cluster_ids[None]
    fewest = min(map(len, summary.cluster_ids.values()))
    if len(lowest) < COUNTED_CLUSTERS:
        return PoissonOnePass(len(lowest), True, fewest)
    # Ids are spread evenly, so the k-th lowest gives their number, to about 1 / sqrt(k) = 0.3%.
    count = (len(lowest) - 1) * 2**64 / int(lowest[-1])
    return PoissonOnePass(int(float(f"{count:.2g}")), False, fewest)


def _lookups(
    statistic: Statistics, calls: list[AdditiveCall], widths: list[int], groups: list[SummedGroup]
) -> Lookup | dict[Any, Lookup]:
    features = [range(start, stop) for start, stop in pairwise(accumulate(widths, initial=0))]
    if not isinstance(statistic, Mapping):
        return Lookup(name_of(statistic), calls[0].bind, features[0], groups)
    each = zip(statistic, calls, features, strict=True)
    return {key: Lookup("", call.bind, own, groups) for key, call, own in each}


def _about_data(
    statistic: Statistics, frame: Any, summary: Summary, form: Form, variables: Variables
) -> list[Note]:
    """The notes that do not come from the statistic or the scheme."""
    notes = [] if variables.clusters else about_row_order(frame)
    if summary.kept_rows is not None:
        *_, as_in_memory = setup.make_call(
            statistic,
            summary.kept_rows,
            form,
            paired=None,
            sample_weight=variables.sample_weight,
            strata=None,
            clusters=variables.clusters or None,
            by=variables.by or None,
        )
        notes += as_in_memory
    elif summary.cluster_rows is not None:
        notes += about_cluster_columns(_as_table(summary.cluster_rows), variables.clusters, None)
    return notes
