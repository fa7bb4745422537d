"""C4.5's pair of files: STEM.names declares the classes and attributes, and STEM.data has the rows."""

import re
from collections.abc import Iterator

from attrs import evolve

from purity.io.table import Series, Table, check_size
from purity.spec.errors import PurityError

# A word, and what ends it. A full stop does so only before a space or a comment.
_WORD = re.compile(
    r"((?:\\.|\.(?![\s|]|\Z)|[^\\,:.|\n])*+)(?:(\|[^\n]*\n?)|([,:.\n])|\\?\Z)", re.DOTALL
)


def _lists(text: str) -> Iterator[tuple[int, list[str], int | None]]:
    """Each list: its line, its words, and how many of them stand before a colon."""
    words: list[str] = []
    line, colon = 1, None
    for match in _WORD.finditer(re.sub(r"\r\n?", "\n", text) + "\n"):
        word, end = re.sub(r"\\(.)", r"\1", " ".join(match[1].split())), match[3]
        if word or end in (",", ":"):
            words.append(word)
            colon = len(words) if end == ":" and colon is None else colon
            if end not in (",", ":"):
                yield line, words, colon
                words, colon = [], None
        line += match[0].count("\n")
    yield from [(line, words, colon)] * bool(words)


def _declared(name: str, values: list[str]) -> Series | None:
    if values == ["continuous"]:
        return Series(name, (), "numeric")
    if values == ["ignore"]:
        return Series(name, (), "categorical", role="aside")
    if len(values) == 1 and re.fullmatch(r"discrete \d+", values[0]):
        return Series(name, (), "categorical")
    return (
        Series(name, (), "categorical", tuple(values))
        if len({*values}) == len(values) > 1
        else None
    )


def declarations(names: str) -> list[Series] | None:
    """The attributes and then the class; or None if the text is not a names file, as UCI's prose is not."""
    (_, classes, colon), *attributes = [*_lists(names)] or [(0, [], 0)]
    found = [_declared(words[0], words[1:]) if at == 1 else None for _, words, at in attributes]
    taken = {series.name for series in found if series}
    found.append(_declared("class" + "_" * ("class" in taken), classes) if colon is None else None)
    return [*filter(None, found)] if attributes and all(found) else None


def parse_data(text: str, source: str, declared: list[Series]) -> Table:
    """The table of a data file. Unlike C4.5, this refuses a short row, which would shift all that follow."""
    check_size(text.count(","), source)
    rows = [*_lists(text)]
    for line, words, _ in rows:
        if len(words) != len(declared):
            raise PurityError(
                f"{source}, row {line}: {len(words)} cells, but the names file declares {len(declared)}"
            )
    series = [
        evolve(column, cells=[None if words[at] == "?" else words[at] for _, words, _ in rows])
        for at, column in enumerate(declared)
    ]
    return Table(source, series, len(rows), [line for line, *_ in rows])
