"""A tally is all that a rule knows of a set of rows. Tallies add like vectors.

For classification it is the weight of each class; for regression, three sums.
"""

from collections.abc import Iterable, Sequence
from fractions import Fraction
from functools import reduce
from operator import add, sub
from typing import NamedTuple, TypeAlias

from purity.spec.numbers import Rational

Tally: TypeAlias = tuple[Rational, ...]


class Moments(NamedTuple):
    """The tally of regression: Σ w, Σ w y and Σ w y². No tally of three classes equals it."""

    weight: Rational
    total: Rational
    squares: Rational

    @property
    def mean(self) -> Fraction:
        """Σ w y / Σ w."""
        return Fraction(self.total, self.weight)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Moments) and tuple.__eq__(self, other)

    def __ne__(self, other: object) -> bool:
        return not self == other

    def __hash__(self) -> int:
        return tuple.__hash__(self)


def pool(table: Iterable[Sequence[Rational]]) -> Tally:
    """The sum of each column.

    >>> pool([[2, 3], [4, 0]])
    (6, 3)
    """
    return tuple(sum(column) for column in zip(*table, strict=True))


def like(model: Tally, numbers: Iterable[Rational]) -> Tally:
    """These numbers as a tally of the model's kind.

    >>> like(Moments(0, 0, 0), [1, 2, 4])
    Moments(weight=1, total=2, squares=4)
    """
    return Moments(*numbers) if isinstance(model, Moments) else tuple(numbers)


def plus(a: Tally, b: Tally) -> Tally:
    """The tally of two sets of rows together.

    >>> plus((2, 3), (4, 0))
    (6, 3)
    """
    return like(a, map(add, a, b))


def minus(whole: Tally, part: Tally) -> Tally:
    """The tally of the rows outside the part.

    >>> minus((6, 3), (4, 0))
    (2, 3)
    """
    return like(whole, map(sub, whole, part))


def weight_of(tally: Tally) -> Rational:
    """|D|.

    >>> weight_of((9, 5)), weight_of(Moments(2, 4, 10))
    (14, 2)
    """
    # Unlike `sum`, this does not begin by adding a long fraction to 0.
    return tally.weight if isinstance(tally, Moments) else reduce(add, tally)


def is_pure(tally: Tally) -> bool:
    """Whether one class has all the weight, or every y is the same.

    >>> is_pure((4, 0)), is_pure((4, 1)), is_pure(Moments(2, 6, 18))
    (True, False, True)
    """
    if isinstance(tally, Moments):
        return tally.weight * tally.squares == tally.total * tally.total
    return sum(map(bool, tally)) <= 1
