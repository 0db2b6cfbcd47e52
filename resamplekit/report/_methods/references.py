"""The full reference for each short citation in a methods text or a note."""

import re
from collections.abc import Iterator

REFERENCES = {
    "Benjamini and Hochberg 1995": (
        "Benjamini, Y. and Hochberg, Y. (1995). Controlling the false discovery rate: a practical"
        " and powerful approach to multiple testing. Journal of the Royal Statistical Society, "
        "Series B, 57, 289-300."
    ),
    "Brown, Cai and DasGupta 2001": (
        "Brown, L. D., Cai, T. T. and DasGupta, A. (2001). Interval estimation for a binomial "
        "proportion (with discussion). Statistical Science, 16, 101-133."
    ),
    "Cameron, Gelbach and Miller 2008": (
        "Cameron, A. C., Gelbach, J. B. and Miller, D. L. (2008). Bootstrap-based improvements "
        "for inference with clustered errors. Review of Economics and Statistics, 90, 414-427."
    ),
    "Chen and Shao 1999": (
        "Chen, M.-H. and Shao, Q.-M. (1999). Monte Carlo estimation of Bayesian credible and HPD "
        "intervals. Journal of Computational and Graphical Statistics, 8, 69-92."
    ),
    "Chung and Romano 2013": (
        "Chung, E. and Romano, J. P. (2013). Exact and asymptotically robust permutation tests. "
        "Annals of Statistics, 41, 484-507."
    ),
    "Conover 1999": (
        "Conover, W. J. (1999). Practical Nonparametric Statistics, third edition. Wiley."
    ),
    "Davison and Hinkley 1997": (
        "Davison, A. C. and Hinkley, D. V. (1997). Bootstrap Methods and Their Application. "
        "Cambridge University Press."
    ),
    "DeLong, DeLong and Clarke-Pearson 1988": (
        "DeLong, E. R., DeLong, D. M. and Clarke-Pearson, D. L. (1988). Comparing the areas under"
        " two or more correlated receiver operating characteristic curves: a nonparametric "
        "approach. Biometrics, 44, 837-845."
    ),
    "DiCiccio and Efron 1992": (
        "DiCiccio, T. J. and Efron, B. (1992). More accurate confidence intervals in exponential "
        "families. Biometrika, 79, 231-245."
    ),
    "Efron 1981": (
        "Efron, B. (1981). Nonparametric standard errors and confidence intervals (with "
        "discussion). Canadian Journal of Statistics, 9, 139-172."
    ),
    "Efron 1983": (
        "Efron, B. (1983). Estimating the error rate of a prediction rule: improvement on "
        "cross-validation. Journal of the American Statistical Association, 78, 316-331."
    ),
    "Efron 1987": (
        "Efron, B. (1987). Better bootstrap confidence intervals. Journal of the American "
        "Statistical Association, 82, 171-185."
    ),
    "Efron and Tibshirani 1993": (
        "Efron, B. and Tibshirani, R. J. (1993). An Introduction to the Bootstrap. Chapman and "
        "Hall."
    ),
    "Efron and Tibshirani 1997": (
        "Efron, B. and Tibshirani, R. (1997). Improvements on cross-validation: the .632+ "
        "bootstrap method. Journal of the American Statistical Association, 92, 548-560."
    ),
    "Fay and Train 1995": (
        "Fay, R. E. and Train, G. F. (1995). Aspects of survey and model-based postcensal "
        "estimation of income and poverty characteristics for states and counties. In Proceedings"
        " of the Section on Government Statistics, 154-159. American Statistical Association."
    ),
    "Gneiting and Raftery 2007": (
        "Gneiting, T. and Raftery, A. E. (2007). Strictly proper scoring rules, prediction, and "
        "estimation. Journal of the American Statistical Association, 102, 359-378."
    ),
    "Hall 1992": "Hall, P. (1992). The Bootstrap and Edgeworth Expansion. Springer.",
    "Hanley and MacGibbon 2006": (
        "Hanley, J. A. and MacGibbon, B. (2006). Creating non-parametric bootstrap samples using "
        "Poisson frequencies. Computer Methods and Programs in Biomedicine, 83, 57-62."
    ),
    "Holm 1979": (
        "Holm, S. (1979). A simple sequentially rejective multiple test procedure. Scandinavian "
        "Journal of Statistics, 6, 65-70."
    ),
    "Judkins 1990": (
        "Judkins, D. R. (1990). Fay's method for variance estimation. Journal of Official "
        "Statistics, 6, 223-239."
    ),
    "Kilian 1998": (
        "Kilian, L. (1998). Small-sample confidence intervals for impulse response functions. Review of "
        "Economics and Statistics, 80, 218-230."
    ),
    "Künsch 1989": (
        "Künsch, H. R. (1989). The jackknife and the bootstrap for general stationary "
        "observations. Annals of Statistics, 17, 1217-1241."
    ),
    "Liu 1988": (
        "Liu, R. Y. (1988). Bootstrap procedures under some non-i.i.d. models. Annals of "
        "Statistics, 16, 1696-1708."
    ),
    "Loh 1987": (
        "Loh, W.-Y. (1987). Calibrating confidence coefficients. Journal of the American "
        "Statistical Association, 82, 155-162."
    ),
    "Lumley 2010": "Lumley, T. (2010). Complex Surveys: A Guide to Analysis Using R. Wiley.",
    "MacKinnon and Webb 2018": (
        "MacKinnon, J. G. and Webb, M. D. (2018). The wild bootstrap for few (treated) clusters. "
        "Econometrics Journal, 21, 114-135."
    ),
    "Mogstad et al. 2024": (
        "Mogstad, M., Romano, J. P., Shaikh, A. M. and Wilhelm, D. (2024). Inference for ranks "
        "with applications to mobility across neighbourhoods and academic achievement across "
        "countries. Review of Economic Studies, 91, 476-518."
    ),
    "Morris, White and Crowther 2019": (
        "Morris, T. P., White, I. R. and Crowther, M. J. (2019). Using simulation studies to evaluate "
        "statistical methods. Statistics in Medicine, 38, 2074-2102."
    ),
    "Newcombe 2006": (
        "Newcombe, R. G. (2006). Confidence intervals for an effect size measure based on the "
        "Mann-Whitney statistic. Part 2: asymptotic methods and evaluation. Statistics in "
        "Medicine, 25, 559-573."
    ),
    "Owen 2007": (
        "Owen, A. B. (2007). The pigeonhole bootstrap. Annals of Applied Statistics, 1, 386-411."
    ),
    "Pascual, Romo and Ruiz 2004": (
        "Pascual, L., Romo, J. and Ruiz, E. (2004). Bootstrap predictive inference for ARIMA processes. "
        "Journal of Time Series Analysis, 25, 449-465."
    ),
    "Phipson and Smyth 2010": (
        "Phipson, B. and Smyth, G. K. (2010). Permutation p-values should never be zero: "
        "calculating exact p-values when permutations are randomly drawn. Statistical "
        "Applications in Genetics and Molecular Biology, 9."
    ),
    "Politis and Romano 1992": (
        "Politis, D. N. and Romano, J. P. (1992). A circular block-resampling procedure for "
        "stationary data. In LePage, R. and Billard, L. (eds), Exploring the Limits of Bootstrap,"
        " 263-270. Wiley."
    ),
    "Politis and Romano 1994a": (
        "Politis, D. N. and Romano, J. P. (1994a). Large sample confidence regions based on "
        "subsamples under minimal assumptions. Annals of Statistics, 22, 2031-2050."
    ),
    "Politis and Romano 1994b": (
        "Politis, D. N. and Romano, J. P. (1994b). The stationary bootstrap. Journal of the "
        "American Statistical Association, 89, 1303-1313."
    ),
    "Rao, Wu and Yue 1992": (
        "Rao, J. N. K., Wu, C. F. J. and Yue, K. (1992). Some recent work on resampling methods "
        "for complex surveys. Survey Methodology, 18, 209-217."
    ),
    "Roodman et al. 2019": (
        "Roodman, D., Nielsen, M. Ø., MacKinnon, J. G. and Webb, M. D. (2019). Fast and wild: "
        "bootstrap inference in Stata using boottest. Stata Journal, 19, 4-60."
    ),
    "Rubin 1981": (
        "Rubin, D. B. (1981). The Bayesian bootstrap. Annals of Statistics, 9, 130-134."
    ),
    "Snowden, Rose and Mortimer 2011": (
        "Snowden, J. M., Rose, S. and Mortimer, K. M. (2011). Implementation of G-computation on a "
        "simulated data set: demonstration of a causal inference technique. American Journal of "
        "Epidemiology, 173, 731-738."
    ),
    "Stoffer and Wall 1991": (
        "Stoffer, D. S. and Wall, K. D. (1991). Bootstrapping state-space models: Gaussian maximum "
        "likelihood estimation and the Kalman filter. Journal of the American Statistical Association, "
        "86, 1024-1033."
    ),
    "von Hippel and Bartlett 2021": (
        "von Hippel, P. T. and Bartlett, J. W. (2021). Maximum likelihood multiple imputation: faster "
        "imputations and consistent standard errors without posterior draws. Statistical Science, 36, "
        "400-420."
    ),
    "Webb 2023": (
        "Webb, M. D. (2023). Reworking wild bootstrap-based inference for clustered errors. "
        "Canadian Journal of Economics, 56, 839-858."
    ),
    "Westfall and Young 1993": (
        "Westfall, P. H. and Young, S. S. (1993). Resampling-Based Multiple Testing: Examples and"
        " Methods for p-Value Adjustment. Wiley."
    ),
}

_NAME = r"(?:Van |von )?[A-Z][^\W\d]+(?:-[A-Z][^\W\d]+)?"
_YEAR = r"(?:19|20)\d\d[a-z]?\b"
# The whole list of authors is taken, so "DiCiccio and Efron 1992" never cites Efron alone.
_CITATION = re.compile(
    rf"\b(?P<authors>(?:{_NAME}, )*{_NAME} and {_NAME}|{_NAME}(?: et al\.)?)(?:['’]s)?,? \(?"
    rf"(?P<years>{_YEAR}(?:[,;] {_YEAR})*)"
)


def references_in(text: str) -> list[str]:
    """The sorted full references of the works that `text` cites. Unknown works are left out."""
    cited = {REFERENCES[key] for key in citations_in(text) if key in REFERENCES}
    return sorted(cited, key=str.casefold)


def citations_in(text: str) -> Iterator[str]:
    """Each citation, known or not, in the form of the table's keys."""
    for match in _CITATION.finditer(" ".join(text.split())):
        for year in re.findall(_YEAR, match["years"]):
            key = f"{match['authors']} {year}"
            # A sentence's "However," looks like a first author.
            without_first = key.partition(", ")[2]
            if key not in REFERENCES and without_first in REFERENCES:
                key = without_first
            yield key
