"""From a recipe to the parts that it describes. Nothing else asks what a recipe's choices mean."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from operator import lt
from typing import Any, cast, get_args

from attrs import evolve

from purity.peers import common, j48, rpart, scikit_learn
from purity.spec.errors import PurityError
from purity.spec.history import Custom, History, PartName, Pruned
from purity.spec.impurity import entropy, gini, gini_decrease, variance, variance_decrease
from purity.spec.information import information_gain
from purity.spec.learner import Choice, Gain, Learner, Reading, Search
from purity.spec.numbers import Rational, Real
from purity.spec.parts.choosing import (
    Charge,
    MeanGain,
    Score,
    by_gain,
    by_gain_ratio,
    of_known_rows,
)
from purity.spec.parts.custom import CustomGain, CustomPruner, CustomRule, CustomStop, Plugins
from purity.spec.parts.labels import Majority
from purity.spec.parts.missing import Fractional, Routing, Surrogates, first_side
from purity.spec.parts.stops import (
    MaxDepth,
    MinGain,
    MinImpurity,
    MinSize,
    Stop,
    Veto,
    if_empty,
    if_pure,
)
from purity.spec.parts.tests import (
    Cuts,
    MinLeaf,
    Placing,
    Size,
    Subsets,
    Tests,
    at_midpoint,
    by_weight,
    multiway,
    one_level,
)
from purity.spec.predict import verdict
from purity.spec.prune.accounts import Rule, errors
from purity.spec.prune.cost_complexity import CostComplexity, Risk, WeightedImpurity
from purity.spec.prune.error_based import ErrorBased
from purity.spec.prune.pessimistic import Pessimistic
from purity.spec.prune.pruner import Pruner
from purity.spec.prune.raising import Raising
from purity.spec.prune.validation import ReducedError, ValidationStop, occasions
from purity.spec.recipe import Recipe
from purity.spec.tally import Tally
from purity.spec.tree import Tree


def _reading(recipe: Recipe) -> Reading:
    return Reading(
        scikit_learn.in_float32 if recipe.float32 else None,
        rpart.blank_rows if recipe.drop_blank_rows else None,
    )


def _measures(recipe: Recipe) -> tuple[Callable[[Tally], Real], Gain]:
    """The impurity, and its decrease."""
    if recipe.regression:  # every tally is then `Moments`
        return cast("tuple[Callable[[Tally], Real], Gain]", (variance, variance_decrease))
    return (gini, gini_decrease) if recipe.criterion == "gini" else (entropy, information_gain)


def _size(recipe: Recipe) -> Size:
    return common.by_rows if recipe.count_rows else by_weight


def _stops(recipe: Recipe) -> Iterator[Stop]:
    yield if_empty
    yield (
        j48.NearlyPure(recipe.tolerance) if recipe.tolerance and not recipe.regression else if_pure
    )
    if recipe.max_depth is not None:
        yield MaxDepth(recipe.max_depth)
    if recipe.min_split:
        yield MinSize("min_split", recipe.min_split, _size(recipe))
    if recipe.min_leaf:
        yield MinSize("min_leaf", 2 * recipe.min_leaf, _size(recipe))
    if recipe.min_impurity:
        yield MinImpurity(recipe.min_impurity)
    if recipe.epsilon:
        yield scikit_learn.Epsilon(recipe.epsilon)


def _cuts(recipe: Recipe) -> Cuts:
    gap = j48.DoubleGap if recipe.tolerance else common.Gap
    gap = scikit_learn.SinglePrecisionGap if recipe.float32 else gap
    threshold: Placing = (
        at_midpoint if recipe.threshold == "midpoint" else common.at_double_midpoint
    )
    if recipe.threshold == "training-value":
        threshold = j48.TrainingValue(recipe.tolerance)
    elif recipe.strict_cuts:
        threshold = rpart.Strict(threshold)
    return Cuts(gap(recipe.min_gap) if recipe.min_gap else lt, threshold)


def _search(recipe: Recipe, gain: Gain) -> Search:
    groupings: dict[str, Tests] = {
        "multiway": multiway,
        "one-level": one_level,
        "subset": Subsets(by_prefixes=gain in (information_gain, gini_decrease, variance_decrease)),
    }
    counts_missing = recipe.missing_as_branch and recipe.criterion == "gain-ratio"
    return Search(
        _cuts(recipe),
        groupings[recipe.categorical],
        (j48.CutMinimum if recipe.cut_minimum else MinLeaf)(recipe.min_leaf, _size(recipe)),
        gain,
        j48.split_information_with_missing if counts_missing else of_known_rows,
    )


def _choice(recipe: Recipe) -> Choice:
    score: Score = by_gain_ratio if recipe.criterion == "gain-ratio" else by_gain
    charge = j48.IgnoreTrace(recipe.tolerance) if recipe.tolerance else Charge()
    guard = j48.LenientMeanGain() if recipe.lenient_guard else MeanGain()
    return Choice(
        rank=by_gain if recipe.cut_by_gain else score,
        charge=j48.CutPenalty(charge) if recipe.cut_penalty else charge,
        guard=guard if recipe.average_gain_guard else None,
        score=score,
        floor=0 if recipe.stop_at_zero_gain else None,
        first=recipe.attribute_order,
    )


def _vetoes(recipe: Recipe) -> Iterator[Veto]:
    if recipe.min_gain and (recipe.epsilon or recipe.min_gain_of_root):
        yield scikit_learn.MinImpurityDecrease(
            recipe.min_gain, recipe.epsilon, recipe.min_gain_of_root
        )
    elif recipe.min_gain:
        yield MinGain(recipe.min_gain)


def _missing(recipe: Recipe) -> Routing:
    match recipe.missing:
        case "fractional" if recipe.tolerance:
            return j48.DropSmallShares(recipe.round_shares, recipe.tolerance)
        case "fractional":
            return Fractional(recipe.round_shares)
        case "surrogates":
            # The books do not say where an even level goes, so every subset search follows rpart.
            if_even = rpart.right_side if recipe.categorical == "subset" else first_side
            kind = rpart.CautiousSurrogates if recipe.cautious_surrogates else Surrogates
            return kind(recipe.max_surrogates, if_even)
        case "better-side":
            return scikit_learn.BetterSide()


def _label(recipe: Recipe) -> Majority:
    if recipe.regression:
        return Majority()
    return (scikit_learn.SortedMajority if recipe.sorted_classes else Majority)(recipe.class_order)


def cost_complexity_of(recipe: Recipe) -> CostComplexity:
    """The recipe's α and risk, whether or not it prunes by them."""
    by_errors = recipe.cost == "errors" or recipe.regression
    kind = rpart.ComplexityParameter if recipe.relative_alpha else CostComplexity
    risk: Risk = errors if by_errors else WeightedImpurity(_measures(recipe)[0])
    return kind(recipe.alpha, risk, recipe.tolerance)


def pruning_of(recipe: Recipe, occasion: int = 0) -> Pruner | None:
    """The method that the recipe's `prune` names, if it does anything."""
    match recipe.prune:
        case "none":
            return None
        case "pessimistic":
            return Pessimistic(
                recipe.bottom_up, recipe.count_empty_leaves, recipe.standard_error, recipe.tolerance
            )
        case "reduced-error":
            return ReducedError(recipe.strict_improvement, _label(recipe), occasion)
        case "error-based":
            # C4.5 and J48 hold the confidence in single precision, and so does every recipe.
            method = ErrorBased(recipe.confidence, common.float32, recipe.tolerance)
            return Raising(method) if recipe.subtree_raising else method
        case "cost-complexity":
            return (
                None if recipe.skip_zero_alpha and not recipe.alpha else cost_complexity_of(recipe)
            )


def _pruners(recipe: Recipe, plugins: Plugins, later: Iterable[Pruned]) -> tuple[Pruner, ...]:
    found: list[Pruner | None] = []
    if recipe.validation_stop != "never":
        found.append(ValidationStop(recipe.validation_stop == "worse", _label(recipe)))
    found += [j48.Collapse() if recipe.collapse else None, pruning_of(recipe)]
    if isinstance(plugins.prune, Rule):
        found.append(CustomRule(plugins.name, plugins.prune))
    elif plugins.prune is not None:
        found.append(CustomPruner(plugins.name, plugins.prune))
    for event in later:
        found.append(pruning_of(event.recipe, occasions(filter(None, found))))
    return tuple(filter(None, found))


def learner_of(recipe: Recipe, plugins: Plugins | None = None, history: History = ()) -> Learner:
    """The learner that a recipe describes, with a user's parts and a history's later pruning.

    >>> learner_of(purity.J48).choice.charge
    CutPenalty(of_categories=IgnoreTrace(tolerance=Fraction(1, 1000000)))
    """
    own, (impurity, gain) = plugins or Plugins(""), _measures(recipe)
    later = [event for event in history if isinstance(event, Pruned)]
    parts = tuple(part for part in get_args(PartName) if getattr(own, part) is not None)
    return Learner(
        recipe,
        _reading(recipe),
        impurity,
        (*_stops(recipe), *([] if own.stop is None else [CustomStop(own.name, own.stop)])),
        _search(recipe, gain if own.gain is None else CustomGain(own.name, own.gain)),
        _choice(recipe),
        tuple(_vetoes(recipe)),
        _missing(recipe),
        _label(recipe),
        _pruners(recipe, own, later),
        plugins,
        (*([Custom(own.name, parts)] if plugins else []), *later),
    )


def revised(learner: Learner, **changes: Any) -> Learner:
    """The learner with some choices of its recipe changed."""
    return learner_of(evolve(learner.base, **changes), learner.plugins, learner.history)


def has_effect(recipe: Recipe, choice: str, otherwise: object) -> bool:
    """Whether the recipe would have other parts if this choice had another value.

    >>> has_effect(purity.J48, "confidence", 0.1), has_effect(purity.CART, "confidence", 0.1)
    (True, False)
    """
    learner = learner_of(recipe)
    try:
        other = revised(learner, **{choice: otherwise})
    except PurityError:
        return True
    return other.tolerance != learner.tolerance or evolve(other, base=recipe) != learner


def predictor(tree: Tree) -> Callable[[Tally], Rational]:
    """What turns a mixture of the tree's answers into its prediction."""
    return partial(verdict, tree, preference=_label(tree.recipe).preference(tree.schema))
