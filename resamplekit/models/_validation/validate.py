"""Repeating a whole fitting procedure on each resample."""

import os
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any, Literal

import numpy as np

from resamplekit._types import Array
from resamplekit.ci import Request
from resamplekit.data import Dataset, about_cluster_columns, as_dataset, misaligned
from resamplekit.engine import boot
from resamplekit.errors import Note, check_choice, check_count, held_warnings
from resamplekit.models._validation.estimates import Validation, summarize
from resamplekit.result import Wording, Words, result_of, run_of
from resamplekit.schemes import make_design
from resamplekit.statistic import Form, Layout, name_of, read_output, read_values


@dataclass(frozen=True, eq=False)
class _Scores:
    """Of a model fitted to these rows: on them, on the full data, and on the rows left out."""

    fit: Callable[[Any], Any]
    score: Callable[[Any, Any], Any]
    data: Dataset
    apparent: Array
    layout: Layout
    tolerant: bool  # Whether a score that raises on the rows left out is NaN.

    def __call__(self, rows: Array) -> Array:
        data = self.data
        missing = np.full_like(self.apparent, np.nan)
        if np.array_equal(rows, np.arange(data.n)):
            return np.array([self.apparent, self.apparent, missing])
        # Each call gets its own copy, since fitting may change the data.
        model = self.fit(data.pack(data.take(rows)))
        own = self._score(model, data.take(rows))
        left_out = data.left_out(rows)
        try:
            unseen = self._score(model, data.take(left_out)) if len(left_out) else missing
        except Exception:
            if not self.tolerant:
                raise
            unseen = missing  # The optimism of this resample still counts.
        return np.array([own, self._score(model, data.whole()), unseen])

    def _score(self, model: Any, arguments: tuple[Any, ...]) -> Array:
        values = self.layout.align(self.score(model, self.data.pack(arguments)))[0]
        return np.broadcast_to(values, self.apparent.shape)


def validate(
    fit: Callable[[Any], Any],
    score: Callable[[Any, Any], Any],
    data: Any,
    R: int = 500,
    *,
    level: float = 0.95,
    no_information: Any = None,
    rng: Any = None,
    strata: Any = None,
    clusters: Any = None,
    paired: bool = True,
    on_error: Literal["raise", "nan"] = "raise",
    n_jobs: int | None = None,
    progress: bool | None = None,
    checkpoint: str | os.PathLike[str] | None = None,
) -> Validation:
    """Estimate how a model will perform on new data, by repeating its fitting on resamples.

    Put every step that looks at the data, such as selection or tuning, inside `fit`.

    Parameters
    ----------
    fit : callable
        ``fit(train)`` returns a model of any kind.
    score : callable
        ``score(model, data)`` returns a number or a dict of them. Higher may be better or worse.
    data
        As in `resamplekit.boot`. A tuple such as ``(X, y)`` reaches both functions as a tuple.
    R : int
        The number of refits.
    level : float
        The confidence level of the interval around the corrected value.
    no_information : float, dict or callable, optional
        The score if predictors and outcome were unrelated, such as 0.5 for an AUC, or a function
        of ``(model, data)`` that gives it. It adds the .632+ estimate.
    rng, strata, clusters, paired, on_error, n_jobs, progress, checkpoint
        As in `resamplekit.boot`. Clusters are drawn, and left out, whole. Copies keep their
        cluster's id, so a model may use it, and grouped cross-validation keeps them together.

    Returns
    -------
    Validation

    References
    ----------
    Efron (1983). Estimating the error rate of a prediction rule. J. Amer. Statist. Assoc. 78.
    Efron and Tibshirani (1997). Improvements on cross-validation: the .632+ bootstrap method.
    J. Amer. Statist. Assoc. 92.

    Examples
    --------
    >>> import numpy as np
    >>> import resamplekit as rk
    >>> x, y = np.random.default_rng(1).normal(size=(2, 30))
    >>> fit = lambda train: np.polyfit(*train, deg=2)
    >>> error = lambda model, data: np.mean((np.polyval(model, data[0]) - data[1]) ** 2)
    >>> validation = rk.models.validate(fit, error, (x, y), R=200, rng=1)
    >>> validation.apparent < validation.point632 < validation.out_of_bag
    True
    """
    if not callable(fit) or not callable(score):
        raise TypeError("fit and score must be functions: fit(train) and score(model, data).")
    check_choice(on_error, "on_error", ("raise", "nan"))
    request = Request(level)
    dataset = as_dataset(data, paired)
    R = check_count(R, "R")
    design = make_design(dataset, strata, clusters)
    model = fit(dataset.pack(dataset.whole()))
    apparent, layout = read_output(score(model, dataset.pack(dataset.whole())))
    if callable(no_information):
        no_information = no_information(model, dataset.pack(dataset.whole()))
    stem = name_of(score, "score")
    chance = None
    if no_information is not None:
        chance = read_values(no_information, layout.names(stem), "no_information")
    scores = _Scores(fit, score, dataset, apparent, layout, tolerant=on_error == "nan")
    with held_warnings():  # Notes on the design concern the intervals of `boot_ci`.
        result = boot(
            scores,
            np.arange(dataset.n),
            R,
            rng=rng,
            strata=design.strata,
            clusters=design.clusters,
            on_error=on_error,
            n_jobs=n_jobs,
            progress=progress,
            checkpoint=checkpoint,
        )
    notes = _about_order(dataset, data=data, strata=strata, clusters=clusters)
    notes += about_cluster_columns(dataset, clusters, design.strata)
    wording = Wording.of(score, Form()).with_design(None, strata, clusters)
    if not layout.shape:  # It takes a model, so it is no statistic that we know.
        wording = wording.saying(Words.ours("score", stem=stem))
    result = result_of(replace(run_of(result), wording=wording))
    return summarize(result, layout, stem, chance, notes, request)


def _about_order(dataset: Dataset, **inputs: Any) -> list[Note]:
    if not dataset.independent:
        return misaligned(inputs)
    # Independent samples share rows only with their own labels.
    tuples = {name: value for name, value in inputs.items() if isinstance(value, tuple)}
    notes = []
    for j in range(len(dataset.sizes)):
        notes += misaligned({f"{name}[{j}]": value[j] for name, value in tuples.items()})
    return notes
