"""Joining a data set to a recipe, and choosing the plain or the fast path for it."""

import math
from collections.abc import Callable, Sequence
from typing import Literal, NamedTuple, TypeAlias

from attrs import evolve

from purity.io.align import aligned, as_table
from purity.io.columns import USUALLY_MISSING
from purity.io.numbers import number_in
from purity.io.table import listed
from purity.spec.data import Column, Dataset, Label, Schema, pack
from purity.spec.errors import PurityError
from purity.spec.learn import needs_validation
from purity.spec.numbers import Rational
from purity.spec.plain import examples_of, plain_rows
from purity.spec.problem import Problem
from purity.spec.recipe import Recipe
from purity.spec.rows import Example, Rows
from purity.spec.subsets import MAX_SUBSET_LEVELS

Engine: TypeAlias = Literal["auto", "plain", "fast"]
Progress: TypeAlias = Callable[[float], object]  # called with the part done, from 0 to 1

SMALL_TABLE = 120  # cells; below this, the plain path ends before NumPy has loaded
MAX_CLASSES = 1_000


def in_float32(schema: Schema, columns: Sequence[Column]) -> tuple[Column, ...]:
    """The columns with every number rounded to single precision, as scikit-learn reads them."""
    import numpy as np  # noqa: PLC0415 - slow to import

    def cast(column: Column, name: str) -> Column:
        keys = np.frombuffer(column.packed)
        if column.numbers:
            keys = np.array([math.nan if cell is None else float(cell) for cell in column.cells()])
        with np.errstate(over="ignore"):
            keys = keys.astype(np.float32).astype(float) + 0.0
        if np.isinf(keys).any():
            raise PurityError(
                f"column {name!r} has a number too great for float32, which this recipe rounds to"
            )
        return Column(keys.tobytes())

    pairs = zip(schema.attributes, columns, strict=True)
    return tuple(cast(column, a.name) if a.kind == "numeric" else column for a, column in pairs)


def take(data: Dataset, rows: Sequence[int]) -> Dataset:
    """These rows, under the same schema. A row may be taken more than once."""
    import numpy as np  # noqa: PLC0415 - slow to import

    at = np.array(rows, np.intp)

    def some(column: Column) -> Column:
        return evolve(column, packed=np.frombuffer(column.packed)[at].tobytes())

    weights = None if data.weights is None else some(data.weights)
    return Dataset(data.schema, tuple(map(some, data.columns)), some(data.target), weights)


class Outcome(NamedTuple):
    """A row that counts: where it is, its class or number, and its weight."""

    row: int
    target: Rational
    weight: Rational


def outcomes_of(problem: Problem) -> list[Outcome]:
    """The rows that have a target and some weight, without their cells."""
    bare = evolve(problem, data=evolve(problem.data, columns=()))
    return [Outcome(row.position, row.target, row.weight) for row in examples_of(bare)]


def _outcome(label: Label, target: str) -> Rational | None:
    number = number_in(label)
    if number is None and str(label).casefold() not in USUALLY_MISSING:
        raise PurityError(
            f"regression needs numbers, but column {target!r} has {listed([label])}; choose another with --target"
        )
    return number


def check_arguments(data: object, recipe: object) -> None:
    """Say what to pass, for the two mistakes that newcomers make."""
    if not isinstance(data, Dataset):
        raise PurityError(
            f"expected a Dataset, not a {type(data).__name__}; make one with purity.read or purity.dataset"
        )
    if not isinstance(recipe, Recipe):
        raise PurityError(f"expected a Recipe such as purity.C45, not {recipe!r}")


def problem_of(data: Dataset, recipe: Recipe) -> Problem:
    """The data as the recipe reads it."""
    check_arguments(data, recipe)
    if recipe.float32:
        data = evolve(data, columns=in_float32(data.schema, data.columns))
    if not recipe.regression:
        return Problem(data, recipe)
    outcomes = [_outcome(label, data.schema.target) for label in data.target.labels]
    if any(outcome is None for outcome in outcomes):
        keys = (
            math.nan if math.isnan(key) or outcomes[int(key)] is None else key
            for key in data.target.keys
        )
        data = evolve(data, target=pack(keys, labels=data.target.labels))
    return Problem(data, recipe, tuple(outcome or 0 for outcome in outcomes))


def check_limits(problem: Problem) -> None:
    """Refuse a problem that is past a stated limit."""
    schema = problem.schema
    if len(schema.classes) > MAX_CLASSES:
        raise PurityError(
            f"column {schema.target!r} has {len(schema.classes):,} classes, and the limit is {MAX_CLASSES:,}; "
            "for a numeric target use --regression, or choose another with --target"
        )
    every_subset = problem.recipe.categorical == "subset" and len(schema.classes) > 2
    for a in schema.attributes:
        if every_subset and a.kind == "categorical" and len(a.levels) > MAX_SUBSET_LEVELS:
            raise PurityError(
                f"column {a.name!r} has {len(a.levels)} levels, and with three classes or more a subset "
                f"search is limited to {MAX_SUBSET_LEVELS}; merge some, or use --set categorical=one-level"
            )


def root_rows(problem: Problem, engine: Engine = "auto") -> Rows:
    """The rows at the root. Both paths give the same tree."""
    if engine not in ("auto", "plain", "fast"):
        raise PurityError(f"engine must be auto, plain or fast, not {engine!r}")
    check_limits(problem)
    _ = problem.attributes, problem.classes  # a preference for an unknown name fails here
    rows: Rows
    if engine == "plain" or (
        engine == "auto" and len(problem.data) * len(problem.data.columns) <= SMALL_TABLE
    ):
        rows = plain_rows(problem)
    else:
        from purity.fast.rows import fast_rows  # noqa: PLC0415 - loads NumPy

        rows = fast_rows(problem)
    if not rows.count:
        raise PurityError(
            "no row is left to learn from: each lacks a target, a weight or every attribute"
        )
    return rows


def held_out_problem(schema: Schema, recipe: Recipe, data: Dataset) -> Problem:
    """Validation or test rows, in the terms of the training data."""
    schema = evolve(schema, classes=()) if recipe.regression else schema
    if isinstance(data, Dataset) and data.schema != schema:
        data = aligned(schema, as_table(data))
    return problem_of(data, recipe)


def held_out(schema: Schema, recipe: Recipe, data: Dataset) -> list[Example]:
    """The held-out rows that count."""
    return examples_of(held_out_problem(schema, recipe, data))


def validation_rows(problem: Problem, validation: Dataset | None) -> list[Example]:
    """The validation rows, which must be given exactly when the recipe uses them."""
    if needs_validation(problem.recipe) and validation is None:
        raise PurityError("this recipe prunes by a validation set; give one with --validation")
    if validation is None:
        return []
    if not needs_validation(problem.recipe):
        raise PurityError(
            "this recipe has no use for a validation set; set prune='reduced-error' or validation_stop"
        )
    return held_out(problem.schema, problem.recipe, validation)
