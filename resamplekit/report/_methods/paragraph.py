"""The paragraph on any number of results: each kind's sentences in turn, and then the software."""

from collections.abc import Sequence
from typing import Any

from resamplekit.report._methods import of_intervals, of_studies, of_tests, of_validations
from resamplekit.report._methods.writer import Writer
from resamplekit.text import grouped, listed

Labelled = Sequence[tuple[str, Any]]  # Results, each after what the text calls it.

# In the text's order.
_WRITERS = (of_intervals.WRITER, of_tests.WRITER, of_validations.WRITER, of_studies.WRITER)
DESCRIBED = tuple(writer.kind for writer in _WRITERS)


def paragraph(results: Labelled) -> str:
    results = _told_apart(results)
    everything = [result for _, result in results]
    by_writer = [
        (writer, [(label, result) for label, result in results if isinstance(result, writer.kind)])
        for writer in _WRITERS
    ]
    sentences = [text for writer, own in by_writer for text in writer.sentences(own, everything)]
    sentences += [text for writer, own in by_writer for text in writer.closing(own)]
    sentences.append(_software_sentence(results))
    return " ".join(dict.fromkeys(sentences))


def _writer_of(result: Any) -> Writer:
    return next(writer for writer in _WRITERS if isinstance(result, writer.kind))


def _told_apart(results: Labelled) -> Labelled:
    """An unlabelled result gets a number, if another analysis estimates the same thing."""
    keys = [(type(result), _writer_of(result).name(result)) for _, result in results]
    analyses = [_writer_of(result).analysis(result) for _, result in results]
    unlabelled = [j for j, (label, _) in enumerate(results) if not label]
    analyses_of = grouped((keys[j], analyses[j]) for j in unlabelled)
    told_apart = list(results)
    for j in unlabelled:
        alike = analyses_of[keys[j]]
        if len(alike) > 1:
            told_apart[j] = (f"analysis {alike.index(analyses[j]) + 1}", results[j][1])
    return told_apart


def _software_sentence(results: Labelled) -> str:
    settings = []
    for label, result in results:
        writer = _writer_of(result)
        settings.append((label or writer.name(result), writer.settings(result)))
    versions = listed(own.version for _, own in settings)
    phrases = _setting_phrases([(label, own.seed) for label, own in settings])
    phrases += _setting_phrases([(label, own.convention) for label, own in settings])
    if not phrases:
        return f"We used resamplekit {versions}."
    return f"We used resamplekit {versions}, with {listed(phrases, semicolons=len(phrases) > 2)}."


def _setting_phrases(values: Sequence[tuple[str, str]]) -> list[str]:
    """Each value of one setting, with its labels where those tell the values apart."""
    labels_of = grouped((value, label) for label, value in values if value)
    if len({frozenset(labels) for labels in labels_of.values()}) == 1:
        return list(labels_of)
    return [f"{value} for {listed(labels)}" for value, labels in labels_of.items()]
