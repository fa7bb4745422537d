"""The three ways to walk a tree that is held flat, in preorder. None uses the call stack."""

from collections.abc import Callable, Generator, Iterator, Sequence
from typing import Any, Protocol, TypeAlias, TypeVar, cast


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


class Flat(Protocol):
    """A tree that holds its nodes in preorder."""

    @property
    def nodes(self) -> Sequence[Branching]: ...


def fold(
    combine: Callable[[int, list[Result]], Result], tree: Flat | Sequence[Branching]
) -> list[Result]:
    """Bottom-up: each node's result, from its position and its children's. The root's is first.

    >>> fold(lambda _, sizes: 1 + sum(sizes), purity.fit(weather))
    [8, 3, 1, 1, 1, 3, 1, 1]
    """
    nodes = tree if isinstance(tree, Sequence) else tree.nodes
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


def depth_of(nodes: Sequence[Branching]) -> int:
    """The number of tests on the longest path.

    >>> depth_of(purity.fit(weather).nodes)
    2
    """
    depths: list[int] = fold(lambda _, below: 1 + max(below, default=-1), nodes)
    return depths[0]
