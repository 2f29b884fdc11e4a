import pytest

from shortexp.datasets import load_wordnet
from shortexp.expanders.thesaurus import lemma, usual_pos


@pytest.fixture(autouse=True)
def wordnet(need_data):
    need_data("nltk_data/corpora/wordnet.zip")
    return load_wordnet()


def test_lemmas_are_those_of_nltks_lemmatiser(wordnet, monkeypatch):
    import nltk.corpus
    from nltk.stem import WordNetLemmatizer

    monkeypatch.setitem(vars(nltk.corpus), "wordnet", wordnet)
    words = ["geese", "days", "was", "running", "glasses", "qqq", "URL"]
    assert list(map(lemma, words)) == list(map(WordNetLemmatizer().lemmatize, words))


def test_usual_part_of_speech():
    words = ["dog", "bought", "happy", "quickly", "qqq"]
    assert list(map(usual_pos, words)) == ["noun", "verb", "adjective", "adverb", None]
