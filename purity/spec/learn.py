"""What a recipe does to a tree once it is grown."""

from collections.abc import Sequence
from functools import reduce
from typing import Literal, TypeAlias

from purity.spec.prune.accounts import Rule, prune_by
from purity.spec.prune.cost_complexity import cost_complexity_rule
from purity.spec.prune.error_based import collapse_rule, error_based_rule, prune_with_raising
from purity.spec.prune.pessimistic import pessimistic_rule
from purity.spec.prune.validation import prune_reduced_error, stop_by_validation
from purity.spec.recipe import Recipe
from purity.spec.rows import Example, Rows
from purity.spec.tree import Node, Tree

Stage: TypeAlias = Rule | Literal["validation-stop", "reduced-error", "raising"]


def raises_subtrees(recipe: Recipe) -> bool:
    """Whether pruning needs the training rows."""
    return recipe.prune == "error-based" and recipe.subtree_raising


def needs_validation(recipe: Recipe) -> bool:
    """Whether the recipe needs held-out rows."""
    return recipe.prune == "reduced-error" or recipe.validation_stop != "never"


def tally_rules(recipe: Recipe, root: Node, rounded: bool) -> list[Rule]:
    """The recipe's pruning rules that need only the tree's own tallies, in order.

    >>> [rule.name for rule in tally_rules(purity.J48, purity.Leaf((9, 5), 0), rounded=False)]
    ['collapse']
    """
    rules = [collapse_rule()] if recipe.collapse else []
    if recipe.prune == "pessimistic":
        rules.append(pessimistic_rule(recipe, rounded))
    elif recipe.prune == "error-based" and not recipe.subtree_raising:
        rules.append(error_based_rule(recipe))
    elif recipe.prune == "cost-complexity" and (recipe.alpha or not recipe.skip_zero_alpha):
        rules.append(cost_complexity_rule(recipe, root, rounded))
    return rules


def stages(tree: Tree) -> list[Stage]:
    """Everything that is done to a grown tree, in order.

    >>> stages(purity.fit(weather, purity.J48))[1:]
    ['raising']
    """
    recipe = tree.recipe
    found: list[Stage] = [] if recipe.validation_stop == "never" else ["validation-stop"]
    found += tally_rules(recipe, tree.nodes[0], tree.rounded)
    if recipe.prune == "reduced-error":
        found.append("reduced-error")
    return [*found, "raising"] if raises_subtrees(recipe) else found


def after(stage: Stage, tree: Tree, root: Rows, validation: Sequence[Example]) -> Tree:
    """The tree after one stage."""
    match stage:
        case "validation-stop":
            return stop_by_validation(tree, validation)
        case "reduced-error":
            return prune_reduced_error(tree, validation)
        case "raising":
            return prune_with_raising(tree, root)
        case _:
            return prune_by(stage, tree)


def finish(tree: Tree, root: Rows, validation: Sequence[Example] = ()) -> Tree:
    """The grown tree, pruned as its recipe says.

    >>> from purity.spec.grow import grow
    >>> rows = rows_of(weather, evolve(purity.CART, prune="cost-complexity", alpha=1))
    >>> finish(grow(rows), rows).leaves
    1
    """
    return reduce(lambda tree, stage: after(stage, tree, root, validation), stages(tree), tree)
