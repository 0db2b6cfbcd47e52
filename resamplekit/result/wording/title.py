"""One output in a reader's words."""

import re
from typing import NamedTuple

_CONTRASTS = {"lift": "relative change"}  # The other kinds are words already.
# Any other first word of a user's may be a name, which keeps its capital.
_COMMON_WORD = re.compile(
    r"(Absolute|Accuracy|Adjusted|Area|Average|Change|Correlation|Cost|Cumulative|Difference|Direct|Effect|"
    r"Expected|Hazard|Incidence|Incremental|Indirect|Length|Log|Mean|Median|Net|Number|Odds|Precision|"
    r"Prevalence|Probability|Proportion|Rate|Ratio|Recall|Relative|Response|Restricted|Risk|Sensitivity|"
    r"Share|Slope|Specificity|Standard|Standardized|Survival|Time|Total|Treatment|Variance|Weighted)\b"
)
_NEEDS_NO_ARTICLE = re.compile(r"(?i:the|an?) |[A-Z]\w*['’]s? ")


class Title(NamedTuple):
    """The parts of a phrase such as "the difference in the survival probability at time 180, a vs b"."""

    measure: str  # In a sentence, without an article; "" for a user's function that has no name.
    heading: str  # In a table.
    is_users: bool = True  # Whether those two are the user's text, whose case is kept.
    place: str = ""  # Which of the measure's several values it is.
    link: str = "for"  # The words before the place.
    group: str = ""
    contrast: str = ""  # Its kind.
    sides: tuple[str, ...] = ()  # The contrast's two, if they have names.
    function: str = ""  # What `map` has made of it, such as "reciprocal".
    exponential: str = ""  # What the measure's exponential is called, such as "odds ratio".
    given: str = ""  # The user's name for all of the above, but the group and the sides.
    is_whole: bool = False  # Whether `given` stands for those too.
    factor: str = ""  # Such as " × 100", if a contrast was multiplied.
    is_named: bool = False  # Whether `named` gave any part.

    @property
    def label(self) -> str:
        """All of it, as a row of a table."""
        if self.given or self.contrast:
            return _joined(self._quantity(self.column), self._whose)
        return _joined(self.column, self.group) or "statistic"

    @property
    def row(self) -> str:
        """In a table whose columns are the measures."""
        if self.given or self.contrast:
            return _joined(self._quantity(""), self._whose)
        return self.group

    @property
    def column(self) -> str:
        """The measure, at its place."""
        text = self.heading
        if self.place:
            text = f"{text} {self.link} {self.place}" if text else self.place
        if self.function and not self.contrast:
            return f"{self.function} of {in_sentence(text)}" if text else self.function
        return text

    @property
    def quantity_heading(self) -> str:
        """The measure without its place, to head a column or an axis."""
        return self.capitalized(self._replace(place="").column)

    @property
    def noun(self) -> str:
        """The measure in a sentence, with its article."""
        noun = with_article(self.measure or "statistic of interest")
        return f"the {self.function} of {noun}" if self.function and not self.contrast else noun

    @property
    def is_coefficient(self) -> bool:
        return self.measure.partition(" ×")[0] == "coefficient" and not self.function

    @property
    def contrast_word(self) -> str:
        word = _CONTRASTS.get(self.contrast, self.contrast)
        return (f"{self.function} of the {word}" if self.function else word) + self.factor

    def capitalized(self, text: str) -> str:
        """One of its texts, to open a heading. If it opens with the user's words, they stay as they are."""
        if (self.given and text != self.column) or (text == self.group and not self.contrast):
            return text
        is_ours = not self.is_users or self.function or (self.contrast and text != self.column)
        return text[:1].upper() + text[1:] if is_ours else text

    def _quantity(self, measure: str) -> str:
        if self.given:
            return self.given
        if not measure:
            return self.contrast_word
        return f"{self.contrast_word} {preposition(self.contrast)} {in_sentence(measure)}"

    @property
    def _whose(self) -> str:
        return "" if self.is_whole else _joined(self.group, " vs ".join(self.sides))


def contrast_title(kind: str, first: Title, second: Title) -> Title:
    if first.given or first.contrast or first.column != second.column:
        sides = (first.label, second.label)
        return Title("", "", contrast=kind, sides=sides, is_named=first.is_named or second.is_named)
    # Arms within one subgroup share the start of their names.
    subgroup, _, arm = first.group.rpartition(", ")
    other_subgroup, _, other_arm = second.group.rpartition(", ")
    if subgroup != other_subgroup:
        subgroup, arm, other_arm = "", first.group, second.group
    return folded(first)._replace(
        group=subgroup,
        contrast=kind,
        sides=(arm, other_arm),
        exponential="",
        factor="",
        is_named=first.is_named or second.is_named,
    )


def folded(title: Title) -> Title:
    """With any function taken into the measure, so that another may follow."""
    if not title.function or title.contrast:
        return title
    measure = title.noun.removeprefix("the ")
    heading = title._replace(place="").column
    return title._replace(measure=measure, heading=heading, function="", is_users=False)


def preposition(kind: str) -> str:
    return "of" if "ratio" in kind else "in"


def in_sentence(name: str) -> str:
    return name[0].lower() + name[1:] if _COMMON_WORD.match(name) else name


def with_article(name: str) -> str:
    if name.startswith("The "):
        return f"the {name[4:]}"
    return name if _NEEDS_NO_ARTICLE.match(name) else f"the {in_sentence(name)}"


def _joined(*parts: str) -> str:
    return ", ".join(part for part in parts if part)
