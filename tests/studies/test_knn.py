from collections import Counter

import numpy as np
from sklearn.neighbors import KNeighborsClassifier

from shortexp.studies.knn import knn_predict


def test_equals_scikit_learn_where_nothing_ties():
    rng = np.random.default_rng(0)
    similarities, labels = rng.random((50, 40)), rng.integers(2, size=40)
    for k, found in knn_predict(similarities, labels, [1, 3, 9]).items():
        peer = KNeighborsClassifier(k, metric="precomputed").fit(
            np.ones((40, 40)), labels
        )
        assert np.array_equal(found, peer.predict(1 - similarities))


def test_ties_follow_the_stated_rules():
    rng = np.random.default_rng(0)
    similarities, labels = rng.integers(3, size=(60, 30)) / 7, rng.integers(4, size=30)
    for k, found in knn_predict(similarities, labels, [2, 4, 50]).items():
        nearest = np.argsort(-similarities, kind="stable")[:, :k]
        assert found.tolist() == [
            Counter(labels[n]).most_common(1)[0][0] for n in nearest
        ]
