"""A design, a scheme and a seed: everything that fixes the resamples."""

import secrets
from dataclasses import dataclass, replace
from functools import cached_property
from numbers import Integral
from typing import Any

import numpy as np

from resamplekit._types import Array
from resamplekit.errors import Note
from resamplekit.schemes._interface.design import Design, units_of
from resamplekit.schemes._interface.older_attributes import BY_DEFAULT, own_list
from resamplekit.schemes._interface.scheme import Scheme, is_storable
from resamplekit.schemes._interface.traits import Traits
from resamplekit.schemes._planning.remembered import Remembered
from resamplekit.schemes._random.stream import Stream
from resamplekit.schemes._rows.multinomial import Multinomial
from resamplekit.schemes._rows.ordinary import Ordinary
from resamplekit.schemes._rows.poisson import PoissonOnePass
from resamplekit.schemes._rows.r_stream import ROrdinary, RSeed

Seed = int | RSeed


@dataclass(frozen=True, eq=False)
class Plan:
    design: Design
    scheme: Scheme
    seed: Seed
    stream: Stream
    step: str = "replicate"  # What error messages call one draw.
    shared_rng: bool = False

    def draw(self, replicates: range) -> Any:
        return self.scheme.draw(self.design, self.stream, replicates)

    def weights(self, replicates: range) -> Array:
        return self.scheme.weights(self.design, self.stream, replicates)

    def generator(self, r: int) -> np.random.Generator:
        """The generator that ``pass_rng`` hands to the statistic."""
        if self.shared_rng:
            return self.stream.child("estimate").generator(0)
        return self.stream.child("statistic").generator(r)

    def perturbed(self, scheme: Scheme, step: str) -> "Plan":
        """Fixed changes to the data. All get one generator, so that noise cancels between them."""
        return replace(self, scheme=scheme, step=step, shared_rng=True)

    @cached_property
    def traits(self) -> Traits:
        return self.scheme.traits(self.design)

    @cached_property
    def listed(self) -> tuple[str, ...] | None:
        """The valid intervals, if a user's scheme lists them, as a posterior one does by default."""
        by_default = self.scheme.posterior and type(self.scheme).traits is Scheme.traits
        return BY_DEFAULT if (own := own_list(self.scheme)) is None and by_default else own

    @property
    def counted(self) -> Multinomial | None:
        """The scheme, if rows stand for several units."""
        return self.scheme if isinstance(self.scheme, Multinomial) else None

    @property
    def one_pass(self) -> PoissonOnePass | None:
        """The scheme, if the rows were those of a Dask frame, and are gone."""
        return self.scheme if isinstance(self.scheme, PoissonOnePass) else None

    def need_data(self, purpose: str) -> None:
        if self.one_pass:
            self.one_pass.refuse(purpose)

    @property
    def size(self) -> int:
        """The number of units that are drawn."""
        if self.one_pass:
            return self.one_pass.clusters or self.design.n
        return int(self.counted.edges[-1]) if self.counted else units_of(self.design).count

    @property
    def has_weights(self) -> bool:
        """Whether `weights` serves."""
        can_draw = not isinstance(self.scheme, Remembered | PoissonOnePass)
        return can_draw and self.scheme.yields != "data"

    def check(self) -> list[Note]:
        """The scheme's doubts about the design. A user's scheme also has its first draws checked."""
        notes = list(self.scheme.check(self.design) or ())
        if not (is_storable(self.scheme) or isinstance(self.seed, RSeed)):
            draws = self.draw(range(2))
            _check_draws(self.scheme, draws, self.design.n)
            notes += self._about_size(draws)
        return [Note(note, serious=True) if isinstance(note, str) else note for note in notes]

    def _about_size(self, draws: Any) -> list[Note]:
        if self.scheme.yields != "rows" or self.design.clusters is not None:
            return []
        if not self.traits.fixed_size:
            return []
        m = len(draws[0])
        n = self.design.n
        if not self.traits.as_drawn or m != len(draws[1]) or 0.9 < m / n < 1.1:
            return []
        text = (
            f"The scheme draws {m:,} of {n:,} rows, so its standard errors and intervals are for a "
            f"sample of {m:,}. For the full data, let its traits() return Traits(scale=sqrt(m / n))."
        )
        return [Note(text, serious=True)]

    def locate(self, r: int) -> str:
        return f"{self.step} {r} (seed {self.seed})"

    def describe(self) -> str:
        """Such as "ordinary bootstrap of 113 rows in 2 strata"."""
        return f"{self.scheme.describe()} of {self.describe_rows()}"

    def describe_rows(self) -> str:
        design = self.design
        text = ""
        if design.sizes:
            text += f"independent samples of {' and '.join(f'{n:,}' for n in design.sizes)} rows"
        elif self.counted:
            text += f"{self.size:,} units, counted in {design.n:,} rows"
        else:
            text += f"{design.n:,} rows"
        if design.clusters is not None:
            count = design.clusters.max() + 1
            whole = self.scheme.yields == "rows"
            text += f", drawn as {count:,} whole clusters" if whole else f" in {count:,} clusters"
        text += self.one_pass.describe_clusters() if self.one_pass else ""
        strata = 1 if design.strata is None else design.strata.max() + 1
        if strata > max(len(design.sizes), 1):
            text += f", within {strata:,} strata"
        return text


def _check_draws(scheme: Scheme, draws: Any, n: int) -> None:
    def is_sound(draw: Array) -> bool:
        if scheme.yields == "weights":
            return draw.shape == (n,)
        return draw.ndim == 1 and draw.dtype.kind in "iu" and bool(((draw >= 0) & (draw < n)).all())

    if len(draws) != 2 or (
        scheme.yields != "data" and not all(is_sound(np.asarray(d)) for d in draws)
    ):
        wanted = {"rows": f"integers from 0 to {n - 1}", "weights": f"{n} weights"}
        raise ValueError(
            f"{type(scheme).__name__}.draw must return one draw for each replicate in the range: "
            f"{wanted.get(scheme.yields, 'a value for realize')}."
        )


def as_scheme(scheme: Scheme | None) -> Scheme:
    if not isinstance(scheme, Scheme | None):
        raise TypeError(f"scheme must be a value such as rk.schemes.Ordinary(); got {scheme!r}.")
    return Ordinary() if scheme is None else scheme


def make_plan(design: Design, scheme: Scheme | None, seed: Seed, R: int) -> Plan:
    scheme = as_scheme(scheme)
    if not isinstance(seed, RSeed):
        plan = Plan(design, scheme, seed, Stream.from_seed(seed))
        if plan.traits.R not in (None, R):
            raise ValueError(
                f"The {scheme.describe()} has {plan.traits.R:,} replicates, not {R:,}. "
                f"Leave R out of boot, or pass R={plan.traits.R}."
            )
        return plan
    if scheme != Ordinary() or design.clusters is not None:
        raise ValueError(
            "RSeed serves ordinary resampling of rows only, with or without strata. "
            "Use an integer seed for clusters, counts and other schemes."
        )
    return Plan(design, ROrdinary(seed, R), seed, Stream.from_seed(seed.seed).child("R"))


def as_seed(rng: Any) -> Seed:
    """The seed that repeats a run. A generator is advanced, as by any other draw from it."""
    if isinstance(rng, RSeed):
        return rng
    if rng is None:
        return secrets.randbits(53)
    if isinstance(rng, np.random.Generator):
        return int(rng.bit_generator.random_raw()) % 2**63
    if isinstance(rng, np.random.SeedSequence):
        return int(rng.generate_state(1, np.uint64)[0]) % 2**63
    if not isinstance(rng, Integral) or isinstance(rng, bool):
        raise TypeError(
            "rng must be an integer, a numpy SeedSequence or Generator, rk.RSeed(n) or None; "
            f"got {rng!r}."
        )
    if int(rng) < 0:
        raise ValueError(f"rng must be an integer of 0 or more; got {rng}.")
    return int(rng)
