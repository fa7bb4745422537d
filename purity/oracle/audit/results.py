"""What judging a subtree gives: the ways in which it conforms, or the trail to its first fault."""

from collections.abc import Sequence
from typing import TypeAlias

from attrs import Factory, evolve, frozen

from purity.oracle.audit.budget import Untried
from purity.oracle.audit.claimed import is_fault
from purity.oracle.audit.report import Finding
from purity.spec.prune.accounts import Account
from purity.spec.walks import unfold

Accounts: TypeAlias = tuple[Account, ...]  # one for each pruning rule


@frozen(eq=False)
class Trail:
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


@frozen(eq=False)
class Result:
    """The accounts with which a subtree conforms; or none, and the trail to its first fault."""

    ways: dict[Accounts, Trail]
    fault: Trail = Factory(lambda: Trail(None))
    first: int = 0
    untried: Untried | None = None  # whether there may be more ways than were found

    @property
    def trail(self) -> Trail:
        return next(iter(self.ways.values()), self.fault)

    @property
    def first_fault(self) -> Finding | None:
        return next(filter(is_fault, self.trail.flat()), None)


def failure(finding: Finding, below: Sequence[Trail] = ()) -> Result:
    """The result of a subtree whose root is at fault."""
    return Result(
        {},
        Trail(finding, below),
        finding.node,
        None if finding.verdict == "wrong" else Untried.NOT_LISTED,
    )


def unless_untried(result: Result, untried: Untried | None) -> Result:
    """The faults that a search left: as they are if it was complete, and else undecided."""
    if untried is None:
        return result
    findings = [
        evolve(f, verdict="undecided", reason=untried.value) if f and f.verdict == "wrong" else f
        for f in result.fault.flat()
    ]
    return Result({}, Trail.of(findings), result.first, untried)


def with_finding(result: Result, finding: Finding | None) -> Result:
    """A tree's result, with one more finding about a node that was judged."""
    if finding is None:
        return result
    findings = result.trail.flat()
    findings[finding.node] = finding
    trail = Trail.of(findings)
    return Result({}, trail, finding.node) if finding.verdict == "wrong" else Result({(): trail})
