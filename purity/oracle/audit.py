"""The audit: judge a tree under a recipe, and look for the recipes that it does meet."""

from contextlib import suppress
from fractions import Fraction
from typing import Any

from attrs import evolve
from toolz import unique

from purity.engine import (
    Engine,
    Progress,
    check_arguments,
    check_limits,
    problem_of,
    root_rows,
    validation_rows,
)
from purity.oracle.budget import SEARCH, Budget
from purity.oracle.claims import Claim, Claims
from purity.oracle.judge import Judge, Spot
from purity.oracle.readers import Auditable, claims_of, sklearn_recipe
from purity.oracle.replay import Replay
from purity.oracle.report import SEVERITY, Report
from purity.oracle.walk import Mode, Result, Walk
from purity.show.pictures import Box
from purity.show.words import label_words, recipe_words
from purity.spec.data import Dataset
from purity.spec.errors import PurityError
from purity.spec.grow import Bud
from purity.spec.learn import needs_validation, raises_subtrees
from purity.spec.numbers import exact
from purity.spec.recipe import ID3, RECIPES, Recipe
from purity.spec.rows import Rows
from purity.spec.tree import fold, recurse

TOLERANCE = 1e-9
_SIDE_SEARCH = 300  # the bound for a recipe that was not asked about

# The choices on which descriptions of the algorithms differ, and how to say each.
_NEIGHBOURS: tuple[tuple[str, object, str], ...] = (
    ("average_gain_guard", False, "the average-gain guard is off"),
    ("average_gain_guard", True, "the average-gain guard is on"),
    ("criterion", "gain", "splits are chosen by information gain"),
    ("criterion", "gain-ratio", "splits are chosen by gain ratio"),
    ("criterion", "gini", "splits are chosen by Gini"),
    ("cut_by_gain", True, "each attribute's cut is picked by gain"),
    ("cut_by_gain", False, "each attribute's cut is picked by gain ratio"),
    ("missing_as_branch", True, "split information counts missing rows as a branch"),
    ("stop_at_zero_gain", True, "growth stops at zero gain"),
    ("stop_at_zero_gain", False, "splits of zero gain are made"),
    ("categorical", "multiway", "a category gets a branch for each level"),
    ("categorical", "one-level", "a category is split one level against the rest"),
    ("categorical", "subset", "a category is split into two sets of levels"),
    ("missing", "fractional", "missing rows go down every branch"),
    ("missing", "surrogates", "missing rows follow surrogates"),
    ("missing", "better-side", "missing rows go to the better side"),
    ("max_surrogates", 0, "no surrogates are used"),
    ("min_leaf", 0, "there is no minimum leaf"),
    ("min_leaf", 1, "the minimum leaf is 1"),
    ("min_leaf", 2, "the minimum leaf is 2"),
    ("prune", "none", "pruning is off"),
    ("prune", "pessimistic", "pruning is pessimistic"),
    ("prune", "error-based", "pruning is error-based"),
    ("bottom_up", True, "pessimistic pruning goes bottom-up"),
    ("count_empty_leaves", True, "pessimistic pruning counts empty leaves"),
    ("standard_error", False, "pessimistic pruning leaves out the standard error"),
    ("subtree_raising", False, "no subtree is raised"),
    ("strict_improvement", True, "reduced-error pruning needs a strict improvement"),
    ("cost", "errors", "cost-complexity pruning counts errors"),
    ("cost", "impurity", "cost-complexity pruning weighs impurity"),
)
_ONLY_WITH = {
    "bottom_up": "pessimistic",
    "count_empty_leaves": "pessimistic",
    "standard_error": "pessimistic",
    "subtree_raising": "error-based",
    "strict_improvement": "reduced-error",
    "cost": "cost-complexity",
}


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
        changes = [
            (f"{words} (--set {name}={str(value).lower()})", name, value)
            for name, value, words in _NEIGHBOURS
        ]
        depth = max(fold(lambda _, below: 1 + max(below, default=-1), self.claims.nodes))
        changes.append((f"depth is limited to {depth} (--max-depth {depth})", "max_depth", depth))
        tried: list[tuple[str, Recipe | None]] = [
            (words, _changed(recipe, {name: value}))
            for words, name, value in changes
            if getattr(recipe, name) != value and _ONLY_WITH.get(name, recipe.prune) == recipe.prune
        ]
        unpruned = [
            (
                f"{words} and pruning is off (--prune none)",
                other and _changed(other, {"prune": "none"}),
            )
            for words, other in tried
        ]
        named = [
            (f"the recipe is {name}", _changed(other, {"regression": recipe.regression}))
            for name, other in RECIPES.items()
        ]
        for batch in (tried, named, unpruned if recipe.prune != "none" else []):
            found = [
                words
                for words, other in batch
                if other and other != recipe and (r := self.aside(other)) and r.ways
            ]
            if found:
                return found
        return []


def _changed(recipe: Recipe, changes: dict[str, Any]) -> Recipe | None:
    with suppress(PurityError):
        return evolve(recipe, **changes)
    return None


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
        known = unique(
            filter(
                None,
                [
                    claims.recipe,
                    *(_changed(r, {"regression": regression}) for r in RECIPES.values()),
                ],
            )
        )
        results = {other: result for other in known if (result := case.aside(other, search))}
        if not results and not claims.recorded:
            case.judge(
                evolve(RECIPES["cart"], regression=regression), "quick", 0
            )  # raises what stopped them all
        conforms_to = tuple(recipe_words(other) for other, result in results.items() if result.ways)
        nearest = max(
            results,
            key=lambda r: (
                bool(results[r].ways),
                not results[r].certain,
                r == claims.recipe,
                results[r].first,
            ),
            default=None,
        )
        recipe = claims.recipe if claims.recorded else nearest
        assert recipe is not None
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
