"""Growing a tree."""

from collections.abc import Iterable, Iterator, Sequence
from functools import reduce
from operator import add

from purity.api.arguments import check_progress, learner_for
from purity.api.engine import Engine, Progress, held_out_rows, problem_of, root_rows
from purity.compiler import learner_of
from purity.io.notices import notice_measurements
from purity.show.words import path_words
from purity.spec.data import Dataset, Schema
from purity.spec.errors import expect
from purity.spec.grow import Step, assemble, steps
from purity.spec.importance import impurity_removed
from purity.spec.learner import Learner
from purity.spec.numbers import Real, quotient
from purity.spec.parts.custom import PartError
from purity.spec.prune.pruner import Evidence, Pruner
from purity.spec.recipe import C45, Recipe
from purity.spec.rows import Example, Rows
from purity.spec.tally import weight_of
from purity.spec.tree import Leaf, Node, Tree


def located(grown: Iterable[Step], schema: Schema) -> Iterator[Step]:
    """The steps. If a user's part fails, the error names the node that was being grown."""
    nodes: list[Node] = []
    try:
        for step in grown:
            nodes.append(step.node)
            yield step
    except PartError as error:
        raise error.at(path_words(nodes, schema)) from error.__cause__


def pruned_by(pruner: Pruner, tree: Tree, evidence: Evidence) -> Tree:
    """The tree after one method. If a user's part fails, the error names the node."""
    try:
        return pruner(tree, evidence)
    except PartError as error:
        for at in (at for at, node in enumerate(tree.nodes) if node is error.node):
            raise error.at(path_words(tree.nodes[:at], tree.schema)) from error.__cause__
        raise


def finished(root: Rows, grown: Iterable[Step], held_out: Sequence[Sequence[Example]] = ()) -> Tree:
    """The tree that these steps grow, pruned as its learner says."""
    tree, evidence = assemble(root, located(grown, root.problem.schema)), Evidence(root, held_out)
    for pruner in root.problem.learner.prune:
        tree = pruned_by(pruner, tree, evidence)
    return tree


def _reported(grown: Iterable[Step], root: Rows, progress: Progress) -> Iterator[Step]:
    total, done = weight_of(root.tally), 0.0
    for step in grown:
        if isinstance(step.node, Leaf):
            done += weight_of(step.node.tally) / total
        progress(min(done, 1.0))
        yield step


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
    problem = problem_of(data, learner_for(recipe))
    notice_measurements(problem.schema)
    held_out = held_out_rows(problem.schema, problem.learner, validation)
    root = root_rows(problem, engine)
    grown = steps(root) if progress is None else _reported(steps(root), root, progress)
    return finished(root, grown, held_out)


def importances(tree: Tree) -> dict[str, float]:
    """Each attribute's share of all the impurity that the tree's tests remove.

    >>> round(importances(fit(weather, purity.ID3))["outlook"], 3)
    0.262
    """
    expect(tree, Tree, "a tree")
    removed = impurity_removed(tree, learner_of(tree.recipe).impurity)
    total: Real = reduce(add, removed, 0)
    parts = [float(quotient(amount, total)) if amount and total else 0.0 for amount in removed]
    return {
        attribute.name: part for attribute, part in zip(tree.schema.attributes, parts, strict=True)
    }
