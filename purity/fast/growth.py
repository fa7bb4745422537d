"""Growing trees in the order that lets small nodes be searched together.

A node's split depends only on its own rows, so the order of growth does not change the tree.
Each node is still decided and split by `spec.grow`.
"""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from itertools import count
from typing import NamedTuple, cast

from purity.fast.batch import MAX_ROWS
from purity.fast.rows import FastRows, search_ahead, search_surrogates_ahead
from purity.spec.choose import Outcome
from purity.spec.grow import Draw, Step, carried_out, first_split, tree_of
from purity.spec.parts.choosing import Competitor
from purity.spec.parts.missing import Surrogates
from purity.spec.parts.stops import stop_at
from purity.spec.rows import Rows, Site
from purity.spec.tree import Node, Tree
from purity.spec.walks import unfold

MAX_NODES = 128  # in one batch; more would save little, and hold more rows in memory
SMALLEST_CLASS = 31  # rows; all nodes up to this size are alike
BITS_PER_ROW = 64  # a row with a long weight counts as several, to limit the memory of a batch


class _Task(NamedTuple):
    """A node that is waiting to be searched, and the sets of attributes to try there."""

    growth: "Growth"
    site: Site
    place: int
    attribute_sets: Sequence[Sequence[int]]


class Growth:
    """One tree as it grows. `visit` sees each step when it is made, and gives the node to keep."""

    def __init__(self, root: Rows, visit: Callable[[Step], Node], draw: Draw | None) -> None:
        self.problem = root.problem
        self.visit = visit
        self.draw = draw
        # A node's place is its number in the order of creation, so siblings are consecutive.
        self.pending = [(Site(root), 0)]
        self.nodes: dict[int, Node] = {}
        self.first_child: list[int] = [0]
        self.rounded = False

    def tasks(self) -> Iterator[_Task]:
        """The nodes that can be searched now. Random draws must be made one at a time, in preorder."""
        while self.pending:
            site, place = self.pending.pop()
            if reason := stop_at(site):
                self.record(site, place, reason)
            elif self.draw:
                yield _Task(self, site, place, [*self.draw()])
                return
            else:
                yield _Task(self, site, place, [self.problem.attributes])

    def record(self, site: Site, place: int, outcome: Outcome) -> None:
        """Make the node that was decided on."""
        step, below = carried_out(site, outcome)
        self.nodes[place] = self.visit(step)
        self.rounded |= site.rows.rounded
        if below:
            self.first_child[place] = first = len(self.first_child)
            self.first_child += [0] * len(below)
            self.pending += reversed([*zip(below, count(first))])

    def tree(self) -> Tree:
        """The tree, once it is grown."""

        def expand(place: int) -> tuple[Node, range]:
            node, first = self.nodes[place], self.first_child[place]
            return node, range(first, first + node.branches)

        return tree_of(self.problem, unfold(expand, 0), self.rounded)


class _Queue:
    """The waiting nodes, by the power of 2 that bounds their size in rows."""

    def __init__(self) -> None:
        self.classes: defaultdict[int, list[_Task]] = defaultdict(list)

    def add(self, task: _Task) -> None:
        sample = cast("FastRows", task.site.rows).sample
        size = len(sample.rows) * (1 + sample.denominator.bit_length() // BITS_PER_ROW)
        self.classes[max(size, SMALLEST_CLASS).bit_length()].append(task)

    def take(self) -> list[_Task]:
        """The smallest nodes that fill a batch; or else the largest, so that small ones gather."""

        def capacity(bits: int) -> int:
            return max(1, min(MAX_NODES, MAX_ROWS >> bits))

        full = (bits for bits, tasks in self.classes.items() if len(tasks) >= capacity(bits))
        bits = min(full, default=max(self.classes))
        tasks = self.classes.pop(bits)
        if len(tasks) > capacity(bits):
            self.classes[bits] = tasks[: -capacity(bits)]
        return tasks[-capacity(bits) :]


def _carry_out(tasks: Sequence[_Task]) -> None:
    nodes = [cast("FastRows", task.site.rows) for task in tasks]
    search_ahead(nodes, [task.attribute_sets[0] if task.attribute_sets else () for task in tasks])
    outcomes = [first_split(task.site, task.attribute_sets) for task in tasks]
    # Python runs a short loop for each step faster than it runs all the steps for each node.
    chosen = [
        (rows, outcome.candidate.split)
        for rows, outcome in zip(nodes, outcomes, strict=True)
        if isinstance(outcome, Competitor)
    ]
    routing = nodes[0].problem.learner.missing
    if isinstance(routing, Surrogates) and routing.limit:
        search_surrogates_ahead(chosen)
    for task, outcome in zip(tasks, outcomes, strict=True):
        task.growth.record(task.site, task.place, outcome)


def grow_together(growths: Sequence[Growth]) -> list[Tree]:
    """Grow one tree, or some trees of one forest."""
    queue, advanced = _Queue(), growths
    while True:
        for growth in advanced:
            for task in growth.tasks():
                queue.add(task)
        if not queue.classes:
            return [growth.tree() for growth in growths]
        tasks = queue.take()
        _carry_out(tasks)
        advanced = [*dict.fromkeys(task.growth for task in tasks)]
