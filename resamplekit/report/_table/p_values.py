"""Which row and column of a paper's table each p-value goes in."""

from collections import Counter
from collections.abc import Mapping, Sequence
from numbers import Real
from typing import Any, NamedTuple

from resamplekit.data import list_labels
from resamplekit.report._table.grid import Entry, Place, by_column, label_of
from resamplekit.significance import HypothesisTest, p_text, p_texts, titles_of_test
from resamplekit.text import label_text


class PValue(NamedTuple):
    row: str
    of: str  # The column or other output that it concerns, or "" for the whole row.
    text: str
    test: HypothesisTest | None = None  # None for a bare number.
    output: int = 0
    label: str = ""  # The user's label for the whole test, if it has one.

    @property
    def column(self) -> str:
        is_adjusted = self.test is not None and self.test.adjusted is not None
        heading = "adjusted p" if is_adjusted else "p"
        return f"{heading} ({self.of})" if self.of else heading

    @property
    def place(self) -> Place:
        return self.row, self.column


def p_values_of(tests: Any, entries: Sequence[Entry]) -> tuple[PValue, ...]:
    if tests is None:
        return ()
    found = []
    if isinstance(tests, Mapping):
        for row, given in tests.items():
            found += _placed_in_row(label_text(row), given, entries)
    else:
        for test in _tests_in(tests):
            found += _placed_by_name(test, entries)
    if _share_a_column(found, entries):
        found = [p._replace(of="") for p in found]
    _check_places(found, entries)
    return tuple(found)


def _share_a_column(p_values: Sequence[PValue], entries: Sequence[Entry]) -> bool:
    """Whether one column, whose heading names no other, will do."""
    one_per_row = len(p_values) == len({p.row for p in p_values})
    one_estimate_column = len({entry.column for entry in entries}) == 1
    some_for_whole_rows = any(not p.of for p in p_values)
    return one_per_row and (one_estimate_column or some_for_whole_rows)


def _check_places(p_values: Sequence[PValue], entries: Sequence[Entry]) -> None:
    taken = {entry.column for entry in entries}
    for (row, column), count in Counter(p.place for p in p_values).items():
        if count > 1 or column in taken:
            raise ValueError(
                f"Several values belong in row {row!r} and column {column!r}. Give each its own "
                "label: tests={row: {column: test}}."
            )


def _tests_in(given: Any) -> list[HypothesisTest]:
    tests = list(given) if isinstance(given, list | tuple) else [given]
    for test in tests:
        if not isinstance(test, HypothesisTest):
            raise TypeError(
                "tests must be a test, such as rk.boot_test(result), or a dict of tests or "
                f"p-values by row; got {type(test).__name__}."
            )
    return tests


def _outputs(test: HypothesisTest) -> list[tuple[int, str, str]]:
    """The number, the name and the printed p-value of each."""
    texts = p_texts(test, test.pvalue if test.adjusted is None else test.adjusted)
    return list(zip(range(len(texts)), test.names, texts, strict=True))


def _placed_by_name(test: HypothesisTest, entries: Sequence[Entry]) -> list[PValue]:
    """Outputs that the table does not show are passed over."""
    rows = {entry.row for entry in entries}
    titles = titles_of_test(test)
    found = []
    for j, name, text in _outputs(test):
        matches = [entry for entry in entries if entry.name == name]
        if len(matches) > 1:
            matches = [entry for entry in matches if entry.title == titles[j]] or matches
        if len(matches) == 1:
            found.append(PValue(matches[0].row, matches[0].column, text, test, j))
        elif name in rows:
            found.append(PValue(name, "", text, test, j))
        elif matches:
            raise ValueError(
                f"{len(matches)} entries of the table are named {name!r}. Say which was tested: "
                "tests={row: test}."
            )
    if not found:
        raise ValueError(
            f"The test's outputs, {list_labels(test.names)}, are not in the table. Add their "
            "intervals, or say where they go: tests={row: test}."
        )
    return found


def _placed_in_row(row: str, given: Any, entries: Sequence[Entry]) -> list[PValue]:
    own = [entry for entry in entries if entry.row == row]
    own = own or [entry for entry in entries if entry.shown_row == row]
    if not own:
        rows = list(dict.fromkeys(entry.row for entry in entries))
        raise KeyError(f"tests has the row {row!r}, but the rows are {list_labels(rows)}.")
    row = own[0].row
    found = []
    for key, each in by_column(given):
        if isinstance(each, Real):
            found.append(_from_number(row, key, each))
        elif each is not None:
            found += _from_tests(row, key, _tests_in(each), own)
    return found


def _from_number(row: str, key: str, p: Real) -> PValue:
    if not 0 <= float(p) <= 1:
        raise ValueError(f"A p-value is from 0 to 1; got {p!r} for row {row!r}.")
    return PValue(row, key, p_text(float(p), False))


def _from_tests(
    row: str, key: str, tests: Sequence[HypothesisTest], entries: Sequence[Entry]
) -> list[PValue]:
    """`entries` are the row's, and `key` is the user's for a column, or ""."""
    several = sum(len(test.names) for test in tests) > 1
    found = []
    for test in tests:
        for j, name, text in _outputs(test):
            columns = [entry.column for entry in entries if entry.name == name]
            if key:
                of = f"{key}: {name}" if several else key
            elif len(columns) == 1:
                of = columns[0]
            else:
                of = name if several else ""
            found.append(PValue(row, of, text, test, j, label_of(row, key)))
    return found
