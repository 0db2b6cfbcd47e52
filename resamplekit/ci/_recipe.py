"""What all methods share: checking a request, and turning limits into an `Interval`."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from numbers import Real
from typing import Any

from resamplekit.ci._checks.advice import NoteWithCures, open_cures, with_advice
from resamplekit.ci._checks.limits import about_range, about_tails
from resamplekit.ci._checks.outputs import about_outputs, about_statistic
from resamplekit.ci._checks.replicates import ModerateBias
from resamplekit.ci._distribution import UNDEFINED, Distribution, Limit
from resamplekit.ci._interval import Context, Interval, Row, make_interval, notes_of
from resamplekit.ci._lineage import from_sources
from resamplekit.ci._method import METHODS, Method, Naming
from resamplekit.engine import expanded
from resamplekit.errors import Note, check_choice, warn
from resamplekit.result import BootResult, Run, run_of

_ON_ALL_OUTPUTS = ("se", "var", "influence")  # Options that may name outputs, or hold their values.


@dataclass(frozen=True)
class Request:
    """A confidence level, and the sides that are wanted."""

    level: float
    alternative: str = "two-sided"

    def __post_init__(self) -> None:
        check_choice(self.alternative, "alternative", ("two-sided", "less", "greater"))
        level = self.level
        is_number = isinstance(level, Real)
        if is_number and 0 < level < 1:
            return
        guess = level / 100 if is_number and 1 < level < 100 else 0.95
        raise ValueError(
            f"level must be a number between 0 and 1; got {level!r}. For {100 * guess:g}%, "
            f"pass level={guess:g}."
        )

    @property
    def points(self) -> tuple[float | None, float | None]:
        """The levels of the lower and the upper limit. An open side has none."""
        alpha = 1 - self.level
        if self.alternative == "less":
            return None, self.level
        if self.alternative == "greater":
            return alpha, None
        return alpha / 2, 1 - alpha / 2

    @property
    def notes(self) -> tuple[Note, ...]:
        if self.level >= 0.5:
            return ()
        text = (
            f"level={self.level:g} is the confidence level, not the significance level. "
            f"You may mean level={1 - self.level:g}."
        )
        return (Note(text, serious=True, fact=""),)


@dataclass(frozen=True, eq=False)
class Rule:
    """How one method finds the limits of one output."""

    dist: Distribution
    at: Callable[[float], Limit]  # The limit below which the true value lies with chance p.
    notes: Sequence[Note] = ()
    used: int | None = None  # The replicates behind the limits, if not all of those in `dist`.
    z0: float | None = None
    acceleration: float | None = None
    resampled: bool = True  # Whether the limits come from the replicates.
    details: tuple[str, ...] = ()  # For the methods text, such as "computed on the log scale".
    pick: str = ""  # The method behind it, if that was picked for the user.
    naming: Naming | None = None  # If not the method's own.
    bounds: tuple[float, float] = (-math.inf, math.inf)  # Where an open side ends.
    upper_at: Callable[[float], Limit] | None = None  # If `at` gives lower limits only.
    allows_for_bias: bool = False  # Whether it is measured to cover despite a moderate bias.

    def limit(self, p: float, upper: bool | None = None) -> Limit:
        """What `at` gives, unless the replicates are too few or all equal.

        It is the `upper` limit of an interval or the lower; by default, that of the side of p.
        """
        dist = self.dist
        is_upper = p > 0.5 if upper is None else upper
        at = self.upper_at if is_upper and self.upper_at is not None else self.at
        if not self.resampled:
            return at(p)
        if not dist.usable:
            return UNDEFINED
        if dist.constant:
            value = dist.range[0]
            is_estimate = math.isclose(dist.t0, value, rel_tol=max(1e-13, 4 * dist.eps))
            return Limit(dist.t0 if is_estimate else value)
        if self.used is not None and self.used < 2:
            return UNDEFINED
        return at(p)

    def adjusted(self, change: Callable[[Limit], Limit]) -> "Rule":
        """The same, with each limit changed."""

        def at(upper: bool, p: float) -> Limit:
            return change(self.limit(p, upper))

        return replace(self, at=partial(at, False), upper_at=partial(at, True))


@dataclass(frozen=True, eq=False)
class Recipe:
    """A method's rules for a run, with its costly work done, ready for any level."""

    rules: Sequence[Rule]
    notes: Sequence[Note] = ()
    transformable: bool = False  # Whether it takes transform=, and was given none.
    answered: Sequence[Note] = ()  # The run's notes that are no threat to these limits.


@dataclass(frozen=True, eq=False)
class Prepared:
    """A recipe with its method and its run."""

    method: Method
    run: Run
    recipe: Recipe

    @classmethod
    def of(cls, method: Method, run: Run, **options: Any) -> "Prepared":
        method.check(run)
        run = method.narrow(run, options)
        if method.listed and all(options.get(key) is None for key in _ON_ALL_OUTPUTS):
            recipe = _of_sources(method, run, options)
            if recipe is not None:
                return cls(method, run, recipe)
        units = expanded(run, f"The {method.name} interval") if method.unit_by_unit else run
        return cls(method, run, method.prepare(units, **options))

    @property
    def notes(self) -> tuple[Note, ...]:
        """The notes on all outputs that do not depend on the level."""
        if self._ignores_replicates:
            of_run = tuple(note for note in self.run.fixed_notes if not note.of_replicates)
        else:
            of_run = self.run.notes
        answered = self.recipe.answered
        weighed = (_as_remark(note) if note in answered else note for note in of_run)
        return (*weighed, *self.recipe.notes)

    @property
    def _ignores_replicates(self) -> bool:
        if self.method.serves is not None:
            return True
        picks = [rule.pick for rule in self.recipe.rules]
        return all(pick and not METHODS[pick].naming.resampled for pick in picks)

    def general(self, request: Request) -> tuple[Note, ...]:
        """The notes on all outputs."""
        return (*request.notes, *self.notes)

    def notes_on(self, output: int) -> list[Note]:
        """The notes on one output that do not depend on the level."""
        rule = self.recipe.rules[output]
        if not rule.resampled:
            return [*about_statistic(self.run, output), *rule.notes]
        notes = about_outputs(self.run, rule.dist.convention)[output]
        if rule.allows_for_bias:
            notes = [_as_remark(note) if isinstance(note, ModerateBias) else note for note in notes]
        return [*notes, *rule.notes]

    def advised(self, notes: Sequence[Note], pick: str = "") -> tuple[Note, ...]:
        """Each note once, with the cures that are open to this call."""
        if any(isinstance(note, NoteWithCures) for note in notes):
            cures = open_cures(self.run, self.method.name, self.recipe.transformable)
            if pick:  # The other methods have been weighed already.
                cures.difference_update(METHODS)
            notes = with_advice(notes, cures)
        return tuple(dict.fromkeys(notes))

    def rows(self, request: Request) -> list[Row]:
        if self.method.two_sided and request.alternative != "two-sided":
            raise ValueError(
                f"The {self.method.name} interval is two-sided. Use percentile for one side."
            )
        return [self._row(output, request) for output in range(len(self.recipe.rules))]

    def interval(self, request: Request) -> Interval:
        """It issues no warning."""
        convention = self.recipe.rules[0].dist.convention
        context = Context.of(self.run, self.method.naming, request.alternative, convention)
        context = replace(context, general=self.general(request))
        outputs = self.run.outputs
        rows = self.rows(request)
        return make_interval(
            self.method.name, request.level, outputs.names, outputs.shape, rows, context
        )

    def _row(self, output: int, request: Request) -> Row:
        rule = self.recipe.rules[output]
        notes = self.notes_on(output)
        used = rule.dist.size - rule.dist.undecided if rule.used is None else rule.used
        p_low, p_high = request.points
        low = None if p_low is None else rule.limit(p_low, upper=False)
        high = None if p_high is None else rule.limit(p_high, upper=True)
        closed = [limit for limit in (low, high) if limit is not None]
        notes += _about_limits(rule, closed, used, self.run.R)
        if low is None:
            low = Limit(rule.bounds[0])
        if high is None:
            high = Limit(rule.bounds[1])
        return Row(
            estimate=rule.dist.t0,
            low=low.value,
            high=high.value,
            low_error=low.error,
            high_error=high.error,
            n_used=used,
            z0=rule.z0,
            acceleration=rule.acceleration,
            notes=self.advised(notes, rule.pick),
            details=_details(rule, closed),
            pick=rule.pick,
            naming=rule.naming,
        )


def _of_sources(method: Method, run: Run, options: dict[str, Any]) -> Recipe | None:
    """For a combined run, the rules that each output has in its own result."""
    recipes = []

    def rules_of(source: Run) -> list[Rule]:
        recipe = Prepared.of(method, source, **options).recipe
        recipes.append(recipe)
        return [replace(rule, notes=[*rule.notes, *recipe.notes]) for rule in recipe.rules]

    rules = from_sources(run, rules_of)
    if rules is None:
        return None
    answered = [note for note in recipes[0].answered if all(note in r.answered for r in recipes)]
    return Recipe(rules, transformable=recipes[0].transformable, answered=answered)


def interval_by(
    method: Method, result: BootResult, level: float, alternative: str = "two-sided", **options: Any
) -> Interval:
    """The body of each method's public function."""
    request = Request(level, alternative)
    return warned(Prepared.of(method, run_of(result), **options).interval(request))


def warned(interval: Interval) -> Interval:
    """The interval, after one warning of whatever threatens it."""
    context = interval._context
    if any(note.serious for notes in (context.general, *context.by_output) for note in notes):
        warn(notes_of(interval))
    return interval


def _as_remark(note: Note) -> Note:
    return replace(note, serious=False)


def _details(rule: Rule, limits: list[Limit]) -> tuple[str, ...]:
    return (*rule.details, *dict.fromkeys(limit.detail for limit in limits if limit.detail))


def _about_limits(rule: Rule, limits: list[Limit], used: int, R: int) -> list[Note]:
    notes = [limit.note for limit in limits if limit.note is not None]
    if rule.resampled and (used < 2 or not rule.dist.varies):  # Other notes say why.
        return notes
    notes += about_tails(limits, used, R)
    notes += about_range(limits, rule.dist if rule.resampled else None)
    return notes
