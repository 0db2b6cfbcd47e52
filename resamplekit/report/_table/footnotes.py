"""What stands under a paper's table: the methods, the tests, and the facts behind any warnings."""

from collections import defaultdict
from collections.abc import Collection, Sequence

from resamplekit.ci import facts_on
from resamplekit.report._table.estimates import is_in_points
from resamplekit.report._table.grid import Entry, Place
from resamplekit.report._table.p_values import PValue
from resamplekit.significance import facts_of_test
from resamplekit.text import grouped, percent

Footnotes = dict[str, list[Place]]  # Each with the entries that it marks, if it needs a mark.


def footnotes(
    entries: Sequence[Entry], p_values: Sequence[PValue], percents: Sequence[bool]
) -> Footnotes:
    notes = _on_methods(entries)
    if any(
        is_percent and is_in_points(entry)
        for entry, is_percent in zip(entries, percents, strict=True)
    ):
        notes["Differences of percentages are in percentage points."] = []
    return notes | _on_tests(p_values) | _facts(entries, p_values)


def _on_methods(entries: Sequence[Entry]) -> Footnotes:
    """The commonest method comes first, and needs no mark."""
    places_of = defaultdict(list)
    for entry in entries:
        places_of[_method(entry)].append(entry.place)
    usual = max(places_of, key=lambda method: len(places_of[method]))
    del places_of[usual]
    subject = "Unless marked, entries" if places_of else "Entries"
    notes: Footnotes = {f"{subject} show the estimate and its {usual}.": []}
    for method, places in places_of.items():
        notes[f"{method[0].upper()}{method[1:]}."] = places
    return notes


def _method(entry: Entry) -> str:
    """Such as "95% confidence interval, by the percentile method"."""
    context = entry.interval._context
    naming = context.namings[entry.output]
    words = []
    if context.alternative != "two-sided":
        words.append("one-sided")
    words.append(percent(entry.interval.level))
    if naming.simultaneous or context.naming.simultaneous:
        words.append("simultaneous")
    words.append(f"{context.sort} interval")
    if context.naming.whole:
        words.append(f"for the rank (1 is the {context.first_ranks[entry.output]} value)")
    return f"{' '.join(words)}, by {naming.phrase}"


def _on_tests(p_values: Sequence[PValue]) -> Footnotes:
    if all(p.test is None for p in p_values):
        return {}
    places_of = defaultdict(list)
    for p in p_values:
        if p.test is None:
            text = "P-value computed elsewhere."
        else:
            account = p.test._account
            text = f"P-values: {account.title}. {account.adjustment}".strip()
        places_of[text].append(p.place)
    if len(places_of) == 1:
        return {text: [] for text in places_of}
    return places_of


def _facts(entries: Sequence[Entry], p_values: Sequence[PValue]) -> Footnotes:
    found = [
        (fact, entry.place) for entry in entries for fact in facts_on(entry.interval, entry.output)
    ]
    for p in p_values:
        if p.test is not None:
            found += [(fact, p.place) for fact in facts_of_test(p.test, p.output)]
    return grouped(found)


def marks(
    places: Collection[Place],
    filled: Collection[Place],
    rows: Sequence[str],
    columns: Sequence[str],
) -> list[tuple[int, int]]:
    """Where a letter goes: nowhere if it is on everything, and on headings if they will do."""
    concerned = set(places)
    if len(concerned) in (0, len(filled)):
        return []
    own_rows = {row for row, _ in concerned}
    own_columns = {column for _, column in concerned}
    whole_rows = {(row, column) for row, column in filled if row in own_rows}
    whole_columns = {(row, column) for row, column in filled if column in own_columns}
    if len(own_rows) > 1 and concerned == whole_columns:
        return [(0, 1 + columns.index(column)) for column in own_columns]
    if len(own_columns) > 1 and concerned == whole_rows:
        return [(1 + rows.index(row), 0) for row in own_rows]
    return [(1 + rows.index(row), 1 + columns.index(column)) for row, column in concerned]
