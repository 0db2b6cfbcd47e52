"""Several outputs in one phrase, such as "the mean and the median by arm, and their differences"."""

import re
from collections.abc import Iterable, Sequence

from resamplekit.result.wording.title import Title, preposition, with_article
from resamplekit.text import grouped, list_names, listed

_MOST_PLACES = 5
_COUNTABLE = re.compile(r"\b(coefficient|ratio|forecast|prediction|mean)\b")


def describe(titles: Iterable[Title], group_column: str = "") -> str:
    """`group_column` is given only if the titles have all their groups."""
    distinct = _told_apart(list(dict.fromkeys(titles)))
    levels = [title for title in distinct if not title.contrast and not title.given]
    parts = []
    if levels:
        parts.append(_of_levels(levels, group_column))
    kinds = dict.fromkeys(
        title.contrast_word for title in distinct if title.contrast and not title.given
    )
    for kind in kinds:
        own = [t for t in distinct if t.contrast and not t.given and t.contrast_word == kind]
        parts.append(
            _of_contrasts(own, says_measures=not levels or measures(own) != measures(levels))
        )
    given = grouped((title.given, title) for title in distinct if title.given)
    parts += [_of_given(own) for own in given.values()]
    *first, last = dict.fromkeys(parts)
    return f"{', '.join(first)}, and {last}" if first else last


def measures(titles: Sequence[Title], with_places: bool = True) -> str:
    """Such as "the mean and the survival probability at time 30 and 90"."""
    places_of: dict[tuple[str, str], dict[str, None]] = {}
    for title in _told_apart(titles):
        places_of.setdefault((title.noun, title.link), {})[title.place] = None
    phrases = [
        _at_places(noun, link, [place for place in places if place and with_places])
        for (noun, link), places in places_of.items()
    ]
    return list_names(list(dict.fromkeys(phrases)), in_sentence=True)


def _told_apart(titles: Sequence[Title]) -> list[Title]:
    """Beside other measures, a user's function goes by its heading."""
    if len({title.measure or title.heading for title in titles} - {""}) < 2:
        return list(titles)
    return [title._replace(measure=title.measure or title.heading) for title in titles]


def _at_places(noun: str, link: str, places: list[str]) -> str:
    if not places:
        return noun
    if len(places) > 1:
        noun = _COUNTABLE.sub(r"\1s", noun, count=1)
    if link in ("for", "of", "for class"):  # Those have no order.
        return f"{noun} {link} {list_names(places, in_sentence=True)}"
    if len(places) > _MOST_PLACES:
        return f"{noun} {link} {places[0]} and {len(places) - 1:,} others up to {places[-1]}"
    return f"{noun} {link} {listed(places)}"


def _of_levels(titles: list[Title], group_column: str) -> str:
    in_groups = [title for title in titles if title.group]
    if not in_groups:
        return measures(titles)
    groups = list(dict.fromkeys(title.group for title in in_groups))
    if group_column and len(groups) > 1 and (len(groups) > 2 or " = " not in groups[0]):
        whose = f"by {group_column}"
    else:
        whose = f"for {list_names(groups, in_sentence=True)}"
    phrase = f"{measures(in_groups)} {whose}"
    others = [title for title in titles if not title.group]
    return f"{measures(others)} overall, and {phrase}" if others else phrase


def _of_contrasts(titles: list[Title], says_measures: bool) -> str:
    first = titles[0]
    pairs = list(dict.fromkeys(title.sides for title in titles))
    is_plural = len(titles) > 1 and not first.function and not first.factor
    phrase = f"the {first.contrast_word}{'s' if is_plural else ''}"
    if says_measures and any(title.measure or title.place for title in titles):
        phrase += f" {preposition(first.contrast)} {measures(titles)}"
    if not all(pairs):
        return f"{phrase} between the two samples"
    return f"{phrase} {_between(first.contrast, pairs)}"


def _of_given(titles: list[Title]) -> str:
    """The direction of a contrast is said, whatever its name."""
    phrase = with_article(titles[0].given)
    pairs = list(dict.fromkeys(title.sides for title in titles))
    return f"{phrase} {_between(titles[0].contrast, pairs)}" if all(pairs) else phrase


def _between(kind: str, pairs: list[tuple[str, ...]]) -> str:
    references = list(dict.fromkeys(reference for _, reference in pairs))
    if len(references) > 1:
        sides = list(dict.fromkeys(side for pair in pairs for side in pair))
        return f"among {list_names(sides, in_sentence=True)}"
    (reference,) = references
    other = pairs[0][0] if len(pairs) == 1 else "each of the others"
    if kind == "lift":
        return f"from {reference} to {other}"
    return f"({other} {'minus' if kind == 'difference' else 'over'} {reference})"
