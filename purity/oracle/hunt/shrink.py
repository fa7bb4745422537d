"""Making a failing table smaller and plainer, for as long as it still fails."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain, combinations, islice

from purity.oracle.hunt.programs import Columns, Value

_DETOURS = 1500  # tables to try that lose a row and change a cell at once


def size(table: Columns) -> tuple[int, ...]:
    """Rows, then columns, missing cells, distinct values and characters: less is simpler."""
    cells = [cell for column in table.values() for cell in column]
    distinct = sum(len(set(column)) for column in table.values())
    return len(table["y"]), len(table), cells.count(None), distinct, sum(len(str(c)) for c in cells)


def _without(table: Columns, rows: Iterable[int]) -> Columns:
    gone = set(rows)
    return {
        name: [c for row, c in enumerate(cells) if row not in gone] for name, cells in table.items()
    }


def _known(cells: Sequence[Value]) -> Sequence[Value]:
    return sorted({cell for cell in cells if cell is not None})


def _fewer_rows(table: Columns) -> Iterator[Columns]:
    rows = len(table["y"])
    for run in dict.fromkeys(rows >> halvings for halvings in range(1, rows.bit_length())):
        yield from (_without(table, range(start, start + run)) for start in range(0, rows, run))


def _fewer_columns(table: Columns) -> Iterator[Columns]:
    for gone in list(table)[:-1] if len(table) > 2 else ():
        *kept, target = (cells for name, cells in table.items() if name != gone)
        yield {**{f"x{position}": cells for position, cells in enumerate(kept)}, "y": target}


def _plainer_columns(table: Columns) -> Iterator[Columns]:
    for name, cells in table.items():
        values = _known(cells)
        if values and not isinstance(values[0], str):
            yield {**table, name: [None if cell is None else values.index(cell) for cell in cells]}
        for old, new in zip([*values[1:], None], values, strict=False):
            yield {**table, name: [new if cell == old else cell for cell in cells]}


def _changed_cells(table: Columns) -> Iterator[Columns]:
    for name, cells in table.items():
        for row, old in enumerate(cells):
            others = (new for new in _known(cells)[:4] if new != old)
            yield from ({**table, name: [*cells[:row], new, *cells[row + 1 :]]} for new in others)


def _detours(table: Columns) -> Iterator[Columns]:
    """Ways out of a table from which no single row can go."""
    rows = range(len(table["y"]))
    pairs = (_without(table, pair) for pair in combinations(rows, 2) if len(rows) > 2)
    shorter = [_without(table, [row]) for row in rows if len(rows) > 1]
    return islice(chain(pairs, *map(_changed_cells, shorter)), _DETOURS)


def shrink(
    table: Columns, fails: Callable[[Columns], bool], in_time: Callable[[], bool]
) -> Columns:
    """A table that fails, and from which none of these steps leads to a simpler one that does."""
    steps = (_fewer_rows, _fewer_columns, _plainer_columns, _changed_cells, _detours)
    while True:
        for other in chain.from_iterable(step(table) for step in steps):
            if not in_time():
                return table
            if size(other) < size(table) and fails(other):
                table = other
                break
        else:
            return table
