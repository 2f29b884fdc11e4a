import numpy as np
import pytest
from scipy.spatial.distance import cdist
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.metrics import accuracy_score, f1_score

from shortexp.datasets import load_scipy_docstrings
from shortexp.expanders.variants import Original
from shortexp.studies.classify import (
    CosineCentroid,
    f1_and_accuracy,
    make_lsa,
    split_tfidf,
)


def test_counting_once_equals_a_vectoriser_fitted_on_the_training_texts():
    texts = load_scipy_docstrings()["text"].to_numpy()
    train, test = np.split(np.random.default_rng(0).permutation(len(texts)), [500])
    plain = TfidfVectorizer().fit(texts[train])
    ours = split_tfidf(Original().fit_transform(texts), train, test)
    for rows, matrix in zip((train, test), ours, strict=True):
        assert abs(matrix - plain.transform(texts[rows])).max() < 1e-12


@pytest.mark.parametrize(
    "classes, options",
    [
        ([0, 1], {}),
        (["neg", "pos"], {"pos_label": "pos"}),
        (list("abcde"), {"average": "macro"}),
    ],
)
def test_scores_equal_scikit_learns(classes, options):
    rng = np.random.default_rng(0)
    for guesses in (classes, classes[:1], classes[1:]):
        truth, predicted = rng.choice(classes, 40), rng.choice(guesses, 40)
        assert f1_and_accuracy(truth, predicted) == pytest.approx(
            {
                "f1": f1_score(truth, predicted, **options),
                "accuracy": accuracy_score(truth, predicted),
            }
        )


def test_centroids_agree_with_scipys_cosine():
    rng = np.random.default_rng(0)
    X, y, new = (
        rng.normal(size=(60, 5)),
        rng.integers(3, size=60),
        rng.normal(size=(99, 5)),
    )
    unit = X / np.linalg.norm(X, axis=1, keepdims=True)
    centroids = [unit[y == label].mean(axis=0) for label in range(3)]
    predicted = CosineCentroid().fit(X, y).predict(new)
    assert (predicted == cdist(new, centroids, "cosine").argmin(axis=1)).all()


def test_lsa_of_a_small_corpus_keeps_all_its_cosines():
    texts = ["wild geese", "wild ducks", "tame ducks swim"]
    counts = Original().fit_transform(texts)
    latent, tfidf = (
        make_lsa(counts).transform(counts),
        TfidfVectorizer().fit_transform(texts),
    )
    assert np.allclose(latent @ latent.T, (tfidf @ tfidf.T).toarray())
