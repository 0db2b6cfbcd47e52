import numpy as np
import pytest
from scipy.stats import binomtest, norm

import resamplekit as rk
from tests.helpers import close

from_replicates = rk.BootResult.from_replicates
NOISE = np.random.default_rng(0).normal(size=(39_999, 5))


@pytest.mark.parametrize(("alternative", "sides"), [("two-sided", 2), ("less", 1)])
def test_independent_outputs_get_sidaks_level(alternative, sides):
    band = rk.ci.band(from_replicates(np.zeros(5), NOISE), alternative=alternative)
    assert band.high == pytest.approx(norm.isf((1 - 0.95**0.2) / sides), abs=0.08)


def test_copies_of_one_output_need_no_widening():
    result = from_replicates(np.zeros(3), NOISE[:, :1] * [1, 2, -1])
    close(rk.ci.band(result), rk.ci.percentile(result))


def test_too_few_replicates_for_many_outputs_warn():
    with pytest.warns(rk.ResampleWarning, match="needs R of at least"):
        rk.ci.band(from_replicates(np.zeros(50), NOISE[:990].reshape(99, 50)))


def test_the_advice_on_r_follows_bonferroni():
    with pytest.warns(rk.ResampleWarning, match="needs R of at least 1,?999"):  # 2 × 50 / 0.05 − 1.
        rk.ci.band(from_replicates(np.zeros(50), NOISE[:990].reshape(99, 50)))


@pytest.mark.parametrize(("alternative", "sign"), [("less", 1), ("greater", -1)])
def test_a_one_sided_band_looks_only_at_its_own_tail(alternative, sign):
    first = NOISE[:999, :1]
    t = sign * np.where(first > 0, first, -np.abs(NOISE[:999]))  # The outputs share one tail.
    band = rk.ci.band(from_replicates(np.zeros(5), t), alternative=alternative)
    close(band.high if sign > 0 else -band.low, np.sort(first[:, 0])[949])


SHARE = rk.statistic.Facts(range=(0, 1))
GRID = np.linspace(0.01, 3, 20)


def boot_with(facts, function, data, **options):
    def statistic(*columns):
        return function(*columns)

    if facts:
        statistic.facts = facts
    return rk.boot(statistic, data, **{"R": 1999, "rng": 1} | options)


def shares(counts, n, facts=SHARE):
    events = 1.0 * (np.arange(n)[:, np.newaxis] < counts)
    return boot_with(facts, lambda x: x.mean(axis=0), events)


def kaplan_meier(time, event):
    order = time.argsort()
    steps = np.cumprod(1 - event[order] / np.arange(len(time), 0, -1))
    return np.append(1, steps)[time[order].searchsorted(GRID, "right")]


def survival(facts, seed):
    death, loss = np.random.default_rng(seed).exponential([[1], [7 / 3]], (2, 60))
    data = np.minimum(death, loss), 1.0 * (death < loss)
    return boot_with(facts, kaplan_meier, data, paired=True, R=999, rng=seed)


def unwidened(result):
    return rk.ci.curve_limits(rk.result.run_of(result), rk.ci.Request(0.95), True)[:2]


@pytest.mark.filterwarnings("ignore::resamplekit.ResampleWarning")
@pytest.mark.parametrize("facts", [SHARE, None])
def test_a_kaplan_meier_band_covers(facts):
    bands = [rk.ci.band(survival(facts, seed)) for seed in range(50)]
    held = [((band.low <= np.exp(-GRID)) & (np.exp(-GRID) <= band.high)).all() for band in bands]
    assert sum(held) >= 42  # At 94%, fewer has a chance of 0.3%.


def test_flat_ends_get_wilsons_limits_and_one_note():
    result = shares([0] * 12 + [20] + [40] * 12, 40)
    band, (_, tail) = rk.ci.band(result), unwidened(result)
    wilson = binomtest(0, 40).proportion_ci(1 - 2 * tail, "wilson").high
    assert band.high[:12] == pytest.approx(wilson, rel=0.1)  # The size is from the replicates.
    assert 1 - band.low[13:] == pytest.approx(wilson, rel=0.1)
    assert (band.low[0], band.high[-1]) == (0, 1)
    assert len([note for note in band.notes if "Monte Carlo" not in note]) == 1
    assert "widened to Wilson's" in rk.report.methods_text(band)


@pytest.mark.parametrize(("alternative", "side"), [("less", "high"), ("greater", "low")])
def test_a_one_sided_band_is_widened_on_its_own_side(alternative, side):
    limits = getattr(rk.ci.band(shares([0, 20, 40], 40), alternative=alternative), side)
    assert 0.03 < (limits[0] if side == "high" else 1 - limits[2]) < 0.1


@pytest.mark.parametrize("facts", [SHARE, None])
def test_only_a_guessed_range_is_noted(facts):
    band = rk.ci.band(shares([1, 20, 39], 40, facts))
    assert ("Facts(range=(0, 1))" in " ".join(band.notes)) == (facts is None)


@pytest.mark.parametrize(
    "make",
    [
        lambda: shares([100, 500, 900], 1000),
        lambda: boot_with(None, lambda x: x.mean(axis=0), norm.cdf(NOISE[:30])),
        lambda: shares([6, 20, 34], 40, rk.statistic.Facts(range=(0, np.inf))),
    ],
    ids=["large counts", "means inside the unit range", "another stated range"],
)
def test_sound_bands_keep_their_numbers(make):
    band, (plain, _) = rk.ci.band(result := make()), unwidened(result)
    np.testing.assert_array_equal([band.low, band.high], [plain.low, plain.high])
    assert "Wilson" not in rk.report.methods_text(band) + " ".join(band.notes)


def test_the_diagonal_of_a_correlation_matrix_is_not_a_share():
    result = rk.boot(lambda x: np.corrcoef(x.T), NOISE[:50, :2] + 2 * NOISE[:50, 2:3], rng=1)
    with pytest.warns(rk.ResampleWarning, match="All replicates are equal"):
        close(rk.ci.band(result).low[0, 0], 1)


def test_a_size_borrowed_from_unrelated_shares_warns():
    with pytest.warns(rk.ResampleWarning, match="borrowed"):
        assert rk.ci.band(shares([20, 0, 25], 40)).high[1] > 0.05


def test_shares_with_no_size_to_borrow_warn():
    with pytest.warns(rk.ResampleWarning, match="cannot show a sample size"):
        rk.ci.band(shares([0, 40, 40], 40))


def test_roc_heights_past_the_top_negative_point_to_the_roc_band():
    scores = norm.ppf((np.arange(50) + 0.5) / 50)
    roc = rk.roc.boot_roc(np.arange(100) // 50, np.append(scores, scores + 1.8), rng=1)
    with pytest.warns(rk.ResampleWarning, match=r"RocResult\.band"):
        rk.ci.band(roc.tpr_at([0.01, 0.3, 0.9]))
    assert rk.ci.band(roc.tpr_at([0.2, 0.3, 0.9])).low[2] < 1
