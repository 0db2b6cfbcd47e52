"""A run's words: for its statistics, for the outputs that have their own, and for its design."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from typing import Any

from resamplekit.data import is_pandas
from resamplekit.result.wording.title import Title
from resamplekit.result.wording.words import Words, from_label, unknown, words_of
from resamplekit.statistic import Form, GroupedName, Outputs, Statistics

_POSITION = re.compile(r"\d+(, \d+)*")
_CODE = re.compile(r"True|False|-?\d{1,3}(\.\d+)?")
LONE = ""  # In place of a key, for a statistic that is not in a dict.


@dataclass(frozen=True, eq=False)
class Wording:
    statistics: Mapping[str, Words] = field(default_factory=dict)  # By their keys.
    titles: Mapping[str, Title] = field(default_factory=dict)  # By name. They come before those.
    unit: str = ""  # What rows are, in the plural, and likewise clusters.
    clusters: str = ""
    # The columns that gave these, if they have names.
    cluster_column: str = ""
    strata_column: str = ""
    group_column: str = ""

    @classmethod
    def of(cls, statistic: Statistics, form: Form, data: Sequence[Any] = ()) -> "Wording":
        """`data` are the statistic's arguments."""
        columns = _column_names(form.columns, data)
        if not isinstance(statistic, Mapping):
            return cls({LONE: words_of(statistic, form.kwargs, columns)})
        statistics = {}
        for key, each in statistic.items():
            words = words_of(each, form.kwargs, columns)
            statistics[str(key)] = replace(
                words, measure=str(key), heading=str(key), is_users=True, measures={}, contrast=""
            )
        return cls(statistics)

    def saying(self, words: Words) -> "Wording":
        """For other outputs of the same design."""
        return replace(self, statistics={LONE: words}, titles={})

    def with_titles(self, names: Sequence[str], titles: Sequence[Title]) -> "Wording":
        return replace(self, titles=dict(zip(names, titles, strict=True)))

    def with_design(self, by: Any, strata: Any, clusters: Any) -> "Wording":
        """From those arguments of `boot`."""
        return replace(
            self,
            group_column=_column_text(by),
            strata_column=_column_text(strata),
            cluster_column=_column_text(clusters),
        )

    def titles_of(self, outputs: Outputs) -> tuple[Title, ...]:
        grouped_names = outputs.grouped_names or [GroupedName("", name) for name in outputs.names]
        pairs = zip(outputs.names, grouped_names, strict=True)
        return tuple(self.titles.get(name) or self.default(each) for name, each in pairs)

    def default(self, grouped: GroupedName) -> Title:
        title = self._of_measure(grouped.measure)
        return title._replace(group=self._group_text(grouped.group)) if grouped.group else title

    def _group_text(self, group: str) -> str:
        """A value such as 1 or True says nothing without its column."""
        columns = self.group_column.split(" and ")
        values = group.split(", ")
        if not self.group_column or len(columns) != len(values):
            return group
        pairs = zip(columns, values, strict=True)
        return ", ".join(
            f"{column} = {value}" if _CODE.fullmatch(value) else value for column, value in pairs
        )

    def _of_measure(self, text: str) -> Title:
        stem, _, rest = text.partition("[")
        label = rest[:-1]
        is_position = bool(_POSITION.fullmatch(label))
        lone = self.statistics.get(LONE)
        if lone is not None:
            return lone.title(label, is_position) if stem in ("", lone.stem) else lone.title(text)
        if text in self.statistics:
            return self.statistics[text].title("")
        if stem in self.statistics:
            words = self.statistics[stem]
            return words.title(label, is_position and words.link == "for")
        if stem in ("", "statistic"):
            return unknown("statistic").title(label, is_position)
        return from_label(text)

    def to_json(self) -> dict[str, Any]:
        return asdict(self)

    @classmethod
    def from_json(cls, stored: Mapping[str, Any]) -> "Wording":
        statistics = {key: Words(**words) for key, words in stored["statistics"].items()}
        titles = {name: Title(*fields) for name, fields in stored["titles"].items()}
        titles = {name: title._replace(sides=tuple(title.sides)) for name, title in titles.items()}
        return cls(**{**stored, "statistics": statistics, "titles": titles})


def _column_names(chosen: Any, data: Sequence[Any]) -> tuple[str, ...]:
    names: list[Any]
    if chosen is None:
        names = [each.name if is_pandas(each, "Series") else None for each in data]
    else:
        names = list(chosen) if isinstance(chosen, list | tuple) else [chosen]
    return tuple(dict.fromkeys(names)) if all(isinstance(name, str) for name in names) else ()


def _column_text(given: Any) -> str:
    """A list holds the columns' names if it is shorter than any data; otherwise it holds labels."""
    if is_pandas(given, "Series"):
        given = given.name
    if (
        isinstance(given, list)
        and 0 < len(given) <= 3
        and all(isinstance(each, str) for each in given)
    ):
        return " and ".join(given)
    return given if isinstance(given, str) else ""
