"""Small sets of players whose games tie them most closely to each other."""

from collections.abc import Callable
from typing import Any

import numpy as np

from bayeselo.arrays import Ints
from bayeselo.laplacian import Laplacian


def clusters(hessian: Laplacian, largest_tight: int, smallest_loose: int) -> tuple[Ints, Ints]:
    """Two labellings of one group, both made by joining along the strongest links first.

    No tight cluster has more than `largest_tight` players. Loose clusters are unions of tight ones, and
    have at least `smallest_loose`.
    """
    pairs = hessian.pairs
    strength = hessian.weights / np.minimum(hessian.diagonal[pairs.first], hessian.diagonal[pairs.second])
    order = np.argsort(-strength)
    links = np.column_stack([pairs.first[order], pairs.second[order]])
    tight = _joined(np.arange(pairs.players), links, lambda one, other: one + other <= largest_tight)
    return tight, _joined(tight, links, lambda one, other: (one < smallest_loose) | (other < smallest_loose))


def _joined(labels: Ints, links: Ints, may_join: Callable[[Any, Any], Any]) -> Ints:
    """Kruskal's algorithm, where `may_join` judges two clusters by their sizes."""
    # Few of the later links still join anything, so each batch is first sifted in bulk.
    for batch in np.array_split(links, -(-len(links) // len(labels))):
        sizes, ends = np.bincount(labels), labels[batch]
        ends = ends[(ends[:, 0] != ends[:, 1]) & may_join(*sizes[ends].T)]
        parent, size = list(range(len(sizes))), sizes.tolist()
        for one, other in ends.tolist():
            one, other = _root(parent, one), _root(parent, other)
            if one != other and may_join(size[one], size[other]):
                parent[other] = one
                size[one] += size[other]
        if len(ends):
            labels = np.unique([_root(parent, label) for label in range(len(size))], return_inverse=True)[1][
                labels
            ]
    return labels


def _root(parent: list[int], label: int) -> int:
    while parent[label] != label:
        parent[label] = parent[parent[label]]
        label = parent[label]
    return label
