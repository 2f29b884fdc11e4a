import pandas as pd
from matplotlib.figure import Figure

from shortexp.plotting.significance import plot_significance


def test_each_square_has_the_direction_and_level_of_its_pair():
    p = pd.Series({(10, 50): 0.0001, (10, 80): 0.03, (50, 80): 0.2}).unstack()
    centres = pd.Series({80: 0.7, 50: 0.5, 10: 0.6})
    ax = Figure().subplots()
    image = plot_significance(p, centres, ax).get_array()
    assert image.tolist() == [[None] * 3, [0, None, None], [-1, 2, None]]
    assert [label.get_text() for label in ax.get_yticklabels()] == ["80", "50", "10"]
