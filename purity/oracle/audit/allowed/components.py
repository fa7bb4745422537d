"""The components that the audit knows, and what each one's ties can depend on.

This table is to the audit what `fast/plan.py` is to the fast path. A component is looked up by its
exact class, or as the function that it is, so a subclass or a copy is unknown. Under a learner with
an unknown component a tree can still conform, but it is never called wrong.
"""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from inspect import isclass, isroutine
from numbers import Number
from operator import lt
from types import NoneType
from typing import Literal

from attrs import fields, frozen, has

from purity.oracle.audit.allowed.weightless import TooFewRows
from purity.peers import c45r8, common, j48, rpart, scikit_learn, spark
from purity.peers.sorted_levels import SortedLevels
from purity.spec import costs, impurity, information
from purity.spec.learner import Choice, Learner, Reading, Search
from purity.spec.numbers import Exact
from purity.spec.parts import choosing, custom, labels, missing, stops, tests, weights
from purity.spec.prune import accounts, cost_complexity, error_based, pessimistic, validation
from purity.spec.prune.raising import Raising


@frozen(kw_only=True)
class Traits:
    """What a component declares. With the defaults, it depends only on the rows at a node."""

    # Any component.
    reads_depth: bool = False
    reads_labels: bool = False  # whether it can tell apart the classes that tie for a majority
    reads_tests: bool = False  # whether it can tell apart tests that split a node's rows alike
    opaque: bool = (
        False  # whether it runs code that is not ours, so nothing is known of its results
    )

    # A gain.
    ties_beyond_prefixes: bool = False  # whether subsets that are no prefix often tie with the best

    # A generator of tests.
    branches: Literal["multiway", "one category", "subset"] | None = None
    sorts_categories: bool = False  # whether it tries only prefixes, so that their order matters
    states_threshold: bool = False  # whether a program is known to put its thresholds just there

    # A rule for missing values.
    sends_missing: Literal["down every branch", "by surrogates", "to one side"] | None = None
    records_other_fallback: bool = False  # whether a node predicts by another than it trained by

    # A pruning method.
    prunes_by: Literal["class counts", "subtree raising", "validation", "whole tree"] | None = None
    merges_leaves: bool = False  # whether its accounts stand for classes, and are not costs
    keeps_labels: bool = False  # whether an empty leaf keeps its label when it is raised


# These depend only on the rows at a node, and have no ties of their own.
_PLAIN = (
    *(Reading, Search, Choice),
    *(scikit_learn.in_float32, rpart.blank_rows, weights.ClassWeights),
    *(
        impurity.entropy,
        impurity.gini,
        impurity.misclassification,
        impurity.variance,
        costs.AlteredImpurity,
    ),
    *(information.information_gain, impurity.gini_decrease, impurity.variance_decrease),
    *(costs.AlteredGain, costs.ExpectedLoss, costs.Costs),
    *(stops.if_empty, stops.if_pure, stops.MinSize, stops.MinImpurity, TooFewRows),
    *(j48.NearlyPure, scikit_learn.Epsilon),
    *(stops.MinGain, stops.SmallBranch, scikit_learn.MinImpurityDecrease),
    *(tests.Cuts, tests.at_midpoint, tests.Bins, spark.QuantileBins),
    *(lt, common.Gap, j48.DoubleGap, scikit_learn.SinglePrecisionGap),
    *(tests.MinLeaf, j48.CutMinimum, tests.by_weight, common.by_rows),
    *(choosing.by_gain, choosing.by_gain_ratio, j48.levels_by_ratio),
    *(choosing.of_known_rows, j48.split_information_with_missing),
    *(choosing.Charge, j48.IgnoreTrace, j48.CutPenalty, c45r8.PenaltyForSmallCutsToo),
    *(choosing.MeanGain, j48.LenientMeanGain, c45r8.InformativeMeanGain),
    *(missing.first_side, rpart.right_side, rpart.AlteredRightSide),
    *(labels.Majority, costs.LeastRisk, c45r8.SureOfEmptyLeaves),
    *(labels.as_declared, scikit_learn.sorted_classes),
    *(accounts.errors, cost_complexity.WeightedImpurity, float, common.float32),
)

_BY_COUNTS = Traits(prunes_by="class counts")

KNOWN: dict[object, Traits] = dict.fromkeys(_PLAIN, Traits()) | {
    impurity.error_decrease: Traits(ties_beyond_prefixes=True),
    stops.MaxDepth: Traits(reads_depth=True),
    tests.multiway: Traits(branches="multiway"),
    tests.one_level: Traits(branches="one category"),
    tests.Subsets: Traits(branches="subset"),
    tests.EverySubset: Traits(branches="subset"),
    SortedLevels: Traits(branches="subset", sorts_categories=True),
    common.at_double_midpoint: Traits(states_threshold=True),
    j48.TrainingValue: Traits(states_threshold=True),
    rpart.Strict: Traits(states_threshold=True),
    missing.Fractional: Traits(sends_missing="down every branch"),
    j48.DropSmallShares: Traits(sends_missing="down every branch"),
    missing.Surrogates: Traits(sends_missing="by surrogates"),
    rpart.CautiousSurrogates: Traits(sends_missing="by surrogates", records_other_fallback=True),
    scikit_learn.BetterSide: Traits(sends_missing="to one side"),
    pessimistic.Pessimistic: _BY_COUNTS,
    error_based.ErrorBased: _BY_COUNTS,
    c45r8.TabledLimits: _BY_COUNTS,
    j48.Collapse: _BY_COUNTS,
    cost_complexity.CostComplexity: _BY_COUNTS,
    rpart.ComplexityParameter: _BY_COUNTS,
    spark.MergeLeaves: Traits(prunes_by="class counts", merges_leaves=True, reads_labels=True),
    Raising: Traits(prunes_by="subtree raising", reads_tests=True),
    c45r8.KeepingLabels: Traits(prunes_by="subtree raising", reads_tests=True, keeps_labels=True),
    validation.ReducedError: Traits(prunes_by="validation", reads_tests=True),
    validation.ValidationStop: Traits(prunes_by="validation", reads_tests=True),
    # A user's function is assumed to read all that it is given.
    custom.CustomGain: Traits(opaque=True),
    custom.CustomSelect: Traits(opaque=True),  # the splits that it returns are the ties
    custom.CustomStop: Traits(opaque=True, reads_depth=True),
    custom.CustomRule: Traits(
        opaque=True, prunes_by="class counts", reads_labels=True, reads_tests=True
    ),
    custom.CustomPruner: Traits(
        opaque=True, prunes_by="whole tree", reads_labels=True, reads_tests=True
    ),
}

_UNKNOWN = Traits(opaque=True, reads_depth=True, reads_labels=True, reads_tests=True)
_DESCRIPTIONS = ("base", "plugins", "history")  # the fields of a learner that do no work


def _key(component: object) -> object:
    """A record's class, or else the function itself."""
    if type(component) in KNOWN or not (isroutine(component) or isclass(component)):
        return type(component)
    return getattr(component, "__func__", component)


def traits(component: object) -> Traits:
    """What one component declares. An unknown one is assumed to read everything."""
    return KNOWN.get(_key(component), _UNKNOWN)


@lru_cache(maxsize=256)
def _working_fields(kind: type) -> Sequence[str] | None:
    """The fields of a class that may hold components; None if it is a class of plain values."""
    if issubclass(kind, NoneType | str | Exact | Number):
        return None
    names = [field.name for field in fields(kind)] if has(kind) else []
    return (
        [name for name in names if name not in _DESCRIPTIONS]
        if issubclass(kind, Learner)
        else names
    )


def components(value: object) -> Iterator[object]:
    """Every component of a learner, however deep it is nested."""
    waiting = [value]
    while waiting:
        kind: type = type(value := waiting.pop())
        if isinstance(value, tuple):
            waiting += reversed(value)
        elif (names := _working_fields(kind)) is not None:
            if not isinstance(value, Learner):
                yield value
            if names and (isinstance(value, Learner) or not traits(value).opaque):
                waiting += [getattr(value, name) for name in reversed(names)]


@frozen(kw_only=True)
class Profile:
    """What the components of one learner declare together."""

    unknown: tuple[str, ...]  # the names of those that are not in the table
    reads_depth: bool
    reads_labels: bool
    reads_tests: bool
    keeps_labels: bool
    prunes_by_counts: bool  # whether every pruning method does
    raises: bool  # whether pruning may move a test up from where it grew


def profile_of(learner: Learner) -> Profile:
    """The learner's profile."""
    keys = [_key(component) for component in components(learner)]
    declared = [KNOWN.get(key, _UNKNOWN) for key in keys]
    pruning = {traits(pruner).prunes_by for pruner in learner.prune}
    return Profile(
        unknown=tuple(getattr(key, "__name__", "?") for key in keys if key not in KNOWN),
        reads_depth=any(each.reads_depth for each in declared),
        reads_labels=any(each.reads_labels for each in declared),
        reads_tests=any(each.reads_tests for each in declared),
        keeps_labels=any(each.keeps_labels for each in declared),
        prunes_by_counts=pruning <= {"class counts"},
        raises=bool(pruning & {"subtree raising", None}),
    )
