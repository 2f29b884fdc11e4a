from shortexp.datasets import load_scipy_docstrings

docs = load_scipy_docstrings().query("label in ['linalg', 'special', 'stats']")
texts, labels = docs["text"], docs["label"]
tasks = {"SciPy": (texts, labels, 90)}
n_samples, few_labels, n_draws = 3, [5], 2
