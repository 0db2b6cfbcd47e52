"""A statistic of one sample, set against that of another."""

import inspect
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal

import numpy as np

from resamplekit._types import Array, Statistic
from resamplekit.data import as_rows
from resamplekit.errors import Note
from resamplekit.statistic import (
    NEGATIVE_REFERENCE,
    UNKNOWN,
    Contrast,
    Facts,
    Kernel,
    Wrapper,
    cast_weights,
    contrast_of,
    estimate_of,
    facts_of,
    free_axis,
    name_of,
    positional_count,
    protocol_attribute,
    read_output,
    stated_facts,
    unwrap,
    weight_keyword,
)
from resamplekit.stats._twins import find_twin, twin_of


def contrast(
    statistic: Statistic, kind: Literal["difference", "ratio", "lift", "odds ratio"] = "difference"
) -> Statistic:
    """A statistic of two samples: that of the first, against that of the second.

    It runs on the kernel of `statistic`, if that has one, and knows its null value, range and natural
    scale. Say with ``paired=`` whether the samples share their rows.

    Parameters
    ----------
    statistic : callable
        If it takes several arguments, each sample is a frame, dict or matrix with a column for each.
    kind : {"difference", "ratio", "lift", "odds ratio"}
        ``a - b``, ``a / b``, ``a / b - 1``, or the ratio of the odds of two shares.

    Returns
    -------
    callable
        ``f(a, b, *, sample_weight=None, **kwargs)``. The weights are a pair, one for each sample.

    Examples
    --------
    >>> import resamplekit as rk
    >>> ratio = rk.stats.contrast(rk.stats.median, "ratio")
    >>> ratio([4, 6, 20], [1, 3, 5, 2, 9])
    2.0
    >>> rk.boot(ratio, ([4, 6, 20], [1, 3, 5, 2, 9]), paired=False, rng=1).names
    ('median_ratio',)
    """
    if not callable(statistic):
        raise TypeError(f"statistic must be a function, such as np.mean; got {statistic!r:.60}.")
    return _Contrasted(statistic, contrast_of(kind))


@dataclass(frozen=True, eq=False)
class _Contrasted(Wrapper):
    statistic: Statistic
    contrast: Contrast

    @property
    def __name__(self) -> str:
        return f"{name_of(self.statistic)}_{self.contrast.kind.replace(' ', '_')}"

    @property
    def __signature__(self) -> inspect.Signature:
        """It has the ``axis`` of a statistic of one vector, and so is called on batches too."""
        signature = inspect.signature(self.__call__)
        axis = free_axis(self.statistic, 1) if self._argument_count < 2 else None
        if axis is None:
            return signature
        *named, others = signature.parameters.values()
        return signature.replace(parameters=[*named, axis.replace(kind=axis.KEYWORD_ONLY), others])

    @property
    def facts(self) -> Facts | list[Facts]:
        stated = stated_facts(twin_of(self.statistic)) or UNKNOWN
        if isinstance(stated, Facts):
            return self.contrast.facts(stated, stated)
        return [self.contrast.facts(each, each) for each in stated]

    def __call__(self, a: Any, b: Any, *, sample_weight: Any = None, **kwargs: Any) -> Any:
        keywords = [kwargs, kwargs]
        if sample_weight is not None:
            keyword = weight_keyword(self.statistic)
            if keyword is None:
                return self._by_kernel(a, b, sample_weight, kwargs)
            keywords = [{**kwargs, keyword: weights} for weights in _pair(sample_weight)]
        of_a = self.statistic(*self._arguments(a), **keywords[0])
        of_b = self.statistic(*self._arguments(b), **keywords[1])
        return self._of_outputs(of_a, of_b)

    @property
    def lift_reference(self) -> Statistic | None:
        """For a lift, the statistic of the second sample, as a function of the same arguments."""
        return self._of_reference if self.contrast.kind == "lift" else None

    def _of_reference(self, a: Any, b: Any, *, sample_weight: Any = None, **kwargs: Any) -> Any:
        if sample_weight is not None:
            kwargs[str(weight_keyword(self.statistic))] = _pair(sample_weight)[1]
        return self.statistic(*self._arguments(b), **kwargs)

    def _by_kernel(self, a: Any, b: Any, sample_weight: Any, kwargs: dict[str, Any]) -> Any:
        """NumPy's mean and its kin take weights only through their twins."""
        kernel = self.bind_samples(a, b, sample_weight=sample_weight, **kwargs)
        if kernel is None:
            raise TypeError("The statistic takes no weights. Add a sample_weight parameter.")
        return kernel.present(estimate_of(kernel))

    def _of_outputs(self, of_a: Any, of_b: Any) -> Any:
        if isinstance(of_a, float) and isinstance(of_b, float):
            return float(self.contrast(np.float64(of_a), np.float64(of_b)))  # type: ignore[arg-type]
        first, layout = read_output(of_a)
        values = self.contrast(first, layout.align(of_b)[0])
        if layout.labels is not None and layout.shape:
            return dict(zip(layout.labels, values.tolist(), strict=True))
        return values.reshape(layout.shape) if layout.shape else float(values[0])

    def bind_kernel(self, a: Any, b: Any, **kwargs: Any) -> Kernel | None:
        """For samples that share their rows."""
        return self._bind(a, b, True, **kwargs)

    def bind_samples(self, a: Any, b: Any, **kwargs: Any) -> Kernel | None:
        """For independent samples, whose rows are numbered end to end."""
        return self._bind(a, b, False, **kwargs)

    def _bind(self, a: Any, b: Any, paired: bool, sample_weight: Any = None, **kwargs: Any) -> Any:
        statistic = twin_of(self.statistic)
        bind = protocol_attribute(statistic, "bind_kernel")
        if bind is None:
            return None
        kernels = []
        for sample, weights in zip((a, b), _pair(sample_weight), strict=True):
            keywords = {**unwrap(statistic)[1], **kwargs}
            if weights is not None:
                keywords["sample_weight"] = weights
            kernels.append(bind(*self._arguments(sample), **keywords))
        first, second = kernels
        if first is None or second is None or first.labels != second.labels:
            return None
        return _TwoSamples(first, second, self.contrast, paired, stated_facts(statistic))

    def _arguments(self, sample: Any) -> tuple[Any, ...]:
        """A sample's columns, if the statistic takes several arguments."""
        if self._argument_count < 2:
            return (sample,)
        rows = as_rows(sample)
        columns = tuple(rows.arrays()) if rows.column_names() else tuple(np.atleast_2d(rows.data.T))
        if len(columns) == 1:  # The others come as keywords, as a quantile's q does.
            return (sample,)
        return columns

    @cached_property
    def _argument_count(self) -> int:
        twin = find_twin(self.statistic)  # A renamed argument may have a default for a while.
        return max(positional_count(self.statistic), twin.arguments if twin else 0)


def _pair(weights: Any) -> tuple[Any, Any]:
    return weights if isinstance(weights, tuple) else (weights, weights)


class _TwoSamples(Kernel):
    compact = True

    def __init__(
        self, first: Kernel, second: Kernel, contrast: Contrast, paired: bool, stated: Any
    ) -> None:
        self.kernels = first, second
        self._inherit(self.kernels)
        self._is_quotient |= contrast.kind != "difference"
        self.contrast = contrast
        self.paired = paired
        self.n = first.n if paired else first.n + second.n
        self.labels = first.labels
        self.effort = max(first.effort, second.effort) * (2 if paired else 1)
        estimates = [estimate_of(kernel) for kernel in self.kernels]
        contrast.check(*estimates)
        self._has_output_notes = contrast.kind == "lift"
        facts = [facts_of(kernel, estimates[0].size, stated) for kernel in self.kernels]
        self.facts = [contrast.facts(*pair) for pair in zip(*facts, strict=True)]

    def tally(self, weights: Array) -> list[Any]:
        return [kernel.tally(own) for kernel, own in self._split(weights)]

    def evaluate(self, tally: list[Any]) -> Array:
        return self.contrast(*self._values(tally))

    def cautions(self, tally: list[Any]) -> dict[Note, Array]:
        first, second = (k.cautions(own) for k, own in zip(self.kernels, tally, strict=True))
        return {
            note: np.logical_or(first.get(note, 0), second.get(note, 0))
            for note in {*first, *second}
        }

    def _output_notes(self, counts: Array, se: Array) -> list[tuple[int, Note]]:
        _, reference = self._values(self.tally(counts[np.newaxis]))
        reversed_outputs = np.flatnonzero(self.contrast.reversed_by(reference))
        return [(output, NEGATIVE_REFERENCE) for output in reversed_outputs.tolist()]

    @property
    def closed_form(self) -> bool:
        return all(kernel.closed_form for kernel in self.kernels)

    def jackknife(self, counts: Array) -> Array:
        a, b = (value[:, np.newaxis] for value in self._values(self.tally(counts)))
        da, db = (kernel.jackknife(own) for kernel, own in self._split(counts))
        if self.contrast.kind == "difference":  # This keeps the digits of data with a large offset.
            return da - db if self.paired else np.concatenate([da, -db], axis=1)
        if self.paired:
            return self.contrast(a + da, b + db) - self.contrast(a, b)
        moved = np.concatenate([self.contrast(a + da, b), self.contrast(a, b + db)], axis=1)
        return moved - self.contrast(a, b)

    def _values(self, tally: list[Any]) -> list[Array]:
        pairs = zip(self.kernels, tally, strict=True)
        return [np.asarray(kernel.evaluate(own), np.float64) for kernel, own in pairs]

    def _split(self, weights: Array) -> list[tuple[Kernel, Array]]:
        parts = (
            (weights, weights) if self.paired else np.split(weights, [self.kernels[0].n], axis=1)
        )
        pairs = zip(self.kernels, parts, strict=True)
        return [(kernel, cast_weights(kernel, np.ascontiguousarray(own))) for kernel, own in pairs]
