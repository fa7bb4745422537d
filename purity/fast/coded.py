"""A problem coded once as arrays: every cell as its rank in its column."""

import math
from collections.abc import Callable, Sequence
from copy import copy
from functools import lru_cache
from typing import cast

import numpy as np
from attrs import frozen

from purity.fast.arrays import BigInts, Flags, Floats, Ints, keys_of
from purity.fast.plan import plan_for
from purity.spec.numbers import Rational, Real, terms_of
from purity.spec.problem import Problem
from purity.spec.splits import Part
from purity.spec.tally import Tally
from purity.spec.tree import Threshold

FEW_VALUES = 128  # an attribute with no more has the same thresholds at many nodes


def over_one_denominator(numbers: Sequence[Rational | float]) -> tuple[BigInts, int]:
    """The numbers as integers over their least common denominator."""
    terms = [*map(terms_of, numbers)]
    denominators = {denominator for _, denominator in terms}
    common = math.lcm(*denominators)
    factors = {denominator: common // denominator for denominator in denominators}
    wholes = [numerator * factors[denominator] for numerator, denominator in terms]
    return np.array(wholes, dtype=object), common


@frozen
class Scores:
    """The exact scores of a table and its missing weight."""

    gain: Callable[[tuple[Tally, ...], Rational], Real]
    split_information: Callable[[tuple[Tally, ...], Rational], Real]


@lru_cache(maxsize=2)
def _remembered(scores: Scores) -> Scores:
    """Small nodes make the same few tables again and again, in one tree and in the next."""
    remember = lru_cache(maxsize=1 << 12)
    return Scores(remember(scores.gain), remember(scores.split_information))


class Coded:
    """What all nodes share. Rows keep their positions in the data set."""

    def __init__(self, problem: Problem) -> None:
        data = problem.data
        self.missing_rank = max([len(data), *(len(column.labels) for column in data.columns)])
        # One more row, with every value missing, pads the nodes of a batch.
        self.padding_row = len(data)
        # A row's ranks lie together, since the rows of a small node are far apart.
        self.ranks = np.full((len(data) + 1, len(data.columns)), self.missing_rank, np.int32)
        self.is_numeric = [attribute.kind != "categorical" for attribute in data.schema.attributes]
        self.distinct: list[Floats] = []  # the key of each rank
        self.has_missing: list[bool] = []
        for attribute, column in enumerate(data.columns):
            keys, ranks = keys_of(column), self.ranks[:-1, attribute]
            is_missing = np.isnan(keys)
            self.has_missing.append(bool(is_missing.any()))
            known = ~is_missing if self.has_missing[-1] else slice(None)
            if self.is_numeric[attribute]:
                distinct, ranks[known] = np.unique(keys[known], return_inverse=True)
            else:
                distinct, ranks[known] = np.arange(len(column.labels), dtype=float), keys[known]
            self.distinct.append(distinct)
        # How many values each attribute has. The last is for `batch.NO_ATTRIBUTE`.
        self.categories = np.array([*map(len, self.distinct), 0])
        # The numeric attributes with no missing value.
        self.complete = {
            a
            for a, is_numeric in enumerate(self.is_numeric)
            if is_numeric and not self.has_missing[a]
        }
        self.targets = np.zeros(len(data) + 1, np.int32)
        self.targets[:-1] = np.fmax(keys_of(data.target), 0)  # which is 0 for NaN
        if problem.learner.regression:
            outcomes, self.outcome_denominator = over_one_denominator(problem.outcomes)
            self.outcomes: BigInts = outcomes[self.targets]
            self.rough_outcomes = (self.outcomes / self.outcome_denominator).astype(float)
            self.squares: BigInts = self.outcomes * self.outcomes
        self._follow(problem)

    def _follow(self, problem: Problem) -> None:
        """Set what depends on the learner's parts."""
        self.problem, self.plan, self.search = (
            problem,
            plan_for(problem.learner),
            problem.learner.search,
        )
        # For an attribute whose cuts are given: how many of them lie below each rank.
        self.bins: dict[int, Ints] = {}
        for a, column in enumerate(problem.data.columns):
            if (bins := self.search.numeric.bins) and (cuts := bins.of(problem, a)) is not None:
                edges = [column.last_key(cut, strict=bins.strict) for cut in cuts]
                self.bins[a] = np.searchsorted(edges, self.distinct[a])
        self.too_close = {a: c for a in problem.attributes if (c := self._too_close(a)) is not None}
        self.is_dense = len(self.complete) == len(self.distinct) and not self.too_close
        self.no_rows = Part(problem.nothing, 0)
        self.tie_order = {attribute: i for i, attribute in enumerate(problem.attributes)}
        self.scores = Scores(self.search.gain, self.search.split_information)
        self.cached_scores = _remembered(self.scores)
        self._thresholds: dict[tuple[int, int, int], Threshold] = {}

    def under(self, problem: Problem) -> "Coded":
        """The same arrays under another learner that reads the data alike."""
        other = copy(self)
        other._follow(problem)
        return other

    def _too_close(self, attribute: int) -> Flags | None:
        """The ranks whose next value may be too close to cut at, if there are any."""
        keys = self.distinct[attribute]
        if attribute in self.bins:
            return np.ones(len(keys), bool)
        if not self.plan.gap or not self.is_numeric[attribute] or len(keys) < 2:
            return None
        if self.problem.data.columns[attribute].numbers:
            return np.ones(len(keys), bool)
        apart = _surely_apart(keys[:-1], keys[1:], self.plan.rough_gap)
        return None if apart.all() else np.append(~apart, False)

    def apart(self, attribute: int, low: Ints, high: Ints) -> Flags:
        """The learner's `apart`, for pairs of ranks."""
        if (bins := self.bins.get(attribute)) is not None:
            return np.asarray(bins[low] != bins[high])
        apart = np.ones(len(low), bool)
        doubtful = self.too_close[attribute][low].nonzero()[0]
        if not self.problem.data.columns[attribute].numbers:
            keys, gap = self.distinct[attribute], self.plan.rough_gap
            doubtful = doubtful[~_surely_apart(keys[low[doubtful]], keys[high[doubtful]], gap)]
        for i in doubtful.tolist():
            apart[i] = self.search.numeric.apart(
                self.cell(attribute, low[i]), self.cell(attribute, high[i])
            )
        return apart

    def are_apart(self, attribute: int, low: int, high: int) -> bool:
        """`apart` for one pair of ranks, if the attribute's thresholds are not given."""
        if attribute not in self.too_close or not self.too_close[attribute][low]:
            return True
        return self.search.numeric.apart(self.cell(attribute, low), self.cell(attribute, high))

    def cell(self, attribute: int, rank: int) -> Rational:
        """The cell of a rank."""
        return self.problem.data.columns[attribute].cell(self.distinct[attribute].item(rank))

    def threshold(self, attribute: int, low: int, high: int) -> Threshold:
        """The test between two ranks."""
        if test := self._thresholds.get(gap := (attribute, low, high)):
            return test
        cuts = self.search.numeric
        place = cuts.between if attribute in self.bins else cuts.threshold
        cells = self.cell(attribute, low), self.cell(attribute, high)
        test = cast("Threshold", place(self.problem, attribute, *cells))
        if len(self.distinct[attribute]) <= FEW_VALUES:
            self._thresholds[gap] = test
        return test


def _surely_apart(low: Floats, high: Floats, gap: float) -> Flags:
    low, high = low / 2, high / 2  # so that nothing overflows
    least: Floats = (np.abs(low) + np.abs(high)) * 2.0**-50 + (gap * 1.01 + 1e-300)
    return high - low > least
