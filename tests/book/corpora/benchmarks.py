from shortexp.datasets import load_scipy_docstrings

development = {}
held_out = {"SciPy": load_scipy_docstrings()}
only_clustered = []
seeds = range(2)
