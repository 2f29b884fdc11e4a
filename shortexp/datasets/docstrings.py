"""A corpus that needs no download."""

import importlib
import inspect
import warnings

import pandas as pd

_SUBPACKAGES = (
    "interpolate",
    "linalg",
    "ndimage",
    "optimize",
    "signal",
    "sparse",
    "special",
    "stats",
)


def load_scipy_docstrings() -> pd.DataFrame:
    """Load the first paragraphs of SciPy's public docstrings, by subpackage.

    The texts are those of the installed SciPy, so they vary a little with its version.

    Examples
    --------
    >>> load_scipy_docstrings()["label"].nunique()
    8
    """
    rows = []
    for label in _SUBPACKAGES:
        module = importlib.import_module(f"scipy.{label}")
        for name in sorted(set(module.__all__)):
            with warnings.catch_warnings(action="ignore"):
                member = getattr(module, name)
            if not callable(member) or not member.__doc__:
                continue
            paragraphs = inspect.cleandoc(member.__doc__).split("\n\n")
            # A ufunc's docstring opens with its signature, once or twice.
            prose = (p for p in paragraphs if not p.partition("(")[0].isidentifier())
            if text := " ".join(next(prose, "").split()):
                rows.append((text, label))
    return pd.DataFrame(rows, columns=["text", "label"])
