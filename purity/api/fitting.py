"""Growing a tree."""

import math
from functools import reduce
from operator import add

from purity.api.arguments import check_progress, learner_for
from purity.api.engine import Engine, Progress, held_out_rows, problem_of, root_rows
from purity.api.growing import finished, watched
from purity.api.predicting import trees_of
from purity.api.validating import tuned
from purity.compiler import costs_in, learner_of
from purity.io.notices import notice_measurements
from purity.spec.data import Dataset
from purity.spec.forest import Forest
from purity.spec.grow import steps
from purity.spec.importance import impurity_removed
from purity.spec.learner import Learner
from purity.spec.numbers import Real, quotient
from purity.spec.recipe import C45, Recipe
from purity.spec.tree import Tree


def fit(
    data: Dataset,
    recipe: Recipe | Learner | str = C45,
    *,
    validation: Dataset | None = None,
    engine: Engine = "auto",
    progress: Progress | None = None,
) -> Tree:
    """Grow a tree and prune it as the recipe says. Every engine gives the same tree.

    >>> fit(weather, purity.ID3).leaves
    5
    """
    check_progress(progress)
    problem = problem_of(data, tuned(data, learner_for(recipe), progress))
    notice_measurements(problem.schema)
    held_out = held_out_rows(problem.schema, problem.learner, validation)
    root = root_rows(problem, engine)
    return finished(root, watched(steps(root), root, progress), held_out)


def _importances(tree: Tree) -> list[float]:
    removed = impurity_removed(tree, learner_of(tree.recipe, costs=costs_in(tree)).impurity)
    total: Real = reduce(add, removed, 0)
    return [float(quotient(amount, total)) if amount and total else 0.0 for amount in removed]


def importances(tree: Tree | Forest) -> dict[str, float]:
    """Each attribute's share of all the impurity that the tests remove.

    For a forest it is the mean over the trees that remove any.

    >>> round(importances(fit(weather, purity.ID3))["outlook"], 3)
    0.262
    """
    each = [*map(_importances, trees_of(tree))]
    count = sum(map(any, each)) or 1
    columns = zip(tree.schema.attributes, *each, strict=True)
    return {attribute.name: math.fsum(shares) / count for attribute, *shares in columns}
