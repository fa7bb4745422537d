"""The candidate tests of an attribute at a node, and which of them are admissible.

The argument `groups` summarises the node's rows for each known value of the attribute.
"""

from bisect import bisect_left
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import accumulate, pairwise
from operator import lt
from typing import TypeAlias

from attrs import evolve, frozen
from toolz import concat, unique

from purity.spec.data import Schema
from purity.spec.numbers import Rational, midpoint
from purity.spec.problem import Problem
from purity.spec.splits import Groups, Part, Split, together
from purity.spec.subsets import FEW_LEVELS, every_subset, extreme_subsets, prefixes
from purity.spec.tally import weight_of
from purity.spec.ties import reaches
from purity.spec.tree import Multiway, OneLevel, Subset, Threshold, branch_of
from purity.spec.values import ByName

# Places a threshold between two adjacent values of an attribute.
Placing: TypeAlias = Callable[[Problem, int, Rational, Rational], Threshold]
# Generates the splits of an attribute's known rows, in the order that breaks ties. The last
# argument is the tolerance for comparing weights.
Tests: TypeAlias = Callable[[Problem, int, Groups, Rational], Iterable[Split]]
Size: TypeAlias = Callable[[Part], Rational]


def at_midpoint(_: Problem, attribute: int, low: Rational, high: Rational) -> Threshold:
    """The test x ≤ (a + b) / 2, for two adjacent values a and b (Zhou, section 4.4.1).

    Theorem: `thresholds_are_midpoints`.

    >>> from purity.api.stepping import rows_of
    >>> from purity.spec.parts.tests import at_midpoint
    >>> melon = purity.read("melon")
    >>> at_midpoint(rows_of(melon, purity.ID3).problem, 0, 4, 5).cut
    Fraction(9, 2)
    """
    return Threshold(attribute, midpoint(low, high))


@frozen
class Bins:
    """Thresholds that are fixed in advance for some attributes, by name and in ascending order."""

    given: ByName = ()
    strict: bool = False  # whether a value that equals a threshold goes right

    def of(self, problem: Problem, attribute: int) -> Sequence[Rational] | None:
        """The fixed thresholds of an attribute, or None if any threshold is allowed."""
        return dict(self.given).get(problem.schema.attributes[attribute].name)


@frozen
class Cuts:
    """The tests of a numeric attribute: a threshold between each two adjacent values, lowest first.

    >>> from purity.api.stepping import rows_of
    >>> from purity.spec.parts.tests import Cuts
    >>> from purity.spec.splits import Part
    >>> melon = purity.read("melon")
    >>> groups = {1: Part((1, 0), 1), 2: Part((0, 1), 1), 4: Part((1, 0), 1)}
    >>> [(str(s.test.cut), s.table) for s in Cuts()(rows_of(melon, purity.ID3).problem, 0, groups, 0)]
    [('3/2', ((1, 0), (1, 1))), ('3', ((1, 1), (1, 0)))]
    """

    apart: Callable[[Rational, Rational], bool] = lt  # whether a threshold fits between two values
    threshold: Placing = at_midpoint
    bins: Bins | None = None  # for a learner whose thresholds are fixed in advance

    def between(
        self, problem: Problem, attribute: int, low: Rational, high: Rational
    ) -> Threshold | None:
        """The test that separates two adjacent values, or None if no threshold is allowed there."""
        if self.bins and (given := self.bins.of(problem, attribute)) is not None:
            tests = (
                Threshold(attribute, cut, self.bins.strict)
                for cut in given[bisect_left(given, low) :][:2]
            )
            return next(
                (t for t in tests if (branch_of(t, low), branch_of(t, high)) == (0, 1)), None
            )
        return self.threshold(problem, attribute, low, high) if self.apart(low, high) else None

    def __call__(
        self, problem: Problem, attribute: int, groups: Groups, _: Rational
    ) -> Iterator[Split]:
        """The split at each threshold. Theorem: `thresholds_are_midpoints`."""
        known = together(groups.values())
        for (low, high), below in zip(pairwise(groups), accumulate(groups.values()), strict=False):
            if test := self.between(problem, attribute, low, high):
                yield Split(test, (below, known - below))


def multiway(problem: Problem, attribute: int, groups: Groups, _: Rational) -> Iterator[Split]:
    """The multiway split: one branch for each category, even one that no row at this node has.

    Theorem: `each_node_is_right`.

    >>> from purity.api.stepping import rows_of
    >>> from purity.spec.parts.tests import multiway
    >>> from purity.spec.splits import Part
    >>> weather = purity.read("weather")
    >>> groups = {0: Part((3, 2), 5), 2: Part((2, 3), 5)}
    >>> next(multiway(rows_of(weather, purity.ID3).problem, 0, groups, 0)).table
    ((3, 2), (0, 0), (2, 3))
    """
    levels = len(problem.schema.attributes[attribute].levels)
    empty = Part(problem.nothing, 0)
    yield Split(Multiway(attribute, levels), tuple(groups.get(v, empty) for v in range(levels)))


def one_level(_: Problem, attribute: int, groups: Groups, __: Rational) -> Iterator[Split]:
    """The splits of each category against the rest. Two categories give only one distinct split.

    Theorem: `each_node_is_right`.

    >>> from purity.api.stepping import rows_of
    >>> from purity.spec.parts.tests import one_level
    >>> from purity.spec.splits import Part
    >>> weather = purity.read("weather")
    >>> groups = {0: Part((2, 0), 2), 2: Part((1, 1), 2)}
    >>> [s.test.level for s in one_level(rows_of(weather, purity.CART).problem, 0, groups, 0)]
    [0]
    """
    known = together(groups.values())
    for level in list(groups)[: len(groups) if len(groups) > 2 else len(groups) - 1]:
        yield Split(OneLevel(attribute, int(level)), (groups[level], known - groups[level]))


def subset(attribute: int, groups: Groups, mask: int) -> Split:
    """The split of the categories in a bit mask against the others that occur at the node.

    Theorem: `the_grower_ends`.

    >>> from purity.spec.parts.tests import subset
    >>> from purity.spec.splits import Part
    >>> subset(0, {0: Part((3, 2), 5), 1: Part((0, 4), 4), 2: Part((2, 3), 5)}, 0b101).table
    ((5, 5), (0, 4))
    """
    left = tuple(int(v) for i, v in enumerate(groups) if mask >> i & 1)
    right = tuple(int(v) for i, v in enumerate(groups) if not mask >> i & 1)
    branches = together([groups[v] for v in left]), together([groups[v] for v in right])
    return Split(Subset(attribute, left, right), branches)


@frozen
class Subsets:
    """The splits of a subset of the categories against the others. `purity.spec.subsets` has the search.

    >>> from purity.api.stepping import rows_of
    >>> from purity.spec.parts.tests import Subsets
    >>> from purity.spec.splits import Part
    >>> weather = purity.read("weather")
    >>> problem, groups = rows_of(weather, purity.CART).problem, dict.fromkeys(range(4), Part((1, 1), 2))
    >>> [len(list(Subsets(by_prefixes)(problem, 0, groups, 0))) for by_prefixes in (True, False)]
    [3, 7]
    """

    by_prefixes: bool = True  # whether `subsets.prefixes` are sure to include a best split

    def tries_all(self, schema: Schema) -> bool:
        """Whether every subset must be tried, so that the work doubles with each category."""
        return not self.by_prefixes or len(schema.classes) > 2

    def masks(self, problem: Problem, groups: Groups, margin: Rational) -> Iterator[list[int]]:
        """The subsets to try first, and then any that are needed because `min_leaf` forbids a prefix."""
        if self.tries_all(problem.schema):
            yield list(every_subset(len(groups)))
            return
        tallies = [part.tally for part in groups.values()]
        limit = problem.learner.search.admissible
        first = prefixes(tallies)
        if problem.every_tie and len(groups) <= FEW_LEVELS:
            yield first + [
                m for m in every_subset(len(groups)) if not {m, 2 ** len(groups) - 1 - m} & {*first}
            ]
            return
        yield first
        sizes = [limit.size(part) for part in groups.values()]
        if min(sizes) < (minimum := limit.minimum - margin):
            yield extreme_subsets(tallies, sizes, minimum)

    def __call__(
        self, problem: Problem, attribute: int, groups: Groups, margin: Rational
    ) -> Iterator[Split]:
        masks = concat(self.masks(problem, groups, margin))
        return (subset(attribute, groups, mask) for mask in masks)


@frozen
class EverySubset(Subsets):
    """Every subset split. Those that `Subsets` tries come first, with the same left and right sides.

    >>> from purity.api.stepping import rows_of
    >>> from purity.spec.parts.tests import EverySubset
    >>> from purity.spec.splits import Part
    >>> weather = purity.read("weather")
    >>> problem, groups = rows_of(weather, purity.CART).problem, dict.fromkeys(range(3), Part((1, 1), 2))
    >>> [split.test.left for split in EverySubset()(problem, 0, groups, 0)]
    [(0,), (0, 1), (1,)]
    """

    def tries_all(self, schema: Schema) -> bool:
        return True

    def masks(self, problem: Problem, groups: Groups, margin: Rational) -> Iterator[list[int]]:
        tried = Subsets(self.by_prefixes).masks(evolve(problem, every_tie=False), groups, margin)
        whole = 2 ** len(groups) - 1
        masks = concat([*tried, every_subset(len(groups))])
        yield [*unique(masks, key=lambda mask: min(mask, whole - mask))]


def with_every_subset(tests: Tests) -> Tests:
    """The same tests, without the shortcut that skips subsets which cannot have the greatest gain.

    >>> from purity.spec.parts.tests import Subsets, with_every_subset
    >>> with_every_subset(Subsets())
    EverySubset(by_prefixes=True)
    """
    return EverySubset(tests.by_prefixes) if type(tests) is Subsets else tests


def tests_of(problem: Problem, attribute: int, groups: Groups, margin: Rational) -> Iterable[Split]:
    """Every test of an attribute on the rows whose value is known, in the order that breaks ties.

    >>> from purity.api.stepping import rows_of
    >>> from purity.spec.parts.tests import tests_of
    >>> from purity.spec.splits import Part
    >>> weather = purity.read("weather")
    >>> groups = {0: Part((3, 2), 5), 2: Part((2, 3), 5)}
    >>> [split.test for split in tests_of(rows_of(weather, purity.ID3).problem, 0, groups, 0)]
    [Multiway(attribute=0, levels=3)]
    """
    search = problem.learner.search
    kind = problem.schema.attributes[attribute].kind
    tests = search.categorical if kind == "categorical" else search.numeric
    return tests(problem, attribute, groups, margin) if len(groups) > 1 else ()


def by_weight(part: Part) -> Rational:
    """Measure the size of a set of rows by their total weight.

    Theorem: `each_node_is_right`.

    >>> from purity.spec.parts.tests import by_weight
    >>> from purity.spec.splits import Part
    >>> by_weight(Part((3, 3), rows=2))
    6
    """
    return weight_of(part.tally)


@frozen
class MinLeaf:
    """A split is admissible if at least two of its branches are non-empty and have the minimum size.

    Rows whose value is missing do not count, unless the split assigns them to a branch.

    >>> from purity import Threshold
    >>> from purity.spec.parts.tests import MinLeaf
    >>> from purity.spec.splits import Part, Split
    >>> split = Split(Threshold(0, 5), (Part((1, 0), 1), Part((0, 3), 3)))
    >>> MinLeaf(1)(split, margin=0), MinLeaf(2)(split, margin=0)
    (True, False)
    """

    minimum: Rational = 0
    size: Size = by_weight
    weight: Rational = 0  # a further minimum on their weight, however size is measured

    def __call__(self, split: Split, margin: Rational) -> bool:
        """Whether the split is admissible. Theorem: `each_node_is_right`."""
        parts = (
            p for p in split.branches if p.rows and reaches(self.size(p), self.minimum, margin)
        )
        return (
            sum(not self.weight or reaches(by_weight(p), self.weight, margin) for p in parts) >= 2
        )


def admissible_splits(
    problem: Problem, attribute: int, groups: Groups, missing: Part, margin: Rational
) -> list[Split]:
    """Every admissible split of an attribute, in the order that breaks ties.

    >>> from purity.api.stepping import rows_of
    >>> from purity.spec.parts.tests import admissible_splits
    >>> from purity.spec.splits import Part
    >>> weather = purity.read("weather")
    >>> groups, none = {0: Part((3, 2), 5), 2: Part((0, 1), 1)}, Part((0, 0), 0)
    >>> [len(admissible_splits(rows_of(weather, r).problem, 0, groups, none, 0)) for r in (purity.C45, purity.J48)]
    [1, 0]
    """
    learner = problem.learner
    tests = list(tests_of(problem, attribute, groups, margin))
    splits = learner.missing.splits(tests, attribute, groups, missing)
    return [split for split in splits if learner.search.admissible(split, margin)]
