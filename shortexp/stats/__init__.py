"""Intervals and robust tests."""

from shortexp.stats.intervals import format_interval, mean_interval, paired_gain

__all__ = ["format_interval", "mean_interval", "paired_gain"]
