"""Maps of which groups differ."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.colors import BoundaryNorm, ListedColormap
from matplotlib.image import AxesImage

SIGNIFICANCE_KEY = {
    -2: "lower, p < 0.001",
    -1: "lower, p < 0.05",
    0: "no difference found",
    1: "higher, p < 0.05",
    2: "higher, p < 0.001",
}
_COLOURS = ListedColormap(["#D55E00", "#F3C6A5", "#EEEEEE", "#A6CDE3", "#0072B2"])


def plot_significance(p: pd.DataFrame, centres: pd.Series, ax: Axes) -> AxesImage:
    """Draw whether each row's group lies above or below each column's.

    Parameters
    ----------
    p : DataFrame
        The p-values of groups against groups; one triangle is enough.
    centres : Series
        Each group's mean, which gives the direction. Its index orders the map.
    ax : Axes
        Where to draw.

    Returns
    -------
    AxesImage
        For a colour bar; its values are the keys of ``SIGNIFICANCE_KEY``.
    """
    p = p.reindex(index=centres.index, columns=centres.index).to_numpy(float)
    p = np.fmin(p, p.T)
    direction = np.sign(np.subtract.outer(centres.to_numpy(), centres.to_numpy()))
    levels = direction * ((p < 0.05).astype(int) + (p < 0.001))
    upper = np.triu(np.ones_like(p, bool))
    norm = BoundaryNorm(np.arange(-2.5, 3), _COLOURS.N)
    image = ax.imshow(np.ma.array(levels, mask=upper), cmap=_COLOURS, norm=norm)
    names = list(map(str, centres.index))
    ax.set_xticks(range(len(names)), names, rotation=90, fontsize="small")
    ax.set_yticks(range(len(names)), names, fontsize="small")
    ax.grid(False)
    return image
