"""The letters that tie a table's notes to the entries that they concern."""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import replace
from string import ascii_lowercase

from resamplekit.text.table import Table

Escape = Callable[[str], str]


def with_letters(
    table: Table, escape_text: Escape, escape_numbers: Escape, mark: str, unmarked: str = "Note: "
) -> tuple[list[list[str]], list[str]]:
    """The escaped rows, header first, and the notes, with a letter wherever a note applies.

    `mark` is the template of a letter, and `unmarked` opens a note that has none.
    """
    grid = [[escape_text(heading) for heading in table.header]]
    for row in table.rows:
        names, numbers = row[: table.stubs], row[table.stubs :]
        grid.append([*map(escape_text, names), *map(escape_numbers, numbers)])

    letters_at: dict[tuple[int, int], list[str]] = defaultdict(list)
    general = []
    notes = []
    count = 0
    for note in table.notes:
        places = table.marks.get(note)
        if not places:
            general.append(unmarked + escape_text(note))
            continue
        letter = _letter(count)
        count += 1
        notes.append(f"{mark.format(letter)} {escape_text(note)}")
        for place in places:
            letters_at[place].append(letter)
    for (i, j), letters in letters_at.items():
        grid[i][j] += mark.format(",".join(letters))
    return grid, general + notes


def lettered(table: Table) -> Table:
    """The table with its marks written out, as a terminal needs."""
    (header, *body), notes = with_letters(table, str, str, " [{}]", unmarked="")
    notes = [note.lstrip() for note in notes]
    return replace(table, header=header, rows=body, notes=notes, marks={})


def _letter(number: int) -> str:
    """From 0: a to z, and then aa, bb and so on."""
    laps, place = divmod(number, len(ascii_lowercase))
    return ascii_lowercase[place] * (laps + 1)
