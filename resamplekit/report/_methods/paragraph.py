"""The paragraph on any number of results: each kind's sentences in turn, and then the software."""

from collections.abc import Sequence
from typing import Any

from resamplekit.ci import Interval
from resamplekit.report._methods import of_intervals, of_studies, of_tests, of_validations
from resamplekit.report._methods.scope import grouped
from resamplekit.report._methods.writer import Writer
from resamplekit.study import CoverageStudy
from resamplekit.text import list_names, listed

Labelled = Sequence[tuple[str, Any]]  # Results, each after what the text calls it.

# In the text's order.
_WRITERS = (of_intervals.WRITER, of_tests.WRITER, of_validations.WRITER, of_studies.WRITER)
DESCRIBED = tuple(writer.kind for writer in _WRITERS)


def paragraph(results: Labelled) -> str:
    """A result whose label is "" is given one."""
    results = _with_default_labels(results)
    everything = [result for _, result in results]
    sentences = []
    for writer in _WRITERS:
        own = [(label, result) for label, result in results if isinstance(result, writer.kind)]
        sentences += writer.sentences(own, everything)
    sentences.append(_software_sentence(results))
    return " ".join(dict.fromkeys(sentences))


def _writer_of(result: Any) -> Writer:
    return next(writer for writer in _WRITERS if isinstance(result, writer.kind))


def _with_default_labels(results: Labelled) -> Labelled:
    """A result goes by its outputs and, if another analysis has the same ones, by a number."""
    contrast_names = {result.names for _, result in results if _is_contrasts(result)}

    def name_of(result: Any) -> str:
        if isinstance(result, CoverageStudy):
            return "the simulation"
        if contrast_names == {result.names}:
            return "the contrasts"
        return list_names(result.names, in_sentence=True)

    analyses_of = grouped(
        ((type(result), name_of(result)), _writer_of(result).analysis(result))
        for _, result in results
    )

    def default_label(result: Any) -> str:
        name = name_of(result)
        analyses = analyses_of[type(result), name]
        if len(analyses) == 1:
            return name
        return f"{name} in analysis {analyses.index(_writer_of(result).analysis(result)) + 1}"

    return [(label or default_label(result), result) for label, result in results]


def _is_contrasts(result: Any) -> bool:
    if not isinstance(result, Interval):
        return False
    kinds = result._context.contrasts
    return bool(kinds) and all(kinds)


def _software_sentence(results: Labelled) -> str:
    settings = [(label, _writer_of(result).settings(result)) for label, result in results]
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
