"""From a user's file to saved results, with `make corpus`."""

import os
import subprocess
import sys
from pathlib import Path

import joblib
import numpy as np
import pandas as pd
import pytest
from bs4 import BeautifulSoup

pytestmark = pytest.mark.slow
ROOT = Path(__file__).parents[2]
TEAMS = ["=1+1", "<b>bold</b>", "$5 and $6"]


def make(tmp_path, *options):
    return subprocess.run(
        ["make", "-f", "corpus.mk", "corpus", f"BIN={Path(sys.executable).parent}"]
        + [f"OUTPUT={tmp_path / 'my report'}", *options],
        cwd=ROOT,
        env=os.environ | {"LANGUAGE": "en_GB:en"},
        capture_output=True,
        text=True,
    )


@pytest.mark.parametrize("n_labelled", [120, 30, 0])
def test_a_file_becomes_a_report_results_and_a_model(tmp_path, n_labelled):
    rng, teams = np.random.default_rng(0), TEAMS * 40
    texts = [" ".join(f"{c}{n}" for n in rng.choice(9, 4)) for c in "xyz" * 40]
    table = pd.DataFrame({"Nr": [f"{i:03}" for i in range(120)], "Title": texts})
    table["My team"] = pd.Series(teams[:n_labelled], dtype=str)
    file = tmp_path / "Bob's $5 tickets.csv"
    table.to_csv(file, sep=";", index=False, encoding="utf-16")

    option = "LABEL=my team" if n_labelled else "CLUSTERS=3"
    run = make(tmp_path, f"FILE={file}", option)
    assert run.returncode == 0, run.stderr
    assert "stop words" not in run.stdout and "texts from 'Title'" in run.stdout
    assert "WARNING" not in run.stderr

    folder = tmp_path / "my report"
    saved = pd.read_excel(folder / "results.xlsx", dtype=str)
    assert saved[["Nr", "Title"]].equals(table[["Nr", "Title"]])
    predicted = joblib.load(folder / "model.joblib").predict(["x1 x2", "y3", "z4 z5"])
    page = (folder / "report.html").read_text("utf-8")
    assert "<b>bold" not in page and "SciPy" not in page and "<script" not in page
    assert ".ipynb" not in page and "A model to take away" in page
    assert ("overlap of the bands" in page) == bool(n_labelled)
    assert ("rule of thumb" in page) != bool(n_labelled)
    answer = BeautifulSoup(page, "html.parser").select_one("h1 + .verdict").text
    assert ("macro-F1" if n_labelled else "No verdict") in answer
    if n_labelled:
        assert saved["margin"].notna().sum() == 120 - n_labelled
        assert saved["predicted"].tolist() == teams and predicted.tolist() == TEAMS
        assert "&lt;b&gt;bold" in page and "macro-F1 over tf-idf" in run.stdout
    else:
        assert saved["cluster"].tolist() == saved["cluster"][:3].tolist() * 40
        assert sorted(predicted) == [0, 1, 2]


def test_unclear_columns_get_a_question_and_no_traceback(tmp_path):
    (tmp_path / "a.csv").write_text("subject,body\na b,c d\n")
    run = make(tmp_path, f"FILE={tmp_path / 'a.csv'}")
    assert run.returncode and "['subject', 'body']" in run.stderr
    assert "TEXT=" in run.stderr and "Traceback" not in run.stderr
