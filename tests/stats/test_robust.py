"""The reference figures are those of R's WRS2 1.1-7 (Mair and Wilcox) on CELLS."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from statsmodels.formula.api import ols
from statsmodels.stats.anova import anova_lm

from shortexp.stats import trimmed_anova, trimmed_pairwise

CELLS = """
a1 b1 0.256 1.174 -1.712 0.821 0.272 0.816 0.123
a1 b2 -0.038 -0.524 1.054 -0.616 0.455 -0.422 0.262
a1 b3 0.25 1.166 0.405 0.491 1.133 1.224 -0.128 1.29 1.022 -0.001 2.383 -3.839 2.4 0.456
a1 b4 -0.185 0.877 0.712 0.193 -0.104 0.374 0.777 1.365 0.495
a2 b1 1.833 1.02 0.369 1.542 1.915 -1.053 1.402 -0.4 0.93
a2 b2 1.783 1.504 0.49 1.468 0.842 1.753 1.194 -0.45 1.228
a2 b3 1.571 0.592 0.444 -0.39 -0.872 -0.665 -0.281 -1.223 -0.809 0.91 0.857 1.899 2.321
a2 b4 2.51 0.847 2.258 0.631 0.311 3.148 1.466
a3 b1 0.969 2.679 4.849 0.513 1.683 3.907 2.361 1.776 1.621 -0.292 0.367
a3 b2 0.429 1.624 3.434 1.767 2.214 -0.383 1.787 0.087 -0.067 0.518 0.967
a3 b3 3.847 1.435 -0.714 0.59 1.123 0.706 1.195 2.339 0.52 -2.167 1.078 -0.37
a3 b4 1.203 1.405 1.891 0.947 0.744 1.682 -1.983
"""


@pytest.fixture
def scores():
    lines = map(str.split, CELLS.strip().splitlines())
    rows = [(a, b, float(y)) for a, b, *values in lines for y in values]
    return pd.DataFrame(rows, columns=["a", "b", "y"])


@pytest.mark.parametrize(
    "trim, expected",
    [
        (0.2, [5.47533953446596, 2, 44.5191385853684, 0.00748150298161998]),
        (0.1, [4.90403897056917, 2, 58.8452309001021, 0.0107188932614248]),
    ],
)
def test_one_way_equals_t1way(scores, trim, expected):
    row = trimmed_anova(scores, "y", ["a"], trim).loc["a"]
    assert row[["statistic", "df1", "df2", "p"]].tolist() == pytest.approx(expected)


@pytest.mark.parametrize(
    "trim, statistics, thousandths",
    [
        (0.2, [17.8135044989553, 4.7266467178668, 13.6938367040581], [1, 237, 94]),
        (0.1, [11.4312001480247, 2.17123420456186, 13.5867166809312], [7, 557, 79]),
    ],
)
def test_two_way_equals_t2way_which_rounds_p_up(scores, trim, statistics, thousandths):
    table = trimmed_anova(scores, "y", ["a", "b"], trim)
    assert table.index.tolist() == ["a", "b", "a:b"]
    assert table["statistic"].tolist() == pytest.approx(statistics, rel=1e-10)
    assert np.ceil(1000 * table["p"]).tolist() == thousandths


def test_pairwise_equals_lincon(scores):
    table = trimmed_pairwise(scores, "y", "b")
    assert table.index[[0, 2, 5]].tolist() == [("b1", "b2"), ("b1", "b4"), ("b3", "b4")]
    difference = [0.2114117647, 0.3927317647, 0.0990117647, 0.18132, -0.1124, -0.29372]
    high = [1.05736, 1.13751, 0.84121, 0.98222, 0.68590, 0.39209]
    assert table["difference"].tolist() == pytest.approx(difference)
    assert table["p"].tolist() == pytest.approx([0.71124242874119] * 6)
    assert table["high"].tolist() == pytest.approx(high, abs=0.01)
    assert np.allclose(table["low"] + table["high"], 2 * table["difference"])


def test_one_pair_is_yuens_test(scores):
    groups = [scores.query("a == @a")["y"] for a in ("a1", "a3")]
    yuen = stats.ttest_ind(*groups, trim=0.2, equal_var=False)
    row = trimmed_pairwise(scores.query("a != 'a2'"), "y", "a").iloc[0]
    assert row["p"] == pytest.approx(yuen.pvalue)
    assert (row["low"], row["high"]) == pytest.approx(yuen.confidence_interval())


def normal_design(n, seed):
    data = pd.MultiIndex.from_product([range(3), range(4), range(n)], names=[*"abi"])
    data = data.to_frame(index=False)
    signal = 0.5 * data["a"] + 0.3 * data["a"] * data["b"]
    return data.assign(y=signal + np.random.default_rng(seed).normal(size=len(data)))


@pytest.mark.parametrize("trim, n, slack", [(0, 6, 1e-9), (0.2, 2000, 0.01)])
def test_effect_size_is_partial_eta_squared_on_normal_data(trim, n, slack):
    data = normal_design(n, seed=0)
    squares = anova_lm(ols("y ~ C(a) * C(b)", data).fit())["sum_sq"].to_numpy()
    sizes = trimmed_anova(data, "y", ["a", "b"], trim)["effect_size"].tolist()
    assert sizes == pytest.approx(squares[:3] / (squares[:3] + squares[3]), abs=slack)


def test_order_units_and_an_outlier_change_nothing(scores):
    expected = trimmed_anova(scores, "y", ["a", "b"])
    other = scores.sample(frac=1, random_state=0)
    other.loc[other["y"].idxmax(), "y"] = 1e6
    other["y"] = other["y"] / 1000 + 7
    other["a"] = pd.Categorical(other["a"], ["a3", "unused", "a1", "a2"])
    assert np.allclose(trimmed_anova(other, "y", ["b", "a"]).iloc[[1, 0, 2]], expected)


@pytest.mark.parametrize(
    "change, message",
    [
        (lambda d, cell: d[~cell], "a='a2', b='b3' is empty"),
        (lambda d, cell: d.drop(d.index[cell][1:]), "a='a2', b='b3' has too few"),
        (lambda d, cell: d.assign(y=d["y"].mask(cell, 0.7)), "b3' has zero variance"),
        (lambda d, cell: d.assign(y=d["y"].mask(cell)), "'y' has missing"),
        (lambda d, cell: d.assign(b=d["b"].mask(cell)), "'b' has missing"),
        (lambda d, cell: d.assign(y=d["y"].mask(cell, np.inf)), "finite numbers"),
        (lambda d, cell: d.assign(y="high"), "finite numbers"),
        (lambda d, cell: d.assign(a="a1"), "needs two levels"),
        (lambda d, cell: d.drop(columns="b"), "no column 'b'"),
    ],
)
def test_untestable_data_is_named(scores, change, message):
    data = change(scores, scores.eval("a == 'a2' and b == 'b3'"))
    with pytest.raises(ValueError, match=message):
        trimmed_anova(data, "y", ["a", "b"])


@pytest.mark.parametrize(
    "factors, trim, message",
    [([], 0.2, "one or two"), (["a", "a"], 0.2, "one or two"), (["a"], 0.5, "trim")],
)
def test_bad_settings(scores, factors, trim, message):
    with pytest.raises(ValueError, match=message):
        trimmed_anova(scores, "y", factors, trim)
