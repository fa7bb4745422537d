"""Text whose cells a separator parts, as people and spreadsheets save it."""

import csv
import io
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from itertools import islice

from toolz import concat

from purity.io.grid import table_from
from purity.io.table import USUAL, Layout, Line, Table, check_size
from purity.spec.errors import PurityError

_MARKS = "\t;，,|"  # a comma is also a decimal mark, so it loses a draw
_TABS, _SPACES = "\t\t", " "  # these two stand for runs
_HINT = re.compile(r"sep=(.)[ \t]*(?:\r\n|\r|\n)", re.IGNORECASE)
_QUOTED = re.compile(rf'(?<![^\s{_MARKS}])"(?:[^"]|"")*+"(?![^\s{_MARKS}])')


def _pieces(text: str, progress: Callable[[float], object] | None) -> Iterator[Iterable[str]]:
    """The lines, some at a time: `StringIO` takes four bytes for each character."""
    start = 0
    while start < len(text):
        end = text.find("\n", start + 2**18) + 1 or len(text)
        yield io.StringIO(text[start:end], newline="")
        if progress:
            progress(end / len(text))
        start = end


def _rows(
    text: str,
    separator: str,
    source: str,
    strict: bool,
    progress: Callable[[float], object] | None = None,
) -> Iterator[Line]:
    """Every row but the empty lines."""
    if separator in (_TABS, _SPACES):
        run, separator = r"\t+" if separator == _TABS else r"[ \t]+", separator[0]
        text = re.sub(r"(?<![^\r\n])[ \t]++|(?<![ \t])[ \t]++(?![^\r\n])", "", text)
        text = re.sub(rf'("[^"]*")|{run}', lambda match: match[1] or separator, text)
    elif strict and '"' in text:
        # The csv module takes spaces before an opening quote, but not after a closing one.
        text = re.sub(rf'("[^"]*") +(?=[{re.escape(separator)}\r\n]|\Z)|("[^"]*")', r"\1\2", text)
    reader = csv.reader(
        concat(_pieces(text, progress)),
        delimiter=separator,
        skipinitialspace=separator != _SPACES,
        strict=strict,
    )
    line, blank, has_empty = 1, False, '""' in text
    is_padded = not text.isascii() or any(c in text for c in '" \t\v\f\x1c\x1d\x1e\x1f')
    try:
        for row in reader:
            cells = [*map(str.strip, row)] if is_padded else row
            if (filled := any(cells)) or len(row) > 1 or (row == [""] and has_empty):
                yield Line(line, cells, blank)
            line, blank = reader.line_num + 1, not filled
    except csv.Error as error:
        if strict:
            raise PurityError(f"{source}, row {line}: {error}; check the quotation marks") from None


def _widths(text: str, separator: str) -> list[int]:
    rows = (row for row in _rows(text, separator, "", False) if any(row.cells))
    return [len(row.cells) for row in islice(rows, 200)]


def _agreement(text: str, separator: str) -> int:
    """How many rows have the commonest width."""
    return max(Counter(w for w in _widths(text, separator) if w > 1).values(), default=0)


def _separator(text: str) -> str:
    """The separator that gives the most rows one width. Blanks must beat every mark clearly."""
    text = _QUOTED.sub("q", "".join(islice(io.StringIO(text[:1_000_000], newline=""), 1000)))
    best = max(_MARKS, key=lambda mark: _agreement(text, mark))
    rows, tabbed = _agreement(text, best), [w for w in _widths(text, "\t") if w > 1]
    for run in () if best == "\t" and len({*tabbed}) == 1 < rows else (_TABS, _SPACES):
        aligned, widths = _agreement(text, run), _widths(text, run)
        is_marked = (
            best != "\t" and 2 * _agreement(re.sub(r"(?<=\d),(?=\d)", "", text), best) >= aligned
        )
        if aligned > rows and 2 * aligned > len(widths) and widths[0] > 1 and not is_marked:
            return run
    # In a file of one column, a stray separator in a few cells is no separator.
    return best if rows else ","


def parse_delimited(text: str, source: str, layout: Layout = USUAL) -> Table:
    """A table from text."""
    if hint := _HINT.match(text):
        text = "\n" + text[hint.end() :]
    separator = hint[1] if hint and hint[1] in _MARKS else _separator(text)
    check_size(text.count(separator[0]) + text.count("\n"), source)
    rows = _rows(text, separator, source, True, layout.progress)
    return table_from(rows, source, layout, separator, quoted=text.startswith('"'))
