"""The sentence on who was resampled, and how."""

from resamplekit.ci import Context
from resamplekit.report._methods.writer import cited
from resamplekit.result import Wording
from resamplekit.schemes import Ordinary, Plan


def on_resamples(context: Context) -> str:
    plan = context.plan
    if plan is None:
        return f"We used {context.R:,} supplied replicates."
    who = _units(plan, context.wording)
    within = _strata(plan, context.wording)
    scheme = cited(plan.scheme.describe(), plan.traits.citation)
    if plan.scheme.describe() == Ordinary().describe():
        return f"We drew {context.R:,} bootstrap resamples of the {who}{within}."
    if plan.traits.R:
        return f"We used the {context.R:,} replicates of the {scheme}, for the {who}{within}."
    if plan.scheme.yields == "data":
        return f"We simulated {context.R:,} resamples of the {who}{within}, by the {scheme}."
    return f"We drew {context.R:,} resamples of the {who}{within}, by the {scheme}."


def on_data(context: Context) -> str:
    """For methods that use no resamples; "" if nothing is known of the data."""
    plan = context.plan
    if plan is None:
        return ""
    strata = f", in {plan.strata_count:,} strata" if plan.strata_count else ""
    return f"The data were {_units(plan, context.wording)}{strata}."


def _units(plan: Plan, wording: Wording) -> str:
    """Such as "2,959 users (12,000 visits)"."""
    rows = plan.describe_size(wording.unit or "observations")
    if not plan.cluster_count:
        return rows
    clusters = wording.clusters
    if not clusters:
        clusters = (
            f"clusters defined by {wording.cluster_column}"
            if wording.cluster_column
            else "clusters"
        )
    return f"{plan.cluster_count} {clusters} ({rows})"


def _strata(plan: Plan, wording: Wording) -> str:
    count = plan.strata_count
    if not count:
        return ""
    if not wording.strata_column:
        return f", within {count:,} strata"
    if count == 2:
        return f", within {wording.strata_column}"
    return f", within the {count:,} strata of {wording.strata_column}"
