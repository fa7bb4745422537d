"""Scores in floating point, each with a bound on its error, and the shortlist that they allow."""

import math
from collections.abc import Callable
from itertools import compress
from typing import TypeAlias

import numpy as np
from attrs import frozen

from purity.fast.arrays import Flags, Floats, Ints
from purity.fast.estimate import Estimate, to_float
from purity.fast.sample import Sample
from purity.spec.numbers import Real
from purity.spec.splits import Split
from purity.spec.ties import Margins

ROUNDOFF = 2.0**-53
UNDERFLOW = 1e-80  # what raising the lightest rows, and underflow, can add to a score


def error_bound(additions: int, cells: int, size: float) -> float:
    """A bound on the error of a gain: see docs/performance.md.

    `additions` is the number of roundings in a sum of weights, `cells` the size of the
    table, and `size` the mean square of the outcomes, or 1 for classes.
    """
    return 16 * (additions + cells + 16) * ROUNDOFF * (math.log2(cells) + 2) * size + UNDERFLOW


def size_of_outcomes(square: float) -> float:
    """The `size` of outcomes with this mean square, allowing for their own rounding to doubles."""
    return square + math.sqrt(square) / 8 + 64 * ROUNDOFF


def x_log_x(x: Floats) -> Floats:
    """x log2 x, with 0 at 0."""
    return x * np.log2(np.maximum(x, 1e-300))


Build: TypeAlias = Callable[[], Split]


class _Exact:
    """A split and its exact scores, made on first need."""

    __slots__ = ("build", "made", "scores")

    def __init__(self, sample: Sample, build: Build) -> None:
        # Only tables of whole numbers come up again, and others are slow to hash.
        coded = sample.coded
        recurs = sample.denominator == 1 and not coded.plan.regression
        self.scores, self.build = coded.remembered if recurs else coded.scores, build
        self.made: Split | None = None

    def split(self) -> Split:
        if self.made is None:
            self.made = self.build()
        return self.made

    def gain(self) -> Real:
        return self.scores.gain(self.split().table, self.split().missing)

    def split_information(self) -> Real:
        return self.scores.split_information(self.split().table, self.split().missing)


class Screened:
    """A shortlisted split: a `Candidate` whose scores are estimates until a rule needs more."""

    __slots__ = ("attribute", "exact", "gain", "split_information")

    def __init__(
        self,
        sample: Sample,
        attribute: int,
        build: Build,
        gain: tuple[float, float],
        information: tuple[float, float] = (0, math.inf),
    ) -> None:
        self.attribute, self.exact = attribute, _Exact(sample, build)
        self.gain: Real = Estimate(*gain, self.exact.gain)
        self.split_information: Real = Estimate(*information, self.exact.split_information)

    @property
    def split(self) -> Split:
        return self.exact.split()

    def gains_nothing(self, zero: Real) -> None:
        """Note that the gain is exactly 0, so that its table is never needed to find that out."""
        self.gain = Estimate(0, 0, lambda: zero)


@frozen
class Entry:
    """A candidate, bounds on the score that ranks it, and a key that only equal tables share."""

    candidate: Screened
    low: float
    high: float
    table: object


@frozen
class Batch:
    """Two-way splits, one to a column, grouped by attribute and in tie order."""

    attributes: Ints
    left: Floats
    right: Floats
    left_rows: Ints
    right_rows: Ints
    build: Callable[[int], Build]  # what it returns holds none of these arrays
    is_cut: bool
    sides: Callable[[int], object] | None = None  # equal only for splits that part the rows alike


def near_top(low: Floats, high: Floats, starts: Ints, margin: float, chain: bool) -> Flags:
    """In each run that begins at a start, the scores that could win or tie.

    A scan with a margin depends on every score that is joined to the top by steps no
    greater than the margin, so with `chain` all of those are taken in.
    """
    lengths = np.concatenate([starts[1:], [len(low)]]) - starts
    if not chain:
        return high >= (np.maximum.reduceat(low, starts) - margin * len(low)).repeat(lengths)
    floors = np.maximum.reduceat(low, starts)
    while True:
        kept = high >= (floors - margin).repeat(lengths)
        lower = np.minimum(floors, np.minimum.reduceat(np.where(kept, low, np.inf), starts))
        if (lower == floors).all():
            return kept
        floors = lower


def run_starts(attributes: Ints) -> Ints:
    """Where each attribute's run begins."""
    return np.concatenate([[0], (attributes[1:] != attributes[:-1]).nonzero()[0] + 1])


class Screen:
    """The rows at a node as floats. A tally is a column of sums over `channels`.

    The channels are the weight in each class that is present or, in regression, w and w·y.
    """

    def __init__(self, sample: Sample, margins: Margins, within: float) -> None:
        self.sample, self.margins = sample, margins
        self.plan = plan = sample.coded.plan
        count = len(sample.rows)
        weights, self.unit, whole = sample.float_weights()
        self.weights = np.ones(count) if weights is None else weights
        self.total = float(self.weights.sum())
        self.whole = whole and not plan.regression
        self.score_unit, self.size = 1.0, 1.0
        self.class_units: Floats | None = None
        if plan.regression:
            y, unit = sample.float_outcomes(weights)
            self.channels = np.stack([self.weights, self.weights * y])
            self.score_unit = to_float(unit * unit)
            self.size = size_of_outcomes(float(self.channels[1] @ y) / self.total)
            self.margin = to_float(margins.score, unit * unit) + (
                within and within / max(self.score_unit, 1e-300)
            )
        else:
            targets = sample.coded.targets[sample.rows]
            present = np.bincount(targets) > 0
            self.classes = (present.cumsum() - 1)[targets]
            self.channels = np.zeros((np.count_nonzero(present), count))
            self.channels[self.classes, np.arange(count)] = self.weights
            self.margin = to_float(margins.score) + within
            if units := [*compress(plan.class_units, present.tolist())]:
                greatest = max(units) or 1  # as the unit, it keeps every share below 1
                self.class_units = np.array([to_float(u, greatest) for u in units])[:, None]
                self.score_unit = to_float(greatest)
                self.margin /= min(max(self.score_unit, 1e-300), 1e300)
        self.margin *= 1 + 2.0**-40
        self.additions = 0 if self.whole else count

    def weight(self, tallies: Floats) -> Floats:
        """The weight of each tally."""
        weight: Floats = tallies[0] if self.plan.regression else np.add.reduce(tallies)
        return weight

    def cost(self, tallies: Floats, weight: Floats) -> Floats:
        """Weight × impurity over the node's weight, less a term that every gain cancels."""
        if self.class_units is not None:
            tallies = tallies * self.class_units
            weight = np.add.reduce(tallies)
        if self.plan.regression:
            cost = tallies[1] * tallies[1] / (np.maximum(weight, 1e-300) * -self.total)
        elif self.plan.by_gini:
            cost = np.add.reduce(tallies * tallies) / (np.maximum(weight, 1e-300) * -self.total)
        else:
            cost = x_log_x(weight / self.total) - np.add.reduce(x_log_x(tallies / self.total))
        return np.asarray(cost)

    def error(self, branches: int) -> float:
        """The bound on the error of a gain."""
        altering = 0 if self.class_units is None else 2
        return error_bound(
            self.additions + altering, (branches + 1) * len(self.channels), self.size
        )

    def reaches(self, weight: Floats, rows: Ints, minimum: Floats | float) -> tuple[Flags, Flags]:
        """Whether each branch surely has the minimum size and weight, and whether it may."""
        sure, maybe = self._reaches_size(weight, rows, minimum)
        if not self.plan.min_weight:
            return sure, maybe
        least, margin = (
            min(to_float(w, self.unit), 1e300) for w in (self.plan.min_weight, self.margins.weight)
        )
        doubt = (
            (self.total + least + margin) * (self.additions + len(self.channels) + 8) * 4 * ROUNDOFF
        )
        return sure & (weight >= least - margin + doubt), maybe & (weight >= least - margin - doubt)

    def _reaches_size(
        self, weight: Floats, rows: Ints, minimum: Floats | float
    ) -> tuple[Flags, Flags]:
        if self.plan.counts_rows:
            size, doubt = rows.astype(float), 0.0
        else:
            size, doubt = (
                weight,
                self.total * (self.additions + len(self.channels) + 8) * 4 * ROUNDOFF,
            )
        margin = to_float(self.margins.weight, 1 if self.plan.counts_rows else self.unit)
        if self.whole and isinstance(minimum, float) and not self.plan.counts_rows:
            return (sure := (rows > 0) & (size >= self._whole_minimum())), sure
        if self.plan.counts_rows and isinstance(minimum, float) and not margin:
            return (sure := rows >= min(max(math.ceil(self.plan.min_leaf), 1), 2**31)), sure
        wanted = minimum - margin
        doubt_too = doubt + (minimum + margin) * 8 * ROUNDOFF
        return (rows > 0) & (size >= wanted + doubt_too), (rows > 0) & ~(size < wanted - doubt_too)

    def _whole_minimum(self) -> int:
        """The least whole number of units that reaches `min_leaf`."""
        minimum, margin = self.plan.min_leaf, self.margins.weight
        return min(
            (minimum - margin) // self.unit + 1 if margin else -(-minimum // self.unit), 2**62
        )

    def min_leaf(self) -> float:
        """`min_leaf`, in the unit of sizes."""
        return min(to_float(self.plan.min_leaf, 1 if self.plan.counts_rows else self.unit), 1e300)

    def admissible(self, batch: Batch, left: Floats, right: Floats) -> Flags:
        """The learner's `admissible`, which is itself asked wherever floats cannot tell."""
        plan = self.plan
        if not (plan.min_leaf or plan.cut_minimum or plan.min_weight):
            return np.ones(len(left), bool)
        minimum: Floats | float = self.min_leaf()
        counted: Flags | bool = True
        if plan.cut_minimum and batch.is_cut:
            unit = to_float(self.unit)
            if plan.counts_rows or not 1e-200 < unit < 1e200:
                return self.ask(batch.build, np.zeros(len(left), bool), np.ones(len(left), bool))
            tenth = (left + right) / (10 * len(self.sample.coded.problem.nothing))
            capped = np.minimum(tenth, 25 / unit)
            blur = (self.additions + 64) * 8 * ROUNDOFF
            minimum = np.where(tenth <= minimum, minimum, capped)
            counted = (batch.left_rows + batch.right_rows >= 2 * minimum * unit * (1 + blur)) & (
                plan.min_leaf <= 25 or np.abs(tenth - self.min_leaf()) > tenth * blur
            )
        sure, maybe = self.reaches(
            np.minimum(left, right), np.minimum(batch.left_rows, batch.right_rows), minimum
        )
        if plan.cut_minimum and plan.min_leaf > 25:
            maybe = maybe | ~np.asarray(counted)
        return self.ask(batch.build, sure & counted, maybe)

    def ask(self, build: Callable[[int], Build], sure: Flags, maybe: Flags) -> Flags:
        """Settle the doubtful cases by the rule itself."""
        for i in (maybe & ~sure).nonzero()[0].tolist():
            sure[i] = self.sample.coded.search.admissible(build(i)(), self.margins.weight)
        return sure

    def information(self, spread: Floats, known: Floats, error: float) -> tuple[Floats, Floats]:
        """Split information and its error, from Σ x log x over the branches' shares of the node."""
        known = known / self.total
        if self.plan.missing_as_branch:
            # The missing weight is a difference, so its error is absolute: x log x can magnify that 60 times.
            return -spread - x_log_x(np.maximum(1 - known, 0)), np.full(len(known), 16 * error)
        return (x_log_x(known) - spread) / known, error / known

    def shortlist(
        self,
        attributes: Ints,
        gain: Floats,
        error: float,
        information: tuple[Floats, Floats] | None,
        across: bool,
    ) -> tuple[Ints, Floats, Floats]:
        """The splits that could win within their attribute, or `across` all; and their bounds."""
        low, high = gain - error, gain + error
        if (
            information is not None
            and self.plan.ranks_by_ratio[self.sample.coded.is_cut[attributes[0]]]
        ):
            value, doubt = information
            low = np.maximum(low, 0) / (value + doubt) * (1 - 2.0**-50)
            high = high / np.maximum(value - doubt, 1e-200) * (1 + 2.0**-50)
        starts = np.zeros(1, int) if across else run_starts(attributes)
        kept = near_top(low, high, starts, self.margin, self.plan.scans).nonzero()[0]
        return kept, low[kept], high[kept]

    def in_true_units(self, gain: float, error: float) -> tuple[float, float]:
        """Bounds on a gain, in the units of the exact one."""
        if not 1e-200 < self.score_unit < 1e200:
            return 0, math.inf
        return (gain - error) * self.score_unit, (gain + error) * self.score_unit
