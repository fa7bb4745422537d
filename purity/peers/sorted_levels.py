"""Spark and scikit-learn sort a category's levels at each node, and try only the prefixes."""

from collections.abc import Iterator
from fractions import Fraction
from itertools import accumulate, pairwise
from typing import Literal

from attrs import frozen

from purity.spec.data import Schema
from purity.spec.forest import shuffled, stream
from purity.spec.numbers import Rational, Real
from purity.spec.parts.tests import Subsets
from purity.spec.problem import Problem
from purity.spec.splits import Groups, Split, together
from purity.spec.tally import Moments, Tally
from purity.spec.tree import Subset, branch_of


@frozen
class SortedLevels(Subsets):
    """Levels are sorted by their mean, by their share of the second class or, with more classes, by impurity.

    With three classes or more, every subset is tried instead if there are bins enough for them.
    """

    by_weight: bool = False  # Spark's fault: by the weight of the second class, and not its share
    bins: int | None = None
    # Levels of equal key keep the schema's order. An audit also tries other orders, or parts no such levels.
    ties: int | Literal["unparted"] = 0

    def tries_all(self, schema: Schema) -> bool:
        return False  # the rows bound the bins, and so the subsets

    def keys(self, problem: Problem, attribute: int, groups: Groups) -> dict[Rational, Real] | None:
        """What each level is sorted by; None if every subset is tried."""
        classes, rows = problem.classes, problem.size
        subsets = 2 ** len(problem.schema.attributes[attribute].levels) - 2
        if len(classes) > 2 and subsets <= min(self.bins or rows, rows):
            return None

        def key(tally: Tally) -> Real:
            if isinstance(tally, Moments):
                return tally.mean
            if len(classes) > 2:
                return problem.learner.impurity(tally)
            return tally[classes[-1]] * (1 if self.by_weight else Fraction(1, sum(tally)))

        return {level: key(part.tally) for level, part in groups.items()}

    def offers(self, problem: Problem, test: Subset, groups: Groups) -> bool:
        """Whether the test is a prefix, in some order of the levels whose keys are equal."""
        if (keys := self.keys(problem, test.attribute, groups)) is None:
            return True
        left, right = ([keys[v] for v in keys if branch_of(test, v) == side] for side in (0, 1))
        return max(left) <= min(right) or max(right) <= min(left)

    def __call__(
        self, problem: Problem, attribute: int, groups: Groups, _: Rational
    ) -> Iterator[Split]:
        levels, masks = range(len(problem.schema.attributes[attribute].levels)), list[int]()
        if (keys := self.keys(problem, attribute, groups)) is None:
            masks += range(1, 2 ** (len(levels) - 1))
        else:
            present = [*map(int, groups)]
            order = sorted(
                shuffled(present, stream(0, (self.ties, attribute))) if self.ties else present,
                key=keys.__getitem__,
            )
            steps = zip(pairwise(order), accumulate(1 << level for level in order), strict=False)
            masks += (
                mask for (a, b), mask in steps if self.ties != "unparted" or keys[a] != keys[b]
            )
        known, everyone, seen = (
            together(groups.values()),
            sum(1 << int(v) for v in groups),
            set[int](),
        )
        for mask in masks:
            if (here := mask & everyone) not in (0, everyone) and not seen & {
                here,
                everyone ^ here,
            }:
                seen.add(here)
                inside = together(part for level, part in groups.items() if mask >> int(level) & 1)
                # A level that no row here has goes right.
                left, right = (tuple(v for v in levels if (mask >> v & 1) == bit) for bit in (1, 0))
                yield Split(Subset(attribute, left, right), (inside, known - inside))
