"""What judging a subtree gives: the ways in which it conforms, or the trail to its first fault."""

from collections.abc import Sequence
from typing import NamedTuple, TypeAlias

from attrs import evolve

from purity.oracle.audit.report import Finding
from purity.spec.prune.accounts import Account
from purity.spec.tree import unfold

Accounts: TypeAlias = tuple[Account, ...]  # one for each pruning rule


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


def failure(finding: Finding, below: Sequence[Trail] = ()) -> Result:
    """The result of a subtree whose root is at fault."""
    return Result({}, Trail(finding, below), finding.node, finding.verdict == "wrong")


def doubted(result: Result) -> Result:
    """The same faults, as ones that ties beyond the bound of the search might excuse."""
    reason = "ties that were not tried might lead here; raise --search"
    findings = [
        evolve(f, verdict="undecided", reason=reason) if f and f.verdict == "wrong" else f
        for f in result.fault.flat()
    ]
    return Result({}, Trail.of(findings), result.first, False)
