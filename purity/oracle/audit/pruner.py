"""What pruning makes of a node, and of the subtrees that ties could have grown below a leaf.

Of a subtree, pruning sees only its accounts. So the search keeps the set of accounts that ties
can lead to, which is far smaller than the set of subtrees.
"""

from collections import Counter
from collections.abc import Hashable, Sequence
from typing import NamedTuple

from purity.oracle.audit.budget import Budget
from purity.oracle.audit.contest import ALL, Contest
from purity.oracle.audit.judge import Judge
from purity.oracle.audit.results import Accounts
from purity.oracle.audit.routings import forks_for
from purity.spec.grow import Bud, branch_out, label_at
from purity.spec.learn import needs_validation, tally_rules
from purity.spec.prune.accounts import Account, Decision, Rule, decision, stayed
from purity.spec.rows import Rows
from purity.spec.stopping import stop_before_search
from purity.spec.tree import Fork, Leaf, Node, Recursion


class Settled(NamedTuple):
    """What pruning does at a node, what its parent sees, and whether that took some rounding."""

    replaced: bool
    accounts: Accounts
    rounded: bool = False


def plus(a: Accounts, b: Accounts) -> Accounts:
    """The accounts of two sets of leaves together."""
    return tuple(map(Account.plus, a, b))


class Pruner:
    """The recipe's pruning rules that need only tallies. `replay` checks the others."""

    def __init__(self, judge: Judge, root: Rows, budget: Budget) -> None:
        self.judge, self.budget = judge, budget
        whole, recipe = Leaf(root.tally, label_at(Bud(root))), judge.recipe
        self.rules, self._rounded_rules = (
            [] if needs_validation(recipe) else tally_rules(recipe, whole, rounded)
            for rounded in (False, True)
        )
        self._searched: dict[Hashable, tuple[set[Settled], bool]] = {}

    def as_leaf(self, bud: Bud) -> Accounts:
        """The accounts of some rows as one leaf."""
        return tuple(rule.as_leaf(Leaf(bud.rows.tally, label_at(bud))) for rule in self.rules)

    def start(self, fork: Fork, buds: Sequence[Bud], unclaimed: Sequence[Bud] = ()) -> Accounts:
        """The accounts of the rows that stay at a fork, and of empty branches that were left out."""
        accounts = tuple(
            stayed(rule, fork, [bud.rows.tally for bud in buds]) for rule in self.rules
        )
        for bud in unclaimed:
            accounts = plus(accounts, self.as_leaf(bud))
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
        for rule, account in zip(
            self._rounded_rules if rounded else self.rules, below, strict=True
        ):
            found = (
                decision(rule, node, None) if replaced else self._decide(rule, node, account, nudge)
            )
            replaced |= found.replaced
            reported.append(found.reported)
        return Settled(replaced, tuple(reported), bool(nudge))

    def _decide(self, rule: Rule, node: Node, below: Account, nudge: int) -> Decision:
        # Floating point cannot tip a rule whose numbers are all whole.
        priced = rule.name == "cost-complexity" and self.judge.recipe.alpha > 0
        if not nudge or (isinstance(below.cost, int) and not priced):
            return decision(rule, node, below)
        moved = below._replace(
            cost=below.cost + rule.as_leaf(node).cost * (nudge * self.judge.tolerance)
        )
        gone = rule.replaces(node, moved)
        return Decision(below, gone, rule.as_leaf(node) if gone and rule.bottom_up else below)

    def grown(self, bud: Bud, thorough: bool) -> Recursion[set[Settled]]:
        """What pruning makes of the subtree that grows here: by default, or under every tie."""
        rows, budget, judge = bud.rows, self.budget, self.judge
        stopped = Settled(True, self.as_leaf(bud))
        if stop_before_search(rows, bud.depth):
            return {stopped}
        key = (rows.fingerprint(), judge.recipe.max_depth and bud.depth) if thorough else None
        if key in self._searched:
            found, cut_short = self._searched[key]
            budget.refusals += cut_short
            return found
        refusals = budget.refusals
        if thorough and not budget.spend():
            return set()
        contest = Contest(
            rows, judge.root_weight, *((judge.allowance(rows), ALL) if thorough else (0, 1))
        )
        found, seen = {stopped} if contest.can_stop() else set(), set()
        for bid in contest.winners():
            for fork in forks_for(bid.candidate.split, bud, budget):
                buds = branch_out(fork, bud)[1]
                if thorough:
                    partition = frozenset(Counter(b.rows.fingerprint() for b in buds).items())
                    if (partition, fork.label) in seen or not budget.spend(0.1):
                        continue
                    seen.add((partition, fork.label))
                found |= yield self._split(fork, rows, buds, thorough)
                if not thorough:
                    return found
        if thorough:
            budget.refusals += not contest.complete
            self._searched[key] = found, budget.refusals > refusals
        return found

    def _split(
        self, fork: Fork, rows: Rows, buds: Sequence[Bud], thorough: bool
    ) -> Recursion[set[Settled]]:
        sums = {self.start(fork, buds)}
        for bud in buds:
            ways = {way.accounts for way in (yield self.grown(bud, thorough))}
            affordable = not thorough or self.budget.spend(len(sums) * len(ways) / 100)
            sums = {plus(a, b) for a in sums for b in ways} if affordable else set()
        return {way for below in sums for way in self.outcomes(fork, below, rows, thorough)}
