from shortexp.datasets import load_scipy_docstrings

docs = load_scipy_docstrings().query("label in ['linalg', 'special', 'stats']")
texts, labels = docs["text"], docs["label"]
lengths = [(51, 200), (1, 50)]
size, n_splits = 135, 15
