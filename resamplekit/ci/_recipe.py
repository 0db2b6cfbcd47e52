"""What all methods share: checking a request, and turning limits into an `Interval`."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from numbers import Real
from typing import Any

from resamplekit.ci._checks import replicates as _diagnostics
from resamplekit.ci._checks.advice import Doubt, advised, open_cures
from resamplekit.ci._checks.failures import lost_sides
from resamplekit.ci._distribution import UNDEFINED, Distribution, Limit, distributions_of
from resamplekit.ci._interval import Context, Interval, Row, make_interval, notes_of
from resamplekit.ci._method import METHODS, Method, Naming
from resamplekit.engine import expanded
from resamplekit.errors import Note, check_choice, warn
from resamplekit.result import BootResult, Influence, Run, run_of


@dataclass(frozen=True)
class Request:
    level: float
    alternative: str = "two-sided"

    def __post_init__(self) -> None:
        check_choice(self.alternative, "alternative", ("two-sided", "less", "greater"))
        level = self.level
        if not isinstance(level, Real) or not 0 < level < 1:
            guess = level / 100 if isinstance(level, Real) and 1 < level < 100 else 0.95
            raise ValueError(
                f"level must be a number between 0 and 1; got {level!r}. For {100 * guess:g}%, "
                f"pass level={guess:g}."
            )

    @property
    def points(self) -> tuple[float | None, float | None]:
        """The levels of the lower and the upper limit. An open side has none."""
        alpha = 1 - self.level
        sides = {"less": (None, self.level), "greater": (alpha, None)}
        return sides.get(self.alternative, (alpha / 2, 1 - alpha / 2))

    @property
    def notes(self) -> tuple[Note, ...]:
        if self.level >= 0.5:
            return ()
        text = (
            f"level={self.level:g} is the chance of covering the truth, not of missing it. "
            f"You may mean level={1 - self.level:g}."
        )
        return (Note(text, serious=True),)


@dataclass(frozen=True, eq=False)
class Rule:
    """How one method finds the limits of one output."""

    dist: Distribution
    at: Callable[[float], Limit]
    notes: Sequence[Note] = ()
    used: int | None = None  # If fewer than the dist has.
    z0: float | None = None
    acceleration: float | None = None
    resampled: bool = True  # Whether the limits come from the replicates.
    detail: str = ""  # For the methods text, such as "on the log scale".
    pick: str = ""  # The method behind it, if that was picked for the user.
    naming: Naming | None = None  # If not the method's own.
    bounds: tuple[float, float] = (
        -math.inf,
        math.inf,
    )  # Where a one-sided interval's open side ends.

    def limit(self, p: float) -> Limit:
        dist = self.dist
        if not self.resampled:
            return self.at(p)
        if not dist.usable or (self.used is not None and self.used < 2 and not dist.constant):
            return UNDEFINED
        if dist.constant:
            near = math.isclose(dist.t0, dist.range[0], rel_tol=max(1e-13, 4 * dist.eps))
            return Limit(dist.t0 if near else dist.range[0])
        return self.at(p)


@dataclass(frozen=True, eq=False)
class Recipe:
    """A method's rules for a run, with its costly work done, ready for any level."""

    rules: Sequence[Rule]
    notes: Sequence[Note] = ()
    transformable: bool = False  # Whether it takes transform=, and was given none.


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
        units = expanded(run, f"The {method.name} interval") if method.unit_by_unit else run
        return cls(method, run, method.prepare(units, **options))

    def general(self, request: Request) -> tuple[Note, ...]:
        return (*request.notes, *self.notes)

    @property
    def notes(self) -> tuple[Note, ...]:
        notes = self.run.notes
        if (
            all(rule.pick and not METHODS[rule.pick].naming.resampled for rule in self.recipe.rules)
            or self.method.serves
        ):
            notes = tuple(note for note in self.run.fixed_notes if not note.of_replicates)
        return (*notes, *self.recipe.notes)

    def advised(self, notes: Sequence[Note], pick: str = "") -> tuple[Note, ...]:
        if not any(isinstance(note, Doubt) for note in notes):
            return tuple(dict.fromkeys(notes))
        cures = open_cures(self.run, self.method.name, self.recipe.transformable)
        cures -= METHODS.keys() if pick else set()  # The others have been weighed already.
        return tuple(dict.fromkeys(advised(notes, cures)))

    def rows(self, request: Request) -> list[Row]:
        if self.method.two_sided and request.alternative != "two-sided":
            raise ValueError(
                f"The {self.method.name} interval is two-sided. Use percentile for one side."
            )
        return [
            self._row(rule, self.doubts(j), request) for j, rule in enumerate(self.recipe.rules)
        ]

    def interval(self, request: Request) -> Interval:
        """It issues no warning."""
        convention = self.recipe.rules[0].dist.convention
        context = Context.of(self.run, self.method.naming, request.alternative, convention)
        context, outputs = replace(context, general=self.general(request)), self.run.outputs
        rows = self.rows(request)
        return make_interval(
            self.method.name, request.level, outputs.names, outputs.shape, rows, context
        )

    def doubts(self, output: int) -> list[Note]:
        """The notes on one output that do not depend on the level."""
        rule = self.recipe.rules[output]
        known = _known_doubts(self.run, rule.dist.convention)[output] if rule.resampled else []
        return [*known, *rule.notes]

    def _row(self, rule: Rule, doubts: list[Note], request: Request) -> Row:
        low, high = (None if p is None else rule.limit(p) for p in request.points)
        used = rule.dist.size - rule.dist.undecided if rule.used is None else rule.used
        limits = [limit for limit in (low, high) if limit is not None]
        notes = self.advised([*doubts, *_about_limits(rule, limits, used, self.run.R)], rule.pick)
        low, high = low or Limit(rule.bounds[0]), high or Limit(rule.bounds[1])
        numbers = rule.dist.t0, low.value, high.value, low.error, high.error, used
        return Row(*numbers, rule.z0, rule.acceleration, notes, rule.detail, rule.pick, rule.naming)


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


def dominance(run: Run, influence: Influence) -> list[list[Note]]:
    """For each output, a note if one unit dominates it."""

    def find() -> list[list[Note]]:
        values = influence.values if influence.strata is None else influence.divided()
        return [
            _diagnostics.about_influence(v, run.plan, influence.grouped, influence.counts)
            for v in values.T
        ]

    return run.remember(influence, find) if run.jackknife and run.jackknife.quick else find()


def _known_doubts(run: Run, convention: str) -> list[list[Note]]:
    """For each output, the notes that do not depend on the method either."""

    def find() -> list[list[Note]]:
        distributions = distributions_of(run, convention)
        sides = lost_sides(run, distributions)
        notes = [
            _diagnostics.about_replicates(d, sides.get(j)) for j, d in enumerate(distributions)
        ]
        if run.jackknife is None or not run.jackknife.quick:
            return notes
        triples = zip(
            distributions, notes, dominance(run, run.jackknife().influence()), strict=True
        )
        return [a + b if dist.usable and not dist.constant else a for dist, a, b in triples]

    return run.remember(("notes", convention), find)


def _about_limits(rule: Rule, limits: list[Limit], used: int, R: int) -> list[Note]:
    dist, notes = rule.dist, [limit.note for limit in limits if limit.note]
    if rule.resampled and (used < 2 or not dist.usable or dist.constant):
        return notes
    notes += _diagnostics.about_tails(limits, used, R)
    return notes + _diagnostics.about_reach(limits, dist if rule.resampled else None)
