"""From the steps of growth to the pruned tree. If a user's part fails, the error names the node."""

from collections.abc import Iterable, Iterator, Sequence

from purity.show.words import path_words
from purity.spec.data import Schema
from purity.spec.grow import Step, assemble
from purity.spec.parts.custom import PartError
from purity.spec.prune.pruner import Evidence, Pruner
from purity.spec.rows import Example, Rows
from purity.spec.tree import Node, Tree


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
