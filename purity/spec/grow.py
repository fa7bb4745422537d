"""The one grower: top-down induction of a decision tree."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple, TypeAlias

from attrs import evolve

from purity.spec import peers
from purity.spec.choose import Bid, choose
from purity.spec.numbers import Rational
from purity.spec.problem import label_of
from purity.spec.rows import Rows
from purity.spec.splits import Split
from purity.spec.stopping import Stop, gains_enough, stop_before_search
from purity.spec.surrogates import best_surrogates, fallback_sides
from purity.spec.tally import weight_of
from purity.spec.tree import Fork, Leaf, Node, Tree, unfold

# The sets of attributes to try at a node, in turn, until one offers a split.
Draw: TypeAlias = Callable[[], Iterable[Sequence[int]]]


class Bud(NamedTuple):
    """A node that is still to be grown."""

    rows: Rows
    depth: int = 0
    parent_label: Rational = 0


class Step(NamedTuple):
    """A node as it was grown, with its reason: the winning bid, or why it stopped."""

    bud: Bud
    node: Node
    reason: Bid | Stop


def label_at(bud: Bud) -> Rational:
    """The majority class or the mean. A branch with no rows takes its parent's.

    >>> label_at(Bud(rows_of(weather, purity.ID3)))  # the second class, "yes"
    1
    """
    rows = bud.rows
    return (
        label_of(rows.tally, rows.problem.classes, rows.margins.weight)
        if rows.count
        else bud.parent_label
    )


def decide(bud: Bud, root_weight: Rational, draw: Draw | None = None) -> Bid | Stop:
    """The split to make here, or the reason to make none.

    >>> decide(Bud(rows_of(weather, evolve(purity.ID3, min_gain=0.3))), root_weight=14)
    'min_gain'
    """
    rows = bud.rows
    if stop := stop_before_search(rows, bud.depth):
        return stop
    for attributes in draw() if draw else [rows.problem.attributes]:
        if bid := choose(rows, attributes):
            return bid if gains_enough(bid.gain, rows, root_weight) else "min_gain"
    return "no split"


def fork_for(split: Split, rows: Rows, label: Rational) -> Fork:
    """The node that makes a split, with its rule for rows whose value is unknown.

    >>> rows = rows_of(melon, purity.CART)
    >>> fork_for(rows.splits(1)[0], rows, label=0).fallback  # "clear" is the heavier side
    0
    """
    recipe, margin = rows.problem.recipe, rows.margins.weight
    match recipe.missing:
        case "fractional":
            return Fork(rows.tally, label, split.test)
        case "surrogates":
            stand_ins = rows.stand_ins(split) if recipe.max_surrogates else []
            surrogates = best_surrogates(stand_ins, split, recipe.max_surrogates, margin)
            return Fork(
                rows.tally, label, split.test, surrogates, fallback_sides(split, recipe, margin)[0]
            )
        case "better-side":
            side = split.missing_side
            if side is None:
                side = peers.side_with_more_rows([part.rows for part in split.branches])
            return Fork(rows.tally, label, split.test, (), 1 if side is None else side)


def branch_out(fork: Fork, bud: Bud) -> tuple[Fork, list[Bud]]:
    """The finished fork, and a bud for each of its branches.

    >>> rows = rows_of(melon, purity.ID3)
    >>> _, buds = branch_out(fork_for(rows.splits(1)[0], rows, label=0), Bud(rows))
    >>> [sum(bud.rows.tally) for bud in buds]  # 4 + 2/3, and 2 + 1/3
    [Fraction(14, 3), Fraction(7, 3)]
    """
    children = bud.rows.partition(fork)
    if peers.is_cautious(bud.rows.problem.recipe):
        side = peers.side_with_more_rows([child.count for child in children])
        fork = evolve(fork, fallback="stay" if side is None else side)
    return fork, [Bud(child, bud.depth + 1, fork.label) for child in children]


def steps(root: Rows, draw: Draw | None = None) -> Iterator[Step]:
    """Grow the tree, a node at a time in preorder.

    >>> [step.node.tally for step in steps(rows_of(weather, purity.ID3))][:5]
    [(5, 9), (3, 2), (3, 0), (0, 2), (0, 4)]
    """
    root_weight = weight_of(root.tally)

    def expand(bud: Bud) -> tuple[Step, Sequence[Bud]]:
        reason = decide(bud, root_weight, draw)
        if not isinstance(reason, Bid):
            return Step(bud, Leaf(bud.rows.tally, label_at(bud)), reason), ()
        fork, buds = branch_out(fork_for(reason.candidate.split, bud.rows, label_at(bud)), bud)
        return Step(bud, fork, reason), buds

    return unfold(expand, Bud(root))


def assemble(root: Rows, grown: Iterable[Step]) -> Tree:
    """The tree that these steps grew."""
    nodes, rounded = zip(*((step.node, step.bud.rows.rounded) for step in grown), strict=True)
    return Tree(root.problem.schema, root.problem.recipe, nodes, any(rounded))


def grow(root: Rows) -> Tree:
    """The unpruned tree.

    >>> grow(rows_of(weather, purity.ID3)).leaves
    5
    """
    return assemble(root, steps(root))
