"""A design, a scheme and a seed: everything that fixes the resamples."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from resamplekit._types import Array
from resamplekit.errors import Note
from resamplekit.schemes._interface.design import Design, units_of
from resamplekit.schemes._interface.older_attributes import BY_DEFAULT, own_list
from resamplekit.schemes._interface.scheme import Scheme, is_storable
from resamplekit.schemes._interface.traits import Traits
from resamplekit.schemes._planning.remembered import Remembered
from resamplekit.schemes._planning.seeds import Seed
from resamplekit.schemes._planning.user_checks import about_sample_size, check_draws, check_traits
from resamplekit.schemes._random.stream import Stream
from resamplekit.schemes._rows.multinomial import Multinomial
from resamplekit.schemes._rows.ordinary import Ordinary
from resamplekit.schemes._rows.poisson import PoissonOnePass
from resamplekit.schemes._rows.r_stream import ROrdinary, RSeed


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
        own = own_list(self.scheme)
        states_traits = type(self.scheme).traits is not Scheme.traits
        if own is None and self.scheme.posterior and not states_traits:
            return BY_DEFAULT
        return own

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
        if self.one_pass and self.one_pass.clusters:
            return self.one_pass.clusters
        if self.one_pass:
            return self.design.n
        if self.counted:
            return int(self.counted.edges[-1])
        return units_of(self.design).count

    @property
    def has_weights(self) -> bool:
        """Whether `weights` serves."""
        can_draw = not isinstance(self.scheme, Remembered | PoissonOnePass)
        return can_draw and self.scheme.yields != "data"

    def check(self) -> list[Note]:
        """The scheme's notes on the design. A user's scheme also has its first draws checked."""
        stated: Iterable[Note | str] = self.scheme.check(self.design) or ()
        notes = [Note(note, serious=True) if isinstance(note, str) else note for note in stated]
        if is_storable(self.scheme) or isinstance(self.seed, RSeed):
            return notes
        check_traits(self.scheme, self.traits, self.design.n)
        draws = self.draw(range(2))
        check_draws(self.scheme, draws, self.design.n)
        return notes + about_sample_size(self.scheme, self.traits, self.design, draws)

    def locate(self, r: int) -> str:
        return f"{self.step} {r} (seed {self.seed})"

    def describe(self, unit: str = "", clusters: str = "") -> str:
        """Such as "ordinary bootstrap of 113 rows, within 2 strata"."""
        return f"{self.scheme.describe()} of {self.describe_rows(unit, clusters)}"

    def describe_rows(self, unit: str = "", clusters: str = "") -> str:
        """The arguments are the user's words, if any."""
        text = self.describe_size(unit or "rows")
        if self.cluster_count and self.scheme.yields != "rows" and not self.one_pass:
            text += f" in {self.cluster_count} {clusters or 'clusters'}"
        elif self.cluster_count:
            text += f", drawn as {self.cluster_count} whole {clusters or 'clusters'}"
        if self.strata_count:
            text += f", within {self.strata_count:,} strata"
        return text

    def describe_size(self, unit: str) -> str:
        if self.design.sizes:
            sizes = " and ".join(f"{n:,}" for n in self.design.sizes)
            return f"independent samples of {sizes} {unit}"
        if self.counted and unit == "rows":
            return f"{self.size:,} units, counted in {self.design.n:,} rows"
        return f"{self.size if self.counted else self.design.n:,} {unit}"

    @property
    def cluster_count(self) -> str:
        """As text, since it may be approximate; "" without clusters."""
        if self.one_pass:
            return self.one_pass.cluster_count()
        return "" if self.design.clusters is None else f"{self.design.clusters.max() + 1:,}"

    @property
    def strata_count(self) -> int:
        """0 if there is just one, or one for each independent sample."""
        count = 1 if self.design.strata is None else int(self.design.strata.max()) + 1
        return count if count > max(len(self.design.sizes), 1) else 0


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
