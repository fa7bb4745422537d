"""Every tree that some way of breaking ties grows, one at a time."""

from collections.abc import Callable, Hashable, Iterator, Sequence
from typing import TypeAlias

from toolz import concat

from purity.oracle.audit.budget import Budget, Untried, sifted
from purity.oracle.audit.latitude import Latitude
from purity.oracle.audit.odometer import Choices, every_way
from purity.oracle.audit.routings import forks_for
from purity.oracle.audit.rows import fingerprint
from purity.spec.grow import branch_out, label_at
from purity.spec.numbers import Rational
from purity.spec.prune.accounts import ByRule
from purity.spec.rows import Rows, Site
from purity.spec.splits import Split
from purity.spec.tree import Leaf, Node, OneLevel, Tree
from purity.spec.walks import unfold

Option: TypeAlias = tuple[Node, Sequence[Site]]
# Orders or narrows a node's options, and gives each of their children a hint in turn.
Guide: TypeAlias = Callable[
    [object, Site, Sequence[Option]], Sequence[tuple[Option, Sequence[object]]]
]


def unguided(
    _: object, __: Site, options: Sequence[Option]
) -> list[tuple[Option, Sequence[object]]]:
    """All the options, as they come."""
    return [(option, [None] * len(option[1])) for option in options]


def _wordings(split: Split, rows: Rows) -> Iterator[Split]:
    """The split and, where only two levels are present, the same one as a test of the other level.

    They differ on a third level, which a raised or a held-out row can have.
    """
    yield split
    test, pruners = split.test, rows.problem.learner.prune
    if isinstance(test, OneLevel) and not all(isinstance(p, ByRule) for p in pruners):
        others = {*rows.values(test.attribute)} - {test.level}
        if len(others) == 1 and len(rows.problem.schema.attributes[test.attribute].levels) > 2:
            side = None if split.missing_side is None else 1 - split.missing_side
            other = OneLevel(test.attribute, int(others.pop()))
            yield Split(other, split.branches[::-1], split.missing, side)


class Growths:
    """The options at each node, worked out once, and the trees that they make."""

    def __init__(self, root: Rows, budget: Budget, tolerance: Rational = 0) -> None:
        self.root, self.budget, self.latitude = (
            root,
            budget,
            Latitude(root.problem.learner, tolerance),
        )
        self.start = Site(root)
        self._options: dict[Hashable, list[Option | Untried]] = {}
        self._by_site: dict[Site, list[Option | Untried]] = {}  # which spares a fingerprint

    def options(self, site: Site) -> list[Option | Untried]:
        """Each node that can grow here, the default first."""
        if site not in self._by_site:
            key = None if self.latitude.surely_stops(site) else (fingerprint(site.rows), site.depth)
            if key is not None and key not in self._options:
                self.budget.spend()
                self._options[key] = list(self._search(site))
            self._by_site[site] = self._options.get(
                key, [(Leaf(site.rows.tally, label_at(site)), ())]
            )
        return self._by_site[site]

    def _search(self, site: Site) -> Iterator[Option | Untried]:
        for split in self.latitude.outcomes(site):
            if isinstance(split, Split):
                for fork, _ in concat(
                    forks_for(s, site, self.budget, self.latitude.tolerance, ranked=True)
                    for s in _wordings(split, site.rows)
                ):
                    yield fork if isinstance(fork, Untried) else branch_out(fork, site)
            else:
                yield split or (Leaf(site.rows.tally, label_at(site)), ())

    def trees(self, guide: Guide = unguided, hint: object = None) -> Iterator[Tree | Untried]:
        """The unpruned trees, the default first."""
        return every_way(lambda choices: self._grow(choices, guide, hint), self.budget)

    def _grow(self, choices: Choices, guide: Guide, hint: object) -> Tree:
        rounded = []

        def expand(at: tuple[Site, object]) -> tuple[Node, list[tuple[Site, object]]]:
            site, given = at
            options, untried = sifted(self.options(site))
            guided: list[tuple[Option, Sequence[object]] | Untried] = [*guide(given, site, options)]
            (node, sites), hints = choices.choose(guided + ([untried] if untried else []))
            rounded.append(site.rows.rounded)
            return node, list(zip(sites, hints, strict=True))

        nodes = tuple(unfold(expand, (self.start, hint)))
        return Tree(self.root.problem.schema, self.root.problem.learner.base, nodes, any(rounded))
