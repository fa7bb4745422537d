"""`spec.rows.Rows` on arrays."""

from collections.abc import Hashable, Sequence
from fractions import Fraction
from typing import overload

import numpy as np

from purity.fast import dense, dense_regression
from purity.fast.arrays import UNPLACED, Ints, grouped, keys_of, routes_of
from purity.fast.coded import Coded, over_one_denominator
from purity.fast.sample import Sample
from purity.fast.screen import Screen
from purity.fast.search import Search
from purity.fast.surrogates import SurrogateSearch
from purity.spec.data import Cell
from purity.spec.numbers import Rational
from purity.spec.problem import Problem, margins_at
from purity.spec.rows import Offer, branch_shares
from purity.spec.splits import Part, Split
from purity.spec.tally import like, weight_of
from purity.spec.tree import Fork, Test


class _Cells(Sequence[Rational]):
    """Sorted ranks that become exact cells only when they are looked at."""

    def __init__(self, coded: Coded, attribute: int, ranks: Ints) -> None:
        self.coded, self.attribute, self.ranks = coded, attribute, ranks

    def __len__(self) -> int:
        return len(self.ranks)

    @overload
    def __getitem__(self, at: int) -> Rational: ...
    @overload
    def __getitem__(self, at: slice) -> Sequence[Rational]: ...
    def __getitem__(self, at: int | slice) -> Rational | Sequence[Rational]:
        if isinstance(at, slice):
            return _Cells(self.coded, self.attribute, self.ranks[at])
        return self.coded.cell(self.attribute, self.ranks.item(at))


class FastRows:
    """The rows at a node. Tallies are exact; only the search for splits uses floats."""

    __slots__ = ("count", "margins", "problem", "rounded", "sample", "tally")

    def __init__(self, sample: Sample, part: Part, rounded: bool = False) -> None:
        self.sample, self.problem, self.rounded = sample, sample.coded.problem, rounded
        self.tally, self.count = part
        self.margins = margins_at(self.tally, self.problem.recipe, rounded)

    def offers(self, attributes: Sequence[int], ties: int = 1, within: float = 0) -> list[Offer]:
        if not attributes:
            return []
        if dense.applies(self.sample, attributes):
            if self.problem.recipe.regression:
                offers = dense_regression.offers(self.sample, attributes, ties, within)
            else:
                offers = dense.offers(self.sample, self.tally, attributes, ties, within)
            if offers is not None:
                return offers
        return Search(Screen(self.sample, self.margins, within), ties).offers(attributes)

    def stand_ins(self, chosen: Split, every: bool = False) -> list[Split]:
        if not every and dense.suits_surrogates(self.sample):
            return dense.stand_ins(self.sample, chosen)
        return SurrogateSearch(self.sample, chosen, self.margins.weight, every).stand_ins()

    def measure(self, test: Test) -> Split:
        return self.sample.split(test)

    def partition(self, fork: Fork) -> list["FastRows"]:
        sample = self.sample
        groups, (missing, *parts) = sample.sorted_by(fork.test)
        if missing.rows and (fork.surrogates or isinstance(fork.fallback, int)):
            groups = routes_of(fork, self.problem.data.columns, sample.rows) - UNPLACED
            missing, *parts = sample.parts(groups, fork.branches + 1)
        lost, *placed = grouped(groups, fork.branches + 1)
        empty = (
            FastRows(sample.pick(lost[:0]), Part(self.problem.nothing, 0), self.rounded)
            if fork.branches > 2
            else None
        )
        if not missing.rows or fork.fallback != "every branch":
            return [
                empty if empty and not part.rows else FastRows(sample.pick(at), part, self.rounded)
                for at, part in zip(placed, parts, strict=True)
            ]
        shares, rounded = branch_shares(
            [weight_of(part.tally) for part in parts], self.problem.recipe
        )

        def child(at: Ints, part: Part, share: Fraction) -> FastRows:
            if not share:
                return FastRows(sample.pick(at), part, self.rounded or rounded)
            shared = Part(like(missing.tally, (w * share for w in missing.tally)), missing.rows)
            return FastRows(
                sample.with_share(at, lost, share), part.plus(shared), self.rounded or rounded
            )

        return list(map(child, placed, parts, shares))

    def values(self, attribute: int) -> Sequence[Rational]:
        coded = self.sample.coded
        ranks = coded.ranks[attribute][self.sample.rows]
        ranks.sort()
        distinct = ranks < coded.missing_rank
        distinct[1:] &= ranks[1:] != ranks[:-1]
        return _Cells(coded, attribute, ranks[distinct])

    def count_up_to(self, values: Sequence[Rational], bound: Rational, *, strict: bool) -> int:
        assert isinstance(values, _Cells)
        key = self.problem.data.columns[values.attribute].last_key(bound, strict=strict)
        return int(
            values.ranks.searchsorted(
                values.coded.distinct[values.attribute].searchsorted(key, "right")
            )
        )

    def unplaced(self, test: Test) -> list[tuple[Cell, ...]]:
        coded = self.sample.coded
        lost = coded.ranks[:, self.sample.rows[self.sample.branches(test) == UNPLACED]].T.tolist()
        return [
            tuple(
                None if rank == coded.missing_rank else coded.cell(a, rank)
                for a, rank in enumerate(ranks)
            )
            for ranks in lost
        ]

    def positions(self) -> list[int]:
        positions: list[int] = np.sort(self.sample.rows).tolist()
        return positions

    def fingerprint(self) -> Hashable:
        sample, order = self.sample, self.sample.rows.argsort()
        weights = None if sample.numerators is None else tuple(sample.numerators[order])
        return sample.rows[order].tobytes(), weights, sample.denominator

    def under(self, problem: Problem) -> "FastRows":
        sample = self.sample
        same = Sample(
            sample.coded.under(problem), sample.rows, sample.numerators, sample.denominator
        )
        return FastRows(same, Part(self.tally, self.count), self.rounded)


def fast_rows(problem: Problem) -> FastRows:
    """The rows at the root."""
    data, coded = problem.data, Coded(problem)
    counted = ~np.isnan(keys_of(data.target))
    if problem.recipe.drop_blank_rows:
        counted &= (coded.ranks != coded.missing_rank).any(axis=0)
    sample = Sample(coded, counted.nonzero()[0])
    if data.weights is not None:
        keys, kinds = np.unique(keys_of(data.weights)[sample.rows], return_inverse=True)
        numerators, denominator = over_one_denominator(
            [data.weights.cell(key) for key in keys.tolist()]
        )
        sample = Sample(coded, sample.rows, numerators[kinds], denominator).pick(
            (numerators != 0)[kinds].nonzero()[0]
        )
    return FastRows(sample, sample.parts(np.zeros(len(sample.rows), np.intp), 1)[0])
