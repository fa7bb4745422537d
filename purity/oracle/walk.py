"""Walking a claimed tree with the data, and searching through the ties that are out of sight.

A tree is right if some way of breaking ties leads to it. Two kinds of tie cannot be read off
it: among surrogates, and in the subtrees that pruning removed. Of a removed subtree, pruning
sees only its accounts, so the search keeps the set of accounts that ties can lead to.
"""

from collections import Counter
from collections.abc import Callable, Hashable, Iterator, Sequence
from itertools import chain
from typing import Literal, NamedTuple, TypeAlias

from attrs import evolve

from purity.oracle.budget import Budget
from purity.oracle.contest import ALL, Contest
from purity.oracle.judge import Judge, Spot, is_fault, worst
from purity.oracle.matching import Reading
from purity.oracle.report import Finding, Verdict
from purity.oracle.routings import forks_for, routes
from purity.show.words import counted
from purity.spec.grow import Bud, branch_out, label_at
from purity.spec.learn import needs_validation, tally_rules
from purity.spec.plain import PlainRows
from purity.spec.prune.accounts import Account, decision, stayed
from purity.spec.rows import Rows
from purity.spec.stopping import stop_before_search
from purity.spec.tree import Fork, Known, Leaf, Node, Recursion, unfold

Accounts: TypeAlias = tuple[Account, ...]  # one for each pruning rule
# "report" goes on past a fault; "quick" stops at one; "thorough" also finds every account.
Mode: TypeAlias = Literal["report", "quick", "thorough"]


class Trail(NamedTuple):
    """The findings in a subtree, nested so that joining them costs nothing."""

    finding: Finding | None
    below: Sequence["Trail"] = ()

    @staticmethod
    def of(findings: Sequence[Finding | None]) -> "Trail":
        """The inverse of `flat`, but for the nesting."""
        return Trail(findings[0], [Trail(finding) for finding in findings[1:]])

    def flat(self) -> list[Finding | None]:
        """An entry for each node that was judged, in preorder."""
        return list(unfold(lambda trail: (trail.finding, trail.below), self))


class Result(NamedTuple):
    """The accounts with which a subtree conforms; or none, and the trail to its first fault."""

    ways: dict[Accounts, Trail]
    fault: Trail = Trail(None)
    first: int = 0
    certain: bool = True

    @property
    def trail(self) -> Trail:
        return next(iter(self.ways.values()), self.fault)


class Settled(NamedTuple):
    """What pruning does at a node, what its parent sees, and whether that took some rounding."""

    replaced: bool
    accounts: Accounts
    rounded: bool = False


def _failure(finding: Finding, below: Sequence[Trail] = ()) -> Result:
    return Result({}, Trail(finding, below), finding.node, finding.verdict == "wrong")


def doubted(result: Result) -> Result:
    """The same faults, as ones that ties beyond the bound of the search might excuse."""
    reason = "ties that were not tried might lead here; raise --search"
    findings = [
        evolve(f, verdict="undecided", reason=reason) if f and f.verdict == "wrong" else f
        for f in result.fault.flat()
    ]
    return Result({}, Trail.of(findings), result.first, False)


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
    """One audit under one recipe."""

    def __init__(
        self, judge: Judge, root: Rows, budget: Budget, progress: Callable[[float], object] | None
    ) -> None:
        self.judge, self.claims, self.budget, self.progress = judge, judge.claims, budget, progress
        # Pruning by held-out rows is not a matter of accounts; `replay` checks it.
        self.any_leaf = needs_validation(judge.recipe)
        self.rules = (
            []
            if self.any_leaf
            else tally_rules(judge.recipe, Leaf(root.tally, label_at(Bud(root))), False)
        )
        self.rounded_rules = (
            []
            if self.any_leaf
            else tally_rules(judge.recipe, Leaf(root.tally, label_at(Bud(root))), True)
        )
        self.hidden: dict[Hashable, tuple[set[Settled], bool]] = {}

    def settle(
        self, node: Node, below: Accounts | None, rounded: bool = False, nudge: int = 0
    ) -> Settled:
        """Apply the pruning rules in turn; to a later one, what an earlier one replaced is a leaf."""
        replaced, reported = False, []
        for i, rule in enumerate(self.rounded_rules if rounded else self.rules):
            account = None if below is None or replaced else below[i]
            found = decision(rule, node, account)
            if account and nudge and self._inexact(rule.name, account):
                moved = account._replace(
                    cost=account.cost + rule.as_leaf(node).cost * (nudge * self.judge.tolerance)
                )
                gone = rule.replaces(node, moved)
                found = found._replace(
                    replaced=gone,
                    reported=rule.as_leaf(node) if gone and rule.bottom_up else account,
                )
            replaced |= found.replaced
            reported.append(found.reported)
        return Settled(replaced, tuple(reported), bool(nudge))

    def _inexact(self, rule: str, account: Account) -> bool:
        """Whether floating point could tip the rule. It cannot if all its numbers are whole."""
        return not isinstance(account.cost, int) or (
            rule == "cost-complexity" and self.judge.recipe.alpha > 0
        )

    def outcomes(self, fork: Fork, below: Accounts, rows: Rows, lenient: bool) -> list[Settled]:
        """What pruning does and, if `lenient`, what else rounding could make it do."""
        exact = self.settle(fork, below, rows.rounded)
        nudges = (-1, 1) if lenient and self.judge.tolerance else ()
        return [
            exact,
            *(
                s
                for n in nudges
                if (s := self.settle(fork, below, rows.rounded, n)).replaced != exact.replaced
            ),
        ]

    def start(self, fork: Fork, buds: Sequence[Bud], unclaimed: Sequence[Bud] = ()) -> Accounts:
        """The accounts of the rows that stay at a fork, and of the empty branches that were left out."""
        accounts = tuple(
            stayed(rule, fork, [bud.rows.tally for bud in buds]) for rule in self.rules
        )
        for bud in unclaimed if self.rules else ():
            accounts = _plus(accounts, self.settle(Leaf(bud.rows.tally, fork.label), None).accounts)
        return accounts

    def grown(self, bud: Bud, thorough: bool) -> Recursion[set[Settled]]:
        """What pruning makes of the subtree that grows here: by default, or under every tie."""
        rows, leaf = bud.rows, Leaf(bud.rows.tally, label_at(bud))
        stopped = Settled(True, self.settle(leaf, None).accounts)
        if stop_before_search(rows, bud.depth):
            return {stopped}
        key = (rows.fingerprint(), self.judge.recipe.max_depth and bud.depth) if thorough else None
        if key in self.hidden:
            self.budget.refusals += self.hidden[key][1]
            return self.hidden[key][0]
        refusals = self.budget.refusals
        if thorough and not self.budget.spend():
            return set()
        contest = Contest(
            rows,
            self.judge.root_weight,
            self.judge.allowance(rows) if thorough else 0,
            ALL if thorough else 1,
        )
        found, seen = {stopped} if contest.can_stop() else set(), set()
        for bid in contest.winners():
            for fork in forks_for(bid.candidate.split, rows, leaf.label, self.budget):
                buds = branch_out(fork, bud)[1]
                if thorough:
                    partition = frozenset(
                        Counter(child.rows.fingerprint() for child in buds).items()
                    )
                    if partition in seen or not self.budget.spend(0.1):
                        continue
                    seen.add(partition)
                sums = {self.start(fork, buds)}
                for child in buds:
                    ways = {way.accounts for way in (yield self.grown(child, thorough))}
                    affordable = not thorough or self.budget.spend(len(sums) * len(ways) / 100)
                    sums = {_plus(a, b) for a in sums for b in ways} if affordable else set()
                found.update(
                    s for below in sums for s in self.outcomes(fork, below, rows, thorough)
                )
                if not thorough:
                    return found
        if thorough:
            self.budget.refusals += not contest.complete
            self.hidden[key] = found, self.budget.refusals > refusals
        return found

    def node(self, spot: Spot, mode: Mode, charged: bool = False) -> Recursion[Result]:
        """Judge a claimed subtree."""
        if charged and not self.budget.spend():
            return Result({}, first=spot.position, certain=False)
        if self.progress and not charged:
            self.progress(spot.position / len(self.claims.nodes))
        own = worst(self.judge.label(spot), self.judge.weights(spot))
        if own and is_fault(own) and mode != "report":
            return _failure(own)
        judged = self.fork if self.claims.nodes[spot.position].tests else self.leaf
        result: Result = yield judged(spot, own, mode, charged)
        return result

    def leaf(self, spot: Spot, own: Finding | None, mode: Mode, charged: bool) -> Recursion[Result]:
        """A leaf is right if growth stops there, or pruning cuts back to it."""
        stopping, contest = self.judge.stopping(spot)
        finding = worst(own, None if self.any_leaf and is_fault(stopping) else stopping)
        if (
            not self.rules
            or contest is None
            or (mode != "thorough" and not is_fault(stopping))
            or is_fault(own)
        ):
            finding = own if self.rules and is_fault(own) else finding
            leaf = Leaf(spot.rows.tally, label_at(spot.bud))
            return (
                _failure(finding)
                if finding and is_fault(finding)
                else Result({self.settle(leaf, None).accounts: Trail(finding)})
            )
        refusals = self.budget.refusals
        claimed = self.judge.leaf_words(self.claims.nodes[spot.position])
        for thorough in (True,) if mode == "thorough" else (False, True):
            pruned = sorted(
                (s for s in (yield self.grown(spot.bud, thorough)) if s.replaced),
                key=lambda s: -s.rounded,
            )
            if pruned:
                near = (
                    spot.finding("rounding", "pruning", claimed, "a test")
                    if pruned[0].rounded
                    else None
                )
                return Result(
                    {s.accounts: Trail(worst(own, near if s.rounded else None)) for s in pruned}
                )
        if stopping is None or not is_fault(stopping):
            return Result(
                {
                    self.settle(Leaf(spot.rows.tally, label_at(spot.bud)), None).accounts: Trail(
                        finding
                    )
                }
            )
        fault = _failure(
            evolve(
                stopping,
                aspect="pruning",
                reason="no stopping rule applies, and pruning keeps the subtree that grows here",
            )
        )
        return fault if self.budget.refusals == refusals else doubted(fault)

    def attempts(self, spot: Spot) -> Iterator[tuple[Reading | None, Finding | None, Fork | None]]:
        """Each reading of the claimed test, with each routing of the rows that it cannot place."""
        claim, rows = self.claims.nodes[spot.position], spot.rows
        for reading, finding in self.judge.readings(spot):
            if reading is None:
                yield None, finding, None
                continue
            forks, refusals = (
                forks_for(reading.split, rows, label_at(spot.bud), self.budget),
                self.budget.refusals,
            )
            if (
                claim.fork is None
                or self.judge.recipe.missing != "surrogates"
                or not reading.split.missing
            ):
                yield from ((reading, finding, fork) for fork in forks)
                continue
            # The tree records its surrogates. Under rpart's rules its fallback is not that of training.
            lost = rows.unplaced(reading.split.test)
            recorded = routes(
                evolve(claim.fork, fallback="stay")
                if self.judge.recipe.cautious_surrogates
                else claim.fork,
                lost,
            )
            first = next(forks)
            for fork in chain([first], forks):
                ways = routes(
                    evolve(fork, fallback="stay")
                    if self.judge.recipe.cautious_surrogates
                    else fork,
                    lost,
                )
                if (
                    tuple(reading.children[way] if isinstance(way, int) else way for way in ways)
                    == recorded
                ):
                    yield reading, finding, fork
                    break
            else:
                verdict: Verdict = "wrong" if self.budget.refusals == refusals else "undecided"
                yield (
                    reading,
                    worst(
                        finding,
                        spot.finding(
                            verdict,
                            "missing",
                            "its surrogates",
                            "others",
                            "no ranking of the surrogates routes the missing rows so",
                        ),
                    ),
                    first,
                )

    def fork(self, spot: Spot, own: Finding | None, mode: Mode, charged: bool) -> Recursion[Result]:
        """A fork is right if its test can win, its children are right, and pruning keeps it."""
        refusals = self.budget.refusals
        ways: dict[Accounts, Trail] = {}
        failures: list[tuple[Result, tuple[Reading, Finding | None, Fork] | None]] = []
        for reading, found, fork in self.attempts(spot):
            finding = worst(found, own)
            if (
                finding
                and is_fault(finding)
                and (reading is None or fork is None or mode != "report")
            ):
                return _failure(finding)
            assert reading is not None and fork is not None
            again = bool(failures or ways)
            result = yield self.below(
                spot,
                reading,
                finding,
                fork,
                "quick" if again and mode == "report" else mode,
                charged or again,
            )
            if (result.ways and mode != "thorough") or is_fault(finding):
                return result  # type: ignore[no-any-return]
            ways |= result.ways
            failures += (
                [] if result.ways else [(result, (reading, finding, fork) if again else None)]
            )
            if self.budget.refusals > refusals and self.budget.left < 0 and again:
                break
        if ways:
            return Result(ways)
        # Of several failed routings, the one that explains most of the tree names the fault.
        best, rerun = max(failures, key=lambda failure: (failure[0].certain, failure[0].first))
        if rerun and mode == "report":
            best = yield self.below(spot, *rerun, mode, charged)
        alone = len(failures) == 1 and (
            self.judge.recipe.missing != "surrogates"
            or self.budget.left >= 0
            or not self._has_missing(spot)
        )
        sure = all(failure.certain for failure, _ in failures) and (alone or self.budget.left >= 0)
        return best if sure or (alone and not best.certain) else doubted(best)

    def _has_missing(self, spot: Spot) -> bool:
        attribute = self.claims.nodes[spot.position].attribute
        return attribute is not None and bool(spot.rows.measure(Known(attribute)).missing)

    def below(
        self,
        spot: Spot,
        reading: Reading,
        finding: Finding | None,
        fork: Fork,
        mode: Mode,
        charged: bool,
    ) -> Recursion[Result]:
        """The claimed children under one routing, and then the pruning of their parent."""
        buds = branch_out(fork, spot.bud)[1]
        results: list[Result] = []
        for child in spots_below(spot, self.judge, reading, fork, buds):
            results.append((yield self.node(child, mode, charged)))
            if not results[-1].ways and mode != "report":
                break
        trails, failed = (
            [result.trail for result in results],
            [result for result in results if not result.ways],
        )
        if finding and is_fault(finding):
            return _failure(finding, trails)
        if failed:
            return Result(
                {},
                Trail(finding, trails),
                failed[0].first,
                any(result.certain for result in failed),
            )
        if not self.rules:
            return Result({(): Trail(finding, trails)})
        unclaimed = [
            bud for bud, child in zip(buds, reading.children, strict=True) if child is None
        ]
        sums: dict[Accounts, tuple[Trail, ...]] = {self.start(fork, buds, unclaimed): ()}
        for result in results:
            if len(sums) * len(result.ways) > 1 and not self.budget.spend(
                len(sums) * len(result.ways) / 100
            ):
                sums = dict([next(iter(sums.items()))])
            sums = {
                _plus(a, b): (*so_far, trail)
                for a, so_far in sums.items()
                for b, trail in result.ways.items()
            }
        claimed = self.judge.test_words(self.claims.nodes[spot.position])
        for lenient in (False, True) if mode != "thorough" else (True,):
            kept = [
                (s, t)
                for below, t in sums.items()
                for s in self.outcomes(fork, below, spot.rows, lenient)
                if not s.replaced
            ]
            if kept:
                near = (
                    spot.finding("rounding", "pruning", claimed, "a leaf")
                    if any(s.rounded for s, _ in kept)
                    else None
                )
                return Result(
                    {
                        s.accounts: Trail(worst(finding, near if s.rounded else None), t)
                        for s, t in sorted(kept, key=lambda way: -way[0].rounded)
                    }
                )
        below, rule = next(iter(sums)), self.rules[-1]
        rule, account = next(
            ((r, a) for r, a in zip(self.rules, below, strict=True) if r.replaces(fork, a)),
            (rule, below[-1]),
        )
        reason = f"{rule.name} pruning replaces this subtree of {counted(account.leaves, 'leaf', 'leaves')}"
        fault = _failure(
            spot.finding(
                "wrong",
                "pruning",
                claimed,
                "a leaf",
                reason,
                ("cost", account.cost, rule.as_leaf(fork).cost),
            ),
            trails,
        )
        if mode == "thorough":
            return fault
        refusals = self.budget.refusals
        searched: Result = yield self.below(spot, reading, finding, fork, "thorough", True)
        return (
            searched
            if searched.ways
            else fault
            if self.budget.refusals == refusals
            else doubted(fault)
        )


def _plus(a: Accounts, b: Accounts) -> Accounts:
    return tuple(map(Account.plus, a, b))
