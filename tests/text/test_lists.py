import pytest

from resamplekit.text import list_names


@pytest.mark.parametrize(
    ("names", "heading", "in_sentence"),
    [
        ("a", "a", "a"),
        ("ab", "a, b", "a and b"),
        ("abcdef", "a, b, c, d, e, f", "a, b, c, d, e and f"),
        ("abcdefg", "a, b, c, d, e, f and 1 more", "a, b, c, d, e, f and 1 more"),
        (["F, old", "M, old"], "F, old | M, old", "F, old; and M, old"),
    ],
)
def test_names_are_shortened_and_stay_apart(names, heading, in_sentence):
    assert list_names(list(names)) == heading
    assert list_names(list(names), in_sentence=True) == in_sentence


def test_a_large_count_has_a_thousands_separator():
    assert list_names([str(j) for j in range(1206)]).endswith("5 and 1,200 more")
