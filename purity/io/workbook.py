"""An Excel workbook, through openpyxl."""

import warnings
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from attrs import evolve

from purity.io.files import Source, name_of
from purity.io.grid import table_from
from purity.io.table import Layout, Line, Table, check_size, notify
from purity.spec.errors import PurityError


def _rows(values: Any, formulas: Any, name: str) -> Iterator[Line]:
    blank, count = False, 0
    pairs = zip(values.iter_rows(), formulas.iter_rows(), strict=True)
    for line, (row, written) in enumerate(pairs, 1):
        check_size(count := count + len(row) + 1, name)
        for cell, source in zip(row, written, strict=True):
            if cell.data_type == "e" or (
                source.data_type == "f" and cell.value is None and cell.data_type == "n"
            ):
                raise PurityError(
                    f"{name}: the formula in {source.coordinate} has no value; correct it, and save the workbook again"
                )
        cells = ["" if cell.value is None else str(cell.value).strip() for cell in row]
        if any(cells):
            yield Line(line, cells, blank)
        blank = not any(cells)


def read_workbook(source: Source, layout: Layout) -> Table:
    """The table on the first sheet."""
    name = name_of(source)
    try:
        from openpyxl import load_workbook  # noqa: PLC0415 - it is an extra
    except ImportError:
        raise PurityError(f"{name}: to read a workbook, pip install 'purity-trees[xlsx]'") from None
    try:
        with (
            warnings.catch_warnings(action="ignore"),
            Path(source).open("rb") as file,
        ):  # they are of styles
            books = [load_workbook(file, read_only=True, data_only=only) for only in (True, False)]
            sheets: list[Any] = [book.worksheets[0] for book in books]
            for sheet in sheets:
                sheet.reset_dimensions()  # some programs state them wrongly
            rows = list(_rows(sheets[0], sheets[1], name))
    except PurityError:
        raise
    except Exception as error:  # a damaged workbook raises errors of many kinds
        raise PurityError(f"{name}: cannot read it as a workbook: {error}") from None
    if len(books[0].worksheets) > 1:
        notify(f"{name}: only the first sheet, {sheets[0].title!r}, is read")
    width = max((len(row.cells) for row in rows), default=0)
    margin = min((next(i for i, cell in enumerate(row.cells) if cell) for row in rows), default=0)
    check_size(width * len(rows), name)
    padded = [evolve(row, cells=(row.cells + [""] * width)[margin:width]) for row in rows]
    return table_from(padded, name, layout)
