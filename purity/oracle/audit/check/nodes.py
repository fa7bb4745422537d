"""What every check takes and gives: its context, a node with the rows that reach it, and the result."""

from collections.abc import Sequence
from functools import cached_property

from attrs import evolve, fields, frozen

from purity.oracle.audit.allowed.best_first import Offer
from purity.oracle.audit.allowed.components import traits
from purity.oracle.audit.allowed.options import Allowed
from purity.oracle.audit.allowed.rulings import Rulings
from purity.oracle.audit.allowed.subsampling import subsampling_of
from purity.oracle.audit.check.lookahead import Lookahead
from purity.oracle.audit.check.matching import Match
from purity.oracle.audit.report import SEVERITY, Aspect, Finding, Verdict
from purity.oracle.audit.rows import as_stated
from purity.oracle.defaults import Waiver
from purity.oracle.readers.parsed import ParsedNode, ParsedTree
from purity.spec.data import Schema
from purity.spec.learner import Learner
from purity.spec.numbers import Real, exactly
from purity.spec.plain import PlainRows
from purity.spec.rows import Rows, Site
from purity.spec.tally import weight_of
from purity.spec.tree import Fork


@frozen
class FindingWithRows(Finding):
    """A finding that, if it is a fault, keeps its site so that the right calculation can be shown."""

    site: Site | None = None


def plain_finding(found: Finding) -> Finding:
    """The finding as a report keeps it."""
    return Finding(**{field.name: getattr(found, field.name) for field in fields(Finding)})


@frozen
class Scores:
    """The scores of what was chosen and what was expected."""

    measure: str = ""
    chosen: Real | None = None
    expected: Real | None = None


@frozen(eq=False)
class ReachedNode:
    """A node of the audited tree, and the rows that reach it."""

    tree: ParsedTree
    position: int
    site: Site
    path: tuple[str, ...] = ()
    parent: Rows | None = None  # the rows that reach its parent
    fractional: bool = False  # whether some weights here may not be whole

    @property
    def parsed(self) -> ParsedNode:
        """What the tree says of the node."""
        return self.tree.nodes[self.position]

    @property
    def rows(self) -> Rows:
        return self.site.rows

    @property
    def schema(self) -> Schema:
        return self.site.rows.problem.schema

    def finding(
        self,
        verdict: Verdict,
        aspect: Aspect,
        chose: str,
        expected: str,
        reason: str = "",
        scores: Scores = Scores(),
    ) -> Finding:
        """A finding about this node."""
        if aspect == "split" and chose == expected:  # then the difference is in the branches
            chose = f"the branches {'; '.join(branch.words for branch in self.parsed.tests)}"
        return FindingWithRows(
            verdict=verdict,
            aspect=aspect,
            node=self.position,
            path=self.path,
            rows=tuple(self.rows.positions()),
            weight=weight_of(self.rows.tally),
            chose=chose,
            expected=expected,
            measure=scores.measure,
            chosen_score=None if scores.chosen is None else exactly(scores.chosen),
            expected_score=None if scores.expected is None else exactly(scores.expected),
            reason=reason,
            site=self.site if SEVERITY[verdict] >= SEVERITY["undecided"] else None,
        )

    def children(self, match: Match, fork: Fork, sites: Sequence[Site]) -> list["ReachedNode"]:
        """Its children, if it is this fork with these sites. Those that match no branch get no rows."""
        matched = dict(zip(match.children, sites, strict=True))
        if any(branch not in matched for branch in range(self.parsed.branches)):
            empty = self.site.below(PlainRows(self.rows.problem, ()), fork.label)
            matched = dict.fromkeys(range(self.parsed.branches), empty) | matched
        is_shared_out = bool(match.split.missing) and fork.fallback == "every branch"
        return [
            ReachedNode(
                self.tree,
                position,
                as_stated(matched[branch], self.tree.nodes[position].rows),
                path=(*self.path, self.parsed.tests[branch].words),
                parent=self.rows,
                fractional=self.fractional or is_shared_out,
            )
            for branch, position in enumerate(self.tree.children[self.position])
        ]


@frozen(eq=False)
class Context:
    """What one tree is checked against."""

    tree: ParsedTree
    allowed: Allowed
    waive: frozenset[Waiver] = frozenset()

    @property
    def learner(self) -> Learner:
        return self.allowed.learner

    @cached_property
    def rulings(self) -> Rulings:
        allowed = self.allowed
        subsampling = subsampling_of(self.tree, allowed.root.rows.problem.attributes)
        return Rulings(allowed.profile, allowed.tolerance, subsampling, self.waive)

    @cached_property
    def lookahead(self) -> Lookahead:
        return Lookahead(self.tree, self.rulings)

    @cached_property
    def root(self) -> ReachedNode:
        weights = self.allowed.root.rows.problem.data.weights
        fractional = weights is not None and any(
            weights.cell(key).denominator > 1 for key in set(weights.keys)
        )
        return ReachedNode(self.tree, 0, self.allowed.root, fractional=fractional)

    @property
    def judges_leaves(self) -> bool:
        """Whether it is asked if a leaf should have been split."""
        return not self.waive & {"stops", "pruning"}

    @property
    def walk_judges_pruning(self) -> bool:
        """Whether each subtree can be grown and pruned apart from the others, by class counts."""
        competes = self.learner.max_leaves and self.learner.prune  # for the leaves that are left
        return self.allowed.profile.prunes_by_counts and not competes

    def _branches_of(self, attribute: int) -> int:
        tested = self.root.schema.attributes[attribute]
        is_multiway = traits(self.learner.search.categorical).branches == "multiway"
        return len(tested.levels) if is_multiway and tested.kind == "categorical" else 2

    def branches(self, node: ParsedNode) -> int:
        """The number of an internal node's branches, with the empty ones that it leaves out."""
        assert node.attribute is not None
        return max(node.branches, self._branches_of(node.attribute))

    @cached_property
    def most_branches(self) -> int:
        """The number of branches of the learner's widest split."""
        return max([2, *map(self._branches_of, self.root.rows.problem.attributes)])

    @cached_property
    def leaves(self) -> int:
        """The number of the tree's leaves, as a limit counts them."""
        return 1 + sum(self.branches(node) - 1 for node in self.tree.nodes if node.tests)

    @cached_property
    def room(self) -> int | None:
        """How many more leaves the tree may have, if there is a limit."""
        limit = self.learner.max_leaves or self.tree.max_leaves
        return None if limit is None or "stops" in self.waive else limit - self.leaves

    @cached_property
    def is_full(self) -> bool:
        """Whether the limit on leaves may have prevented a split. Their order is then judged."""
        if self.room is None or not self.judges_leaves or self.learner.prune:
            return False
        return self.room < self.most_branches - 1


def worst(*findings: Finding | None) -> Finding | None:
    """The gravest finding, and the first of those."""
    found = [*filter(None, findings)]
    return max(found, key=lambda finding: SEVERITY[finding.verdict]) if found else None


def is_fault(finding: Finding | None) -> bool:
    """Whether a finding keeps the tree from conforming."""
    return finding is not None and finding.verdict in ("undecided", "wrong")


@frozen(eq=False)
class Checked:
    """What checks have learnt of one node. The last four fields serve checks of the whole tree."""

    position: int
    finding: Finding | None = None
    node: ReachedNode | None = None  # kept only beside one of the next three, as it holds rows
    columns: Sequence[set[int]] = ()  # for each class, where its stated probability may stand
    worth: Real | None = None  # gain × weight of the split that was made here
    offers: Sequence[Offer] = ()  # the splits that a limit on leaves prevented here

    @property
    def is_fault(self) -> bool:
        return is_fault(self.finding)

    def with_finding(self, finding: Finding | None) -> "Checked":
        """The same, with whichever finding is the graver."""
        return evolve(self, finding=worst(self.finding, finding)) if finding else self

    def joined(self, other: "Checked") -> "Checked":
        """What this check and another have learnt together."""
        return Checked(
            self.position,
            worst(self.finding, other.finding),
            node=self.node or other.node,
            columns=self.columns or other.columns,
            worth=other.worth if self.worth is None else self.worth,
            offers=self.offers or other.offers,
        )
