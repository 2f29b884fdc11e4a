"""Run your-corpus.ipynb on a file, and write its HTML report: ``make corpus``."""

import os
import sys
from pathlib import Path

import nbformat
import papermill
from bs4 import BeautifulSoup
from nbconvert import HTMLExporter

from shortexp.datasets.reader import read_rows

CHAPTER = Path(__file__).with_name("your-corpus.ipynb")
OPTIONS = ("file", "text", "label", "language", "clusters", "sheet", "encoding")


def main() -> None:
    """Read the options that corpus.mk exports, and write the report."""
    given = {name: os.environ.get(f"CORPUS_{name.upper()}") for name in OPTIONS}
    options = {name: value for name, value in given.items() if value}
    if "file" not in options:
        sys.exit("Name your file: make corpus FILE=tickets.csv [TEXT=... LABEL=...]")
    if not options.get("clusters", "1").isdecimal():
        sys.exit(f"CLUSTERS must be a whole number, not {options['clusters']!r}.")
    file = Path(options["file"]).expanduser()
    folder = Path(os.environ.get("CORPUS_OUTPUT") or f"reports/{file.name}")
    folder = folder.expanduser()
    options["output"] = str(folder)
    # A fault in the file is reported at once, without waiting for a kernel.
    try:
        read_rows(
            file,
            given["text"],
            given["label"] or None,
            sheet=given["sheet"] or None,
            encoding=given["encoding"],
        )
    except (OSError, ValueError, LookupError) as error:
        sys.exit(str(error))

    # The chapter's answer and exercises are about the book's corpus.
    notebook = nbformat.read(CHAPTER, 4)
    cells = notebook.cells
    end = next(i for i, cell in enumerate(cells) if "## Exercises" in cell.source)
    notebook.cells = cells[:end]
    cells[0].source = cells[0].source.partition("\n")[0]
    print(f"Reading {file.name}. A file of 20,000 texts takes a minute or two.")
    try:
        notebook = papermill.execute_notebook(
            notebook, None, options, progress_bar=False
        )
    except papermill.PapermillExecutionError as error:
        sys.exit(f"{file.name}: {error.evalue}")

    exporter = HTMLExporter(exclude_input=True, exclude_output_prompt=True)
    html, _ = exporter.from_notebook_node(notebook, {"metadata": {"name": "Report"}})
    # With no scripts, the page opens offline, and $5 and $6 are not taken for maths.
    page = BeautifulSoup(html, "html.parser")
    for script in page("script"):
        script.decompose()
    (folder / "report.html").write_text(str(page), encoding="utf-8")
    for cell in notebook.cells:
        for output in cell.get("outputs", []):
            print(output.get("text", ""), end="")
    print(f"The report is at {(folder / 'report.html').resolve()}")


if __name__ == "__main__":
    main()
