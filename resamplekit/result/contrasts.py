"""Groups, models or outputs set against each other."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import combinations
from typing import Any

import numpy as np

from resamplekit._types import Array
from resamplekit.data import find_label, list_labels
from resamplekit.errors import check_memory, warn
from resamplekit.result.run import Run
from resamplekit.result.wording.title import contrast_title
from resamplekit.statistic import (
    NEGATIVE_REFERENCE,
    Contrast,
    GroupedName,
    Outputs,
    Step,
    contrast_of,
)

Pair = tuple[int, int]

_UNREACHED = "A resample in which neither value was reached counted against both limits."


@dataclass(frozen=True, eq=False, kw_only=True)
class ContrastStep(Step):
    """`inputs` holds the places of each output's two sides, or its own place if it was kept."""

    contrast: Contrast
    inputs: tuple[tuple[int, ...], ...]


def contrasted(run: Run, kind: str, reference: Any, keep: bool = False) -> Run:
    """With `keep`, the run's own outputs come first."""
    contrast = contrast_of(kind)
    places = _places(run)
    groups = list(dict.fromkeys(name.group for name in places))
    measures = list(dict.fromkeys(name.measure for name in places))
    pair_count = len(groups) ** 2 / 2 if reference is None else len(groups)
    count = len(measures) * pair_count
    check_memory(
        24 * run.R * count, f"About {count:,.0f} contrasts", "Pass reference=, or pick some."
    )
    grouped_names = []
    pairs = []
    for a, b in _pairs(groups, reference):
        for measure in measures:
            first = places.get(GroupedName(a, measure))
            second = places.get(GroupedName(b, measure))
            if first is not None and second is not None:
                grouped_names.append(GroupedName(contrast.template.format(a, b), measure))
                pairs.append((first, second))
    if not pairs and len(groups) > 1:
        raise ValueError(
            f"The groups {list_labels(groups)} have no output in common, so nothing can be set against "
            f"its like. Use map, which takes them by name: {list_labels(run.names)}."
        )
    if not pairs:
        raise ValueError(
            f"Contrasts need two groups, models or outputs, but there is just {list_labels(run.names)}. "
            "Pass by= to boot, or a dict of statistics."
        )
    step, outputs = contrasting(run.outputs, contrast, pairs, grouped_names, keep)
    parents = {
        grouped.name: (kind, run.names[a], run.names[b])
        for grouped, (a, b) in zip(grouped_names, pairs, strict=True)
    }
    titles = [contrast_title(kind, run.titles[a], run.titles[b]) for a, b in pairs]
    wording = run.wording.with_titles(outputs.names, [*run.titles, *titles] if keep else titles)
    after = replace(
        run.through(step, outputs), parents=parents, wording=wording, mapped_from=(run, step)
    )
    is_reversed = contrast.reversed_by(run.t0[[b for _, b in pairs]])
    if is_reversed.any():
        warn([NEGATIVE_REFERENCE])
    if is_reversed.all():  # Otherwise an interval notes it for the outputs concerned.
        after = after.noted([NEGATIVE_REFERENCE])
    if any(facts.censored for facts in outputs.facts):
        return after.noted((), _UNREACHED)
    return after


def contrasting(
    before: Outputs,
    contrast: Contrast,
    pairs: Sequence[Pair],
    grouped_names: Sequence[GroupedName],
    keep: bool = False,
) -> tuple[Step, Outputs]:
    """The step from some outputs to the contrasts of these pairs of them, and its outputs."""
    first, second = np.transpose(pairs)
    contrast.check(before.estimate[first], before.estimate[second])
    kept_places = list(range(len(before.names))) if keep else []
    step = ContrastStep(
        partial(_apply, contrast, first, second, keep),
        linear=contrast.kind == "difference",
        contrast=contrast,
        inputs=(*((place,) for place in kept_places), *pairs),
    )
    kept = before.at(kept_places)
    names = (*kept.names, *(grouped.name for grouped in grouped_names))
    facts = (*kept.facts, *(contrast.facts(before.facts[a], before.facts[b]) for a, b in pairs))
    sources = None if kept.sources is None else np.append(kept.sources, np.full(len(pairs), -1))
    kept_groups = kept.grouped_names
    if not kept_groups:
        kept_groups = tuple(GroupedName(name, "") for name in kept.names)
    estimate = step.apply(before.estimate[np.newaxis])[0]
    outputs = Outputs(
        estimate, (len(names),), names, facts, sources, (*kept_groups, *grouped_names)
    )
    return step, outputs


def _apply(contrast: Contrast, first: Array, second: Array, keep: bool, values: Array) -> Array:
    contrasts = contrast(values[:, first], values[:, second])
    return np.hstack([values, contrasts]) if keep else contrasts


def _places(run: Run) -> dict[GroupedName, int]:
    """The place of each group's outputs. Contrasts that stand beside their groups are left out."""
    grouped_names = run.outputs.grouped_names
    if grouped_names is None or len({grouped.group for grouped in grouped_names}) < 2:
        return {GroupedName(name, ""): j for j, name in enumerate(run.names)}
    places = {grouped: j for j, grouped in enumerate(grouped_names)}
    of_groups = {grouped: j for grouped, j in places.items() if grouped.name not in run.parents}
    return of_groups if of_groups else places


def _pairs(groups: list[str], reference: Any) -> list[tuple[str, str]]:
    if reference is None:
        return list(combinations(groups, 2))
    name = find_label(groups, reference)
    if name is not None:
        return [(other, name) for other in groups if other != name]
    arm = find_label(_arms(groups), reference)
    pairs = [] if arm is None else _within_subgroups(groups, arm)
    if not pairs:
        raise KeyError(f"reference={reference!r} is not among {list_labels(groups)}.")
    return pairs


def _arms(groups: list[str]) -> set[str]:
    """Whatever follows a comma in a name. Labels may hold commas of their own."""
    arms: set[str] = set()
    for name in groups:
        parts = name.split(", ")
        arms.update(", ".join(parts[start:]) for start in range(1, len(parts)))
    return arms


def _within_subgroups(groups: list[str], arm: str) -> list[tuple[str, str]]:
    """Each arm against this one, in groups that are named "subgroup, arm"."""
    references = {name for name in groups if name.endswith(f", {arm}")}
    subgroups = [name.removesuffix(arm) for name in references]
    pairs = []
    for name in groups:
        matching = [subgroup for subgroup in subgroups if name.startswith(subgroup)]
        if matching and name not in references:
            pairs.append((name, max(matching, key=len) + arm))
    return pairs
