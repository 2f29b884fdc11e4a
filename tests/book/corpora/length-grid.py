from shortexp.datasets import load_scipy_docstrings

docs = load_scipy_docstrings().query("label in ['linalg', 'special', 'stats']")
texts, labels = docs["text"], docs["label"]
lengths = [(56, 200), (41, 55), (1, 40)]
size, n_splits = 45, 10
