"""The audit: judge a tree under a recipe, and look for the recipes that it does meet."""

from collections.abc import Hashable, Sequence
from contextlib import suppress
from fractions import Fraction
from itertools import chain
from typing import TypeAlias

from attrs import evolve
from toolz import unique

from purity.api.arguments import check_data, learner_for, proportion
from purity.api.engine import (
    Engine,
    Progress,
    check_limits,
    held_out_rows,
    problem_of,
    root_rows,
    rows_under,
)
from purity.compiler import learner_of
from purity.fast.plan import knows
from purity.oracle.audit.budget import Budget
from purity.oracle.audit.claimed import ClaimedNode
from purity.oracle.audit.judge import Judge
from purity.oracle.audit.neighbours import changed, neighbours
from purity.oracle.audit.provenance import learner_to_judge_by, recorded_learner
from purity.oracle.audit.replay import Replay
from purity.oracle.audit.report import SEVERITY, Report
from purity.oracle.audit.results import Result
from purity.oracle.audit.walk import Mode, Walk
from purity.oracle.defaults import SEARCH, TOLERANCE
from purity.oracle.readers.claims import Claim, Claims
from purity.oracle.readers.estimators import sklearn_recipe
from purity.oracle.readers.trees import Auditable, claims_of
from purity.recipes import RECIPES
from purity.show.methods import history_words
from purity.show.pictures import Box
from purity.show.words import label_words
from purity.spec.data import Dataset
from purity.spec.errors import PurityError
from purity.spec.history import History, Pruned
from purity.spec.learner import Learner
from purity.spec.numbers import Rational
from purity.spec.prune.raising import Raising
from purity.spec.prune.validation import occasions
from purity.spec.recipe import CART, Recipe
from purity.spec.rows import Rows, Site
from purity.spec.walks import fold, recurse

_SIDE_SEARCH = 300  # the bound for a recipe that was not asked about


Validation: TypeAlias = Dataset | Sequence[Dataset] | None


class _Audit:
    """One claimed tree and its data, to be judged under any learner."""

    def __init__(
        self,
        claims: Claims,
        data: Dataset,
        validation: Validation,
        tolerance: Rational,
        engine: Engine,
    ) -> None:
        self.claims, self.data, self.validation, self.tolerance = (
            claims,
            data,
            validation,
            tolerance,
        )
        self.engine: Engine = engine
        self.roots: dict[Hashable, Rows] = {}
        weights = data.weights
        self.fractional = weights is not None and any(
            weights.cell(key).denominator > 1 for key in set(weights.keys)
        )

    def root(self, learner: Learner) -> Rows:
        reading = learner.reading, learner.regression, knows(learner)
        if reading not in self.roots:
            problem = evolve(problem_of(self.data, learner), every_tie=True)
            self.roots[reading] = root_rows(problem, self.engine)
            return self.roots[reading]
        check_limits(evolve(self.roots[reading].problem, learner=learner))
        return rows_under(self.roots[reading], learner)

    def judge(
        self, learner: Learner, mode: Mode, search: int, progress: Progress | None = None
    ) -> Result:
        root, budget = self.root(learner), Budget(search)
        held_out = held_out_rows(
            root.problem.schema, learner, self.validation if occasions(learner.prune) else None
        )
        judge = Judge(self.claims, root, self.tolerance)
        start = ClaimedNode(0, Site(root), fractional=self.fractional)
        if not any(isinstance(pruner, Raising) for pruner in learner.prune):
            walk = Walk(judge, root, budget, progress)
            if not (result := recurse(walk.node(start, mode))).ways or walk.pruner.complete:
                return result
        return Replay(judge, start, held_out, budget).run()

    def if_suitable(self, learner: Learner, search: int = _SIDE_SEARCH) -> Result | None:
        """The result under a learner that nobody named; None if it does not suit the data."""
        with suppress(PurityError):
            return self.judge(learner, "quick", search)
        return None

    def remedies(self, learner: Learner) -> list[str]:
        """The single changes, or failing those the named recipes, under which the tree is right."""
        depth = max(fold(lambda _, below: 1 + max(below, default=-1), self.claims.nodes))
        own = recorded_learner(self.claims) if _only_pruned(self.claims.history) else None
        replayed = {"the later pruning that it records is replayed (name no recipe)": own}
        for batch in chain([replayed], neighbours(learner, depth)):
            others = {words: other for words, other in batch.items() if other and other != learner}
            results = {words: self.if_suitable(other) for words, other in others.items()}
            if found := [words for words, result in results.items() if result and result.ways]:
                return found
        return []

    def survey(self, regression: bool, search: int) -> tuple[Learner, tuple[str, ...]]:
        """For a tree with no recipe named: the one to report on, and those that it conforms to."""
        own = recorded_learner(self.claims)
        named = (changed(learner_of(other), regression=regression) for other in RECIPES.values())
        results = {
            other: r
            for other in unique([own, *named])
            if other and (r := self.if_suitable(other, search))
        }
        conforms_to = tuple(
            history_words(other.base, other.history)
            for other, result in results.items()
            if result.ways
        )
        if own and self.claims.recorded:
            return own, conforms_to

        def nearness(learner: Learner) -> tuple[int, ...]:
            result = results[learner]
            return (
                bool(result.ways),
                not result.ways and bool(result.untried),
                learner == own,
                result.first,
            )

        # If no recipe suits the data, judging under any will raise the reason.
        return max(
            results, key=nearness, default=learner_of(evolve(CART, regression=regression))
        ), conforms_to


def _only_pruned(history: History) -> bool:
    return bool(history) and all(isinstance(event, Pruned) for event in history)


def _box(claim: Claim, data: Dataset, learner: Learner) -> Box:
    if claim.attribute is not None:
        name = data.schema.attributes[claim.attribute].name
        return Box((name,), tuple(test.words.removeprefix(name).strip() for test in claim.tests))
    schema = evolve(data.schema, classes=()) if learner.regression else data.schema
    return Box(("no label" if claim.label is None else label_words(claim.label.value, schema),))


def audit_claims(
    claims: Claims,
    data: Dataset,
    named: Learner | None,
    *,
    regression: bool = False,
    validation: Validation = None,
    tolerance: float | Fraction = TOLERANCE,
    search: int = SEARCH,
    suggest: bool = True,
    engine: Engine = "auto",
    progress: Progress | None = None,
) -> Report:
    """`audit`, for a tree that has been read."""
    case = _Audit(claims, data, validation, proportion(tolerance, "the tolerance"), engine)
    learner, conforms_to = learner_to_judge_by(claims, named), None
    if learner is None:
        regression = regression or bool(claims.recipe and claims.recipe.regression)
        learner, conforms_to = case.survey(regression, search)
    elif validation is not None and not occasions(learner.prune):
        held_out_rows(data.schema, learner, validation)
    preferred, own_order = learner, learner_of(claims.recipe).choice.first if claims.recipe else ()
    if claims.recorded and own_order and set(own_order) <= {a.name for a in data.schema.attributes}:
        preferred = evolve(learner, choice=evolve(learner.choice, first=own_order))
    result = case.judge(preferred, "report", search, progress)
    if (
        not result.ways
        and (times := occasions(learner.prune)) > 1
        and isinstance(validation, Dataset)
    ):
        raise PurityError(
            f"this tree was pruned by a validation set {times} times, and not always by this one; "
            "give purity.audit a list of the sets, in order"
        )
    judged = result.trail.flat()
    findings = sorted(
        filter(None, judged), key=lambda finding: (-SEVERITY[finding.verdict], finding.node)
    )
    remedies = tuple(case.remedies(learner)) if suggest and not result.ways else ()
    outline = tuple(_box(claim, data, learner) for claim in claims.nodes)
    return Report(
        learner.base, len(judged), tuple(findings), remedies, conforms_to, outline, learner.history
    )


def audit(
    tree: Auditable,
    data: Dataset,
    recipe: Recipe | Learner | None = None,
    *,
    validation: Validation = None,
    tolerance: float | Fraction = TOLERANCE,
    search: int = SEARCH,
    suggest: bool = True,
    engine: Engine = "auto",
    progress: Progress | None = None,
) -> Report:
    """Judge every node of a tree: right, a tie, within rounding, wrong, or undecided.

    The tree is nested dicts, a purity tree, a fitted scikit-learn tree, the text that J48,
    Id3 or rpart printed, or the `Path` of a file. With no recipe, a purity or scikit-learn
    tree is held to its own, and any other is tried against the named recipes.

    `tolerance` is a share of the node's impurity. `search` bounds the search through ties
    that are out of sight. `suggest` looks for changes of recipe that make a wrong tree right.

    >>> report = audit({"windy": {"false": "yes", "true": "no"}}, weather, purity.ID3)
    >>> report.conforms, report.findings[0].expected
    (False, 'outlook')
    """
    check_data(data)
    learner = None if recipe is None else learner_for(recipe)
    claims = claims_of(tree, data, None if learner is None else learner.regression)
    if learner is None and claims.recipe is None and hasattr(tree, "get_params"):
        learner = learner_of(sklearn_recipe(tree, len(data)))
    return audit_claims(
        claims,
        data,
        learner,
        validation=validation,
        tolerance=tolerance,
        search=search,
        suggest=suggest,
        engine=engine,
        progress=progress,
    )
