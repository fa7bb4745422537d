"""A threshold in as few digits as keep its meaning.

The midpoint of 11.84 and 11.85 in floating point is 11.844999999999999, and the very next double is
11.845. No value lies between the two, so the shorter one can stand for it, on its own side of the sign.
"""

import math
from collections.abc import Iterable
from itertools import starmap

from purity.io.numbers import written
from purity.spec.numbers import Rational, exact
from purity.spec.tree import Test, Threshold


def _shortest(test: Threshold, values: Iterable[tuple[Rational, Rational]]) -> Threshold:
    """The test with the shortest of some values, each given as it prints and as it is."""

    def at(printed: Rational, value: Rational) -> Threshold:
        return Threshold(
            test.attribute, printed, value > test.cut or (test.strict and value == test.cut)
        )

    best = min(starmap(at, values), key=lambda other: len(written(other.cut)), default=test)
    return best if len(written(best.cut)) + 3 < len(written(test.cut)) else test


def brief(test: Test, single: bool = False) -> Test:
    """The test as it is printed. If `single`, values are rounded to float32 before they meet it.

    >>> brief(purity.Threshold(0, Fraction("0.30000000000000004"), strict=True))
    Threshold(attribute=0, cut=Fraction(3, 10), strict=False, tolerance=0)
    """
    if (
        not isinstance(test, Threshold)
        or test.tolerance
        or not 1e-300 < max(test.cut, -test.cut) < 1e300
    ):
        return test
    if single and 1e-30 < max(test.cut, -test.cut) < 1e30:
        import numpy as np  # noqa: PLC0415 - slow to import

        near = np.float32(float(test.cut))
        down, up = (np.nextafter(near, np.float32(end)) for end in (-math.inf, math.inf))
        side = exact(float(near)) - test.cut
        values = [near, *[down] * (side >= 0), *[up] * (side <= 0)]
        return _shortest(test, ((exact(float(str(v))), exact(float(v))) for v in values))
    # A strict cut is never a training value, so either neighbour will do. Any other may be one.
    ends = (math.inf, -math.inf)[: 1 + test.strict] if exact(float(test.cut)) == test.cut else ()
    return _shortest(test, ((v := exact(math.nextafter(float(test.cut), end)), v) for end in ends))
