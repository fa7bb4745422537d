"""The way in: a tree or a forest of any kind, and what the caller says of it."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import Executor
from fractions import Fraction
from functools import partial
from os import PathLike
from typing import TypeAlias

from attrs import evolve
from toolz import concat, unique

from purity.api.arguments import check_data, check_progress, decimals_given, learner_for, proportion
from purity.api.engine import Engine, Progress
from purity.api.garbage import collecting_rarely
from purity.api.workers import mapped
from purity.compiler import pruning_of
from purity.io.datasets import read
from purity.oracle.audit.auditor import Watch, report_on
from purity.oracle.audit.inputs import AuditInput
from purity.oracle.audit.provenance import as_told
from purity.oracle.audit.report import SEVERITY, Report
from purity.oracle.audit.waivers import waivers_in
from purity.oracle.defaults import SEARCH, TOLERANCE, Waiver
from purity.oracle.readers.forests import members_of
from purity.oracle.readers.parsed import ParsedTree
from purity.oracle.readers.trees import Auditable, Ensemble, HowToRead, reader_of
from purity.spec.data import Dataset
from purity.spec.errors import expect
from purity.spec.forest import Forest
from purity.spec.history import Sampled
from purity.spec.learner import Learner
from purity.spec.numbers import native
from purity.spec.recipe import Recipe


def audit(
    tree: Auditable | Forest | Ensemble,
    data: Dataset | PathLike[str],
    recipe: Recipe | Learner | str | None = None,
    *,
    validation: Dataset | Sequence[Dataset] | None = None,
    waive: Iterable[Waiver] | Waiver = (),
    tolerance: float | Fraction = TOLERANCE,
    rounded_to: int | None = None,
    search: int = SEARCH,
    suggest: bool = True,
    engine: Engine = "auto",
    executor: Executor | None = None,
    progress: Progress | None = None,
) -> Report:
    """Check whether a tree is one that an algorithm could have grown from the data.

    The data is sent down the tree, and each node is judged as right, a tie, within rounding,
    wrong or undecided. See docs/oracle.md.

    Parameters
    ----------
    tree
        Nested dicts, a purity tree, a fitted scikit-learn tree, a printed tree as a string, or
        the `Path` of a file. It may also be a purity or scikit-learn forest.
    data
        The training data, or the `Path` of a file that holds it.
    recipe
        The algorithm to check against: a `Recipe`, the name of one, or a `Learner`. By default,
        a tree that records its settings is checked against those, and any other tree against
        each named recipe.
    validation
        The validation set by which the tree was pruned, or a list of them if it was pruned by
        several.
    waive
        Aspects of the tree to leave unjudged, such as "stops" or "pruning".
    tolerance
        The floating-point tolerance, as a fraction of a node's impurity. At 0, no rounding
        error is excused.
    rounded_to
        The number of decimal places to which the numbers in a nested tree were rounded.
    search
        The most nodes to examine in the search through ties that leave no trace in the tree. If
        that is not enough, the verdict is "undecided".
    suggest
        Whether to look for a change, to the recipe or the data, that would make a wrong tree
        right.
    engine
        "plain" runs the specification itself, and "fast" uses NumPy. Both give the same result.
        "auto" chooses by the size of the data.
    executor
        A `concurrent.futures` executor on which to audit the trees of a forest.
    progress
        A function that is called with the fraction of the work done, from 0 to 1.

    Returns
    -------
    Report
        The verdict, and a finding for each node that is not plainly right. It is true if the
        tree conforms.

    Examples
    --------
    >>> import purity
    >>> tree = {"windy": {"false": "yes", "true": "no"}}
    >>> report = purity.audit(tree, purity.read("weather"), purity.ID3)
    >>> report.conforms, report.findings[0].expected
    (False, 'outlook')
    """
    check_progress(progress)
    expect(native(search), int | float, "the bound of the search as a number")
    data = read(data) if isinstance(data, PathLike) else data
    check_data(data)
    learner = None if recipe is None else learner_for(recipe)
    how = HowToRead(
        None if learner is None else learner.regression,
        decimals_given(rounded_to),
        learner is not None and pruning_of(learner.base) is None,
    )
    given = AuditInput(
        reader_of(tree),
        data,
        how,
        validation,
        proportion(tolerance, "the tolerance"),
        engine,
        waivers_in(waive),
    )
    named = None if learner is None else partial(as_told, learner)
    return report_of(tree, given, named, search, suggest, Watch(progress), executor)


# The learner that the caller names, which may take some parameters from the tree.
Naming: TypeAlias = Callable[[ParsedTree], Learner | None]


def _report(
    named: Naming | None, search: int, suggest: bool, watch: Watch, given: AuditInput
) -> Report:
    with collecting_rarely():
        report = report_on(given, named(given.tree) if named else None, search, suggest, watch)
    if not (rows := given.tree.rows):
        return report
    return evolve(
        report,
        findings=tuple(evolve(f, rows=tuple(rows[r] for r in f.rows)) for f in report.findings),
    )


def report_of(
    model: object,
    given: AuditInput,
    named: Naming | None,
    search: int,
    suggest: bool,
    watch: Watch,
    executor: Executor | None,
) -> Report:
    """`audit`, once its arguments are checked."""
    if (readers := members_of(model, given.data)) is None:
        return _report(named, search, suggest, watch, given)
    each = [evolve(given, read=read) for read in readers]
    members = [
        *mapped(partial(_report, named, search, False, Watch()), each, executor, watch.progress)
    ]
    findings = [
        evolve(f, member=number) for number, member in enumerate(members) for f in member.findings
    ]
    judged = sum((Counter(member.judged) for member in members), Counter[str]())
    return Report(
        members[0].recipe,
        sum(member.nodes for member in members),
        tuple(sorted(findings, key=lambda finding: -SEVERITY[finding.verdict])),
        history=tuple(event for event in members[0].history if not isinstance(event, Sampled)),
        notes=tuple(unique(concat(member.notes for member in members))),
        unchecked=(*unique(concat(member.unchecked for member in members)), "the out-of-bag error"),
        waived=members[0].waived,
        judged=tuple((what, judged[what]) for what in members[0].judged)
        if all(m.judged for m in members)
        else (),
        members=tuple(members),
    )
