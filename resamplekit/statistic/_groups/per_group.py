"""A statistic in each group of rows. The groups' codes are its last argument."""

from collections.abc import Callable, Iterator, Sequence
from itertools import pairwise
from typing import Any

import numpy as np

from resamplekit._types import Array, Statistic
from resamplekit.data import as_rows
from resamplekit.statistic._arguments.signature import weight_keyword
from resamplekit.statistic._arguments.stack import Stack
from resamplekit.statistic._facts import Facts
from resamplekit.statistic._groups.grouped_kernel import GroupedKernel
from resamplekit.statistic._kernel import Kernel, estimate_of
from resamplekit.statistic._outputs.layout import Layout, read_output
from resamplekit.statistic._protocol import Wrapper, protocol_attribute, stated_facts, unwrap


def is_total(statistic: Statistic) -> bool:
    """Whether it is one of the functions that are known to give 0 for no rows."""
    return unwrap(statistic)[0] in (np.sum, sum, len)


class PerGroup(Wrapper):
    """Its values have a first axis of groups. `layout`, that of one group, is set by the estimate."""

    def __init__(self, statistic: Statistic, names: tuple[str, ...], tolerant: bool) -> None:
        self.statistic = statistic
        self.names = names
        self.tolerant = tolerant  # Whether one group's exception is a NaN, which spares the others.
        self.layout: Layout | None = None
        self.weight_keyword = weight_keyword(statistic)
        self._stated = stated_facts(statistic)
        self._of_no_rows = _of_no_rows(statistic, self._stated)

    @property
    def facts(self) -> Facts | Sequence[Facts] | None:
        if self._stated is None or isinstance(self._stated, Facts):
            return self._stated
        return list(self._stated) * len(self.names)

    def measures(self, stem: str | None) -> tuple[str, ...]:
        """The names of one group's outputs. `stem` is the statistic's key in a dict, if any."""
        assert self.layout is not None
        if stem is not None:
            return self.layout.names(stem, prefix=True)
        return self.layout.keys() if self.layout.shape else ("",)

    def __call__(self, *arguments: Any, sample_weight: Any = None, **kwargs: Any) -> Array:
        if sample_weight is not None and self.weight_keyword is None:
            raise TypeError(
                "This run gives the statistic row weights. Add a sample_weight parameter."
            )
        outputs = {}
        for group, rows, data in self._each_group(arguments):
            if sample_weight is None:
                if len(rows):
                    outputs[group] = self._attempt(group, self.statistic, data, kwargs)
            elif sample_weight[rows].any():
                weighted = kwargs | {str(self.weight_keyword): sample_weight[rows]}
                outputs[group] = self._attempt(group, self.statistic, data, weighted)
        if self.layout is None:
            self.layout = _common([read_output(output)[1] for output in outputs.values()])
        values = np.full((len(self.names), self.layout.size), self._of_no_rows)
        for group, output in outputs.items():
            values[group] = output if isinstance(output, float) else self.layout.align(output)[0]
        return values.reshape(len(values), *self.layout.shape)

    def in_stack(
        self, stack: Stack, evaluate: Callable[[Stack, Layout], Array]
    ) -> tuple[Array, Array]:
        """A row of outputs for each resample, and whether it holds each output's group.

        `evaluate` gives the statistic of each resample in a stack of one group's rows.
        """
        assert self.layout is not None
        values = np.full((len(stack), len(self.names), self.layout.size), self._of_no_rows)
        present = np.zeros(values.shape, bool)
        for group, places, own in stack.by_group(len(self.names)):
            values[places, group] = evaluate(own, self.layout)
            present[places, group] = True
        return values.reshape(len(stack), -1), present.reshape(len(stack), -1)

    def bind_kernel(
        self, *arguments: Any, sample_weight: Any = None, **kwargs: Any
    ) -> Kernel | None:
        bind = protocol_attribute(self.statistic, "bind_kernel")
        if bind is None:
            return None
        kernels, members = [], []
        for group, rows, data in self._each_group(arguments):
            if not len(rows):  # An imputed resample may lack a group, which plain calls allow for.
                return None
            keywords = unwrap(self.statistic)[1] | kwargs
            if sample_weight is not None:
                keywords["sample_weight"] = sample_weight[rows]
            kernels.append(self._attempt(group, bind, data, keywords))
            members.append(rows)
            if kernels[-1] is None:
                return None
        layouts = [Layout(estimate_of(kernel).shape, kernel.labels) for kernel in kernels]
        return GroupedKernel(
            kernels, members, layouts, self.layout or _common(layouts), self._stated
        )

    def estimated_by(self, kernel: Kernel) -> None:
        """Lay the outputs out as this kernel of its own does, should plain calls follow."""
        assert isinstance(kernel, GroupedKernel)
        self.layout = kernel.common

    def _each_group(self, arguments: tuple[Any, ...]) -> Iterator[tuple[int, Array, list[Any]]]:
        """Its number, its rows, and the statistic's arguments for it."""
        *data, codes = arguments
        containers = [each if type(each) is np.ndarray else as_rows(each) for each in data]
        order = np.argsort(codes.astype(np.uint16), kind="stable")
        stops = np.cumsum(np.bincount(codes, minlength=len(self.names))).tolist()
        for group, (start, stop) in enumerate(pairwise([0, *stops])):
            rows = order[start:stop]
            own = [
                each[rows] if type(each) is np.ndarray else each.take(rows) for each in containers
            ]
            yield group, rows, own

    def _attempt(
        self, group: int, function: Statistic, data: list[Any], kwargs: dict[str, Any]
    ) -> Any:
        try:
            return function(*data, **kwargs)
        except Exception as error:
            if self.tolerant and self.layout is not None and function is self.statistic:
                return np.nan
            error.add_note(f"This was in the group {self.names[group]!r}.")
            if len(data) == 1 and protocol_attribute(self.statistic, "bind_samples"):
                error.add_note("It takes two samples. Drop by=, and pass (a, b) with paired=False.")
            raise


def _of_no_rows(statistic: Statistic, stated: Facts | Sequence[Facts] | None) -> Any:
    """The value, or that of each output, in a group that a resample lacks."""
    if is_total(statistic):
        return 0.0
    if stated is None:
        return np.nan
    each = [stated] if isinstance(stated, Facts) else stated
    return np.array([0.0 if facts.grows else np.nan for facts in each])


def _common(layouts: list[Layout]) -> Layout:
    """Groups may differ in their labels, as when one lacks a class."""
    widest = max(layouts, key=lambda layout: (layout.labels is not None, layout.size))
    if widest.labels is None:
        return Layout(widest.shape)
    labels = tuple(dict.fromkeys(x for each in (widest, *layouts) for x in each.labels or ()))
    return widest if labels == widest.labels else Layout((len(labels),), labels)
