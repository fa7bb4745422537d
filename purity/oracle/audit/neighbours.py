"""The recipes that differ from one in a single choice, which may be what its author meant."""

from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from purity.compiler import has_effect, learner_of, pruning_of, revised
from purity.recipes import RECIPES
from purity.spec.errors import PurityError
from purity.spec.learner import Learner

# The choices on which descriptions of the algorithms differ, and how to say each.
_NEIGHBOURS: tuple[tuple[str, object, str], ...] = (
    ("average_gain_guard", False, "the average-gain guard is off"),
    ("average_gain_guard", True, "the average-gain guard is on"),
    ("criterion", "gain", "splits are chosen by information gain"),
    ("criterion", "gain-ratio", "splits are chosen by gain ratio"),
    ("criterion", "gini", "splits are chosen by Gini"),
    ("cut_by_gain", True, "each attribute's cut is picked by gain"),
    ("cut_by_gain", False, "each attribute's cut is picked by gain ratio"),
    ("missing_as_branch", True, "split information counts missing rows as a branch"),
    ("stop_at_zero_gain", True, "growth stops at zero gain"),
    ("stop_at_zero_gain", False, "splits of zero gain are made"),
    ("categorical", "multiway", "a category gets a branch for each level"),
    ("categorical", "one-level", "a category is split one level against the rest"),
    ("categorical", "subset", "a category is split into two sets of levels"),
    ("missing", "fractional", "missing rows go down every branch"),
    ("missing", "surrogates", "missing rows follow surrogates"),
    ("missing", "better-side", "missing rows go to the better side"),
    ("max_surrogates", 0, "no surrogates are used"),
    ("min_leaf", 0, "there is no minimum leaf"),
    ("min_leaf", 1, "the minimum leaf is 1"),
    ("min_leaf", 2, "the minimum leaf is 2"),
    ("prune", "none", "pruning is off"),
    ("prune", "pessimistic", "pruning is pessimistic"),
    ("prune", "error-based", "pruning is error-based"),
    ("bottom_up", True, "pessimistic pruning goes bottom-up"),
    ("count_empty_leaves", True, "pessimistic pruning counts empty leaves"),
    ("standard_error", False, "pessimistic pruning leaves out the standard error"),
    ("subtree_raising", False, "no subtree is raised"),
    ("strict_improvement", True, "reduced-error pruning needs a strict improvement"),
    ("cost", "errors", "cost-complexity pruning counts errors"),
    ("cost", "impurity", "cost-complexity pruning weighs impurity"),
)


def changed(learner: Learner, **changes: Any) -> Learner | None:
    """The learner with these changes to its recipe, if they go together."""
    with suppress(PurityError):
        return revised(learner, **changes)
    return None


def neighbours(learner: Learner, depth: int) -> Iterator[dict[str, Learner | None]]:
    """Other learners by their words, in batches from the nearest. `depth` is that of the tree."""
    changes = [
        (f"{words} (--set {name}={str(value).lower()})", name, value)
        for name, value, words in _NEIGHBOURS
    ]
    changes.append((f"depth is limited to {depth} (--max-depth {depth})", "max_depth", depth))
    single = {
        words: changed(learner, **{name: value})
        for words, name, value in changes
        if has_effect(learner.base, name, value)
    }
    yield single
    yield {
        f"the recipe is {name}": changed(learner_of(other), regression=learner.regression)
        for name, other in RECIPES.items()
    }
    if pruning_of(learner.base):
        yield {
            f"{words} and pruning is off (--prune none)": changed(other, prune="none")
            if other
            else None
            for words, other in single.items()
        }
