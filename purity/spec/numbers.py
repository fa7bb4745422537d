"""Exact numbers, and what it means for one to beat another.

Weights and cells are rationals. A float stands for the shortest decimal that prints
it, so 0.1 is 1/10 whether it came from a file or from NumPy.
"""

from collections.abc import Callable, Iterable, Sequence
from decimal import MAX_EMAX, MIN_EMIN, ROUND_HALF_EVEN, Context, Decimal
from fractions import Fraction
from functools import lru_cache
from typing import Any, Protocol, TypeAlias, TypeVar

T = TypeVar("T")

Rational: TypeAlias = int | Fraction


class Real(Protocol):
    """A number whose comparisons are exact: a rational, a `Bits` or a `Ratio`."""

    def __add__(self, other: Any, /) -> "Real": ...
    def __sub__(self, other: Any, /) -> "Real": ...
    def __mul__(self, other: Any, /) -> "Real": ...
    def __truediv__(self, other: Any, /) -> "Real": ...
    def __lt__(self, other: Any, /) -> bool: ...
    def __le__(self, other: Any, /) -> bool: ...
    def __gt__(self, other: Any, /) -> bool: ...
    def __ge__(self, other: Any, /) -> bool: ...
    def __float__(self) -> float: ...


def exact(number: float | Decimal | Fraction) -> Rational:
    """The rational that a number stands for; an `int` when it is whole.

    >>> exact(0.1), exact(3.0), exact(1e23) == 10**23
    (Fraction(1, 10), 3, True)
    """
    if isinstance(number, float):
        return _as_printed(number)
    numerator, denominator = number.as_integer_ratio()
    return numerator if denominator == 1 else Fraction(numerator, denominator)


@lru_cache(maxsize=256)  # a node reads the same few cells again and again
def _as_printed(number: float) -> Rational:
    return exact(Decimal(float.__repr__(number)))


def decimals(digits: int) -> Context:
    """Decimal arithmetic to so many digits, whatever the caller's own settings are."""
    return Context(prec=digits, rounding=ROUND_HALF_EVEN, Emax=MAX_EMAX, Emin=MIN_EMIN, traps=[])


def to_decimal(number: Rational, digits: int) -> Decimal:
    """A rational, rounded to so many significant digits.

    >>> to_decimal(Fraction(2, 3), 4)
    Decimal('0.6667')
    """
    return decimals(digits).divide(number.numerator, number.denominator)


def midpoint(low: Rational, high: Rational) -> Fraction:
    """(a + b) / 2, which lies strictly between a and b even if no double does.

    >>> midpoint(75, 80)
    Fraction(155, 2)
    """
    return Fraction(low + high, 2)


def exceeds(a: Real, b: Real, margin: Rational) -> bool:
    """a > b + margin. In the textbook the margin is 0.

    >>> exceeds(3, 2, 0), exceeds(3, 2, 1)
    (True, False)
    """
    return a > (b + margin if margin else b)


def reaches(a: Real, b: Real, margin: Rational) -> bool:
    """a ≥ b, or short of it by less than the margin.

    >>> reaches(2, 2, 0), reaches(2, 3, 1), reaches(2, 3, 2)
    (True, False, True)
    """
    return a + margin > b if margin else a >= b


def first_best(items: Iterable[T], score: Callable[[T], Real], margin: Rational) -> T:
    """The first item of greatest score: a later one must exceed the holder.

    >>> first_best(["a", "bb", "cc"], len, 0)
    'bb'
    """
    holder, *challengers = items
    if challengers:
        record = score(holder)
        for challenger in challengers:
            if exceeds(attempt := score(challenger), record, margin):
                holder, record = challenger, attempt
    return holder


def all_best(items: Sequence[T], score: Callable[[T], Real], margin: Rational) -> list[T]:
    """Every item that `first_best` returns under some order of the items.

    >>> all_best(["a", "bb", "cc"], len, 0)
    ['bb', 'cc']
    """
    best = first_best(items, score, 0)
    return [item for item in items if item is best or not exceeds(score(best), score(item), margin)]
