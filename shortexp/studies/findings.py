"""A chapter's conclusions, tied to the results that they rest on."""

import json
import math
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from shortexp.studies.fingerprint import fingerprint
from shortexp.studies.store import RESULTS, StaleResultError, switch

_REMEDY = (
    "If you changed a setting, this is expected: set findings.is_books = False, "
    "and trust the outputs rather than the prose."
)


class Findings:
    """The checks and verdicts of one chapter.

    On the book's corpus, a conclusion that flips or a figure that moves raises
    ``StaleResultError``. On any other corpus nothing is raised, and the verdicts
    describe that corpus.

    Parameters
    ----------
    chapter : str
        The notebook's name; the record is ``folder/findings/chapter.json``.
    *corpus
        The data that the chapter rests on.
    tolerance : float, default=0.01
        How far a figure may move: absolute up to 1, relative above.
    folder : path, default="results"
        The folder of the book's tables.

    Attributes
    ----------
    is_books : bool
        Whether this is the book's corpus. Set it to False to try other settings on it.
    """

    def __init__(
        self,
        chapter: str,
        *corpus: Any,
        tolerance: float = 0.01,
        folder: str | Path = RESULTS,
    ) -> None:
        self.tolerance = tolerance
        self._path = Path(folder) / "findings" / f"{chapter}.json"
        self._corpus = fingerprint(*corpus)
        self._claims: dict[str, dict[str, Any]] = {}
        record = json.loads(self._path.read_bytes()) if self._path.exists() else {}
        self._stored = {claim["claim"]: claim for claim in record.get("claims", [])}
        self.is_books = record.get("corpus") == self._corpus or switch("PUBLISH")
        if not self.is_books and switch("STRICT"):
            raise StaleResultError(f"{self._path} was recorded on another corpus.")
        if not self.is_books:
            print("Not the book's corpus: trust the outputs below, not the prose.")
        self._save()

    def check(self, statement: str, holds: Any) -> None:
        """Fail if something that the prose says is no longer true."""
        if self.is_books and not np.all(holds):
            raise StaleResultError(f"This no longer holds: {statement}. {_REMEDY}")

    def claim(
        self, says: str, holds: Iterable[Any] | Any, measured: str, **figures: float
    ) -> None:
        """Record the verdict on a paper's claim.

        Parameters
        ----------
        says : str
            The claim.
        holds : bool, iterable of bool or None
            Whether each part of it holds; None if it cannot be tested.
        measured : str
            What was measured, as a template for ``str.format``.
        **figures : float
            The template's numbers.
        """
        figures = {name: float(f"{value:.6g}") for name, value in figures.items()}
        new = {
            "claim": says,
            "measured": measured.format(**figures),
            "verdict": _verdict(holds),
            "figures": figures,
        }
        old = self._stored.get(says)
        if self.is_books and not switch("PUBLISH") and not self._agree(old, new):
            raise StaleResultError(
                f"The book recorded {old}, but this run has {new}. {_REMEDY}"
            )
        self._claims[says] = new
        self._save()

    def table(self) -> pd.DataFrame:
        """Return the claims so far, each with what was measured and its verdict."""
        columns = ["claim", "measured", "verdict"]
        return pd.DataFrame(self._claims.values(), columns=columns).set_index("claim")

    def _agree(self, old: dict[str, Any] | None, new: dict[str, Any]) -> bool:
        if old is None or old["verdict"] != new["verdict"]:
            return False
        slack = {"rel_tol": self.tolerance, "abs_tol": self.tolerance}
        return all(
            math.isclose(value, old["figures"].get(name, math.nan), **slack)
            for name, value in new["figures"].items()
        )

    def _save(self) -> None:
        if switch("PUBLISH"):
            record = {"corpus": self._corpus, "claims": list(self._claims.values())}
            self._path.parent.mkdir(parents=True, exist_ok=True)
            text = json.dumps(record, indent=1, ensure_ascii=False)
            self._path.write_text(text + "\n", encoding="utf-8")


def _verdict(holds: Any) -> str:
    if holds is None:
        return "not testable here"
    if np.all(holds):
        return "reproduced"
    return "partly" if np.any(holds) else "not reproduced"
