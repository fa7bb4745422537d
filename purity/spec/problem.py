"""A data set together with a recipe: what stays the same at every node."""

import math
from collections.abc import Sequence
from fractions import Fraction
from functools import cached_property, lru_cache
from typing import NamedTuple

from attrs import evolve, field, frozen
from toolz import unique

from purity.spec.data import Dataset, Label, Schema
from purity.spec.errors import PurityError
from purity.spec.impurity import entropy, gini, variance
from purity.spec.missing import ROUNDING_SLACK
from purity.spec.numbers import Rational, Real, first_best
from purity.spec.recipe import Recipe
from purity.spec.tally import Moments, Tally, weight_of


def preferred(names: Sequence[Label], preference: Sequence[Label]) -> tuple[int, ...]:
    """The positions of the names: the preferred ones first, then the rest in order.

    >>> preferred(["a", "b", "c"], ["c"])
    (2, 0, 1)
    """
    for name in preference:
        if name not in names:
            raise PurityError(f"the tie preference names {name!r}, which the data does not have")
    return tuple(unique([*map(names.index, preference), *range(len(names))]))


def class_preference(schema: Schema, recipe: Recipe) -> tuple[int, ...]:
    """The classes in the order that wins a tied majority.

    >>> class_preference(melon.schema, purity.ID3), class_preference(melon.schema, purity.SKLEARN)
    ((0, 1), (1, 0))
    """
    if recipe.regression:
        return ()
    rest = (
        sorted(schema.classes, key=lambda c: (isinstance(c, str), c))
        if recipe.sorted_classes
        else []
    )
    return preferred(schema.classes, [*recipe.class_order, *rest])


def label_of(tally: Tally, preference: Sequence[int], margin: Rational = 0) -> Rational:
    """The first class of greatest weight or, in regression, the mean.

    >>> label_of((2, 5, 5), preference=(0, 2, 1)), label_of(Moments(2, 5, 13), ())
    (2, Fraction(5, 2))
    """
    return (
        tally.mean
        if isinstance(tally, Moments)
        else first_best(preference, tally.__getitem__, margin)
    )


def impurity_of(tally: Tally, recipe: Recipe) -> Real:
    """Variance, Gini or entropy: the impurity that the recipe's criterion reduces.

    >>> impurity_of((1, 1), purity.CART)
    Fraction(1, 2)
    """
    if isinstance(tally, Moments):
        return variance(tally)
    return gini(tally) if recipe.criterion == "gini" else entropy(tally)


class Margins(NamedTuple):
    """How far apart two scores, or two weights, can be and still tie."""

    score: Rational = 0
    weight: Rational = 0


def margins_at(tally: Tally, recipe: Recipe, rounded: bool) -> Margins:
    """0, but for a peer's tolerance and, below a rounded share, what rounding could explain.

    >>> margins_at((9, 5), purity.C45, rounded=False)
    Margins(score=0, weight=0)
    """
    if not rounded or not any(tally):
        return Margins(recipe.tolerance, recipe.tolerance)
    sizes = variance(tally) if isinstance(tally, Moments) else 1, weight_of(tally)
    return Margins(*(_widened(recipe.tolerance, magnitude(size)) for size in sizes))


@lru_cache(maxsize=256)
def _widened(tolerance: Rational, exponent: int) -> Rational:
    return tolerance + ROUNDING_SLACK * Fraction(2) ** exponent


def magnitude(number: Rational) -> int:
    """An n for which 2ⁿ is within a factor of 2 of the number: its size, in few digits.

    >>> magnitude(Fraction(1, 9)), magnitude(100)
    (-3, 6)
    """
    return number.numerator.bit_length() - number.denominator.bit_length()


@frozen(eq=False)
class Problem:
    """What to learn from, and how."""

    data: Dataset
    recipe: Recipe
    # Each label's number, in regression.
    outcomes: tuple[Rational, ...] = field(default=(), repr=False)
    every_tie: bool = False  # an audit also wants the subsets that tie with a best one

    @cached_property
    def schema(self) -> Schema:
        """The schema of the tree; that of a regression tree has no classes."""
        return evolve(self.data.schema, classes=()) if self.recipe.regression else self.data.schema

    @cached_property
    def attributes(self) -> tuple[int, ...]:
        """The attributes in the order that wins a tie."""
        return preferred([a.name for a in self.schema.attributes], self.recipe.attribute_order)

    @cached_property
    def classes(self) -> tuple[int, ...]:
        """The classes in the order that wins a tie."""
        return class_preference(self.schema, self.recipe)

    @cached_property
    def nothing(self) -> Tally:
        """The tally of no rows."""
        return Moments(0, 0, 0) if self.recipe.regression else (0,) * len(self.schema.classes)

    @cached_property
    def size(self) -> int:
        """The number of rows that have weight."""
        return len(self.data) if self.data.weights is None else len(self._weighted)

    @cached_property
    def distinct_keys(self) -> tuple[list[tuple[float, int]], ...]:
        """For each attribute, its keys in ascending order, each with its rank of first appearance."""
        appearances = (
            dict.fromkeys(map(c.keys.__getitem__, self._weighted)) for c in self.data.columns
        )
        return tuple(
            sorted((key, rank) for rank, key in enumerate(keys) if not math.isnan(key))
            for keys in appearances
        )

    @cached_property
    def _weighted(self) -> Sequence[int]:
        weights = self.data.weights
        return (
            range(len(self.data))
            if weights is None
            else [i for i, w in enumerate(weights.cells()) if w]
        )
