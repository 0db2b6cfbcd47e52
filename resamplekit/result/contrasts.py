"""Groups, models or outputs set against each other."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from itertools import combinations
from typing import Any

import numpy as np

from resamplekit._types import Array
from resamplekit.data import group_text, list_labels
from resamplekit.errors import check_memory
from resamplekit.result.run import Run
from resamplekit.statistic import Contrast, GroupedName, Outputs, Step, contrast_of

Pair = tuple[int, int]


def contrasted(run: Run, kind: str, reference: Any, keep: bool = False) -> Run:
    """With `keep`, the run's own outputs come first."""
    contrast = contrast_of(kind)
    grid = _grid(run)
    groups = list(dict.fromkeys(cell.group for cell in grid))
    measures = list(dict.fromkeys(cell.measure for cell in grid))
    count = len(measures) * len(groups) ** (1 + (reference is None)) / (1 + (reference is None))
    check_memory(
        24 * run.R * count, f"About {count:,.0f} contrasts", "Pass reference=, or pick some."
    )
    grouped_names = []
    pairs = []
    for a, b in _pairs(groups, reference):
        for measure in measures:
            if GroupedName(a, measure) in grid and GroupedName(b, measure) in grid:
                grouped_names.append(GroupedName(contrast.template.format(a, b), measure))
                pairs.append((grid[GroupedName(a, measure)], grid[GroupedName(b, measure)]))
    if not pairs:
        raise ValueError(
            f"Contrasts need two groups, models or outputs, but there is just {list_labels(run.names)}. "
            "Pass by= to boot, or a dict of statistics."
        )
    step, outputs = contrasting(run.outputs, contrast, pairs, grouped_names, keep)
    parents = {
        c.name: (kind, run.names[a], run.names[b])
        for c, (a, b) in zip(grouped_names, pairs, strict=True)
    }
    remark = f"Each {kind} was computed within each replicate."
    if any(facts.censored for facts in outputs.facts):
        remark += " One in which neither value was reached counted against both limits."
    return replace(run.through(step, outputs), parents=parents).noted((), *[remark] * (not keep))


def contrasting(
    before: Outputs,
    contrast: Contrast,
    pairs: Sequence[Pair],
    grouped_names: Sequence[GroupedName],
    keep: bool = False,
) -> tuple[Step, Outputs]:
    first, second = np.transpose(pairs)
    contrast.check(before.estimate[first], before.estimate[second])
    step = Step(
        partial(_apply, contrast, first, second, keep), linear=contrast.kind == "difference"
    )
    own = before.at(list(range(len(before.names) * keep)))
    names = (*own.names, *(cell.name for cell in grouped_names))
    facts = (*own.facts, *(contrast.facts(before.facts[a], before.facts[b]) for a, b in pairs))
    sources = None if own.sources is None else np.append(own.sources, np.full(len(pairs), -1))
    estimate = step.apply(before.estimate[np.newaxis])[0]
    return step, Outputs(
        estimate,
        (len(names),),
        names,
        facts,
        sources,
        (*(own.grouped_names or (GroupedName(name, "") for name in own.names)), *grouped_names),
    )


def _apply(contrast: Contrast, first: Array, second: Array, keep: bool, values: Array) -> Array:
    contrasts = contrast(values[:, first], values[:, second])
    return np.hstack([values, contrasts]) if keep else contrasts


def _grid(run: Run) -> dict[GroupedName, int]:
    """The place of each group's outputs. Contrasts that stand beside their groups are left out."""
    outputs = run.outputs
    if outputs.grouped_names is None or len({cell.group for cell in outputs.grouped_names}) < 2:
        return {GroupedName(name, ""): j for j, name in enumerate(outputs.names)}
    levels = {
        cell: j for j, cell in enumerate(outputs.grouped_names) if cell.name not in run.parents
    }
    return levels or {cell: j for j, cell in enumerate(outputs.grouped_names)}


def _pairs(groups: list[str], reference: Any) -> list[tuple[str, str]]:
    if reference is None:
        return list(combinations(groups, 2))
    parts = reference if isinstance(reference, tuple) else (reference,)
    texts = [", ".join(map(spell, parts)) for spell in (str, group_text)]
    if (name := next((text for text in texts if text in groups), None)) is not None:
        return [(other, name) for other in groups if other != name]
    for arm in texts:
        if pairs := _within_subgroups(groups, arm):
            return pairs
    raise KeyError(f"reference={reference!r} is not among {list_labels(groups)}.")


def _within_subgroups(groups: list[str], arm: str) -> list[tuple[str, str]]:
    """Each arm against this one, in groups that are named "subgroup, arm"."""
    bases = {name: name.removesuffix(arm) for name in groups if name.endswith(f", {arm}")}
    stems = {
        name: max((s for s in bases.values() if name.startswith(s)), key=len, default="")
        for name in groups
    }
    return [(name, stem + arm) for name, stem in stems.items() if stem and name not in bases]
