"""The audit: judge a tree under a recipe, and look for the recipes that it does meet."""

from contextlib import suppress
from fractions import Fraction

from attrs import evolve
from toolz import unique

from purity.api.engine import (
    Engine,
    Progress,
    check_arguments,
    check_limits,
    problem_of,
    root_rows,
    validation_rows,
)
from purity.oracle.audit.budget import SEARCH, Budget
from purity.oracle.audit.judge import Judge, Spot
from purity.oracle.audit.neighbours import changed, neighbours
from purity.oracle.audit.replay import Replay
from purity.oracle.audit.report import SEVERITY, Report
from purity.oracle.audit.results import Result
from purity.oracle.audit.walk import Mode, Walk
from purity.oracle.readers.claims import Claim, Claims
from purity.oracle.readers.estimators import sklearn_recipe
from purity.oracle.readers.trees import Auditable, claims_of
from purity.show.pictures import Box
from purity.show.words import label_words, recipe_words
from purity.spec.data import Dataset
from purity.spec.errors import PurityError
from purity.spec.grow import Bud
from purity.spec.learn import needs_validation, raises_subtrees
from purity.spec.numbers import exact
from purity.spec.recipe import CART, ID3, RECIPES, Recipe
from purity.spec.rows import Rows
from purity.spec.tree import fold, recurse

TOLERANCE = 1e-9
_SIDE_SEARCH = 300  # the bound for a recipe that was not asked about


class _Audit:
    """One claimed tree and its data, to be judged under any recipe."""

    def __init__(
        self,
        claims: Claims,
        data: Dataset,
        validation: Dataset | None,
        tolerance: float | Fraction,
        engine: Engine,
    ) -> None:
        if not 0 <= tolerance < 1:
            raise PurityError(f"the tolerance must be at least 0 and below 1, not {tolerance}")
        self.claims, self.data, self.validation, self.tolerance = (
            claims,
            data,
            validation,
            exact(tolerance),
        )
        self.engine: Engine = engine
        self.roots: dict[tuple[bool, ...], Rows] = {}
        weights = data.weights
        self.fractional = weights is not None and any(
            weights.cell(key).denominator > 1 for key in set(weights.keys)
        )

    def root(self, recipe: Recipe) -> Rows:
        reading = recipe.float32, recipe.regression, recipe.drop_blank_rows
        if reading not in self.roots:
            self.roots[reading] = root_rows(
                evolve(problem_of(self.data, recipe), every_tie=True), self.engine
            )
            return self.roots[reading]
        problem = evolve(self.roots[reading].problem, recipe=recipe)
        check_limits(problem)
        return self.roots[reading].under(problem)

    def judge(
        self, recipe: Recipe, mode: Mode, search: int, progress: Progress | None = None
    ) -> Result:
        root, budget = self.root(recipe), Budget(search)
        held = validation_rows(root.problem, self.validation if needs_validation(recipe) else None)
        judge, start = (
            Judge(self.claims, root, self.tolerance),
            Spot(0, Bud(root), fractional=self.fractional),
        )
        if not raises_subtrees(recipe):
            result = recurse(Walk(judge, root, budget, progress).node(start, mode))
            if not result.ways or not needs_validation(recipe):
                return result
        return Replay(judge, start, held, budget).run()

    def aside(self, recipe: Recipe, search: int = _SIDE_SEARCH) -> Result | None:
        """The result under a recipe that nobody named, which may not suit the data."""
        with suppress(PurityError):
            return self.judge(recipe, "quick", search)
        return None

    def remedies(self, recipe: Recipe) -> list[str]:
        """The single changes, or failing those the named recipes, under which the tree is right."""
        depth = max(fold(lambda _, below: 1 + max(below, default=-1), self.claims.nodes))
        for batch in neighbours(recipe, depth):
            results = {
                words: self.aside(other)
                for words, other in batch.items()
                if other and other != recipe
            }
            if found := [words for words, result in results.items() if result and result.ways]:
                return found
        return []

    def survey(self, regression: bool, search: int) -> tuple[Recipe, tuple[str, ...]]:
        """For a tree with no recipe named: the one to report on, and those that it conforms to."""
        own = self.claims.recipe
        named = (changed(other, regression=regression) for other in RECIPES.values())
        results = {
            other: r
            for other in unique([own, *named])
            if other and (r := self.aside(other, search))
        }
        conforms_to = tuple(recipe_words(other) for other, result in results.items() if result.ways)
        if own and self.claims.recorded:
            return own, conforms_to

        def nearness(recipe: Recipe) -> tuple[int, ...]:
            return (
                bool(results[recipe].ways),
                not results[recipe].certain,
                recipe == own,
                results[recipe].first,
            )

        # If no recipe suits the data, judging under any will raise the reason.
        return max(results, key=nearness, default=evolve(CART, regression=regression)), conforms_to


def _box(claim: Claim, data: Dataset, recipe: Recipe) -> Box:
    if claim.attribute is not None:
        name = data.schema.attributes[claim.attribute].name
        return Box((name,), tuple(test.words.removeprefix(name).strip() for test in claim.tests))
    schema = evolve(data.schema, classes=()) if recipe.regression else data.schema
    return Box(("no label" if claim.label is None else label_words(claim.label.value, schema),))


def audit_claims(
    claims: Claims,
    data: Dataset,
    recipe: Recipe | None,
    *,
    regression: bool = False,
    validation: Dataset | None = None,
    tolerance: float | Fraction = TOLERANCE,
    search: int = SEARCH,
    suggest: bool = True,
    engine: Engine = "auto",
    progress: Progress | None = None,
) -> Report:
    """`audit`, for a tree that has been read."""
    case, conforms_to = _Audit(claims, data, validation, tolerance, engine), None
    if recipe is None:
        regression = regression or bool(claims.recipe and claims.recipe.regression)
        recipe, conforms_to = case.survey(regression, search)
    elif validation is not None and not needs_validation(recipe):
        validation_rows(problem_of(data, recipe), validation)
    preferred = recipe
    if (
        claims.recorded
        and claims.recipe
        and set(claims.recipe.attribute_order) <= {a.name for a in data.schema.attributes}
    ):
        preferred = evolve(
            recipe, attribute_order=claims.recipe.attribute_order or recipe.attribute_order
        )
    result = case.judge(preferred, "report", search, progress)
    judged = result.trail.flat()
    findings = sorted(
        filter(None, judged), key=lambda finding: (-SEVERITY[finding.verdict], finding.node)
    )
    remedies = tuple(case.remedies(recipe)) if suggest and not result.ways else ()
    outline = tuple(_box(claim, data, recipe) for claim in claims.nodes)
    return Report(recipe, len(judged), tuple(findings), remedies, conforms_to, outline)


def audit(
    tree: Auditable,
    data: Dataset,
    recipe: Recipe | None = None,
    *,
    validation: Dataset | None = None,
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
    check_arguments(data, ID3 if recipe is None else recipe)
    claims = claims_of(tree, data, None if recipe is None else recipe.regression)
    if recipe is None and claims.recipe is None and hasattr(tree, "get_params"):
        recipe = sklearn_recipe(tree, len(data))
    return audit_claims(
        claims,
        data,
        recipe,
        validation=validation,
        tolerance=tolerance,
        search=search,
        suggest=suggest,
        engine=engine,
        progress=progress,
    )
