"""K-NN on a given similarity, for several K at once.

scikit-learn's breaks a tied vote by the alphabet, and equal distances by the
processor's sort. Binary vectors tie so often that both rules move the scores.
"""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike


def knn_predict(
    similarities: np.ndarray, labels: ArrayLike, ks: Sequence[int]
) -> dict[int, np.ndarray]:
    """Label each query by the majority of its K most similar documents.

    Of equally similar documents, the earlier counts as nearer. A tied vote goes to the
    tied class with the nearest document.

    Parameters
    ----------
    similarities : ndarray of shape (n_queries, n_documents)
        Larger is nearer. They are compared to six decimals.
    labels : array-like of shape (n_documents,)
        The documents' classes.
    ks : sequence of int
        The values of K.

    Examples
    --------
    >>> votes = knn_predict(np.array([[0.9, 0.5, 0.4]]), ["oil", "tea", "tea"], [2, 3])
    >>> votes[2].tolist(), votes[3].tolist()
    (['oil'], ['tea'])
    """
    classes, codes = np.unique(labels, return_inverse=True)
    position, most = np.arange(len(codes)) / len(codes), min(max(ks), len(codes))
    voters = np.empty((len(similarities), most), int)
    for query, row in enumerate(similarities):
        rank = position - np.rint(row * 1e6)
        nearest = np.flatnonzero(rank <= np.partition(rank, most - 1)[most - 1])
        voters[query] = codes[nearest[rank[nearest].argsort()[:most]]]
    queries, predictions = np.arange(len(voters)), {}
    for k in ks:
        support = (voters[:, :k, None] == voters[:, None, :k]).sum(axis=2)
        predictions[k] = classes[voters[queries, support.argmax(axis=1)]]
    return predictions
