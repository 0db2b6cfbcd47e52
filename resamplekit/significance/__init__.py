"""Hypothesis tests. Internal: the public names are at the top level."""

from resamplekit.significance._boot_test import boot_test
from resamplekit.significance._permutation.permutation_test import permutation_test
from resamplekit.significance._result import (
    Account,
    HypothesisTest,
    facts_of_test,
    make_test,
    p_text,
    p_texts,
    titles_of_test,
)
