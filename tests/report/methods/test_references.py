import ast
import re

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import resamplekit as rk
from resamplekit.report._methods.references import REFERENCES, citations_in, references_in
from tests.helpers import ROOT

YEAR = re.compile(r"\b(?:19|20)\d\d[a-z]?\b")


def literals(source):
    nodes = list(ast.walk(ast.parse(source)))
    docstrings = {node.value for node in nodes if isinstance(node, ast.Expr)}
    constants = [node for node in nodes if isinstance(node, ast.Constant)]
    return [c.value for c in constants if isinstance(c.value, str) and c not in docstrings]


@pytest.fixture(scope="module")
def texts():
    paths = [p for p in (ROOT / "resamplekit").rglob("*.py") if p.name != "references.py"]
    return [text for path in paths for text in literals(path.read_text(encoding="utf-8"))]


def test_every_citation_in_the_package_has_a_reference(texts):
    assert not {key for text in texts for key in citations_in(text)} - set(REFERENCES)


def test_no_year_in_the_package_escapes_the_search_for_citations(texts):
    assert not [text for text in texts if len(YEAR.findall(text)) != len([*citations_in(text)])]


def test_every_reference_is_cited(texts):
    assert not set(REFERENCES) - {key for text in texts for key in citations_in(text)}


def test_references_have_the_authors_and_year_of_their_keys():
    for key, reference in REFERENCES.items():
        authors, year = re.fullmatch(r"(.+?) \((\d{4}[a-z]?)\)\. .+\.", reference).groups()
        surnames = re.sub(r",(?:[ -]\w\.)+", "", authors)
        assert key in (f"{surnames} {year}", f"{surnames.split(',')[0]} et al. {year}")


@pytest.mark.parametrize(
    ("text", "keys"),
    [
        ("As Efron (1987) shows", ["Efron 1987"]),
        ("Efron's (1987) method (Efron, 1987)", ["Efron 1987"]),
        ("(Efron 1987, 1981)", ["Efron 1981", "Efron 1987"]),
        ("Efron (1979, 1987)", ["Efron 1987"]),
        ("Efron 1981 and Loh 1987", ["Efron 1981", "Loh 1987"]),
        ("However, Rao, Wu and\n  Yue (1992)", ["Rao, Wu and Yue 1992"]),
        ("Following Roodman et al. (2019)", ["Roodman et al. 2019"]),
        ("MacKinnon and Webb 2023; McHall 1992; Peña-Hall 1992; Efron 19870", []),
        ("", []),
    ],
)
def test_forms_of_citation(text, keys):
    assert references_in(text) == [REFERENCES[key] for key in keys]


@settings(derandomize=True, max_examples=50)
@given(
    st.permutations(sorted(REFERENCES)),
    st.integers(0, len(REFERENCES)),
    st.sampled_from(["; ", ", "]),
)
def test_a_list_of_citations_gives_just_their_references(keys, count, separator):
    assert references_in(separator.join(keys[:count])) == sorted(
        (REFERENCES[k] for k in keys[:count]), key=str.casefold
    )


@pytest.mark.parametrize(
    ("scheme", "title"),
    [
        (rk.schemes.Subsample(10), "based on subsamples"),
        (rk.schemes.Stationary(3), "The stationary bootstrap"),
    ],
)
def test_two_papers_of_the_same_authors_and_year_are_told_apart(scheme, title):
    result = rk.boot(np.mean, np.random.default_rng(0).normal(size=100), 999, scheme=scheme, rng=1)
    book, paper = references_in(rk.report.methods_text(rk.ci.basic(result)))
    assert book.startswith("Davison")
    assert title in paper
