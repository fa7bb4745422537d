"""Trees, and the three ways to walk one.

A tree holds its nodes in one flat tuple, in preorder. Equality, hashing and pickling
therefore work at any depth, and `unfold`, `fold` and `recurse` use no call stack.
"""

from collections.abc import Callable, Container, Generator, Iterator, Sequence
from functools import cached_property
from typing import Any, Literal, Protocol, TypeAlias, TypeVar, cast

from attrs import evolve, field, frozen

from purity.spec.data import Cell, Schema
from purity.spec.numbers import Rational
from purity.spec.recipe import Recipe
from purity.spec.tally import Tally


@frozen
class Threshold:
    """x ≤ cut against x > cut. If `strict`, the first branch is x < cut + tolerance."""

    attribute: int
    cut: Rational
    strict: bool = False
    tolerance: Rational = 0


@frozen
class Multiway:
    """One branch for each level."""

    attribute: int
    levels: int


@frozen
class OneLevel:
    """One level against the rest."""

    attribute: int
    level: int


@frozen
class Subset:
    """Some levels against others. A level in neither counts as missing."""

    attribute: int
    left: tuple[int, ...]
    right: tuple[int, ...]


@frozen
class Known:
    """Every known value in the first branch; the second is for the missing ones."""

    attribute: int


Test: TypeAlias = Threshold | Multiway | OneLevel | Subset | Known


def arity(test: Test) -> int:
    """The number of branches.

    >>> arity(Multiway(0, levels=3)), arity(Threshold(0, cut=5))
    (3, 2)
    """
    return test.levels if isinstance(test, Multiway) else 2


def branch_of(test: Test, cell: Cell) -> int | None:
    """The branch that a cell takes, or None if the test cannot tell.

    >>> branch_of(Threshold(0, cut=5), 5), branch_of(Multiway(0, levels=3), 3)
    (0, None)
    """
    if cell is None:
        return None
    match test:
        case Threshold(_, cut, strict, tolerance):
            return int(cell >= cut + tolerance if strict else cell > cut)
        case Multiway(_, levels):
            return int(cell) if cell < levels else None
        case OneLevel(_, level):
            return int(cell != level)
        case Subset(_, left, right):
            return 0 if cell in left else 1 if cell in right else None
        case Known():
            return 0


@frozen
class Surrogate:
    """A test that stands in for another, with its branches swapped if `reverse`."""

    test: Test
    reverse: bool
    agreement: Rational  # the weight that both tests send the same way


Route: TypeAlias = int | Literal["every branch", "stay"]


@frozen
class Leaf:
    """`label` is the position of a class in the schema or, in regression, the mean."""

    tally: Tally
    label: Rational

    @property
    def branches(self) -> int:
        """The number of children."""
        return 0


@frozen
class Fork:
    """A test. A row that neither it nor a surrogate can place takes the `fallback`."""

    tally: Tally
    label: Rational
    test: Test
    surrogates: tuple[Surrogate, ...] = ()
    fallback: Route = "every branch"

    @property
    def branches(self) -> int:
        """The number of children."""
        return arity(self.test)


Node: TypeAlias = Leaf | Fork


@frozen
class Tree:
    """A decision tree. `nodes[0]` is the root, and `children[i]` are the positions below i."""

    schema: Schema
    recipe: Recipe = field(repr=False)
    nodes: tuple[Node, ...] = field(repr=lambda nodes: f"<{len(nodes)} nodes>")
    rounded: bool = False  # whether any branch share was rounded
    pruned_leaves: int = 0

    @cached_property
    def children(self) -> tuple[tuple[int, ...], ...]:
        """For each node, the positions of its children in branch order."""
        return children_of(self.nodes)

    @property
    def leaves(self) -> int:
        """The number of leaves, empty ones included."""
        return sum(isinstance(node, Leaf) for node in self.nodes)

    @property
    def depth(self) -> int:
        """The number of tests on the longest path."""
        depths: list[int] = fold(lambda _, below: 1 + max(below, default=-1), self.nodes)
        return depths[0]


class Branching(Protocol):
    """A node of any tree that is held in preorder."""

    @property
    def branches(self) -> int: ...


Seed = TypeVar("Seed")
Result = TypeVar("Result")
Recursion: TypeAlias = Generator["Recursion[Any]", Any, Result]


def unfold(expand: Callable[[Seed], tuple[Result, Sequence[Seed]]], seed: Seed) -> Iterator[Result]:
    """Top-down, in preorder: `expand` turns a seed into a node and its children's seeds.

    >>> list(unfold(lambda n: (n, [n - 1, 0] if n else []), 2))
    [2, 1, 0, 0, 0]
    """
    pending = [seed]
    while pending:
        node, seeds = expand(pending.pop())
        yield node
        pending.extend(reversed(seeds))


def fold(
    combine: Callable[[int, list[Result]], Result], nodes: Sequence[Branching]
) -> list[Result]:
    """Bottom-up: each node's result, from its position and its children's results.

    >>> stump = [Fork((1, 1), 0, Threshold(0, 5)), Leaf((1, 0), 0), Leaf((0, 1), 1)]
    >>> fold(lambda _, sizes: 1 + sum(sizes), stump)
    [3, 1, 1]
    """
    waiting: list[Result] = []
    results: list[Result] = []
    for position in reversed(range(len(nodes))):
        result = combine(position, [waiting.pop() for _ in range(nodes[position].branches)])
        waiting.append(result)
        results.append(result)
    return results[::-1]


def recurse(call: Recursion[Result]) -> Result:
    """Run a recursive function that is written with `yield` before each call of itself.

    >>> def count(n):
    ...     return 1 + (yield count(n - 1)) if n else 0
    >>> recurse(count(5000))
    5000
    """
    calls, answer = [call], None
    while True:
        try:
            calls.append(calls[-1].send(answer))
            answer = None
        except StopIteration as finished:
            calls.pop()
            answer = result = finished.value
            if not calls:
                return cast("Result", result)


def children_of(nodes: Sequence[Branching]) -> tuple[tuple[int, ...], ...]:
    """For each node of a preorder sequence, the positions of its children.

    >>> children_of(purity.fit(weather).nodes)[0]
    (1, 4, 5)
    """
    links: list[tuple[int, tuple[int, ...]]] = fold(
        lambda position, below: (position, tuple(child for child, _ in below)), nodes
    )
    return tuple(children for _, children in links)


def with_nodes(tree: Tree, nodes: Sequence[Node]) -> Tree:
    """The tree with fewer nodes, and a count of the leaves that it lost."""
    smaller = evolve(tree, nodes=tuple(nodes))
    return evolve(smaller, pruned_leaves=tree.pruned_leaves + tree.leaves - smaller.leaves)


def cut_back(tree: Tree, positions: Container[int]) -> Tree:
    """The tree with the nodes at these positions made leaves.

    >>> cut_back(purity.fit(weather, purity.ID3), {0}).nodes
    (Leaf(tally=(5, 9), label=1),)
    """

    def expand(position: int) -> tuple[Node, Sequence[int]]:
        node = tree.nodes[position]
        if position in positions:
            return Leaf(node.tally, node.label), ()
        return node, tree.children[position]

    return with_nodes(tree, list(unfold(expand, 0)))
