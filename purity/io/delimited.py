"""CSV and TSV, as people and spreadsheets save them."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import islice, pairwise

from attrs import frozen

from purity.io.numbers import Mark, plain
from purity.io.table import Series, Table, check_size, notify
from purity.spec.errors import PurityError

_SEPARATORS = "\t;,|"  # a comma is also a decimal mark, so it loses a draw
_HINT = re.compile(r"sep=(.)[ \t]*(?:\r\n|\r|\n)", re.IGNORECASE)
_TOTAL = re.compile(r"(grand )?(totals?|sum):?", re.IGNORECASE)


@frozen
class _Row:
    line: int
    cells: list[str]
    after_blank: bool


def _rows(text: str, separator: str, source: str, strict: bool) -> Iterator[_Row]:
    """The rows that are not blank."""
    if strict and separator != "\t":
        # The csv module takes spaces before an opening quote, but not after a closing one.
        text = re.sub(rf'("[^"]*") +(?=[{re.escape(separator)}\r\n]|\Z)|("[^"]*")', r"\1\2", text)
    reader = csv.reader(
        io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True, strict=strict
    )
    line, blank = 1, False
    try:
        for row in reader:
            cells = [cell.strip() for cell in row]
            if any(cells):
                yield _Row(line, cells, blank)
            line, blank = reader.line_num + 1, not any(cells)
    except csv.Error as error:
        if strict:
            raise PurityError(f"{source}, row {line}: {error}; check the quotation marks") from None


def _separator(text: str, source: str) -> str:
    """The separator that gives the most rows one width."""

    def agreement(separator: str) -> int:
        widths = Counter(
            len(row.cells) for row in islice(_rows(text[:1_000_000], separator, source, False), 200)
        )
        return max((rows for width, rows in widths.items() if width > 1), default=0)

    best = max(_SEPARATORS, key=agreement)
    # In a file of one column, a stray separator in a few cells is no separator.
    return best if agreement(best) else ","


def _filled(cells: Sequence[str]) -> int:
    """The width of a row without its trailing empty cells."""
    return next(len(cells) - i for i, cell in enumerate(reversed(cells)) if cell)


def _header_position(rows: Sequence[_Row]) -> int:
    """How many rows of titles and comments come first."""
    width = Counter(len(row.cells) for row in rows[:200]).most_common(1)[0][0]
    filled = max(_filled(row.cells) for row in rows[:200] if len(row.cells) == width)
    for position, (row, following) in enumerate(pairwise(rows)):
        short = _filled(row.cells) < filled
        comment = row.cells[0].startswith("#") and (short or len(row.cells) != width)
        if not (comment or (short and (_filled(row.cells) == 1 or following.after_blank))):
            return position
    return len(rows) - 1


def _marks(columns: Sequence[Sequence[str]], separator: str) -> list[Mark | None]:
    """Each column's decimal mark. Where 1,234 fits both, the other columns decide."""
    marks: tuple[Mark, Mark] = (".", ",")
    readings = []
    for cells in columns:
        marked = [cell for cell in set(cells) if "." in cell or "," in cell]
        fits = {mark: sum(plain(cell, mark) is not None for cell in marked) for mark in marks}
        best = [mark for mark in marks if fits[mark] == max(fits.values()) > 0]
        readings.append(
            (
                best,
                any("," in cell and plain(cell) for cell in marked),
                max(fits.values()) == len(marked),
            )
        )
    evidence = {best[0] for best, _, all_numbers in readings if len(best) == 1 and all_numbers}

    def decide(best: list[Mark], has_commas: bool) -> Mark | None:
        if len(best) < 2:
            return best[0] if best else "."
        if not has_commas:
            return None if evidence == {","} else "."
        return "," if evidence == {","} or (not evidence and separator == ";") else None

    return [decide(best, has_commas) for best, has_commas, _ in readings]


def parse_delimited(text: str, source: str) -> Table:
    """A table from text whose first full row is the header."""
    if hint := _HINT.match(text):
        text = "\n" + text[hint.end() :]
    separator = hint[1] if hint and hint[1] in _SEPARATORS else _separator(text, source)
    check_size(text.count(separator), source)
    rows = list(_rows(text, separator, source, strict=True))
    if not rows:
        raise PurityError(f"{source}: the file is empty; it needs a header and rows of data")
    skipped = _header_position(rows)
    header, *body = rows[skipped:]
    if skipped:
        notify(
            f"{source}: row {header.line} is taken as the header, and what is above it as a title"
        )
    width = _filled(header.cells)
    for row in body:
        if len(row.cells) < width or _filled(row.cells) > width:
            raise PurityError(
                f"{source}, row {row.line}: {len(row.cells)} cells, but the header in row {header.line} names {width} "
                "columns; give every column a name and every row a cell for each, "
                "and quote cells that hold the separator"
            )
    columns = list(zip(*(row.cells[:width] for row in body), strict=True)) or [()] * width
    series = []
    for position, (name, cells, mark) in enumerate(
        zip(header.cells, columns, _marks(columns, separator), strict=False)
    ):
        if not name and position and any(cells):
            raise PurityError(
                f"{source}, row {header.line}: column {position + 1} has no name; "
                "the header must be one row that names every column"
            )
        if name or any(cells):
            series.append(Series(name or "(index)", cells, mark=mark))
    table = Table(source, series, len(body), [row.line for row in body])
    _notice_odd_rows(table, header, body)
    return table


def _notice_odd_rows(table: Table, header: _Row, body: Sequence[_Row]) -> None:
    above_numbers = [
        name for name, cell in zip(header.cells, body[0].cells, strict=False) if plain(cell)
    ]
    repeats = [
        name
        for i, name in enumerate(header.cells)
        if name and any(row.cells[i] == name for row in body[:1000])
    ]
    numeric = above_numbers and all(map(plain, above_numbers))
    if numeric or 2 * len(repeats) > len(table.series):
        table.notice(
            f"the header in row {header.line} looks like data, or is repeated below; "
            "the first row, and only it, must name the columns"
        )
    if len(table.series) > 1 and set(body[0].cells) <= {"", "-"}:
        table.notice(
            "this looks like a row of units, but is read as data; delete it if it is one", row=0
        )
    last = body[-1].cells[0]
    if _TOTAL.fullmatch(last) and all(row.cells[0] != last for row in body[:-1]):
        table.notice(
            "this looks like a row of totals, but is read as data; delete it if it is one",
            row=len(body) - 1,
        )
