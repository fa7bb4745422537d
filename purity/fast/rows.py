"""`spec.rows.Rows` on arrays."""

from collections.abc import Iterable, Sequence
from fractions import Fraction
from typing import NamedTuple, cast

import numpy as np

from purity.fast import dense
from purity.fast.arrays import UNPLACED, Ints, grouped, keys_of, routes_of
from purity.fast.batch import Batch, Request, batches
from purity.fast.coded import Coded, over_one_denominator
from purity.fast.sample import Sample
from purity.fast.search import SplitSearch
from purity.fast.surrogates import SurrogateSearch
from purity.spec.data import KeyedCells
from purity.spec.numbers import Rational, exact
from purity.spec.problem import Problem
from purity.spec.rows import Candidates
from purity.spec.splits import Part, Split
from purity.spec.tally import like, weight_of
from purity.spec.tied import EVERY_TIE
from purity.spec.ties import margins_at
from purity.spec.tree import Fork, Test


class _Shortlist(NamedTuple):
    """The candidates among some attributes, with up to so many of those that surely tie."""

    attributes: Sequence[int]
    ties: int
    found: list[Candidates]

    def answers(self, attributes: Sequence[int], ties: int) -> bool:
        return self.attributes == attributes and self.ties >= ties


class FastRows:
    """The rows at a node. Tallies are exact; only the search for splits uses floats."""

    __slots__ = (
        "below",
        "count",
        "margins",
        "problem",
        "rounded",
        "sample",
        "shortlist",
        "surrogates",
        "tally",
    )

    def __init__(self, sample: Sample, part: Part, rounded: bool = False) -> None:
        self.sample = sample
        self.problem = sample.coded.problem
        self.rounded = rounded
        self.tally = sample.total = part.tally
        self.count = part.rows
        self.margins = margins_at(self.tally, self.problem.learner.tolerance, rounded)
        # Results that were computed in a batch, each with the test or attributes that it is for.
        self.below: tuple[Test, list[FastRows]] | None = None
        self.shortlist: _Shortlist | None = None
        self.surrogates: tuple[Split, list[Split]] | None = None

    def request(self, attributes: Sequence[int]) -> Request:
        """The node as a search sees it."""
        return Request(self.sample, self.tally, self.margins, attributes)

    def candidates(
        self, attributes: Sequence[int], ties: int = 1, within: float = 0
    ) -> list[Candidates]:
        if self.shortlist and not within and self.shortlist.answers(attributes, ties):
            return self.shortlist.found
        return _shortlists([self.request(attributes)], ties, within)[0]

    def surrogate_candidates(self, chosen: Split, every: bool = False) -> list[Split]:
        if self.surrogates and self.surrogates[0] is chosen and not every:
            return self.surrogates[1]
        batch = Batch([self.request(self.problem.attributes)])
        return SurrogateSearch(batch, [chosen], every).surrogate_candidates()[0]

    def measure(self, test: Test) -> Split:
        return self.sample.split(test)

    def partition_ahead(self, test: Test) -> list["FastRows"]:
        """The children that the next `partition` by this test will give; none if it cannot place a row."""
        if self.sample.sorted_by(test)[1][0].rows:
            return []
        self.below = test, self.partition(Fork(self.tally, 0, test))
        return self.below[1]

    def partition(self, fork: Fork) -> list["FastRows"]:
        if self.below and self.below[0] is fork.test:
            _, ready = self.below
            self.below = None  # or else the root would hold the rows of every node
            return ready
        sample, rounded = self.sample, self.rounded
        groups, parts = sample.sorted_by(fork.test)
        if parts[0].rows and (fork.surrogates or isinstance(fork.fallback, int)):
            groups = routes_of(fork, self.problem.data.columns, sample.rows) - UNPLACED
            parts = sample.parts(groups, len(parts))
        lost, *placed = grouped(groups, [part.rows for part in parts])
        children: Iterable[tuple[Sample, Part] | None]
        if len(lost) and fork.fallback == "every branch":
            missing, *known = sample.integer_tallies(groups, len(parts))
            # Only the ratios of the weights matter, and integers add far faster than long fractions.
            weights = [weight_of(like(self.tally, integers)) for integers in known]
            shares, rounds = self.problem.learner.missing.shares(weights)
            rounded |= rounds

            def child(at: Ints, own: Sequence[int], share: Fraction) -> tuple[Sample, Part] | None:
                shared = lost if share else lost[:0]
                if not (rows := len(at) + len(shared)):
                    return None
                part, whole = share.as_integer_ratio()
                below = sample.with_share(at, shared, share)
                sums = [a * whole + b * part for a, b in zip(own, missing, strict=True)]
                return below, below.part(sums, rows)

            children = map(child, placed, known, shares)
        else:
            pairs = zip(placed, parts[1:], strict=True)
            children = [(sample.pick(at), part) if part.rows else None for at, part in pairs]
        made = [FastRows(*pair, rounded) if pair else None for pair in children]
        if all(made):
            return cast("list[FastRows]", made)
        empty = FastRows(sample.pick(lost[:0]), sample.coded.no_rows, rounded)
        return [rows or empty for rows in made]

    def values(self, attribute: int) -> Sequence[Rational]:
        coded = self.sample.coded
        ranks = self.sample.ranks(attribute)
        ranks.sort()
        distinct = ranks < coded.missing_rank
        distinct[1:] &= ranks[1:] != ranks[:-1]
        keys = cast("Sequence[float]", coded.distinct[attribute].take(ranks[distinct]))
        return KeyedCells(self.problem.data.columns[attribute], keys)

    def positions(self) -> list[int]:
        positions: list[int] = np.sort(self.sample.rows).tolist()
        return positions

    def weights(self) -> dict[int, Rational]:
        sample, rows = self.sample, self.sample.rows.tolist()
        if sample.numerators is None:
            return dict.fromkeys(rows, 1)
        known = {n: exact(Fraction(n, sample.denominator)) for n in set(sample.numerators)}
        return dict(zip(rows, map(known.__getitem__, sample.numerators), strict=True))


def _shortlists(requests: Sequence[Request], ties: int, within: float) -> list[list[Candidates]]:
    """The candidates of each node, from the dense search where it applies and else the general one."""
    if ties > 1 and any(request.sample.coded.plan.every_tie for request in requests):
        ties = EVERY_TIE
    found: list[list[Candidates]] = [[] for _ in requests]
    is_dense: list[int] = []
    others: list[int] = []
    for at, request in enumerate(requests):
        if request.attributes and len(request.sample.rows) > 1:
            (is_dense if dense.applies(request) else others).append(at)
    for positions in batches(requests, is_dense):
        shortlists = dense.candidates([requests[at] for at in positions], ties, within)
        for at, shortlist in zip(positions, shortlists, strict=True):
            if shortlist is None:
                others.append(at)
            else:
                found[at] = shortlist
    for positions in batches(requests, others):
        search = SplitSearch(Batch([requests[at] for at in positions]), ties, within)
        for at, shortlist in zip(positions, search.candidates(), strict=True):
            found[at] = shortlist
    return found


def search_ahead(
    nodes: Sequence[FastRows], attributes: Sequence[Sequence[int]], ties: int = 1
) -> None:
    """Search some nodes together, each among its own attributes, before they are asked one by one."""
    asked = [
        (rows, own)
        for rows, own in zip(nodes, attributes, strict=True)
        if not (rows.shortlist and rows.shortlist.answers(own, ties))
    ]
    shortlists = _shortlists([rows.request(own) for rows, own in asked], ties, 0)
    for (rows, own), found in zip(asked, shortlists, strict=True):
        rows.shortlist = _Shortlist(own, ties, found)


def search_surrogates_ahead(chosen: Sequence[tuple[FastRows, Split]]) -> None:
    """The same for the surrogates of some nodes' chosen splits."""
    requests = [rows.request(rows.problem.attributes) for rows, _ in chosen]
    for positions in batches(requests, range(len(requests))):
        nodes, splits = zip(*(chosen[at] for at in positions), strict=True)
        search = SurrogateSearch(Batch([requests[at] for at in positions]), splits, every=False)
        for rows, split, found in zip(nodes, splits, search.surrogate_candidates(), strict=True):
            rows.surrogates = split, found


def fast_rows(problem: Problem) -> FastRows:
    """The rows at the root."""
    data, coded = problem.data, Coded(problem)
    counted = ~np.isnan(keys_of(data.target))
    counted[list(problem.learner.reading.left_out(data))] = False
    sample = Sample(coded, counted.nonzero()[0])
    if data.weights is not None:
        keys, kinds = np.unique(keys_of(data.weights)[sample.rows], return_inverse=True)
        numerators, denominator = over_one_denominator(
            [data.weights.cell(key) for key in keys.tolist()]
        )
        sample = Sample(coded, sample.rows, numerators[kinds], denominator).pick(
            (numerators != 0)[kinds].nonzero()[0]
        )
    return FastRows(sample, sample.whole())


def under(rows: FastRows, problem: Problem) -> FastRows:
    """The same rows under another learner that reads the data alike."""
    sample = rows.sample
    same = Sample(sample.coded.under(problem), sample.rows, sample.numerators, sample.denominator)
    return FastRows(same, Part(rows.tally, rows.count), rows.rounded)
