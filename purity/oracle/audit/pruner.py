"""What pruning makes of a node, and of the subtrees that ties could have grown below a leaf.

Of a subtree, pruning sees only its accounts. So the search keeps the set of accounts that ties
can lead to, which is far smaller than the set of subtrees.
"""

from collections import Counter
from collections.abc import Hashable, Iterator, Sequence
from itertools import islice
from operator import add

from attrs import evolve, frozen

from purity.oracle.audit.budget import Budget, Untried, settled
from purity.oracle.audit.judge import Judge
from purity.oracle.audit.results import Accounts
from purity.oracle.audit.routings import forks_for
from purity.oracle.audit.rows import fingerprint
from purity.spec.choose import Contest, contest_at
from purity.spec.grow import branch_out, label_at
from purity.spec.parts.choosing import Competitor
from purity.spec.parts.custom import CustomStop
from purity.spec.parts.stops import MaxDepth, stop_at
from purity.spec.prune.accounts import Account, ByRule, Decision, Rule, decision, stayed
from purity.spec.prune.cost_complexity import CostComplexity
from purity.spec.rows import Rows, Site
from purity.spec.tree import Fork, Leaf, Node
from purity.spec.walks import Recursion


@frozen
class Settled:
    """What pruning does at a node, what its parent sees, and whether that took some rounding."""

    replaced: bool
    accounts: Accounts
    rounded: bool = False


def added(a: Accounts, b: Accounts) -> Accounts:
    """The accounts of two sets of leaves together."""
    return tuple(map(add, a, b))


class Prunings:
    """The learner's pruning, if all of it needs only tallies. `replay` checks any other."""

    def __init__(self, judge: Judge, root: Rows, budget: Budget) -> None:
        self.judge, self.budget = judge, budget
        whole, pruners = Leaf(root.tally, label_at(Site(root))), judge.learner.prune
        by_rule = [pruner for pruner in pruners if isinstance(pruner, ByRule)]
        self.complete = len(by_rule) == len(pruners)
        self._methods = by_rule if self.complete else []
        self.rules, self._rounded_rules = (
            [m.rule(whole, rounded) for m in self._methods] for rounded in (False, True)
        )
        self._sees_depth = any(
            isinstance(stop, MaxDepth | CustomStop) for stop in judge.learner.stops
        )
        self._searched: dict[Hashable, set[Settled | Untried]] = {}

    def as_leaf(self, site: Site) -> Accounts:
        """The accounts of some rows as one leaf."""
        return tuple(rule.as_leaf(Leaf(site.rows.tally, label_at(site))) for rule in self.rules)

    def start(self, fork: Fork, sites: Sequence[Site], unclaimed: Sequence[Site] = ()) -> Accounts:
        """The accounts of the rows that stay at a fork, and of empty branches that were left out."""
        accounts = tuple(
            stayed(rule, fork, [site.rows.tally for site in sites]) for rule in self.rules
        )
        for site in unclaimed:
            accounts = added(accounts, self.as_leaf(site))
        return accounts

    def outcomes(self, fork: Fork, below: Accounts, rows: Rows, lenient: bool) -> list[Settled]:
        """What pruning does and, if `lenient`, what else rounding could make it do."""
        exact = self._settle(fork, below, rows.rounded, 0)
        nudges = (-1, 1) if lenient and self.judge.tolerance else ()
        nudged = (self._settle(fork, below, rows.rounded, nudge) for nudge in nudges)
        return [exact, *(other for other in nudged if other.replaced != exact.replaced)]

    def _settle(self, node: Node, below: Accounts, rounded: bool, nudge: int) -> Settled:
        """Apply the rules in turn. To a later one, what an earlier one replaced is a leaf."""
        replaced, reported = False, []
        rules = self._rounded_rules if rounded else self.rules
        for method, rule, account in zip(self._methods, rules, below, strict=True):
            # Floating point cannot tip a rule whose numbers are all whole.
            whole = isinstance(account.cost, int) and not (
                isinstance(method, CostComplexity) and method.alpha
            )
            found = (
                decision(rule, node, None)
                if replaced
                else self._decide(rule, node, account, 0 if whole else nudge)
            )
            replaced |= found.replaced
            reported.append(found.reported)
        return Settled(replaced, tuple(reported), bool(nudge))

    def _decide(self, rule: Rule, node: Node, below: Account, nudge: int) -> Decision:
        if not nudge:
            return decision(rule, node, below)
        moved = evolve(
            below, cost=below.cost + rule.as_leaf(node).cost * (nudge * self.judge.tolerance)
        )
        gone = rule.replaces(node, moved)
        return Decision(below, gone, rule.as_leaf(node) if gone and rule.bottom_up else below)

    def grown(self, site: Site, thorough: bool) -> Recursion[set[Settled | Untried]]:
        """What pruning makes of the subtree that grows here: by default, or under every tie."""
        rows, stopped = site.rows, Settled(True, self.as_leaf(site))
        if stop_at(site):
            return {stopped}
        key = (fingerprint(rows), self._sees_depth and site.depth) if thorough else None
        if key in self._searched:
            return self._searched[key]
        if thorough and not self.budget.spend():
            return {Untried.PAST_THE_BOUND}
        contest = (
            contest_at(site, self.judge.allowance(rows)) if thorough else contest_at(site, ties=1)
        )
        found, seen = set[Settled | Untried](), set[Hashable]()
        for node in islice(self._nodes(contest), None if thorough else 1):
            if not isinstance(node, Fork):
                found.add(node or stopped)
                continue
            sites = branch_out(node, site)[1]
            if thorough:
                effect = (
                    frozenset(Counter(fingerprint(below.rows) for below in sites).items()),
                    node.label,
                )
                if effect in seen:
                    continue
                seen.add(effect)
                if not self.budget.spend(0.1):
                    found.add(Untried.PAST_THE_BOUND)
                    break
            found |= yield self._split(node, rows, sites, thorough)
        if thorough:
            self._searched[key] = found
        return found

    def _nodes(self, contest: Contest) -> Iterator[Fork | Untried | None]:
        """Each fork that may grow, and None if a leaf may."""
        for outcome in settled(contest.outcomes()):
            if isinstance(outcome, Competitor):
                yield from forks_for(outcome.candidate.split, contest.site, self.budget)
            else:
                yield outcome if isinstance(outcome, Untried) else None

    def _split(
        self, fork: Fork, rows: Rows, sites: Sequence[Site], thorough: bool
    ) -> Recursion[set[Settled | Untried]]:
        sums, left_out = {self.start(fork, sites)}, set[Untried]()
        for site in sites:
            below: set[Settled | Untried] = yield self.grown(site, thorough)
            left_out |= {way for way in below if isinstance(way, Untried)}
            ways = {way.accounts for way in below if isinstance(way, Settled)}
            if thorough and not self.budget.spend(len(sums) * len(ways) / 100):
                return {Untried.PAST_THE_BOUND}
            sums = {added(a, b) for a in sums for b in ways}
        return {
            *left_out,
            *(way for total in sums for way in self.outcomes(fork, total, rows, thorough)),
        }
