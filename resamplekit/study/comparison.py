"""Several models scored on the same resamples."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from resamplekit._types import Statistic
from resamplekit.engine import boot
from resamplekit.result import BootResult, Run, contrasted, result_of, run_of
from resamplekit.statistic import (
    GroupedName,
    Kernel,
    Statistics,
    check_unique,
    protocol_attribute,
    unwrap,
)
from resamplekit.stats import twin_of


@dataclass(frozen=True, eq=False)
class _OfModel:
    """The metric of one model, as a statistic of the truth and all the predictions."""

    metric: Statistic
    model: int

    def __call__(self, y: Any, *predictions: Any, **kwargs: Any) -> Any:
        return self.metric(y, predictions[self.model], **kwargs)

    def bind_kernel(self, y: Any, *predictions: Any, **kwargs: Any) -> Kernel | None:
        bind = protocol_attribute(twin_of(self.metric), "bind_kernel")
        return bind(y, predictions[self.model], **kwargs) if bind else None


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
    if hasattr(predictions, "columns"):
        predictions = {name: predictions[name] for name in predictions.columns}
    several = isinstance(metric, Mapping)
    metrics: Any = metric if several else {"": metric}
    if (
        not all(map(callable, metrics.values()))
        or not isinstance(predictions, Mapping)
        or len(predictions) < 2
    ):
        raise TypeError(
            'Pass a metric, the truth, and two or more models: {"a": pred_a, "b": pred_b}.'
        )
    if options.get("by") is not None or options.get("columns") is not None:
        raise TypeError("compare takes no by= or columns=. Call it on each group's rows.")
    models = [str(name) for name in predictions]
    check_unique(tuple(models))
    statistics = {
        GroupedName(model, str(key)): partial(_OfModel(unwrap(f)[0], j), **unwrap(f)[1])
        for j, model in enumerate(models)
        for key, f in metrics.items()
    }
    named = {cell.name: f for cell, f in statistics.items()}
    run = run_of(boot(named, (y, *predictions.values()), R, paired=True, **options))
    run = contrasted(_as_models(run, list(statistics), several), "difference", reference, keep=True)
    check_unique(run.names)
    return result_of(run)


def _as_models(run: Run, stems: list[GroupedName], several: bool) -> Run:
    """The run with each output's model as its group."""
    assert run.evaluator is not None
    grouped_names, measures = [], defaultdict[str, list[str]](list)
    for stem, part in zip(stems, run.evaluator.parts, strict=True):
        own = part.layout.names(stem.measure, prefix=True) if several else part.layout.keys()
        grouped_names += [GroupedName(stem.group, measure) for measure in own]
        measures[stem.group] += own
    if len(set(map(tuple, measures.values()))) > 1:
        raise ValueError(
            'The models\' outputs differ. Fix the classes with kwargs={"labels": [...]}.'
        )
    # A model's scale is left unsaid, since transform="auto" has never applied one here.
    facts = tuple(replace(each, transform=None) for each in run.outputs.facts)
    names = tuple(cell.name for cell in grouped_names)
    return replace(
        run,
        outputs=replace(run.outputs, names=names, facts=facts, grouped_names=tuple(grouped_names)),
    )
