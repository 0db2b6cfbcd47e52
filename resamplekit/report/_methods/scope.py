"""Saying each thing once, and for which estimates or results it holds."""

import re
from collections.abc import Callable, Collection, Hashable, Iterable, Sequence
from typing import NamedTuple

from resamplekit.result import Title, describe, measures, preposition
from resamplekit.text import grouped, listed

# Any other first word may be a name, which keeps its capital.
_COMMON_OPENING = re.compile(
    r"(An?|All|Each|Every|In|Its?|No|Of|One|P-values|Some|The\w*|Two|Undefined|We|What|With)\b"
)
_NUMBER = re.compile(r"\d[\d,.]*")
_MOST_VARIANTS = 2  # Of a sentence that differs only in its numbers.
_MOST_LISTED = 4


class Subject(NamedTuple):
    """One estimate, as the text refers to it."""

    label: str  # The user's for its whole result, or "".
    title: Title


def said_for(said: Iterable[tuple[Subject, str]], everything: Collection[Subject]) -> list[str]:
    """Each sentence once, opened by the estimates that it holds for, unless those are all."""
    subjects_of = grouped((sentence, subject) for subject, sentence in said)
    sentences = []
    for variants in grouped((_NUMBER.sub("#", text), text) for text in subjects_of).values():
        if len(variants) <= _MOST_VARIANTS:
            sentences += [limited(text, subjects_of[text], everything) for text in variants]
            continue
        subjects = list(dict.fromkeys(each for text in variants for each in subjects_of[text]))
        example = limited(variants[0], subjects_of[variants[0]], everything)
        sentences.append(
            f"{example} The like holds for {scope(subjects, everything) or 'the others'}."
        )
    return sentences


def limited(sentence: str, subjects: Collection[Subject], everything: Collection[Subject]) -> str:
    return opened_by(scope(subjects, everything), sentence)


def opened_by(scope_text: str, sentence: str) -> str:
    if not scope_text:
        return sentence
    if _COMMON_OPENING.match(sentence) or sentence[0].isdigit():
        return f"For {scope_text}, {sentence[0].lower()}{sentence[1:]}"
    return f"For {scope_text}: {sentence}"


def scope(subjects: Collection[Subject], everything: Collection[Subject]) -> str:
    """The shortest true phrase for some of the estimates, or "" for all."""
    chosen = set(subjects)
    if len(chosen) == len(set(everything)):
        return ""
    own = [each for each in dict.fromkeys(everything) if each in chosen]
    titles = [each.title for each in own]

    def is_told_by(key: Callable[[Subject], Hashable]) -> bool:
        keys = set(map(key, own))
        return all(each in chosen for each in everything if key(each) in keys)

    if all(each.label for each in own) and is_told_by(lambda each: each.label):
        return listed(each.label for each in own)
    has_measures = all(title.measure and not title.given for title in titles)
    if has_measures and is_told_by(lambda each: (each.title.noun, _kind(each.title))):
        return _by_measure(titles, [each.title for each in everything if each not in chosen])
    if is_told_by(lambda each: each.title) and _is_a_grid(titles):
        return describe(titles)
    if len(own) <= _MOST_LISTED:
        return listed(_one(each) for each in own)
    return f"{len(own):,} of the {len(set(everything)):,} estimates"


def _kind(title: Title) -> str:
    return title.contrast_word if title.contrast else ""


def _by_measure(titles: Sequence[Title], others: Sequence[Title]) -> str:
    """Such as "the Brier score and the differences in the AUC"."""
    in_part = {title.noun for title in others}
    whole = [title for title in titles if title.noun not in in_part]
    parts = [measures(whole, with_places=False)] if whole else []
    of_kind = grouped((_kind(title), title) for title in titles if title.noun in in_part)
    for kind, own in of_kind.items():
        nouns = measures(own, with_places=False)
        if not kind:
            parts.append(nouns.replace("the ", "each ", 1) if len(own) > 1 else f"{nouns} itself")
            continue
        phrase = f"the {kind}s" if len(own) > 1 and not own[0].function else f"the {kind}"
        has_all = not whole and all(_kind(title) != kind for title in others)
        parts.append(phrase if has_all else f"{phrase} {preposition(own[0].contrast)} {nouns}")
    return listed(parts)


def _is_a_grid(titles: Sequence[Title]) -> bool:
    """Whether every measure is there for every group, so that `describe` claims no more than these."""
    columns = {title.column for title in titles}
    rows = {title.row for title in titles}
    return len(set(titles)) == len(columns) * len(rows)


def _one(subject: Subject) -> str:
    phrase = describe([subject.title])
    return f"{phrase} in {subject.label}" if subject.label else phrase


def said_once(said: Sequence[tuple[str, Sequence[str]]]) -> list[str]:
    """Merge the sentences of several labels: all their first ones, then all second ones, and so on."""
    longest = max((len(sentences) for _, sentences in said), default=0)
    in_turn = []
    for j in range(longest):
        in_turn += [(sentences[j], label) for label, sentences in said if j < len(sentences)]
    count = len({label for label, _ in said})
    return [
        opened_by("" if len(labels) == count else listed(labels), text)
        for text, labels in grouped(in_turn).items()
    ]
