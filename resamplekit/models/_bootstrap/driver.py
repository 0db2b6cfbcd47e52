"""The steps that every bootstrap of a fit shares: running the refits, and reporting on them."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

from resamplekit.engine import boot
from resamplekit.errors import Note, warn
from resamplekit.models._bootstrap.failures import about_failures
from resamplekit.models._bootstrap.resampling import Resampling
from resamplekit.models._refitting.columns import CLUSTER, row_weights
from resamplekit.models._refitting.fit_rows import FitRows
from resamplekit.result import BootResult, result_of, run_of


def boot_refits(statistic: Any, resampling: Resampling, options: dict[str, Any]) -> BootResult:
    """For a statistic of ours, which takes whole batches if the family is batched."""
    if resampling.family.batched and resampling.method != "cases":
        options = options | {"vectorized": True}
    if resampling.family.batched and resampling.traits.survey:
        options = options | {"sample_weight": row_weights(resampling.columns)}
    return boot_by_design(statistic, resampling.data, resampling, options)


def boot_by_design(
    statistic: Any, data: Any, resampling: Resampling, options: dict[str, Any]
) -> BootResult:
    clusters: Any = resampling.columns.get(CLUSTER)
    if clusters is not None and resampling.method == "cases":
        clusters = CLUSTER  # By name, so that each drawn copy gets a code of its own.
    design = {"strata": resampling.strata, "clusters": clusters, "scheme": resampling.scheme}
    return boot(statistic, data, **design, **options)


def finished(
    result: BootResult,
    rows: FitRows,
    resampling: Resampling,
    notes: Iterable[Note],
    *remarks: str,
    of_estimates: bool = False,
) -> BootResult:
    """Warn, and say what was refitted. `of_estimates` is whether the outputs are the coefficients."""
    notes = [*notes, *about_failures(result, resampling, of_estimates)]
    warn(notes)
    refitted = f"Each replicate refitted the {resampling.family.description}."
    run = run_of(result).noted(notes, refitted, *remarks)
    return result_of(replace(run, row_labels=rows.labels))
