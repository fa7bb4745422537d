"""The floating-point tolerance: how far a program may be from the exact rules, and still conform.

A score may be off by the tolerance times the node's impurity, and a sum of fractions by the
tolerance times itself. Sums of whole numbers are exact in floating point, so they get none.
"""

from collections.abc import Iterator
from fractions import Fraction
from functools import cached_property
from typing import TypeVar, cast

from attrs import evolve
from toolz import concat

from purity.oracle.audit.allowed.components import traits
from purity.oracle.audit.rows import has_fractions, under
from purity.spec.grow import tied_labels
from purity.spec.impurity import variance
from purity.spec.learner import Learner
from purity.spec.numbers import Exact, Rational, Real, exact
from purity.spec.parts.stops import MinImpurity, MinSize, SmallBranch
from purity.spec.parts.tests import MinLeaf, by_weight
from purity.spec.rows import Rows, Site
from purity.spec.tally import Moments, Tally, is_pure, weight_of
from purity.spec.ties import exceeds

T = TypeVar("T")

# Summing doubles loses a few digits of a mean, however small the spread.
NOISE = Fraction(1, 2**44)


def _with_limits_scaled(learner: Learner, factor: Rational, fractional: bool) -> Learner:
    """The learner with each limit that floating point can miss multiplied by a factor."""

    def scaled(limit: T) -> T:
        if isinstance(limit, MinImpurity) or (
            isinstance(limit, MinSize | MinLeaf) and limit.size is by_weight and fractional
        ):
            return cast("T", evolve(limit, minimum=limit.minimum * factor))
        return limit

    def scaled_leaf(limit: MinLeaf) -> MinLeaf:
        # A fraction of the total weight is a product, so it is inexact even if weights are whole.
        return evolve(scaled(limit), weight=limit.weight * factor)

    return evolve(
        learner,
        stops=tuple(map(scaled, learner.stops)),
        search=evolve(learner.search, admissible=scaled_leaf(learner.search.admissible)),
        vetoes=tuple(
            evolve(veto, admissible=scaled_leaf(veto.admissible))
            if isinstance(veto, SmallBranch)
            else veto
            for veto in learner.vetoes
        ),
    )


class Tolerance:
    """A relative tolerance, applied to each kind of number that a learner compares."""

    def __init__(self, learner: Learner, relative: Rational) -> None:
        self.learner = learner
        self.relative = relative

    @cached_property
    def _with_whole_weights(self) -> list[Learner]:
        return self._scaled_learners(fractional=False)

    @cached_property
    def _with_fractions(self) -> list[Learner]:
        # A learner's own margin may be the wider one already.
        margin = self.relative * max(self.learner.search.admissible.minimum, 1)
        return self._scaled_learners(fractional=self.learner.tolerance <= margin)

    def _scaled_learners(self, fractional: bool) -> list[Learner]:
        factors = (1 - self.relative, 1 + self.relative) if self.relative else ()
        scaled = (_with_limits_scaled(self.learner, factor, fractional) for factor in factors)
        return [learner for learner in scaled if learner != self.learner]

    def of_scores(self, rows: Rows) -> Rational:
        """How far off the score of a split may be."""
        if not self.relative:
            return 0
        scale = self.learner.impurity(rows.tally)
        if traits(self.learner.search.gain).opaque:  # its gains may exceed the impurity
            candidates = concat(among.kept for among in rows.candidates(rows.problem.attributes))
            gains = [candidate.gain for candidate in candidates]
            scale = max([scale, *gains, *(-gain for gain in gains)])
        return self.relative * (exact(float(scale)) if isinstance(scale, Exact) else scale)

    def of_weights(self, rows: Rows) -> Rational:
        """How far off the weight of some of these rows may be."""
        return self.relative * weight_of(rows.tally) if has_fractions(rows) else 0

    def of_mean_squared(self, sums: Moments, whole: Moments) -> Rational:
        """The square of how far off the mean of some rows may be, given the sums of the whole dataset."""
        return max(
            self.relative**2 * variance(scale) + NOISE**2 * Fraction(scale.squares, scale.weight)
            for scale in (sums, whole)
        )

    def near_best(self, merits: Tally) -> list[int]:
        """The classes whose merit may seem the greatest, if the merits are sums of fractions."""
        margin = self.relative * sum(max(merit, -merit) for merit in merits)
        return [k for k, merit in enumerate(merits) if not exceeds(max(merits), merit, margin)]

    def labels(self, rows: Rows) -> list[int]:
        """The classes that a leaf with these rows may have."""
        tied = tied_labels(rows)
        if not (self.learner.costs or has_fractions(rows)):
            return tied
        return sorted({*tied, *self.near_best(self.learner.label.merits(rows.tally))})

    def other_limits(self, site: Site) -> Iterator[Site]:
        """The site, under each position in which floating point may have put the learner's limits."""
        rows = site.rows
        if rows.count and not is_pure(rows.tally) and self._with_fractions:
            learners = self._with_fractions if has_fractions(rows) else self._with_whole_weights
            yield from (evolve(site, rows=under(rows, learner)) for learner in learners)

    def perturbed(self, cost: Real, scale: Real) -> list[Real]:
        """A cost that is compared with one of this scale, and then its least and greatest value."""
        if not self.relative:
            return [cost]
        return [cost, cost + scale * -self.relative, cost + scale * self.relative]
