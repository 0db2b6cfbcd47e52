"""Checking the arguments of a run, and turning them into a plan and an evaluator."""

from collections.abc import Mapping
from numbers import Integral
from typing import Any

import numpy as np

from resamplekit._types import Statistic
from resamplekit.data import (
    Dataset,
    about_cluster_columns,
    about_counts,
    about_orientation,
    as_columns_option,
    as_dataset,
    find_groups,
    is_name,
    list_labels,
    misaligned,
    select,
    with_groups,
)
from resamplekit.errors import Note, check_choice
from resamplekit.metrics import OF_SKLEARN
from resamplekit.result import Settings
from resamplekit.schemes import Design, Plan, Scheme, as_scheme, bind_scheme
from resamplekit.statistic import (
    Call,
    Evaluator,
    Form,
    Statistics,
    Tracer,
    make_evaluator,
    protocol_attribute,
    with_arrays,
)
from resamplekit.stats import add_twins, find_twin, with_twins
from resamplekit.tracing import StandInTracer

# The table of twins lies in a layer below the metrics, where stats.contrast can read it.
add_twins("sklearn.metrics", OF_SKLEARN, arguments=2)
Tracer.installed = StandInTracer()


def make_form(kwargs: Any, clusters: Any, columns: Any = None, **options: Any) -> Form:
    if kwargs is not None and not isinstance(kwargs, Mapping):
        raise TypeError(f"kwargs must be a dict of the statistic's keywords; got {kwargs!r}.")
    column = clusters if is_name(clusters) and columns is None else None
    return Form(
        kwargs=dict(kwargs or {}),
        cluster_column=column,
        columns=as_columns_option(columns),
        **options,
    )


def make_settings(n_jobs: Any, progress: Any) -> Settings:
    if n_jobs is not None and (not isinstance(n_jobs, Integral) or n_jobs == 0):
        raise ValueError(
            f"n_jobs must be None, a number of workers, or -1 for all; got {n_jobs!r}."
        )
    check_choice(progress, "progress", (None, True, False))
    return Settings(None if n_jobs is None else int(n_jobs), progress)


def make_dataset(statistic: Statistics, data: Any, paired: bool | None) -> Dataset:
    given = callables(statistic, data)
    if paired is None and any(map(_takes_rows, given)):
        paired = True
    return as_dataset(data, paired)


def _takes_rows(statistic: Statistic) -> bool:
    twin = find_twin(statistic)
    return bool(protocol_attribute(statistic, "paired")) or (
        twin is not None and twin.arguments > 1
    )


def make_call(
    statistic: Statistics,
    data: Any,
    form: Form,
    *,
    paired: bool | None,
    sample_weight: Any,
    strata: Any,
    clusters: Any,
    by: Any = None,
    scheme: Scheme | None = None,
) -> tuple[Call, Design, Scheme, list[Note]]:
    """The checked data, their design, the scheme as bound to them, and the notes on all that."""
    dataset = data if isinstance(data, Dataset) else make_dataset(statistic, data, paired)
    weights = dataset.weights(sample_weight)
    scheme, design = bind_scheme(as_scheme(scheme), dataset, strata, clusters, weights)
    analysed = select(dataset, form.columns)
    chosen = analysed if by is None else with_groups(analysed, find_groups(dataset, by))
    call = Call(chosen, form, weights)
    per_row = {"strata": strata, "clusters": clusters, "sample_weight": sample_weight, "by": by}
    notes = about_order(dataset, **per_row) + about_orientation(dataset)
    notes += about_cluster_columns(dataset, clusters, design.strata, analysed)
    if weights is not None and clusters is None and not scheme.traits(design).survey:
        notes += about_counts(chosen, weights)
    return call, design, scheme, notes


def about_order(dataset: Dataset, **per_row: Any) -> list[Note]:
    """Whether inputs that share rows have the same labels in another order."""
    data = dataset.originals()
    if not dataset.independent:
        return misaligned({"data": dataset.pack(data), **per_row})
    notes = []
    for j, sample in enumerate(data):
        inputs = {f"data[{j}]": sample}
        for name, by_sample in per_row.items():
            if isinstance(by_sample, tuple) and j < len(by_sample):
                inputs[f"{name}[{j}]"] = by_sample[j]
        notes += misaligned(inputs)
    return notes


def bind(statistic: Statistics, call: Call, plan: Plan, R: int) -> Evaluator:
    """The evaluator, if its estimate is worth resampling."""
    call = with_arrays(callables(statistic, None), call)
    evaluator = make_evaluator(with_twins(statistic, call, plan), call, plan, R)
    if np.isnan(evaluator.estimate).all():
        raise ValueError(
            "The statistic of the full data is NaN (or None, or empty), so there is nothing to "
            "resample. Drop or fill in missing values, and check that the statistic returns a "
            "number; a metric needs both classes, and the right pos_label."
        )
    if plan.traits.resized and any(facts.grows for facts in evaluator.outputs.facts):
        raise ValueError(
            f"A total grows with the number of rows, which the {plan.scheme.describe()} changes. "
            "Resample the mean, and multiply it with result.map."
        )
    if plan.traits.negative_weights:
        _check_negative_weights(evaluator, plan)
    return evaluator


def _check_negative_weights(evaluator: Evaluator, plan: Plan) -> None:
    for places, single in evaluator.one_at_a_time():
        kernel = single.parts[0].description.kernel
        if kernel is not None and not kernel._takes_negative_weights:
            raise ValueError(
                f"The {plan.scheme.describe()} has negative weights, with which "
                f"{list_labels(evaluator.outputs.names[places])} is not defined: quantiles, ranks and "
                "survival curves need weights of 0 or more. Means, totals, ratios and other "
                "functions of weighted sums take them. Otherwise set the negative weights to 0, and "
                "report that."
            )


def callables(statistic: Any, data: Any) -> list[Statistic]:
    each = list(statistic.values()) if isinstance(statistic, Mapping) else [statistic]
    if each and all(map(callable, each)):
        return each
    if callable(data) or (isinstance(data, Mapping) and any(map(callable, data.values()))):
        raise TypeError(
            "The arguments are in R's order, data first. Here the statistic comes first: "
            "boot(statistic, data)."
        )
    raise TypeError(
        "statistic must be a function, such as np.mean, or a dict of functions; "
        f"got {statistic!r:.60}."
    )
