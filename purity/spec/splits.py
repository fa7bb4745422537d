"""The tests that an attribute offers at a node, each with the tallies that it would make."""

from collections.abc import Iterable, Iterator, Sequence
from functools import reduce
from itertools import accumulate, pairwise
from typing import NamedTuple, cast

from purity.spec import peers
from purity.spec.impurity import gini_decrease, variance_decrease
from purity.spec.information import information_gain, split_information
from purity.spec.numbers import Rational, Real, midpoint, reaches
from purity.spec.problem import Problem
from purity.spec.recipe import Recipe
from purity.spec.subsets import FEW_LEVELS, every_subset, extreme_subsets, prefixes
from purity.spec.tally import Moments, Tally, minus, plus, weight_of
from purity.spec.tree import Known, Multiway, OneLevel, Subset, Test, Threshold


class Part(NamedTuple):
    """Some rows: their tally, and how many they are."""

    tally: Tally
    rows: int

    def plus(self, other: "Part") -> "Part":
        """These rows and the others."""
        return Part(plus(self.tally, other.tally), self.rows + other.rows)

    def minus(self, other: "Part") -> "Part":
        """These rows without the others."""
        return Part(minus(self.tally, other.tally), self.rows - other.rows)


Groups = dict[Rational, Part]  # the rows of each known value at a node, in ascending order


class Split(NamedTuple):
    """A test, the rows that it puts in each branch, and the weight that it cannot place."""

    test: Test
    branches: tuple[Part, ...]
    missing: Rational = 0
    missing_side: int | None = None  # set when the missing rows are counted in that branch

    @property
    def table(self) -> tuple[Tally, ...]:
        """The tally of each branch."""
        return tuple(branch.tally for branch in self.branches)


def together(parts: Iterable[Part]) -> Part:
    """The sum of one part or more.

    >>> together([Part((2, 0), 2), Part((1, 1), 2)])
    Part(tally=(3, 1), rows=4)
    """
    return reduce(Part.plus, parts)


def gain_of(table: Sequence[Tally], missing: Rational, recipe: Recipe) -> Real:
    """The ρ-scaled decrease in the recipe's impurity.

    >>> gain_of([(2, 0), (0, 2)], 0, purity.CART)
    Fraction(1, 2)
    """
    if recipe.regression:
        return variance_decrease(cast("Sequence[Moments]", table), missing)
    return (gini_decrease if recipe.criterion == "gini" else information_gain)(table, missing)


def split_information_of(table: Sequence[Tally], missing: Rational, recipe: Recipe) -> Real:
    """The divisor of the recipe's gain ratio."""
    if recipe.missing_as_branch:
        return peers.split_information_with_missing(table, missing)
    return split_information(table)


def threshold(problem: Problem, attribute: int, low: Rational, high: Rational) -> Threshold:
    """The test that parts two neighbouring values: x ≤ their midpoint.

    >>> threshold(rows_of(purity.read("iris"), purity.ID3).problem, 0, 4, 5).cut
    Fraction(9, 2)
    """
    recipe = problem.recipe
    if recipe.threshold == "training-value":
        cut = peers.training_value(problem, attribute, low, high)
        return Threshold(attribute, cut, recipe.tolerance > 0, min(recipe.tolerance, high - cut))
    cut = (
        peers.double_cut(low, high)
        if recipe.threshold == "double-midpoint"
        else midpoint(low, high)
    )
    return Threshold(
        attribute,
        cut,
        recipe.strict_cuts and problem.schema.attributes[attribute].kind == "numeric",
    )


def cuts(problem: Problem, attribute: int, groups: Groups) -> Iterator[Split]:
    """A threshold between each pair of neighbouring values, lowest first.

    >>> groups = {1: Part((1, 0), 1), 2: Part((0, 1), 1), 4: Part((1, 0), 1)}
    >>> [(str(s.test.cut), s.table) for s in cuts(rows_of(melon, purity.ID3).problem, 0, groups)]
    [('3/2', ((1, 0), (1, 1))), ('3', ((1, 1), (1, 0)))]
    """
    known = together(groups.values())
    for (low, high), below in zip(
        pairwise(groups), accumulate(groups.values(), Part.plus), strict=False
    ):
        if peers.apart(low, high, problem.recipe):
            yield Split(threshold(problem, attribute, low, high), (below, known.minus(below)))


def multiway(problem: Problem, attribute: int, groups: Groups) -> Split:
    """One branch for each level of the attribute, present here or not.

    >>> groups = {0: Part((3, 2), 5), 2: Part((2, 3), 5)}
    >>> multiway(rows_of(weather, purity.ID3).problem, 0, groups).table
    ((3, 2), (0, 0), (2, 3))
    """
    levels = len(problem.schema.attributes[attribute].levels)
    empty = Part(problem.nothing, 0)
    return Split(
        Multiway(attribute, levels), tuple(groups.get(level, empty) for level in range(levels))
    )


def one_level(attribute: int, groups: Groups) -> Iterator[Split]:
    """Each level against the rest. Two levels make only one split.

    >>> [split.test.level for split in one_level(0, {0: Part((2, 0), 2), 2: Part((1, 1), 2)})]
    [0]
    """
    known = together(groups.values())
    for level in list(groups)[: len(groups) if len(groups) > 2 else len(groups) - 1]:
        yield Split(OneLevel(attribute, int(level)), (groups[level], known.minus(groups[level])))


def subset(attribute: int, groups: Groups, mask: int) -> Split:
    """The levels in a bit mask against the others that are present.

    >>> subset(0, {0: Part((3, 2), 5), 1: Part((0, 4), 4), 2: Part((2, 3), 5)}, 0b101).table
    ((5, 5), (0, 4))
    """
    left, right = (
        tuple(int(v) for i, v in enumerate(groups) if (mask >> i & 1) == bit) for bit in (1, 0)
    )
    return Split(
        Subset(attribute, left, right),
        tuple(together(map(groups.__getitem__, side)) for side in (left, right)),
    )


def subset_masks(problem: Problem, groups: Groups, margin: Rational) -> Iterator[list[int]]:
    """The subsets to try, then those that are needed only if `min_leaf` forbids a prefix."""
    tallies = [part.tally for part in groups.values()]
    if len(problem.schema.classes) > 2:
        yield list(every_subset(len(groups)))
        return
    first = prefixes(tallies)
    if problem.every_tie and len(groups) <= FEW_LEVELS:
        yield first + [
            m for m in every_subset(len(groups)) if not {m, 2 ** len(groups) - 1 - m} & {*first}
        ]
        return
    yield first
    sizes = [size_of(part, problem.recipe) for part in groups.values()]
    if min(sizes) < (minimum := problem.recipe.min_leaf - margin):
        yield extreme_subsets(tallies, sizes, minimum)


def tests_of(problem: Problem, attribute: int, groups: Groups, margin: Rational) -> Iterable[Split]:
    """Every test of the attribute on the known rows, in the order that wins a tie."""
    if len(groups) < 2:
        return ()
    if problem.schema.attributes[attribute].kind != "categorical":
        return cuts(problem, attribute, groups)
    match problem.recipe.categorical:
        case "multiway":
            return [multiway(problem, attribute, groups)]
        case "one-level":
            return one_level(attribute, groups)
        case "subset":
            masks = subset_masks(problem, groups, margin)
            return (subset(attribute, groups, mask) for batch in masks for mask in batch)


def with_missing(split: Split, missing: Part, side: int | None) -> Split:
    """The split with the rows of unknown value counted in one branch, or in none.

    >>> split = Split(Threshold(0, 5), (Part((1, 0), 1), Part((0, 3), 3)))
    >>> with_missing(split, Part((2, 0), 2), side=0).table
    ((3, 0), (0, 3))
    """
    if side is None:
        return split._replace(missing=weight_of(missing.tally))
    branches = tuple(
        part.plus(missing) if v == side else part for v, part in enumerate(split.branches)
    )
    return Split(split.test, branches, 0, side)


def splits_of(
    problem: Problem, attribute: int, groups: Groups, missing: Part, margin: Rational
) -> list[Split]:
    """Every split of the attribute. To find the better side for missing rows, both are tried."""
    tests = list(tests_of(problem, attribute, groups, margin))
    if problem.recipe.missing != "better-side" or not missing.rows or not groups:
        return [with_missing(split, missing, None) for split in tests]
    return [
        *(with_missing(split, missing, 1) for split in tests),
        Split(Known(attribute), (together(groups.values()), missing), 0, 1),
        *(with_missing(split, missing, 0) for split in tests),
    ]


def size_of(part: Part, recipe: Recipe) -> Rational:
    """What `min_leaf` and `min_split` measure: weight, or for some peers the number of rows.

    >>> size_of(Part((3, 3), rows=2), purity.CART), size_of(Part((3, 3), rows=2), purity.RPART)
    (6, 2)
    """
    return part.rows if recipe.count_rows else weight_of(part.tally)


def admissible(split: Split, recipe: Recipe, margin: Rational) -> bool:
    """Whether at least two branches have known rows, of weight `min_leaf` or more.

    >>> admissible(Split(Threshold(0, 5), (Part((1, 0), 1), Part((0, 3), 3))), purity.J48, 0)
    False
    """
    minimum = recipe.min_leaf
    if recipe.cut_minimum and isinstance(split.test, Threshold):
        known = together(split.branches)
        minimum = peers.cut_minimum(weight_of(known.tally), len(known.tally), minimum)
        if not reaches(known.rows, 2 * minimum, margin):
            return False
    return (
        sum(
            part.rows > 0 and reaches(size_of(part, recipe), minimum, margin)
            for part in split.branches
        )
        >= 2
    )
