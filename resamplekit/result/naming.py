"""The user's own names for a result."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from resamplekit.data import find_label, list_labels
from resamplekit.result.run import Run
from resamplekit.result.wording.title import Title


def named(run: Run, names: Any, unit: str | None, clusters: str | None) -> Run:
    wording = run.wording
    if unit is not None:
        wording = replace(wording, unit=_text(unit, "unit"))
    if clusters is not None:
        _check_has_clusters(run)
        wording = replace(wording, clusters=_text(clusters, "clusters"))
    if isinstance(names, Mapping):
        wording = wording.with_titles(run.names, _each_named(run, names))
    elif names is not None:
        wording = wording.with_titles(run.names, _all_named(run.titles, _text(names, "names")))
    return replace(run, wording=wording)


def _text(given: Any, argument: str) -> str:
    if not isinstance(given, str) or not given.strip():
        expected = "text, or a dict of it by output" if argument == "names" else "text"
        raise TypeError(f"{argument} must be {expected}; got {given!r}.")
    return given


def _check_has_clusters(run: Run) -> None:
    plan = run.plan
    if plan is None or (plan.design.clusters is None and not plan.one_pass):
        raise ValueError("This result was not drawn by clusters. Say what a row is, with unit=.")


def _all_named(titles: Sequence[Title], name: str) -> list[Title]:
    """One name serves the groups and the places of one measure."""
    if len({title.measure for title in titles}) > 1:
        raise ValueError(
            f"The result has several measures, so name each: {{{titles[0].column!r}: {name!r}, ...}}."
        )
    if len(titles) == 1 and titles[0].contrast:
        return [_as_whole(titles[0], name)]
    if len(titles) == 1:
        return [_as_measure(titles[0]._replace(place="", group=""), name)]
    if all(title.contrast and not title.place for title in titles):
        return [title._replace(given=name, is_named=True) for title in titles]
    return [_as_measure(title, name) for title in titles]


def _as_measure(title: Title, name: str) -> Title:
    function = title.function if title.contrast else ""
    return title._replace(
        measure=name, heading=name, is_users=True, function=function, exponential="", is_named=True
    )


def _as_whole(title: Title, name: str) -> Title:
    if title.group or title.contrast:
        return title._replace(given=name, is_whole=True, is_named=True)
    if title.place and title.link == "for":  # A coefficient, say, is still one.
        return title._replace(place=name, is_named=True)
    return _as_measure(title._replace(place=""), name)


def _each_named(run: Run, names: Mapping[Any, Any]) -> list[Title]:
    """A key is a group, a measure, the stem of some outputs, or one output."""
    titles = list(run.titles)
    grouped_names = run.outputs.grouped_names or [("", name) for name in run.names]
    groups = {each: each for title in titles for each in (title.group, *title.sides) if each}
    # A group also goes by its own name, which its title may have replaced.
    groups |= {group.rpartition(" = ")[2]: group for group in groups}
    pairs = zip(grouped_names, titles, strict=True)
    groups |= {
        group: title.group for (group, _), title in pairs if title.group and not title.contrast
    }
    measures = [measure for _, measure in grouped_names]
    stems = [measure.partition("[")[0] for measure in measures]
    for key, given in names.items():
        name = _text(given, "Each name")
        group = find_label(groups, key)
        if group is not None:
            titles = [_with_group(title, groups[group], name) for title in titles]
        elif key in run.names:
            j = run.names.index(key)
            titles[j] = _as_whole(titles[j], name)
        elif key in measures:
            each = zip(titles, measures, strict=True)
            titles = [
                _as_measure(t._replace(place=""), name) if own == key else t for t, own in each
            ]
        elif key in stems:
            each = zip(titles, stems, strict=True)
            titles = [_as_measure(title, name) if own == key else title for title, own in each]
        else:
            raise KeyError(f"There is no output {key!r}. The names are {list_labels(run.names)}.")
    return titles


def _with_group(title: Title, group: str, name: str) -> Title:
    if group != title.group and group not in title.sides:
        return title
    return title._replace(
        group=name if title.group == group else title.group,
        sides=tuple(name if side == group else side for side in title.sides),
        is_named=True,
    )
