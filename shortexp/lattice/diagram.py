"""Build the cover graph: all of it, or only the part around the term concepts."""

from functools import partial
from typing import NamedTuple

import numpy as np

from shortexp.lattice.context import Context, Sets
from shortexp.lattice.covers import closures, lower_covers, upper_covers
from shortexp.lattice.index import ConceptIndex
from shortexp.lattice.resources import (
    TooLargeError,
    check_memory,
    in_threads,
    kernel,
    progress,
    split,
)

MAX_CONCEPTS = 2_000_000


class Diagram(NamedTuple):
    """Concepts and cover edges. ``term_concepts`` is -1 where a concept is left out."""

    intents: Sets
    sizes: np.ndarray
    edges: np.ndarray
    term_concepts: np.ndarray


@kernel
def _take(sets: Sets, chosen: np.ndarray) -> Sets:
    ptr = np.zeros(len(chosen) + 1, np.int64)
    for i in range(len(chosen)):
        ptr[i + 1] = ptr[i] + sets.ptr[chosen[i] + 1] - sets.ptr[chosen[i]]
    items = np.empty(ptr[-1], np.int32)
    for i in range(len(chosen)):
        for q in range(ptr[i + 1] - ptr[i]):
            items[ptr[i] + q] = sets.items[sets.ptr[chosen[i]] + q]
    return Sets(ptr, items)


def _runs(context: Context, extents: Sets) -> list[tuple[int, int]]:
    """Cut extents into runs that feed every thread, yet end in well under a second."""
    row_length = max(1, len(context.rows.items) // context.n_documents)
    cells = np.clip(extents.ptr[-1] * row_length // 8, 30_000, 1_000_000)
    return split(extents.ptr, max(1, cells // row_length))


def term_concepts(context: Context) -> tuple[ConceptIndex, Sets, np.ndarray]:
    """Return the non-empty term concepts, their extents, and each term's number."""
    frequencies = context.columns.sizes.astype(np.int32)
    used = np.flatnonzero(frequencies).astype(np.int32)
    extents, index = _take(context.columns, used), ConceptIndex()
    numbers = np.full(context.n_terms, -1, np.int32)
    firsts = [used[:0]]
    runs = _runs(context, extents)
    found = in_threads(partial(closures, context.rows, extents), runs)
    for (start, stop), intents in zip(runs, found, strict=True):
        terms = used[start:stop]
        numbers[terms], new = index.add(intents, frequencies[terms])
        firsts.append(terms[new])
    return index, _take(context.columns, np.concatenate(firsts)), numbers


def whole_diagram(context: Context, max_concepts: int, max_bytes: float) -> Diagram:
    """Find every concept and edge by next neighbours, breadth first from the top."""
    n_documents, n_terms = context.n_documents, context.n_terms
    level = Sets(np.array([0, n_documents]), np.arange(n_documents, dtype=np.int32))
    index = ConceptIndex()
    index.add(closures(context.rows, level, 0, 1), level.sizes)
    edges, first, held = [], 0, 0

    def check() -> None:
        if len(index) > max_concepts:
            raise TooLargeError(
                f"The lattice has more than max_concepts={max_concepts:,} concepts. "
                "Use fewer or shorter documents, or fewer terms (min_df); or a measure "
                "that needs no whole lattice (depth of 2 or less, or 'similarity'); "
                "or raise max_concepts."
            )
        check_memory("The lattice", index.nbytes + 2 * held, max_bytes)

    with progress("Lattice", "concepts") as bar:
        while first < len(index):
            expand = partial(lower_covers, context.rows, n_terms, level)
            next_first, below = len(index), []
            for covers, extents in in_threads(expand, _runs(context, level)):
                numbers, new = index.add(covers.intents, covers.sizes)
                edges.append(np.column_stack([covers.origins + first, numbers]))
                below.append(_take(extents, new))
                held += edges[-1].nbytes + below[-1].items.nbytes
                check()
                bar.update(len(new))
            held -= level.items.nbytes
            level, first = Sets.join(below), next_first

    if index.intents.sizes.max() < n_terms:
        is_atom = np.ones(len(index), bool)
        for part in edges:
            is_atom[part[:, 0]] = False
        atoms = np.flatnonzero(is_atom).astype(np.int32)
        edges.append(np.column_stack([atoms, np.full_like(atoms, len(index))]))
        everything = Sets(np.array([0, n_terms]), np.arange(n_terms, dtype=np.int32))
        index.add(everything, np.zeros(1, np.int32))
    check()
    numbers = _locate_terms(index.intents, index.sizes, context.columns.sizes)
    return Diagram(index.intents, index.sizes, np.concatenate(edges), numbers)


@kernel
def _locate_terms(
    intents: Sets, sizes: np.ndarray, frequency: np.ndarray
) -> np.ndarray:
    numbers = np.empty(len(frequency), np.int32)
    for c in range(len(sizes)):
        for p in range(intents.ptr[c], intents.ptr[c + 1]):
            if frequency[intents.items[p]] == sizes[c]:
                numbers[intents.items[p]] = c
    return numbers


def term_neighbourhood(context: Context, max_bytes: float) -> Diagram:
    """Find the term concepts and their covers.

    Every path of one or two edges between term concepts lies in this part.
    """
    index, extents, numbers = term_concepts(context)
    intents, sizes = index.intents, index.sizes
    edges = [np.empty((0, 2), np.int32)]
    down = partial(lower_covers, context.rows, context.n_terms, extents)
    up = partial(upper_covers, context.columns, context.n_documents, intents, sizes)
    up_cost = np.concatenate([[0], np.cumsum(context.columns.sizes[intents.items])])
    down_runs, up_runs = _runs(context, extents), split(up_cost[intents.ptr], 5_000_000)
    held = 0
    with progress("Neighbours", "batches", len(down_runs) + len(up_runs)) as bar:
        for find, runs in (lambda *run: down(*run)[0], down_runs), (up, up_runs):
            for covers in in_threads(find, runs):
                found, _ = index.add(covers.intents, covers.sizes)
                pairs = np.column_stack([covers.origins, found])
                # An edge between two term concepts was already found from above.
                edges.append(pairs[found >= len(sizes), ::-1] if find is up else pairs)
                held += pairs.nbytes
                check_memory(
                    "The terms' neighbours", index.nbytes + 4 * held, max_bytes
                )
                bar.update()
    return Diagram(index.intents, index.sizes, np.concatenate(edges), numbers)
