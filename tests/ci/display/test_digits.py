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
        ((-0.00001, -0.2, 0.2), "-0.000010", "-0.20 to 0.20"),
        ((0.5, -1e-17, 1 - 1e-16), "0.50", "0.0 to 1.0"),
        ((12.2, 3.2, 21.3), "12", "3 to 21"),
        ((8.0, 2.0, np.inf), "8.0", "2 to inf"),
        ((1e-17, -0.2, 0.2), "0.00", "-0.20 to 0.20"),
        ((37596, -1e5, 1.9e6), "38000", "-100000 to 1900000"),
    ],
)
def test_printed_digits(numbers, estimate, limits):
    table = table_of(*numbers)
    assert f"{table['given']}" == f"{estimate} (95% CI {limits})"


@pytest.mark.usefixtures("figures")
@pytest.mark.parametrize(
    ("numbers", "estimate", "limits"),
    [
        ((6.4, 1.14, 24.6), "6.4", "1.1 to 25"),
        ((1.6, 1.004, 2.4), "1.6", "1.004 to 2.4"),
        ((7.1, -0.3, 14.9), "7.1", "−0.3 to 14.9"),
        ((37596, -1e5, 1.9e6), "38,000", "−100,000 to 1,900,000"),
        ((8.0, 2.0, np.inf), "8.0", "2.0 to ∞"),
    ],
)
def test_markup_and_figures_are_typeset(numbers, estimate, limits):
    table = table_of(*numbers)
    assert f"| {estimate} | {limits} |" in table.to_markdown()
    (text,) = rk.plot.intervals(table).axes[0].texts
    assert text.get_text() == f"{estimate} ({limits})"


def test_with_chosen_digits_only_a_limit_keeps_the_sign_of_zero():
    table = table_of(-0.00001, -0.001, 0.2)
    assert f"{table['given']:.2f}" == "0.00 (95% CI -0.00 to 0.20)"
    assert "& 0.00 & $-$0.00 to 0.20" in table.to_latex(2)
    assert "-0.00" not in repr(rk.BootResult.from_replicates(-0.00001, [-1, 0, 1]))
