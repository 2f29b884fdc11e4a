"""Figures. Nothing else in the package imports matplotlib."""

from shortexp.plotting.hasse import plot_lattice
from shortexp.plotting.style import (
    palette,
    plot_curves,
    plot_intervals,
    style,
    use_style,
)

__all__ = [
    "palette",
    "plot_curves",
    "plot_intervals",
    "plot_lattice",
    "style",
    "use_style",
]
