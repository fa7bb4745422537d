"""Every subtree that ties can leave after pruning with subtree raising, found bottom-up.

Most hidden ties lie in subtrees that pruning removes, and those all end as the same leaf. So the
outcomes at a node are few, where the whole trees are countless. The claimed tree narrows the
search further, wherever no raising could have brought its tests up from below.
"""

from collections.abc import Iterator, Mapping, Sequence
from functools import reduce
from itertools import product
from typing import TypeAlias, cast

from attrs import evolve, field, frozen
from toolz import concat, unique

from purity.oracle.audit.budget import Budget, Untried, sifted
from purity.oracle.audit.claimed import ClaimedNode
from purity.oracle.audit.comparing import children_under, first_fault
from purity.oracle.audit.growths import Growths
from purity.oracle.audit.judge import Judge
from purity.oracle.audit.latitude import Latitude
from purity.oracle.audit.odometer import Choices, every_way
from purity.oracle.audit.pruner import Prunings, added
from purity.oracle.audit.results import Accounts
from purity.spec.prune.raising import Pick, Raising, Subtree, Weighing
from purity.spec.rows import Site
from purity.spec.tally import weight_of
from purity.spec.ties import all_best
from purity.spec.tree import Fork, Node, Test
from purity.spec.walks import Recursion, recurse

_KEPT = -1  # as an origin, it marks a fork that stayed where it grew


@frozen
class Remains:
    """A pruned subtree, with its accounts under the rules that came before raising."""

    accounts: Accounts
    shape: tuple[Test | None, ...]
    subtree: Subtree = field(eq=False)


Found: TypeAlias = list[Remains | Untried]


def picking(raising: Raising, latitude: Latitude, choices: Choices) -> Pick:
    """Lets the choices settle a tie for the largest branch, and what rounding could tip."""

    def ways(w: Weighing) -> Iterator[Weighing]:
        estimates = product(
            *(latitude.nudged(cost, w.as_leaf) for cost in (w.as_subtree, w.as_largest_branch))
        )
        actions = unique(raising.action(w.as_leaf, kept, raised) for kept, raised in estimates)
        return (evolve(w, action=action) for action in actions)

    def effect(w: Weighing) -> object:
        return w.largest if w.action == "raise" else w.action

    def pick(tied: Iterator[Weighing]) -> Weighing:
        distinct: Iterator[Weighing] = unique(concat(map(ways, tied)), key=effect)
        return choices.choose(distinct)

    return pick


class Raisings:
    """For a learner whose last pruning raises subtrees, and whose rows are shared out or complete."""

    def __init__(self, judge: Judge, growths: Growths, budget: Budget) -> None:
        *earlier, raising = judge.learner.prune
        self.judge, self.claims, self.growths, self.budget = judge, judge.claims, growths, budget
        self.raising, self.earlier = (
            cast("Raising", raising),
            Prunings(judge, growths.root, budget, earlier),
        )
        self._every: dict[Site, Found] = {}

    def matching(self, claimed: ClaimedNode, site: Site) -> Recursion[Found]:
        """The outcomes here that are the claimed subtree, given that nothing above was raised."""
        claim, (options, untried) = (
            self.claims.nodes[claimed.position],
            sifted(self.growths.options(site)),
        )
        found: Found = [untried] if untried else []
        for node, sites in options:
            if not claim.tests or (yield self._may_come_up(claimed, sites)):
                ways: Found = yield self._of_option(node, site, sites, None)
                found += [
                    w
                    for w in ways
                    if isinstance(w, Untried)
                    or not first_fault(self.judge, claimed, w.subtree.nodes())
                ]
            elif isinstance(node, Fork) and (below := children_under(claimed, self.claims, node)):
                ways = yield self._of_option(
                    node, site, sites, {v: child for child, v in below if v is not None}
                )
                found += [
                    w
                    for w in ways
                    if isinstance(w, Untried) or (w.subtree.children and w.subtree.origin == _KEPT)
                ]
        return list(unique(found))

    def every(self, site: Site) -> Recursion[Found]:
        """All the outcomes here."""
        if site not in self._every:
            if self.budget.left < 0:
                return [Untried.PAST_THE_BOUND]
            options, untried = sifted(self.growths.options(site))
            found: Found = [untried] if untried else []
            for node, sites in options:
                found += yield self._of_option(node, site, sites, None)
            self._every[site] = list(unique(found))
        return self._every[site]

    def _of_option(
        self,
        node: Node,
        site: Site,
        sites: Sequence[Site],
        wanted: Mapping[int, ClaimedNode] | None,
    ) -> Recursion[Found]:
        if not isinstance(node, Fork):
            return [Remains(self.earlier.as_leaf(site), (None,), self.raising.leaf(site, node))]
        found: Found = []
        branches: list[list[Remains]] = []
        for v, below in enumerate(sites):
            ways: Found = (
                yield self.matching(wanted[v], below)
                if wanted and v in wanted
                else self.every(below)
            )
            outcomes, untried = sifted(ways)
            found += [untried] if untried else []
            if not outcomes:
                return found
            branches.append(outcomes)
        for children in product(*branches):
            if not self.budget.spend():
                return [*found, Untried.PAST_THE_BOUND]
            found += self._pruned(node, site, sites, children)
        return found

    def _pruned(
        self, fork: Fork, site: Site, sites: Sequence[Site], children: Sequence[Remains]
    ) -> Iterator[Remains | Untried]:
        total = reduce(
            added, (child.accounts for child in children), self.earlier.start(fork, sites)
        )
        own = Subtree(fork, [evolve(child.subtree, origin=0) for child in children], origin=_KEPT)
        weights = [weight_of(below.rows.tally) for below in sites]

        def run(choices: Choices) -> Subtree:
            pick = picking(self.raising, self.judge.latitude, choices)
            return recurse(self.raising.step(own, site, weights, pick)).subtree

        for way in self.earlier.outcomes(fork, total, site.rows, lenient=True):
            for subtree in (
                [self.raising.leaf(site, fork)] if way.replaced else every_way(run, self.budget)
            ):
                if isinstance(subtree, Untried):
                    yield subtree
                else:
                    shape = tuple(n.test if isinstance(n, Fork) else None for n in subtree.nodes())
                    yield Remains(way.accounts, shape, subtree)

    def _may_come_up(self, claimed: ClaimedNode, sites: Sequence[Site]) -> Recursion[bool]:
        """Whether the claimed tests may have been grown in a largest branch."""
        margin = claimed.rows.margins.weight
        for site in (
            all_best(sites, lambda site: weight_of(site.rows.tally), margin) if sites else ()
        ):
            if (yield self._grown_below(claimed, site)):
                return True
        return False

    def _grown_below(self, claimed: ClaimedNode, site: Site) -> Recursion[bool]:
        """Whether the claimed tests may have been grown at or below the site, in their order."""
        if not self.claims.nodes[claimed.position].tests:
            return True
        options, untried = sifted(self.growths.options(site))
        if untried or not self.budget.spend(0.02 * len(options)):
            return True
        for node, sites in options:
            if isinstance(node, Fork) and (below := children_under(claimed, self.claims, node)):
                for child, v in below:
                    if not (yield self._grown_below(child, child.site if v is None else sites[v])):
                        break
                else:
                    return True
            for branch in sites:
                if (yield self._grown_below(claimed, branch)):
                    return True
        return False
