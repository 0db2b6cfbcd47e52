"""Rounding never misleads."""

import numpy as np
import pytest

import resamplekit as rk


def table_of(estimate, low, high):
    result = rk.BootResult.from_replicates(estimate, [low, high])
    return rk.boot_ci(result, {"given": lambda result, level: (low, high)})


@pytest.mark.parametrize(
    ("numbers", "estimate", "limits"),
    [
        ((6.4, 1.14, 24.6), "6.4", "1.1 to 25"),
        ((1.6, 1.004, 2.4), "1.6", "1.004 to 2.4"),
        ((0.25, -0.003, 0.5), "0.25", "-0.003 to 0.50"),
        ((0.998, 0.8, 0.9996), "0.998", "0.80 to 0.9996"),
        ((5000, 1.2, 9900), "5000", "1.2 to 9900"),
        ((-0.00001, -0.2, 0.2), "0.00", "-0.20 to 0.20"),
        ((0.5, -1e-17, 1 - 1e-16), "0.5", "0.0 to 1.0"),
        ((12.2, 3.2, 21.3), "12", "3 to 21"),
        ((8.0, 2.0, np.inf), "8", "2 to inf"),
    ],
)
def test_printed_digits(numbers, estimate, limits):
    table = table_of(*numbers)
    assert f"{table['given']}" == f"{estimate} (95% CI {limits})"
    assert f"| {estimate} | {limits} |" in table.to_markdown()
    assert [text.get_text() for text in rk.plot.intervals(table).axes[0].texts] == [
        f"{estimate} ({limits})"
    ]


def test_with_chosen_digits_only_a_limit_keeps_the_sign_of_zero():
    table = table_of(-0.00001, -0.001, 0.2)
    assert f"{table['given']:.2f}" == "0.00 (95% CI -0.00 to 0.20)"
    assert "& 0.00 & $-$0.00 to 0.20" in table.to_latex(2)
    assert "-0.00" not in repr(rk.BootResult.from_replicates(-0.00001, [-1, 0, 1]))
