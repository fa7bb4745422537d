"""Noticing a column that can be read, but perhaps not as its author meant."""

import re
import unicodedata
from collections.abc import Collection, Sequence
from itertools import pairwise

from toolz import groupby

from purity.io.numbers import plain
from purity.io.table import Cells, Series, Table, listed, notify
from purity.spec.data import Column, Label, Schema

_DRESSED_NUMBER = re.compile(
    r"[$€£¥(] ?[-+]?\d[\d.,]*\)?|[-+]?\d[\d.,]*(-| ?[%$€£°]\w?| [^\W\d]{1,4})"
)
_FEW_ROWS = 5  # below this, a column may well differ in every row


def notice_alike_levels(
    series: Series, table: Table, cells: Cells, levels: Sequence[Label]
) -> None:
    """Two levels that may be one, spelt in two ways."""
    texts = [level for level in levels if isinstance(level, str)]
    for first, *others in groupby(_loosely, texts).values():
        if others and others[0] in cells:
            table.notice(
                f"{others[0]!r} and {first!r} differ only in letter case, spacing or punctuation, and are kept apart; "
                "spell them alike if they are one level",
                series.name,
                cells.index(others[0]),
            )
            return


def _loosely(text: str) -> str:
    typed = unicodedata.normalize("NFKC", text).translate(str.maketrans("’–", "'-"))
    return " ".join(typed.casefold().split()).removesuffix(".")


def notice_row_numbers(series: Series, table: Table, column: Column) -> None:
    """Numbers that only count the rows."""
    keys = column.keys
    rising = all(a.is_integer() and b.is_integer() and a < b for a, b in pairwise(keys))
    if table.rows >= _FEW_ROWS and rising and keys[0] in (0, 1) and keys[-1] < 2 * table.rows:
        table.notice("this looks like a row number; if so, leave it out with --ignore", series.name)


def notice_text(
    series: Series, table: Table, cells: Cells, known: Sequence[Label], odd: Collection[Label]
) -> None:
    """Text that may be meant as numbers, or as names. The `odd` values are not numbers."""
    numbers = set(known) - set(odd)
    first = next(iter(odd))
    dressed = all(_DRESSED_NUMBER.fullmatch(str(value)) for value in odd)
    if dressed or (
        numbers and sum(cell in numbers for cell in cells) >= sum(cell in odd for cell in cells)
    ):
        table.notice(
            f"{listed([first])} is not a number, so the column is read as categories; "
            "correct it, name it with --missing, or confirm with --categorical",
            series.name,
            cells.index(first),
        )
    elif len(known) == table.rows >= _FEW_ROWS:
        table.notice(
            "this differs in every row; if it is a name or an id, leave it out with --ignore",
            series.name,
        )


def notice_measurements(schema: Schema) -> None:
    """Classes that are all numbers, and are many or are not whole."""
    numbers = [
        label if isinstance(label, float | int) else plain(str(label)) for label in schema.classes
    ]
    if (
        len(numbers) > 2
        and None not in numbers
        and (
            len(numbers) > 30
            or not all(float(n or 0).is_integer() for n in numbers if len(str(n)) < 300)
        )
    ):
        notify(
            f"the target {schema.target!r} looks like measurements, but is taken as {len(numbers)} classes; "
            "to predict a number, use --regression (regression=True)"
        )
