"""Each vector's nearest others by cosine, exactly, in memory that does not grow with the number of pairs."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from session_analytics_dagster.domain.vectors import Vectors

Places = NDArray[np.intp]

# With a power of two, rows compete for the same places in the cache, and reading a column is five times slower.
BLOCK_ROWS = 2064
# Products of 32-bit floats can fall this far short, so those near the threshold are settled in 64 bits.
_ROUNDING = 1e-5
_SCORE_DIGITS = 6


class Edges(NamedTuple):
    sources: Places
    targets: Places
    scores: NDArray[np.float64]


class _Best:
    """For each row, the highest scores so far, highest first, and whose they are."""

    def __init__(self, rows: int, top_k: int, floor: float) -> None:
        self.scores = np.full((rows, top_k), floor, np.float32)
        self.targets = np.full((rows, top_k), -1, np.intp)

    def offer(self, block: Vectors, first_row: int, first_column: int) -> None:
        """Few rows gain from a block, and those by few entries, so taking maxima beats partitioning every row."""
        gaining = np.flatnonzero(block.max(axis=1) > self.scores[first_row : first_row + len(block), -1])
        block, rows = block[gaining], gaining + first_row
        while len(rows):
            places, columns = np.arange(len(rows)), block.argmax(axis=1)
            scores = block[places, columns]
            block[places, columns] = -np.inf
            gains = scores > self.scores[rows, -1]
            self._insert(rows[gains], scores[gains], columns[gains] + first_column)
            if not gains.all():
                block, rows = block[gains], rows[gains]

    def _insert(self, rows: Places, scores: Vectors, targets: Places) -> None:
        self.scores[rows, -1], self.targets[rows, -1] = scores, targets
        order = np.argsort(-self.scores[rows], axis=1, kind="stable")
        self.scores[rows] = np.take_along_axis(self.scores[rows], order, axis=1)
        self.targets[rows] = np.take_along_axis(self.targets[rows], order, axis=1)


def nearest_neighbors(
    vectors: Vectors,
    top_k: int,
    threshold: float,
    progress: Callable[[int, int], None] = lambda _done, _total: None,
    block_rows: int = BLOCK_ROWS,
) -> Edges:
    """`vectors` has one unit vector in each row. Of equal scores, the earlier row's wins."""
    best = _Best(len(vectors), max(1, min(top_k, len(vectors) - 1)), threshold - _ROUNDING)
    starts = range(0, len(vectors), block_rows)
    # Cosine is symmetric, so each product serves the rows of both its blocks.
    pairs = [(first, second) for first in starts for second in starts if first <= second]
    for done, (first, second) in enumerate(pairs):
        progress(done, len(pairs))
        block = vectors[first : first + block_rows] @ vectors[second : second + block_rows].T
        if first == second:
            np.fill_diagonal(block, -np.inf)
        else:
            best.offer(block.T, second, first)
        best.offer(block, first, second)
    sources, ranks = np.nonzero(best.targets >= 0)
    targets = best.targets[sources, ranks]
    scores = _cosines(vectors, sources, targets)
    kept = scores >= threshold
    return Edges(sources[kept], targets[kept], scores[kept])


def _cosines(vectors: Vectors, sources: Places, targets: Places) -> NDArray[np.float64]:
    scores = np.empty(len(sources))
    for start in range(0, len(sources), BLOCK_ROWS):
        part = slice(start, start + BLOCK_ROWS)
        scores[part] = np.einsum("ij,ij->i", vectors[sources[part]], vectors[targets[part]], dtype=np.float64)
    return scores.round(_SCORE_DIGITS)
