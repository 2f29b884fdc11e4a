"""From strings to terms."""

import unicodedata
from collections.abc import Collection, Iterable

import regex
from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS

StopWords = str | Collection[str] | None

# The standard library's \w leaves out combining marks, and so cuts Hindi words apart.
_WORD = regex.compile(r"[\p{L}\p{N}][\p{L}\p{M}\p{N}]*")
_DOTLESS_I = {"turkish", "tr", "azerbaijani", "az"}


def lower(text: str, language: str = "english") -> str:
    """Put a text in lower case, by the rules of its language.

    Examples
    --------
    >>> lower("İSTANBUL IŞIK", language="turkish")
    'istanbul ışık'
    """
    text = unicodedata.normalize("NFC", text).replace("İ", "i")
    if language.lower() in _DOTLESS_I:
        text = text.replace("I", "ı")
    return text.lower()


def tokenize(text: str, language: str = "english") -> list[str]:
    """Split a text into lower-case runs of letters and digits, in any script.

    Examples
    --------
    >>> tokenize("Café prices: up 5%!")
    ['café', 'prices', 'up', '5']
    """
    return _WORD.findall(lower(text, language))


def stop_list(stop_words: StopWords, language: str = "english") -> frozenset[str]:
    """Turn a ``stop_words`` parameter into a set of lower-case words."""
    if stop_words is None:
        return frozenset()
    if not isinstance(stop_words, str):
        return frozenset(lower(word, language) for word in stop_words)
    if stop_words.lower() == "english":
        return ENGLISH_STOP_WORDS
    raise ValueError(
        f"stop_words must be 'english', None or a list of words, not {stop_words!r}. "
        "For NLTK's lists, pass shortexp.datasets.load_stop_words(language)."
    )


def check_texts(texts: Iterable[str]) -> list[str]:
    """Return the texts as a list, or say why they are not a corpus."""
    if isinstance(texts, str | bytes):
        raise ValueError("Expected a list of texts, got one string. Pass [text].")
    if getattr(texts, "ndim", 1) != 1:
        raise ValueError(
            "Expected a list of raw texts, got a table or a matrix of features. "
            "Of a table, pass the text column."
        )
    texts = list(texts)
    if not texts:
        raise ValueError("The corpus is empty: there are no texts.")
    for position, text in enumerate(texts):
        if not isinstance(text, str):
            advice = (
                "Give each text as one string, not as a list of words or texts."
                if isinstance(text, Iterable)
                else "Drop missing values (None, NaN) or replace them by ''."
            )
            raise ValueError(f"Text {position} is {text!r}, not a string. {advice}")
    return texts
