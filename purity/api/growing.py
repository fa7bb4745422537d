"""Assembling and pruning a tree. If a user's component fails, the error names the node."""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import repeat
from typing import TypeAlias

from attrs import evolve

from purity.api.engine import Progress
from purity.api.garbage import collecting_rarely
from purity.api.weights import notice_small_weights
from purity.io.table import notify
from purity.show.words import path_words
from purity.spec.data import Schema
from purity.spec.grow import Draw, Step, assemble, steps
from purity.spec.options import setting
from purity.spec.parts.custom import PartError
from purity.spec.plain import PlainRows
from purity.spec.prune.pruner import Evidence, Pruner
from purity.spec.rows import Example, Rows
from purity.spec.tally import weight_of
from purity.spec.tree import Fork, Node, Tree

Visit: TypeAlias = Callable[[Step], Node]

# Growth counts as wasted from this many nodes, if that is this many times what pruning keeps.
WASTED_NODES = 1000
WASTED_FACTOR = 10


def _node_of(step: Step) -> Node:
    return step.node


def located(grown: Iterable[Step], schema: Schema) -> Iterator[Step]:
    """Yield the steps of growth. If a user's component fails, name the node that was being grown."""
    nodes: list[Node] = []
    try:
        for step in grown:
            nodes.append(step.node)
            yield step
    except PartError as error:
        raise error.at(path_words(nodes, schema)) from error.__cause__


def pruned_by(pruner: Pruner, tree: Tree, evidence: Evidence) -> Tree:
    """Apply one pruning method. If a user's component fails, name the node."""
    try:
        with collecting_rarely():
            return pruner(tree, evidence)
    except PartError as error:
        for at in (at for at, node in enumerate(tree.nodes) if node is error.node):
            raise error.at(path_words(tree.nodes[:at], tree.schema)) from error.__cause__
        raise


def grown(
    roots: Sequence[Rows], visit: Visit = _node_of, draws: Sequence[Draw] | None = None
) -> list[Tree]:
    """One unpruned tree, or some trees of a forest, each with its own random draws.

    `visit` sees every step as soon as it is made, though not always in preorder, and gives the
    node to keep.
    """
    pairs = [*zip(roots, draws or repeat(None), strict=False)]
    learner = roots[0].problem.learner
    with collecting_rarely():
        # A user's functions are called in preorder, so that an error can name its node.
        if learner.plugins or learner.max_leaves or any(isinstance(r, PlainRows) for r in roots):
            return [_in_preorder(root, visit, draw) for root, draw in pairs]
        from purity.fast.growth import Growth, grow_together  # noqa: PLC0415 - loads NumPy

        return grow_together([Growth(root, visit, draw) for root, draw in pairs])


def _in_preorder(root: Rows, visit: Visit, draw: Draw | None) -> Tree:
    made = located(steps(root, draw), root.problem.schema)
    return assemble(root, (evolve(step, node=visit(step)) for step in made))


def pruned(tree: Tree, root: Rows, held_out: Sequence[Sequence[Example]] = ()) -> Tree:
    """The tree that grew from these rows, pruned as its learner says."""
    evidence = Evidence(root, held_out)
    for pruner in root.problem.learner.prune:
        tree = pruned_by(pruner, tree, evidence)
    return tree


def watcher(root: Rows, progress: Progress | None) -> Visit:
    """A visitor that reports progress and warns of runaway growth. Small weights get a warning now."""
    notice_small_weights(root)
    total, done, forks = weight_of(root.tally), 0.0, 0

    def visit(step: Step) -> Node:
        nonlocal done, forks
        forks += isinstance(step.node, Fork)
        # Whole rows allow one internal node fewer than there are rows.
        if forks == max(2 * root.count, 100) and isinstance(step.node, Fork):
            notify(
                f"the tree has {forks:,} tests for {root.count:,} rows, and is still growing: rows with missing cells "
                f"are split into ever smaller fractions. {setting('min_leaf', 1)} stops that"
            )
        if progress:
            done += 0 if step.node.branches else step.node.weight / total
            progress(min(done, 1.0))
        return step.node

    return visit


def watched(made: Iterable[Step], root: Rows, progress: Progress | None) -> Iterator[Step]:
    """The steps, each shown to a `watcher`."""
    visit = watcher(root, progress)
    for step in made:
        visit(step)
        yield step


def notice_wasted_growth(full: Tree, kept: Tree, root: Rows) -> None:
    """Warn if fractional rows made C4.5 grow a large tree, of which pruning kept next to nothing."""
    recipe, size = root.problem.learner.base, len(full.nodes)
    if (
        size >= max(WASTED_NODES, WASTED_FACTOR * len(kept.nodes))
        and recipe.criterion == "gain-ratio"
        and recipe.missing == "fractional"
        and not recipe.cut_penalty
        and any(any(map(math.isnan, column.keys)) for column in root.problem.data.columns)
        and any(attribute.kind != "categorical" for attribute in full.schema.attributes)
    ):
        notify(
            f"the tree grew to {size:,} nodes, and pruning kept {len(kept.nodes):,}: with missing values, "
            "this recipe goes on splitting fractions of rows. The recipe c45r8 (C4.5 Release 8) "
            "penalises thresholds, so it usually grows a far smaller tree, and is much faster"
        )
