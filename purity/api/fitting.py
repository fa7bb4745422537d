"""Growing a tree, and pruning one."""

from collections.abc import Iterable, Iterator
from fractions import Fraction
from functools import reduce
from operator import add
from typing import NamedTuple

from attrs import evolve

from purity.api.engine import Engine, Progress, held_out, problem_of, root_rows, validation_rows
from purity.spec.data import Dataset
from purity.spec.errors import PurityError
from purity.spec.grow import Step, assemble, steps
from purity.spec.importance import impurity_removed
from purity.spec.learn import finish
from purity.spec.numbers import Real
from purity.spec.prune import validation as by_validation
from purity.spec.prune.accounts import prune_by
from purity.spec.prune.cost_complexity import PathStep, cost_complexity_rule, weakest_links
from purity.spec.prune.error_based import error_based_rule, prune_with_raising
from purity.spec.prune.pessimistic import pessimistic_rule
from purity.spec.recipe import C45, Cost, Recipe
from purity.spec.rows import Rows
from purity.spec.tally import weight_of
from purity.spec.tree import Leaf, Tree


def _reported(grown: Iterable[Step], root: Rows, progress: Progress) -> Iterator[Step]:
    total, done = weight_of(root.tally), 0.0
    for step in grown:
        if isinstance(step.node, Leaf):
            done += weight_of(step.node.tally) / total
        progress(min(done, 1.0))
        yield step


def fit(
    data: Dataset,
    recipe: Recipe = C45,
    *,
    validation: Dataset | None = None,
    engine: Engine = "auto",
    progress: Progress | None = None,
) -> Tree:
    """Grow a tree and prune it as the recipe says. Every engine gives the same tree.

    >>> fit(weather, purity.ID3).leaves
    5
    """
    problem = problem_of(data, recipe)
    held = validation_rows(problem, validation)
    root = root_rows(problem, engine)
    grown = steps(root) if progress is None else _reported(steps(root), root, progress)
    return finish(assemble(root, grown), root, held)


def prune_pessimistic(
    tree: Tree,
    *,
    bottom_up: bool = False,
    count_empty_leaves: bool = False,
    standard_error: bool = True,
) -> Tree:
    """Quinlan's pruning of 1987, which needs no held-out data."""
    recipe = evolve(
        tree.recipe,
        prune="pessimistic",
        bottom_up=bottom_up,
        count_empty_leaves=count_empty_leaves,
        standard_error=standard_error,
    )
    return prune_by(pessimistic_rule(recipe, tree.rounded), evolve(tree, recipe=recipe))


def prune_reduced_error(
    tree: Tree, validation: Dataset, *, strict_improvement: bool = False
) -> Tree:
    """Replace each subtree whose loss does not lower accuracy on the validation set."""
    recipe = evolve(tree.recipe, prune="reduced-error", strict_improvement=strict_improvement)
    return by_validation.prune_reduced_error(
        evolve(tree, recipe=recipe), held_out(tree.schema, recipe, validation)
    )


def prune_error_based(
    tree: Tree, data: Dataset, *, confidence: float | Fraction = 0.25, subtree_raising: bool = True
) -> Tree:
    """The pruning of the C4.5 program and J48. `data` is what the tree was grown from."""
    recipe = evolve(
        tree.recipe, prune="error-based", confidence=confidence, subtree_raising=subtree_raising
    )
    root = root_rows(problem_of(data, recipe))
    if data.schema != tree.schema or root.tally != tree.nodes[0].tally:
        raise PurityError("error-based pruning needs the data that the tree was grown from")
    tree = evolve(tree, recipe=recipe)
    return (
        prune_with_raising(tree, root)
        if subtree_raising
        else prune_by(error_based_rule(recipe), tree)
    )


def prune_cost_complexity(
    tree: Tree, alpha: float | Fraction | PathStep, *, cost: Cost | None = None
) -> Tree:
    """The smallest subtree that minimises cost + alpha × leaves, or the tree at a step of the path.

    The cost is that of the tree's recipe unless given, as a share of the root's weight.
    """
    price: Real | None = None
    if isinstance(alpha, PathStep):
        # An α in bits is irrational: the pruning uses it exactly, and the recipe records a double.
        price, cost = alpha.alpha * weight_of(tree.nodes[0].tally), cost or alpha.kind
        alpha = alpha.alpha if isinstance(alpha.alpha, Fraction) else float(alpha.alpha)
    recipe = evolve(
        tree.recipe,
        prune="cost-complexity",
        alpha=alpha,
        cost=cost or tree.recipe.cost,
        relative_alpha=False,
        skip_zero_alpha=tree.recipe.skip_zero_alpha and alpha != 0,
    )
    rule = cost_complexity_rule(recipe, tree.nodes[0], tree.rounded, price)
    return prune_by(rule, evolve(tree, recipe=recipe))


def pruning_path(tree: Tree, *, cost: Cost | None = None) -> tuple[PathStep, ...]:
    """The weakest-link sequence, with exact α, from α = 0 to a single leaf."""
    return tuple(
        weakest_links(evolve(tree, recipe=evolve(tree.recipe, cost=cost or tree.recipe.cost)))
    )


class CpRow(NamedTuple):
    """A row of rpart's cp table: α and the risk, each as a share of the root's risk."""

    cp: Real
    splits: int  # leaves − 1
    relative_error: Real


def cp_table(tree: Tree) -> tuple[CpRow, ...]:
    """`pruning_path` as rpart lists it, from the root alone to the whole tree.

    >>> stump = fit(weather, evolve(purity.ID3, max_depth=1))  # 4 errors, and the root has 5
    >>> [(str(row.cp), row.splits, str(row.relative_error)) for row in cp_table(stump)]
    [('1/10', 0, '1'), ('0', 2, '4/5')]
    """
    path, least = pruning_path(tree), tree.recipe.alpha if tree.recipe.relative_alpha else 0
    root = path[-1].cost or 1
    return tuple(
        CpRow(step.alpha / root if step.alpha else least, step.leaves - 1, step.cost / root)
        for step in reversed(path)
    )


def importances(tree: Tree) -> dict[str, float]:
    """Each attribute's share of all the impurity that the tree's tests remove.

    >>> round(importances(fit(weather, purity.ID3))["outlook"], 3)
    0.262
    """
    removed = impurity_removed(tree)
    total = reduce(add, removed, 0)
    parts = [float(amount / total) if amount and total else 0.0 for amount in removed]
    return {
        attribute.name: part for attribute, part in zip(tree.schema.attributes, parts, strict=True)
    }
