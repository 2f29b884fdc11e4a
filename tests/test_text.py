import pandas as pd
import pytest

from shortexp.text import check_texts, stop_list, tokenize


@pytest.mark.parametrize(
    ("text", "language", "tokens"),
    [
        ("ISPARTA İzmir", "Turkish", ["ısparta", "izmir"]),
        ("ISPARTA I\u0307zmir", "english", ["isparta", "izmir"]),
        ("cafe\u0301—Café", "french", ["café", "café"]),
        ("हिन्दी भाषा।", "hindi", ["हिन्दी", "भाषा"]),
        ("snake_case, <b>", "english", ["snake", "case", "b"]),
    ],
)
def test_tokens(text, language, tokens):
    assert tokenize(text, language) == tokens


def test_a_stop_list_is_lowered_like_the_texts():
    assert stop_list(["NASIL"], "turkish") == {"nasıl"}
    with pytest.raises(ValueError, match="load_stop_words"):
        stop_list("turkish")


@pytest.mark.parametrize(
    ("texts", "cause"),
    [
        ([], "corpus is empty"),
        ("one text", "one string"),
        (pd.DataFrame({"text": ["a"]}), "text column"),
        (pd.Series(["a", None]), "Text 1.*NaN"),
    ],
)
def test_what_is_no_corpus(texts, cause):
    with pytest.raises(ValueError, match=cause):
        check_texts(texts)
