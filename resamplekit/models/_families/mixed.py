"""Linear mixed models: statsmodels' MixedLM."""

from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple, Self

import numpy as np

from resamplekit._types import Array
from resamplekit.models._families.mixed_likelihood import Likelihood, Solution
from resamplekit.models._refitting.columns import GROUP, Columns, drawn_groups, encode, read_columns
from resamplekit.models._refitting.family import (
    Family,
    Options,
    check_same,
    coefficient_names,
    must_exist,
    refuse,
    refuse_observations,
    register,
)
from resamplekit.models._refitting.labels import Labels
from resamplekit.models._refitting.observations import FromDistribution, NewObservations
from resamplekit.recorder import recording

_RIDGE = 1e-9  # statsmodels inverts the relative covariance, and mishandles one below 1e-10.
_SAME_DEVIANCE = 0.02


class _Component(NamedTuple):
    """A variance component: independent random effects that share one variance."""

    name: str
    width: int  # The most effects that any group has.
    effects: tuple[list[str], ...]  # Their names, for each group by its code.


@register("MixedLM")
@dataclass(frozen=True, eq=False, kw_only=True)
class Mixed(Family):
    """The column "z" holds the random effects' design, then each component's, padded with zeros."""

    reml: bool
    n_fixed: int
    effects: tuple[str, ...]  # The random effects whose covariance is free.
    components: tuple[_Component, ...]

    has_errors = False
    simulates_groups = True
    trims_frame = True
    boundary = "a variance of zero or a singular covariance of the random effects"

    @classmethod
    def read(cls, fit: Any) -> tuple[Self, Columns]:
        model = fit.model
        if any(each is not None for each in (fit.freepat, fit.cov_pen, model.fe_pen)):
            refuse(
                "The fit, or a later one of the same model, is penalized or has fixed parameters, "
                "which refits cannot repeat."
            )
        columns = read_columns(model)
        columns[GROUP], group_labels = encode(model.groups)
        if len(group_labels) == 1:
            refuse(
                "The fit has one group, as for crossed effects; boot_model needs independent groups."
            )
        columns["z"] = _random_design(model)
        fixed = coefficient_names(model)
        effect_names = (model.data.exog_re_names or ())[: model.k_re]
        effects = tuple(str(name).removesuffix(" Var") for name in effect_names)
        components = _read_components(model, group_labels)
        names = (*fixed, *_variance_names(effects, components))
        if len(set(names)) < len(names):
            raise ValueError(
                f"The parameters {names} need distinct names. Rename the random effect."
            )
        likelihood = "restricted maximum likelihood" if fit.reml else "maximum likelihood"
        family = cls(
            names=names,
            description=f"linear mixed model by {likelihood}",
            methods=("cases", "parametric"),
            levels={GROUP: group_labels},
            lost_variables=_groups_by_name(model, effects),
            reml=bool(fit.reml),
            n_fixed=len(fixed),
            effects=effects,
            components=components,
        )
        family._check_maximum(fit, columns)
        return family, columns

    def estimates(self, columns: Columns) -> Array | None:
        found = self._solve(columns)
        if found is None:
            return None
        covariance, variances = self._relative(found)
        relative = np.concatenate([covariance[np.tril_indices(len(covariance))], variances, [1]])
        return np.append(found.fixed, found.scale * relative)

    def fit(self, columns: Columns, labels: Labels, options: Options) -> Any:
        """statsmodels' results at our maximum: its optimizers often stop short near a boundary."""
        from statsmodels.regression.mixed_linear_model import MixedLMParams

        found = self._solve(columns)
        if found is None:
            return None
        covariance, variances = self._relative(found)
        start = MixedLMParams(len(found.fixed), len(covariance), len(variances))
        start.fe_params = found.fixed
        start.vcomp = variances + _RIDGE
        start.cov_re = covariance + _RIDGE * np.eye(len(covariance))
        return self._model(columns, labels).fit(start, self.reml, method="bfgs", gtol=np.inf)

    def on_boundary(self, estimates: Array) -> bool:
        covariance, variances = self._unpacked(estimates)
        spread = np.sqrt(np.diag(covariance))
        if not (spread.all() and variances.all()):
            return True
        return bool(np.linalg.det(covariance / np.outer(spread, spread)) < 1e-8)

    @property
    def mean_range(self) -> tuple[float, float]:
        """The random effects average to zero, so the fixed part is the mean over groups."""
        return -np.inf, np.inf

    def simulate(self, columns: Columns, estimates: Array, rng: np.random.Generator) -> Array:
        groups = columns[GROUP]
        factor = self._factor(*self._unpacked(estimates))
        effects = rng.standard_normal((groups.max() + 1, len(factor))) @ factor.T
        fixed_part = columns["exog"] @ estimates[: self.n_fixed]
        random_part = (columns["z"] * effects[groups]).sum(axis=1)
        return rng.normal(fixed_part + random_part, np.sqrt(estimates[-1]))

    def new_observations(
        self, fit: Any, columns: Columns, new: Columns, method: str
    ) -> NewObservations:
        """Each comes from a new group of its own."""
        z = columns["z"]
        k = len(self.effects)
        of_components = np.split(np.square(z), self._component_starts, axis=1)[1:]
        sizes = np.column_stack([z[:, :k], *(each.sum(axis=1) for each in of_components)])
        if np.ptp(sizes, axis=0).any():
            refuse_observations(
                "The mixed model has random slopes, and predictions take only random intercepts."
            )
        size = len(new["exog"])
        rows = new | {"z": np.tile(z[0], (size, 1)), GROUP: np.arange(size)}
        remark = "Each new observation was drawn for a new group, from the distribution that a refit gave."
        return FromDistribution(simulate=partial(self.simulate, rows), size=size, remark=remark)

    # Our own likelihood.

    def _likelihood(self, columns: Columns) -> Likelihood:
        k = len(self.effects)
        n_free = k * (k + 1) // 2
        pattern = self._block_diagonal(
            np.zeros((k, k)), n_free + 1 + np.arange(len(self.components))
        )
        pattern[np.tril_indices(k)] = np.arange(1, n_free + 1)
        return Likelihood(
            columns["endog"],
            columns["exog"],
            columns["z"],
            drawn_groups(columns),
            pattern.astype(np.int64),
            self.reml,
        )

    def _solve(self, columns: Columns) -> Solution | None:
        with recording(), np.errstate(all="ignore"):
            try:
                return self._likelihood(columns).maximum()
            except np.linalg.LinAlgError:
                return None

    def _check_maximum(self, fit: Any, columns: Columns) -> None:
        best = must_exist(self._solve(columns))
        k = len(self.effects)
        factor = self._factor(np.reshape(np.asarray(fit.cov_re), (k, k)), np.asarray(fit.vcomp))
        own = self._likelihood(columns).at(factor / np.sqrt(fit.scale))
        if not abs(own.deviance - best.deviance) <= _SAME_DEVIANCE:
            refuse(
                "The fit is not at the maximum that refits find: the log-likelihoods differ by "
                f'{(own.deviance - best.deviance) / 2:.2g}. Fit it again, with method="powell" or "nm".'
            )
        errors = np.sqrt(fit.scale) * np.linalg.norm(np.linalg.pinv(columns["exog"]), axis=1)
        check_same(own.fixed, fit.fe_params, errors)

    # The covariance of the random effects, in its several forms.

    @property
    def _component_starts(self) -> Array:
        """Each component's first column in "z"."""
        return np.cumsum([len(self.effects), *(each.width for each in self.components)])[:-1]

    def _block_diagonal(self, corner: Array, by_component: Array) -> Array:
        k = len(corner)
        widths = np.array([each.width for each in self.components], int)
        matrix = np.diag(np.append(np.zeros(k), np.repeat(by_component, widths)))
        matrix[:k, :k] = corner
        return matrix

    def _factor(self, covariance: Array, variances: Array) -> Array:
        """A square root of the covariance of all random effects, which may be singular."""
        values, vectors = np.linalg.eigh(covariance)
        return self._block_diagonal(vectors * np.sqrt(np.maximum(values, 0)), np.sqrt(variances))

    def _relative(self, found: Solution) -> tuple[Array, Array]:
        """The free covariance and the components' variances, over the residual variance."""
        k = len(self.effects)
        whole = found.factor @ found.factor.T
        return whole[:k, :k], np.diag(whole)[self._component_starts]

    def _unpacked(self, estimates: Array) -> tuple[Array, Array]:
        """The free covariance and the components' variances."""
        k = len(self.effects)
        packed = estimates[self.n_fixed : -1]
        rows, cols = np.tril_indices(k)
        covariance = np.zeros((k, k))
        covariance[rows, cols] = covariance[cols, rows] = packed[: len(rows)]
        return covariance, packed[len(rows) :]

    # statsmodels' model.

    def _model(self, columns: Columns, labels: Labels) -> Any:
        import pandas as pd
        from statsmodels.regression.mixed_linear_model import MixedLM

        groups = self._ordered_groups(columns, labels)
        exog_re = None
        if self.effects:
            exog_re = pd.DataFrame(columns["z"][:, : len(self.effects)], columns=list(self.effects))
        exog_vc = self._component_designs(columns, groups, labels) if self.components else None
        model = MixedLM(*labels.arrays(columns["endog"], columns["exog"]), groups, exog_re, exog_vc)
        if GROUP in labels.levels:  # Only now, since a copy's label need not sort with the others.
            model.groups = labels.groups(columns)
            rows = [model.row_indices[code] for code in model.group_labels]
            model.group_labels = [model.groups[own[0]] for own in rows]
            model.row_indices = dict(zip(model.group_labels, rows, strict=True))
        return model

    def _ordered_groups(self, columns: Columns, labels: Labels) -> Array:
        """A code for each drawn group, in the order of the labels, which is statsmodels' order."""
        copies = drawn_groups(columns)
        if GROUP not in labels.levels:
            return copies
        ranks = np.argsort(np.argsort(labels.levels[GROUP]))[columns[GROUP]]
        return np.unique(ranks * (copies.max() + 1) + copies, return_inverse=True)[1]

    def _component_designs(self, columns: Columns, groups: Array, labels: Labels) -> Any:
        from statsmodels.regression.mixed_linear_model import VCSpec

        rows_by_group = [np.flatnonzero(groups == group) for group in range(groups.max() + 1)]
        all_names = []
        all_designs = []
        for component, start in zip(self.components, self._component_starts, strict=True):
            names = [component.effects[columns[GROUP][rows[0]]] for rows in rows_by_group]
            if GROUP not in labels.levels:
                names = [[str(j) for j in range(len(own))] for own in names]
            pairs = zip(rows_by_group, names, strict=True)
            all_designs.append(
                [columns["z"][rows, start : start + len(own)] for rows, own in pairs]
            )
            all_names.append(names)
        return VCSpec([component.name for component in self.components], all_names, all_designs)


def _random_design(model: Any) -> Array:
    blocks = [_padded(model, designs) for designs in model.exog_vc.mats]
    if model.k_re:
        blocks.insert(0, model.exog_re)
    return np.hstack(blocks, dtype=np.float64)


def _padded(model: Any, designs: list[Any]) -> Array:
    """The groups' designs for one component, in one matrix."""
    from scipy.sparse import issparse

    block = np.zeros((len(model.endog), max(design.shape[1] for design in designs)))
    for label, design in zip(model.group_labels, designs, strict=True):
        dense = design.toarray() if issparse(design) else design
        block[model.row_indices[label], : design.shape[1]] = dense
    return block


def _read_components(model: Any, group_labels: Array) -> tuple[_Component, ...]:
    spec = model.exog_vc
    places = np.argsort(np.argsort(group_labels))  # statsmodels sorts the groups.
    components = []
    for name, names, designs in zip(spec.names, spec.colnames, spec.mats, strict=True):
        effects = []
        for place in places:
            own = list(names[place])
            width = designs[place].shape[1]
            # statsmodels fits a hand-made design even if it has the wrong number of names.
            effects.append(own if len(own) == width else [str(j) for j in range(width)])
        components.append(_Component(name, max(map(len, effects)), tuple(effects)))
    return tuple(components)


def _groups_by_name(model: Any, effects: tuple[str, ...]) -> dict[str, Array]:
    """A formula names its random intercept after the column of groups."""
    if effects and hasattr(model, "formula") and (model.exog_re[:, 0] == 1).all():
        return {effects[0]: np.array(model.groups)}
    return {}


def _variance_names(effects: tuple[str, ...], components: tuple[_Component, ...]) -> list[str]:
    names = []
    for i, effect in enumerate(effects):
        names += [f"{earlier} x {effect} Cov" for earlier in effects[:i]]
        names.append(f"{effect} Var")
    names += [f"{component.name} Var" for component in components]
    return [*names, "Residual Var"]
