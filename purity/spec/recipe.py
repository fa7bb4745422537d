"""A recipe is data: every choice on which tree learners differ, in one record.

There is one grower. The named recipes below are values, and no code asks which it has.

>>> from attrs import evolve
>>> evolve(ID3, criterion="gini", max_depth=3)
Recipe(criterion='gini', max_depth=3)
"""

import math
from collections.abc import Iterable, Mapping
from fractions import Fraction
from types import MappingProxyType
from typing import Literal, TypeAlias, get_args, get_origin

from attrs import field, fields, frozen

from purity.spec.data import Label
from purity.spec.errors import PurityError
from purity.spec.numbers import Rational, exact

Cost: TypeAlias = Literal["errors", "impurity"]
Pruning: TypeAlias = Literal[
    "none", "pessimistic", "reduced-error", "error-based", "cost-complexity"
]


def _amount(number: float | Fraction) -> Rational:
    if not isinstance(number, int | float | Fraction) or not 0 <= number < math.inf:
        raise PurityError(f"a recipe's limits must be finite numbers of 0 or more, not {number!r}")
    return exact(number)


def _listed(items: Iterable[Label]) -> tuple[Label, ...]:
    return (items,) if isinstance(items, str) else tuple(items)


@frozen(kw_only=True, repr=False)
class Recipe:
    """The choices of a tree learner. The defaults are ID3's."""

    # Choosing a split.
    criterion: Literal["gain", "gain-ratio", "gini"] = "gain"
    regression: bool = False  # squared error takes the criterion's place
    cut_by_gain: bool = False  # within an attribute, rank tests by gain rather than by ratio
    average_gain_guard: bool = False
    categorical: Literal["multiway", "one-level", "subset"] = "multiway"

    # Ties: these come first, and the rest follow in the schema's order.
    attribute_order: tuple[Label, ...] = field(default=(), converter=_listed)
    class_order: tuple[Label, ...] = field(default=(), converter=_listed)

    # Missing values.
    missing: Literal["fractional", "surrogates", "better-side"] = "fractional"
    round_shares: bool = True
    max_surrogates: int = 5

    # Pre-pruning.
    max_depth: int | None = None
    min_split: Rational = field(default=0, converter=_amount)
    min_leaf: Rational = field(default=0, converter=_amount)
    min_gain: Rational = field(default=0, converter=_amount)
    min_impurity: Rational = field(default=0, converter=_amount)
    stop_at_zero_gain: bool = False
    validation_stop: Literal["never", "worse", "no-better"] = "never"

    # Pruning, then each method's own choices.
    prune: Pruning = "none"
    bottom_up: bool = False  # pessimistic
    count_empty_leaves: bool = False  # pessimistic
    standard_error: bool = True  # pessimistic
    strict_improvement: bool = False  # reduced-error
    confidence: Rational = field(default=Fraction(1, 4), converter=_amount)  # error-based
    subtree_raising: bool = True  # error-based
    alpha: Rational = field(default=0, converter=_amount)  # cost-complexity
    cost: Cost = "errors"  # cost-complexity

    # The special rules of particular programs; `peers.py` has each. No textbook needs them.
    tolerance: Rational = field(default=0, converter=_amount)
    min_gap: Rational = field(default=0, converter=_amount)
    threshold: Literal["midpoint", "double-midpoint", "training-value"] = "midpoint"
    strict_cuts: bool = False
    cut_minimum: bool = False
    cut_penalty: bool = False
    missing_as_branch: bool = False
    lenient_guard: bool = False
    collapse: bool = False
    count_rows: bool = False
    float32: bool = False
    epsilon: Rational = field(default=0, converter=_amount)
    min_gain_of_root: bool = False
    sorted_classes: bool = False
    skip_zero_alpha: bool = False
    relative_alpha: bool = False
    cautious_surrogates: bool = False
    drop_blank_rows: bool = False

    def __repr__(self) -> str:
        values = ((choice, getattr(self, choice.name)) for choice in fields(Recipe))
        return f"Recipe({', '.join(f'{c.name}={v!r}' for c, v in values if v != c.default)})"

    def __attrs_post_init__(self) -> None:
        for choice in fields(Recipe):
            if expected := _expected(choice.type, getattr(self, choice.name)):
                raise PurityError(
                    f"{choice.name} must be {expected}, not {getattr(self, choice.name)!r}"
                )
        for conflict, reason in _conflicts(self):
            if conflict:
                raise PurityError(reason)


def _expected(kind: object, value: object) -> str | None:
    """What a choice of this type should be, if the value is not that."""
    if get_origin(kind) is Literal and value not in get_args(kind):
        return "one of " + ", ".join(get_args(kind))
    if kind is bool and not isinstance(value, bool):
        return "true or false"
    counts = kind is int or (kind == int | None and value is not None)
    return (
        "a whole number of 0 or more"
        if counts and not (type(value) is int and value >= 0)
        else None
    )


def _conflicts(recipe: Recipe) -> list[tuple[bool, str]]:
    by_ratio = recipe.criterion == "gain-ratio"
    return [
        (
            recipe.regression and (by_ratio or recipe.cut_penalty or recipe.cut_minimum),
            "C4.5 only classifies; use the cart recipe for regression",
        ),
        (
            recipe.regression
            and (recipe.collapse or recipe.prune in ("pessimistic", "error-based")),
            "this pruning counts misclassified rows; prune a regression tree by cost-complexity or reduced-error",
        ),
        (
            recipe.missing != "fractional" and recipe.categorical == "multiway",
            f"missing={recipe.missing} needs two-way tests; set categorical=one-level",
        ),
        (
            recipe.categorical == "subset" and recipe.missing == "better-side",
            "categorical=subset does not go with missing=better-side",
        ),
        (
            recipe.categorical == "subset" and by_ratio and not recipe.cut_by_gain,
            "categorical=subset searches by gain; with the gain ratio, set cut_by_gain",
        ),
        (
            recipe.cut_penalty and recipe.criterion == "gini",
            "cut_penalty is in bits; it does not go with gini",
        ),
        (not 1e-30 < recipe.confidence < 1, "confidence must lie between 0 and 1"),
    ]


ID3 = Recipe()

C45 = Recipe(criterion="gain-ratio", average_gain_guard=True, min_leaf=1, prune="pessimistic")

CART = Recipe(criterion="gini", categorical="one-level", missing="surrogates")

J48 = Recipe(
    criterion="gain-ratio",
    cut_by_gain=True,
    average_gain_guard=True,
    min_leaf=2,
    stop_at_zero_gain=True,
    prune="error-based",
    tolerance=1e-6,
    min_gap=1e-5,
    threshold="training-value",
    cut_minimum=True,
    cut_penalty=True,
    missing_as_branch=True,
    lenient_guard=True,
    collapse=True,
)

SKLEARN = Recipe(
    criterion="gini",
    categorical="one-level",
    missing="better-side",
    min_split=2,
    min_leaf=1,
    prune="cost-complexity",
    cost="impurity",
    min_gap=1e-7,
    threshold="double-midpoint",
    count_rows=True,
    float32=True,
    epsilon=Fraction(1, 2**52),
    min_gain_of_root=True,
    sorted_classes=True,
    skip_zero_alpha=True,
)

RPART = Recipe(
    criterion="gini",
    categorical="subset",
    missing="surrogates",
    max_depth=30,
    min_split=20,
    min_leaf=7,
    stop_at_zero_gain=True,
    prune="cost-complexity",
    alpha=0.01,
    threshold="double-midpoint",
    strict_cuts=True,
    count_rows=True,
    relative_alpha=True,
    cautious_surrogates=True,
    drop_blank_rows=True,
)

RECIPES: Mapping[str, Recipe] = MappingProxyType(
    {"id3": ID3, "c45": C45, "cart": CART, "j48": J48, "sklearn": SKLEARN, "rpart": RPART}
)


def recipe_named(name: str) -> Recipe:
    """The recipe of that name, whatever its case and dots.

    >>> recipe_named("C4.5") is C45
    True
    """
    if (recipe := RECIPES.get(str(name).lower().replace(".", ""))) is None:
        raise PurityError(f"there is no recipe {name!r}; the recipes are {', '.join(RECIPES)}")
    return recipe
