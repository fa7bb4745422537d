"""Finding the sign of an expression in logarithms exactly.

A *form* is a sum Σ c · log2 q with rational c and q. Its sign is found in up to three steps:

1. Evaluate it with an error bound. If the bound excludes 0, the sign is known.
2. Test symbolically whether it is 0, using the fact that the logarithms of coprime integers are
   linearly independent.
3. Since it is not 0, raise the precision until the error bound excludes 0.

Two quotients are compared by cross-multiplying them, which gives *polynomials*: sums of products of
forms. For polynomials, step 3 is only known to end if Schanuel's conjecture holds (for two gain
ratios, the weaker four exponentials conjecture is enough). Neither conjecture is proved, so the
precision has an upper limit.
"""

import math
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from decimal import Decimal, localcontext
from fractions import Fraction
from functools import lru_cache
from itertools import product
from typing import TypeAlias, TypeVar

from purity.spec.errors import PurityError
from purity.spec.numbers import Rational, decimals, to_decimal

N = TypeVar("N", float, Fraction)
Form: TypeAlias = tuple[tuple[Rational, Rational], ...]  # (c, q) pairs
Polynomial: TypeAlias = tuple[tuple[Form, ...], ...]
Approximation: TypeAlias = tuple[Fraction, Fraction]  # a value, and a bound on its error

PRECISIONS = (50, 100, 200, 400, 800, 1600, 3200, 6400)  # decimal digits


def merged(form: Form) -> Form:
    """The same form with its like terms collected, so that each q appears at most once.

    >>> from purity.spec.logarithms import merged
    >>> merged(((1, 3), (2, 5), (-1, 3), (7, 1)))
    ((2, 5),)
    """
    terms: dict[tuple[int, int], tuple[Rational, Rational]] = {}
    for c, q in form:
        key = q.as_integer_ratio()  # a Fraction is slow to hash
        terms[key] = (terms[key][0] + c if key in terms else c), q
    return tuple((c, q) for key, (c, q) in terms.items() if c and key != (1, 1))


def divide_out(number: int, factor: int) -> tuple[int, int]:
    """The pair (e, r) such that number = factor^e · r and e is as large as possible.

    >>> from purity.spec.logarithms import divide_out
    >>> divide_out(24, 2)
    (3, 3)
    """
    exponent = 0
    while number % factor == 0:
        number //= factor
        exponent += 1
    return exponent, number


def exponent_of(factor: int, q: Rational) -> int:
    """The exponent of `factor` in q, which is negative if it divides the denominator.

    >>> from fractions import Fraction
    >>> from purity.spec.logarithms import exponent_of
    >>> exponent_of(2, Fraction(3, 8))
    -3
    """
    return divide_out(q.numerator, factor)[0] - divide_out(q.denominator, factor)[0]


def coprime_basis(numbers: Iterable[int]) -> list[int]:
    """Pairwise coprime integers such that each of the numbers is a product of their powers.

    They are found with greatest common divisors, so nothing has to be factorised.

    >>> from purity.spec.logarithms import coprime_basis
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
    """The coefficients of each form over a common coprime basis. Equal forms get equal lists.

    >>> from purity.spec.logarithms import coordinates
    >>> coordinates(((1, 6),), ((1, 2), (1, 3)))
    [[1, 1], [1, 1]]
    """
    basis = coprime_basis(n for form in forms for _, q in form for n in q.as_integer_ratio())
    return [[sum(c * exponent_of(b, q) for c, q in form) for b in basis] for form in forms]


def in_doubles(form: Form) -> tuple[float, float]:
    """The value in floating point, and an error bound, which is infinite if doubles cannot hold it.

    >>> from purity.spec.logarithms import in_doubles
    >>> in_doubles(((3, 4),))[0]
    6.0
    """
    value = size = 0.0
    for c, q in form:
        try:
            factor, log = c.numerator / c.denominator, math.log2(q)
        except (OverflowError, ValueError):
            return 0.0, math.inf
        if log < -1000 or 0 < abs(factor) < 1e-100:
            return 0.0, math.inf  # subnormal doubles have too few digits
        value += factor * log
        size += abs(factor) * (abs(log) + 2)
    return value, size * (len(form) + 8) * 2.0**-52 + 1e-100


@lru_cache(maxsize=4096)
def _ln(q: Rational, digits: int) -> Decimal:
    return decimals(digits).ln(to_decimal(q, digits))


def in_digits(form: Form, digits: int) -> Approximation:
    """The value computed to the given number of decimal digits, and a bound on its error.

    >>> from purity.spec.logarithms import in_digits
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
    estimate: Callable[[int], Approximation], is_zero: Callable[[], bool]
) -> Iterator[Approximation]:
    """Increasingly precise estimates of a number. Each is exactly 0 or has a bound that excludes 0.

    >>> from purity.spec.logarithms import in_digits, refinements
    >>> float(next(refinements(lambda digits: in_digits(((1, 8),), digits), lambda: False))[0])
    3.0
    """
    for digits in PRECISIONS:
        value, error = estimate(digits)
        if abs(value) > error:
            yield value, error
        elif digits == PRECISIONS[0] and is_zero():
            yield Fraction(0), Fraction(0)
    raise PurityError(f"two scores are unequal but agree to {PRECISIONS[-1]} digits")


def _refinements_of(form: Form) -> Iterator[Approximation]:
    form = merged(form)
    return refinements(lambda digits: in_digits(form, digits), lambda: not any(*coordinates(form)))


def _signum(number: float | Fraction) -> int:
    return (number > 0) - (number < 0)


def sign(form: Form) -> int:
    """The exact sign of a form: −1, 0 or 1.

    >>> from purity.spec.logarithms import sign
    >>> sign(((1, 6), (-1, 2), (-1, 3))), sign(((2, 3), (-3, 2)))
    (0, 1)
    """
    value, error = in_doubles(form)
    return _signum(value if abs(value) > error else next(_refinements_of(form))[0])


def _precise(approximations: Iterator[Approximation]) -> Fraction:
    return next(value for value, error in approximations if error * 10**25 <= abs(value))


def value_of(form: Form) -> Fraction:
    """The value of a form, to at least 25 significant digits.

    >>> from purity.spec.logarithms import value_of
    >>> float(value_of(((1, 3),)))
    1.584962500721156
    """
    return _precise(_refinements_of(form))


def _expanded(
    polynomial: Polynomial, vectors: Mapping[Form, list[Rational]]
) -> dict[object, Rational]:
    """The coefficient of each product of the basis's logarithms."""
    coefficients: defaultdict[object, Rational] = defaultdict(int)
    for factors in polynomial:
        terms: dict[tuple[int, ...], Rational] = {(): 1}
        for form in factors:
            longer: defaultdict[tuple[int, ...], Rational] = defaultdict(int)
            for (logs, c), (b, d) in product(terms.items(), enumerate(vectors[form])):
                if d:
                    longer[tuple(sorted((*logs, b)))] += c * d
            terms = longer
        for logs, c in terms.items():
            coefficients[logs] += c
    return {logs: c for logs, c in coefficients.items() if c}


def identical(left: Polynomial, right: Polynomial) -> bool:
    """Whether two polynomials are the same when expanded in the logarithms of a coprime basis.

    >>> from purity.spec.logarithms import identical
    >>> three, five, nine, twenty_five = (((1, n),) for n in (3, 5, 9, 25))
    >>> identical(((nine, five),), ((three, twenty_five),))
    True
    """
    forms = list({form for factors in left + right for form in factors})
    vectors = dict(zip(forms, coordinates(*forms), strict=True))
    return _expanded(left, vectors) == _expanded(right, vectors)


def _difference(
    left: Polynomial, right: Polynomial, of: Callable[[Form], tuple[N, N]], roundoff: N, tiny: N
) -> tuple[N, N]:
    """The value of left − right and an error bound, given the value and bound of each form."""
    total = bound = tiny * 0
    for direction, (first, *others) in [*((1, p) for p in left), *((-1, p) for p in right)]:
        value, error = of(first)
        for factor, factor_error in map(of, others):
            error = abs(value) * factor_error + abs(factor) * error + error * factor_error
            value *= factor
            error += (error + abs(value)) * roundoff + tiny
        total += direction * value
        bound += error
        bound += (bound + abs(total)) * roundoff
    return total, bound


def _refinements_between(left: Polynomial, right: Polynomial) -> Iterator[Approximation]:
    none = Fraction(0)
    return refinements(
        lambda digits: _difference(left, right, lambda f: in_digits(f, digits), none, none),
        lambda: identical(left, right),
    )


def _spelling(form: Form) -> list[tuple[int, ...]]:
    return sorted((*q.as_integer_ratio(), *c.as_integer_ratio()) for c, q in form)


def difference_sign(left: Polynomial, right: Polynomial) -> int:
    """The exact sign of left − right, for two polynomials.

    >>> from purity.spec.logarithms import difference_sign
    >>> two, three, five, seven = (((1, n),) for n in (2, 3, 5, 7))
    >>> difference_sign(((three, five),), ((two, seven),))
    1
    """
    value, error = _difference(left, right, in_doubles, 2.0**-50, 1e-300)
    if abs(value) > error:
        return _signum(value)
    left, right = (tuple(tuple(map(merged, factors)) for factors in p) for p in (left, right))
    # Most ties are between scores with the same terms, which needs no logarithm to detect.
    first, second = (
        sorted(sorted(map(_spelling, factors)) for factors in p) for p in (left, right)
    )
    return 0 if first == second else _signum(next(_refinements_between(left, right))[0])


def polynomial_value(polynomial: Polynomial) -> Fraction:
    """The value of a polynomial, to at least 25 significant digits.

    >>> from purity.spec.logarithms import polynomial_value
    >>> round(float(polynomial_value(((((1, 3),), ((1, 4),)),))), 6)  # log2 3 · log2 4
    3.169925
    """
    return _precise(_refinements_between(polynomial, ()))
