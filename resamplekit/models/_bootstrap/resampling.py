"""What is drawn: the clusters, the strata and the scheme, on the rows that the fit kept."""

from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any, NoReturn

from resamplekit._types import Array
from resamplekit.data import as_dataset, level_codes
from resamplekit.errors import Note
from resamplekit.models._bootstrap import checks
from resamplekit.models._refitting.columns import CLUSTER, GROUP, Columns, drawn_groups, row_weights
from resamplekit.models._refitting.family import Family
from resamplekit.models._refitting.fit_rows import FitRows
from resamplekit.result import Wording
from resamplekit.schemes import Design, Observed, Ordinary, Scheme, Stream, Traits, bind_scheme

_FIT_CLUSTERS = Note("The clusters are those of the fit's cluster-robust standard errors.")
_FIT_GROUPS = Note("The clusters are the fit's groups; each drawn copy is a group of its own.")


@dataclass(frozen=True, eq=False)
class Resampling:
    family: Family
    columns: Columns  # With the clusters, if there are any.
    method: str
    strata: Array | None
    scheme: Scheme | None = None  # As `boot` gets it.
    # Those of the user's scheme.
    traits: Traits = Traits()  # noqa: RUF009 (it is frozen)
    yields: str = "rows"
    wording: Wording = field(default_factory=Wording)  # For the design.

    @property
    def fixed(self) -> Columns | None:
        """The columns, if only the response changes from one replicate to the next."""
        return None if self.method == "cases" else self.columns

    @property
    def data(self) -> Any:
        """What `boot` resamples."""
        return self.columns if self.method == "cases" else self.columns["endog"]

    @property
    def draws_rows(self) -> bool:
        return self.method == "cases" and self.yields == "rows"


@dataclass(frozen=True, eq=False)
class _AlreadyBound(Scheme):
    """Hands `boot` a scheme that has seen its data, and must not see them again."""

    scheme: Scheme

    def bind(self, observed: Observed) -> Scheme:
        return self.scheme

    def draw(self, design: Design, stream: Stream, replicates: range) -> NoReturn:
        raise NotImplementedError("Only the bound scheme draws.")


def make_resampling(
    rows: FitRows,
    columns: Columns,
    method: str,
    clusters: Any,
    strata: Any,
    scheme: Scheme | None,
    wild_weights: str | None,
    has_statistic: bool,
) -> tuple[Resampling, list[Note]]:
    """Check the user's design against the fit. The notes concern how well they suit each other."""
    family = rows.family
    notes = rows.about_order(clusters=clusters, strata=strata)
    cluster_codes = _cluster_codes(rows, columns, method, clusters)
    if cluster_codes is not None:
        columns = columns | {CLUSTER: cluster_codes}
        if clusters is None:
            notes.append(_FIT_GROUPS if GROUP in columns else _FIT_CLUSTERS)
    checks.check_method(rows.fit, family, method, clustered=CLUSTER in columns)
    _check_groups_are_whole(columns)

    strata_codes = None if strata is None else rows.codes(strata, "strata")
    wording = Wording().with_design(None, strata, clusters)
    resampling = Resampling(family, columns, method, strata_codes, wording=wording)
    if method != "cases":
        responses = family.response_scheme(rows.fit, columns, method, wild_weights or "rademacher")
        resampling = replace(resampling, scheme=responses)
    elif scheme is not None:
        # Binding can change what a scheme yields, and its own errors would hide this one.
        check_yields = partial(checks.check_yields, rows.fit, family, has_statistic)
        check_yields(scheme.yields)
        resampling = _with_scheme(resampling, scheme, rows)
        check_yields(resampling.yields)
    if resampling.draws_rows and CLUSTER in columns:
        checks.check_cluster_effects(family, columns)

    if not resampling.traits.survey:  # Its design and weights replace what the fit assumed.
        independent_rows = CLUSTER not in columns and scheme in (None, Ordinary())
        notes += checks.about_method(rows.fit, family, columns, method, independent_rows)
    return resampling, notes


def _cluster_codes(rows: FitRows, columns: Columns, method: str, clusters: Any) -> Array | None:
    if clusters is not None:
        return rows.codes(clusters, "clusters")
    if rows.family.simulates_groups and method != "cases":
        return None
    own = rows.family.own_clusters(rows.fit, columns)
    return None if own is None else level_codes(own, "clusters")


def _check_groups_are_whole(columns: Columns) -> None:
    if GROUP not in columns or CLUSTER not in columns:
        return
    groups = columns[GROUP].max() + 1
    pieces = drawn_groups(columns).max() + 1
    if pieces > groups:
        raise ValueError(
            f"clusters= splits the fit's {groups:,} groups into {pieces:,} pieces, but groups must be "
            "drawn whole. Leave it out to draw the groups, or give clusters that each hold whole groups."
        )


def _with_scheme(resampling: Resampling, scheme: Scheme, rows: FitRows) -> Resampling:
    """Bind the scheme now, since what it states decides how the model is refitted.

    It sees the columns that `realize` will get, and reads its variables from the formula's data.
    """
    columns = resampling.columns
    bound, design = bind_scheme(
        scheme,
        as_dataset(columns, None),
        resampling.strata,
        columns.get(CLUSTER),
        row_weights(columns),
        rows.values,
    )
    return replace(
        resampling, scheme=_AlreadyBound(bound), traits=bound.traits(design), yields=bound.yields
    )
