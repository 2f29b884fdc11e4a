import pytest

from shortexp.stats import spearman_z


def test_agrees_with_the_rank_difference_formula():
    result = spearman_z([0.1, 2, 30, 400, 5000], [4, 5, 3, 1, 2])
    rho = 1 - 6 * (9 + 9 + 0 + 9 + 9) / (5 * 24)
    assert result == pytest.approx({"rho": rho, "z": 2 * rho, "p": 0.0548}, abs=1e-4)


def test_a_positive_correlation_is_in_the_other_tail():
    assert spearman_z(range(10), range(10))["p"] > 0.99


@pytest.mark.parametrize(
    "y, message",
    [([1, 2], "same length"), ([1, 1, 1], "equal"), ([1, 2, None], "finite")],
)
def test_bad_values(y, message):
    with pytest.raises(ValueError, match=message):
        spearman_z([1, 2, 3], y)
