"""The steps that every bootstrap of a fit shares: running the refits, and reporting on them."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

from resamplekit.engine import boot
from resamplekit.errors import Note, check_choice, check_count, warn
from resamplekit.models._bootstrap import checks
from resamplekit.models._bootstrap.failures import about_failures
from resamplekit.models._bootstrap.resampling import Resampling
from resamplekit.models._refitting.columns import CLUSTER, Columns, row_weights
from resamplekit.models._refitting.family import Family, read_fit
from resamplekit.models._refitting.fit_rows import FitRows
from resamplekit.models._refitting.terms import term_text, without_logarithm
from resamplekit.result import BootResult, Words, result_of, run_of
from resamplekit.schemes import Scheme


def read_model(
    fit: Any,
    method: str | None,
    weights: str | None,
    strata: Any,
    scheme: Scheme | None,
    bias_correction: bool | None = None,
) -> tuple[FitRows, Columns, str]:
    """The fit's rows and family, its columns, and the method, which by default is the family's first."""
    check_choice(method, "method", (None, *checks.METHODS))
    check_choice(bias_correction, "bias_correction", (None, True, False))
    family, columns = read_fit(fit)
    if method is None:
        method = family.methods[0]
    checks.check_options(method, weights, strata, scheme)
    if bias_correction is None or bias_correction:
        corrected = family.with_bias_correction(columns, method, weights or "rademacher")
        if corrected is not None:
            family = corrected
        elif bias_correction:
            raise ValueError(
                f"bias_correction= is for AutoReg and VAR fits, not the {family.description}. Drop it."
            )
    return FitRows(fit, family), columns, method


def run_options(
    R: int | None,
    rng: Any,
    on_error: str,
    n_jobs: int | None,
    progress: bool | None,
    checkpoint: Any,
) -> dict[str, Any]:
    """Those that go to `boot` as they are."""
    return {
        "R": None if R is None else check_count(R, "R"),
        "rng": rng,
        "on_error": on_error,
        "n_jobs": n_jobs,
        "progress": progress,
        "checkpoint": checkpoint,
    }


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
    words: Words,
    *remarks: str,
    of_estimates: bool = False,
) -> BootResult:
    """Warn, and say what was refitted. `of_estimates` is whether the outputs are the coefficients."""
    notes = [*notes, *about_failures(result, resampling, of_estimates)]
    # A note that turned out to be serious is not also said in passing.
    notes = [note for note in notes if note.serious or replace(note, serious=True) not in notes]
    warn(notes)
    run = run_of(result).noted(notes, *resampling.family.remarks, *remarks)
    return result_of(replace(run, row_labels=rows.labels, wording=resampling.wording.saying(words)))


def coefficient_words(family: Family) -> Words:
    places = {name: term_text(name) for name in family.names}
    return Words.ours("coefficient", places=places, exponential=family.exponential)


def response_words(measure: str, rows: FitRows) -> Words:
    """Such as "forecast of sales". A series of several variables has no one response."""
    response = rows.fit.model.endog_names
    if not isinstance(response, str) or response == "y":  # That is statsmodels' default.
        return Words.ours(measure)
    plain = without_logarithm(response)
    exponential = f"{measure} of {plain}" if plain and "mean" not in measure else ""
    return Words.ours(f"{measure} of {term_text(response)}", exponential=exponential)
