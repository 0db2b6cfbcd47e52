import pytest

import resamplekit as rk


@pytest.fixture
def roc(asah):
    return rk.roc.boot_roc(asah.outcome, asah.s100b, pos_label="Poor", rng=1)
