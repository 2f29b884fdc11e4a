"""The running example of Boutari, Carpineto and Nicolussi (2010)."""

import pandas as pd

_ATTRIBUTES = {
    "a": "breathes in water",
    "b": "can fly",
    "c": "has beak",
    "d": "has hands",
    "e": "has wings",
    "f": "lives in water",
    "g": "is viviparous",
    "h": "produces light",
}
_ANIMALS = {
    "bat": "beg",
    "eagle": "bce",
    "monkey": "dg",
    "parrot fish": "acf",
    "penguin": "cef",
    "shark": "af",
    "lantern fish": "afh",
}


def load_vertebrates() -> pd.DataFrame:
    """Load seven animals × eight attributes, reconstructed from the paper's text."""
    rows = [[letter in has for letter in _ATTRIBUTES] for has in _ANIMALS.values()]
    return pd.DataFrame(rows, list(_ANIMALS), list(_ATTRIBUTES.values()))
