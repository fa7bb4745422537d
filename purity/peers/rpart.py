"""R's rpart."""

import math
from collections.abc import Sequence
from fractions import Fraction
from typing import ClassVar

from attrs import evolve, frozen

from purity.peers.common import side_with_more_rows
from purity.spec.costs import Costs
from purity.spec.data import Dataset
from purity.spec.numbers import Rational, Real
from purity.spec.parts.missing import Surrogates
from purity.spec.parts.tests import Placing
from purity.spec.problem import Problem
from purity.spec.prune.cost_complexity import CostComplexity
from purity.spec.recipe import Recipe
from purity.spec.rows import Rows
from purity.spec.splits import Split
from purity.spec.tally import Moments, Tally, weight_of
from purity.spec.tree import Fork, Node, Route, Threshold

RPART = Recipe(
    criterion="gini",
    categorical="subset",
    missing="surrogates",
    max_depth=30,
    min_split=20,
    min_leaf=7,
    stop_at_zero_gain=True,
    prune="cost-complexity",
    alpha=0.01,
    threshold="double-midpoint",
    strict_cuts=True,
    count_rows=True,
    relative_alpha=True,
    cautious_surrogates=True,
    drop_blank_rows=True,
)


def blank_rows(data: Dataset) -> Sequence[int]:
    """The rows with no known attribute. To `na.rpart`, a weight is one.

    >>> blank_rows(purity.dataset({"x": [1, None], "y": ["a", "b"]}))
    [1]
    """
    rows: Sequence[int] = range(len(data) if data.weights is None else 0)
    for keys in (column.keys for column in data.columns):
        rows = [row for row in rows if math.isnan(keys[row])]
    return rows


@frozen
class Strict:
    """A number is tested as x < t."""

    threshold: Placing

    def __call__(
        self, problem: Problem, attribute: int, low: Rational, high: Rational
    ) -> Threshold:
        cut = self.threshold(problem, attribute, low, high).cut
        return Threshold(attribute, cut, problem.schema.attributes[attribute].kind == "numeric")


def right_side(table: Sequence[Tally]) -> int:
    """The branch that rpart draws on the right: that of greater mean, or mean class number.

    >>> right_side([(0, 3), (2, 1)]), right_side([(2, 1), (0, 3)])
    (0, 1)
    """
    first, second = (
        tally.mean
        if isinstance(tally, Moments)
        else Fraction(sum(k * w for k, w in enumerate(tally)), weight_of(tally) or 1)
        for tally in table
    )
    return int(second > first)


@frozen
class AlteredRightSide:
    """`right_side`, by the weights that the search sees."""

    costs: Costs

    def __call__(self, table: Sequence[Tally]) -> int:
        return right_side([*map(self.costs.altered, table)])


@frozen
class CautiousSurrogates(Surrogates):
    """A surrogate needs two rows a side, and between even sides a row stays in the fork."""

    fewest_rows: ClassVar[int] = 2

    def fallbacks(self, chosen: Split, margin: Rational) -> Sequence[Route]:
        heaviest = super().fallbacks(chosen, margin)
        return ["stay"] if len(heaviest) == 2 else heaviest

    def in_cross_validation(self, fork: Fork, chosen: Split, margin: Rational) -> Fork:
        """A held-out row takes the heavier side; if they are even, or no surrogate is sought, the right."""
        side = self.fallbacks(chosen, margin)[0]
        return evolve(
            fork, fallback=side if self.limit and side != "stay" else self.if_even(chosen.table)
        )

    def grown(self, fork: Fork, children: Sequence[Rows]) -> Fork:
        """In prediction the fallback is the side that took more rows, whatever their weight."""
        side = side_with_more_rows([child.count for child in children])
        return evolve(fork, fallback="stay" if side is None else side)


@frozen
class ComplexityParameter(CostComplexity):
    """cp is α as a share of the root's risk."""

    def price(self, root: Node) -> Real:
        return self.alpha * self.risk(root)
