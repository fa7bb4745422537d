"""Exact numbers that involve logarithms, such as entropies and gain ratios.

A `Bits` is a sum Σ c · log2 q with rational c and q, and a `Ratio` is the quotient of two such
sums. Any other sum, product or quotient of them is a `Formula`. All three can be converted with
`float()`, and they compare exactly with each other and with rational numbers.

>>> from purity import log2
>>> log2(6) == log2(2) + log2(3), log2(8) == 3, log2(9) / log2(3) == 2
(True, True, True)
>>> (log2(3) + 1) ** 2 == log2(6) * log2(6), f"{1 - 1 / log2(3):.4f}"
(True, '0.3691')
"""

import math
from abc import abstractmethod
from fractions import Fraction
from typing import overload

from attrs import frozen

from purity.spec.errors import PurityError
from purity.spec.logarithms import (
    Form,
    Polynomial,
    coordinates,
    difference_sign,
    exponent_of,
    merged,
    polynomial_value,
    sign,
    value_of,
)
from purity.spec.numbers import Exact, Rational, Real, as_real, native

_LONG_FORM = 64  # a sum of more terms is merged, so that summing over a whole tree stays cheap
_ONE: Form = ((1, 2),)


class _Logarithmic(Exact):
    """A quotient of two polynomials in logarithms, whose denominator is positive."""

    __slots__ = ()

    @abstractmethod
    def _polynomials(self) -> tuple[Polynomial, Polynomial]: ...

    def __add__(self, other: Real | float) -> Exact:
        if (that := _operand(other)) is None:
            return NotImplemented
        a, b = self._polynomials()
        c, d = that._polynomials()
        return Formula(a + c, b) if b == d else Formula(_times(a, d) + _times(c, b), _times(b, d))

    def __mul__(self, other: Real | float) -> Exact:
        if (that := _operand(other)) is None:
            return NotImplemented
        a, b = self._polynomials()
        c, d = that._polynomials()
        return Formula(_times(a, c), _times(b, d))

    def __truediv__(self, other: Real | float) -> Exact:
        if (number := _rational(other)) is not None:
            return self * Fraction(1, number)
        if (that := _operand(other)) is None:
            return NotImplemented
        direction = _direction(that)
        a, b = self._polynomials()
        c, d = that._polynomials()
        unit = ((((direction, 2),),),)  # ±1, which keeps the denominator positive,)
        return Formula(_times(unit, _times(a, d)), _times(unit, _times(b, c)))

    def __rtruediv__(self, other: Real | float) -> Exact:
        return NotImplemented if (that := _operand(other)) is None else that / self

    def __float__(self) -> float:
        above, below = self._polynomials()
        return float(polynomial_value(above) / polynomial_value(below))

    def _against(self, other: object) -> float | None:
        if isinstance(other := native(other), float):
            # As with Fraction, a float is compared by its binary value, so that hashes agree.
            return self._against(Fraction(other)) if math.isfinite(other) else -other
        if (that := _operand(other)) is None:
            return None
        if isinstance(self, Bits) and isinstance(that, Bits):
            return sign((self - that).terms)
        a, b = self._polynomials()
        c, d = that._polynomials()
        return difference_sign(_times(a, d), _times(c, b))


@frozen(eq=False, repr=False)
class Bits(_Logarithmic):
    """An exact sum of logarithms, Σ c · log2 q, such as an entropy or an information gain.

    `log2`, `entropy` and `information_gain` return one. It supports arithmetic, exact comparison,
    `float()` and format specifications. Equal values have equal hashes, however they are written.

    In arithmetic, a float stands for the shortest decimal that prints it. In a comparison it stands
    for its binary value, as it does with `Fraction`.

    Attributes
    ----------
    terms
        The pairs (c, q), where c is rational and q is rational and positive.

    Examples
    --------
    >>> purity.entropy([9, 5])
    <Bits 0.940286>
    >>> purity.entropy([1] * 6) == purity.log2(2) + purity.log2(3)
    True
    """

    terms: Form = ()

    def _polynomials(self) -> tuple[Polynomial, Polynomial]:
        return ((self.terms,),), ((_ONE,),)

    @overload
    def __add__(self, other: "Bits | Fraction | float") -> "Bits": ...
    @overload
    def __add__(self, other: Exact) -> Exact: ...
    def __add__(self, other: Real | float) -> Exact:
        if not isinstance(that := _operand(other), Bits):
            return super().__add__(other)
        terms = self.terms + that.terms
        return Bits(merged(terms) if len(terms) > _LONG_FORM else terms)

    @overload
    def __sub__(self, other: "Bits | Fraction | float") -> "Bits": ...
    @overload
    def __sub__(self, other: Exact) -> Exact: ...
    def __sub__(self, other: Real | float) -> Exact:
        return super().__sub__(other)

    def __neg__(self) -> "Bits":
        return Bits(tuple((-c, q) for c, q in self.terms))

    @overload
    def __mul__(self, other: Fraction | float) -> "Bits": ...
    @overload
    def __mul__(self, other: Exact) -> Exact: ...
    def __mul__(self, other: Real | float) -> Exact:
        if (factor := _rational(other)) is None:
            return super().__mul__(other)
        return self if factor == 1 else Bits(tuple((c * factor, q) for c, q in self.terms))

    @overload
    def __truediv__(self, other: "Bits") -> "Ratio": ...
    @overload
    def __truediv__(self, other: Fraction | float) -> "Bits": ...
    @overload
    def __truediv__(self, other: Exact) -> Exact: ...
    def __truediv__(self, other: Real | float) -> Exact:
        if divisor := _rational(other):
            return Bits(tuple([(Fraction(c, divisor), q) for c, q in self.terms]))
        if not isinstance(other, Bits):
            return super().__truediv__(other)
        direction = _direction(other)
        return Ratio(self * direction, other * direction)

    def __float__(self) -> float:
        return float(value_of(self.terms))

    def __hash__(self) -> int:
        return hash(_rational_part(self))


@frozen(eq=False, repr=False)
class Ratio(_Logarithmic):
    """An exact quotient of two `Bits`, such as a gain ratio.

    Dividing one `Bits` by another gives a `Ratio`. It supports the same operations as `Bits`.

    Attributes
    ----------
    numerator
        The dividend.
    denominator
        The divisor, which is positive.

    Examples
    --------
    >>> ratio = purity.log2(9) / purity.log2(3)
    >>> ratio, ratio == 2
    (<Ratio 2.000000>, True)
    """

    numerator: Bits
    denominator: Bits

    def _polynomials(self) -> tuple[Polynomial, Polynomial]:
        return ((self.numerator.terms,),), ((self.denominator.terms,),)

    @overload
    def __add__(self, other: Fraction | float) -> "Ratio": ...
    @overload
    def __add__(self, other: Exact) -> Exact: ...
    def __add__(self, other: Real | float) -> Exact:
        if (term := _rational(other)) is None:
            return super().__add__(other)
        return Ratio(self.numerator + self.denominator * term, self.denominator)

    @overload
    def __sub__(self, other: Fraction | float) -> "Ratio": ...
    @overload
    def __sub__(self, other: Exact) -> Exact: ...
    def __sub__(self, other: Real | float) -> Exact:
        return super().__sub__(other)

    @overload
    def __mul__(self, other: Fraction | float) -> "Ratio": ...
    @overload
    def __mul__(self, other: Exact) -> Exact: ...
    def __mul__(self, other: Real | float) -> Exact:
        if (factor := _rational(other)) is None:
            return super().__mul__(other)
        return Ratio(self.numerator * factor, self.denominator)

    @overload
    def __truediv__(self, other: Fraction | float) -> "Ratio": ...
    @overload
    def __truediv__(self, other: Exact) -> Exact: ...
    def __truediv__(self, other: Real | float) -> Exact:
        return super().__truediv__(other)

    def __hash__(self) -> int:
        if below := _rational_part(self.denominator):
            return hash(Fraction(_rational_part(self.numerator), below))
        top, bottom = coordinates(self.numerator.terms, self.denominator.terms)
        rational = next(Fraction(t, b) for t, b in zip(top, bottom, strict=True) if b)
        return hash(rational) if self == rational else 0


@frozen(eq=False, repr=False)
class Formula(_Logarithmic):
    """An exact result of arithmetic on logarithms that is neither a `Bits` nor a `Ratio`.

    It supports the same arithmetic and exact comparisons. It has no normal form, so it cannot be
    hashed.

    Attributes
    ----------
    above
        The numerator, as a sum of products of sums of logarithms.
    below
        The denominator, in the same form. It is positive.

    Examples
    --------
    >>> square = purity.log2(6) * purity.log2(6)
    >>> square, square == (purity.log2(3) + 1) ** 2
    (<Formula 6.682031>, True)
    """

    above: Polynomial
    below: Polynomial

    def _polynomials(self) -> tuple[Polynomial, Polynomial]:
        return self.above, self.below


def log2(q: Fraction | float) -> Bits:
    """Return the exact base-2 logarithm of a positive number.

    Parameters
    ----------
    q
        A positive number. A float stands for the shortest decimal that prints it.

    Returns
    -------
    Bits
        The logarithm.

    Examples
    --------
    >>> purity.log2(3)
    <Bits 1.584963>
    >>> purity.log2(0.25) == -2
    True
    """
    if (number := _rational(q)) is None or number <= 0:
        raise PurityError("the logarithm needs a positive number")
    return Bits(((1, number),))


def _rational(value: object) -> Rational | None:
    if type(value) is int or type(value) is Fraction:
        return value
    return None if isinstance(number := as_real(value), Exact) else number


def _operand(value: object) -> _Logarithmic | None:
    if isinstance(value, _Logarithmic):
        return value
    return None if (number := _rational(value)) is None else Bits(((number, 2),))


def _direction(divisor: _Logarithmic) -> int:
    order = sign(divisor.terms) if isinstance(divisor, Bits) else divisor._against(0)
    if not order:
        raise ZeroDivisionError("division by zero bits")
    return int(order)


def _times(a: Polynomial, b: Polynomial) -> Polynomial:
    return tuple(p + q for p in a for q in b)


def _rational_part(bits: Bits) -> Rational:
    """The coefficient of log2 2, which is the same however the value is written."""
    return sum(c * exponent_of(2, q) for c, q in bits.terms)


NO_BITS = Bits()
