"""The shortlist of splits at a node, for any learner that `plan` knows."""

import math
from collections import Counter
from collections.abc import Callable, Sequence
from fractions import Fraction
from functools import partial
from itertools import repeat

import numpy as np
from attrs import frozen
from toolz import groupby

from purity.fast import candidates
from purity.fast.arrays import Floats, Ints, first_few
from purity.fast.candidates import FEW_ROWS, Histogram, blocks
from purity.fast.screen import Batch, Build, Entry, Screen, Screened, near_top, x_log_x
from purity.peers.sorted_levels import SortedLevels
from purity.spec.bits import NO_BITS
from purity.spec.parts.tests import Subsets, admissible_splits, one_level
from purity.spec.rows import Candidate, Candidates, PlainCandidate
from purity.spec.tree import Multiway


@frozen
class Estimated:
    """Splits with their estimated scores, one to a column."""

    attributes: Ints
    pooled: Floats  # the tally of each split's known rows
    gain: Floats
    error: float
    information: tuple[Floats, Floats] | None  # and its error
    build: Callable[[int], Build]
    table: Callable[[int], object]  # a key that only splits of equal score share, or None
    tables: Floats | None = None  # the same as columns, where thousands may be alike


class SplitSearch:
    """Collects the splits that could win, attribute by attribute."""

    def __init__(self, screen: Screen, ties: int) -> None:
        self.screen, self.plan, self.ties = screen, screen.plan, ties
        self.grouping = screen.sample.coded.search.categorical
        # Unless a rule needs every attribute's best, a split has to be near the best of all.
        self.across = not self.plan.each_attribute
        self.entries: list[Entry] = []
        self.numbers: Counter[int] = Counter()

    def shortlist(self, attributes: Sequence[int]) -> list[Candidates]:
        """The candidates of these attributes."""
        coded, cells = self.screen.sample.coded, self.screen.channels.size
        unscreened = {
            a for a in attributes if isinstance(self.grouping, SortedLevels) and not coded.is_cut[a]
        }
        two_sided = [
            a
            for a in attributes
            if self.plan.two_sided and coded.has_missing[a] and a not in unscreened
        ]
        ordinary = sorted(set(attributes) - set(two_sided) - unscreened)
        for block in blocks([a for a in ordinary if coded.is_cut[a]], cells):
            self.consider(candidates.cut_batch(self.screen, block))
        for block in blocks([a for a in ordinary if not coded.is_cut[a]], len(self.screen.weights)):
            self.consider_levels(
                candidates.histogram(self.screen.sample, self.screen.channels, block)
            )
        for attribute in two_sided:
            self.consider(
                candidates.with_missing_sides(self.screen, self.tests(attribute), attribute)
            )
        found = groupby(lambda entry: entry.candidate.attribute, self.finalists())
        seen: Counter[object] = Counter()

        def wanted(entry: Entry) -> bool:
            seen[entry.table] += 1
            return entry.table is None or seen[entry.table] <= self.ties

        shortlists = {
            a: self.every_split(a)
            if a in unscreened
            else [e.candidate for e in found.get(a, ()) if wanted(e)]
            for a in attributes
        }
        return [
            Candidates(a, shortlist, self.numbers[a])
            for a, shortlist in shortlists.items()
            if shortlist
        ]

    def every_split(self, attribute: int) -> Sequence[Candidate]:
        """All the splits of a category, from its exact tallies."""
        sample, problem = self.screen.sample, self.screen.sample.coded.problem
        groups, missing = candidates.groups_of(sample, attribute)
        splits = admissible_splits(problem, attribute, groups, missing, self.screen.margins.weight)
        self.numbers[attribute] = len(splits)
        return [PlainCandidate(split, problem) for split in splits]

    def finalists(self) -> list[Entry]:
        """The entries that are still in the running when all have come in."""
        if not self.across or len(self.entries) < 2:
            return self.entries
        low, high = np.array([(entry.low, entry.high) for entry in self.entries]).T
        margin = self.screen.margin * self.numbers.total()
        kept = near_top(low, high, np.zeros(1, int), margin, chain=False)
        return [entry for entry, keep in zip(self.entries, kept.tolist(), strict=True) if keep]

    def floor(self, attribute: int) -> float:
        """A score below which a split of this attribute cannot matter."""
        rivals = (e.low for e in self.entries if self.across or e.candidate.attribute == attribute)
        return max(rivals, default=-math.inf) - self.screen.margin * (self.numbers.total() + 2**20)

    def tests(self, attribute: int) -> Batch | None:
        """The two-way tests of one attribute."""
        screen = self.screen
        if screen.sample.coded.is_cut[attribute]:
            return candidates.cut_batch(screen, [attribute])
        levels = candidates.histogram(screen.sample, screen.channels, [attribute])
        return (
            candidates.one_level_batch(screen.sample, levels, screen.whole)
            if len(levels.rows)
            else None
        )

    def consider(self, batch: Batch | None) -> float:
        """Shortlist some two-way splits. Returns a bound on the gain of those that are forbidden."""
        if batch is None or not len(batch.attributes):
            return -math.inf
        screen, error = self.screen, self.screen.error(2)
        left, right = screen.weight(batch.left), screen.weight(batch.right)
        known, pooled = left + right, batch.left + batch.right
        gain = screen.cost(pooled, known)
        gain -= screen.cost(batch.left, left)
        gain -= screen.cost(batch.right, right)
        information = None
        if self.plan.by_ratio:
            spread = x_log_x(left / screen.total) + x_log_x(right / screen.total)
            information = screen.information(spread, known, error)

        def table(i: int) -> object:
            if not self.across:
                return None
            if screen.whole:
                return frozenset([batch.left[:, i].tobytes(), batch.right[:, i].tobytes()])
            return batch.sides and batch.sides(i)

        allowed = screen.admissible(batch, left, right)
        tables = (
            np.vstack([batch.left, batch.right])
            if self.across and screen.whole and not batch.is_cut
            else None
        )
        scored = Estimated(
            batch.attributes, pooled, gain, error, information, batch.build, table, tables
        )
        self.enter(scored, allowed.nonzero()[0])
        return float(gain[~allowed].max(initial=-math.inf)) + error

    def consider_levels(self, levels: Histogram) -> None:
        """Shortlist the splits of some categorical attributes."""
        if not len(levels.rows):
            return
        screen, starts = self.screen, levels.starts
        if self.grouping is one_level:
            self.consider(candidates.one_level_batch(screen.sample, levels, screen.whole))
            return
        error, attributes = screen.error(int(levels.lengths.max())), levels.attributes[starts]
        weights = screen.weight(levels.tallies)
        known = np.add.reduceat(weights, starts)
        pooled = np.add.reduceat(levels.tallies, starts, axis=1)
        gain = screen.cost(pooled, known)
        gain -= np.add.reduceat(screen.cost(levels.tallies, weights), starts)
        if isinstance(self.grouping, Subsets):
            for i in (-gain).argsort().tolist():
                # No grouping of the levels gains more than keeping them all apart.
                if gain[i] + error >= self.floor(int(attributes[i])):
                    self.consider_subsets(
                        int(attributes[i]),
                        levels.tallies[:, starts[i] : starts[i] + levels.lengths[i]],
                    )
            return

        def build(i: int) -> Build:
            attribute = int(attributes[i])
            return partial(
                screen.sample.split,
                Multiway(
                    attribute, len(screen.sample.coded.problem.schema.attributes[attribute].levels)
                ),
            )

        sure, maybe = (
            np.add.reduceat(flags, starts, dtype=np.intp) >= 2
            for flags in screen.reaches(weights, levels.rows, screen.min_leaf())
        )
        spread = np.add.reduceat(x_log_x(weights / screen.total), starts)
        information = screen.information(spread, known, error) if self.plan.by_ratio else None
        allowed = screen.ask(build, sure, maybe).nonzero()[0]
        self.enter(
            Estimated(attributes, pooled, gain, error, information, build, lambda _: None), allowed
        )

    def consider_subsets(self, attribute: int, tallies: Floats) -> None:
        """Shortlist the subsets of one attribute."""
        screen = self.screen
        groups, _ = candidates.groups_of(screen.sample, attribute)
        for masks in Subsets().masks(screen.sample.coded.problem, groups, screen.margins.weight):
            batches = candidates.subset_batches(screen, attribute, groups, tallies, masks)
            bound = max(map(self.consider, batches), default=-math.inf)
            # Further subsets matter only if a forbidden prefix would have been in the running.
            if bound == -math.inf or bound < self.floor(attribute):
                return

    def enter(self, scored: Estimated, allowed: Ints) -> None:
        """Add the allowed splits that could win."""
        if not len(allowed):
            return
        screen, attributes, gain = self.screen, scored.attributes, scored.gain
        error, information = scored.error, scored.information
        if len(allowed) < len(gain):
            attributes, gain = attributes[allowed], gain[allowed]
            information = information and (information[0][allowed], information[1][allowed])
        self.numbers.update({a: n for a, n in enumerate(np.bincount(attributes).tolist()) if n})
        kept, low, high = screen.shortlist(attributes, gain, error, information, self.across)
        if scored.tables is not None and len(kept) > FEW_ROWS > self.ties:
            few = first_few(scored.tables[:, allowed[kept]], self.ties)
            kept, low, high = kept[few], low[few], high[few]
        value, doubt = (
            (part[kept].tolist() for part in information)
            if information
            else (repeat(0), repeat(math.inf))
        )
        chosen = allowed[kept]
        # If the known rows are of one class, every test of the attribute gains exactly 0.
        idle = np.add.reduce(scored.pooled[:, chosen] != 0) == (-1 if self.plan.regression else 1)
        columns = (c.tolist() for c in (chosen, attributes[kept], gain[kept], low, high, idle))
        idlers: Counter[int] = Counter()
        for i, attribute, about, least, most, is_idle, divisor, unsure in zip(
            *columns, value, doubt, strict=False
        ):
            if is_idle:
                idlers[attribute] += 1
                if idlers[attribute] > self.ties:
                    continue
            bounds = screen.in_true_units(about, error), (divisor - unsure, divisor + unsure)
            candidate = Screened(screen.sample, attribute, scored.build(i), *bounds)
            if is_idle:
                candidate.gains_nothing(Fraction(0) if self.plan.by_gini else NO_BITS)
            self.entries.append(Entry(candidate, least, most, scored.table(i)))
