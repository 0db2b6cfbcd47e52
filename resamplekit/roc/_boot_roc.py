"""Resampling a marker's ROC curve."""

from dataclasses import replace
from typing import Any

import numpy as np

from resamplekit import metrics
from resamplekit.data import categories, check_lengths, level_codes, misaligned
from resamplekit.engine import boot
from resamplekit.errors import check_choice, one_warning
from resamplekit.result import run_of
from resamplekit.roc._curve import make_curve, two_classes
from resamplekit.roc._result import RocResult, with_notes
from resamplekit.schemes import Ordinary, Scheme


def boot_roc(
    y: Any,
    score: Any,
    R: int = 9999,
    *,
    pos_label: Any = None,
    stratified: bool | None = None,
    rng: Any = None,
    strata: Any = None,
    clusters: Any = None,
    scheme: Scheme | None = None,
    sample_weight: Any = None,
    n_jobs: int | None = None,
    progress: bool | None = None,
) -> RocResult:
    """Resample a marker's ROC curve.

    Parameters
    ----------
    y, score, pos_label
        As in `curve`.
    R : int
        The number of replicates.
    stratified : bool, optional
        Resample each class on its own, within any `strata`. By default this is done unless there
        are clusters, or a scheme other than the ordinary one.
    rng, strata, clusters, scheme, sample_weight, n_jobs, progress
        As in `resamplekit.boot`.

    Returns
    -------
    RocResult

    Examples
    --------
    >>> import resamplekit as rk
    >>> y, score = [1, 1, 1, 0, 0, 0, 0], [0.4, 0.7, 0.9, 0.1, 0.3, 0.5, 0.8]
    >>> f"{rk.ci.percentile(rk.roc.boot_roc(y, score, rng=1).auc)}"
    '0.75 (95% CI 0.25 to 1.00)'
    """
    check_choice(stratified, "stratified", (None, True, False))
    positive, values = two_classes(y, score, pos_label)
    if stratified is None:
        stratified = clusters is None and scheme in (None, Ordinary())
    design = {"strata": strata, "clusters": clusters, "sample_weight": sample_weight}
    notes = misaligned({"y": y, "score": score, **design})
    own_strata = np.zeros(len(values), np.intp) if strata is None else level_codes(strata, "strata")
    check_lengths(y=len(values), strata=len(own_strata))
    is_by_outcome = stratified and strata is None
    if stratified:
        design["strata"] = 2 * own_strata + level_codes(y, "y")
    else:
        # The user's own strata may fix the numbers of positives and negatives just as well.
        stratified = not np.isin(own_strata[positive], own_strata[~positive]).any()

    options = {"rng": rng, "scheme": scheme, "n_jobs": n_jobs, "progress": progress}
    with one_warning():
        auc = boot(metrics.roc_auc, (positive, values), R, **design, **options)
        run = run_of(auc)
        if is_by_outcome:
            run = replace(run, wording=replace(run.wording, strata_column="outcome"))
        return RocResult(
            auc=with_notes(run, notes),
            curve=make_curve(positive, values, sample_weight, notes),
            stratified=bool(stratified),
            _levels=categories(score, ordered=True),
            _dtype=np.asarray(score).dtype,
            _notes=notes,
        )
