"""The resamples themselves, for loops of the user's own."""

from collections.abc import Iterator
from typing import Any, NoReturn

from resamplekit.data import about_cluster_columns, as_dataset
from resamplekit.engine.setup import about_order, make_form
from resamplekit.errors import check_count, warn
from resamplekit.result import batches, need_rows
from resamplekit.schemes import (
    Plan,
    ReplicateWeights,
    Scheme,
    as_scheme,
    as_seed,
    bind_scheme,
    make_plan,
)
from resamplekit.statistic import Call


def resamples(
    data: Any,
    R: int = 9999,
    *,
    rng: Any = None,
    strata: Any = None,
    clusters: Any = None,
    scheme: Scheme | None = None,
    paired: bool | None = None,
) -> Iterator[tuple[Any, Any]]:
    """Yield the resamples that `boot` would draw, each with the rows that it left out.

    Parameters
    ----------
    data, R, rng, strata, clusters, scheme, paired
        As in `boot`. The scheme must draw rows.

    Yields
    ------
    sample, out_of_bag
        Both are of the same kind as `data`. The second may have no rows.

    Examples
    --------
    >>> import resamplekit as rk
    >>> for sample, out_of_bag in rk.resamples([1, 2, 3, 4, 10], R=3, rng=1):
    ...     print(len(sample), len(set(sample)) + len(out_of_bag))
    5 5
    5 5
    5 5
    """
    dataset, R = as_dataset(data, paired), check_count(R, "R")
    scheme = as_scheme(scheme)
    name = type(scheme).__name__
    if isinstance(scheme, ReplicateWeights):  # Before its bind can ask for sample_weight=.
        _refuse_weights(name)
    scheme, design = bind_scheme(scheme, dataset, strata, clusters)
    if scheme.yields == "weights":
        _refuse_weights(name)
    plan = make_plan(design, scheme, as_seed(rng), R)
    need_rows(plan, "resamples()")
    notes = about_order(dataset, strata=strata, clusters=clusters)
    notes += about_cluster_columns(dataset, clusters, design.strata)
    warn([*notes, *plan.check()])
    return _generate(Call(dataset, make_form(None, clusters)), plan, R)


def _refuse_weights(name: str) -> NoReturn:
    raise ValueError(
        f"resamples() needs a scheme that draws rows, but {name} draws weights. Run rk.boot, and "
        "read them from result.sample(r)."
    )


def _generate(call: Call, plan: Plan, R: int) -> Iterator[tuple[Any, Any]]:
    data = call.data
    for span in batches(plan, R):
        for index in plan.draw(span):
            left_out = data.left_out(index)
            yield data.pack(call.one(plan, index, "rows")[0]), data.pack(data.take(left_out))
