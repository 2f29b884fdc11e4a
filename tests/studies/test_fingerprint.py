import linecache
from functools import cache

import numpy as np
import pandas as pd
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC

from shortexp import LatticeVectorizer
from shortexp.studies.fingerprint import fingerprint

CELL = """
K = 3
def inner(x):
    return [x * K for _ in "a"]
def score(c):
    return inner(c) + [1]
"""


def of_notebook(source):
    name, scope = f"<cell {hash(source)}>", {"__name__": "__main__"}
    linecache.cache[name] = (len(source), None, source.splitlines(True), name)
    exec(compile(source, name, "exec"), scope)
    return fingerprint(scope["score"])


def test_code_counts_with_what_it_uses_but_not_its_layout():
    edits = [("", ""), ("K = 3", "K = 4"), ("x * K", "x + K"), ("[1]", "[2]")]
    assert len({of_notebook(CELL.replace(*edit)) for edit in edits}) == 4
    assert of_notebook(CELL.replace("[1]", "[ 1 ]  # why")) == of_notebook(CELL)


def test_an_attribute_does_not_count_as_the_variable_of_its_name():
    cell = CELL.replace("inner(c)", "inner(c.texts)")
    assert of_notebook(cell + "texts = ['a']") == of_notebook(cell)


def test_a_notebooks_class_counts_by_its_methods():
    cell = """
from sklearn.svm import LinearSVC
class Mine(LinearSVC):
    def fit(self, X, y):
        return super().fit(2 * X, y)
score = Mine()
"""
    assert of_notebook(cell) != of_notebook(cell.replace("2 * X", "3 * X"))


def test_any_key_will_do():
    tables = [{(1, "a"): 1}, {(1, "b"): 1}, {np.int64(1): 2.0}, {np.int64(1): 3.0}]
    assert len({fingerprint(LinearSVC(class_weight=table)) for table in tables}) == 4


def test_estimators_count_by_their_settings():
    models = [
        make_pipeline(LatticeVectorizer(depth=depth), LinearSVC(C=c))
        for depth, c in [(2, 1.0), (3, 1.0), (2, 2.0)]
    ]
    assert len(set(map(fingerprint, models))) == 3
    assert fingerprint(models[0]) == fingerprint(
        make_pipeline(LatticeVectorizer(), LinearSVC())
    )


def test_data_counts_by_content():
    forms = [
        ["a", "é"],
        ("a", "é"),
        np.array(["a", "é"]),
        pd.Series(["a", "é"], [5, 6]),
    ]
    assert len(set(map(fingerprint, forms))) == 1


def test_a_cached_function_counts_by_its_code():
    def versions():
        @cache
        def model():
            return "small"

        yield model

        @cache
        def model():
            return "large"

        yield model

    small, large = versions()
    assert fingerprint(small) != fingerprint(large)
    assert fingerprint(small) == fingerprint(next(versions()))
