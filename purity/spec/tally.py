"""The summary of a set of rows from which every impurity and label is computed.

In classification the summary is the class counts: the total weight of each class. In regression it
is three sums, the `Moments`. The code calls either a *tally*. Tallies are added like vectors.
"""

from collections.abc import Iterable, Sequence
from fractions import Fraction
from functools import reduce
from operator import add, sub
from typing import NamedTuple, TypeAlias

from purity.spec.numbers import Rational

Tally: TypeAlias = tuple[Rational, ...]
"""The class counts of a set of rows: the total weight of each class, in the order of `Schema.classes`.

In regression, a `Moments` takes its place.
"""


class Moments(NamedTuple):
    """The sums that summarise a set of rows in regression, where a row has weight w and target y.

    They take the place of the class counts in the `tally` of a node. A `Moments` never compares
    equal to a plain tuple, so it cannot be mistaken for the counts of three classes.

    Attributes
    ----------
    weight
        The total weight, Σ w.
    total
        The weighted sum of the targets, Σ w y.
    squares
        The weighted sum of their squares, Σ w y².

    Examples
    --------
    >>> from attrs import evolve
    >>> data = purity.dataset({"x": [1, 2], "y": [1, 3]})
    >>> root = purity.fit(data, evolve(purity.CART, regression=True)).nodes[0]
    >>> root.tally, root.tally.mean
    (Moments(weight=2, total=4, squares=10), Fraction(2, 1))
    """

    weight: Rational
    total: Rational
    squares: Rational

    @property
    def mean(self) -> Fraction:
        """The weighted mean of the targets, Σ w y / Σ w."""
        return Fraction(self.total, self.weight)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Moments) and tuple.__eq__(self, other)

    def __ne__(self, other: object) -> bool:
        return not self == other

    def __hash__(self) -> int:
        return tuple.__hash__(self)


def pool(table: Iterable[Sequence[Rational]]) -> Tally:
    """The class counts of all branches together: the column sums of a contingency table.

    >>> from purity.spec.tally import pool
    >>> pool([[2, 3], [4, 0]])
    (6, 3)
    """
    return tuple(map(sum, zip(*table, strict=True)))


def like(model: Tally, numbers: Iterable[Rational]) -> Tally:
    """The numbers as a `Moments` if `model` is one, and otherwise as plain class counts.

    >>> from purity import Moments
    >>> from purity.spec.tally import like
    >>> like(Moments(0, 0, 0), [1, 2, 4])
    Moments(weight=1, total=2, squares=4)
    """
    return Moments(*numbers) if isinstance(model, Moments) else tuple(numbers)


def plus(a: Tally, b: Tally) -> Tally:
    """The class counts or moments of the union of two disjoint sets of rows.

    >>> from purity.spec.tally import plus
    >>> plus((2, 3), (4, 0))
    (6, 3)
    """
    return like(a, map(add, a, b))


def minus(whole: Tally, part: Tally) -> Tally:
    """The class counts or moments of the rows that remain when a subset is removed.

    >>> from purity.spec.tally import minus
    >>> minus((6, 3), (4, 0))
    (2, 3)
    """
    return like(whole, map(sub, whole, part))


def weight_of(tally: Tally) -> Rational:
    """|D|, the total weight of the rows.

    >>> from purity import Moments
    >>> from purity.spec.tally import weight_of
    >>> weight_of((9, 5)), weight_of(Moments(2, 4, 10))
    (14, 2)
    """
    # `reduce` saves the first step of `sum`, which would add a long fraction to 0.
    return tally.weight if isinstance(tally, Moments) else reduce(add, tally)


def is_pure(tally: Tally) -> bool:
    """Whether all the rows have the same class or, in regression, the same target.

    >>> from purity import Moments
    >>> from purity.spec.tally import is_pure
    >>> is_pure((4, 0)), is_pure((4, 1)), is_pure(Moments(2, 6, 18))
    (True, False, True)
    """
    if isinstance(tally, Moments):
        return tally.weight * tally.squares == tally.total * tally.total
    return sum(map(bool, tally)) <= 1
