from shortexp.datasets import load_scipy_docstrings

corpus = load_scipy_docstrings().sample(200, random_state=0)
texts, labels = corpus["text"].tolist(), corpus["label"].tolist()
