"""Walking a claimed tree with the data.

A tree is right if some way of breaking ties leads to it. Some ties cannot be read off it:
among surrogates, in the label of a fork, and in the subtrees that pruning removed. The walk takes
the default way first, and goes back for the others only where that fails.
"""

from collections.abc import Iterator, Sequence
from itertools import chain
from typing import Literal, NamedTuple, TypeAlias

from attrs import evolve

from purity.api.engine import Progress
from purity.oracle.audit.budget import Budget
from purity.oracle.audit.judge import Judge, Spot, is_fault, worst
from purity.oracle.audit.matching import Reading
from purity.oracle.audit.pruner import Pruner, Settled, plus
from purity.oracle.audit.report import Finding, Verdict
from purity.oracle.audit.results import Accounts, Result, Trail, doubted, failure
from purity.oracle.audit.routings import forks_for, routes
from purity.show.words import counted
from purity.spec.grow import Bud, branch_out
from purity.spec.learn import needs_validation
from purity.spec.plain import PlainRows
from purity.spec.rows import Rows
from purity.spec.tree import Fork, Known, Recursion, Route

# "report" goes on past a fault; "quick" stops at one; "thorough" also finds every account.
Mode: TypeAlias = Literal["report", "quick", "thorough"]


class Attempt(NamedTuple):
    """A reading of a claimed test, what was found of it, and a routing of its missing rows."""

    reading: Reading
    finding: Finding | None
    fork: Fork


def spots_below(
    spot: Spot, judge: Judge, reading: Reading, fork: Fork, buds: Sequence[Bud]
) -> list[Spot]:
    """The claimed children, with their rows. Those that match no branch have none."""
    claim, rows = judge.claims.nodes[spot.position], spot.rows
    matched = dict(zip(reading.children, buds, strict=True))
    if any(branch not in matched for branch in range(claim.branches)):
        empty = Bud(PlainRows(rows.problem, ()), spot.bud.depth + 1, fork.label)
        matched = dict.fromkeys(range(claim.branches), empty) | matched
    fractional = spot.fractional or (
        bool(reading.split.missing) and fork.fallback == "every branch"
    )
    return [
        Spot(position, matched[branch], (*spot.path, claim.tests[branch].words), rows, fractional)
        for branch, position in enumerate(judge.claims.children[spot.position])
    ]


class Walk:
    """One audit under one recipe. Work that is `charged` is a second try, and spends the budget."""

    def __init__(self, judge: Judge, root: Rows, budget: Budget, progress: Progress | None) -> None:
        self.judge, self.claims, self.budget, self.progress = judge, judge.claims, budget, progress
        self.pruner = Pruner(judge, root, budget)

    def node(self, spot: Spot, mode: Mode, charged: bool = False) -> Recursion[Result]:
        """Judge a claimed subtree."""
        if charged and not self.budget.spend():
            return Result({}, first=spot.position, certain=False)
        if self.progress and not charged:
            self.progress(spot.position / len(self.claims.nodes))
        own = worst(self.judge.label(spot), self.judge.weights(spot))
        if own and is_fault(own) and mode != "report":
            return failure(own)
        is_fork = self.claims.nodes[spot.position].tests
        result: Result = (
            yield self.fork(spot, own, mode, charged) if is_fork else self.leaf(spot, own, mode)
        )
        return result

    def leaf(self, spot: Spot, own: Finding | None, mode: Mode) -> Recursion[Result]:
        """A leaf is right if growth stops there, or pruning cuts back to it."""
        stopping, contest = self.judge.stopping(spot)
        if is_fault(stopping) and (
            needs_validation(self.judge.recipe) or (self.pruner.rules and is_fault(own))
        ):
            stopping = None  # pruning may excuse it, and is not judged here
        finding, refusals = worst(own, stopping), self.budget.refusals
        if (
            self.pruner.rules
            and contest
            and not is_fault(own)
            and (is_fault(stopping) or mode == "thorough")
        ):
            for thorough in (True,) if mode == "thorough" else (False, True):
                outcomes: set[Settled] = yield self.pruner.grown(spot.bud, thorough)
                if pruned := [(way, ()) for way in outcomes if way.replaced]:
                    return self._conforming(spot, own, pruned)
            if stopping and is_fault(stopping):
                reason = "no stopping rule applies, and pruning keeps the subtree that grows here"
                fault = failure(evolve(stopping, aspect="pruning", reason=reason))
                return fault if self.budget.refusals == refusals else doubted(fault)
        if finding and is_fault(finding):
            return failure(finding)
        return Result({self.pruner.as_leaf(spot.bud): Trail(finding)})

    def _conforming(
        self, spot: Spot, finding: Finding | None, ways: Sequence[tuple[Settled, Sequence[Trail]]]
    ) -> Result:
        """The ways in which pruning leaves the node as it is claimed, exact ones first."""
        claim, found = self.claims.nodes[spot.position], dict[Accounts, Trail]()
        words = (
            (self.judge.test_words(claim), "a leaf")
            if claim.tests
            else (self.judge.leaf_words(claim), "a test")
        )
        for way, below in sorted(ways, key=lambda way: way[0].rounded):
            near = spot.finding("rounding", "pruning", *words) if way.rounded else None
            found.setdefault(way.accounts, Trail(worst(finding, near), below))
        return Result(found)

    def attempts(self, spot: Spot, reading: Reading, finding: Finding | None) -> Iterator[Attempt]:
        """Each routing of the rows that a test cannot place; or just the one that the tree records."""
        claim, recipe = self.claims.nodes[spot.position], self.judge.recipe
        stated = None if recipe.regression or claim.label is None else claim.label.value
        recorded, forks = claim.fork, forks_for(reading.split, spot.bud, self.budget, stated)
        if recorded is None or recipe.missing != "surrogates" or not reading.split.missing:
            yield from (Attempt(reading, finding, fork) for fork in forks)
            return
        lost, refusals = spot.rows.unplaced(reading.split.test), self.budget.refusals

        def ways(fork: Fork) -> tuple[Route, ...]:
            # Under rpart's rules, the fallback that a tree records is not that of training.
            return routes(
                evolve(fork, fallback="stay") if recipe.cautious_surrogates else fork, lost
            )

        default = next(forks)
        for fork in chain([default], forks):
            if tuple(reading.children[v] if isinstance(v, int) else v for v in ways(fork)) == ways(
                recorded
            ):
                yield Attempt(reading, finding, fork)
                return
        verdict: Verdict = "wrong" if self.budget.refusals == refusals else "undecided"
        reason = "no ranking of the surrogates routes the missing rows so"
        fault = spot.finding(verdict, "missing", "its surrogates", "others", reason)
        yield Attempt(reading, worst(finding, fault), default)

    def fork(self, spot: Spot, own: Finding | None, mode: Mode, charged: bool) -> Recursion[Result]:
        """A fork is right if its test can win, its children are right, and pruning keeps it."""
        budget, refusals = self.budget, self.budget.refusals
        ways: dict[Accounts, Trail] = {}
        failures: list[tuple[Result, Attempt]] = []
        for reading, found in self.judge.readings(spot):
            if reading is None:
                assert found is not None
                return failure(found)
            for attempt in self.attempts(spot, reading, worst(found, own)):
                if attempt.finding and is_fault(attempt.finding) and mode != "report":
                    return failure(attempt.finding)
                again = bool(failures or ways)
                result: Result = yield self.below(
                    spot, attempt, "quick" if again and mode == "report" else mode, charged or again
                )
                if (result.ways and mode != "thorough") or is_fault(attempt.finding):
                    return result
                ways |= result.ways
                failures += [] if result.ways else [(result, attempt)]
                if again and budget.left < 0 and budget.refusals > refusals:
                    break
        if ways:
            return Result(ways)
        # Of several failed routings, the one that explains most of the tree names the fault.
        best, attempt = max(failures, key=lambda failed: (failed[0].certain, failed[0].first))
        if mode == "report" and attempt is not failures[0][1]:
            best = yield self.below(spot, attempt, mode, charged)
        alone = len(failures) == 1 and (budget.left >= 0 or not self._may_route_otherwise(spot))
        sure = budget.left >= 0 and all(failed.certain for failed, _ in failures)
        return best if alone or sure else doubted(best)

    def _may_route_otherwise(self, spot: Spot) -> bool:
        attribute = self.claims.nodes[spot.position].attribute
        by_surrogates = self.judge.recipe.missing == "surrogates" and attribute is not None
        return by_surrogates and bool(spot.rows.measure(Known(attribute or 0)).missing)

    def below(self, spot: Spot, attempt: Attempt, mode: Mode, charged: bool) -> Recursion[Result]:
        """The claimed children under one routing, and then the pruning of their parent."""
        reading, finding, fork = attempt
        buds = branch_out(fork, spot.bud)[1]
        results: list[Result] = []
        for child in spots_below(spot, self.judge, reading, fork, buds):
            results.append((yield self.node(child, mode, charged)))
            if not results[-1].ways and mode != "report":
                break
        trails = [result.trail for result in results]
        if finding and is_fault(finding):
            return failure(finding, trails)
        if failed := [result for result in results if not result.ways]:
            return Result(
                {}, Trail(finding, trails), failed[0].first, any(r.certain for r in failed)
            )
        if not self.pruner.rules:
            return Result({(): Trail(finding, trails)})
        # Empty branches that the tree spells out are among the results; the rest are added.
        empty = [bud for bud, child in zip(buds, reading.children, strict=True) if child is None]
        unclaimed = empty[: max(0, len(buds) - len(results))]
        sums = self._sums(self.pruner.start(fork, buds, unclaimed), results)
        for lenient in (True,) if mode == "thorough" else (False, True):
            outcomes = (
                (way, t)
                for below, t in sums.items()
                for way in self.pruner.outcomes(fork, below, spot.rows, lenient)
            )
            if kept := [(way, t) for way, t in outcomes if not way.replaced]:
                return self._conforming(spot, finding, kept)
        fault = failure(self._replaced(spot, fork, next(iter(sums))), trails)
        if mode == "thorough":
            return fault
        refusals = self.budget.refusals
        searched: Result = yield self.below(spot, attempt, "thorough", True)
        if searched.ways:
            return searched
        return fault if self.budget.refusals == refusals else doubted(fault)

    def _sums(
        self, start: Accounts, results: Sequence[Result]
    ) -> dict[Accounts, tuple[Trail, ...]]:
        """Every total of one way from each child."""
        sums: dict[Accounts, tuple[Trail, ...]] = {start: ()}
        for result in results:
            pairs = len(sums) * len(result.ways)
            if pairs > 1 and not self.budget.spend(pairs / 100):
                sums = dict([next(iter(sums.items()))])
            sums = {
                plus(a, b): (*so_far, trail)
                for a, so_far in sums.items()
                for b, trail in result.ways.items()
            }
        return sums

    def _replaced(self, spot: Spot, fork: Fork, below: Accounts) -> Finding:
        """The finding that pruning would have removed a fork."""
        pairs = list(zip(self.pruner.rules, below, strict=True))
        rule, account = next((pair for pair in pairs if pair[0].replaces(fork, pair[1])), pairs[-1])
        reason = f"{rule.name} pruning replaces this subtree of {counted(account.leaves, 'leaf', 'leaves')}"
        scores = "cost", account.cost, rule.as_leaf(fork).cost
        claimed = self.judge.test_words(self.claims.nodes[spot.position])
        return spot.finding("wrong", "pruning", claimed, "a leaf", reason, scores)
