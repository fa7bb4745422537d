"""The rows at a node as arrays, with their exact sums and their floating-point stand-ins."""

import math
import numbers
from collections.abc import Sequence
from fractions import Fraction
from functools import lru_cache
from typing import NamedTuple, cast

import numpy as np

from purity.fast.arrays import UNPLACED, BigInts, Floats, Ints, branches_of, keys_of
from purity.fast.coded import Coded
from purity.spec.numbers import Rational
from purity.spec.splits import Part, Split, with_missing
from purity.spec.tally import Moments, Tally, minus
from purity.spec.tree import Test, arity

SMALLEST_WEIGHT = 1e-100  # of the node's; lighter rows are raised to it so that nothing underflows
_LONG = 512  # bits


@numbers.Rational.register
class _InLowestTerms(NamedTuple):
    """`Fraction` takes the terms of another rational as they are, and does not seek their gcd."""

    numerator: int
    denominator: int


def _quotient(numerator: int, denominator: int) -> Rational:
    if denominator == 1 or not numerator:
        return numerator
    if denominator.bit_length() < _LONG:
        fraction = Fraction(numerator, denominator)
    else:
        # Rounded shares make it mostly a power of 2, which the gcd need not work through.
        common = math.gcd(numerator >> _twos(numerator), denominator >> _twos(denominator))
        twos = _twos(numerator | denominator)
        terms = _InLowestTerms((numerator >> twos) // common, (denominator >> twos) // common)
        fraction = Fraction(cast("Fraction", terms))
    return fraction.numerator if fraction.denominator == 1 else fraction


def _twos(number: int) -> int:
    return (number & -number).bit_length() - 1


@lru_cache(maxsize=1 << 10)
def counted_part(tally: tuple[int, ...]) -> Part:
    """The summary of unweighted rows with these class counts. Small counts come up again and again."""
    return Part(tally, sum(tally))


class _Searched(NamedTuple):
    """A threshold just above a rank, each row's branch + 1 if that is known yet, and the counts."""

    test: Test
    rank: int
    groups: Ints | None
    parts: list[Part]


class Sample:
    """Row i weighs numerators[i] / denominator, or 1 if there are no numerators."""

    __slots__ = ("_last", "_searched", "coded", "denominator", "numerators", "rows", "total")

    def __init__(
        self, coded: Coded, rows: Ints, numerators: BigInts | None = None, denominator: int = 1
    ) -> None:
        self.coded = coded
        self.rows = rows
        self.numerators = numerators
        self.denominator = denominator
        self.total: Tally | None = None  # of all the rows, once it is known
        self._last: tuple[Test, Ints, list[Part]] | None = None
        self._searched: _Searched | None = None

    def pick(self, positions: Ints) -> "Sample":
        """Some of the rows."""
        numerators = None if self.numerators is None else self.numerators[positions]
        return Sample(self.coded, self.rows[positions], numerators, self.denominator)

    def with_share(self, whole: Ints, shared: Ints, share: Fraction) -> "Sample":
        """Some rows whole, and others at a share of their weight."""
        numerators = np.ones(len(self.rows), object) if self.numerators is None else self.numerators
        kept = numerators[whole]
        twos = _twos(share.denominator)
        # The denominator of a rounded share is a power of 2, and a shift is faster than a product.
        kept = kept << twos if share.denominator == 1 << twos else kept * share.denominator
        scaled: BigInts = np.concatenate([kept, numerators[shared] * share.numerator])
        rows = self.rows[np.concatenate([whole, shared])]
        return Sample(self.coded, rows, scaled, self.denominator * share.denominator)

    def sums(self, groups: Ints, count: int, values: BigInts | None = None) -> list[int]:
        """The exact sum of numerator × value in each group."""
        if values is None:
            values = self.numerators
        elif self.numerators is not None:
            values = values * self.numerators
        if values is None:
            counts: list[int] = np.bincount(groups, minlength=count).tolist()
            return counts
        if count == 1:
            return [sum(values.tolist())]
        sums = np.zeros(count, object)
        np.add.at(sums, groups, values)
        return list(sums)

    def integer_tallies(self, groups: Ints, count: int) -> list[tuple[int, ...]]:
        """The tally of each group, as the numerators that `part` takes."""
        coded = self.coded
        if not coded.plan.regression:
            return self._by_class(
                groups, count, coded.targets[self.rows], len(coded.problem.nothing)
            )
        powers = None, coded.outcomes[self.rows], coded.squares[self.rows]
        return [*zip(*[self.sums(groups, count, values) for values in powers], strict=True)]

    def _by_class(self, groups: Ints, count: int, classes: Ints, k: int) -> list[tuple[int, ...]]:
        sums = self.sums(groups * k + classes, count * k)
        return [tuple(sums[i : i + k]) for i in range(0, count * k, k)]

    def part(self, numerators: Sequence[int], rows: int) -> Part:
        """The summary of some of the rows, from their sums as integers."""
        below = self.denominator
        if not self.coded.plan.regression:
            return Part(tuple([_quotient(n, below) for n in numerators]), rows)
        scale = self.coded.outcome_denominator
        return Part(
            Moments(*map(_quotient, numerators, (below, below * scale, below * scale**2))), rows
        )

    def parts(self, groups: Ints, count: int) -> list[Part]:
        """The exact tally and the number of rows in each group."""
        coded = self.coded
        if not coded.plan.regression:
            return self.parts_by(
                groups, count, coded.targets[self.rows], len(coded.problem.nothing)
            )
        sizes = np.bincount(groups, minlength=count).tolist()
        if self.total is None or count > 3:
            return [*map(self.part, self.integer_tallies(groups, count), sizes)]
        # Sums of long integers are slow, so the largest group takes what the others leave.
        largest, rest = sizes.index(max(sizes)), self.total
        parts = [coded.no_rows] * count
        for group, size in enumerate(sizes):
            if size and group != largest:
                parts[group] = self.pick((groups == group).nonzero()[0]).whole()
                rest = minus(rest, parts[group].tally)
        parts[largest] = Part(
            Moments(*[n.numerator if n.denominator == 1 else n for n in rest]), sizes[largest]
        )
        return parts

    def whole(self) -> Part:
        """The summary of all the rows."""
        [numerators] = self.integer_tallies(np.zeros(len(self.rows), np.intp), 1)
        return self.part(numerators, len(self.rows))

    def parts_by(self, groups: Ints, count: int, classes: Ints, k: int) -> list[Part]:
        """`parts` in classification, with each row's class given."""
        sums = self._by_class(groups, count, classes, k)
        if self.numerators is None:
            return [*map(counted_part, sums)]
        none = counted_part((0,) * k)
        sizes = np.bincount(groups, minlength=count).tolist()
        return [
            Part(tuple([_quotient(n, self.denominator) for n in own]), rows) if rows else none
            for own, rows in zip(sums, sizes, strict=True)
        ]

    def ranks(self, attribute: int) -> Ints:
        """The rank of each row's value."""
        return self.coded.ranks[:, attribute][self.rows]

    def branches(self, test: Test) -> Ints:
        """The branch of each row."""
        column = self.coded.problem.data.columns[test.attribute]
        return branches_of(test, column, keys_of(column)[self.rows])

    def split_above(
        self, attribute: int, low: int, high: int, table: Sequence[Tally] = ()
    ) -> Split:
        """`split` for the threshold between two ranks, if no value is missing. Its table may be given."""
        test = self.coded.threshold(attribute, low, high)
        groups = None  # an unweighted table says all that a score needs
        if table and self.numerators is None:
            parts = [self.coded.no_rows, *map(counted_part, table)]
        elif table:
            groups = (self.ranks(attribute) > low) + 1
            parts = [self.coded.no_rows, *map(Part, table, np.bincount(groups).tolist()[1:])]
        else:
            parts = self.parts(groups := (self.ranks(attribute) > low) + 1, 3)
        self._searched = _Searched(test, low, groups, parts)
        return Split(test, (parts[1], parts[2]))

    def sorted_by(self, test: Test) -> tuple[Ints, list[Part]]:
        """Each row's branch + 1, and the counts of those groups. The winner is asked for again."""
        if self._searched and self._searched.test is test:
            _, low, groups, parts = self._searched
            return (self.ranks(test.attribute) > low) + 1 if groups is None else groups, parts
        if self._last is None or self._last[0] is not test:
            groups = self.branches(test) - UNPLACED
            self._last = test, groups, self.parts(groups, arity(test) + 1)
        return self._last[1:]

    def split(self, test: Test, missing_side: int | None = None) -> Split:
        """The exact split that a test makes."""
        missing, *known = self.sorted_by(test)[1]
        split = Split(test, tuple(known))
        return with_missing(split, missing, missing_side) if missing.rows else split

    def float_weights(self) -> tuple[Floats | None, Rational, bool]:
        """Each row's weight (None if all are 1), its unit, and whether sums of them are exact."""
        if self.numerators is None:
            return None, 1, True
        total = self.numerators.sum()
        if total < 2**53:
            return self.numerators.astype(float), _quotient(1, self.denominator), True
        # Only the leading bits matter, and a shift is far cheaper than a long division.
        shift = max(0, total.bit_length() - 500)
        weights = (self.numerators >> shift).astype(float) * math.ldexp(
            1, shift - total.bit_length()
        )
        unit = _quotient(1 << total.bit_length(), self.denominator)
        return np.maximum(weights, SMALLEST_WEIGHT), unit, False

    def float_outcomes(self, weights: Floats | None) -> tuple[Floats, Fraction]:
        """Each row's y, centred and within ±2 in some unit, and that unit.

        Where the offset is large beside the spread, the first centring is exact and costs no digits.
        """
        rough = self.coded.rough_outcomes[self.rows]
        low, high = float(rough.min()), float(rough.max())
        if 1e-100 < max(-low, high) < min(8 * (high - low), 1e100):
            unit = 2.0 ** math.ceil(math.log2(high - low))
            rough /= unit
            mean = (
                rough.sum() / len(rough) if weights is None else np.average(rough, weights=weights)
            )
            return rough - mean, Fraction(unit)
        offsets = self.coded.outcomes[self.rows]
        offsets = offsets - offsets[0]
        spread = max(offsets.max(), -offsets.min(), 1)
        scaled = (offsets / spread).astype(float)
        return scaled - np.average(scaled, weights=weights), Fraction(
            spread, self.coded.outcome_denominator
        )
