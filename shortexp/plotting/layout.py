"""A layered layout with few crossings, for a small acyclic graph."""

from functools import partial
from graphlib import TopologicalSorter
from itertools import combinations

import numpy as np


def layered_layout(n: int, edges: np.ndarray) -> np.ndarray:
    """Place ``n`` nodes at least 1 apart, with each (upper, lower) edge going down.

    Seeded starts are ordered by barycentres, and the best are improved by swaps within
    a layer.
    """
    uppers = {node: edges[edges[:, 1] == node, 0].tolist() for node in range(n)}
    y = np.zeros(n)
    for node in TopologicalSorter(uppers).static_order():
        y[node] = min(y[uppers[node]], default=1) - 1
    # An unconnected node in a layer leaves a gap for the edges that pass through it.
    passed = {level for a, b in y[edges] for level in range(int(b) + 1, int(a))}
    y = np.append(y, sorted(passed))
    layers = [np.flatnonzero(y == level) for level in np.unique(y)]
    adjacent = np.eye(len(y))
    adjacent[edges[:, 0], edges[:, 1]] = adjacent[edges[:, 1], edges[:, 0]] = 1
    rng, width = np.random.default_rng(0), max(map(len, layers))
    # Narrow layers spread out a little, and do not bunch in the middle.
    slots = [
        (np.arange(len(layer)) - (len(layer) - 1) / 2) * (width / len(layer)) ** 0.7
        for layer in layers
    ]

    cost_of = partial(clutter, n=n, edges=edges)

    def start() -> np.ndarray:
        position = np.column_stack([rng.normal(size=len(y)), y])
        x = position[:, 0]
        for _ in range(4):
            for layer, places in zip(layers, slots, strict=True):
                centres = adjacent[layer] @ x / adjacent[layer].sum(axis=1)
                x[layer[np.argsort(centres, kind="stable")]] = places
        return position

    def improve(position: np.ndarray) -> np.ndarray:
        x, best, before = position[:, 0], cost_of(position), np.inf
        while best < before:
            before = best
            for layer in layers:
                for a, b in combinations(layer, 2):
                    if abs(x[a] - x[b]) > 4:
                        continue
                    x[a], x[b] = x[b], x[a]
                    if (cost := cost_of(position)) < best:
                        best = cost
                    else:
                        x[a], x[b] = x[b], x[a]
        return position

    starts = sorted((start() for _ in range(300)), key=cost_of)
    return min(map(improve, starts[:5]), key=cost_of)[:n]


def clutter(position: np.ndarray, n: int, edges: np.ndarray) -> float:
    """Count crossings, and at thrice the cost, edges through the first ``n`` nodes.

    The edges' slant breaks ties.
    """
    x, y = position[:n].T
    upper, lower = edges.T
    slant, drop = x[lower] - x[upper], y[upper] - y[lower]
    # How far each node lies to the right of each edge's line.
    offset = x - x[upper, None] - (y[upper, None] - y) * (slant / drop)[:, None]
    straddles = offset[:, upper] * offset[:, lower] < -1e-9
    passes = (y < y[upper, None]) & (y > y[lower, None]) & (abs(offset) < 0.25)
    crossings = (straddles & straddles.T).sum() / 2
    return float(crossings + 3 * passes.sum() + 1e-4 * (slant**2).sum())
