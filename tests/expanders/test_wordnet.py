from shortexp import WordNetExpander, wordnet_thesaurus


def test_a_synonym_needs_two_different_terms():
    thesaurus = {"gain": ["profit", "climb"], "earnings": ["profit", "gain"]}
    model = WordNetExpander(thesaurus).fit(["earnings gain"] * 2)
    assert model.get_feature_names_out().tolist() == ["earnings", "gain", "profit"]
    rows = model.transform(["gain gain", "gain earnings earnings"]).toarray()
    assert rows.tolist() == [[0, 1, 0], [1, 1, 1]]


def test_wordnet_is_the_default(need_data):
    need_data("nltk_data/corpora/wordnet.zip")
    texts = ["cars and automobiles", "cars bananas"]
    model = WordNetExpander(min_df=1).fit(texts)
    added = model.explain(texts[0]).index
    assert "motorcar" in added and "railcar" not in added
    assert model.explain(texts[1]).empty
    stored = WordNetExpander(wordnet_thesaurus(texts), min_df=1).fit_transform(texts)
    assert (stored != model.transform(texts)).nnz == 0
