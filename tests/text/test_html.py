import numpy as np

import resamplekit as rk
from tests.helpers import lognormal
from tests.text.tables import table_of


def test_every_kind_of_result_has_html(asah):
    x, name = lognormal(30), "<i>"
    roc = rk.roc.boot_roc(asah.outcome, asah.s100b, 99, pos_label="Poor")
    study = rk.coverage(np.mean, lambda n, rng: x, 1, 30, {name: "basic"}, R=9, trials=2)
    validation = rk.models.validate(np.mean, lambda m, d: {name: d.mean() - m}, x, 5)
    for named in (study, validation, rk.jackknife({name: np.mean}, x), table_of([name])):
        assert "&lt;i&gt;" in named._repr_html_()
        assert name not in named._repr_html_()
    assert all("<table>" in each._repr_html_() for each in (roc, roc.curve, roc.band()))
