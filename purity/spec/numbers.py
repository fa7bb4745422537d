"""Exact numbers.

Weights and attribute values are rational numbers. A float stands for the shortest decimal that
prints it, so 0.1 is exactly 1/10, whether it came from a file or from NumPy.
"""

from abc import abstractmethod
from decimal import MAX_EMAX, MIN_EMIN, ROUND_HALF_EVEN, Context, Decimal
from fractions import Fraction
from functools import lru_cache, reduce
from numbers import Integral
from operator import mul
from typing import Any, Self, TypeAlias, cast

Rational: TypeAlias = int | Fraction


class Exact:
    """A real number that need not be rational, and whose comparisons are exact."""

    __slots__ = ()

    @abstractmethod
    def __float__(self) -> float: ...
    @abstractmethod
    def __add__(self, other: "Real | float") -> "Exact": ...
    @abstractmethod
    def __mul__(self, other: "Real | float") -> "Exact": ...
    @abstractmethod
    def __truediv__(self, other: "Real | float") -> "Exact": ...
    @abstractmethod
    def __rtruediv__(self, other: "Real | float") -> "Exact": ...
    @abstractmethod
    def _against(self, other: object) -> float | None:
        """A number with the sign of self − other, or None if `other` is not a number."""

    def worked_out(self) -> "Real":
        """Evaluate a number whose computation was deferred.

        The fast engine defers some scores. A `Bits`, a `Ratio` or a `Formula` is already evaluated.

        Returns
        -------
        Real
            The evaluated number.

        Examples
        --------
        >>> purity.log2(8).worked_out()
        <Bits 3.000000>
        """
        return self

    def __radd__(self, other: Fraction | float) -> Self:
        return cast("Self", self.__add__(other))

    def __rmul__(self, other: Fraction | float) -> Self:
        return cast("Self", self.__mul__(other))

    def __neg__(self) -> Self:
        return cast("Self", self * -1)

    def __abs__(self) -> Self:
        return -self if self < 0 else self

    def __sub__(self, other: "Real | float") -> "Exact":
        return self + -cast("Real", native(other))

    def __rsub__(self, other: Fraction | float) -> Self:
        return (-self).__radd__(other)

    def __pow__(self, exponent: int) -> "Real":
        if not isinstance(exponent, Integral):
            raise TypeError(
                "only a whole power is exact; for any other, convert with float() first"
            )
        power: Real = reduce(mul, [self] * abs(exponent), Fraction(1))
        return power if exponent >= 0 else quotient(1, power)

    def __eq__(self, other: object) -> bool:
        return NotImplemented if (order := self._against(other)) is None else order == 0

    def __lt__(self, other: "Real | float") -> bool:
        return NotImplemented if (order := self._against(other)) is None else order < 0

    def __le__(self, other: "Real | float") -> bool:
        return NotImplemented if (order := self._against(other)) is None else order <= 0

    def __gt__(self, other: "Real | float") -> bool:
        return NotImplemented if (order := self._against(other)) is None else order > 0

    def __ge__(self, other: "Real | float") -> bool:
        return NotImplemented if (order := self._against(other)) is None else order >= 0

    def __bool__(self) -> bool:
        return self != 0

    def __format__(self, style: str) -> str:
        return format(float(self), style)

    def __str__(self) -> str:
        return str(float(self))

    def __repr__(self) -> str:
        return f"<{type(self).__name__} {self:.6f}>"

    def __round__(self, digits: int | None = None) -> float:
        return round(float(self), digits)


Real: TypeAlias = int | Fraction | Exact
"""The type of an exact real number: an `int`, a `Fraction`, a `Bits`, a `Ratio` or a `Formula`."""


def exactly(number: Real) -> Real:
    """The number, fully evaluated: a rational, a `Bits`, a `Ratio` or a `Formula`.

    >>> from purity.spec.numbers import exactly
    >>> exactly(purity.log2(8))
    <Bits 3.000000>
    """
    return number.worked_out() if isinstance(number, Exact) else number


def quotient(a: Real, b: Real) -> Real:
    """a / b, which for two integers is a fraction and not a float.

    >>> from purity.spec.numbers import quotient
    >>> quotient(1, 3)
    Fraction(1, 3)
    """
    return (Fraction(a) if isinstance(a, int) else a) / b


def native(value: object) -> object:
    """Convert a NumPy scalar to the corresponding Python value, and leave anything else unchanged.

    Like a double, a float32 stands for the shortest decimal that prints it.

    >>> from purity.spec.numbers import native
    >>> import numpy as np
    >>> native(np.float32(0.1)), native(np.int64(3)), native("a")
    (0.1, 3, 'a')
    """
    kind = type(value)
    if kind.__module__ != "numpy" or kind.__name__ in ("ndarray", "datetime64", "timedelta64"):
        return value
    return float(str(value)) if kind.__name__.startswith("float") else cast("Any", value).item()


def as_real(value: object) -> Real | None:
    """Convert a finite number of any type to an exact one. Return None for anything else.

    >>> from purity.spec.numbers import as_real
    >>> as_real(0.1), as_real(float("nan")), as_real("1")
    (Fraction(1, 10), None, None)
    """
    if isinstance(value, int | Exact) or type(value) is Fraction:
        return value
    number = native(value)
    if isinstance(number, float | Decimal):
        return exact(number) if Decimal(number).is_finite() else None
    return exact(number) if isinstance(number, int | Fraction) else None


def exact(number: float | Decimal | Fraction) -> Rational:
    """The rational that a number stands for, as an `int` if it is a whole number.

    >>> from purity.spec.numbers import exact
    >>> exact(0.1), exact(3.0), exact(1e23) == 10**23
    (Fraction(1, 10), 3, True)
    """
    return _as_printed(number) if isinstance(number, float) else _rational(*terms_of(number))


def terms_of(number: float | Decimal | Fraction) -> tuple[int, int]:
    """The numerator and denominator of the rational that a number stands for.

    >>> from purity.spec.numbers import terms_of
    >>> terms_of(0.1)
    (1, 10)
    """
    written = Decimal(float.__repr__(number)) if isinstance(number, float) else number
    return written.as_integer_ratio()


def _rational(numerator: int, denominator: int) -> Rational:
    return numerator if denominator == 1 else Fraction(numerator, denominator)


@lru_cache(maxsize=256)  # a node reads the same few values many times
def _as_printed(number: float) -> Rational:
    return _rational(*terms_of(number))


@lru_cache(maxsize=64)
def decimals(digits: int) -> Context:
    """A context for decimal arithmetic with the given precision, independent of the caller's settings.

    >>> from purity.spec.numbers import decimals
    >>> decimals(3).sqrt(2)
    Decimal('1.41')
    """
    return Context(prec=digits, rounding=ROUND_HALF_EVEN, Emax=MAX_EMAX, Emin=MIN_EMIN, traps=[])


def to_decimal(number: Rational, digits: int) -> Decimal:
    """A rational, rounded to the given number of significant digits.

    >>> from fractions import Fraction
    >>> from purity.spec.numbers import to_decimal
    >>> to_decimal(Fraction(2, 3), 4)
    Decimal('0.6667')
    """
    return decimals(digits).divide(number.numerator, number.denominator)


def midpoint(low: Rational, high: Rational) -> Fraction:
    """The midpoint (a + b) / 2. It lies strictly between a and b, even if no double does.

    Theorem: `midpoint_separates_its_neighbours`.

    >>> from purity.spec.numbers import midpoint
    >>> midpoint(75, 80)
    Fraction(155, 2)
    """
    return Fraction(low + high, 2)
