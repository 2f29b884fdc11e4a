"""Measure every row of the performance page, each in a process of its own.

The table goes to ``notebooks/results/local/performance.csv``, and with
``SHORTEXP_PUBLISH=1`` to the book's. It needs Linux or macOS, and an idle machine.
"""

import csv
import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

HERE = Path(__file__).parent
RESULTS = HERE.parent / "notebooks" / "results"
ALL_TWEETS = 1_600_000

ROWS = [
    ("lattice", "headlines", 500),
    ("concepts", "headlines", 500),
    *((work, "headlines", 8025) for work in ("lattice", "pyfim", "damped")),
    *((work, "tweets", n) for n in (16_000, 100_000) for work in ("lattice", "pyfim")),
    *(("lattice", "tweets", n) for n in (400_000, ALL_TWEETS)),
    *(
        (work, "tweets", n)
        for n in (16_000, 160_000, ALL_TWEETS)
        for work in ("depth 2, top_k=50", "X.T @ X")
    ),
    *(("depth 2", "tweets", n) for n in (16_000, 160_000)),
    ("refusal", "all but the diagonal", 40),
    ("interrupt", "tweets", 400_000),
    ("compile", "headlines", 500),
]


def measure(*arguments: object, **environment: str) -> dict:
    """Run ``measure.py``. This process stays small, as a child inherits its peak."""
    command = [sys.executable, str(HERE / "measure.py"), *map(str, arguments)]
    environment = {**os.environ, "TQDM_DISABLE": "1", **environment}
    return json.loads(subprocess.check_output(command, env=environment))


def main() -> None:
    """Measure, print and store."""
    rows = []
    with tempfile.TemporaryDirectory() as folder:
        machine = measure(folder)
        for work, corpus, n in ROWS:
            cold = {"NUMBA_CACHE_DIR": folder} if work == "compile" else {}
            found = measure(folder, work, corpus, n, **cold)
            rows.append({"work": work, "corpus": corpus, "texts": n} | found | machine)
            print(work, corpus, n, found, flush=True)

    paths = [RESULTS / "local" / "performance.csv"]
    if os.environ.get("SHORTEXP_PUBLISH") == "1":
        paths.append(RESULTS / "performance.csv")
    for path in paths:
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("w", newline="", encoding="utf-8") as file:
            writer = csv.DictWriter(file, rows[0], lineterminator="\n")
            writer.writeheader()
            writer.writerows(rows)
        print("Wrote", path)


if __name__ == "__main__":
    main()
