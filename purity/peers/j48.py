"""Weka's J48, and the components in which it differs from the textbook's C4.5."""

import math
from bisect import bisect_right
from collections.abc import Sequence
from fractions import Fraction
from functools import reduce
from weakref import WeakKeyDictionary

from attrs import frozen

from purity.peers.common import Gap
from purity.spec.bits import Bits, log2
from purity.spec.data import Attribute, Dataset
from purity.spec.impurity import branch_weights, entropy
from purity.spec.numbers import Rational, Real, midpoint
from purity.spec.parts.choosing import Charge, Competitor, MeanGain, by_gain_ratio
from purity.spec.parts.missing import Fractional
from purity.spec.parts.stops import Reason
from purity.spec.parts.tests import MinLeaf
from purity.spec.problem import Problem
from purity.spec.prune.accounts import Account, ByRule, Rule, errors
from purity.spec.recipe import Recipe
from purity.spec.rows import Candidate, Candidates, Rows, Site
from purity.spec.splits import Split, together
from purity.spec.tally import Tally, weight_of
from purity.spec.ties import exceeds, reaches
from purity.spec.tree import Node, Threshold

J48 = Recipe(
    criterion="gain-ratio",
    cut_by_gain=True,
    average_gain_guard=True,
    min_leaf=2,
    stop_at_zero_gain=True,
    prune="error-based",
    tolerance=1e-6,
    min_gap=1e-5,
    threshold="training-value",
    cut_minimum=True,
    cut_penalty=True,
    missing_as_branch=True,
    lenient_guard=True,
    collapse=True,
)
"""The recipe that follows the `J48` classifier of Weka 3.6, with its default options.

J48 is a port of C4.5 Release 8. The recipe includes the tolerances with which Weka compares
numbers.
"""


# A gain may fall this far below the mean gain, and a collapse may add this many errors.
LENIENCE = Fraction(1, 1000)


class _Training:
    """Facts about the whole training set, which two of J48's rules use at every node."""

    def __init__(self, data: Dataset) -> None:
        self.data = data
        self._distinct: dict[int, list[tuple[float, int]]] = {}
        weights = data.weights
        self.rows = (
            range(len(data)) if weights is None else [i for i, w in enumerate(weights.cells()) if w]
        )

    def distinct_keys(self, attribute: int) -> list[tuple[float, int]]:
        """An attribute's sorted keys, each paired with its rank in order of appearance."""
        if attribute not in self._distinct:
            keys = dict.fromkeys(map(self.data.columns[attribute].keys.__getitem__, self.rows))
            known = ((key, rank) for rank, key in enumerate(keys) if not math.isnan(key))
            self._distinct[attribute] = sorted(known)
        return self._distinct[attribute]


_TRAINING: WeakKeyDictionary[Problem, _Training] = WeakKeyDictionary()


def _training(problem: Problem) -> _Training:
    if problem not in _TRAINING:
        _TRAINING[problem] = _Training(problem.data)
    return _TRAINING[problem]


@frozen
class NearlyPure:
    """Treat a node as pure if the classes other than the majority weigh less than the tolerance."""

    tolerance: Rational

    def __call__(self, site: Site) -> Reason | None:
        return "pure" if sum(sorted(site.rows.tally)[:-1]) < self.tolerance else None


def training_value(
    problem: Problem, attribute: int, low: Rational, high: Rational, tolerance: Rational
) -> Rational:
    """J48's threshold: the greatest value in the whole training set that does not exceed the midpoint.

    J48 scans the rows in order, and replaces the best value so far only with one that exceeds it by
    more than the tolerance. Data with six decimals can differ by exactly the tolerance, so the
    comparison is made in doubles, as J48 makes it.

    >>> from purity.api.stepping import rows_of
    >>> from purity.peers.j48 import training_value
    >>> problem = rows_of(purity.read("weather-numeric"), purity.J48).problem
    >>> training_value(problem, 2, 70, 85, 0)  # the midpoint is 77.5, and some other day has 75
    75
    """
    column = problem.data.columns[attribute]
    keys = _training(problem).distinct_keys(attribute)
    limit = column.last_key(midpoint(low, high) + tolerance, strict=tolerance > 0)
    start = end = bisect_right(keys, (limit, math.inf)) - 1
    while start and column.cell(keys[start][0]) - column.cell(keys[start - 1][0]) <= tolerance:
        start -= 1
    in_row_order = sorted(keys[start : end + 1], key=lambda entry: entry[1])
    value = reduce(
        lambda held, cell: cell if float(cell) - float(held) > float(tolerance) else held,
        (column.cell(key) for key, _ in in_row_order),
    )
    # The test must still separate the two adjacent values, or growth would never end.
    return value if low < value + tolerance <= high or low <= value < high - tolerance else low


@frozen
class DoubleGap(Gap):
    """The minimum gap, added in doubles. Rounding sometimes admits a gap of exactly the minimum.

    >>> from fractions import Fraction
    >>> from purity.peers.j48 import DoubleGap
    >>> DoubleGap(Fraction("1e-5"))(Fraction("0.12344"), Fraction("0.12345"))
    True
    """

    def __call__(self, low: Rational, high: Rational) -> bool:
        return float(low) + float(min(self.least, 10**308)) < float(high)


@frozen
class TrainingValue:
    """The test x ≤ t for t = `training_value`, which J48 evaluates as x < t + tolerance."""

    tolerance: Rational

    def __call__(
        self, problem: Problem, attribute: int, low: Rational, high: Rational
    ) -> Threshold:
        cut = training_value(problem, attribute, low, high, self.tolerance)
        return Threshold(attribute, cut, self.tolerance > 0, min(self.tolerance, high - cut))


def cut_minimum(known: Rational, classes: int, min_leaf: Rational) -> Rational:
    """The weight that a threshold must leave on each side.

    It is a tenth of the known weight per class, capped at 25. If that tenth does not exceed
    `min_leaf`, it is `min_leaf`.

    >>> from purity.peers.j48 import cut_minimum
    >>> [int(cut_minimum(known, 2, min_leaf=2)) for known in (10, 100, 1000)]
    [2, 5, 25]
    """
    tenth = Fraction(known, 10 * classes)
    return min_leaf if tenth <= min_leaf else min(tenth, Fraction(25))


@frozen
class CutMinimum(MinLeaf):
    """A threshold needs `cut_minimum` on each side, and the node needs twice that many rows."""

    counts_rows: bool = True

    def __call__(self, split: Split, margin: Rational) -> bool:
        if not isinstance(split.test, Threshold):
            return super().__call__(split, margin)
        known = together(split.branches)
        minimum = cut_minimum(weight_of(known.tally), len(known.tally), self.minimum)
        enough = not self.counts_rows or reaches(known.rows, 2 * minimum, margin)
        return enough and MinLeaf(minimum, self.size, self.weight)(split, margin)


def split_information_with_missing(table: Sequence[Tally], missing: Rational) -> Bits:
    """The split information when the rows with a missing value count as an extra branch.

    >>> from fractions import Fraction
    >>> from purity.peers.j48 import split_information_with_missing
    >>> split_information_with_missing([(1, 0), (0, 1)], 2) == Fraction(3, 2)
    True
    """
    return entropy([*branch_weights(table), missing])


@frozen
class IgnoreTrace(Charge):
    """Treat a gain as 0 if it is below the tolerance, even when multiplied by the known weight."""

    tolerance: Rational

    def net_gain(self, candidate: Candidate, among: Candidates, rows: Rows) -> Real:
        if (gain := candidate.gain) >= self.tolerance:
            return gain
        known = weight_of(rows.tally) - candidate.split.missing
        return gain * 0 if gain * known < self.tolerance else gain


@frozen
class CutPenalty(Charge):
    """C4.5's penalty for numeric attributes: the gain is reduced by log2(T) / |D|.

    T is the number of candidate thresholds. The attribute competes only if its gain is still
    positive.
    """

    of_categories: Charge = Charge()

    def applies(self, attribute: int, rows: Rows) -> bool:
        """Whether the attribute is split by a threshold."""
        return rows.problem.schema.attributes[attribute].kind != "categorical"

    def cuts(self, among: Candidates, rows: Rows) -> int:
        """T, the number of candidate thresholds."""
        return among.number

    def net_gain(self, candidate: Candidate, among: Candidates, rows: Rows) -> Real:
        if not self.applies(among.attribute, rows):
            return self.of_categories.net_gain(candidate, among, rows)
        return candidate.gain - log2(self.cuts(among, rows)) / weight_of(rows.tally)

    def allows(self, gain: Real, attribute: int, rows: Rows) -> bool:
        return not self.applies(attribute, rows) or exceeds(gain, 0, rows.margins.score)


def levels_by_ratio(gain: Real, candidate: Candidate) -> Real:
    """With J48's binary splits (-B), categories are ranked by gain ratio and thresholds by gain."""
    return gain if isinstance(candidate.split.test, Threshold) else by_gain_ratio(gain, candidate)


def many_valued(attributes: Sequence[Attribute], rows: int) -> frozenset[int]:
    """The attributes that J48 leaves out of the mean gain.

    They are those with at least 0.3 · N categories, for N training rows. If that is true of every
    attribute, none is left out.

    >>> from purity import Attribute
    >>> from purity.peers.j48 import many_valued
    >>> many_valued([Attribute("a", "categorical", ("p", "q", "r")), Attribute("x", "numeric")], 10)
    frozenset({0})
    """
    many = frozenset(
        position
        for position, attribute in enumerate(attributes)
        if attribute.kind == "categorical" and 10 * len(attribute.levels) >= 3 * rows
    )
    return many if len(many) < len(attributes) else frozenset()


@frozen
class LenientMeanGain(MeanGain):
    """J48's average-gain rule: `many_valued` attributes are left out, and a gain may be 0.001 short."""

    def mean(self, competitors: Sequence[Competitor], rows: Rows) -> Real | None:
        left_out = many_valued(rows.problem.schema.attributes, len(_training(rows.problem).rows))
        true = super().mean([c for c in competitors if c.attribute not in left_out], rows)
        return None if true is None else true - LENIENCE


@frozen
class DropSmallShares(Fractional):
    """Fractional rows, except that a fraction no greater than the tolerance is dropped and lost."""

    tolerance: Rational = 0

    def shares(self, known: Sequence[Rational]) -> tuple[list[Fraction], bool]:
        used, rounded = super().shares(known)
        return [share if share > self.tolerance else Fraction(0) for share in used], rounded


@frozen
class Collapse(ByRule):
    """Replace a subtree with a leaf if the subtree makes no fewer training errors than the leaf."""

    def rule(self, root: Node, rounded: bool) -> Rule:
        return Rule(
            "collapse",
            lambda node: Account(errors(node), 1),
            lambda node, below: not exceeds(errors(node), below.cost, LENIENCE),
            bottom_up=False,
        )
