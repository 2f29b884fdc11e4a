"""Expansion by the WordNet synonyms that a text's terms agree on."""

from collections import Counter
from functools import lru_cache
from typing import Any

from scipy import sparse

from shortexp.datasets import load_wordnet
from shortexp.expanders.bag import BagOfWords
from shortexp.text import stop_list


@lru_cache(maxsize=200_000)
def _synonyms(wordnet: Any, term: str) -> frozenset[str]:
    names = (name for synset in wordnet.synsets(term) for name in synset.lemma_names())
    return frozenset(name.lower() for name in names if name.isalpha()) - {term}


def _agreed(wordnet: Any, terms: list[str]) -> list[str]:
    votes = Counter(s for term in set(terms) for s in _synonyms(wordnet, term))
    return [synonym for synonym, n in votes.items() if n > 1]


class WordNetExpander(BagOfWords):
    """Add the synonyms that more than one of a text's terms share, as binary features.

    This is the first rival in Boutari et al. (2010). Asking two terms to agree is its
    way of choosing a sense. Only one-word synonyms count. A synonym that no fitted text
    has is still a feature, if it was added to ``min_df`` of them. English only; WordNet
    is downloaded on first use.

    Parameters
    ----------
    stop_words, language, min_df
        See :class:`BagOfWords`.
    """

    def _learn(self, documents: list[list[str]]) -> None:
        wordnet = load_wordnet()
        counts = Counter(
            term for terms in documents for term in _agreed(wordnet, terms)
        )
        added = {term for term, n in counts.items() if n >= self.min_df}
        added -= stop_list(self.stop_words, self.language)
        terms = sorted(added | self.vocabulary_.keys())
        self.vocabulary_ = {term: column for column, term in enumerate(terms)}

    def _expand(self, documents: list[list[str]]) -> sparse.csr_array:
        wordnet = load_wordnet()
        return self._count([terms + _agreed(wordnet, terms) for terms in documents])

    def _reasons(self, terms: list[str], added: list[str]) -> list[str]:
        wordnet = load_wordnet()
        return [
            ", ".join(t for t in sorted(set(terms)) if synonym in _synonyms(wordnet, t))
            for synonym in added
        ]
