"""Which subsets of an attribute's categories must be tried to find the best binary split.

A subset is a bit mask over the categories that occur at the node. With two classes or a numeric
target, the categories are sorted by their mean response, and some prefix of that order is a best
subset. With more classes, every subset is tried.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cmp_to_key
from itertools import accumulate
from typing import TypeAlias, cast

from toolz import valmap

from purity.spec.numbers import Rational
from purity.spec.tally import Moments, Tally, weight_of

MAX_SUBSET_LEVELS = 20  # with three or more classes, this many categories give 2^19 subsets
FEW_LEVELS = 10  # for up to this many categories, an audit always tries every subset


def every_subset(levels: int) -> Iterator[int]:
    """Every way of dividing the categories into two groups, once each, in reflected Gray code order.

    >>> from purity.spec.subsets import every_subset
    >>> [f"{mask:03b}" for mask in every_subset(3)]
    ['001', '011', '010']
    """
    return (step ^ (step >> 1) for step in range(1, 2 ** (levels - 1)))


def response(tally: Tally) -> Rational:
    """The total response Σ w y. With two classes, y is 1 for the first class and 0 for the second.

    Theorem: `the_gain_is_the_loss_that_the_means_save`.

    >>> from purity import Moments
    >>> from purity.spec.subsets import response
    >>> response((3, 1)), response(Moments(2, 4, 10))
    (3, 4)
    """
    return tally.total if isinstance(tally, Moments) else tally[0]


def prefixes(tallies: Sequence[Tally]) -> list[int]:
    """The proper prefixes of the categories when sorted by mean response, shortest first.

    Theorem: `the_levels_below_any_mean_are_a_prefix`.

    >>> from purity.spec.subsets import prefixes
    >>> [f"{mask:03b}" for mask in prefixes([(3, 0), (0, 3), (1, 1)])]
    ['010', '110']
    """
    y, w = [*map(response, tallies)], [*map(weight_of, tallies)]

    def by_mean(u: int, v: int) -> int:
        """A number with the sign of y_u/w_u − y_v/w_v, which is all that sorting needs."""
        return cast("int", y[u] * w[v] - y[v] * w[u])

    order = sorted(range(len(tallies)), key=cmp_to_key(by_mean))
    return list(accumulate(1 << level for level in order[:-1]))


_Point: TypeAlias = tuple[Rational, Rational, int]  # a subset's weight, its response and its mask


def _upper_hull(points: Iterable[_Point]) -> list[_Point]:
    hull: list[_Point] = []
    for c in sorted(points, key=lambda point: (point[0], -point[1], point[2])):
        if hull and hull[-1][0] == c[0]:
            continue
        while len(hull) > 1 and _under(hull[-2], hull[-1], c):
            hull.pop()
        hull.append(c)
    return hull


def _under(a: _Point, b: _Point, c: _Point) -> bool:
    """Whether b is on or below the line from a to c."""
    (wa, ya, _), (wb, yb, _), (wc, yc, _) = a, b, c
    return (yb - ya) * (wc - wa) <= (yc - ya) * (wb - wa)


def extreme_subsets(
    tallies: Sequence[Tally], sizes: Sequence[Rational], minimum: Rational
) -> list[int]:
    """A list of subsets that includes a best one among those with at least `minimum` on each side.

    The minimum may rule out the best prefix, and the best remaining subset need not be a prefix at
    all. The gain is a convex function of a subset's (weight, response), so it is greatest at a
    vertex of the convex hull of those points. By symmetry the upper hull is enough, and it is built
    by adding one category at a time.

    >>> from purity import Moments
    >>> from purity.spec.subsets import extreme_subsets
    >>> levels = [Moments(1, 0, 0), Moments(2, 2, 2), Moments(1, 9, 81)]
    >>> [f"{mask:03b}" for mask in extreme_subsets(levels, [1, 2, 1], minimum=2)]
    ['101']
    """
    # Subsets compete only with those that have the same sizes inside and outside, up to the minimum.
    hulls: dict[tuple[Rational, Rational], list[_Point]] = {(0, 0): [(0, 0, 0)]}
    to_come = sum(sizes)
    for level, (tally, size) in enumerate(zip(tallies, sizes, strict=True)):
        dw, dy, bit = weight_of(tally), response(tally), 1 << level
        to_come -= size
        points: dict[tuple[Rational, Rational], list[_Point]] = defaultdict(list)
        for (inside, outside), hull in hulls.items():
            if inside + to_come >= minimum:  # or else this category cannot be left out
                points[inside, min(outside + size, minimum)] += hull
            if outside + to_come >= minimum:
                taken = [(w + dw, y + dy, mask | bit) for w, y, mask in hull]
                points[min(inside + size, minimum), outside] += taken
        hulls = valmap(_upper_hull, points)
    return [mask for _, _, mask in hulls.get((minimum, minimum), ())]
