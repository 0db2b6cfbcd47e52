"""How a study was run: what its table and its methods text say of it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from resamplekit._version import __version__
from resamplekit.ci import Naming
from resamplekit.result import Run
from resamplekit.study.simulation.trials import Trials


@dataclass(frozen=True)
class Account:
    has_scenarios: bool  # Whether they have names.
    sizes: tuple[int, ...]
    methods: tuple[str, ...]
    namings: tuple[Naming | None, ...]  # None for a user's own method.
    levels: tuple[float, ...]
    trials: int
    scheme: str  # Such as "ordinary bootstrap", or "" if it depends on the data.
    citation: str  # The scheme's.
    has_strata: bool
    has_clusters: bool
    first_rows: str  # Those of the first data set, unless it is one sample of n rows.
    cautions: Mapping[str, int]  # By method, the trials whose interval came with a warning.
    version: str = __version__

    @classmethod
    def of(cls, trials: Trials, pilots: Sequence[Run], cautions: Mapping[str, int]) -> "Account":
        plan = pilots[0].need_plan("A study")
        options = trials.boot_options
        is_fixed = not callable(options.get("scheme"))
        is_plain = plan.describe_rows() == f"{trials.sizes[0]:,} rows"
        return cls(
            has_scenarios=bool(trials.scenarios[0].label),
            sizes=trials.sizes,
            methods=tuple(each.name for each in trials.methods),
            namings=tuple(each.method.naming if each.method else None for each in trials.methods),
            levels=tuple(float(request.level) for request in trials.requests),
            trials=trials.count,
            scheme=plan.scheme.describe() if is_fixed else "",
            citation=plan.traits.citation if is_fixed else "",
            has_strata=options.get("strata") is not None,
            has_clusters=options.get("clusters") is not None,
            cautions=cautions,
            first_rows="" if is_plain else plan.describe_rows(),
        )
