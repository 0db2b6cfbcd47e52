"""The text of a methods section."""

from collections.abc import Iterator, Mapping
from typing import Any

from resamplekit.ci import Interval, IntervalTable
from resamplekit.report._methods.paragraph import DESCRIBED, paragraph
from resamplekit.report._methods.references import references_in
from resamplekit.report._table.paper_table import PaperTable
from resamplekit.significance import HypothesisTest
from resamplekit.text import label_text


def methods_text(interval: Any, *others: Any) -> str:
    """Say how results were made, in sentences that can go into a methods section.

    They say what was estimated, who was resampled, which intervals and tests were used, what was
    excluded, the facts behind any warnings, and the seed. `resamplekit.BootResult.named` gives them
    your own words. Advice is left out, so read each result's ``notes`` too.

    Parameters
    ----------
    interval, *others : Interval, IntervalTable, HypothesisTest, Validation, CoverageStudy or a `table`
        Or a list of those, or a dict whose keys say what to call them.

    Returns
    -------
    str
        One paragraph. A list of its references follows, unless a lone interval, `IntervalTable` or
        test was passed; put that in a list to get them.

    Examples
    --------
    >>> import numpy as np
    >>> import resamplekit as rk
    >>> print(rk.report.methods_text(rk.ci.percentile(rk.boot(np.mean, [1, 2, 3, 4, 10], rng=1))))
    We estimated the mean. We drew 9,999 bootstrap resamples of the 5 observations. The 95%
    confidence interval was computed by the percentile method (Efron and Tibshirani 1993). We used
    resamplekit ..., with seed 1.
    """
    results = list(dict.fromkeys(_labelled_results([interval, *others], "")))
    if not results:
        raise ValueError("There is nothing to describe. Pass at least one result.")
    text = paragraph(results)
    if not others and isinstance(interval, Interval | IntervalTable | HypothesisTest):
        return text
    references = references_in(text)
    if not references:
        return text
    return "\n\n".join([text, "References", "\n".join(references)])


def _labelled_results(given: Any, label: str) -> Iterator[tuple[str, Any]]:
    """Each result, after the user's label for it or ""."""
    if isinstance(given, DESCRIBED):
        yield label, given
    elif isinstance(given, PaperTable):
        for own_label, result in given._content.results():
            yield _nested(label, own_label), result
    elif isinstance(given, Mapping):
        for key, each in given.items():
            yield from _labelled_results(each, _nested(label, label_text(key)))
    elif isinstance(given, list | tuple | IntervalTable):
        for each in given:
            yield from _labelled_results(each, label)
    else:
        raise TypeError(
            "Pass an interval, such as rk.ci.bca(result), a table, a test, a validation or a study; "
            f"got {type(given).__name__}."
        )


def _nested(outer: str, inner: str) -> str:
    if not outer:
        return inner
    return f"{outer} ({inner})" if inner else outer
