"""Prediction for many rows at once. Where floats cannot tell the winner, `spec` is asked."""

from collections.abc import Iterator, Sequence
from functools import cached_property, reduce
from itertools import compress

import numpy as np

from purity.compiler import predictor
from purity.fast.arrays import (
    UNPLACED,
    Flags,
    Floats,
    Ints,
    grouped,
    keys_of,
    last_low_key,
    routes_of,
)
from purity.fast.estimate import to_float
from purity.fast.screen import ROUNDOFF
from purity.spec.costs import LeastRisk
from purity.spec.data import Column, pack
from purity.spec.forest import vote
from purity.spec.numbers import Rational
from purity.spec.predict import Predictor
from purity.spec.tally import weight_of
from purity.spec.tree import Fork, Threshold, Tree

_STEPS = 4  # levels to descend between sweeps for the rows that have arrived
_ROWS = 8192  # rows to take down together, so that they stay in cache
_PLAIN = pack([])


class Compiled:
    """A tree as arrays."""

    def __init__(self, tree: Tree) -> None:
        self.tree, self.predictor = tree, predictor(tree)
        size = len(tree.nodes)
        self.attribute, self.last_low = np.zeros(size, np.intp), np.zeros(size)
        self.successor = np.arange(size).repeat(2)  # a node that is not a cut leads to itself
        self.is_numeric = np.zeros(size, bool)
        self.is_fork = np.array([isinstance(node, Fork) for node in tree.nodes])
        cuts = [
            (at, node.test.attribute, last_low_key(node.test, _PLAIN), *tree.children[at])
            for at, node in enumerate(tree.nodes)
            if isinstance(node, Fork)
            and isinstance(node.test, Threshold)
            and all(any(tree.nodes[child].tally) for child in tree.children[at])
        ]
        if cuts:
            at, attribute, last_low, low, high = map(np.array, zip(*cuts, strict=True))
            self.is_numeric[at], self.attribute[at], self.last_low[at] = True, attribute, last_low
            self.successor[2 * at], self.successor[2 * at + 1] = low, high
        self.verdicts: dict[object, Rational] = {}

    @cached_property
    def answers(self) -> Floats:
        """Each node's class distribution, or its mean."""
        width = len(self.tree.schema.classes) or 1
        nodes = self.tree.nodes
        known = {
            kind: [*map(to_float, self.predictor.answer(at))]
            if self.predictor.has_answer(nodes[at])
            else [0.0] * width
            for kind, at in {(node.tally, node.label): at for at, node in enumerate(nodes)}.items()
        }
        return np.array([known[node.tally, node.label] for node in nodes])

    def verdict_at(self, position: int) -> Rational:
        """The prediction for a row that ends at one node."""
        node = self.tree.nodes[position]
        # The leaves of a large tree have few distinct tallies.
        if (kind := (node.tally, node.label)) not in self.verdicts:
            self.verdicts[kind] = self.predictor.verdict(tuple(self.predictor.answer(position)))
        return self.verdicts[kind]

    def descend(self, columns: Sequence[Column], count: int) -> Ints:
        """Take complete rows through the cuts, all a level at a time, to the first node of another kind."""
        reached = np.zeros(count, np.intp)
        if not self.is_numeric[0] or any(column.numbers for column in columns):
            return reached
        keys = [keys_of(column) for column in columns]
        for start in range(0, count, _ROWS):
            block = np.stack([column[start : start + _ROWS] for column in keys])
            rows = np.flatnonzero(~np.isnan(block).any(axis=0))
            offset, flat, at = (
                self.attribute * block.shape[1],
                block.ravel(),
                np.zeros(len(rows), np.intp),
            )
            while len(rows):
                for _ in range(_STEPS):
                    at = self.successor.take(
                        2 * at + (flat.take(offset.take(at) + rows) > self.last_low.take(at))
                    )
                reached[start + rows] = at
                going = self.is_numeric.take(at).nonzero()[0]
                rows, at = rows.take(going), at.take(going)
        return reached

    def endings(
        self, columns: Sequence[Column], starts: Ints
    ) -> Iterator[tuple[int, Ints, Floats]]:
        """For the rows that start at forks: each node where some end, those rows, and how much of each."""
        tree = self.tree
        going = self.is_fork[starts].nonzero()[0]
        positions, which, sizes = np.unique(starts[going], return_inverse=True, return_counts=True)
        pending = [
            (position, going[at], np.ones(len(at)))
            for position, at in zip(positions.tolist(), grouped(which, sizes.tolist()), strict=True)
        ]
        while pending:
            position, rows, reach = pending.pop()
            node, children = tree.nodes[position], tree.children[position]
            if not isinstance(node, Fork):
                yield position, rows, reach
                continue
            ways = routes_of(node, columns, rows) - UNPLACED
            lost, *placed = grouped(ways, np.bincount(ways, minlength=len(children) + 1).tolist())
            if node.fallback == "stay":
                yield position, rows[lost], reach[lost]
                lost = lost[:0]
            weights = [weight_of(tree.nodes[child].tally) for child in children]
            total = sum(weights) if len(lost) else 1
            for child, weight, at in zip(children, weights, placed, strict=True):
                if not weight and self.predictor.has_answer(tree.nodes[child]):
                    pending.append((child, rows[at], reach[at]))
                elif not weight:
                    yield position, rows[at], reach[at]
                elif len(at) or len(lost):
                    shared = reach[lost] * (to_float(weight, total) if len(lost) else 1)
                    pending.append(
                        (child, np.append(rows[at], rows[lost]), np.append(reach[at], shared))
                    )

    def mixtures(self, columns: Sequence[Column], count: int) -> tuple[Ints, Floats | None]:
        """The one node where each row ends, or −1; and the mixtures of the rows marked −1."""
        ends = self.descend(columns, count)
        going = self.is_fork[ends]
        if not going.any():
            return ends, None
        mixed, endings = np.zeros((count, self.answers.shape[1])), np.zeros(count, np.intp)
        for position, rows, reach in self.endings(columns, ends.copy()):
            mixed[rows] += reach[:, None] * self.answers[position]
            endings[rows] += 1
            ends[rows] = position
        ends[endings > 1] = -1
        return ends, mixed

    def probabilities(self, columns: Sequence[Column], count: int) -> Floats:
        """Each row's class distribution, or its predicted number, in floating point."""
        ends, mixed = self.mixtures(columns, count)
        return (
            self.answers[ends]
            if mixed is None
            else np.where(ends[:, None] < 0, mixed, self.answers[ends])
        )

    def predictions(self, columns: Sequence[Column], count: int) -> tuple[list[Rational], Ints]:
        """Some exact verdicts, and which of them is each row's."""
        ends, mixed = self.mixtures(columns, count)
        used = np.bincount(ends + 1, minlength=len(self.tree.nodes) + 1)[1:] > 0
        verdicts = [self.verdict_at(position) for position in used.nonzero()[0].tolist()]
        which = (used.cumsum() - 1)[ends]
        if mixed is not None:
            blended = (ends < 0).nonzero()[0]
            others, chosen = settle([self.predictor], columns, blended, mixed[blended])
            which[blended] = len(verdicts) + chosen
            verdicts += others
        return verdicts, which


def settle(
    trees: Sequence[Predictor],
    columns: Sequence[Column],
    rows: Ints,
    mixed: Floats,
    voting: Flags | None = None,
) -> tuple[list[Rational], Ints]:
    """The verdicts for some rows: the best class where it is clear, and else the exact one.

    `voting[t, row]` says whether tree t votes on a row; by default all do.
    """
    first, size = trees[0], 1.0
    verdicts: list[Rational] = list(range(len(first.tree.schema.classes)))
    if isinstance(first.label, LeastRisk):
        worth = np.eye(len(verdicts))
        for mistake, loss in first.label.costs.losses:
            worth[mistake] = to_float(1 - loss) if loss < 1e300 else np.nan  # which is never clear
        mixed, size = mixed @ worth, len(verdicts) * float(np.abs(worth).max())
    which, clear = mixed.argmax(axis=1), np.zeros(len(rows), bool)
    if verdicts:
        ranked = np.sort(np.pad(mixed, ((0, 0), (1, 0)), constant_values=-np.inf))
        steps = max(len(voter.tree.nodes) for voter in trees) + len(trees) + 8
        clear = ranked[:, -1] - ranked[:, -2] > 16 * steps * size * ROUNDOFF + 2 * to_float(
            first.tree.recipe.tolerance
        )
    for i in (~clear).nonzero()[0].tolist():
        cells = [column.cell_at(rows[i]) for column in columns]
        which[i] = len(verdicts)
        voters = trees if voting is None else list(compress(trees, voting[:, rows[i]]))
        verdicts.append(first.verdict(vote(voters, cells)))
    return verdicts, which


def votes(
    trees: Sequence[Compiled], columns: Sequence[Column], count: int
) -> tuple[list[Rational], Ints]:
    """`Compiled.predictions` for a forest."""
    mixed = reduce(np.add, (tree.probabilities(columns, count) for tree in trees)) / len(trees)
    return settle([tree.predictor for tree in trees], columns, np.arange(count), mixed)
