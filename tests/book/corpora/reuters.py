from shortexp.datasets import load_scipy_docstrings

corpus = load_scipy_docstrings()
texts, labels = corpus["text"], corpus["label"]
thesaurus = {}  # or wordnet_thesaurus(texts), which downloads WordNet
example = "Compute the eigenvalues of a sparse matrix"
n_splits = 2
