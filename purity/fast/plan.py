"""The components that the fast path knows. A learner with any other takes the plain path."""

from functools import cached_property
from operator import lt

from attrs import frozen

from purity.peers import c45r8, common, j48, rpart, scikit_learn
from purity.peers.sorted_levels import SortedLevels
from purity.spec.impurity import gini_decrease, variance_decrease
from purity.spec.information import information_gain
from purity.spec.learner import Learner, plain_gain
from purity.spec.numbers import Rational
from purity.spec.parts.choosing import Charge, MeanGain, by_gain, by_gain_ratio, of_known_rows
from purity.spec.parts.missing import Fractional, Surrogates
from purity.spec.parts.stops import SmallBranch
from purity.spec.parts.tests import (
    Cuts,
    MinLeaf,
    Placing,
    Subsets,
    at_midpoint,
    by_weight,
    multiway,
    one_level,
)
from purity.spec.tally import Tally


@frozen(cache_hash=True, kw_only=True)
class Plan:
    """What the kernels need to know of how a learner searches for splits and chooses among them."""

    regression: bool
    by_gini: bool
    by_ratio: bool  # whether attributes compete on the gain ratio
    # Whether an attribute's own tests do: those of a categorical attribute, and of a numeric one.
    ranks_by_ratio: tuple[bool, bool]
    class_units: Tally  # by which priors and losses alter each class's weight, if they do
    each_attribute: (
        bool  # whether every attribute's best test matters, and not just the best of all
    )
    counts_splits: bool  # whether a penalty depends on how many splits are admissible
    every_tie: bool  # whether a veto can tell apart two splits that score alike
    order_matters: bool  # whether a tolerance makes the winner depend on the order of the losers
    min_leaf: Rational
    min_weight: Rational
    counts_rows: bool
    threshold_minimum: bool  # whether a threshold needs J48's larger branches
    gap: Rational
    missing_as_branch: bool
    two_sided: bool  # whether rows with a missing value are tried on each side

    @cached_property
    def rough_gap(self) -> float:
        return float(min(self.gap, 10**300))

    @cached_property
    def by_gain_alone(self) -> bool:
        """Whether the split of greatest plain gain wins, among those that meet `min_leaf`."""
        return not (
            self.each_attribute
            or self.threshold_minimum
            or self.by_ratio
            or self.class_units
            or self.min_weight
        )


def _knows_threshold(threshold: Placing) -> bool:
    if type(threshold) is rpart.Strict:
        return _knows_threshold(threshold.threshold)
    return (
        threshold in (at_midpoint, common.at_double_midpoint)
        or type(threshold) is j48.TrainingValue
    )


def _knows_charge(charge: Charge) -> bool:
    if isinstance(charge, j48.CutPenalty) and type(charge) in (
        j48.CutPenalty,
        c45r8.PenaltyForSmallCutsToo,
    ):
        return _knows_charge(charge.of_categories)
    return type(charge) in (Charge, j48.IgnoreTrace)


def knows(learner: Learner) -> bool:
    """Whether the shortlists are sound for every component of the search and the choice."""
    search, choice, cuts = learner.search, learner.choice, learner.search.numeric
    return (
        learner.select is None
        and plain_gain(learner)
        in ((variance_decrease,) if learner.regression else (information_gain, gini_decrease))
        and search.split_information in (of_known_rows, j48.split_information_with_missing)
        and (
            search.categorical in (multiway, one_level, Subsets())
            or type(search.categorical) is SortedLevels
        )
        and type(search.admissible) in (MinLeaf, j48.CutMinimum)
        and search.admissible.size in (by_weight, common.by_rows)
        and type(cuts) is Cuts
        and (
            cuts.apart is lt
            or type(cuts.apart) in (common.Gap, j48.DoubleGap, scikit_learn.SinglePrecisionGap)
        )
        and _knows_threshold(cuts.threshold)
        and choice.score in (by_gain, by_gain_ratio)
        and choice.rank in (by_gain, choice.score, j48.levels_by_ratio)
        and _knows_charge(choice.charge)
        and choice.guard in (None, MeanGain(), j48.LenientMeanGain(), c45r8.InformativeMeanGain())
        and type(learner.missing)
        in (
            Fractional,
            j48.DropSmallShares,
            Surrogates,
            rpart.CautiousSurrogates,
            scikit_learn.BetterSide,
        )
    )


def plan_for(learner: Learner) -> Plan:
    """The plan for a learner that is known."""
    assert knows(learner)
    search, choice, apart = learner.search, learner.choice, learner.search.numeric.apart
    return Plan(
        regression=learner.regression,
        by_gini=plain_gain(learner) is gini_decrease,
        by_ratio=choice.score is by_gain_ratio,
        ranks_by_ratio=(choice.rank is not by_gain, choice.rank is by_gain_ratio),
        class_units=learner.costs.search_units if learner.costs else (),
        each_attribute=bool(
            choice.guard
            or choice.charge != Charge()
            or choice.rank is not choice.score
            or learner.tolerance
        ),
        counts_splits=choice.charge != Charge(),
        every_tie=any(isinstance(veto, SmallBranch) for veto in learner.vetoes),
        order_matters=learner.tolerance > 0,
        min_leaf=search.admissible.minimum,
        min_weight=search.admissible.weight,
        counts_rows=search.admissible.size is common.by_rows,
        threshold_minimum=isinstance(search.admissible, j48.CutMinimum),
        gap=apart.least if isinstance(apart, common.Gap) else 0,
        missing_as_branch=search.split_information is j48.split_information_with_missing,
        two_sided=isinstance(learner.missing, scikit_learn.BetterSide),
    )
