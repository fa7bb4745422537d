"""Every tree that some way of breaking ties grows, one at a time."""

from collections.abc import Callable, Hashable, Iterator, Sequence
from typing import TypeAlias

from purity.oracle.audit.budget import Budget
from purity.oracle.audit.contest import Contest
from purity.oracle.audit.odometer import Dials, every_way
from purity.oracle.audit.routings import forks_for
from purity.spec.grow import Bud, branch_out, label_at
from purity.spec.learn import needs_validation, raises_subtrees
from purity.spec.numbers import Rational
from purity.spec.rows import Rows
from purity.spec.splits import Split
from purity.spec.stopping import stop_before_search
from purity.spec.tally import weight_of
from purity.spec.tree import Fork, Leaf, Node, OneLevel, Tree, unfold

Option: TypeAlias = tuple[Node, Sequence[Bud]]
# Orders or narrows a node's options, and gives each of their children a hint in turn.
Guide: TypeAlias = Callable[
    [object, Bud, Sequence[Option]], Sequence[tuple[Option, Sequence[object]]]
]


def unguided(
    _: object, __: Bud, options: Sequence[Option]
) -> list[tuple[Option, Sequence[object]]]:
    """All the options, as they come."""
    return [(option, [None] * len(option[1])) for option in options]


def _wordings(split: Split, rows: Rows) -> Iterator[Split]:
    """The split and, where only two levels are present, the same one as a test of the other level.

    They differ on a third level, which a raised or a held-out row can have.
    """
    yield split
    test, recipe = split.test, rows.problem.recipe
    if isinstance(test, OneLevel) and (raises_subtrees(recipe) or needs_validation(recipe)):
        others = {*rows.values(test.attribute)} - {test.level}
        if len(others) == 1 and len(rows.problem.schema.attributes[test.attribute].levels) > 2:
            side = None if split.missing_side is None else 1 - split.missing_side
            other = OneLevel(test.attribute, int(others.pop()))
            yield Split(other, split.branches[::-1], split.missing, side)


class Growths:
    """The options at each node, worked out once, and the trees that they make."""

    def __init__(
        self, root: Rows, budget: Budget, allowance: Callable[[Rows], Rational] = lambda _: 0
    ) -> None:
        self.root, self.budget, self.allowance = root, budget, allowance
        self._options: dict[Hashable, list[Option]] = {}

    def options(self, bud: Bud) -> list[Option]:
        """Each node that can grow here, the default first."""
        rows, leaf = bud.rows, Leaf(bud.rows.tally, label_at(bud))
        if stop_before_search(rows, bud.depth):
            return [(leaf, ())]
        key = rows.fingerprint(), bud.depth
        if key not in self._options:
            self.budget.spend()
            contest = Contest(rows, weight_of(self.root.tally), self.allowance(rows))
            forks: Iterator[Fork] = (
                fork
                for bid in contest.winners()
                for split in _wordings(bid.candidate.split, rows)
                for fork in forks_for(split, bud, self.budget, ranked=True)
            )
            self._options[key] = [
                *(branch_out(fork, bud) for fork in forks),
                *([(leaf, ())] if contest.can_stop() else []),
            ]
            self.budget.refusals += not contest.complete
        return self._options[key] or [(leaf, ())]

    def trees(self, guide: Guide = unguided, hint: object = None) -> Iterator[Tree]:
        """The unpruned trees, the default first."""
        return every_way(lambda dials: self._grow(dials, guide, hint), self.budget)

    def _grow(self, dials: Dials, guide: Guide, hint: object) -> Tree:
        rounded = []

        def expand(at: tuple[Bud, object]) -> tuple[Node, list[tuple[Bud, object]]]:
            bud, given = at
            (node, buds), hints = dials.choose(guide(given, bud, self.options(bud)))
            rounded.append(bud.rows.rounded)
            return node, list(zip(buds, hints, strict=True))

        nodes = tuple(unfold(expand, (Bud(self.root), hint)))
        return Tree(self.root.problem.schema, self.root.problem.recipe, nodes, any(rounded))
