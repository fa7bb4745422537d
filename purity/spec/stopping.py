"""Why a node is a leaf: the base cases of the grower, and pre-pruning."""

from fractions import Fraction
from typing import Literal, TypeAlias

from purity.spec.numbers import Rational, Real, exceeds, reaches
from purity.spec.problem import impurity_of
from purity.spec.rows import Rows
from purity.spec.splits import Part, size_of
from purity.spec.tally import is_pure, weight_of

Stop: TypeAlias = Literal[
    "empty", "pure", "max_depth", "min_split", "min_leaf", "min_impurity", "no split", "min_gain"
]


def stop_before_search(rows: Rows, depth: int) -> Stop | None:
    """The first reason not to look for a split.

    >>> stop_before_search(rows_of(weather, evolve(purity.ID3, min_split=15)), depth=0)
    'min_split'
    """
    recipe, margins = rows.problem.recipe, rows.margins
    if not rows.count:
        return "empty"
    if is_pure(rows.tally, recipe.tolerance):
        return "pure"
    if recipe.max_depth is not None and depth >= recipe.max_depth:
        return "max_depth"
    size = size_of(Part(rows.tally, rows.count), recipe)
    if not reaches(size, recipe.min_split, margins.weight):
        return "min_split"
    if not reaches(size, 2 * recipe.min_leaf, margins.weight):
        return "min_leaf"
    if recipe.min_impurity and not reaches(
        impurity_of(rows.tally, recipe), recipe.min_impurity, margins.score
    ):
        return "min_impurity"
    if recipe.epsilon and not exceeds(impurity_of(rows.tally, recipe), recipe.epsilon, 0):
        return "pure"
    return None


def gains_enough(gain: Real, rows: Rows, root_weight: Rational) -> bool:
    """Whether the winner's gain, never its ratio, reaches `min_gain`.

    >>> gains_enough(Fraction(1, 4), rows_of(weather, evolve(purity.ID3, min_gain=0.25)), 14)
    True
    """
    recipe = rows.problem.recipe
    if not recipe.min_gain:
        return True
    if recipe.min_gain_of_root:
        gain *= Fraction(weight_of(rows.tally), root_weight)
    return reaches(gain + recipe.epsilon, recipe.min_gain, rows.margins.score)
