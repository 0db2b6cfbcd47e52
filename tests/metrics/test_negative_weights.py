"""Survey replicate weights may be negative. The oracles are the textbook weighted formulas."""

from functools import partial

import numpy as np
import pytest
from sklearn import metrics as sk

import resamplekit as rk
from resamplekit.statistic import protocol_attribute, unwrap
from resamplekit.stats import twin_of
from tests.helpers import close

S, M = rk.stats, rk.metrics
X = np.array([1.0, 3, 10, 14, 2, 7, 5, 9, 4])
Z = np.array([2.0, 2, 11, 12, 1, 9, 4, 8, 6])
P = Z / 13
Y = np.array([0, 0, 1, 1, 0, 1, 0, 1, 1])
TRUE = np.array([0, 0, 0, 1, 1, 1, 0, 1, 2])
PRED = np.array([0, 0, 1, 1, 1, 0, 0, 2, 2])
# The only row of class 2, and the only rows of some cells, weigh less than nothing.
W = np.array([21.0, 17, -1, 3, 17, 9, 3, -0.5, -2])


def average(x):
    return (W * x).sum() / W.sum()


def covariance(x, y):
    return average((x - average(x)) * (y - average(y)))


TABLE = np.zeros((3, 3))
np.add.at(TABLE, (TRUE, PRED), W)
SHARES = TABLE / W.sum()
HITS, ROWS, COLUMNS = np.diag(SHARES), SHARES.sum(axis=1), SHARES.sum(axis=0)
REST = 1 - ROWS - COLUMNS + HITS
SQUARES = np.subtract.outer(range(3), range(3)) ** 2

FORMULAS = [
    (S.mean, (X,), average(X)),
    (S.total, (X,), W @ X),
    (S.ratio, (X, Z), (W @ X) / (W @ Z)),
    (S.var, (X,), covariance(X, X) * 9 / 8),
    (np.std, (X,), np.sqrt(covariance(X, X))),
    (S.correlation, (X, Z), covariance(X, Z) / np.sqrt(covariance(X, X) * covariance(Z, Z))),
    (rk.statistic.from_means(lambda x: x**2, np.sqrt), (X,), np.sqrt(average(X**2))),
    (M.mae, (X, Z), average(abs(X - Z))),
    (M.rmse, (X, Z), np.sqrt(average((X - Z) ** 2))),
    (M.r2, (X, Z), 1 - average((X - Z) ** 2) / covariance(X, X)),
    (sk.mean_squared_error, (X, Z), average((X - Z) ** 2)),
    (M.brier, (Y, P), average((Y - P) ** 2)),
    (M.log_loss, (Y, P), average(-np.log(np.where(Y, P, 1 - P)))),
    (M.confusion_matrix, (TRUE, PRED), TABLE),
    (partial(M.confusion_matrix, normalize="true"), (TRUE, PRED), SHARES / ROWS[:, None]),
    (M.accuracy, (TRUE, PRED), HITS.sum()),
    (M.balanced_accuracy, (TRUE, PRED), np.mean(HITS / ROWS)),
    (partial(M.precision, average=None), (TRUE, PRED), HITS / COLUMNS),
    (partial(M.precision, average="weighted"), (TRUE, PRED), ROWS @ (HITS / COLUMNS)),
    (partial(M.f1, average="macro"), (TRUE, PRED), np.mean(2 * HITS / (ROWS + COLUMNS))),
    (partial(M.npv, average=None), (TRUE, PRED), REST / (1 - COLUMNS)),
    (M.specificity, (TRUE < 2, PRED < 2), TABLE[2, 2] / TABLE[2].sum()),
    (M.cohen_kappa, (TRUE, PRED), (HITS.sum() - ROWS @ COLUMNS) / (1 - ROWS @ COLUMNS)),
    (
        partial(M.cohen_kappa, weights="quadratic"),
        (TRUE, PRED),
        1 - (SQUARES * SHARES).sum() / (ROWS @ SQUARES @ COLUMNS),
    ),
    (
        M.mcc,
        (TRUE, PRED),
        (HITS.sum() - ROWS @ COLUMNS) / np.sqrt((1 - ROWS @ ROWS) * (1 - COLUMNS @ COLUMNS)),
    ),
    (
        partial(M.calibration_curve, bins=2),
        (Y, P),
        [average(Y * rows) / average(rows) for rows in (P <= 0.5, P > 0.5)],
    ),
]


def bind(statistic, *data):
    statistic = twin_of(statistic)
    return protocol_attribute(statistic, "bind_kernel")(*data, **unwrap(statistic)[1])


@pytest.mark.parametrize(("statistic", "data", "expected"), FORMULAS)
def test_functions_of_sums_keep_their_formula(statistic, data, expected):
    kernel = bind(statistic, *data)
    assert kernel._takes_negative_weights
    close(kernel.evaluate(kernel.tally(W[np.newaxis]))[0], expected)


def test_a_correlation_that_negative_weights_take_past_one_is_not_clipped():
    z = X + 3 * (W < 0)
    expected = covariance(X, z) / np.sqrt(covariance(X, X) * covariance(z, z))
    assert expected > 1.01
    kernel = bind(S.correlation, X, z)
    close(kernel.evaluate(kernel.tally(W[np.newaxis]))[0], expected)


@pytest.mark.parametrize(
    ("statistic", "data"),
    [
        (S.median, (X,)),
        (S.spearman, (X, Z)),
        (S.median_survival, (X, Y)),
        (M.roc_auc, (Y, P)),
        (sk.roc_auc_score, (Y, P)),
        (M.average_precision, (Y, P)),
        (M.ece, (Y, P)),
        (M.calibration_slope, (Y, P)),
        (M.concordance, (X, Y, Z)),
    ],
)
def test_other_kernels_say_that_they_cannot_take_them(statistic, data):
    assert not bind(statistic, *data)._takes_negative_weights
