"""The walk: send the data down the audited tree, and check each node by the rows that reach it.

Some ties cannot be read off a tree: among surrogates, in the label of an internal node, and in the
subtrees that pruning removed. The walk breaks them as `fit` does first, and goes back for the other
ways only where that fails. Such a second try is a *retry*, and only retries spend the budget.

Pruning by class counts is judged from the bottom up. Each subtree that conforms hands its parent
its *accounts*, which are its cost and its number of leaves under each pruning rule. Any other kind
of pruning is left to replay, and the walk then judges only the splits and what the nodes state.
"""

from collections.abc import Iterable, Iterator, Sequence
from enum import Enum, auto

from attrs import evolve, frozen

from purity.api.engine import Progress
from purity.oracle.audit.allowed.pruning import Accounts, CountRules, PruningOutcome, added
from purity.oracle.audit.allowed.splits import surely_stops
from purity.oracle.audit.budget import NODE, Incomplete, sifted
from purity.oracle.audit.check.figures import check_statements
from purity.oracle.audit.check.matching import Match
from purity.oracle.audit.check.nodes import Checked, Context, ReachedNode
from purity.oracle.audit.check.pruning import (
    decided_by_rounding,
    should_be_kept,
    should_be_replaced,
)
from purity.oracle.audit.check.routing import check_routing
from purity.oracle.audit.check.split import check_split
from purity.oracle.audit.check.stop import check_stop
from purity.oracle.audit.search.fold import Found, totals
from purity.oracle.audit.search.pruning import PruningSearch
from purity.oracle.audit.search.results import Result, Trail, failure, undecided_if
from purity.spec.grow import branch_out
from purity.spec.numbers import Rational
from purity.spec.rows import Site
from purity.spec.tree import Fork
from purity.spec.walks import Recursion


class Goal(Enum):
    """How much is wanted of a subtree."""

    VERDICT = auto()  # stop at the first fault, or at the first way in which it conforms
    REPORT = auto()  # go on past a fault, to judge every node
    ALL_ACCOUNTS = auto()  # find every account that it can have, since its parent needs another


@frozen
class Attempt:
    """One way to take an internal node: a match of its test, and a routing of its missing values."""

    match: Match
    fork: Fork
    checked: Checked


class Walk:
    """One walk of one tree. It judges pruning only if class counts are all that pruning needs."""

    def __init__(self, context: Context, progress: Progress | None = None) -> None:
        self.context = context
        self.allowed = context.allowed
        self.budget = context.allowed.budget
        self.progress = progress
        self.replay_follows = not context.walk_judges_pruning
        methods = () if self.replay_follows else context.learner.prune
        self.judges_pruning = bool(methods)
        self.rules = CountRules(self.allowed, methods)
        self.pruning = PruningSearch(self.allowed, self.rules)

    def subtree(self, node: ReachedNode, goal: Goal, retry: bool = False) -> Recursion[Result]:
        """Judge a node and all below it."""
        if retry and not self.budget.spend(NODE):
            return Result({}, fault_position=node.position, incomplete=Incomplete.BUDGET)
        if self.progress and not retry:
            self.progress(node.position / len(node.tree.nodes))
        stated = check_statements(self.context, node)
        if stated.is_fault and goal is not Goal.REPORT:
            return failure(stated)
        result: Result = yield (
            self._internal(node, stated, goal, retry)
            if node.parsed.tests
            else self._leaf(node, stated, goal)
        )
        return result

    # A leaf is right if growth stops there, or if pruning removes the subtree that grows there.

    def _leaf(self, node: ReachedNode, stated: Checked, goal: Goal) -> Recursion[Result]:
        stop = check_stop(self.context, node)
        # Pruning may excuse a leaf at which growth goes on. If replay will ask that, or if the
        # leaf's label or figures are at fault anyway, the missing stop is not held against it.
        incomplete = None
        if self.replay_follows or (self.judges_pruning and stated.is_fault):
            if stop.is_fault:
                stop = Checked(node.position)
        elif self.judges_pruning:
            found: Found[PruningOutcome] = yield self._pruned_to_leaf(node, stop, goal)
            outcomes, incomplete = sifted(found)
            if outcomes:
                ways = _ways(node, stated, [(outcome, ()) for outcome in outcomes])
                return Result(ways, incomplete=incomplete)
            if stop.finding and stop.is_fault:
                fault = evolve(stop, finding=should_be_kept(stop.finding))
                return undecided_if(incomplete, failure(fault))
        checked = stated.joined(stop)
        if checked.is_fault:
            return failure(checked)
        accounts = (self.rules.as_leaf(node.site, label) for label in self._labels(node))
        return Result(dict.fromkeys(accounts, Trail(checked)), incomplete=incomplete)

    def _pruned_to_leaf(
        self, node: ReachedNode, stop: Checked, goal: Goal
    ) -> Recursion[Found[PruningOutcome]]:
        """The ways in which growing on and then pruning gives this leaf, as far as they are needed."""
        if goal is Goal.ALL_ACCOUNTS:
            if surely_stops(node.site, self.allowed.tolerance):
                return []  # nothing can grow here, so there is nothing to prune
        elif not stop.finding or stop.finding.verdict == "tie":
            return []  # growth may stop here, and one explanation is enough
        else:
            fitted: PruningOutcome = yield self.pruning.as_fitted(node.site)
            if self._is_this_leaf(node, fitted):
                return [fitted]
            if not stop.is_fault:
                return []  # growth may stop here by rounding, which is not worth a search
        found: Found[PruningOutcome] = yield self.pruning.outcomes(node.site)
        return [o for o in found if isinstance(o, Incomplete) or self._is_this_leaf(node, o)]

    def _is_this_leaf(self, node: ReachedNode, outcome: PruningOutcome) -> bool:
        reads_labels = self.allowed.profile.reads_labels
        return outcome.is_leaf and (not reads_labels or outcome.label in self._labels(node))

    def _labels(self, node: ReachedNode) -> Sequence[Rational]:
        """The labels that pruning may have seen on a leaf: the one that it states, if that is allowed."""
        allowed = self.allowed.labels(node.site)
        stated = node.parsed.label
        if stated and node.schema.classes and (stated.value in allowed or not node.rows.count):
            return [stated.value]
        return allowed

    # An internal node is right if its test may win, its children are right, and pruning keeps it.

    def attempts(self, node: ReachedNode) -> Iterator[Attempt | Checked | Incomplete]:
        """Each way to take the node. A bare `Checked` means that its children's rows are unknown."""
        for match, checked in check_split(self.context, node):
            if match is None:
                yield checked
                continue
            for routing in check_routing(self.context, node, match):
                if isinstance(routing, Incomplete):
                    yield routing
                else:
                    yield Attempt(match, routing[0], checked.with_finding(routing[1]))

    def _internal(
        self, node: ReachedNode, stated: Checked, goal: Goal, retry: bool
    ) -> Recursion[Result]:
        """Try each attempt in turn. The first that conforms is enough, unless all accounts are wanted."""
        if goal is Goal.REPORT and not retry:  # any other walk may end at its first node
            self.context.lookahead.search_below(node.rows, node.position)
        ways: dict[Accounts, Trail] = {}
        failures: list[tuple[Result, Attempt]] = []
        incomplete_here = None  # why some attempts were not made
        incomplete_below = None  # why one that was made did not search all of its subtree
        for attempt in self.attempts(node):
            if isinstance(attempt, Checked):
                checked = attempt.joined(stated)
                return failure(checked) if checked.is_fault else Result({(): Trail(checked)})
            is_later = bool(failures or ways)
            if isinstance(attempt, Incomplete) or (is_later and self.budget.is_overdrawn):
                incomplete_here = Incomplete.BUDGET
                break
            attempt = evolve(attempt, checked=attempt.checked.joined(stated))
            if attempt.checked.is_fault and goal is not Goal.REPORT:
                return failure(attempt.checked)
            # A later attempt is a retry. It needs no report unless it turns out to be the nearest.
            own_goal = Goal.VERDICT if is_later and goal is Goal.REPORT else goal
            result: Result = yield self._attempt(node, attempt, own_goal, retry or is_later)
            if attempt.checked.is_fault or (result.ways and goal is not Goal.ALL_ACCOUNTS):
                return result
            ways |= result.ways
            incomplete_below = incomplete_below or result.incomplete
            if not result.ways:
                failures.append((result, attempt))
        incomplete = incomplete_here or incomplete_below
        if ways:
            return Result(ways, incomplete=incomplete)
        # Of several failed attempts, the one that explains most of the tree names the fault.
        best, chosen = max(
            failures, key=lambda pair: (not pair[0].incomplete, pair[0].fault_position)
        )
        if goal is Goal.REPORT and chosen is not failures[0][1]:
            best = yield self._attempt(node, chosen, goal, retry)
        if best.ways or (len(failures) == 1 and not incomplete_here):
            return best
        return undecided_if(incomplete, best)

    def _attempt(
        self, node: ReachedNode, attempt: Attempt, goal: Goal, retry: bool
    ) -> Recursion[Result]:
        """Judge the children under one attempt, and then whether pruning keeps their parent."""
        _, sites = branch_out(attempt.fork, node.site)
        results: list[Result] = []
        for child in node.children(attempt.match, attempt.fork, sites):
            results.append((yield self.subtree(child, goal, retry)))
            if not results[-1].ways and goal is not Goal.REPORT:
                break
        trails = [result.trail for result in results]
        if attempt.checked.is_fault:
            return failure(attempt.checked, trails)
        if failed := [result for result in results if not result.ways]:
            doubt = failed[0].incomplete if all(result.incomplete for result in failed) else None
            return Result({}, Trail(attempt.checked, trails), failed[0].fault_position, doubt)
        if not self.judges_pruning:
            return Result({(): Trail(attempt.checked, trails)})
        kept = self._kept(node, attempt, sites, results, goal)
        if kept.ways or goal is Goal.ALL_ACCOUNTS:
            return kept if kept.ways else undecided_if(kept.incomplete, kept)
        # Other ties below may give the children other accounts, under which the node is kept.
        searched: Result = yield self._attempt(node, attempt, Goal.ALL_ACCOUNTS, retry=True)
        return (
            searched
            if searched.ways
            else undecided_if(searched.incomplete, evolve(kept, incomplete=None))
        )

    def _kept(
        self,
        node: ReachedNode,
        attempt: Attempt,
        sites: Sequence[Site],
        children: Sequence[Result],
        goal: Goal,
    ) -> Result:
        """The ways in which pruning keeps a node, given the accounts found for its children."""
        sums, incomplete = totals(self.rules.nothing, (c.ways for c in children), self.budget)
        incomplete = incomplete or next((c.incomplete for c in children if c.incomplete), None)
        # Empty branches that the tree spells out are among the children; the rest are added.
        empty = [s for s, child in zip(sites, attempt.match.children, strict=True) if child is None]
        omitted = empty[: max(0, len(sites) - len(children))]
        forks = [attempt.fork]
        if not node.parsed.label:
            forks = [
                evolve(attempt.fork, label=k) for k in self.allowed.labels(node.site, attempt.fork)
            ]
        cases = [
            (fork, added(self.rules.outside_children(fork, sites, omitted), total), trails)
            for fork in forks
            for total, trails in sums.items()
        ]
        for with_rounding in (True,) if goal is Goal.ALL_ACCOUNTS else (False, True):
            if kept := [
                (outcome, trails)
                for fork, below, trails in cases
                for outcome in self.rules.outcomes(
                    fork, node.site, below, with_rounding=with_rounding
                )
                if not outcome.is_leaf
            ]:
                return Result(_ways(node, attempt.checked, kept), incomplete=incomplete)
        fork, below, _ = cases[0]
        fault = Checked(node.position, should_be_replaced(node, fork, self.rules, below))
        return evolve(failure(fault, [c.trail for c in children]), incomplete=incomplete)


def _ways(
    node: ReachedNode, checked: Checked, outcomes: Iterable[tuple[PruningOutcome, Sequence[Trail]]]
) -> dict[Accounts, Trail]:
    """A trail for each account among some outcomes. Exact outcomes take precedence."""
    ways: dict[Accounts, Trail] = {}
    for outcome, below in sorted(outcomes, key=lambda pair: pair[0].by_rounding):
        rounding = decided_by_rounding(node) if outcome.by_rounding else None
        ways.setdefault(outcome.accounts, Trail(checked.with_finding(rounding), below))
    return ways
