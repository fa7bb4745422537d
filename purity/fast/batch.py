"""Nodes of similar size, padded into one array so that each NumPy call serves them all.

A padding row has no weight and every value missing, so no split sees it. A large node is a
batch of one.
"""

from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from typing import Any, NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray
from toolz import groupby

from purity.fast.arrays import Floats, Ints
from purity.fast.sample import Sample
from purity.spec.tally import Tally
from purity.spec.ties import Margins

BLOCK = 1 << 16  # numbers in one array: attributes are taken a few at a time, to stay in cache
FEW_ROWS = 63  # up to here, a set of rows fits in the bits of one integer
MAX_ROWS = 1 << 14  # in a batch of several nodes, with their padding
MAX_PADDING = 1 << 14  # values; to pad more would cost more than another batch does
NO_ATTRIBUTE = -1  # pads the attributes of a node that has fewer than the others

Scalar = TypeVar("Scalar", bound=np.generic)


class Request(NamedTuple):
    """A node to be searched, and the attributes to try there, in the order that wins a tie."""

    sample: Sample
    tally: Tally
    margins: Margins
    attributes: Sequence[int]


def batches(requests: Sequence[Request], positions: Sequence[int]) -> Iterator[Sequence[int]]:
    """Divide some of the requests, given by position, into batches that need little padding."""
    if len(positions) == 1:
        yield positions
        return
    # The trees of a forest can differ in their priors, or in the least weight of a leaf.
    for alike in groupby(lambda at: requests[at].sample.coded.plan, positions).values():
        alike.sort(key=lambda at: len(requests[at].sample.rows))
        while alike:
            batch = [alike.pop()]
            width, padding = len(requests[batch[0]].sample.rows), 0
            while alike and width * (len(batch) + 1) <= MAX_ROWS:
                size = len(requests[alike[-1]].sample.rows)
                padding += (width - size) * len(requests[alike[-1]].attributes)
                if padding > MAX_PADDING or size <= FEW_ROWS < width:
                    break
                batch.append(alike.pop())
            yield batch


class Block(NamedTuple):
    """The ranks of a few attributes. Line `i * nodes + node` holds the i-th attribute of a node."""

    attributes: list[int]  # of each line
    ranks: Ints  # by attribute, node and row; whoever takes the block may overwrite them


class Batch:
    """Some nodes of one tree, or of the trees of one forest. An array has a row for each node."""

    def __init__(self, requests: Sequence[Request]) -> None:
        self.requests = requests
        self.samples = [request.sample for request in requests]
        self.sizes = [len(sample.rows) for sample in self.samples]
        self.nodes = len(requests)
        self.width = max(self.sizes)
        self.coded = coded = self.samples[0].coded
        self.plan = coded.plan
        self.same_data = all(sample.coded is coded for sample in self.samples)
        self.same_attributes = self.same_data and all(
            request.attributes is requests[0].attributes for request in requests
        )
        self.unweighted = all(sample.numerators is None for sample in self.samples)
        if self.nodes > 1:
            self._is_row = np.arange(self.width) < np.array(self.sizes)[:, None]
        self.rows = self.padded([sample.rows for sample in self.samples], coded.padding_row)

    def padded(self, arrays: Sequence[NDArray[Scalar]], padding: int = 0) -> NDArray[Scalar]:
        """One array from an array for each node."""
        if self.nodes == 1:
            return arrays[0][None]
        together = np.full(self._is_row.shape, padding, arrays[0].dtype)
        together[self._is_row] = np.concatenate(arrays)
        return together

    def column(self, values: Sequence[float]) -> Any:
        """A number for each node, in a form that broadcasts along the rows."""
        return values[0] if self.nodes == 1 else np.array(values)[:, None]

    def weights(self, each: Sequence[Floats | None]) -> Floats:
        """The weight of every row, given those of each node, or None where all are 1."""
        if self.unweighted:
            return np.ones((1, self.width)) if self.nodes == 1 else self._is_row.astype(float)
        pairs = zip(each, self.sizes, strict=True)
        return self.padded([np.ones(size) if own is None else own for own, size in pairs])

    @cached_property
    def positions(self) -> Ints:
        """The position of each row in the flattened batch."""
        return np.arange(self.nodes * self.width, dtype=np.int32).reshape(self.nodes, -1)

    def classes(self) -> tuple[Ints, list[Sequence[int]]]:
        """Each row's class, numbered among the classes of its node; and those, for each node."""
        if self.same_data:
            targets = self.coded.targets.take(self.rows)
        else:
            targets = self.padded([sample.coded.targets[sample.rows] for sample in self.samples])
        count = len(self.requests[0].tally)
        if count <= 2:
            return targets, [range(count)] * self.nodes
        present: list[Sequence[int]] = [
            [k for k, weight in enumerate(request.tally) if weight] for request in self.requests
        ]
        numbers = np.zeros(self.nodes * count, np.int32)
        numbers[[node * count + k for node, own in enumerate(present) for k in own]] = [
            number for own in present for number in range(len(own))
        ]
        return numbers.take(targets + self.column(range(0, len(numbers), count))), present

    def blocks(
        self, depth: int = 1, wanted: Callable[[int], bool] | None = None
    ) -> Iterator[Block]:
        """The wanted attributes, a few at a time. The caller holds `depth` numbers for each value."""
        requests = self.requests[:1] if self.same_attributes else self.requests
        lists = [[*filter(wanted, r.attributes)] if wanted else [*r.attributes] for r in requests]
        step = max(1, BLOCK // (self.nodes * self.width * depth))
        for start in range(0, max(map(len, lists)), step):
            some = [attributes[start : start + step] for attributes in lists]
            yield self._shared_block(some[0]) if self.same_attributes else self._mixed_block(some)

    @cached_property
    def _all_ranks(self) -> Ints:
        """By attribute, node and row. They are transposed a piece at a time, to stay in cache."""
        rows, table = self.rows.ravel(), self.coded.ranks
        ranks = np.empty((table.shape[1], len(rows)), table.dtype)
        step = max(1, BLOCK // table.shape[1])
        for start in range(0, len(rows), step):
            ranks[:, start : start + step] = table.take(rows[start : start + step], axis=0).T
        return ranks.reshape(-1, *self.rows.shape)

    def _shared_block(self, attributes: list[int]) -> Block:
        if 2 * len(self.requests[0].attributes) > self.coded.ranks.shape[1]:
            ranks = self._all_ranks.take(attributes, axis=0)
        else:
            ranks = self.coded.ranks[self.rows, np.array(attributes)[:, None, None]]
        lines = attributes if self.nodes == 1 else [a for a in attributes for _ in self.samples]
        return Block(lines, ranks)

    def _mixed_block(self, lists: Sequence[list[int]]) -> Block:
        count = max(map(len, lists))
        attributes = [
            own[i] if i < len(own) else NO_ATTRIBUTE for i in range(count) for own in lists
        ]
        by_node = np.array(attributes).reshape(count, -1, 1)
        places = by_node + self.rows * self.coded.ranks.shape[1]
        ranks = np.empty(places.shape, np.int32)
        for node, sample in enumerate(self.samples):
            ranks[:, node] = sample.coded.ranks.take(places[:, node])
        ranks[by_node[:, :, 0] == NO_ATTRIBUTE] = self.coded.missing_rank
        return Block(attributes, ranks)

    def sort(self, block: Block, tags: Ints, limit: int) -> tuple[Ints, Ints]:
        """The ranks of each line in order, and with them their rows' tags, which are below the limit.

        Packing each tag under its rank makes this one plain sort of integers.
        """
        packed, bits = block.ranks, (limit - 1).bit_length()
        if bits + self.coded.missing_rank.bit_length() > 31:
            packed = packed.astype(np.int64)
        packed <<= bits
        packed |= tags
        packed.sort()
        tags = packed & ((1 << bits) - 1)
        packed >>= bits
        return packed, tags
