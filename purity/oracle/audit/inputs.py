"""The inputs of an audit other than the learner: the tree, the data, the tolerance and the waivers."""

from collections.abc import Hashable, Sequence
from contextlib import suppress
from functools import cached_property
from typing import TypeAlias, cast

from attrs import evolve, frozen

from purity.api.engine import Engine, Progress, check_limits, held_out_rows, problem_of, root_rows
from purity.compiler import for_table
from purity.fast.plan import knows
from purity.oracle.audit.allowed.components import Profile, profile_of
from purity.oracle.audit.allowed.options import Allowed
from purity.oracle.audit.allowed.weightless import counting_weightless
from purity.oracle.audit.budget import Budget, Incomplete
from purity.oracle.audit.check.nodes import Context
from purity.oracle.audit.rows import WithWeightless, under
from purity.oracle.audit.search.plan import search
from purity.oracle.audit.search.results import Result, undecided_if
from purity.oracle.audit.search.walk import Goal
from purity.oracle.audit.waivers import in_force, relaxed
from purity.oracle.defaults import Waiver
from purity.oracle.readers.parsed import ParsedTree
from purity.oracle.readers.trees import HowToRead, Reader
from purity.spec.data import Dataset
from purity.spec.errors import PurityError
from purity.spec.learner import Learner
from purity.spec.numbers import Rational
from purity.spec.parts.stops import stop_at
from purity.spec.prune.validation import occasions
from purity.spec.rows import Rows, Site

Validation: TypeAlias = Dataset | Sequence[Dataset] | None


def root_for(data: Dataset, learner: Learner, engine: Engine) -> Rows:
    """The rows at the root, as an audit needs them."""
    return root_rows(evolve(problem_of(data, learner), every_tie=True), engine)


def _way_of_reading(learner: Learner) -> Hashable:
    return learner.reading, learner.regression, knows(learner)


@frozen(eq=False)
class AuditInput:
    """One tree and its data, to be judged under any learner."""

    read: Reader
    data: Dataset
    how: HowToRead
    validation: Validation = None
    tolerance: Rational = 0
    engine: Engine = "auto"
    waive: frozenset[Waiver] = frozenset()

    @cached_property
    def tree(self) -> ParsedTree:
        """The tree, as it is read against the data."""
        return self.read(self.data, self.how)

    @cached_property
    def _roots(self) -> dict[Hashable, Rows]:
        return {}

    def reuse(self, root: Rows) -> None:
        """Use rows that `root_for` has already made, unless the tree reads the data in another way."""
        if self.tree.data == self.data and not self.tree.weightless:
            self._roots[_way_of_reading(root.problem.learner)] = root

    def root(self, learner: Learner) -> Rows:
        """The rows at the root. Learners that read the data alike share their arrays."""
        key = _way_of_reading(learner)
        weightless = self.tree.weightless
        learner = counting_weightless(learner) if weightless else learner
        if rows := self._roots.get(key):
            if rows.problem.learner is learner:
                return rows
            check_limits(evolve(rows.problem, learner=learner))
            return under(rows, for_table(learner, rows.problem.schema.classes, rows.tally))
        rows = root_for(self.tree.data, learner, self.engine)
        self._roots[key] = cast("Rows", WithWeightless(rows, weightless)) if weightless else rows
        return self._roots[key]

    def context(self, learner: Learner, budget: Budget, *, exact: bool = False) -> Context:
        """What the tree is checked against: the learner less what is waived, and the tolerance."""
        root = self.root(learner)
        waive = in_force(self.waive, learner, self.tree)
        if (judged := relaxed(root.problem.learner, waive)) != root.problem.learner:
            root = under(root, judged)
        return Context(self.tree, Allowed(root, budget, 0 if exact else self.tolerance), waive)

    def judged(
        self,
        learner: Learner,
        goal: Goal,
        budget: Budget,
        progress: Progress | None = None,
        *,
        exact: bool = False,
    ) -> Result:
        """The result under a learner: with the tolerance, or `exact`."""
        context = self.context(learner, budget, exact=exact)
        validation = self.validation if occasions(context.learner.prune) else None
        held_out = held_out_rows(context.root.schema, context.learner, validation)
        result = search(context, held_out, goal, progress)
        if "pruning" in context.waive and _raising_may_explain(result, profile_of(learner)):
            return undecided_if(Incomplete.RAISED, result)
        return result

    def if_suitable(self, learner: Learner, bound: int) -> Result | None:
        """The verdict under a learner that nobody named; None if it does not suit the data."""
        with suppress(PurityError):
            return self.judged(learner, Goal.VERDICT, Budget(bound))
        return None

    def is_too_small_for(self, learner: Learner) -> bool:
        """Whether a limit stops growth at the root. Then any learner that never splits is right."""
        return stop_at(Site(self.root(learner))) in ("max_depth", "min_split", "min_leaf")


def _raising_may_explain(result: Result, profile: Profile) -> bool:
    """Whether the first fault is of a kind that subtree raising, which is waived, can cause."""
    if not profile.raises or (fault := result.first_fault) is None:
        return False
    is_kept_label = profile.keeps_labels and fault.aspect == "label" and not fault.rows
    return fault.aspect in ("split", "stop") or is_kept_label
