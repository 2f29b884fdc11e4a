"""The chapters as files, and as a reader adapts them."""

import re
import shutil
from pathlib import Path

import nbformat
import pytest
from nbclient import NotebookClient

HERE = Path(__file__).parent
NOTEBOOKS = HERE.parents[1] / "notebooks"


@pytest.mark.parametrize(
    "path", sorted(NOTEBOOKS.glob("*.ipynb")), ids=lambda p: p.stem
)
def test_a_chapter_keeps_the_books_form(path):
    cells = nbformat.read(path, 4).cells
    assert re.match(r"(?s)# .*\*\*Question\.\*\*.*\*\*Answer\.\*\*", cells[0].source)
    end = next(i for i, cell in enumerate(cells) if "## Exercises" in cell.source)
    solutions = [cell for cell in cells[end:] if cell.cell_type == "code"]
    assert len(solutions) in (2, 3)
    assert all("hide-cell" in cell.metadata["tags"] for cell in solutions)
    for cell in cells:
        assert not re.search(r"```\{|:::", cell.source)
        assert cell.get("execution_count", "prose") is not None
        for output in cell.get("outputs", []):
            assert output.output_type != "error" and output.get("name") != "stderr"
            assert not re.search(r"site-packages|/home/|/tmp/", output.get("text", ""))


@pytest.mark.slow
@pytest.mark.parametrize(
    "chapters",
    [
        ["reuters"],
        ["clustering"],
        ["length-grid", "length-analysis"],
        ["length-controls"],
        ["added-words"],
        ["benchmarks"],
    ],
    ids=" and ".join,
)
def test_a_study_runs_on_another_corpus(chapters, tmp_path, need_data, monkeypatch):
    for name in "wordnet", "stopwords", "reuters":
        need_data(f"nltk_data/corpora/{name}.zip")
    monkeypatch.setenv("TQDM_DISABLE", "1")
    results = tmp_path / "results"
    shutil.copytree(
        NOTEBOOKS / "results", results, ignore=shutil.ignore_patterns("local")
    )
    books = {path: path.read_bytes() for path in results.rglob("*.*")}

    for name in chapters:
        notebook = nbformat.read(NOTEBOOKS / f"{name}.ipynb", 4)
        (cell,) = (c for c in notebook.cells if "corpus" in c.metadata.get("tags", []))
        cell.source = (HERE / "corpora" / f"{name}.py").read_text("utf-8")
        NotebookClient(notebook, resources={"metadata": {"path": tmp_path}}).execute()
        outputs = [out for cell in notebook.cells for out in cell.get("outputs", [])]
        assert any("Not the book's corpus" in out.get("text", "") for out in outputs)
    assert {path: path.read_bytes() for path in books} == books
