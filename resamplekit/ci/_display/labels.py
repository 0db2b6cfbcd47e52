"""What intervals are called in headings, sentences and titles."""

from collections.abc import Sequence
from typing import Any

from resamplekit.errors import Note, fact_of
from resamplekit.text import listed, percent

Interval = Any  # The class itself imports this folder.


def label(interval: Interval) -> str:
    """Such as "BCa"."""
    return interval._context.naming.label


def heading(interval: Interval) -> str:
    """Such as "95% BCa"."""
    return f"{percent(interval.level)} {label(interval)}"


def paper_heading(interval: Interval) -> str:
    """As `heading`, but a reader is not told "auto"."""
    if not any(interval._context.picks):
        return heading(interval)
    return f"{percent(interval.level)} {abbreviation(interval)}"


def methods_of(interval: Interval) -> str:
    """Such as "BCa and percentile", if those were picked."""
    if not any(interval._context.picks):
        return label(interval)
    return listed(naming.label for naming in interval._context.namings)


def facts_on(interval: Interval, output: int) -> list[str]:
    """What a paper's reader is told of one output's interval."""
    return list(dict.fromkeys(fact_of(note) for note in told_notes(interval, output)))


def told_notes(interval: Interval, output: int) -> list[Note]:
    """Those with a fact. Excluded resamples are counted once, by the note that gives their cause."""
    name = interval.names[output]
    general = [note for note in interval._context.general if fact_of(note, name)]
    counted = {note._excluded for note in general} - {0}
    own = interval._context.by_output[output]
    return general + [note for note in own if fact_of(note, name) and note._excluded not in counted]


def abbreviation(interval: Interval) -> str:
    """Such as "CI". Intervals from posterior draws are credible intervals."""
    naming = interval._context.naming
    if naming.kind:
        return naming.kind
    word = {"confidence": "CI", "credible": "CrI", "prediction": "PI"}[interval._context.sort]
    return f"simultaneous {word}" if naming.simultaneous else word


def title(intervals: Sequence[Interval]) -> str:
    """Such as "Confidence intervals, ordinary bootstrap of 40 rows; R = 999; seed 1"."""
    context = intervals[0]._context
    plan = context.plan
    subject = f"{context.sort} interval"
    if context.alternative != "two-sided":
        subject = f"one-sided {subject}"
    if len(intervals) > 1 or len(intervals[0].names) > 1:
        subject += "s"
    subject = subject.capitalize()
    if plan is not None:
        subject += f", {plan.describe(context.wording.unit, context.wording.clusters)}"

    parts = [subject]
    if context.R:
        parts.append(f"R = {context.R:,}")
    if plan is not None and not plan.traits.R:
        parts.append(f"seed {plan.seed}")
    conventions = {interval._context.convention for interval in intervals} - {"standard"}
    parts += [f'convention "{convention}"' for convention in sorted(conventions)]
    return "; ".join(parts)
