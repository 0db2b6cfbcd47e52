"""The models that `boot_model` refits, one family to a file. Importing a file registers its family."""

from resamplekit.models._families import (
    arima,
    autoreg,
    cox,
    discrete,
    gee,
    glm,
    least_squares,
    mixed,
    negative_binomial,
    quantile,
    robust_linear,
    var,
)
