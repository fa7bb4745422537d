"""The audit: judge a tree under a recipe, and look for the recipes that it does meet."""

from collections.abc import Callable, Sequence
from fractions import Fraction
from os import PathLike

from attrs import evolve, frozen
from toolz import unique

from purity.api.arguments import check_data, check_progress, decimals_given, learner_for, proportion
from purity.api.engine import Engine, Progress, held_out_rows
from purity.api.validating import validation_of
from purity.compiler import learner_of, pruning_of
from purity.io.datasets import read
from purity.oracle.audit.budget import Budget, Untried
from purity.oracle.audit.claimed import is_fault
from purity.oracle.audit.provenance import (
    as_told,
    learner_to_judge_by,
    recorded_learner,
    with_alpha_of,
)
from purity.oracle.audit.question import Question
from purity.oracle.audit.remedies import changed, remedies, roundings
from purity.oracle.audit.report import SEVERITY, Finding, Report
from purity.oracle.audit.results import Result, unless_untried, with_finding
from purity.oracle.defaults import SEARCH, TOLERANCE
from purity.oracle.readers.claims import Claims
from purity.oracle.readers.estimators import sklearn_recipe
from purity.oracle.readers.outline import outline_of
from purity.oracle.readers.trees import Auditable, HowToRead, reader_of
from purity.recipes import RECIPES
from purity.show.methods import history_words
from purity.spec.data import Dataset
from purity.spec.errors import PurityError, expect
from purity.spec.learner import Learner
from purity.spec.numbers import native
from purity.spec.prune.validation import occasions
from purity.spec.recipe import CART, Recipe


@frozen
class Watch:
    """Who is told of the part done, and of a first fault while a search may yet excuse it."""

    progress: Progress | None = None
    suspect: Callable[[Finding], object] = lambda _: None


def _survey(
    question: Question, regression: bool, search: int, progress: Progress | None
) -> tuple[Learner, tuple[str, ...]]:
    """For a tree with no recipe named: the one to report on, and those that it conforms to."""
    own, recorded = recorded_learner(question.claims), question.claims.recorded
    named = (changed(learner_of(other), regression=regression) for other in RECIPES.values())
    learners, results = (
        [learner for learner in unique([own, *named]) if learner],
        dict[Learner, Result](),
    )
    for learner in learners:
        if progress:
            progress(learners.index(learner) / len(learners))
        if result := question.if_suitable(learner, search):
            results[learner] = result
    conforms_to = tuple(
        history_words(other.base, other.history) for other, result in results.items() if result.ways
    )

    def nearness(learner: Learner) -> tuple[int, ...]:
        result = results[learner]
        return (
            bool(result.ways),
            learner == own,
            not result.ways and bool(result.untried),
            result.first,
        )

    # If no recipe suits the data, judging under any will raise the reason.
    nearest = max(results, key=nearness, default=learner_of(evolve(CART, regression=regression)))
    return own if own and recorded else nearest, conforms_to


def _first_fault(result: Result) -> Finding | None:
    return next(filter(is_fault, result.trail.flat()), None)


def _settled(question: Question, learner: Learner, search: int, watch: Watch) -> Result:
    """The recipe's own way of breaking ties is tried alone first, so that a finding comes at once."""
    result = question.judged(learner, "report", Budget(0), watch.progress)
    if not result.ways and (fault := _first_fault(result)):
        watch.suspect(fault)
    if (
        result.ways
        or not any(f and f.verdict == "undecided" for f in result.trail.flat())
        or not search
    ):
        return result
    result = question.judged(learner, "report", Budget(search, watch.progress))
    if (
        not result.ways
        or not question.tolerance
        or any(f and f.verdict == "rounding" for f in result.trail.flat())
    ):
        return result
    # The search took in what rounding allows. If nothing less leads here, the report must say so.
    exact = question.judged(learner, "report", Budget(search, watch.progress), exact=True)
    fault = None if exact.ways or exact.untried else _first_fault(exact)
    return with_finding(
        result,
        fault
        and evolve(fault, verdict="rounding", reason="rounding in the pruned subtrees leads here"),
    )


def report_on(
    question: Question,
    named: Learner | None,
    search: int = SEARCH,
    suggest: bool = True,
    watch: Watch = Watch(),
    others: Sequence[Question] = (),
) -> Report:
    """`audit`, once its arguments are checked. A remedy must hold for the `others` too."""
    claims, validation = question.claims, question.validation
    for choice in (c for c in claims.untold if named is None or not getattr(named.base, c)):
        raise PurityError(
            f"the printout does not say which class has which {choice}; give --{choice} and --recipe"
        )
    learner, conforms_to = learner_to_judge_by(claims, named), None
    if learner is None:
        regression = bool(question.how.regression or claims.regresses)
        learner, conforms_to = _survey(question, regression, search, watch.progress)
    elif validation is not None and not occasions(learner.prune):
        held_out_rows(claims.data.schema, learner, validation)
    unknown_alpha = named is not None and validation_of(learner)
    if unknown_alpha:
        learner = with_alpha_of(claims, learner)
    preferred, own_order = learner, learner_of(claims.recipe).choice.first if claims.recipe else ()
    if own_order and set(own_order) <= {a.name for a in claims.data.schema.attributes}:
        preferred = evolve(learner, choice=evolve(learner.choice, first=own_order))
    result = _settled(question, preferred, search, watch)
    if (
        not result.ways
        and (times := occasions(learner.prune)) > 1
        and isinstance(validation, Dataset)
    ):
        raise PurityError(
            f"this tree was pruned by a validation set {times} times, and not always by this one; "
            "give purity.audit a list of the sets, in order"
        )
    if unknown_alpha and (fault := _first_fault(result)) and fault.aspect == "pruning":
        result = unless_untried(result, Untried.OTHER_ALPHA)
    judged = result.trail.flat()
    findings = sorted(
        filter(None, judged), key=lambda finding: (-SEVERITY[finding.verdict], finding.node)
    )
    found, notes = list[str](), list(claims.notes)
    if suggest and not result.ways:
        found = remedies(question, learner, findings[0].expected, others, watch.progress)
        notes += (
            f"The first finding goes away if {rounding.words}."
            for rounding in (() if found else roundings(question, learner))
            if (other := rounding.result(question)) and other.first > result.first
        )
    outline = outline_of(claims, learner.regression)
    unchecked = (
        *claims.unchecked,
        *["where rows of weight 0 go when they lack the tested value"] * _may_stray(claims),
        *["the folds that chose α"] * bool(validation_of(learner)),
    )
    return Report(
        learner.base,
        len(judged),
        tuple(findings),
        tuple(found),
        conforms_to,
        outline,
        learner.history,
        tuple(notes),
        unchecked,
    )


def _may_stray(claims: Claims) -> bool:
    return bool(claims.weightless) and len(claims.nodes) > 1


def audit(
    tree: Auditable,
    data: Dataset | PathLike[str],
    recipe: Recipe | Learner | str | None = None,
    *,
    validation: Dataset | Sequence[Dataset] | None = None,
    tolerance: float | Fraction = TOLERANCE,
    rounded_to: int | None = None,
    search: int = SEARCH,
    suggest: bool = True,
    engine: Engine = "auto",
    progress: Progress | None = None,
) -> Report:
    """Judge every node of a tree: right, a tie, within rounding, wrong, or undecided.

    The tree is nested dicts, a purity tree, a fitted scikit-learn tree, a tree as text,
    or the `Path` of a file. With no recipe, a purity or scikit-learn
    tree is held to its own, and any other is tried against the named recipes.

    `tolerance` is a share of the node's impurity. `rounded_to` says that a nested tree's numbers
    were rounded to so many decimals. `search` bounds the search through ties that are out of
    sight. `suggest` looks for changes that make a wrong tree right.

    >>> report = audit({"windy": {"false": "yes", "true": "no"}}, weather, purity.ID3)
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
    question = Question(
        reader_of(tree), data, how, validation, proportion(tolerance, "the tolerance"), engine
    )
    if question.claims.recipe is None and learner is None and hasattr(tree, "get_params"):
        learner = learner_of(sklearn_recipe(tree, len(data)))
    named = None if learner is None else as_told(learner, question.claims)
    return report_on(question, named, search, suggest, Watch(progress))
