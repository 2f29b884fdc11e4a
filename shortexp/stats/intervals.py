"""Intervals for a mean score, and for a gain over a baseline."""

import numpy as np
import pandas as pd
from scipy import stats


def mean_interval(
    data: pd.DataFrame, value: str, by: str | list[str], *, test_to_train: float = 0.0
) -> pd.DataFrame:
    """Compute each group's mean, with a 95% t interval.

    Parameters
    ----------
    data : DataFrame
        One row per replicate.
    value : str
        The column to average.
    by : str or list of str
        The columns that define a group.
    test_to_train : float, default=0
        For replicates that are random splits of one sample, the ratio of test size to
        training size. It widens the interval by Nadeau and Bengio's correction.

    Returns
    -------
    DataFrame
        ``mean``, ``low`` and ``high``, indexed by group.

    Examples
    --------
    >>> runs = pd.DataFrame({"method": "plain", "f1": [0.5, 0.6, 0.7]})
    >>> mean_interval(runs, "f1", "method").round(2).loc["plain"].tolist()
    [0.6, 0.35, 0.85]
    """
    groups = data.groupby(by, sort=False, observed=True)[value]
    mean, n = groups.mean(), groups.count()
    half = stats.t.ppf(0.975, n - 1) * groups.std() * np.sqrt(1 / n + test_to_train)
    return pd.DataFrame({"mean": mean, "low": mean - half, "high": mean + half})


def paired_gain(
    data: pd.DataFrame,
    value: str,
    method: str,
    baseline: str,
    pair: str | list[str],
    by: str | list[str] | None = None,
    *,
    test_to_train: float = 0.0,
) -> pd.DataFrame:
    """Compute each method's mean gain over a baseline, with a paired 95% interval.

    Parameters
    ----------
    data : DataFrame
        One row per method and replicate.
    value : str
        The column of scores.
    method, baseline : str
        The column that names the method, and the baseline's name in it.
    pair : str or list of str
        The columns that identify a replicate, such as the split.
    by : str or list of str, optional
        Columns to keep apart.
    test_to_train : float, default=0
        See :func:`mean_interval`.
    """
    apart = np.atleast_1d([] if by is None else by).tolist()
    keys = apart + np.atleast_1d(pair).tolist()
    is_baseline = data[method] == baseline
    if not is_baseline.any():
        raise ValueError(f"The column {method!r} has no baseline {baseline!r}.")
    reference = data.loc[is_baseline, [*keys, value]].rename(columns={value: "_base"})
    gains = data[~is_baseline].merge(reference, on=keys, validate="many_to_one")
    gains[value] -= gains["_base"]
    return mean_interval(gains, value, [*apart, method], test_to_train=test_to_train)


def format_interval(intervals: pd.DataFrame, spec: str = ".3f") -> pd.Series:
    """Write each row of ``mean``, ``low`` and ``high`` as ``mean ± half-width``."""
    half = (intervals["high"] - intervals["low"]) / 2
    pairs = zip(intervals["mean"], half, strict=True)
    texts = [f"{mean:{spec}} ± {width:{spec.lstrip('+')}}" for mean, width in pairs]
    return pd.Series(texts, intervals.index, dtype=str)
