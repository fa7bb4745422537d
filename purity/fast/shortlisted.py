"""A split on a shortlist, whose exact table and scores are worked out only if a rule needs them."""

import math
from collections.abc import Callable, Sequence
from typing import TypeAlias

from purity.fast.coded import Scores
from purity.fast.estimate import Estimate
from purity.fast.sample import Sample
from purity.spec.numbers import Real
from purity.spec.splits import Split
from purity.spec.tally import Tally

Build: TypeAlias = Callable[[], Split]
Interval: TypeAlias = tuple[float, float]

FEW_CELLS = 128  # the scores of a larger contingency table are not cached


class _Exact:
    """A split and its exact scores, made on first need."""

    __slots__ = ("build", "coded", "is_counted", "made")

    def __init__(self, sample: Sample, build: Build) -> None:
        self.coded = sample.coded
        self.is_counted = sample.denominator == 1 and not sample.coded.plan.regression
        self.build = build
        self.made: Split | None = None

    def split(self) -> Split:
        if self.made is None:
            self.made = self.build()
        return self.made

    def _scores(self, table: Sequence[Tally]) -> Scores:
        """Only small contingency tables of integers come up again, and others are costly to keep."""
        recurs = self.is_counted and len(table) * len(table[0]) <= FEW_CELLS
        return self.coded.cached_scores if recurs else self.coded.scores

    def gain(self) -> Real:
        table = self.split().table
        return self._scores(table).gain(table, self.split().missing)

    def split_information(self) -> Real:
        table = self.split().table
        return self._scores(table).split_information(table, self.split().missing)


class Shortlisted:
    """A `Candidate` whose scores are estimates."""

    __slots__ = ("exact", "gain", "information")

    def __init__(
        self, sample: Sample, build: Build, gain: Interval, information: Interval = (0, math.inf)
    ) -> None:
        self.exact = _Exact(sample, build)
        self.gain: Real = Estimate(*gain, self.exact.gain)
        self.information = information

    @property
    def split(self) -> Split:
        return self.exact.split()

    @property
    def split_information(self) -> Real:
        return Estimate(*self.information, self.exact.split_information)

    def gains_nothing(self, zero: Real) -> None:
        """Note that the gain is exactly 0, so that its table is never needed to find that out."""
        self.gain = Estimate(0, 0, lambda: zero)


def in_true_units(gain: float, error: float, unit: float) -> Interval:
    """Bounds on an exact gain, from its estimate in some unit."""
    if not 1e-200 < unit < 1e200:
        return 0, math.inf
    return (gain - error) * unit, (gain + error) * unit
