"""Groups that cross subgroups with arms, as from ``by=["subgroup", "arm"]``."""

from resamplekit.result.run import Run
from resamplekit.statistic import contrast_of

Split = tuple[str, str]


def splits_of(run: Run) -> tuple[Split | None, ...]:
    """Each output's subgroup, and its arm or contrast of arms. It is empty without such groups."""
    if run.groups is None:
        return ()
    of_groups = _crossed(run.groups.names)
    if not of_groups:
        return ()
    return tuple(_split(name, run, of_groups) for name in run.names)


def _split(name: str, run: Run, of_groups: dict[str, Split]) -> Split | None:
    if name not in run.parents:
        return of_groups.get(name)
    kind, first, second = run.parents[name]
    if first not in of_groups or second not in of_groups:
        return None
    subgroup, arm = of_groups[first]
    other_subgroup, other_arm = of_groups[second]
    if subgroup != other_subgroup:
        return None
    return subgroup, contrast_of(kind).template.format(arm, other_arm)


def _crossed(groups: tuple[str, ...]) -> dict[str, Split]:
    """A result and its file keep only the joined labels, so a comma alone is not taken as proof."""
    if len({name.count(", ") for name in groups}) > 1:
        return {}
    splits = {}
    for name in groups:
        subgroup, _, arm = name.rpartition(", ")
        splits[name] = (subgroup, arm)
    subgroups = {subgroup for subgroup, _ in splits.values()}
    arms = {arm for _, arm in splits.values()}
    return splits if max(len(subgroups), len(arms)) < len(groups) else {}
