"""What a statistic's outputs are called, if it is ours or a well-known library's."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from resamplekit._types import Statistic
from resamplekit.result.wording.title import Title
from resamplekit.statistic import Contrast, Wrapper, name_of, protocol_attribute, unwrap
from resamplekit.text import listed

_LIBRARIES = {"resamplekit", "numpy", "scipy", "sklearn", "pandas", "statistics"}
# Each line has the functions' names, and their noun, with any shorter heading after a bar.
_OF_COLUMNS = {
    "mean nanmean average fmean": "mean",
    "median nanmedian": "median",
    "std nanstd stdev tstd": "standard deviation|SD",
    "var nanvar variance tvar": "variance",
    "total sum nansum": "total",
    "min amin nanmin": "minimum",
    "max amax nanmax": "maximum",
    "ptp": "range",
    "iqr": "interquartile range|IQR",
    "gmean": "geometric mean",
    "hmean": "harmonic mean",
    "skew": "skewness",
    "kurtosis": "kurtosis",
    "variation": "coefficient of variation",
    "trimmed_mean trim_mean": "trimmed mean",
    "quantile nanquantile percentile nanpercentile": "percentile",
    "correlation": "correlation",
    "spearman": "rank correlation",
}
_OTHERS = {
    "ratio": "ratio of means",
    "cliffs_delta": "Cliff's delta",
    "hedges_g": "standardized mean difference (Hedges' g)|Hedges' g",
    "survival": "survival probability",
    "median_survival": "median survival time",
    "rmst": "restricted mean survival time",
    "cumulative_incidence": "cumulative incidence",
    "accuracy accuracy_score": "accuracy",
    "balanced_accuracy balanced_accuracy_score": "balanced accuracy",
    "average_precision average_precision_score": "average precision",
    "brier brier_score_loss": "Brier score",
    "calibration_curve": "observed proportion of events|observed proportion",
    "calibration_intercept": "calibration intercept",
    "calibration_slope": "calibration slope",
    "cohen_kappa cohen_kappa_score": "Cohen's kappa",
    "concordance": "concordance index",
    "confusion_matrix": "entry of the confusion matrix|confusion matrix",
    "ece": "expected calibration error",
    "f1 f1_score": "F1 score",
    "fbeta fbeta_score": "F-beta score",
    "log_loss": "log loss",
    "mae mean_absolute_error": "mean absolute error",
    "mcc matthews_corrcoef": "Matthews correlation",
    "mse mean_squared_error": "mean squared error",
    "rmse root_mean_squared_error": "root mean squared error",
    "net_benefit": "net benefit",
    "npv": "negative predictive value",
    "partial_auc": "partial area under the ROC curve|partial AUC",
    "precision precision_score precision_at": "precision",
    "r2 r2_score": "coefficient of determination|R-squared",
    "recall recall_score": "recall",
    "roc_auc roc_auc_score": "area under the ROC curve|AUC",
    "specificity": "specificity",
    "tpr_at": "sensitivity",
    "fpr_at": "false positive rate",
}
_AT_A_THRESHOLD = ("threshold", "sensitivity", "specificity")
_NOUNS = {name: noun for names, noun in (_OF_COLUMNS | _OTHERS).items() for name in names.split()}
_NAMES_COLUMNS = {name for names in _OF_COLUMNS for name in names.split()}
# The words before one of several outputs, and the keyword that says which, if there is just one.
_PLACES = {
    "survival": ("at time", "at"),
    "cumulative_incidence": ("at time", "at"),
    "net_benefit": ("at threshold", "thresholds"),
    "precision_at": ("at recall", "recall"),
    "tpr_at": ("at false positive rate", "fpr"),
    "fpr_at": ("at sensitivity", "tpr"),
    "calibration_curve": ("at predicted risk", ""),
    "confusion_matrix": ("for true and predicted class", ""),
}


@dataclass(frozen=True)
class Words:
    """Those of one statistic."""

    measure: str
    heading: str
    is_users: bool = True
    stem: str = ""  # Its outputs' names may start with this.
    link: str = "for"
    places: Mapping[str, str] = field(default_factory=dict)  # By label, where that will not do.
    measures: Mapping[str, str] = field(default_factory=dict)  # By label, for those with their own.
    is_labelled_in_full: bool = False  # Whether a label's last word is its place.
    contrast: str = ""
    exponential: str = ""

    @classmethod
    def ours(cls, measure: str, heading: str = "", **others: Any) -> "Words":
        return cls(measure, heading or measure, is_users=False, **others)

    def title(self, label: str, is_position: bool = False) -> Title:
        """For the output with this label, which is "" for the only one."""
        title = Title(self.measure, self.heading, self.is_users, link=self.link)
        title = title._replace(contrast=self.contrast, exponential=self.exponential)
        if label in self.measures:
            return title._replace(measure=self.measures[label], heading=self.measures[label])
        if label in self.places:
            return title._replace(place=self.places[label])
        if "" in self.places:
            return title._replace(place=self.places[""])
        if self.is_labelled_in_full:
            return title._replace(place=label.rpartition(" ")[2])
        if is_position:
            counted = ", ".join(str(int(index) + 1) for index in label.split(", "))
            return title._replace(place=f"element {counted}", link="for")
        if self.measure or not label or label.isdigit():
            return title._replace(place=label)
        return from_label(label)._replace(contrast=self.contrast, link=self.link)


def from_label(label: str) -> Title:
    """For a name such as "slope" or "recall[spam]", of which nothing else is known."""
    stem, bracket, rest = label.partition("[")
    if not (stem and bracket and rest.endswith("]")):
        return Title(label, label)
    place = rest[:-1].replace("][", ", ")
    return Title(stem, stem, place=place)


def words_of(statistic: Statistic, kwargs: Mapping[str, Any], columns: tuple[str, ...]) -> Words:
    """`columns` are the names of its arguments, if they have any."""
    function, keywords = unwrap(statistic)
    keywords = {**keywords, **kwargs}
    stem = name_of(statistic)
    if isinstance(function, Wrapper):
        contrast = protocol_attribute(function, "contrast")
        if not isinstance(contrast, Contrast):
            return replace(words_of(function.statistic, keywords, columns), stem=stem)
        return replace(
            words_of(function.statistic, keywords, ()), stem=stem, contrast=contrast.kind
        )
    if stem in ("at_threshold", "best_threshold") and _library(function) == "resamplekit":
        return Words.ours("", stem=stem, measures={name: name for name in _AT_A_THRESHOLD})
    if _library(function) not in _LIBRARIES or stem not in _NOUNS:
        return unknown(stem)
    measure, _, heading = _qualified(stem, keywords).partition("|")
    words = _with_places(Words.ours(measure, heading, stem=stem), keywords)
    return _of_columns(words, columns) if stem in _NAMES_COLUMNS else words


def _library(function: Statistic) -> str:
    return str(getattr(function, "__module__", "")).partition(".")[0]


def unknown(stem: str) -> Words:
    """A function's name is not for a sentence, but a table needs something."""
    heading = "" if stem == "statistic" else stem.replace("_", " ").strip()
    return Words("", heading, is_users=False, stem=stem)


def _qualified(name: str, keywords: Mapping[str, Any]) -> str:
    noun = _NOUNS[name]
    trimmed = keywords.get("proportion", keywords.get("proportiontocut"))
    if name == "rmst" and "tau" in keywords:
        return f"{noun} up to time {keywords['tau']}"
    if name == "cumulative_incidence" and "cause" in keywords:
        return f"{noun} of cause {keywords['cause']}|{noun}"
    if noun == "trimmed mean" and isinstance(trimmed, float):
        return f"{100 * trimmed:g}% {noun}"
    if noun == "Cohen's kappa" and keywords.get("weights") is not None:
        kind = keywords["weights"]
        return (
            f"kappa with {kind} weights|weighted kappa"
            if isinstance(kind, str)
            else "weighted kappa"
        )
    if noun == "F-beta score" and "beta" in keywords:
        noun = f"F{keywords['beta']} score"
    if keywords.get("max_fpr") is not None:
        return _NOUNS["partial_auc"]
    if keywords.get("average") in ("macro", "micro", "weighted"):
        return "|".join(f"{keywords['average']}-averaged {each}" for each in noun.split("|"))
    return noun


def _with_places(words: Words, keywords: Mapping[str, Any]) -> Words:
    if words.measure == "percentile" and "q" in keywords:
        return replace(words, measures=_percentiles(words.stem, keywords["q"]))
    if words.stem in _NAMES_COLUMNS:
        return replace(words, link="of")
    link, keyword = _PLACES.get(words.stem, ("for class", ""))
    if keyword in keywords and np.ndim(keywords[keyword]) == 0:
        return replace(words, link=link, places={"": str(keywords[keyword])})
    if keyword in ("fpr", "tpr"):  # Their labels end in the number.
        return replace(words, link=link, is_labelled_in_full=True)
    return replace(words, link=link)


def _percentiles(name: str, q: Any) -> dict[str, str]:
    """By each label that one may have: ours, a position, or none."""
    scale = 1 if "percentile" in name else 100
    measures: dict[str, str] = {}
    for j, value in enumerate(np.ravel(q).astype(float).tolist()):
        number = f"{scale * value:.6g}"
        is_teen = number[-2:-1] == "1"
        ending = (
            "th"
            if is_teen or "." in number
            else {"1": "st", "2": "nd", "3": "rd"}.get(number[-1], "th")
        )
        labels = (f"{number}%", str(j)) if np.ndim(q) else ("",)
        measures |= dict.fromkeys(labels, f"{number}{ending} percentile")
    return measures


def _of_columns(words: Words, columns: tuple[str, ...]) -> Words:
    count = 2 if words.stem in ("correlation", "spearman") else 1
    if len(columns) != count:
        return words
    ending = f" of {listed(columns)}"
    return replace(
        words,
        measure=words.measure + ending,
        heading=words.heading + ending,
        measures={label: measure + ending for label, measure in words.measures.items()},
    )
