"""A claimed node with the rows that reach it, and what may be found of it."""

from attrs import frozen

from purity.oracle.audit.report import SEVERITY, Aspect, Finding, Verdict
from purity.spec.numbers import Real, exactly
from purity.spec.rows import Rows, Site
from purity.spec.tally import weight_of


@frozen(eq=False)
class ClaimedNode:
    """A claimed node, and the rows that reach it. `parent` is the rows that reach its parent."""

    position: int
    site: Site
    path: tuple[str, ...] = ()
    parent: Rows | None = None
    fractional: bool = False  # whether some weights here may not be whole

    @property
    def rows(self) -> Rows:
        return self.site.rows

    def finding(
        self,
        verdict: Verdict,
        aspect: Aspect,
        chose: str,
        expected: str,
        reason: str = "",
        scores: tuple[str, Real | None, Real | None] = ("", None, None),
    ) -> Finding:
        """A finding about this node."""
        chosen, best = (None if score is None else exactly(score) for score in scores[1:])
        here = (self.position, self.path, tuple(self.rows.positions()), weight_of(self.rows.tally))
        return Finding(verdict, aspect, *here, chose, expected, scores[0], chosen, best, reason)


def worst(*findings: Finding | None) -> Finding | None:
    """The gravest finding, and the first of those."""
    return max(filter(None, findings), key=lambda finding: SEVERITY[finding.verdict], default=None)


def is_fault(finding: Finding | None) -> bool:
    """Whether a finding keeps the tree from conforming."""
    return finding is not None and finding.verdict in ("undecided", "wrong")
