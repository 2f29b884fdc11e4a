import pickle

import pandas as pd
import pytest
from sklearn.base import clone

from shortexp import (
    MEASURES,
    BagOfWords,
    FeedbackExpander,
    LatticeVectorizer,
    WordNetExpander,
)

TEXTS = ["News: U.S. oil, crude OIL"] * 2 + ["news of the tea", "tea news once"]
METHODS = [
    BagOfWords(),
    FeedbackExpander(),
    WordNetExpander({"oil": ["petrol"], "crude": ["petrol"]}),
    *map(LatticeVectorizer, MEASURES),
]


def test_preprocessing():
    bag = BagOfWords()
    assert bag.fit_transform(TEXTS).toarray()[[0, 3]].tolist() == [
        [1, 1, 1, 0],
        [0, 1, 0, 1],
    ]
    assert bag.get_feature_names_out().tolist() == ["crude", "news", "oil", "tea"]


@pytest.mark.parametrize("method", METHODS, ids=repr)
def test_the_common_form(method):
    model = clone(method)
    X = model.fit_transform(iter(TEXTS))
    assert X.shape == (4, len(model.get_feature_names_out()))
    copy = pickle.loads(pickle.dumps(model))
    assert (copy.transform(pd.Series(TEXTS, index=[9, 3, 5, 1])) != X).nnz == 0
    assert copy.transform(["", "unheard words"]).nnz == 0
    assert copy.explain("unheard").empty
    with pytest.raises(ValueError, match="vocabulary is empty.*min_df=2"):
        clone(method).fit(["the oil", "the tea"])
