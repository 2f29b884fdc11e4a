from shortexp.datasets import load_scipy_docstrings

topics = load_scipy_docstrings().query("label in ['special', 'stats']")
texts, labels = topics["text"], topics["label"]
lengths = topic_lengths = [(61, 200), (49, 60), (39, 48), (1, 38)]
long, middle, bump, short = 200, 60, 48, 38
size, topic_size, n_splits = 60, 60, 3
n_samples, small_size = 3, 24
null_lengths, null_size, null_splits = [(1, 45), (46, 200)], 90, 10
