"""The flags that say how to read a table, and those that make a recipe."""

import os
import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from difflib import get_close_matches
from fractions import Fraction
from typing import Annotated, Any, Literal, TypeAlias, get_origin

from attrs import evolve, fields_dict
from cyclopts import Group, Parameter

from purity.compiler import learner_of
from purity.io.align import Matcher, aligned
from purity.io.datasets import build
from purity.io.numbers import number_in
from purity.io.sources import read_table
from purity.io.table import Layout, Table
from purity.recipes import recipe_named
from purity.spec.data import Dataset, Label
from purity.spec.errors import PurityError
from purity.spec.history import History
from purity.spec.numbers import Rational
from purity.spec.prune.validation import occasions
from purity.spec.recipe import Pruning, Recipe


def _not_a_flag(_: object, name: str | None) -> None:
    """Cyclopts takes - for a file only by taking every unknown flag for one too."""
    if name and re.fullmatch(r"-[-\w=]+", name) and not os.path.lexists(name):
        raise PurityError(f"there is no flag {name}; see --help")


Source: TypeAlias = Annotated[str, Parameter(allow_leading_hyphen=True, validator=_not_a_flag)]
Words: TypeAlias = Annotated[
    list[str] | None, Parameter(allow_leading_hyphen=True, json_list=False)
]

_DATA, _RECIPE = Group.create_ordered("Data"), Group.create_ordered("Recipe")


def split(values: Sequence[str] | None, whole: Sequence[str] = ()) -> list[str]:
    """The items of a flag that is repeated or lists them with commas. A `whole` one stays whole."""
    return [
        item.strip()
        for value in values or ()
        for item in ([value] if value in whole else value.split(","))
    ]


def assignment(text: str, flag: str) -> tuple[str, str]:
    """The two sides of NAME=VALUE."""
    name, equals, value = text.partition("=")
    if not equals:
        raise PurityError(f"{flag} takes NAME=VALUE, not {text!r}")
    return name.strip(), value.strip()


@Parameter(name="*", group=_DATA)
@dataclass(frozen=True, kw_only=True)
class FileFlags:
    missing: Words = None
    """The words that mean missing, in place of NA, N/A, NaN, null and -."""
    encoding: str = "utf-8"
    """The encoding of the files."""
    no_header: bool = False
    """The first row is data. The columns are x0, x1, ..."""
    names: Words = None
    """The names of the columns, for a file with no header."""

    @property
    def layout(self) -> Layout:
        return Layout(
            self.encoding, not self.no_header, tuple(split(self.names)) if self.names else None
        )

    @property
    def blanks(self) -> list[str] | None:
        return None if self.missing is None else split(self.missing)


@Parameter(name="*", group=_DATA)
@dataclass(frozen=True, kw_only=True)
class DataFlags(FileFlags):
    target: str | None = None
    """The column to predict; by default the last."""
    ignore: Words = None
    """Columns to leave out."""
    categorical: Words = None
    """Columns of numbers to read as categories."""
    ordered: Words = None
    """COLUMN=LOW,...,HIGH: split a category like a number, in this order."""
    weight: str | None = None
    """The column of row weights."""

    def build(self, table: Table) -> Dataset:
        names = [series.name for series in table.series]
        orders = (assignment(text, "--ordered") for text in self.ordered or ())
        return build(
            table,
            self.target,
            split(self.ignore, names),
            split(self.categorical, names),
            self.weight,
            self.blanks,
            {name: split([levels]) for name, levels in orders},
        )

    def read(self, source: str) -> Dataset:
        return self.build(read_table(source, self.layout))

    def held_out(self, source: str | None, like: Dataset, regression: bool) -> Dataset | None:
        """Validation or test rows, read as the training data was."""
        if source is None:
            return None
        schema = evolve(like.schema, classes=()) if regression else like.schema
        return aligned(schema, read_table(source, self.layout), self.weight, self.blanks)


def _amount(text: str, name: str) -> Rational:
    parts = [None if "," in part else number_in(part) for part in text.split("/", 1)]
    with suppress(TypeError, ZeroDivisionError):
        if (amount := Fraction(*parts)) >= 0:  # type: ignore[arg-type]
            return amount
    raise PurityError(f"{name} must be a number of 0 or more, such as 2, 0.25 or 1/3, not {text!r}")


def _setting(name: str, text: str) -> object:
    """The value of a recipe's choice. Text of the wrong form is passed on for the recipe to refuse."""
    choices = fields_dict(Recipe)
    if name not in choices:
        near = "".join(f"; did you mean {other}?" for other in get_close_matches(name, choices, 1))
        raise PurityError(f"--set: a recipe has no choice {name!r}{near}")
    kind = choices[name].type
    if get_origin(kind) is tuple:
        return split([text])
    if kind == Rational:
        return _amount(text, name)
    if get_origin(kind) is Literal:
        return text.lower()
    known = {"true": True, "false": False, "none": None}
    return int(text) if text.isdecimal() and len(text) < 20 else known.get(text.lower(), text)


@Parameter(name="*", group=_RECIPE)
@dataclass(frozen=True, kw_only=True)
class RecipeFlags:
    recipe: Words = None
    """id3, c45, cart, j48, sklearn or rpart. The default is c45, or cart for regression."""
    regression: bool = False
    """Predict a number."""
    max_depth: int | None = None
    """The most tests on a path."""
    min_split: str | None = None
    """The least weight of a node that is split."""
    min_leaf: str | None = None
    """The least weight that two branches must have."""
    min_gain: str | None = None
    """The least gain of a split."""
    min_impurity: str | None = None
    """The least impurity of a node that is split."""
    prune: Pruning | None = None
    """How to prune the grown tree."""
    alpha: str | None = None
    """The price of a leaf; implies --prune cost-complexity."""
    validation: Annotated[str | None, Parameter(allow_leading_hyphen=True)] = None
    """Held-out rows: for reduced-error pruning, or else to stop growth."""
    set: Words = None
    """NAME=VALUE: any other choice of the recipe. See docs/recipes.md."""

    def changes(self) -> dict[str, Any]:
        """The choices that the flags set."""
        amounts = ("min_split", "min_leaf", "min_gain", "min_impurity", "alpha")
        given = {
            "regression": self.regression or None,
            "max_depth": self.max_depth,
            "prune": self.prune or (None if self.alpha is None else "cost-complexity"),
            **{
                name: _amount(text, name)
                for name in amounts
                if (text := getattr(self, name)) is not None
            },
        }
        settings = (assignment(text, "--set") for text in self.set or ())
        named = {name.replace("-", "_"): text for name, text in settings}
        return {k: v for k, v in given.items() if v is not None} | {
            k: _setting(k, v) for k, v in named.items()
        }

    def applied_to(
        self, base: Recipe, classes: Sequence[Label] = (), history: History = ()
    ) -> Recipe:
        recipe, match = evolve(base, **self.changes()), Matcher(classes)
        order = [
            label if (at := match(label)) is None else classes[at] for label in recipe.class_order
        ]
        stops = self.validation is not None and not occasions(
            learner_of(recipe, history=history).prune
        )
        return evolve(
            recipe, class_order=order, validation_stop="worse" if stops else recipe.validation_stop
        )

    def several(self, classes: Sequence[Label] = ()) -> list[Recipe]:
        names = split(self.recipe) or ["cart" if self.changes().get("regression") else "c45"]
        return [self.applied_to(recipe_named(name), classes) for name in names]

    def one(self, classes: Sequence[Label] = ()) -> Recipe:
        first, *others = self.several(classes)
        if others:
            raise PurityError("--recipe: name one; only evaluate takes several")
        return first


FILE_DEFAULTS, DATA_DEFAULTS, RECIPE_DEFAULTS = FileFlags(), DataFlags(), RecipeFlags()
