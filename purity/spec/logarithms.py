"""The sign of an expression in logarithms, found without ever guessing.

A *form* is Σ c · log2 q over rational c and q. Its sign is sought in three steps:

1. evaluate it with an error bound, and stop if the bound excludes 0;
2. test it for 0 symbolically: logarithms of coprime integers are linearly independent;
3. it is not 0, so raise the precision until the sign shows.

Gain ratios are compared by the sign of a·d − c·b for four forms. That step 3 ends for
those rests on the unproved four exponentials conjecture, so precision has a cap.
"""

import math
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from decimal import Decimal, localcontext
from fractions import Fraction
from functools import lru_cache
from itertools import product
from typing import TypeAlias, TypeVar

from purity.spec.errors import PurityError
from purity.spec.numbers import Rational, decimals, to_decimal

N = TypeVar("N", float, Fraction)
Form: TypeAlias = tuple[tuple[Rational, Rational], ...]  # (c, q) pairs
Estimate: TypeAlias = tuple[Fraction, Fraction]  # a value, and a bound on its error

PRECISIONS = (50, 100, 200, 400, 800, 1600, 3200, 6400)  # decimal digits


def merged(form: Form) -> Form:
    """The same form with one term for each q.

    >>> merged(((1, 3), (2, 5), (-1, 3), (7, 1)))
    ((2, 5),)
    """
    coefficients: defaultdict[Rational, Rational] = defaultdict(int)
    for c, q in form:
        coefficients[q] += c
    return tuple((c, q) for q, c in coefficients.items() if c and q != 1)


def divide_out(number: int, factor: int) -> tuple[int, int]:
    """(e, r) with number = factor^e · r and e as great as can be.

    >>> divide_out(24, 2)
    (3, 3)
    """
    exponent = 0
    while number % factor == 0:
        number //= factor
        exponent += 1
    return exponent, number


def exponent_of(factor: int, q: Rational) -> int:
    """The power of `factor` in q.

    >>> exponent_of(2, Fraction(3, 8))
    -3
    """
    return divide_out(q.numerator, factor)[0] - divide_out(q.denominator, factor)[0]


def coprime_basis(numbers: Iterable[int]) -> list[int]:
    """Pairwise coprime integers whose powers make up every number. It needs no factoring.

    >>> coprime_basis([12, 18, 35])
    [2, 3, 35]
    """
    basis: set[int] = set()
    pending = set(numbers)
    while pending := pending - basis - {1}:
        number = pending.pop()
        relative = next((b for b in basis if math.gcd(b, number) > 1), None)
        if relative is None:
            basis.add(number)
        else:
            common = math.gcd(relative, number)
            basis.remove(relative)
            pending |= {common, divide_out(relative, common)[1], divide_out(number, common)[1]}
    return sorted(basis)


def coordinates(*forms: Form) -> list[list[Rational]]:
    """Each form's coefficients over one coprime basis. Equal forms get equal lists.

    >>> coordinates(((1, 6),), ((1, 2), (1, 3)))
    [[1, 1], [1, 1]]
    """
    basis = coprime_basis(n for form in forms for _, q in form for n in q.as_integer_ratio())
    return [[sum(c * exponent_of(b, q) for c, q in form) for b in basis] for form in forms]


def in_doubles(form: Form) -> tuple[float, float]:
    """The value in floating point, and a bound on its error (infinite when out of range).

    >>> in_doubles(((3, 4),))[0]
    6.0
    """
    try:
        terms = [(float(c), math.log2(q)) for c, q in form]
    except (OverflowError, ValueError):
        return 0.0, math.inf
    if any(log < -1000 or 0 < abs(c) < 1e-100 for c, log in terms):
        return 0.0, math.inf  # subnormal doubles have too few digits
    size = sum(abs(c) * (abs(log) + 2) for c, log in terms)
    return sum(c * log for c, log in terms), size * (len(terms) + 8) * 2.0**-52 + 1e-100


@lru_cache(maxsize=4096)
def _ln(q: Rational, digits: int) -> Decimal:
    return decimals(digits).ln(to_decimal(q, digits))


def in_digits(form: Form, digits: int) -> Estimate:
    """The value from logarithms of so many digits, and a bound on its error.

    >>> value, error = in_digits(((1, 8),), 50)
    >>> abs(value - 3) <= error < 1e-45
    True
    """
    with localcontext(decimals(digits)):
        terms = [(to_decimal(c, digits), _ln(q, digits)) for c, q in form]
        value = sum(c * ln for c, ln in terms) / _ln(2, digits)
        size = sum(abs(c) * (abs(ln) + 1) for c, ln in terms)
    return Fraction(value), Fraction(size) * Fraction(len(terms) + 8, 10 ** (digits - 2))


def refinements(
    estimate: Callable[[int], Estimate], is_zero: Callable[[], bool]
) -> Iterator[Estimate]:
    """Ever closer estimates of a number, each of which excludes 0 or is exactly 0."""
    for digits in PRECISIONS:
        value, error = estimate(digits)
        if abs(value) > error:
            yield value, error
        elif digits == PRECISIONS[0] and is_zero():
            yield Fraction(0), Fraction(0)
    raise PurityError(f"two scores are unequal but agree to {PRECISIONS[-1]} digits")


def _refinements_of(form: Form) -> Iterator[Estimate]:
    form = merged(form)
    return refinements(lambda digits: in_digits(form, digits), lambda: not any(*coordinates(form)))


def _signum(number: float | Fraction) -> int:
    return (number > 0) - (number < 0)


def sign(form: Form) -> int:
    """−1, 0 or 1.

    >>> sign(((1, 6), (-1, 2), (-1, 3))), sign(((2, 3), (-3, 2)))
    (0, 1)
    """
    value, error = in_doubles(form)
    return _signum(value if abs(value) > error else next(_refinements_of(form))[0])


def value_of(form: Form) -> Fraction:
    """The value, to 25 significant digits or more.

    >>> float(value_of(((1, 3),)))
    1.584962500721156
    """
    return next(value for value, error in _refinements_of(form) if error * 10**25 <= abs(value))


def products_equal(a: Form, d: Form, c: Form, b: Form) -> bool:
    """Whether a·d and c·b are the same polynomial in the logarithms of a coprime basis.

    >>> products_equal(((1, 9),), ((1, 5),), ((1, 3),), ((1, 25),))
    True
    """
    p, q, r, s = coordinates(a, d, c, b)
    return all(
        p[i] * q[j] + p[j] * q[i] == r[i] * s[j] + r[j] * s[i]
        for i, j in product(range(len(p)), repeat=2)
    )


def cross_sign(a: Form, d: Form, c: Form, b: Form) -> int:
    """The sign of a·d − c·b, which is that of a/b − c/d when b and d are positive.

    >>> cross_sign(((1, 3),), ((1, 5),), ((1, 2),), ((1, 7),))
    1
    """
    forms = (a, d, c, b)
    value, error = _cross([in_doubles(form) for form in forms], 2.0**-50)
    if abs(value) > error:
        return _signum(value)
    forms = (merged(a), merged(d), merged(c), merged(b))
    if {frozenset(form) for form in forms[:2]} == {frozenset(form) for form in forms[2:]}:
        return 0
    estimates = refinements(
        lambda digits: _cross([in_digits(form, digits) for form in forms], Fraction(0)),
        lambda: products_equal(*forms),
    )
    return _signum(next(estimates)[0])


def _cross(factors: list[tuple[N, N]], roundoff: N) -> tuple[N, N]:
    (a, da), (d, dd), (c, dc), (b, db) = factors
    error = abs(a) * dd + abs(d) * da + da * dd + abs(c) * db + abs(b) * dc + dc * db
    return a * d - c * b, error + (error + abs(a * d) + abs(c * b)) * roundoff
