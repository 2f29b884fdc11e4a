"""Where scores are kept, and the switches that govern them.

The book's tables are ``results/NAME.csv``. Whatever is computed on this machine goes
under ``results/local/``, which git ignores.
"""

import os
from pathlib import Path

import pandas as pd

RESULTS = Path("results")


class StaleResultError(AssertionError):
    """A stored result is not what the code computes now."""


def switch(name: str) -> bool:
    """Tell whether the environment variable ``SHORTEXP_<name>`` is on."""
    value = os.environ.get(f"SHORTEXP_{name}", "")
    return value.lower() not in ("", "0", "false", "no", "off")


def read_table(path: Path) -> pd.DataFrame:
    """Read a table of scores. Only an empty field is a missing value."""
    return pd.read_csv(
        path,
        dtype={"data_id": str, "method_id": str},
        keep_default_na=False,
        na_values=[""],
    )


def write_table(table: pd.DataFrame, path: Path) -> None:
    """Write a table whole or not at all."""
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_suffix(f".{os.getpid()}.part")
    table.to_csv(partial, index=False, float_format="%.6g", lineterminator="\n")
    partial.replace(path)


def load_scores(
    name: str, *, own: bool = False, folder: str | Path = RESULTS
) -> pd.DataFrame:
    """Load the table of a grid.

    Parameters
    ----------
    name : str
        The name given to :func:`run_grid`.
    own : bool, default=False
        Load your last finished run of that grid, not the book's.
    folder : path, default="results"
        The folder of the book's tables.
    """
    path = Path(folder) / ("local" if own else "") / f"{name}.csv"
    if not path.exists():
        raise FileNotFoundError(
            f"There are no stored scores at {path}. Run the chapter that computes "
            f"{name!r} first, from the notebooks folder."
        )
    return read_table(path).drop(columns=["data_id", "method_id"])
