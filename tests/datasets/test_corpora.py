import pytest

from shortexp.datasets import (
    load_benchmark,
    load_reuters,
    load_sentiment140,
    load_stop_words,
)


def test_reuters_has_the_published_classes(need_data):
    need_data("nltk_data/corpora/reuters.zip")
    table = load_reuters()
    sizes = [3923, 2292, 374, 326, 309, 272, 151, 144, 122, 112]
    assert table["label"].value_counts().tolist() == sizes
    assert not table["text"].str.contains("&lt;|\n").any()


@pytest.mark.parametrize(
    ("name", "file", "n_texts", "n_classes"),
    [
        ("SearchSnippets", "txt", 12340, 8),
        ("StackOverflow", "txt", 20000, 20),
        ("Biomedical", "txt", 20000, 20),
        ("GoogleNews-T", "jsonl", 11109, 152),
        ("Tweet", "jsonl", 2472, 89),
        ("AgNews", "tsv", 8000, 4),
    ],
)
def test_benchmarks_have_the_published_sizes(name, file, n_texts, n_classes, need_data):
    need_data(f"benchmarks/{name}.{file}")
    table = load_benchmark(name)
    assert (len(table), table["label"].nunique()) == (n_texts, n_classes)
    assert not table["text"].iloc[0].startswith("\ufeff")


@pytest.mark.slow
def test_sentiment140_is_balanced(need_data):
    need_data("sentiment140/trainingandtestdata.zip")
    counts = load_sentiment140()["label"].value_counts().to_dict()
    assert counts == {0: 800_000, 1: 800_000}


def test_stop_words(need_data):
    need_data("nltk_data/corpora/stopwords.zip")
    assert "için" in load_stop_words("Turkish")
    with pytest.raises(ValueError, match="no stop list for 'elvish'.*german"):
        load_stop_words("elvish")


def test_an_unknown_set_lists_the_choices():
    with pytest.raises(ValueError, match="AgNews"):
        load_benchmark("agnews2")
