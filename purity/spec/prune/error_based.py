"""Error-based pruning with subtree raising: what the C4.5 program and J48 do.

A leaf is charged the upper confidence limit of its errors. That limit is not rational:
the normal quantile is the double that `statistics.NormalDist` gives, and the powers and
roots are taken to 40 digits by `decimal`. All that follows is exact.
"""

from collections.abc import Callable, Iterator, Sequence
from decimal import Decimal, localcontext
from fractions import Fraction
from functools import lru_cache
from statistics import NormalDist
from typing import Literal, NamedTuple, TypeAlias

from attrs import evolve
from toolz import unique

from purity.spec import peers
from purity.spec.grow import Bud, label_at
from purity.spec.numbers import Rational, Real, decimals, exceeds, reaches, to_decimal
from purity.spec.prune.accounts import Account, Rule, errors
from purity.spec.recipe import Recipe
from purity.spec.rows import Rows
from purity.spec.tally import weight_of
from purity.spec.tree import Fork, Leaf, Node, Recursion, Tree, fold, recurse, unfold, with_nodes

ALLOWANCE = Fraction(1, 10)  # the simpler tree wins unless it is worse by more than this
DIGITS = 40
Action: TypeAlias = Literal["replace", "raise", "keep"]


@lru_cache(maxsize=64)
def _ln(level: float) -> Decimal:
    return decimals(DIGITS).ln(Decimal(level))


@lru_cache(maxsize=4096)
def added_errors(n: Rational, e: Rational, confidence: Rational) -> Rational:
    """X(n, e): what to add to e errors in weight n to reach their upper confidence limit.

    >>> [round(float(added_errors(6, e, Fraction(1, 4))), 3) for e in (0, 1)]
    [1.238, 1.304]
    """
    if n == 0 or confidence > Fraction(1, 2):
        return 0
    level = peers.float32(confidence)
    with localcontext(decimals(DIGITS)):
        size = to_decimal(n, DIGITS)
        if e < 1:
            flawless = Fraction(size * (1 - round((_ln(level) / size).exp(), DIGITS - 2)))
            return flawless + e * (added_errors(n, 1, confidence) - flawless) if e else flawless
        if e + Fraction(1, 2) >= n:
            return max(n - e, 0)
        z, h = Decimal(-NormalDist().inv_cdf(level)), to_decimal(e + Fraction(1, 2), DIGITS)
        spread = z * (h * (1 - h / size) + z * z / 4).sqrt()
        return Fraction(size * (h + z * z / 2 + spread) / (size + z * z)) - e


def estimated_errors(node: Node, recipe: Recipe) -> Rational:
    """e + X(n, e) for the node as a leaf.

    >>> round(float(estimated_errors(Leaf((5, 1), 0), purity.J48)), 3)
    2.304
    """
    wrong = errors(node)
    return wrong + added_errors(weight_of(node.tally), wrong, recipe.confidence)


def no_worse(simpler: Real, other: Real, recipe: Recipe) -> bool:
    """simpler ≤ other + 0.1.

    >>> no_worse(Fraction(11, 10), 1, purity.C45), no_worse(Fraction(12, 10), 1, purity.C45)
    (True, False)
    """
    return reaches(other + ALLOWANCE, simpler, recipe.tolerance)


def collapse_rule() -> Rule:
    """Undo a subtree that makes no fewer training errors than one leaf.

    >>> [collapse_rule().replaces(Leaf((9, 5), 0), Account(cost, 2)) for cost in (5, 4)]
    [True, False]
    """
    return Rule(
        "collapse",
        lambda node: Account(errors(node), 1),
        lambda node, below: not exceeds(errors(node), below.cost, peers.LENIENCE),
        bottom_up=False,
    )


def error_based_rule(recipe: Recipe) -> Rule:
    """Bottom-up, replace a subtree when one leaf's estimate is no worse. Nothing is raised.

    >>> [error_based_rule(purity.J48).replaces(Leaf((5, 1), 0), Account(c, 2)) for c in (3, 2)]
    [True, False]
    """
    return Rule(
        "error-based",
        lambda node: Account(estimated_errors(node, recipe), 1),
        lambda node, below: no_worse(estimated_errors(node, recipe), below.cost, recipe),
        bottom_up=True,
    )


class Subtree(NamedTuple):
    """A nested view of a tree, in which a branch can move up."""

    node: Node
    children: Sequence["Subtree"] = ()
    estimate: Rational = 0
    origin: int = 0  # the node's position before pruning


class Weighing(NamedTuple):
    """The three estimates at a fork, and what was done."""

    origin: int
    as_leaf: Rational
    as_subtree: Rational
    as_largest_branch: Rational
    action: Action
    largest: Subtree


# Picks one of the weighings that a tie for the largest branch allows.
Choice: TypeAlias = Callable[[Iterator[Weighing]], Weighing]


def _leaf(bud: Bud) -> Subtree:
    leaf = Leaf(bud.rows.tally, label_at(bud))
    return Subtree(
        leaf, (), estimated_errors(leaf, bud.rows.problem.recipe) if bud.rows.count else 0
    )


def _buds(fork: Fork, bud: Bud) -> list[Bud]:
    label = label_at(bud)
    return [Bud(rows, bud.depth + 1, label) for rows in bud.rows.partition(fork)]


def estimate_with(subtree: Subtree, bud: Bud) -> Rational:
    """The estimate of a subtree's leaves if these rows were sent through it."""

    def expand(at: tuple[Subtree, Bud]) -> tuple[Rational, list[tuple[Subtree, Bud]]]:
        (node, children, _, _), here = at
        if isinstance(node, Leaf):
            return _leaf(here).estimate, []
        below = zip(children, _buds(node, here), strict=True)
        return 0, [(child, reached) for child, reached in below if reached.rows.count]

    return sum(filter(None, unfold(expand, (subtree, bud))))


def largest_branches(buds: Sequence[Bud], margin: Rational) -> list[int]:
    """The branch of greatest weight: the last, on a tie. Then those that tie with it.

    >>> outlooks = _buds(purity.fit(weather).nodes[0], Bud(rows_of(weather, purity.J48)))
    >>> largest_branches(outlooks, 0)  # of 5, 4 and 5 rows
    [2, 0]
    """
    weights, largest = [weight_of(bud.rows.tally) for bud in buds], 0
    for branch, weight in enumerate(weights):
        if weight and reaches(weight, weights[largest], margin):
            largest = branch
    tied = (v for v, w in enumerate(weights) if w and reaches(w, weights[largest], margin))
    return list(unique([largest, *tied]))


def _weigh(origin: int, leaf: Rational, kept: Rational, largest: Subtree, bud: Bud) -> Weighing:
    recipe = bud.rows.problem.recipe
    raised = estimate_with(largest, bud) if largest.children else leaf
    if no_worse(leaf, kept, recipe) and no_worse(leaf, raised, recipe):
        return Weighing(origin, leaf, kept, raised, "replace", largest)
    action: Action = "raise" if no_worse(raised, kept, recipe) else "keep"
    return Weighing(origin, leaf, kept, raised, action, largest)


def _prune(
    subtree: Subtree, bud: Bud, choose: Choice, log: list[Weighing], rounded: list[bool]
) -> Recursion[Subtree]:
    node, leaf = subtree.node, _leaf(bud)
    rounded.append(bud.rows.rounded)
    if isinstance(node, Leaf) or not bud.rows.count:
        return leaf
    buds = _buds(node, bud)
    children: list[Subtree] = []
    for child, below in zip(subtree.children, buds, strict=True):
        children.append((yield _prune(child, below, choose, log, rounded)))
    kept = sum(child.estimate for child in children if child.estimate)
    tied = (children[branch] for branch in largest_branches(buds, bud.rows.margins.weight))
    weighing = choose(_weigh(subtree.origin, leaf.estimate, kept, each, bud) for each in tied)
    log.append(weighing)
    if weighing.action == "replace":
        return leaf
    if weighing.action == "raise":
        again: Subtree = yield _prune(weighing.largest, bud, choose, log, rounded)
        return again
    return Subtree(
        evolve(node, tally=leaf.node.tally, label=leaf.node.label), children, kept, subtree.origin
    )


def weigh_and_raise(tree: Tree, root: Rows, choose: Choice = next) -> tuple[Tree, list[Weighing]]:
    """Bottom-up, turn each fork into a leaf or its largest branch, or keep it; and say why.

    A raised branch gets all the fork's rows, and is pruned again.

    >>> _, log = weigh_and_raise(purity.fit(weather), rows_of(weather, purity.J48))
    >>> [(weighing.origin, weighing.action) for weighing in log]
    [(1, 'keep'), (5, 'keep'), (0, 'keep')]
    """
    log: list[Weighing] = []
    rounded = [tree.rounded]
    nested: list[Subtree] = fold(
        lambda at, children: Subtree(tree.nodes[at], children, 0, at), tree.nodes
    )
    pruned = recurse(_prune(nested[0], Bud(root), choose, log, rounded))
    nodes: Iterator[Node] = unfold(lambda subtree: (subtree.node, subtree.children), pruned)
    return evolve(with_nodes(tree, list(nodes)), rounded=any(rounded)), log


def prune_with_raising(tree: Tree, root: Rows) -> Tree:
    """Error-based pruning, given the rows that the tree was grown from."""
    return weigh_and_raise(tree, root)[0]
