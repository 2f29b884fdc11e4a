import numpy as np
import pytest
from scipy import sparse
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.model_selection import GridSearchCV
from sklearn.naive_bayes import MultinomialNB
from sklearn.pipeline import make_pipeline
from sklearn.utils.estimator_checks import parametrize_with_checks

from shortexp import LatticeExpander, LatticeVectorizer, term_associations
from shortexp.datasets import load_vertebrates


@parametrize_with_checks(
    [LatticeExpander(), LatticeExpander("damped_proximity", top_k=2)]
)
def test_estimator_checks(estimator, check):
    check(estimator)


@pytest.mark.parametrize("weight", [0, 0.3, 1])
def test_transform_is_x_times_s(weight):
    X = np.random.default_rng(0).poisson(0.4, (30, 12))
    S = weight * term_associations(X[:20], "strength", depth=3).toarray()
    np.fill_diagonal(S, 1)
    model = LatticeExpander("strength", depth=3, added_weight=weight).fit(X[:20])
    np.testing.assert_allclose(model.transform(X).toarray(), X @ S)


def test_works_in_a_grid_search():
    texts = ["oil", "tea", "oil crude", "tea green", "crude", "green"]
    labels = [0, 1, 0, 1, 0, 1]
    pipeline = make_pipeline(CountVectorizer(), LatticeExpander(), MultinomialNB())
    grid = {"latticeexpander__alpha": [0.2, 0.8]}
    search = GridSearchCV(pipeline, grid, cv=[([0, 1, 2, 3], [4, 5])]).fit(
        texts, labels
    )
    assert search.best_score_ == 1


def test_associates_are_in_the_papers_order():
    X = load_vertebrates()
    found = LatticeExpander(depth=None).fit(X).associates("breathes in water", 3)
    assert found.index.tolist() == ["lives in water", "produces light", "has beak"]


def test_explain_credits_the_terms_that_added_each():
    texts = ["crude oil", "olive oil", "crude", "olive", "green tea", "green tea"]
    model = LatticeVectorizer("similarity").fit(texts)
    added = model.explain("Crude, olive and green")
    assert added.to_dict("index") == {
        "tea": {"weight": 1, "because of": "green"},
        "oil": {"weight": 0.5, "because of": "crude, olive"},
    }
    assert model.associates("OIL").to_dict() == {"crude": 0.25, "olive": 0.25}


def test_too_large_a_product_is_refused():
    model = LatticeExpander(max_bytes=2e6).fit(np.ones((2, 200)))
    X = sparse.csr_array(np.eye(200)[np.arange(2000) % 200])
    assert model.transform(X[:100]).nnz == 100 * 200
    with pytest.raises(ValueError, match="expanded matrix.*top_k.*min_df"):
        model.transform(X)


@pytest.mark.parametrize(
    ("X", "cause"),
    [
        (np.zeros((0, 2)), "corpus is empty"),
        (np.zeros((2, 0)), "vocabulary is empty"),
        ([[np.nan, 1]], "NaN"),
        ([[-1, 1]], "negative"),
    ],
)
def test_bad_input_names_its_cause(X, cause):
    with pytest.raises(ValueError, match=cause):
        LatticeExpander().fit(X)
