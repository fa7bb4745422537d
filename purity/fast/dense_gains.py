"""The gain of a threshold after each row of a batch, if no value is missing and no row has a weight.

A kernel gives each row a tag, which is sorted along with the row's rank. From the tags in order it
computes the gains, and running sums that identify the rows below each threshold.
"""

import math
from abc import ABC, abstractmethod
from collections.abc import Sequence

import numpy as np

from purity.fast import screen
from purity.fast.arrays import Floats, Ints
from purity.fast.batch import FEW_ROWS, Batch
from purity.fast.estimate import to_float
from purity.fast.screen import x_log_x


class Kernel(ABC):
    """The gains of one criterion. Each list has an item for each node."""

    tags: Ints
    tag_limit: int
    depth: int  # how many numbers it holds for each value
    errors: Sequence[float]
    units: Sequence[float]  # of the gains
    totals: Sequence[Sequence[int]]  # what the running sums come to

    def __init__(self, batch: Batch) -> None:
        below = np.arange(1.0, batch.width + 1)
        # The number of rows below and above each threshold.
        self.sides: tuple[Floats, Floats] = below, batch.column(batch.sizes) - below

    @abstractmethod
    def gains(self, tags: Ints) -> tuple[Floats, list[Ints]]:
        """The gains, and the running sums. Past a node's last threshold both are arbitrary."""


class ClassKernel(Kernel):
    """A row's tag is its class, so the running counts of the tags are exact contingency tables."""

    def __init__(self, batch: Batch) -> None:
        super().__init__(batch)
        self.tags, self.present = batch.classes()
        self.tag_limit = count = max(map(len, self.present))
        self.depth = count - 1
        self.errors = [screen.error_bound(0, 3 * count, 1)] * batch.nodes
        self.units = [1.0] * batch.nodes
        tallies = [
            [int(request.tally[k]) for k in present] + [0] * (count - len(present))
            for request, present in zip(batch.requests, self.present, strict=True)
        ]
        self.totals = [tally[:-1] for tally in tallies]
        self.by_gini = batch.plan.by_gini
        sizes = batch.column(batch.sizes)
        totals = [batch.column(column) for column in zip(*tallies, strict=True)]
        below, above = self.sides[0], np.maximum(self.sides[1], 1.0)
        if self.by_gini:
            self.expected = [below * (total / sizes) for total in totals[:-1]]
            self.scale = (2.0 if count == 2 else 1.0) / (below * above)
        else:
            self.below = below.astype(np.intp)
            # Each node has a table of x log x, for every fraction of its rows.
            self.terms = terms = x_log_x(np.arange(batch.width + 1) / sizes).ravel()
            self.offset = offset = batch.column(range(0, len(terms), batch.width + 1))
            self.ends = [offset + total for total in totals]
            self.fixed = -(
                terms.take(offset + self.below) + terms.take(offset + above.astype(np.intp))
            )
            self.fixed -= sum(map(terms.take, self.ends))

    def gains(self, tags: Ints) -> tuple[Floats, list[Ints]]:
        if self.tag_limit == 2:
            counts = [(tags ^ 1).cumsum(axis=2, dtype=np.int32)]
        else:
            counts = [(tags == k).cumsum(axis=2, dtype=np.int32) for k in range(self.depth)]
        return (self._gini(counts) if self.by_gini else self._information(counts)), counts

    def _gini(self, counts: Sequence[Ints]) -> Floats:
        # The decrease is Σ (L_c − |L| p_c)² / (|L| |R|), and the differences sum to 0.
        total: Floats = counts[0] - self.expected[0]
        gains = np.square(total)
        if len(counts) > 1:
            for count, expected in zip(counts[1:], self.expected[1:], strict=True):
                excess = count - expected
                total += excess
                gains += np.square(excess, out=excess)
            gains += np.square(total, out=total)
        gains *= self.scale
        return gains

    def _information(self, counts: Sequence[Ints]) -> Floats:
        gains: Floats = np.zeros(counts[0].shape) + self.fixed
        for count, end in zip([*counts, self.below - sum(counts)], self.ends, strict=True):
            gains += self.terms.take(self.offset + count) + self.terms.take(end - count)
        return gains


class VarianceKernel(Kernel):
    """A row's tag is its position, and one running sum of y gives every gain."""

    def __init__(self, batch: Batch) -> None:
        super().__init__(batch)
        outcomes = [sample.float_outcomes(None) for sample in batch.samples]
        y = batch.padded([values for values, _ in outcomes])
        # In fixed point the running sums are exact, and faster. They stay below 2⁶³.
        one = 2.0 ** (61 - batch.width.bit_length())
        self.y = (y * one).astype(np.int64)
        self.tags = batch.positions
        self.tag_limit = y.size
        self.depth = 1
        self.units = [to_float(unit * unit) for _, unit in outcomes]
        # A short right branch inherits the error of a long left sum, which costs a factor of √n.
        self.errors = [
            screen.error_bound(n * (math.isqrt(n) + 1), 6, screen.size_of_outcomes(squares / n))
            for n, squares in zip(batch.sizes, (y * y).sum(axis=1).tolist(), strict=True)
        ]
        self.is_small = batch.width <= FEW_ROWS
        self.totals = [[(1 << n) - 1] if self.is_small else [] for n in batch.sizes]
        below, above = self.sides
        self.expected = below * (self.y.sum(axis=1, keepdims=True) / batch.column(batch.sizes))
        self.scale = one**-2 / (below * np.maximum(above, 1))

    def gains(self, tags: Ints) -> tuple[Floats, list[Ints]]:
        # The decrease is (Σ_L y − |L| mean)² / (|L| |R|).
        sums = self.y.take(tags, mode="clip")
        gains: Floats = sums.cumsum(axis=2, out=sums) - self.expected
        gains *= gains
        gains *= self.scale
        if not self.is_small:
            return gains, []
        return gains, [(np.int64(1) << tags % tags.shape[2]).cumsum(axis=2)]  # sets of rows
