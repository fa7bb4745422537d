"""The shortlist of surrogates at each node of a batch."""

from collections.abc import Callable, Iterable, Sequence
from functools import partial
from typing import NamedTuple, cast

import numpy as np

from purity.fast.arrays import UNPLACED, Flags, Floats, Ints, runs
from purity.fast.batch import Batch, Block
from purity.fast.categories import (
    Histogram,
    categories_present,
    counted_groups,
    histogram,
    one_against_rest,
)
from purity.fast.estimate import to_float
from purity.fast.sample import counted_part
from purity.fast.screen import ROUNDOFF
from purity.fast.shortlist import linked_to_top
from purity.fast.splits import running_sums, sweep
from purity.spec.parts.missing import Surrogates, surrogate_candidates_of
from purity.spec.parts.tests import Subsets, one_level
from purity.spec.splits import Groups, Part, Split
from purity.spec.tree import OneLevel, Test


class Offer(NamedTuple):
    """Some tests of one attribute, still to be made, and bounds on the agreement of their best."""

    attribute: int
    low: float
    high: float
    make: Callable[[], Iterable[Split]]


class SurrogateSearch:
    """Looks for the tests that agree most with the chosen split of each node.

    The two channels are the weight that the chosen split sends left, and right.
    """

    def __init__(self, batch: Batch, chosen: Sequence[Split], every: bool) -> None:
        self.batch = batch
        self.chosen = chosen
        self.routing = cast("Surrogates", batch.coded.problem.learner.missing)
        self.offers: list[list[Offer]] = [[] for _ in chosen]
        self.sides = [
            sample.sorted_by(split.test)[0] + UNPLACED
            for sample, split in zip(batch.samples, chosen, strict=True)
        ]
        self.padded_sides = batch.padded(self.sides, UNPLACED)
        weights, units, exact = zip(*(s.float_weights() for s in batch.samples), strict=True)
        self.is_exact = all(exact)
        self.channels = (self.padded_sides == np.arange(2)[:, None, None]) * batch.weights(weights)
        self.errors = np.array([0 if own else (batch.width + 8) * 4 * ROUNDOFF for own in exact])
        self.majority = self.channels.sum(axis=2).max(axis=0) - 2 * self.errors
        margins = [request.margins.weight for request in batch.requests]
        self.margins = np.minimum([*map(to_float, margins, units)], 1e300) * (1 + 2.0**-40)
        # Where agreements are exact and tie only if equal, just the first best test matters.
        self.first_only = np.array(
            [own and not margin and not every for own, margin in zip(exact, margins, strict=True)]
        )

    def surrogate_candidates(self) -> list[list[Split]]:
        """The possible surrogates of each node, in tie order."""
        batch, is_numeric = self.batch, self.batch.coded.is_numeric
        if (
            batch.unweighted
            and self.first_only.all()
            and all(s.coded.is_dense for s in batch.samples)
        ):
            self._dense_thresholds()
        else:
            for block in batch.blocks(2, is_numeric.__getitem__):
                self._thresholds(block)
            for block in batch.blocks(1, lambda a: not is_numeric[a]):
                self._categories(block, histogram(batch, block, self.channels))
        made = [self._made(node) for node in range(batch.nodes)]
        self.offers.clear()  # they refer back to this search, and would keep its arrays alive
        return made

    def _made(self, node: int) -> list[Split]:
        """The tests of the attributes that may be among the few that are kept."""
        own, limit = self.chosen[node].test.attribute, self.routing.limit
        offers = [offer for offer in self.offers[node] if offer.attribute != own]
        position = self.batch.coded.tie_order
        offers.sort(key=lambda offer: position[offer.attribute])
        if self.first_only[node] and 0 < limit < len(offers):
            last = sorted((-offer.low, i) for i, offer in enumerate(offers))[limit - 1]
            offers = [offer for i, offer in enumerate(offers) if (-offer.high, i) <= last]
        return [split for offer in offers for split in offer.make()]

    def _offer(
        self,
        block: Block,
        line: int,
        bounds: tuple[float, float],
        make: Callable[[], Iterable[Split]],
    ) -> None:
        self.offers[line % self.batch.nodes].append(Offer(block.attributes[line], *bounds, make))

    def _parts(self, node: int, groups: Ints, count: int) -> list[Part]:
        """In each group, the exact weight that the chosen split sends to each side."""
        sides = self.sides[node]
        placed = (sides != UNPLACED).nonzero()[0]
        sample = self.batch.samples[node].pick(placed)
        return sample.parts_by(groups[placed], count, sides[placed], 2)

    def _split(self, node: int, test: Test, table: Sequence[int] | None) -> list[Split]:
        """A test with its exact counts. A table gives them if they are numbers of rows."""
        if table is None:
            groups = self.batch.samples[node].branches(test) - UNPLACED
            return [Split(test, tuple(self._parts(node, groups, 3)[1:]))]
        a, b, c, d = table
        return [Split(test, (counted_part((a, b)), counted_part((c, d))))]

    def _threshold(
        self, node: int, gap: tuple[int, int, int], table: Sequence[int] | None
    ) -> list[Split]:
        return self._split(node, self.batch.samples[node].coded.threshold(*gap), table)

    def _best(
        self, lines: Ints, left: Floats, right: Floats, allowed: Flags | bool
    ) -> Iterable[tuple[int, int, float, Sequence[int] | None]]:
        """The two-way tests that beat the majority and may be the best of their line.

        Each comes as its position, its line, its agreement, and its table if that counts rows.
        """
        agreement = np.maximum(left[0] + right[1], left[1] + right[0])
        majority = self.majority.take(lines % self.batch.nodes if self.batch.nodes > 1 else 0)
        if not len(at := ((agreement > majority) & allowed).nonzero()[0]):
            return ()
        nodes = lines[at] % self.batch.nodes
        error = self.errors[nodes]
        low, high = agreement[at] - error, agreement[at] + error
        at = at[linked_to_top(low, high, lines[at], self.margins[nodes])]
        wanted = ~self.first_only[lines[at] % self.batch.nodes]
        wanted[runs(lines[at])[0]] = True
        at = at[wanted]
        tables = [None] * len(at)
        if self.batch.unweighted:
            tables = np.vstack([left[:, at], right[:, at]]).T.astype(np.intp).tolist()
        return zip(at.tolist(), lines[at].tolist(), agreement[at].tolist(), tables, strict=True)

    def _thresholds(self, block: Block) -> None:
        """Offer the best thresholds of some numeric attributes."""
        swept, fewest = sweep(self.batch, block), self.routing.fewest_rows
        below, above = left, right = running_sums(swept, self.channels, self.is_exact)
        if fewest and not self.batch.unweighted:  # with no weights, the sums count the rows
            placed = (self.padded_sides != UNPLACED)[None] * 1.0
            below, above = running_sums(swept, placed, is_exact=True)
        allowed = not fewest or np.minimum(below.sum(axis=0), above.sum(axis=0)) >= fewest
        for at, line, agreement, table in self._best(swept.lines, left, right, allowed):
            make = partial(self._threshold, line % self.batch.nodes, swept.gap(at), table)
            self._offer(block, line, (agreement, agreement), make)

    def _dense_thresholds(self) -> None:
        """`_thresholds` in fewer passes, if no value is missing and no row has a weight."""
        batch, fewest = self.batch, max(self.routing.fewest_rows, 1)
        counts = [[part.rows for part in split.branches] for split in self.chosen]
        imbalance = batch.column([right - left for left, right in counts])
        below = np.arange(1, batch.width + 1)
        is_allowed = (below >= fewest) & (below <= batch.column(batch.sizes) - fewest)
        start = (2 * below + imbalance).astype(np.int32)
        for block in batch.blocks():
            ranks, sides = batch.sort(block, (self.padded_sides > 0).astype(np.int32), 2)
            to_right = sides.cumsum(axis=2, dtype=np.int32)
            lead = np.abs(start - 4 * to_right)  # twice the agreement, less the number of rows
            in_order = ranks.ravel()
            lead.ravel()[:-1] *= in_order[:-1] != in_order[1:]
            lead *= is_allowed
            at = lead.argmax(axis=2).ravel() + np.arange(0, lead.size, batch.width)
            at = at[(lead.take(at).reshape(-1, batch.nodes) > np.abs(imbalance).T).ravel()]
            columns = (at, lead.take(at), to_right.take(at), in_order[at], in_order[at + 1])
            for place, merit, b, low, high in zip(*(c.tolist() for c in columns), strict=True):
                line, row = divmod(place, batch.width)
                left, right = counts[node := line % batch.nodes]
                table = (row + 1 - b, b, left - (row + 1 - b), right - b)
                make = partial(self._threshold, node, (block.attributes[line], low, high), table)
                self._offer(block, line, (merit, merit), make)

    def _categories(self, block: Block, found: Histogram) -> None:
        """Offer the tests of those categorical attributes that could beat the majority."""
        if not len(found.lines):
            return
        batch, categorical = self.batch, self.batch.coded.search.categorical
        if categorical is one_level and not self.routing.fewest_rows:
            tests = one_against_rest(batch, block, found, self.is_exact)
            categories = found.categories[found.one_against_rest()]
            for at, line, agreement, table in self._best(
                tests.lines, tests.left, tests.right, True
            ):
                test = OneLevel(block.attributes[line], categories.item(at))
                make = partial(self._split, line % batch.nodes, test, table)
                self._offer(block, line, (agreement, agreement), make)
            return
        lines = found.lines[found.starts]
        at_best = np.add.reduceat(found.counts.max(axis=0), found.starts)
        for run in (at_best > self.majority[lines % batch.nodes]).nonzero()[0].tolist():
            # Only a free choice of subset is sure to send each category its better way.
            high, line = at_best.item(run), lines.item(run)
            low = high if isinstance(categorical, Subsets) else 0
            make = partial(self._by_rule, line % batch.nodes, block.attributes[line], found, run)
            self._offer(block, line, (low, high), make)

    def _by_rule(self, node: int, attribute: int, found: Histogram, run: int) -> list[Split]:
        """The learner's own candidates for a categorical attribute."""
        sample, _, margins, _ = self.batch.requests[node]
        groups: Groups
        if self.batch.unweighted:
            groups = counted_groups(found, run)
        else:
            present, places = categories_present(sample, attribute)
            groups = dict(zip(present, self._parts(node, places, len(present) + 1), strict=False))
        return surrogate_candidates_of(
            sample.coded.problem, attribute, groups, self.chosen[node], margins.weight
        )
