"""All that the hunt needs from the inside of the audit."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import cast

from attrs import evolve

from purity.api.engine import Engine
from purity.oracle.audit.auditor import report_on
from purity.oracle.audit.budget import Budget
from purity.oracle.audit.check.nodes import is_fault
from purity.oracle.audit.hints.settings import limits_shown
from purity.oracle.audit.hints.variants import NEIGHBOURS, changed, is_neighbour
from purity.oracle.audit.inputs import AuditInput, root_for
from purity.oracle.audit.report import Report
from purity.oracle.audit.search.walk import Goal
from purity.oracle.audit.waivers import WAIVERS, in_force, waivers_in
from purity.oracle.defaults import Waiver
from purity.oracle.readers.trees import HowToRead, reader_of
from purity.spec.data import Dataset
from purity.spec.errors import PurityError
from purity.spec.learner import Learner
from purity.spec.numbers import Rational
from purity.spec.plain import PlainRows
from purity.spec.rows import Rows
from purity.spec.walks import depth_of

__all__ = [
    "GivenTree",
    "changed",
    "common_variations",
    "in_force",
    "in_order",
    "is_neighbour",
    "limits_of",
    "searched_root",
    "waivers_in",
]

_ENGINE: Engine = "fast"  # once NumPy is loaded, it is the quicker one even for a few rows
_SEARCH = 1_000  # a dataset that needs a longer search through ties is left undecided
_SHORT_SEARCH = 20  # the same, while recipes are only being compared


def common_variations() -> Iterator[tuple[str, object]]:
    """The parameters, with values, on which descriptions of the algorithms differ."""
    return ((name, value) for name, value, _ in NEIGHBOURS)


def in_order(waivers: frozenset[Waiver]) -> tuple[Waiver, ...]:
    """The waivers, in the order in which reports list them."""
    return tuple(name for name in WAIVERS if name in waivers)


def searched_root(data: Dataset, learner: Learner) -> Rows:
    """The rows at the root, with the search that `fit` and the audit both start with."""
    root = root_for(data, learner, _ENGINE)
    if not isinstance(root, PlainRows):
        from purity.fast.rows import FastRows, search_ahead  # noqa: PLC0415 - loads NumPy

        search_ahead([cast("FastRows", root)], [root.problem.attributes], ties=2)
    return root


class GivenTree:
    """Someone's tree and the dataset that it was grown on, to be audited under any learner.

    Raises `PurityError` if the tree cannot be read.
    """

    def __init__(
        self,
        tree: object,
        data: Dataset,
        how: HowToRead,
        tolerance: Rational,
        waive: frozenset[Waiver],
    ) -> None:
        self._given = AuditInput(reader_of(tree), data, how, None, tolerance, _ENGINE, waive)
        self._waiving: dict[frozenset[Waiver], AuditInput] = {}
        self.nodes = len(self._given.tree.nodes)
        self.depth = depth_of(self._given.tree.nodes)

    def report(self, learner: Learner, root: Rows | None = None) -> Report:
        """The audit, without suggested fixes. `root` is the `searched_root` of its dataset, if known."""
        if root is not None:
            self._given.reuse(root)
        return report_on(self._given, learner, _SEARCH, suggest=False)

    def report_with_fixes(self, learner: Learner, others: Sequence["GivenTree"]) -> Report:
        """The audit, with the changes that would make this tree and the others right."""
        rest = [other._given for other in others]
        return report_on(self._given, learner, _SEARCH, suggest=True, others=rest)

    def unexplained(self, learner: Learner, waive: frozenset[Waiver]) -> int:
        """How many nodes a short audit, with these further waivers, does not show to be right."""
        given = self._given
        if waive - given.waive:
            given = self._waiving.setdefault(waive, evolve(given, waive=given.waive | waive))
        with suppress(PurityError):  # the learner does not suit the dataset
            result = given.judged(learner, Goal.REPORT, Budget(_SHORT_SEARCH))
            explained = sum(not is_fault(finding) for finding in result.findings)
            return 0 if result.ways else max(self.nodes - explained, 1)
        return self.nodes


def limits_of(trees: Sequence[GivenTree]) -> dict[str, int]:
    """The tightest limits on growth that all these trees meet."""
    return limits_shown([tree._given.tree for tree in trees])
