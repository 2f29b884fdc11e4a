"""Measure every row of the performance page, each in a process of its own.

The tables go to ``notebooks/results/local/``, and with ``SHORTEXP_PUBLISH=1`` over the
book's too. It needs Linux or macOS, and an idle machine.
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
CLOSED_SETS = "lattice", "pyfim Eclat", "pyfim FP-growth"

ROWS = [
    ("lattice", "headlines", 500),
    ("concepts", "headlines", 500),
    *((work, "headlines", 8025) for work in (*CLOSED_SETS, "damped")),
    *((work, "tweets", n) for n in (16_000, 100_000) for work in CLOSED_SETS),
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
PROFILES = [
    ("lattice", "headlines", 8025),
    ("lattice", "tweets", 100_000),
    *(("depth 2, top_k=50", "tweets", n) for n in (16_000, 160_000)),
]


def measure(*arguments: object, **environment: str) -> dict:
    """Run ``measure.py``. This process stays small, as a child inherits its peak."""
    command = [sys.executable, str(HERE / "measure.py"), json.dumps(arguments)]
    environment = {**os.environ, "TQDM_DISABLE": "1", **environment}
    return json.loads(subprocess.check_output(command, env=environment))


def write(name: str, rows: list[dict]) -> None:
    """Store a table."""
    folders = [RESULTS / "local"]
    if os.environ.get("SHORTEXP_PUBLISH") == "1":
        folders.append(RESULTS)
    for folder in folders:
        folder.mkdir(parents=True, exist_ok=True)
        with (folder / name).open("w", newline="", encoding="utf-8") as file:
            writer = csv.DictWriter(file, rows[0], lineterminator="\n")
            writer.writeheader()
            writer.writerows(rows)
        print("Wrote", folder / name)


def main() -> None:
    """Measure, print and store."""
    timings, profiles, keys = [], [], ("work", "corpus", "texts")
    with tempfile.TemporaryDirectory() as folder:
        machine = measure("prepare", folder)
        for row in ROWS:
            cold = {"NUMBA_CACHE_DIR": folder} if row[0] == "compile" else {}
            found = measure("run", folder, *row, **cold)
            timings.append(dict(zip(keys, row, strict=True)) | found | machine)
            print(*row, found, flush=True)
        for row in PROFILES:
            # The profiler sees one thread only.
            found = measure("profile", folder, *row, NUMBA_NUM_THREADS="1")
            profiles += [
                dict(zip((*keys, "function", "seconds"), row + item, strict=True))
                for item in found.items()
            ]
    write("performance.csv", timings)
    write("performance-profile.csv", profiles)


if __name__ == "__main__":
    main()
