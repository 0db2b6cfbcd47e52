"""Several models scored on the same resamples."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from resamplekit._types import Statistic
from resamplekit.data import list_labels
from resamplekit.engine import boot
from resamplekit.result import BootResult, Run, Wording, contrasted, result_of, run_of
from resamplekit.statistic import (
    Facts,
    GroupedName,
    Kernel,
    Statistics,
    Wrapper,
    check_unique,
    protocol_attribute,
    stated_facts,
    unwrap,
)
from resamplekit.stats import twin_of


@dataclass(frozen=True, eq=False)
class _OfModel(Wrapper):
    """The metric of one model, as a statistic of the truth and all the predictions."""

    statistic: Statistic
    model: int

    def __call__(self, y: Any, *predictions: Any, **kwargs: Any) -> Any:
        return self.statistic(y, predictions[self.model], **kwargs)

    def bind_kernel(self, y: Any, *predictions: Any, **kwargs: Any) -> Kernel | None:
        bind = protocol_attribute(twin_of(self.statistic), "bind_kernel")
        return bind(y, predictions[self.model], **kwargs) if bind else None

    @property
    def facts(self) -> Facts | Sequence[Facts] | None:
        return stated_facts(twin_of(self.statistic))


def compare(
    metric: Statistics,
    y: Any,
    predictions: Mapping[Any, Any],
    R: int | None = None,
    *,
    reference: Any = None,
    **options: Any,
) -> BootResult:
    """Score two or more models on the same resamples, and take each pair's difference.

    Parameters
    ----------
    metric : callable, or dict of callables
        ``metric(y, prediction)``, such as those in `resamplekit.metrics`.
    y : array_like
        The truth.
    predictions : dict or frame
        Each model's predictions or scores for the same rows, by name.
    R : int, optional
        The number of replicates, as in `boot`.
    reference : optional
        The model that each other one is set against. By default, all pairs.
    **options
        As in `boot`: ``rng``, ``strata``, ``clusters``, ``kwargs``, ``sample_weight`` and so on.

    Returns
    -------
    BootResult
        With outputs named ``a``, ``b`` and ``a - b``; for a dict, ``a[auc]`` and so on.

    Examples
    --------
    >>> import resamplekit as rk
    >>> y = [0, 0, 1, 1] * 10
    >>> result = rk.compare(rk.metrics.accuracy, y, {"new": y, "old": [0, 1] * 20}, rng=1)
    >>> result.names, result["new - old"].t0
    (('new', 'old', 'new - old'), 0.5)
    """
    several = isinstance(metric, Mapping)
    metrics = _metrics_by_name(metric)
    predictions = _predictions_by_model(predictions)
    if options.get("by") is not None or options.get("columns") is not None:
        raise TypeError("compare takes no by= or columns=. Call it on each group's rows.")

    statistics = {}
    for j, model in enumerate(predictions):
        for name, each in metrics.items():
            function, keywords = unwrap(each)
            statistics[GroupedName(str(model), name)] = partial(_OfModel(function, j), **keywords)
    by_name = {stem.name: statistic for stem, statistic in statistics.items()}
    run = run_of(boot(by_name, (y, *predictions.values()), R, paired=True, **options))
    run = _grouped_by_model(run, list(statistics), several)
    own = Wording.of(metric, run.form)
    run = replace(run, wording=replace(run.wording, statistics=own.statistics))
    run = contrasted(run, "difference", reference, keep=True)
    check_unique(run.names)
    return result_of(run)


def _metrics_by_name(metric: Statistics) -> dict[str, Statistic]:
    """A lone metric has the name ""."""
    given = metric if isinstance(metric, Mapping) else {"": metric}
    for each in given.values():
        if not callable(each):
            raise TypeError(
                "Pass a metric, the truth, and two or more models. The metric must be a function "
                f"of (y, prediction), or a dict of them; got {type(each).__name__}."
            )
    return {str(name): each for name, each in given.items()}


def _predictions_by_model(predictions: Any) -> Mapping[Any, Any]:
    if hasattr(predictions, "columns"):  # A frame of any library.
        predictions = {name: predictions[name] for name in predictions.columns}
    if not isinstance(predictions, Mapping) or len(predictions) < 2:
        got = len(predictions) if isinstance(predictions, Mapping) else type(predictions).__name__
        raise TypeError(
            'Pass a metric, the truth, and two or more models: {"a": pred_a, "b": pred_b}; '
            f"got {got}."
        )
    check_unique(tuple(map(str, predictions)))
    return predictions


def _grouped_by_model(run: Run, stems: list[GroupedName], several: bool) -> Run:
    """The run with each output's model as its group. `stems` are the model and metric of each part."""
    assert run.evaluator is not None
    grouped_names = []
    measures_of: dict[str, list[str]] = defaultdict(list)
    for stem, part in zip(stems, run.evaluator.parts, strict=True):
        measures = part.layout.names(stem.measure, prefix=True) if several else part.layout.keys()
        grouped_names += [GroupedName(stem.group, measure) for measure in measures]
        measures_of[stem.group] += measures
    _check_same_measures(measures_of)
    outputs = replace(
        run.outputs,
        names=tuple(grouped.name for grouped in grouped_names),
        # A model's scale is left unsaid, since transform="auto" has never applied one here.
        facts=tuple(replace(facts, transform=None) for facts in run.outputs.facts),
        grouped_names=tuple(grouped_names),
    )
    return replace(run, outputs=outputs)


def _check_same_measures(measures_of: Mapping[str, list[str]]) -> None:
    (first, expected), *others = measures_of.items()
    for model, measures in others:
        if measures != expected:
            raise ValueError(
                f"The models' outputs differ: {first!r} has {list_labels(expected)}, but {model!r} "
                f'has {list_labels(measures)}. Fix the classes with kwargs={{"labels": [...]}}.'
            )
