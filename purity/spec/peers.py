"""The special rules of Weka's J48, scikit-learn and rpart, one small function each.

A recipe turns them on by its fields. None is part of the textbook algorithms.
"""

import math
from array import array
from bisect import bisect_right
from collections.abc import Sequence
from fractions import Fraction
from functools import reduce

from purity.spec.bits import Bits, log2
from purity.spec.data import Attribute
from purity.spec.impurity import branch_weights, entropy
from purity.spec.numbers import Rational, exact, midpoint
from purity.spec.problem import Problem
from purity.spec.recipe import Recipe
from purity.spec.tally import Moments, Tally, weight_of

# J48

# How far a gain may fall below the mean, and errors rise in a collapse.
LENIENCE = Fraction(1, 1000)


def cut_minimum(known: Rational, classes: int, min_leaf: Rational) -> Rational:
    """The weight that a cut needs on each side: a tenth of the weight per class, from M to 25.

    >>> [int(cut_minimum(known, 2, min_leaf=2)) for known in (10, 100, 1000)]
    [2, 5, 25]
    """
    tenth = Fraction(known, 10 * classes)
    return min_leaf if tenth <= min_leaf else min(tenth, Fraction(25))


def cut_penalty(cuts: int, weight: Rational) -> Bits:
    """log2(T) / |D|: the cost of naming one of T cuts, which is taken from the gain.

    >>> cut_penalty(8, 6) == Fraction(1, 2)
    True
    """
    return log2(cuts) / weight


def split_information_with_missing(table: Sequence[Tally], missing: Rational) -> Bits:
    """The split information when the rows of unknown value count as one more branch.

    >>> split_information_with_missing([(1, 0), (0, 1)], 2) == Fraction(3, 2)
    True
    """
    return entropy([*branch_weights(table), missing])


def many_valued(attributes: Sequence[Attribute], rows: int) -> frozenset[int]:
    """The attributes left out of the mean gain: those with 0.3 · N levels, unless all have.

    >>> many_valued([Attribute("a", "categorical", ("p", "q", "r")), Attribute("x", "numeric")], 10)
    frozenset({0})
    """
    many = frozenset(
        position
        for position, attribute in enumerate(attributes)
        if attribute.kind == "categorical" and 10 * len(attribute.levels) >= 3 * rows
    )
    return many if len(many) < len(attributes) else frozenset()


def training_value(problem: Problem, attribute: int, low: Rational, high: Rational) -> Rational:
    """The greatest value in the whole training set that does not pass the midpoint.

    A later row's value must pass the holder by more than the tolerance. Data with six decimals
    falls just on that edge, so it matters that J48 holds the values as doubles.

    >>> problem = rows_of(purity.read("weather-numeric"), purity.J48).problem
    >>> training_value(problem, 2, 70, 85)  # the midpoint is 77.5, and some other day has 75
    75
    """
    column, keys = problem.data.columns[attribute], problem.distinct_keys[attribute]
    tolerance = problem.recipe.tolerance
    limit = column.last_key(midpoint(low, high) + tolerance, strict=tolerance > 0)
    start = end = bisect_right(keys, (limit, math.inf)) - 1
    while start and column.cell(keys[start][0]) - column.cell(keys[start - 1][0]) <= tolerance:
        start -= 1
    in_row_order = sorted(keys[start : end + 1], key=lambda entry: entry[1])
    value = reduce(
        lambda held, cell: cell if float(cell) - float(held) > float(tolerance) else held,
        (column.cell(key) for key, _ in in_row_order),
    )
    # The test must still part the two neighbours, or the tree would grow for ever.
    return value if low < value + tolerance <= high or low <= value < high - tolerance else low


# scikit-learn


def float32(number: Rational | float) -> float:
    """The nearest single-precision number.

    >>> float32(16777217)
    16777216.0
    """
    return array("f", [float(number)])[0]


def apart(low: Rational, high: Rational, recipe: Recipe) -> bool:
    """Whether neighbouring values are far enough apart to cut between: b > a + min_gap.

    >>> apart(0, Fraction(1, 10**5), purity.J48), apart(0, Fraction(1, 10**5), purity.C45)
    (False, True)
    """
    if recipe.float32 and recipe.min_gap:
        return float(high) > float32(float(low) + float32(recipe.min_gap))
    return high > low + recipe.min_gap


def double_midpoint(low: float, high: float) -> float:
    """A double t with low ≤ t < high: the midpoint, unless it rounds out of that range.

    >>> double_midpoint(0.2, 0.4), double_midpoint(0.3, 0.30000000000000004)
    (0.30000000000000004, 0.3)
    """
    middle = low / 2 + high / 2
    return middle if low <= middle < high else low


def double_cut(low: Rational, high: Rational) -> Rational:
    """The midpoint as doubles give it, or the true one where that is not strictly between.

    >>> double_cut(1, 2), double_cut(2**53, 2**53 + 1) == 2**53 + Fraction(1, 2)
    (Fraction(3, 2), True)
    """
    cut = exact(double_midpoint(float(low), float(high)))
    return cut if low < cut < high else midpoint(low, high)


def side_with_more_rows(counts: Sequence[int]) -> int | None:
    """The branch that took more rows, whatever their weight; None if neither did.

    >>> side_with_more_rows([3, 5]), side_with_more_rows([4, 4])
    (1, None)
    """
    return None if counts[0] == counts[1] else int(counts[1] > counts[0])


# rpart

MIN_SURROGATE_ROWS = 2  # on each side of a cut


def is_cautious(recipe: Recipe) -> bool:
    """Whether a fork's fallback is rpart's: once grown, the side that took more rows.

    >>> is_cautious(purity.RPART), is_cautious(evolve(purity.RPART, missing="fractional"))
    (True, False)
    """
    return recipe.cautious_surrogates and recipe.missing == "surrogates"


def right_side(table: Sequence[Tally]) -> int:
    """The branch that rpart draws on the right: that of greater mean, or mean class number.

    >>> right_side([(0, 3), (2, 1)]), right_side([(2, 1), (0, 3)])
    (0, 1)
    """
    first, second = (
        tally.mean
        if isinstance(tally, Moments)
        else Fraction(sum(k * w for k, w in enumerate(tally)), weight_of(tally))
        for tally in table
    )
    return int(second > first)
