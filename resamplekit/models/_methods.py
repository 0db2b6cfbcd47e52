"""Which way of resampling suits which model, and what to say about it."""

from typing import Any

import numpy as np

from resamplekit.errors import Note
from resamplekit.models._covariance import cov_type
from resamplekit.models._refitting.responses import SAMPLERS, Residuals, Simulated, Wild
from resamplekit.models._spec import Columns, Spec
from resamplekit.models._statistics import CLUSTER
from resamplekit.schemes import Ordinary, Scheme

METHODS = ("cases", "residuals", "wild", "parametric")
_MOST_SHRINKAGE = 0.1
_MOST_OWN_COLUMNS = 5  # With these, nine refits in ten lose rank.
_MODELS = {
    "Logit": "logistic regression",
    "Probit": "probit regression",
    "Poisson": "Poisson regression",
    "OLS": "linear model by ordinary least squares",
    "WLS": "linear model by weighted least squares",
    "RLM": "robust linear model with the {norm} norm",
    "QuantReg": "quantile regression at the {q:g} quantile",
}
_WORDS = {
    "Binomial": "binomial",
    "Gamma": "gamma",
    "InverseGaussian": "inverse Gaussian",
    "NegativeBinomial": "negative binomial",
    "CLogLog": "complementary log-log",
    "InversePower": "inverse",
    "InverseSquared": "inverse-square",
}


def check_method(method: str, spec: Spec, columns: Columns, fit: Any) -> None:
    clustered, linear = CLUSTER in columns, spec.family is None
    valid = {
        "cases": True,
        "residuals": linear and not clustered,
        "wild": linear and spec.batched,
        "parametric": spec.batched and not clustered and _can_simulate(spec, columns, fit),
    }
    if not valid[method]:
        names = ", ".join(repr(name) for name in METHODS if valid[name])
        raise ValueError(
            f"method={method!r} is not valid for this {spec.name} fit{' with clusters' * clustered}. "
            f"Use {names}. Residuals need a linear model and independent rows; the wild bootstrap "
            "needs least squares; simulation needs independent rows and a full distribution."
        )
    if method != "cases" and not spec.problem(columns).prior.all():
        raise ValueError('Some rows have a weight of zero. Drop them, or use method="cases".')


def check_draws(spec: Spec, columns: Columns, scheme: Any, statistic: Any) -> None:
    """Refuse resampling of cases that cannot give refits."""
    if scheme is not None and scheme.scheme.yields == "weights":
        if statistic is not None or not spec.batched:
            raise ValueError(
                "A scheme of weights serves the coefficients of least squares and GLM fits only. "
                "Drop it or, instead of statistic=, use result.map."
            )
    elif CLUSTER in columns:
        clusters = columns[CLUSTER]
        owners = {int(ids[0]) for x in columns["exog"].T if np.ptp(ids := clusters[x != 0]) == 0}
        if len(owners) >= min(_MOST_OWN_COLUMNS, max(2, clusters.max())):
            raise ValueError(
                f"{len(owners)} clusters have a coefficient of their own, which is lost whenever the "
                'cluster is not drawn, so nearly every refit would fail. Use method="wild", or '
                "subtract the clusters' means from the data first."
            )


def survey_weights(columns: Columns) -> Any:
    """The fit's weights, or None."""
    given = [columns[key] for key in ("weights", "freq_weights", "var_weights") if key in columns]
    return np.prod(given, axis=0) if given else None


def _distribution(spec: Spec) -> str:
    return "Gaussian" if spec.family is None else type(spec.family).__name__


def _can_simulate(spec: Spec, columns: Columns, fit: Any) -> bool:
    """Quasi-likelihood fits, and fractional responses, have no distribution to draw from."""
    name, prior = _distribution(spec), spec.problem(columns).prior
    if name not in ("Binomial", "Poisson", "NegativeBinomial"):
        return name in SAMPLERS
    counts = np.array([prior * columns["endog"], prior * (name == "Binomial")])
    return fit.scale == 1 and np.allclose(counts, np.rint(counts), 0, 1e-6)


def response_scheme(method: str, spec: Spec, columns: Columns, fit: Any, weights: str) -> Scheme:
    problem = spec.problem(columns)
    results = spec.refit(columns)
    eta = problem.x @ results.params + problem.offset
    if method == "wild":
        return Wild(eta, weights)
    if method == "parametric":
        mu = eta if spec.family is None else spec.family.link.inverse(eta)
        scale = float(getattr(fit, "scale", results.scale))
        return Simulated(mu, _distribution(spec), spec.family, problem.prior, scale)
    spread = 1 / np.sqrt(problem.prior)
    pool = (problem.y - eta) / spread
    # Robust and quantile fits centre their residuals in their own sense already.
    return Residuals(eta, pool - pool.mean() * spec.batched, spread)


def doubts(method: str, spec: Spec, columns: Columns, fit: Any, scheme: Any) -> list[Note]:
    kind, (n, p), texts = cov_type(fit), columns["exog"].shape, []
    if (
        kind.startswith("HAC")
        and CLUSTER not in columns
        and (scheme is None or scheme.scheme == Ordinary())
    ):
        texts.append(
            "The fit allows for serial correlation, but this bootstrap treats rows as independent. "
            'Use method="cases" with a block scheme, or clusters=.'
        )
    if kind.startswith("HC") and method in ("residuals", "parametric"):
        texts.append(
            f"The fit has robust standard errors, but the {method} method trusts the model's "
            'variance. Use method="cases" or "wild".'
        )
    if scheme is not None and scheme.stated.survey:  # Its weights count nothing that was observed.
        return []
    if "freq_weights" in columns and method != "parametric":
        texts.append(
            "Each row was resampled as one unit, with its frequency weight. If the weights count "
            'independent observations, repeat the rows instead, or use method="parametric".'
        )
    if method == "cases" and _counts_trials(spec, columns, fit):
        texts.append(
            "Each row counts successes in several trials, but rows were drawn and not trials. If the "
            'trials are independent, use method="parametric", or give each trial a row. If rows are '
            "the sampled units, say so with clusters= and an id for each."
        )
    if method in ("residuals", "wild") and p / n > _MOST_SHRINKAGE:
        texts.append(
            f"With {p} coefficients for {n} rows, residuals understate the variance by about "
            f"{p / n:.0%}. Prefer a studentized interval, which allows for that."
        )
    return [Note(text, serious=True) for text in texts]


def _counts_trials(spec: Spec, columns: Columns, fit: Any) -> bool:
    """Clusters, a free scale or robust errors all say that trials are not the units."""
    if spec.name != "GLM" or _distribution(spec) != "Binomial" or CLUSTER in columns:
        return False
    y, weights = columns["endog"], columns.get("var_weights", np.ones(1))
    shares = (y % 1).any() and weights.max() > 1 and np.allclose(weights, np.rint(weights))
    grouped = shares or np.max(columns.get("n_trials", 1)) > 1
    return bool(grouped and fit.scale == 1 and cov_type(fit) == "NONROBUST")


def model_sentence(spec: Spec) -> str:
    """For the methods text."""
    if spec.name == "GLM":
        family = spec.settings["family"]
        kind, link = type(family).__name__, type(family.link).__name__
        model = f"{_WORDS.get(kind, kind)} GLM with {_WORDS.get(link, link.lower())} link"
    else:
        norm, q = type(spec.settings.get("M")).__name__, spec.options.get("q")
        model = _MODELS[spec.name].format(norm=norm, q=q)
    return f"Each replicate refitted the {model}."
