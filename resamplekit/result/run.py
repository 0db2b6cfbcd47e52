"""Replicates with all that made them. The layers above pass this down, not the public result."""

from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any, TypeVar

import numpy as np

from resamplekit._types import Array
from resamplekit._version import __version__
from resamplekit.data import Dataset, Groups
from resamplekit.errors import Note, with_count
from resamplekit.result.deletions import Jackknife, PendingJackknife
from resamplekit.result.names import Places, along_time, find
from resamplekit.result.pooling import PooledReference, pool
from resamplekit.result.reference import Reference
from resamplekit.result.wording.title import Title
from resamplekit.result.wording.wording import Wording
from resamplekit.result.wording.words import Words
from resamplekit.schemes import Plan, Traits
from resamplekit.statistic import Call, Evaluator, Form, Outputs, Pinned, Step

T = TypeVar("T")
_SUPPLIED = Traits(exchangeable=True)  # So that each method says for itself what it lacks.


@dataclass(frozen=True)
class Settings:
    """How work is run. None of it can change a result."""

    n_jobs: int | None = None
    progress: bool | None = None
    checkpoint: Any = None

    @property
    def unsaved(self) -> "Settings":
        """The same, for work that a checkpoint does not keep."""
        return replace(self, checkpoint=None)


@dataclass(frozen=True)
class Saved:
    """What a file said of the run."""

    version: str = __version__  # Of the resamplekit that made the replicates.
    data: str | None = None  # Their digest.
    unsaved_kwargs: Mapping[str, str] = field(default_factory=dict)
    has_facts: bool = True
    rows: str | None = None  # The digest of the rows' labels.


@dataclass(frozen=True, eq=False)
class Run:
    """A loaded one lacks the data and the evaluator; one made from replicates lacks the plan too."""

    outputs: Outputs
    t: Array  # A flat row for each replicate, as drawn.
    plan: Plan | None = None
    form: Form = field(default_factory=Form)
    data: Dataset | None = None
    given: Dataset | None = None  # The data before any were selected or collapsed.
    sample_weight: Array | None = None
    groups: Groups | None = None
    evaluator: Evaluator | None = None
    jackknife: PendingJackknife | None = None
    fixed_notes: tuple[Note, ...] = ()
    events: Counter[Note] = field(default_factory=Counter)  # Notes with a {count} of replicates.
    remarks: tuple[str, ...] = ()  # Sentences for the methods text, on what was computed.
    settings: Settings = field(default_factory=Settings)
    saved: Saved = field(default_factory=Saved)
    whole: "Run | None" = None  # That from which this one was picked.
    mapped_from: "tuple[Run, Step] | None" = None
    combined_from: tuple["Run", ...] = ()  # Those whose outputs stand side by side here.
    # After imputation, the outputs by resample and imputation. `t` is their mean in each resample.
    imputations: Array | None = None
    predicts: bool = False  # Whether the replicates are new observations.
    # The run that is extended in this one's place, and what turns its replicates into `values`.
    derived_from: "tuple[Run, Callable[[Array, range], Array]] | None" = None
    row_labels: Any = None  # Of the rows that a model's fit kept, since its data have none.
    # For each contrast, by name: its kind and its two sides.
    parents: Mapping[str, Sequence[str]] = field(default_factory=dict)
    wording: Wording = field(default_factory=Wording)
    scheme: Pinned | None = None  # The plan's, if it simulates.
    memo: dict[Hashable, Any] = field(default_factory=dict, init=False)

    @property
    def t0(self) -> Array:
        return self.outputs.estimate

    @property
    def names(self) -> tuple[str, ...]:
        return self.outputs.names

    @property
    def titles(self) -> tuple[Title, ...]:
        return self.remember("titles", lambda: self.wording.titles_of(self.outputs))

    def saying(self, words: Words) -> "Run":
        """With these words for all its outputs."""
        return replace(self, wording=self.wording.saying(words))

    @property
    def R(self) -> int:
        return len(self.t)

    @property
    def traits(self) -> Traits:
        if self.plan is None:
            return _SUPPLIED
        if self.predicts:
            return Traits(target="prediction", shows_bias=False)
        if self.imputations is not None:  # The estimate is the replicates' mean, and is noisy.
            return replace(self.plan.traits, exchangeable=False, shows_bias=False)
        return self.plan.traits

    @property
    def values(self) -> Array:
        """What a function of the outputs is applied to: a row for each replicate or imputation."""
        return self.t if self.imputations is None else self.imputations.reshape(-1, self.t0.size)

    def with_values(self, values: Array, outputs: Outputs | None = None) -> "Run":
        """With other `values`, which may be more, or those of other outputs."""
        outputs = self.outputs if outputs is None else outputs
        if self.imputations is None:
            return replace(self, outputs=outputs, t=values)
        imputations = values.reshape(-1, self.imputations.shape[1], len(outputs.names))
        estimate = np.array([pool(each).estimate for each in np.moveaxis(imputations, 2, 0)])
        with np.errstate(invalid="ignore"):
            means = imputations.mean(axis=1)
        pooled = replace(outputs, estimate=estimate)
        return replace(self, outputs=pooled, t=means, imputations=imputations)

    @property
    def reference(self) -> Reference:
        return self.remember("reference", self._reference)

    def _reference(self) -> Reference:
        if self.imputations is None:
            return Reference.of(self.t0, self.t, self.traits)
        return PooledReference(self.t0, self.t, None, self.traits, self.imputations)

    @property
    def notes(self) -> tuple[Note, ...]:
        if not any(self.events.values()):
            return self.fixed_notes
        counted = sorted(self.events.items(), key=lambda item: item[0].text)
        return self.fixed_notes + tuple(with_count(note, count) for note, count in counted if count)

    def describe(self) -> str:
        if self.plan is None:
            return f"{self.R:,} supplied replicates"
        text = f"{self.plan.describe(self.wording.unit, self.wording.clusters)}; R = {self.R:,}"
        if self.imputations is not None:
            text += f", each imputed {self.imputations.shape[1]} times"
        if self.plan.traits.R:  # Replicates that the scheme fixes use no seed.
            return text
        return f"{text}; seed {self.plan.seed}"

    def remember(self, key: Hashable, compute: Callable[[], T]) -> T:
        if key not in self.memo:
            self.memo[key] = compute()
        return self.memo[key]

    def need_plan(self, purpose: str) -> Plan:
        if self.plan is None:
            raise ValueError(
                f"{purpose} needs the resamples, but this result was made from replicates alone. "
                "Run rk.boot instead."
            )
        return self.plan if self.scheme is None else replace(self.plan, scheme=self.scheme())

    def need_call(self, purpose: str) -> Call:
        plan = self.need_plan(purpose)
        plan.need_data(purpose)
        if self.data is None and self.evaluator is not None:
            raise ValueError(
                f"{purpose} needs the data, but a combined result has those of several runs. Use the "
                "results that were combined."
            )
        if self.data is None:
            raise ValueError(f"{purpose} needs the data. Reattach them: rk.load(path, data=...).")
        return Call(self.data, self.form, self.sample_weight, plan.counted)

    def need_evaluator(self, purpose: str) -> Evaluator:
        plan = self.need_plan(purpose)
        plan.need_data(purpose)
        if self.imputations is not None:
            raise ValueError(
                f"{purpose} needs the imputer and the statistic, which this result cannot call. Run "
                "rk.boot_imputed again, with rng=result.seed."
            )
        if self.evaluator is None and self.predicts:
            raise ValueError(
                f"{purpose} needs the fit, which a file does not hold. Run boot_predict again, with "
                "rng=result.seed."
            )
        if self.evaluator is None:
            raise ValueError(
                f"{purpose} calls the statistic again. Reattach it: "
                "rk.load(path, statistic=..., data=...). For a fitted model, run the bootstrap again "
                "with rng=result.seed."
            )
        return self.evaluator.verified(plan)

    def noted(self, notes: Iterable[Note], *remarks: str) -> "Run":
        known = tuple(dict.fromkeys((*self.fixed_notes, *notes)))
        return replace(self, fixed_notes=known, remarks=(*self.remarks, *remarks))

    def head(self, count: int) -> "Run":
        """Its first replicates, for work on those alone. Their picks share that work too."""

        def shortened() -> "Run":
            whole = None if self.whole is None else self.whole.head(count)
            mapped_from = self.mapped_from
            if mapped_from is not None:
                before, step = mapped_from
                mapped_from = (before.head(count), step)
            sources = tuple(source.head(count) for source in self.combined_from)
            return replace(
                self, t=self.t[:count], whole=whole, mapped_from=mapped_from, combined_from=sources
            )

        return self.remember(("head", count), shortened)

    def pick(self, key: Any) -> "Run":
        shape = self.outputs.shape
        return self.at(find(self.names, along_time(key, shape, self.outputs.facts), shape))

    def at(self, where: Places) -> "Run":
        picked = self.through(Step.picking(where), self.outputs.at(where))
        return replace(picked, whole=self if self.whole is None else self.whole)

    def through(self, step: Step, outputs: Outputs, values: Array | None = None) -> "Run":
        """The run for a function of the outputs. `values` are its own, if they are at hand."""
        evaluator = None if self.evaluator is None else self.evaluator.then(step, outputs)
        jackknife = None
        if self.jackknife is not None:
            source = partial(_through, self.jackknife, step, self.t0)
            jackknife = PendingJackknife(source, quick=self.jackknife.quick and step.linear)
        if values is None:
            values = step.apply(self.values)
        return replace(
            self.with_values(values, outputs),
            evaluator=evaluator,
            jackknife=jackknife,
            whole=None,
            mapped_from=None,
            combined_from=(),
            derived_from=None,
        )

    def __getstate__(self) -> dict[str, Any]:
        return {**vars(self), "memo": {}}


def _through(jackknife: PendingJackknife, step: Step, estimate: Array) -> Jackknife:
    base = jackknife()
    return replace(base, changes=step.changes(estimate[None], base.changes[None])[0])
