"""Entropies and gain ratios as exact numbers.

A `Bits` is Σ c · log2 q with rational c and q; a `Ratio` is one `Bits` over another.
Both convert with `float()`, and compare exactly with each other and with rationals.

>>> log2(6) == log2(2) + log2(3), log2(8) == 3, log2(9) / log2(3) == 2
(True, True, True)
>>> f"{log2(3):.4f}"
'1.5850'
"""

import math
from abc import ABC, abstractmethod
from fractions import Fraction
from typing import TypeAlias, overload

from attrs import frozen

from purity.spec.logarithms import (
    Form,
    coordinates,
    cross_sign,
    exponent_of,
    merged,
    sign,
    value_of,
)
from purity.spec.numbers import Rational

Comparable: TypeAlias = "Bits | Ratio | Fraction | float"

_LONG_FORM = 64  # terms; longer sums are merged so that adding up a whole tree stays cheap


class _Ordered(ABC):
    """Comparison and printing, for anything that is a quotient of two forms."""

    __slots__ = ()

    @abstractmethod
    def __float__(self) -> float: ...

    @abstractmethod
    def _compare(self, other: "Bits | Ratio") -> int: ...

    def _against(self, other: object) -> float | None:
        if isinstance(other, float):
            # As with Fraction, a float is compared by its binary value, so that hashes agree.
            return self._against(Fraction(other)) if math.isfinite(other) else -other
        if isinstance(other, Bits | Ratio):
            return self._compare(other)
        return self._compare(_bits(other)) if isinstance(other, int | Fraction) else None

    def __eq__(self, other: object) -> bool:
        return NotImplemented if (order := self._against(other)) is None else order == 0

    def __lt__(self, other: Comparable) -> bool:
        return NotImplemented if (order := self._against(other)) is None else order < 0

    def __le__(self, other: Comparable) -> bool:
        return NotImplemented if (order := self._against(other)) is None else order <= 0

    def __gt__(self, other: Comparable) -> bool:
        return NotImplemented if (order := self._against(other)) is None else order > 0

    def __ge__(self, other: Comparable) -> bool:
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


@frozen(eq=False, repr=False)
class Bits(_Ordered):
    """Σ c · log2 q over the (c, q) pairs in `terms`. Make one with `log2`."""

    terms: Form = ()

    def __add__(self, other: "Bits | Rational") -> "Bits":
        if not isinstance(other, Bits | int | Fraction):
            return NotImplemented
        terms = self.terms + _bits(other).terms
        return Bits(merged(terms) if len(terms) > _LONG_FORM else terms)

    def __mul__(self, factor: Rational) -> "Bits":
        if not isinstance(factor, int | Fraction):
            return NotImplemented
        return self if factor == 1 else Bits(tuple((c * factor, q) for c, q in self.terms))

    def __radd__(self, other: Rational) -> "Bits":
        return self.__add__(other)

    def __rmul__(self, factor: Rational) -> "Bits":
        return self.__mul__(factor)

    def __neg__(self) -> "Bits":
        return Bits(tuple((-c, q) for c, q in self.terms))

    def __abs__(self) -> "Bits":
        return max(self, -self)

    def __sub__(self, other: "Bits | Rational") -> "Bits":
        return self + -other

    def __rsub__(self, other: Rational) -> "Bits":
        return -self + other

    @overload
    def __truediv__(self, divisor: "Bits") -> "Ratio": ...
    @overload
    def __truediv__(self, divisor: Rational) -> "Bits": ...
    def __truediv__(self, divisor: "Bits | Rational") -> "Bits | Ratio":
        if isinstance(divisor, int | Fraction):
            return self * Fraction(1, divisor)
        if not isinstance(divisor, Bits):
            return NotImplemented
        direction = sign(divisor.terms)
        if direction == 0:
            raise ZeroDivisionError("division by zero bits")
        return Ratio(self * direction, divisor * direction)

    def __float__(self) -> float:
        return float(value_of(self.terms))

    def __hash__(self) -> int:
        return hash(_rational_part(self))

    def _compare(self, other: "Bits | Ratio") -> int:
        return -other._compare(self) if isinstance(other, Ratio) else sign((self - other).terms)


@frozen(eq=False, repr=False)
class Ratio(_Ordered):
    """One `Bits` over another that is positive. Make one by dividing."""

    numerator: Bits
    denominator: Bits

    def __add__(self, other: Rational) -> "Ratio":
        if not isinstance(other, int | Fraction):
            return NotImplemented
        return Ratio(self.numerator + self.denominator * other, self.denominator)

    def __sub__(self, other: Rational) -> "Ratio":
        return self + -other

    def __mul__(self, factor: Rational) -> "Ratio":
        return Ratio(self.numerator * factor, self.denominator)

    def __truediv__(self, divisor: Rational) -> "Ratio":
        return self * Fraction(1, divisor)

    def __float__(self) -> float:
        return float(value_of(self.numerator.terms) / value_of(self.denominator.terms))

    def __hash__(self) -> int:
        if below := _rational_part(self.denominator):
            return hash(Fraction(_rational_part(self.numerator), below))
        top, bottom = coordinates(self.numerator.terms, self.denominator.terms)
        quotient = next(Fraction(t, b) for t, b in zip(top, bottom, strict=True) if b)
        return hash(quotient) if self == quotient else 0

    def _compare(self, other: "Bits | Ratio") -> int:
        that = other if isinstance(other, Ratio) else Ratio(other, log2(2))
        return cross_sign(
            self.numerator.terms,
            that.denominator.terms,
            that.numerator.terms,
            self.denominator.terms,
        )


def log2(q: Rational) -> Bits:
    """The exact base-2 logarithm of a positive rational.

    >>> log2(Fraction(1, 4)) == -2
    True
    """
    if q <= 0:
        raise ValueError("the logarithm needs a positive number")
    return Bits(((1, q),))


def _bits(number: Bits | Rational) -> Bits:
    return number if isinstance(number, Bits) else Bits(((number, 2),))


def _rational_part(bits: Bits) -> Rational:
    """The coefficient of log2 2, which is the same however the value is written."""
    return sum(c * exponent_of(2, q) for c, q in bits.terms)


NO_BITS = Bits()
