"""Data sets from files and from Python."""

import math
import os
import unicodedata
from collections.abc import Collection, Iterable, Mapping
from importlib.resources import files
from pathlib import Path
from typing import TypeAlias, cast

from attrs import evolve

from purity.io.arff import is_arff, parse_arff
from purity.io.columns import (
    USUALLY_MISSING,
    Missing,
    attribute_column,
    blanks,
    cells_of,
    level_column,
    weight_column,
)
from purity.io.delimited import parse_delimited
from purity.io.files import Source, name_of, read_text
from purity.io.frames import TableLike, series_of, table_of
from purity.io.table import Series, Table
from purity.spec.data import Dataset, Label, Schema
from purity.spec.errors import PurityError

Ordered: TypeAlias = Mapping[str, Iterable[Label]]  # some columns' levels, from low to high

EXAMPLES = ("weather", "weather-numeric", "melon", "iris")


def parse_table(text: str, source: str) -> Table:
    """A table from the text of a CSV, TSV or ARFF file."""
    text = unicodedata.normalize("NFC", text)
    return (parse_arff if is_arff(text) or source.lower().endswith(".arff") else parse_delimited)(
        text, source
    )


def read_table(source: Source, encoding: str = "utf-8") -> Table:
    """A table from a file, from standard input, or by the name of a bundled example."""
    if source in EXAMPLES and not Path(source).is_file():
        return parse_table(
            (files("purity") / "examples" / f"{source}.csv").read_text("utf-8"), name_of(source)
        )
    if isinstance(source, str) and source.isidentifier() and not os.path.lexists(source):
        raise PurityError(
            f"{source}: there is no such file, and the bundled examples are {', '.join(EXAMPLES)}"
        )
    return parse_table(read_text(source, encoding), name_of(source))


def _names(names: Iterable[str]) -> list[str]:
    return [names] if isinstance(names, str) else list(names)


def _ranked(series: Series, levels: tuple[Label, ...], table: Table, missing: Missing) -> Series:
    """The column with its levels declared in this order."""
    if len(set(levels)) < len(levels):
        raise table.error("a level is repeated in its order", series.name)
    cells = cells_of(series, table)
    blank = blanks(series, cells, missing, usual=True) - set(levels)
    return evolve(
        series,
        cells=[None if cell in blank else cell for cell in cells],
        kind="ordered",
        levels=levels,
    )


def build(
    table: Table,
    target: str | None = None,
    ignore: Iterable[str] = (),
    categorical: Iterable[str] = (),
    weight: str | None = None,
    missing: Missing = None,
    ordered: Ordered | None = None,
) -> Dataset:
    """Give each column of a table its role and its type."""
    ranked = {
        table.find(name, "to order").name: tuple(levels) for name, levels in (ordered or {}).items()
    }
    table = evolve(
        table,
        series=[
            _ranked(s, ranked[s.name], table, missing) if s.name in ranked else s
            for s in table.series
        ],
    )
    missing = None if missing is None else _names(missing)
    weight_series = table.weights if weight is None else table.find(weight, "for the weights")
    unused = {table.find(name, "to ignore").name for name in _names(ignore)} | {
        weight_series and weight_series.name
    }
    used = [series for series in table.series if series.name not in unused]
    if not used:
        raise table.error("no column is left to be the target")
    goal = used[-1] if target is None else table.find(target, "to be the target")
    if goal.name in unused:
        raise table.error("the target cannot also be ignored or be the weight", goal.name)
    as_levels = {table.find(name, "to make categorical").name for name in _names(categorical)}

    weights = None if weight_series is None else weight_column(weight_series, table)
    counted = None
    if weights is not None:
        zero = {key for key in set(weights.keys) if not weights.cell(key)}
        counted = [row for row, key in enumerate(weights.keys) if key not in zero] if zero else None
    classes, targets = level_column(goal, table, missing, False, counted)
    if any(map(math.isnan, targets.keys)):
        unknown = sum(map(math.isnan, targets.keys))
        counted = [
            row
            for row in (range(table.rows) if counted is None else counted)
            if not math.isnan(targets.keys[row])
        ]
        if counted:
            table.notice(
                f"{unknown} of {table.rows} rows have no value here, and are left out of training",
                goal.name,
            )
    if counted == []:
        raise table.error(
            "no row has both a value here and some weight; choose another column with --target",
            goal.name,
        )
    if target is None and len(classes) == 1 < table.rows:
        table.notice(
            "the last column is the target, but has only one value; choose another with --target",
            goal.name,
        )
    for label in classes if missing is None and goal.kind is None else ():
        if isinstance(label, str) and label.casefold() in USUALLY_MISSING and label != "-":
            table.notice(
                f"{label!r} is read as a class, except in regression; if it means unknown, name it with --missing",
                goal.name,
            )

    typed = [
        attribute_column(s, table, missing, s.name in as_levels, counted)
        for s in used
        if s is not goal
    ]
    schema = Schema(tuple(attribute for attribute, _ in typed), goal.name, classes)
    return Dataset(schema, tuple(column for _, column in typed), targets, weights)


def read(
    source: Source,
    *,
    target: str | None = None,
    ignore: Iterable[str] = (),
    categorical: Iterable[str] = (),
    weight: str | None = None,
    missing: Collection[str] | None = None,
    ordered: Ordered | None = None,
    encoding: str = "utf-8",
) -> Dataset:
    """Read a CSV, TSV or ARFF file, or a bundled example. The default target is the last column.

    >>> read("weather").schema.classes
    ('no', 'yes')
    """
    return build(
        read_table(source, encoding), target, ignore, categorical, weight, missing, ordered
    )


def dataset(
    data: TableLike,
    *,
    target: str | Iterable[object] | None = None,
    ignore: Iterable[str] = (),
    categorical: Iterable[str] = (),
    weight: str | Iterable[object] | None = None,
    missing: Collection[str] | None = None,
    ordered: Ordered | None = None,
    names: Iterable[str] | None = None,
) -> Dataset:
    """Make a data set from columns, row mappings, a NumPy array or a data frame.

    `target` and `weight` are each a column's name, or its cells. An array's columns are
    called x0, x1, ... unless `names` says otherwise.

    >>> len(dataset({"x": [1, 2, 3], "y": ["a", "b", "b"]}, target="y"))
    3
    """
    given = {"target": target, "weight": weight}
    extra = {
        role: series_of(role, cells)
        for role, cells in given.items()
        if not isinstance(cells, str | None)
    }
    table = table_of(data, None if names is None else list(names), list(extra.values()))
    added = dict(zip(extra, table.series[len(table.series) - len(extra) :], strict=True))
    goal, mass = (
        added[role].name if role in added else cast("str | None", given[role]) for role in given
    )
    return build(table, goal, ignore, categorical, mass, missing, ordered)
