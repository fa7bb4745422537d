"""From rows of text cells to a table: which row is the header, and which rows are not data."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise, zip_longest
from typing import Any, cast

from attrs import evolve, frozen

from purity.io.numbers import Mark, plain
from purity.io.table import Layout, Series, Table, folded, notify
from purity.spec.errors import PurityError

_TOTAL = re.compile(r"(grand )?(totals?|sum):?", re.IGNORECASE)
_RULE = re.compile(r"(?=.*(--|==|:-))[-=+:| ]+|```\w*")  # Markdown's rules and fences
_INDEX = "(index)"
# Orange has a row of types and a row of roles below the header.
_TYPES = {"discrete", "continuous", "string", "time"}
_ROLES = {"class": "target", "c": "target"} | dict.fromkeys(
    ("meta", "m", "ignore", "i", "weight", "w"), "aside"
)


@frozen
class Row:
    """A row that is not an empty line."""

    line: int
    cells: list[str]
    after_blank: bool = False


def _filled(cells: Sequence[str]) -> int:
    """The width of a row without its trailing empty cells."""
    return next((len(cells) - i for i, cell in enumerate(reversed(cells)) if cell), 0)


def _titles(rows: Sequence[Row], has_header: bool) -> int:
    """How many rows of titles and comments come first."""
    width = Counter(len(row.cells) for row in rows[:200]).most_common(1)[0][0]
    filled = max(_filled(row.cells) for row in rows[:200] if len(row.cells) == width)
    for position, (row, following) in enumerate(pairwise(rows)):
        # A row of data can end in empty cells, but a header cannot.
        short = _filled(row.cells) < filled and (has_header or len(row.cells) != width)
        comment = row.cells[0].startswith("#") and (short or len(row.cells) != width)
        if not (comment or (short and (_filled(row.cells) == 1 or following.after_blank))):
            return position
    return len(rows) - 1


def _marks(columns: Sequence[Sequence[str]], separator: str, source: str) -> list[Mark | None]:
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

    decided = [decide(best, has_commas) for best, has_commas, _ in readings]
    for cells, mark in zip(columns, decided, strict=True) if not evidence else ():
        if mark == "," and (cell := next((c for c in cells if "," in c and plain(c)), None)):
            notify(
                f"{source}: {cell} is read with a decimal comma, since semicolons part the cells"
            )
    return decided


def _has_row_names(header: Row, body: Sequence[Row], quoted: bool) -> bool:
    """R's write.table gives its row names no heading. They are numbers, or all names are in quotes."""
    firsts = {row.cells[0] for row in body}
    return (
        {len(row.cells) - len(header.cells) for row in body} == {1}
        and any(row.cells[-1] for row in body)
        and len(firsts) == len(body)
        and (quoted or all(map(str.isdecimal, firsts)))
    )


def _orange_rows(body: Sequence[Row]) -> tuple[list[str], list[str]]:
    """The cells of Orange's rows of types and of roles; none of a row that is not there."""
    types, roles = (
        [cell.casefold() for cell in row.cells] for row in [*body, Row(0, []), Row(0, [])][:2]
    )
    if {*roles} <= {"", *_ROLES} and ("class" in roles or "" in roles) and any(roles):
        known = {"", *_TYPES, *(word[0] for word in _TYPES)}
        if all(word in known or ("class" in roles and " " in word) for word in types):
            return types, roles
    return types if {*types} <= _TYPES else [], []


def _names(first: Row, rows: Sequence[Row], layout: Layout) -> tuple[list[str], bool]:
    """The columns' names, and whether the first row holds them."""
    if layout.names is not None:
        return [*layout.names], [*map(folded, first.cells)] == [*map(folded, layout.names)]
    if not layout.header:
        return [f"x{i}" for i in range(max(_filled(row.cells) for row in rows))], False
    return first.cells[: _filled(first.cells)], True


def table_from(
    every_row: Sequence[Row], source: str, layout: Layout, separator: str = "", quoted: bool = False
) -> Table:
    """The table that some rows hold."""
    every_row = [row for at, row in enumerate(every_row) if not _is_rule(row, at)]
    rows = [row for row in every_row if any(row.cells)]
    if not rows:
        raise PurityError(f"{source}: the file is empty; it needs a header and rows of data")
    expects_header = layout.header and layout.names is None
    row_names = expects_header and _has_row_names(rows[0], rows[1:], quoted)
    skipped = 0 if row_names else _titles(rows, expects_header)
    first = rows[skipped]
    names, has_header = _names(first, rows[skipped:], layout)
    if skipped:
        what = "the header" if has_header else "the first row"
        notify(f"{source}: row {first.line} is taken as {what}, and what is above it as a title")
    names, start = (
        [""] * row_names + names,
        first.line + 1 if has_header else first.line * bool(skipped),
    )
    body = [row for row in (every_row if layout.empty_rows else rows) if row.line >= start]
    types, roles = _orange_rows(body[:2]) if has_header else ([], [])
    body, width = body[bool(types) + bool(roles) :], len(names)
    for row in (row for row in body if any(row.cells)):
        if len(row.cells) < width or _filled(row.cells) > width:
            wanted = f"the header in row {first.line} names" if has_header else "there are"
            raise PurityError(
                f"{source}, row {row.line}: {len(row.cells)} cells, but {wanted} {width} "
                "columns; give every column a name and every row a cell for each, "
                "and quote cells that hold the separator"
            )
    cells = (row.cells[:width] if any(row.cells) else [""] * width for row in body)
    columns, series = list(zip(*cells, strict=True)) or [()] * width, list[Series]()
    marks = _marks(columns, separator, source)
    for position, (name, kind, role) in enumerate(zip_longest(names, types[:width], roles[:width])):
        if not name and position and any(columns[position]):
            raise PurityError(
                f"{source}, row {first.line}: column {position + 1} has no name; the header must be "
                "one row that names every column, or if that row is data, add --no-header"
            )
        if name or any(columns[position]):
            found = Series(name or _INDEX, columns[position], mark=marks[position])
            series.append(_as_declared(found, kind, role, source))
    table = Table(source, series, len(body), [row.line for row in body])
    _notice_odd_rows(
        table, evolve(first, cells=names) if has_header and expects_header else None, body
    )
    return table


def _is_rule(row: Row, position: int) -> bool:
    """A line of dashes. Further down, several cells of them may be a row of missing values."""
    return (position < 3 or len(row.cells) == 1) and bool(_RULE.fullmatch(" ".join(row.cells)))


def _as_declared(series: Series, kind: str | None, role: str | None, source: str) -> Series:
    """The column with Orange's type and role; or set aside, if it only names the rows."""
    if series.name in (_INDEX, "Unnamed: 0") and len({*series.cells}) == len(series.cells):
        notify(f"{source}: the first column has no name, and is left out as the rows' names")
        return evolve(series, role="aside")
    if role in ("weight", "w"):
        notify(f"{source}: the column {series.name!r} holds weights; use them with --weight")
    if kind in ("discrete", "d") or " " in (kind or ""):
        cells = [None if cell in ("", "?") else cell for cell in series.cells]
        series = evolve(series, cells=cells, kind="categorical")
    return evolve(series, role=cast("Any", _ROLES.get(role or ""))) if role else series


def _notice_odd_rows(table: Table, header: Row | None, body: Sequence[Row]) -> None:
    if empty := [at for at, row in enumerate(body) if not any(row.cells)]:
        table.notice(
            f"every cell is empty here ({len(empty)} in all); each such row gets an answer",
            row=empty[0],
        )
    if not (body := [row for row in body if any(row.cells)]):
        return
    if header and _looks_like_data(header, body):
        table.notice(
            f"the header in row {header.line} looks like data, or is repeated below; "
            "if the file has no header, add --no-header or --names"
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


def _looks_like_data(header: Row, body: Sequence[Row]) -> bool:
    above_numbers = [
        name
        for name, cell in zip(header.cells, body[0].cells, strict=False)
        if name and plain(cell)
    ]
    repeats = [
        bool(name) and any(row.cells[i] == name for row in body[:1000])
        for i, name in enumerate(header.cells)
    ]
    numeric = bool(above_numbers) and all(map(plain, above_numbers))
    return numeric or 2 * sum(repeats) > len(repeats) or (repeats[-1] and len(header.cells[-1]) > 1)
