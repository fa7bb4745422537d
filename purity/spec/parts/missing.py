"""The components that route a row when the tested value is missing."""

from abc import abstractmethod
from collections.abc import Callable, Sequence
from fractions import Fraction
from typing import ClassVar, cast

from attrs import frozen

from purity.spec.missing import bounded, shares
from purity.spec.numbers import Rational
from purity.spec.parts.tests import Subsets, tests_of
from purity.spec.problem import Problem
from purity.spec.rows import Rows
from purity.spec.splits import Groups, Part, Split, with_missing
from purity.spec.surrogates import best_surrogates, level_by_level
from purity.spec.tally import Tally, weight_of
from purity.spec.ties import all_best
from purity.spec.tree import Fork, Route


class Routing:
    """A treatment of missing values, which affects the split search, the node and the partition."""

    __slots__ = ()

    def splits(
        self, tests: Sequence[Split], attribute: int, groups: Groups, missing: Part
    ) -> list[Split]:
        """The splits to score. By default they hold only the known rows, and ρ scales their gain."""
        return [with_missing(split, missing, None) for split in tests]

    @abstractmethod
    def fork(self, split: Split, rows: Rows, label: Rational) -> Fork:
        """The internal node for a selected split."""

    def shares(self, known: Sequence[Rational]) -> tuple[list[Fraction], bool]:
        """The fraction of a row that goes down each branch, and whether any fraction was rounded."""
        return shares(known), False

    def in_cross_validation(self, fork: Fork, chosen: Split, margin: Rational) -> Fork:
        """The node as it routes held-out rows when α is chosen by cross-validation."""
        return fork

    def grown(self, fork: Fork, children: Sequence[Rows]) -> Fork:
        """The node as prediction will use it, once its training rows have been partitioned."""
        return fork


@frozen
class Fractional(Routing):
    """C4.5's method: a row with a missing value goes down every branch with a fraction of its weight.

    >>> from purity.spec.parts.missing import Fractional
    >>> Fractional().shares([4, 2])
    ([Fraction(2, 3), Fraction(1, 3)], False)
    """

    rounds: bool = True  # whether long fractions are rounded

    def fork(self, split: Split, rows: Rows, label: Rational) -> Fork:
        return Fork(rows.tally, label, split.test)

    def shares(self, known: Sequence[Rational]) -> tuple[list[Fraction], bool]:
        """The fraction for each branch, and whether any was rounded.

        Theorem: `a_rounded_partition_conserves_weight`.
        """
        true = shares(known)
        used = bounded(true) if self.rounds else true
        return used, used != true


def first_side(_: Sequence[Tally]) -> int:
    """Break a tie between two branches in favour of the first.

    >>> from purity.spec.parts.missing import first_side
    >>> first_side([(0, 3), (3, 0)])
    0
    """
    return 0


@frozen
class Surrogates(Routing):
    """CART's method: a row with a missing value follows a surrogate split.

    If no surrogate applies, the row goes to the heavier branch.

    >>> from purity.api.stepping import rows_of
    >>> from purity.spec.parts.missing import Surrogates
    >>> melon = purity.read("melon")
    >>> rows = rows_of(melon, purity.CART)
    >>> Surrogates().fork(rows.splits(1)[0], rows, label=0).fallback  # "clear" is the heavier side
    0
    """

    limit: int = 5
    # Given the contingency table of the primary split, this picks the branch for a category whose
    # weight is divided evenly.
    if_even: Callable[[Sequence[Tally]], int] = first_side
    fewest_rows: ClassVar[int] = 0  # on each side of a surrogate

    def fork(self, split: Split, rows: Rows, label: Rational) -> Fork:
        margin = rows.margins.weight
        candidates = rows.surrogate_candidates(split) if self.limit else []
        surrogates = best_surrogates(candidates, split, self.limit, margin) if candidates else ()
        return Fork(rows.tally, label, split.test, surrogates, self.fallbacks(split, margin)[0])

    def fallbacks(self, chosen: Split, margin: Rational) -> Sequence[Route]:
        """The branches that a training row may take if no surrogate applies: the heaviest ones.

        Theorem: `a_surrogate_agrees_most`.
        """
        weights = [weight_of(branch.tally) for branch in chosen.branches]
        return all_best((0, 1), weights.__getitem__, margin)


def surrogate_candidates_of(
    problem: Problem, attribute: int, groups: Groups, chosen: Split, margin: Rational
) -> list[Split]:
    """The tests of one attribute that are candidate surrogates for the chosen split.

    >>> from purity.api.stepping import rows_of
    >>> from purity.spec.parts.missing import surrogate_candidates_of
    >>> from purity.spec.splits import Part
    >>> weather = purity.read("weather")
    >>> rows, sides = rows_of(weather, purity.CART), {0: Part((3, 1), 4), 1: Part((0, 4), 4)}
    >>> [split.test for split in surrogate_candidates_of(rows.problem, 3, sides, rows.splits(2)[0], 0)]
    [OneLevel(attribute=3, level=0)]
    """
    learner = problem.learner
    kind = problem.schema.attributes[attribute].kind
    routing = cast("Surrogates", learner.missing)
    if isinstance(learner.search.categorical, Subsets) and kind == "categorical":
        return level_by_level(attribute, groups, routing.if_even(chosen.table), margin)
    tests = tests_of(problem, attribute, groups, margin)
    return [
        test for test in tests if all(part.rows >= routing.fewest_rows for part in test.branches)
    ]
