"""Short-text expansion from concept lattices."""

from shortexp.cluster import ShortTextClusterer
from shortexp.datasets.reader import read_corpus
from shortexp.expanders.bag import BagOfWords
from shortexp.expanders.feedback import FeedbackExpander
from shortexp.expanders.lattice import LatticeExpander, LatticeVectorizer
from shortexp.expanders.vectorizer import ExpandingVectorizer
from shortexp.expanders.wordnet import WordNetExpander, wordnet_thesaurus
from shortexp.lattice import MEASURES, ConceptLattice, TooLargeError, term_associations
from shortexp.studies.compare import compare

__all__ = [
    "MEASURES",
    "BagOfWords",
    "ConceptLattice",
    "ExpandingVectorizer",
    "FeedbackExpander",
    "LatticeExpander",
    "LatticeVectorizer",
    "ShortTextClusterer",
    "TooLargeError",
    "WordNetExpander",
    "compare",
    "read_corpus",
    "term_associations",
    "wordnet_thesaurus",
]
