"""The stored benchmark timed the same results that the code gives now."""

from pathlib import Path

import pandas as pd

from shortexp import BagOfWords, ConceptLattice, term_associations
from shortexp.datasets import load_reuters

TABLE = Path(__file__).parents[2] / "notebooks" / "results" / "performance.csv"


def test_the_stored_sizes_for_the_headlines(need_data):
    need_data("nltk_data/corpora/reuters.zip")
    sizes = pd.read_csv(TABLE, index_col=["work", "texts"])["size"]
    X = BagOfWords().fit_transform(load_reuters()["text"])
    assert len(ConceptLattice(X)) == sizes["lattice", 8025]
    assert len(ConceptLattice(X)) == sizes["pyfim Eclat", 8025]
    assert term_associations(X, "damped_proximity").nnz == sizes["damped", 8025]
