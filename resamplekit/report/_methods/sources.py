"""What intervals were computed from, such as "from 999 replicates of the ordinary bootstrap ..."."""

from collections.abc import Sequence
from typing import NamedTuple

from resamplekit.ci import Context
from resamplekit.report._methods.scope import grouped
from resamplekit.report._methods.writer import cited
from resamplekit.text import listed


class Source(NamedTuple):
    """A phrase in pieces, so that what several have in common can be said once."""

    pieces: tuple[str, ...]
    is_replicates: bool


def replicates_source(context: Context) -> Source:
    plan = context.plan
    if plan is None:
        return Source(("from", f"{context.R:,} supplied replicates"), is_replicates=True)
    pieces = (
        "from",
        f"{context.R:,} replicates of",
        f"the {plan.scheme.describe()} of",
        cited(plan.describe_rows(), plan.traits.citation),
    )
    return Source(pieces, is_replicates=True)


def data_source(context: Context) -> Source | None:
    """For a method that uses no replicates, such as "on 40 rows". None if no run was made."""
    plan = context.plan
    if plan is None:
        return None
    opening, brace, rest = context.namings[0].relation.partition("{")
    ending = (brace + rest).format(design=plan.describe(), rows=plan.describe_rows())
    return Source((opening.strip(), ending), is_replicates=False)


def source_clause(sources: Sequence[tuple[str, Source | None]], lead_in: str | None) -> str:
    """The end of a sentence on methods, from the source of each label.

    With a `lead_in`, such as "The analysis used", replicates get a sentence of their own.
    """
    labels_of = grouped((source, label) for label, source in sources)
    stated = {source: labels for source, labels in labels_of.items() if source is not None}
    if not stated:
        return ""
    holds_for_all = len(labels_of) == 1
    pieces = next(iter(stated)).pieces if holds_for_all else _merged(stated)
    if lead_in is not None and all(source.is_replicates for source in stated):
        return f". {lead_in} {' '.join(pieces[1:])}"  # It stands for the first piece, "from".
    return f", {' '.join(pieces)}"


def _merged(labels_of: dict[Source, list[str]]) -> Sequence[str]:
    """The pieces that all share, and then a list such as "40 rows for A and 50 rows for B"."""
    shared = []
    for pieces in zip(*(source.pieces[:-1] for source in labels_of), strict=False):
        if len(set(pieces)) > 1:
            break
        shared.append(pieces[0])
    endings = [
        f"{' '.join(source.pieces[len(shared) :])} for {listed(labels)}"
        for source, labels in labels_of.items()
    ]
    return [*shared, listed(endings, semicolons=len(endings) > 2)]
