"""A score that is known to lie between two floats, and is worked out exactly only on need."""

import math
import operator
from collections.abc import Callable
from fractions import Fraction
from typing import Any, cast

from purity.spec.bits import Bits, Ratio
from purity.spec.logarithms import in_doubles
from purity.spec.numbers import Exact, Real, exactly
from purity.spec.walks import Recursion, recurse

_WIDEN = 2.0**-50  # covers the rounding of one operation
_TINY = 1e-300  # covers its underflow


class Estimate(Exact):
    """`operation(*operands)`, which lies in [low, high]. Comparisons are exact."""

    __slots__ = ("_exact", "high", "low", "operands", "operation")

    def __init__(
        self, low: float, high: float, operation: Callable[..., Real], *operands: Real
    ) -> None:
        self.low = low - abs(low) * _WIDEN - _TINY
        self.high = high + abs(high) * _WIDEN + _TINY
        self.operation, self.operands = operation, operands
        self._exact: Real | None = None

    def _evaluate(self) -> Recursion[Real]:
        if self._exact is None:
            values = []
            for operand in self.operands:
                value = (yield operand._evaluate()) if isinstance(operand, Estimate) else operand
                values.append(value)
            self._exact = self.operation(*values)
        return self._exact

    def __add__(self, other: Any) -> "Estimate":
        low, high = bounds_of(other)
        return Estimate(self.low + low, self.high + high, operator.add, self, other)

    def __sub__(self, other: Any) -> "Estimate":
        low, high = bounds_of(other)
        return Estimate(self.low - high, self.high - low, operator.sub, self, other)

    def __mul__(self, other: Any) -> "Estimate":
        return self._scaled(operator.mul, other)

    def __truediv__(self, other: Any) -> "Estimate":
        return self._scaled(operator.truediv, other)

    def __rtruediv__(self, other: Any) -> "Estimate":
        return Estimate(*bounds_of(other), lambda: other) / self

    def _scaled(self, operation: Callable[[Any, Any], Any], other: Real) -> "Estimate":
        low, high = bounds_of(other)
        if not (0 < low <= high < math.inf and -math.inf < self.low <= self.high < math.inf):
            return Estimate(-math.inf, math.inf, operation, self, other)
        lowest = min(operation(self.low, low), operation(self.low, high))
        return Estimate(
            lowest,
            max(operation(self.high, low), operation(self.high, high)),
            operation,
            self,
            other,
        )

    def _against(self, other: Any) -> int | None:
        if other is self:
            return 0
        low, high = bounds_of(other)
        if self.high < low or self.low > high:
            return -1 if self.high < low else 1
        if not isinstance(other, Real | float):
            return None
        first, second = self.worked_out(), exactly(other) if isinstance(other, Exact) else other
        if first is second:
            return 0
        if isinstance(first, Exact):
            return cast("int", first._against(second))
        return (first > second) - (first < second)

    def worked_out(self) -> Real:
        if self._exact is None and not self.operands:  # the usual case needs no `recurse`
            self._exact = self.operation()
        return recurse(self._evaluate()) if self._exact is None else self._exact

    def __hash__(self) -> int:
        return hash(self.worked_out())

    def __float__(self) -> float:
        return float(self.worked_out())


def bounds_of(number: Real) -> tuple[float, float]:
    """Two floats between which a number lies, found without working it out."""
    if type(number) is Estimate:
        return number.low, number.high
    if type(number) is int or type(number) is Fraction:
        value = to_float(number)
        error = abs(value) * _WIDEN + _TINY
        return (value - error, value + error) if math.isfinite(value) else (-math.inf, math.inf)
    if isinstance(number, Bits):
        value, error = in_doubles(number.terms)
        return value - 2 * error, value + 2 * error
    if isinstance(number, Ratio):
        return bounds_of(
            Estimate(*bounds_of(number.numerator), lambda: number.numerator) / number.denominator
        )
    return -math.inf, math.inf


def to_float(number: int | Fraction, divisor: int | Fraction = 1) -> float:
    """The nearest double to a quotient, or infinity if it is too great."""
    try:
        return (number.numerator * divisor.denominator) / (number.denominator * divisor.numerator)
    except OverflowError:
        return math.inf if number > 0 else -math.inf
