"""Methods as a user asks for them: by name, or as functions, each with its options."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np

from resamplekit.ci._interval import Context, Interval, Row, make_interval
from resamplekit.ci._method import METHODS, Method, Naming, label_of, valid_methods
from resamplekit.ci._recipe import Prepared, Request
from resamplekit.data import is_pandas
from resamplekit.errors import Note, check_choice, held_warnings
from resamplekit.result import Run, result_of

Methods = str | Iterable[str] | Mapping[str, str | Callable[..., Any]] | None
Rows = tuple[list[Row], tuple[Note, ...]]  # Each output's, and the notes on all.
DEFAULTS = ("normal", "basic", "percentile", "bca")


@dataclass(frozen=True)
class Choice:
    """A built-in method's name or a user's function, under the name that the user gave it."""

    name: str
    source: str | Callable[..., Any]
    options: Mapping[str, Any]

    @property
    def method(self) -> Method | None:
        return METHODS[self.source] if isinstance(self.source, str) else None

    def check_sides(self, alternative: str) -> None:
        if alternative != "two-sided" and self.method is None:
            raise ValueError(
                f"Your method {self.name!r} takes a level only, so it must be two-sided."
            )

    def prepare(self, run: Run) -> Callable[[Request], Interval]:
        """Do the costly work. The function that comes back issues no warning."""
        if self.method is None:
            return partial(self._from_user, self.source, run)
        prepared = Prepared.of(self.method, run, **self.options)
        return lambda request: self._named(prepared.interval(request))

    def prepare_rows(self, run: Run) -> Callable[[Request], Rows]:
        """As `prepare`, without the cost of an `Interval`."""
        if self.method is None:
            return partial(self._rows_from_user, run)
        prepared = Prepared.of(self.method, run, **self.options)
        return lambda request: (prepared.rows(request), prepared.general(request))

    def _rows_from_user(self, run: Run, request: Request) -> Rows:
        interval = self._from_user(self.source, run, request)
        context = interval._context
        estimate, low, high = map(np.ravel, (interval.estimate, interval.low, interval.high))
        rows = [
            Row(estimate[j], low[j], high[j], notes=notes)
            for j, notes in enumerate(context.by_output)
        ]
        return rows, context.general

    def _named(self, interval: Interval) -> Interval:
        if interval.method == self.name:
            return interval
        naming = replace(interval._context.naming, label=label_of(self.name))
        context = replace(interval._context, naming=naming)
        return replace(interval, method=self.name, _context=context)

    def _from_user(self, function: Any, run: Run, request: Request) -> Interval:
        self.check_sides(request.alternative)
        with held_warnings() as held:
            returned = function(result_of(run), request.level)
        if not isinstance(returned, Interval):
            return self._from_limits(returned, run, request, held)
        context = returned._context
        self.check_sides(context.alternative)
        if context.plan != run.plan or context.R != run.R or returned.level != request.level:
            # Its own description would be wrong here, so it is just a pair of limits.
            return self._from_limits(returned, run, request, held)
        if returned.names != run.names:
            raise ValueError(
                f"Your method {self.name!r} must give an interval for each of the outputs "
                f"{run.names}; it gave {returned.names}."
            )
        return self._named(returned)

    def _from_limits(self, returned: Any, run: Run, request: Request, held: list[Note]) -> Interval:
        limits = np.array(_in_order(returned, run.names), dtype=np.float64)
        is_pair = limits.shape[:1] == (2,) and limits.size == 2 * run.t0.size
        if not is_pair or np.any(limits[0] > limits[1]):
            raise ValueError(
                f"Your method {self.name!r} must return (low, high), in that order, each shaped "
                f"like the estimate; got {returned!r:.80}."
            )
        low, high = limits.reshape(2, -1).tolist()
        used = (~np.isnan(run.t)).sum(axis=0).tolist()
        rows = [Row(t0, low[j], high[j], n_used=used[j]) for j, t0 in enumerate(run.t0.tolist())]
        naming = Naming(
            label_of(self.name), f'the user-defined method "{self.name}"', conventional=False
        )
        general = tuple(dict.fromkeys((*request.notes, *run.notes, *held)))
        context = replace(Context.of(run, naming), general=general)
        return make_interval(self.name, request.level, run.names, run.outputs.shape, rows, context)


def _in_order(limits: Any, names: tuple[str, ...]) -> Any:
    """A pair of limits that are labelled by the outputs' names are matched by those."""
    if not isinstance(limits, tuple | list):
        return limits
    return [
        [side[name] for name in names] if _is_labelled(side, names) else side for side in limits
    ]


def _is_labelled(values: Any, names: tuple[str, ...]) -> bool:
    has_labels = isinstance(values, Mapping) or is_pandas(values, "Series")
    return has_labels and set(values.keys()) == set(names)


def common_outputs(run: Run, choices: Iterable[Choice]) -> Run:
    """The outputs for which every method gives an interval. Unsuitable methods raise now."""
    for choice in choices:
        method = choice.method
        if method is not None:
            method.check(run)
            run = method.narrow(run, choice.options)
    return run


def default_methods(run: Run, has_influence: bool = False) -> tuple[list[str], tuple[Note, ...]]:
    """Those of `DEFAULTS` that suit the run, and a note if BCa would but cannot be computed."""
    valid = valid_methods(run)
    if not valid:
        METHODS["percentile"].check(run)  # It raises, with the reason.
    if run.traits.rate and "basic" in valid:  # Subsamples are seldom normal in shape.
        return ["basic"], ()
    methods = [name for name in DEFAULTS if name in valid]
    if not methods:
        return valid[:1], ()
    if "bca" in methods and not has_influence and run.jackknife is None:
        methods.remove("bca")
        return methods, (Note("BCa is left out, because this result has no influence values."),)
    return methods, ()


def resolve(methods: Methods, options: Mapping[str, Any]) -> list[Choice]:
    """Each method with those of the options that it takes. An option that none takes is an error."""
    named = _by_name(methods)
    choices = []
    unused = options.keys() - {"convention"}
    for name, source in named.items():
        taken = {}
        if not callable(source):
            check_choice(source, "A method", METHODS)
            taken = {key: options[key] for key in options if key in METHODS[source].options}
        unused -= taken.keys()
        choices.append(Choice(name, source, taken))
    if unused:
        raise TypeError(
            f"None of the methods {', '.join(named)} takes {', '.join(sorted(unused))}=. "
            "Drop it, or add a method that does."
        )
    return choices


def _by_name(methods: Methods) -> dict[str, str | Callable[..., Any]]:
    if methods is None:
        methods = DEFAULTS
    elif isinstance(methods, str):
        methods = [methods]
    elif callable(methods):
        raise TypeError('Give your own method a name: methods={"mine": f}.')
    named: dict[str, Any]
    named = dict(methods) if isinstance(methods, Mapping) else {name: name for name in methods}
    if not named or not all(isinstance(name, str) for name in named):
        raise ValueError('methods must be names, or a dict such as {"bca": "bca", "mine": f}.')
    return named
