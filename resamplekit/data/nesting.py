"""What it means when ``clusters=`` names several columns."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from resamplekit._types import Array
from resamplekit.data.columns import crossed_codes
from resamplekit.data.dataset import Dataset
from resamplekit.errors import Note


def about_cluster_columns(data: Dataset, clusters: Any, strata: Array | None) -> list[Note]:
    """Several columns make each of their combinations a cluster. That is not multilevel resampling.

    A column that holds another adds nothing to the combinations, so whoever lists it expects more of
    it: the note is serious. Where no column holds another, the list is the usual way to tell class 1
    of one school from class 1 of the next, so the note only says what is drawn.
    """
    if not data.names_columns(clusters) or len(clusters) < 2:
        return []
    if strata is None:
        strata = np.zeros(data.n, np.intp)
    # Levels are counted within strata. A column that the strata already fix is then left out.
    columns = {}
    for name in clusters:
        codes = crossed_codes(strata, np.asarray(data.codes(name, "clusters")))
        if _levels(codes) > _levels(strata):
            columns[name] = codes
    nested = [(a, b) for a in columns for b in columns if _holds(columns[a], columns[b])]
    if nested:
        return [_nested_note(columns, nested)]
    if len(columns) < 2:
        return []
    count = _combinations(columns)
    if all(_levels(codes) == count for codes in columns.values()):  # Two names for one thing.
        return []
    return [_combined_note(list(columns), count)]


def _nested_note(columns: Mapping[str, Array], nested: list[tuple[str, str]]) -> Note:
    held = {inner for _, inner in nested}
    outermost = [pair for pair in nested if pair[0] not in held]
    # Pupils lie within schools and within class numbers. The schools are the more numerous.
    outer, inner = max(outermost, key=lambda pair: _levels(columns[pair[0]]))
    text = (
        f'In clusters=, "{outer}" holds "{inner}": the {_levels(columns[inner]):,} levels of '
        f'"{inner}" are nested in the {_levels(columns[outer]):,} of "{outer}". The '
        f"{_combinations(columns):,} combinations were taken as independent clusters, which "
        f'underestimates the uncertainty if rows with the same "{outer}" are correlated. Pass '
        f'clusters="{outer}" to keep those rows together; if they are not correlated, leave '
        f'"{outer}" out.'
    )
    return Note(text, serious=True)


def _combined_note(names: list[str], count: int) -> Note:
    listed = " and ".join(f'"{name}"' for name in names)
    return Note(
        f"The clusters are the {count:,} combinations of {listed}, taken as independent. If rows "
        f"that share just one of these are correlated too, pass that column alone, as in "
        f'clusters="{names[0]}"; for two crossed factors there is rk.schemes.Crossed.'
    )


def _holds(outer: Array, inner: Array) -> bool:
    """Whether each level of `inner` lies in one level of `outer`, and `outer` has fewer."""
    if _levels(outer) >= _levels(inner):
        return False
    outer_of_level = np.empty(_levels(inner), np.intp)
    outer_of_level[inner] = outer
    return np.array_equal(outer_of_level[inner], outer)


def _combinations(columns: Mapping[str, Array]) -> int:
    combined, *others = columns.values()
    for codes in others:
        combined = crossed_codes(combined, codes)
    return _levels(combined)


def _levels(codes: Array) -> int:
    return int(codes.max()) + 1
