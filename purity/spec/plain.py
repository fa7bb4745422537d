"""The plain engine: an implementation of `Rows` that visits every row and offers every split."""

from collections.abc import Iterable, Sequence
from functools import cached_property
from itertools import repeat

from attrs import evolve, frozen
from toolz import groupby

from purity.spec.data import Cell
from purity.spec.missing import portions
from purity.spec.numbers import Rational, exact
from purity.spec.parts.missing import surrogate_candidates_of
from purity.spec.parts.tests import admissible_splits
from purity.spec.problem import Problem
from purity.spec.rows import Candidates, Example, PlainCandidate
from purity.spec.splits import Groups, Part, Split
from purity.spec.surrogates import route
from purity.spec.tally import Moments, Tally, pool, weight_of
from purity.spec.ties import Margins, margins_at
from purity.spec.tree import Fork, Test, arity, branch_of


def tally_of(examples: Iterable[Example], nothing: Tally) -> Tally:
    """The class counts of some rows or, if the empty summary `nothing` is a `Moments`, their moments.

    >>> from purity.spec.plain import tally_of
    >>> from purity.spec.rows import Example
    >>> tally_of([Example((), 1, 2), Example((), 1, 3)], nothing=(0, 0))
    (0, 5)
    """
    if isinstance(nothing, Moments):
        pairs = ((example.weight, example.target) for example in examples)
        return Moments(*pool([nothing, *((w, w * y, w * y * y) for w, y in pairs)]))
    weights = list(nothing)
    for example in examples:
        weights[int(example.target)] += example.weight
    return tuple(weights)


def examples_of(problem: Problem) -> list[Example]:
    """The rows that are used in training: those with a known target and a positive weight.

    Theorem: `the_root_has_the_rows_that_count`.

    >>> from purity.api.stepping import rows_of
    >>> from purity.spec.plain import examples_of
    >>> melon = purity.read("melon")
    >>> examples_of(rows_of(melon, purity.ID3).problem)[0]
    Example(cells=(None, 0), target=0, weight=1, position=0)
    """
    data = problem.data
    columns = [column.cells() for column in data.columns]
    weights: Iterable[Cell] = repeat(1) if data.weights is None else data.weights.cells()
    return [
        Example(
            tuple(column[row] for column in columns),
            exact(problem.outcomes[int(target)]) if problem.learner.regression else target,
            weight,
            row,
        )
        for row, (target, weight) in enumerate(zip(data.target.cells(), weights, strict=False))
        if target is not None and weight
    ]


@frozen(eq=False)
class PlainRows:
    """The rows at a node, held as a plain list."""

    problem: Problem
    examples: Sequence[Example]
    rounded: bool = False

    @cached_property
    def tally(self) -> Tally:
        return tally_of(self.examples, self.problem.nothing)

    @property
    def count(self) -> int:
        return len(self.examples)

    @cached_property
    def margins(self) -> Margins:
        return margins_at(self.tally, self.problem.learner.tolerance, self.rounded)

    def splits(self, attribute: int) -> list[Split]:
        """Every admissible split of an attribute. Theorem: `each_node_is_right`."""
        by_value = groupby(lambda example: example.cells[attribute], self.examples)
        groups: Groups = {value: self._part(by_value[value]) for value in self.values(attribute)}
        missing = self._part(by_value.get(None, []))
        return admissible_splits(self.problem, attribute, groups, missing, self.margins.weight)

    def candidates(
        self, attributes: Sequence[int], ties: int = 1, within: float = 0
    ) -> list[Candidates]:
        found = {
            a: [PlainCandidate(split, self.problem) for split in self.splits(a)] for a in attributes
        }
        return [Candidates(a, kept, len(kept)) for a, kept in found.items() if kept]

    def surrogate_candidates(self, chosen: Split, every: bool = False) -> list[Split]:
        def sides(examples: Sequence[Example]) -> Part:
            left, right = (self._branch(chosen.test, side, examples) for side in (0, 1))
            return Part((weight_of(left.tally), weight_of(right.tally)), left.rows + right.rows)

        def of(attribute: int) -> list[Split]:
            by_value = groupby(lambda example: example.cells[attribute], self.examples)
            groups: Groups = {value: sides(by_value[value]) for value in self.values(attribute)}
            return surrogate_candidates_of(
                self.problem, attribute, groups, chosen, self.margins.weight
            )

        return [
            split for a in self.problem.attributes if a != chosen.test.attribute for split in of(a)
        ]

    def measure(self, test: Test) -> Split:
        branches = tuple(self._branch(test, v, self.examples) for v in range(arity(test)))
        return Split(test, branches, weight_of(self._branch(test, None, self.examples).tally))

    def partition(self, fork: Fork) -> list["PlainRows"]:
        """The rows of each branch. Theorem: `a_partition_conserves_weight`."""
        by_route = groupby(lambda example: route(fork, example.cells), self.examples)
        placed = [by_route.get(v, []) for v in range(fork.branches)]
        if "every branch" not in by_route:
            return [PlainRows(self.problem, examples, self.rounded) for examples in placed]
        known = [sum(example.weight for example in examples) for examples in placed]
        used, rounded = self.problem.learner.missing.shares(known)
        for example in by_route["every branch"]:
            for examples, weight in zip(placed, portions(example.weight, used), strict=True):
                if weight:
                    examples.append(evolve(example, weight=weight))
        return [PlainRows(self.problem, examples, self.rounded or rounded) for examples in placed]

    def values(self, attribute: int) -> list[Rational]:
        """The known values of an attribute, in ascending order.

        Theorem: `thresholds_are_midpoints`.
        """
        return sorted(
            {cell for example in self.examples if (cell := example.cells[attribute]) is not None}
        )

    def positions(self) -> list[int]:
        return sorted(example.position for example in self.examples)

    def weights(self) -> dict[int, Rational]:
        return {example.position: example.weight for example in self.examples}

    def _part(self, examples: Sequence[Example]) -> Part:
        return Part(tally_of(examples, self.problem.nothing), len(examples))

    def _branch(self, test: Test, branch: int | None, examples: Sequence[Example]) -> Part:
        return self._part(
            [e for e in examples if branch_of(test, e.cells[test.attribute]) == branch]
        )


def plain_rows(problem: Problem) -> PlainRows:
    """The training rows at the root of a tree.

    >>> from purity.api.stepping import rows_of
    >>> from purity.spec.plain import plain_rows
    >>> weather = purity.read("weather")
    >>> plain_rows(rows_of(weather, purity.ID3).problem).tally
    (5, 9)
    """
    left_out = set(problem.learner.reading.left_out(problem.data))
    return PlainRows(problem, [e for e in examples_of(problem) if e.position not in left_out])
