"""Converting a raw column into a numeric or a categorical one."""

import math
import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from contextlib import suppress
from itertools import repeat
from typing import TypeAlias, cast

from toolz import groupby

from purity.io.notices import notice_alike_levels, notice_row_numbers, notice_text
from purity.io.numbers import INFINITY, compact, number_in, parse, plain, text_of
from purity.io.table import Cells, Series, Table, listed
from purity.io.texts import Texts
from purity.spec.data import Attribute, Column, Label, pack
from purity.spec.errors import PurityError
from purity.spec.numbers import Rational, exact
from purity.spec.options import option

Missing: TypeAlias = Collection[str] | None  # the user's own markers of a missing value

ALWAYS_MISSING = ("", "?")
USUALLY_MISSING = ("na", "n/a", "nan", "null", "-")
# What Python, pandas, databases and spreadsheets write for a missing value. Each may also be a category.
_PERHAPS_MISSING = re.compile(
    r"None|<NA>|NaT|\\N|#N/A|#NAME\?|#(DIV/0|VALUE|REF|NUM|NULL|SPILL|CALC)!"
)


def is_usually_missing(value: Label) -> bool:
    """Whether a value is one of the usual markers of a missing value, such as NA."""
    return isinstance(value, str) and value.casefold() in USUALLY_MISSING


def cells_of(series: Series, table: Table) -> Cells:
    """The values of a column as Python objects, unpacked if necessary."""
    if series.fault:
        raise table.error(series.fault, series.name)
    if not isinstance(series.cells, bytes):
        return list(series.cells) if isinstance(series.cells, Texts) else series.cells
    keys = Column(series.cells).keys
    return [None if key != key else int(key) if series.whole else key for key in keys]  # noqa: PLR0124 - NaN


def blanks(
    series: Series, values: Iterable[Label | None], missing: Missing, usual: bool
) -> set[Label | None]:
    """The values that mark a missing value. The `usual` markers apply only to attributes."""
    values = set(values)
    found: set[Label | None] = {None}
    if missing:
        numbers = {number_in(word) for word in missing} - {None}
        found |= {
            v
            for v in values
            if v is not None and (text_of(v) in missing or (numbers and _spells(v, numbers)))
        }
    if series.kind is None:
        words = {v: v.strip().casefold() for v in values if isinstance(v, str)}
        usual_words = [
            w
            for w in USUALLY_MISSING
            if usual and missing is None and (w != "-" or "+" not in words)
        ]
        found |= {
            value for value, word in words.items() if word in ALWAYS_MISSING or word in usual_words
        }
    return found


def _spells(value: Label, numbers: Collection[Rational | None]) -> bool:
    with suppress(PurityError):
        return not isinstance(value, bool) and number_in(value) in numbers
    return False


def numbers_in(
    series: Series, cells: Cells, values: Iterable[Label], table: Table
) -> dict[Label, float | Rational]:
    """Map each numeric value to its number. Booleans are not numeric."""
    numbers: dict[Label, float | Rational] = {}
    for value in values:
        try:
            if not isinstance(value, str | bool):
                numbers[value] = compact(value)
            elif isinstance(value, str) and (text := plain(value.strip(), series.mark or ".")):
                numbers[value] = parse(text)
        except PurityError as error:
            raise table.error(str(error), series.name, cells.index(value)) from None
    return numbers


def is_numberlike(value: Label, series: Series) -> bool:
    """Whether a value is a number or an infinity. This is cheaper than parsing it."""
    if isinstance(value, str):
        return bool(plain(value.strip(), series.mark or ".") or INFINITY.fullmatch(value.strip()))
    return not isinstance(value, bool)


def _bare_numbers(series: Series, missing: Missing, usual: bool) -> Column | None:
    """A fast way to convert a column of plainly written numbers. It gives None for any other."""
    is_plain = series.kind is None and series.mark == "." and missing is None and usual
    packed = series.cells.doubles() if is_plain and isinstance(series.cells, Texts) else None
    return None if packed is None else Column(packed)


def number_column(series: Series, table: Table, missing: Missing, usual: bool = True) -> Column:
    """Convert a column whose known values must all be numbers."""
    if isinstance(series.cells, bytes) and not missing:
        import numpy as np  # noqa: PLC0415 - packed cells came from it

        if (infinite := np.isinf(np.frombuffer(series.cells))).any():
            raise table.error(
                "the number is infinite; replace it, or leave the cell empty",
                series.name,
                int(infinite.argmax()),
            )
        return Column(series.cells)
    if column := _bare_numbers(series, missing, usual):
        return column
    cells = cells_of(series, table)
    values = dict.fromkeys(cells)
    blank = blanks(series, values, missing, usual)
    known = [value for value in values if value is not None and value not in blank]
    numbers = numbers_in(series, cells, known, table)
    for value in known:
        if value not in numbers:
            what = "is infinite" if INFINITY.fullmatch(str(value).strip()) else "is not a number"
            raise table.error(
                f"{listed([value])} {what}; correct it, or name it with {option('missing')}",
                series.name,
                cells.index(value),
            )
        if series.mark is None and {",", "."} & set(str(value)):
            raise table.error(
                f"{value!r} could have a decimal mark or a thousands separator; write numbers without "
                f"separators and with a decimal point, or use {option('categorical')}",
                series.name,
                cells.index(value),
            )
    return packed_numbers(cells, numbers)


def weight_column(series: Series, table: Table) -> Column:
    """Convert a column of row weights, which must be known and not negative."""
    column = number_column(series, table, None)
    bad = {key for key in set(column.keys) if not math.isnan(key) and column.cell(key) < 0}
    for row, key in enumerate(column.keys):
        if math.isnan(key) or key in bad:
            what = "missing" if math.isnan(key) else "negative"
            raise table.error(
                f"the weight is {what}; every row needs a weight of 0 or more", series.name, row
            )
    return column


def packed_numbers(cells: Cells, numbers: Mapping[Label, float | Rational]) -> Column:
    """Pack a numeric column as doubles or, if some number is not a double, as ranks."""
    if all(isinstance(number, float) for number in numbers.values()):
        return packed(cells, {value: float(number) for value, number in numbers.items()})
    ordered = sorted(set(map(exact, numbers.values())))
    ranks = {number: rank for rank, number in enumerate(ordered)}
    return Column(
        packed(cells, {value: ranks[exact(n)] for value, n in numbers.items()}).packed,
        tuple(ordered),
    )


def packed(cells: Cells, keys: Mapping[Label, float], labels: Iterable[Label] = ()) -> Column:
    """Pack the key of each value into a column, with NaN for a value that has no key."""
    return pack(map(keys.get, cast("Sequence[Label]", cells), repeat(math.nan)), labels=labels)


def _spellings(series: Series, values: Sequence[Label], table: Table) -> dict[Label, Label]:
    """Map each category in a file to its first spelling, so TRUE and true, or 1 and 1.0, are one.

    Categories that do not come from a file's text stay as they are, and are left out.
    """
    if table.lines is None or series.kind is not None:
        return {}
    texts = [value for value in values if isinstance(value, str)]
    if len(texts) < len(values):
        return {}
    decimals = {
        text: plain(text, series.mark or ".") if series.mark == "," else text for text in texts
    }
    # A regression target may have markers of missing values among its numbers.
    is_number = all(plain(text, series.mark or ".") or is_usually_missing(text) for text in texts)

    def meaning(text: str) -> str:
        if is_number:
            return re.sub(r"(\.\d*[1-9])0+$|\.0*$", r"\1", decimals[text] or text)
        return text.casefold() if text.casefold() in ("true", "false") else text

    alike = groupby(meaning, texts)
    first = {text: alike[meaning(text)][0] for text in texts}
    return {text: (decimals[first[text]] or text) if is_number else first[text] for text in texts}


def level_column(
    series: Series, table: Table, missing: Missing, usual: bool, counted: Sequence[int] | None
) -> tuple[tuple[Label, ...], Column]:
    """Convert a categorical column, and return its categories too.

    Unless they are declared, the categories are those of the `counted` rows, in order of
    appearance.
    """
    cells = cells_of(series, table)
    values = dict.fromkeys(cells)
    blank = blanks(series, values, missing, usual)
    known = [value for value in values if value is not None and value not in blank]
    for value in known:
        if isinstance(value, float) and math.isinf(value):
            raise table.error(
                "the number is infinite; replace it, or leave the cell empty",
                series.name,
                cells.index(value),
            )
    spelling = _spellings(series, known, table)
    if series.levels is not None:
        levels = labels = tuple(level for level in series.levels if level not in blank)
        if strays := set(known) - set(levels):
            row = next(row for row, cell in enumerate(cells) if cell in strays)
            raise table.error(
                f"{cells[row]!r} is not among the declared categories {listed(levels)}; "
                f"declare it, or name it with {option('missing')}",
                series.name,
                row,
            )
    else:
        levels = labels = tuple(dict.fromkeys(spelling.values()) if spelling else known)
        if counted is not None:
            seen = (
                cell for row in counted if (cell := cells[row]) is not None and cell not in blank
            )
            levels = tuple(dict.fromkeys(spelling.get(value, value) for value in seen))
            labels = tuple(dict.fromkeys([*levels, *labels]))
        _notice_missing_words(series, table, [value for value in values if value in blank], missing)
        _notice_doubtful_words(series, table, levels, missing)
        notice_alike_levels(series, table, cells, levels)
    position = {label: code for code, label in enumerate(labels)}
    if spelling:
        position = {value: position[spelling[value]] for value in known}
    return levels, packed(cells, position, labels)


def _notice_missing_words(series: Series, table: Table, blank: Cells, missing: Missing) -> None:
    words = [
        value for value in blank if isinstance(value, str) and value.strip() not in ALWAYS_MISSING
    ]
    if words and missing is None:
        table.notice(
            f"{listed(words)} is read as missing; "
            f"if it is a category, list the markers of missing values with {option('missing')}",
            series.name,
        )


def _notice_doubtful_words(
    series: Series, table: Table, levels: Sequence[Label], missing: Missing
) -> None:
    words = [
        level for level in levels if isinstance(level, str) and _PERHAPS_MISSING.fullmatch(level)
    ]
    if words and missing is None and series.kind is None:
        table.notice(
            f"{listed(words)} is read as a value; if it marks a missing value, name it with {option('missing')}",
            series.name,
        )


def attribute_column(
    series: Series, table: Table, missing: Missing, categorical: bool, counted: Sequence[int] | None
) -> tuple[Attribute, Column]:
    """Infer an attribute's kind, and convert its column. It is numeric if all its known values are."""
    if not categorical and (series.kind == "numeric" or isinstance(series.cells, bytes)):
        return Attribute(series.name, "numeric"), number_column(series, table, missing)
    if not categorical and (column := _bare_numbers(series, missing, usual=True)):
        notice_row_numbers(series, table, column)
        return Attribute(series.name, "numeric"), column
    if not categorical and series.kind is None:
        cells = cells_of(series, table)
        values = dict.fromkeys(cells)
        blank = blanks(series, values, missing, usual=True)
        known = [value for value in values if value is not None and value not in blank]
        odd = dict.fromkeys(value for value in known if not is_numberlike(value, series))
        if not odd:
            column = number_column(series, table, missing)
            notice_row_numbers(series, table, column)
            return Attribute(series.name, "numeric"), column
        notice_text(series, table, cells, known, odd)
    levels, column = level_column(series, table, missing, True, counted)
    return Attribute(
        series.name,
        "ordered" if series.kind == "ordered" and not categorical else "categorical",
        levels,
    ), column
