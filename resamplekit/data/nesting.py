"""What it means when ``clusters=`` names several columns."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

from resamplekit._types import Array
from resamplekit.data.columns import crossed_codes
from resamplekit.data.dataset import Dataset
from resamplekit.errors import Note

# The variance must be too small by this factor, and an F test must find that beyond doubt.
_MOST_DESIGN_EFFECT = 1.5
_LEVEL_OF_TEST = 0.001


def about_cluster_columns(
    data: Dataset, clusters: Any, strata: Array | None, analysed: Dataset | None = None
) -> list[Note]:
    """Several columns make each of their combinations a cluster. That is not multilevel resampling.

    A column that holds another adds nothing to the combinations, so whoever lists it expects more of
    it: the note is serious. Where no column holds another, the list is the usual way to tell class 1
    of one school from class 1 of the next, so the note only says what is drawn,
    unless the `analysed` columns (by default all) show that such clusters are correlated.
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
    for outcome in _outcomes(analysed or data, columns):
        for name in columns:
            effect = _design_effect(outcome, _combined(columns), columns[name], strata)
            if effect > _MOST_DESIGN_EFFECT:
                return [_correlated_note(name, list(columns), count, effect)]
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
    return Note(
        text,
        serious=True,
        fact=(
            f"Observations with the same {outer} were not kept together, so intervals may be "
            "too narrow."
        ),
    )


def _combined_note(names: list[str], count: int) -> Note:
    listed = " and ".join(f'"{name}"' for name in names)
    return Note(
        f"The clusters are the {count:,} combinations of {listed}, taken as independent. If rows "
        f"that share just one of these are correlated too, pass that column alone, as in "
        f'clusters="{names[0]}"; for two crossed factors there is rk.schemes.Crossed.'
    )


def _correlated_note(outer: str, names: list[str], count: int, effect: float) -> Note:
    listed = " and ".join(f'"{name}"' for name in names)
    text = (
        f"The {count:,} combinations of {listed} were taken as independent clusters, but each "
        f'"{outer}" holds several, and those are correlated: the variance of a mean is about '
        f'{effect:.1f} times what they show. Pass clusters="{outer}" to keep them together; for '
        "two crossed factors there is rk.schemes.Crossed."
    )
    return Note(
        text,
        serious=True,
        fact=(
            f"Observations with the same {outer} were not kept together, so intervals are too "
            "narrow."
        ),
    )


def _outcomes(data: Dataset, columns: Mapping[str, Array]) -> Iterator[Array]:
    """The columns of numbers that are neither ids, which run in order, nor fixed for a cluster."""
    if data.independent:
        return
    cluster = _combined(columns)
    for member in data.members:
        for values in map(np.asarray, member.arrays()):
            if values.shape != (data.n,) or values.dtype.kind not in "biuf":
                continue
            values = values.astype(np.float64)
            is_whole = (values == np.round(values)).all()
            is_id = is_whole and (np.diff(values) >= 0).all()
            is_label = is_whole and not (values - _means(values, cluster)[cluster]).any()
            if np.isfinite(values).all() and not is_id and not is_label:
                yield values


def _design_effect(outcome: Array, cluster: Array, outer: Array, strata: Array) -> float:
    """The variance of a mean with `outer` as the clusters, over that with `cluster`; 1 if in doubt.

    It is from the one-way analysis of variance of the clusters' means, within strata.
    """
    from scipy.special import fdtrc

    first_rows = np.unique(cluster, return_index=True)[1]
    outer, strata = outer[first_rows], strata[first_rows]
    means = _means(outcome, cluster)
    means -= _means(means, strata)[strata]
    between = np.square(_means(means, outer)[outer]).sum()
    within = np.square(means).sum() - between
    df_between = _levels(outer) - _levels(strata)
    df_within = len(means) - _levels(outer)
    if df_within < 1 or within <= 0:
        return 1.0
    f_ratio = (between / df_between) / (within / df_within)
    if fdtrc(df_between, df_within, f_ratio) > _LEVEL_OF_TEST:
        return 1.0
    return float(between / df_between / ((between + within) / (df_between + df_within)))


def _means(values: Array, codes: Array) -> Array:
    return np.bincount(codes, values) / np.bincount(codes)


def _holds(outer: Array, inner: Array) -> bool:
    """Whether each level of `inner` lies in one level of `outer`, and `outer` has fewer."""
    if _levels(outer) >= _levels(inner):
        return False
    outer_of_level = np.empty(_levels(inner), np.intp)
    outer_of_level[inner] = outer
    return np.array_equal(outer_of_level[inner], outer)


def _combinations(columns: Mapping[str, Array]) -> int:
    return _levels(_combined(columns))


def _combined(columns: Mapping[str, Array]) -> Array:
    combined, *others = columns.values()
    for codes in others:
        combined = crossed_codes(combined, codes)
    return combined


def _levels(codes: Array) -> int:
    return int(codes.max()) + 1
