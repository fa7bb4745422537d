"""A worked solution before it has a format, and its forms as plain text and as Markdown."""

import json
import math
import re
from collections.abc import Iterator, Sequence
from fractions import Fraction
from typing import TypeAlias

from attrs import frozen
from toolz import valmap

from purity.show.words import visible
from purity.spec.numbers import Exact


@frozen
class Grid:
    """A table, with its header first."""

    rows: tuple[tuple[str, ...], ...]


@frozen
class Bars:
    """Each class's words and its share of the weight."""

    words: tuple[str, ...]
    shares: tuple[float, ...]


@frozen
class Plot:
    """A score against the cut, and the point that won."""

    x: str
    y: str
    points: tuple[tuple[float, float], ...]
    best: tuple[float, float]


@frozen
class Working:
    """Lines of arithmetic under a heading."""

    heading: str
    lines: tuple[str, ...]


@frozen
class Listing:
    """Lines whose layout must be kept."""

    lines: tuple[str, ...]


Block: TypeAlias = str | Grid | Bars | Plot | Working | Listing


@frozen
class Section:
    """A part of the solution. Those of a tree's nodes nest by depth."""

    title: str
    blocks: tuple[Block, ...]
    depth: int = 0


def grid_lines(rows: Sequence[Sequence[str]]) -> list[str]:
    """A table in columns that line up on a terminal, where a Chinese character is two wide."""
    from rich.cells import cell_len  # noqa: PLC0415 - only tables need it

    shown = [[visible(cell) for cell in row] for row in rows]
    widths = [max(map(cell_len, column)) for column in zip(*shown, strict=True)]
    return [
        "  ".join(
            cell + " " * (w - cell_len(cell)) for cell, w in zip(row, widths, strict=True)
        ).rstrip()
        for row in shown
    ]


def _text_lines(block: Block) -> list[str]:
    match block:
        case str():
            return [visible(block)]
        case Grid(rows):
            return ["", *grid_lines(rows), ""]
        case Bars(words):
            return [visible(", ".join(words))]
        case Working(heading, lines):
            return [visible(heading), *("  " + visible(line) for line in lines)]
        case Listing(lines):
            return [visible(line) for line in lines]
        case Plot():
            return []


def as_text(title: str, sections: Sequence[Section]) -> str:
    """For a terminal."""
    lines = [visible(title)]
    for section in sections:
        body = (line for block in section.blocks for line in _text_lines(block))
        lines += ["", visible(section.title), *(f"  {line}".rstrip() for line in body)]
    return re.sub(r"\n{3,}", "\n\n", "\n".join(lines)).rstrip() + "\n"


def _escaped(text: str) -> str:
    """Text that Markdown shows as it is: no markup, no table cell, no list and no bare link."""
    marked = re.sub(r"[\\`*_\[\]<>|&~$#!@]|:(?=\S)|(?<=www)\.", r"\\\g<0>", visible(text).strip())
    return re.sub(r"^(\d*)([-+=.)])(?!\d)", r"\1\\\2", marked)


def _markdown_blocks(block: Block) -> Iterator[str]:
    match block:
        case str():
            yield _escaped(block)
        case Grid(rows):
            header, *body = ("| " + " | ".join(map(_escaped, row)) + " |" for row in rows)
            yield "\n".join([header, "|" + "---|" * len(rows[0]), *body])
        case Bars(words):
            yield _escaped(", ".join(words))
        case Working(heading, lines):
            yield "### " + _escaped(heading)
            yield "\n".join("- " + _escaped(line) for line in lines)
        case Listing(lines):
            text = "\n".join(map(visible, lines))
            fence = "`" * (3 + max(map(len, re.findall("`+", text)), default=0))
            yield f"{fence}\n{text}\n{fence}"


def as_markdown(title: str, sections: Sequence[Section]) -> str:
    """For a document."""
    parts = ["# " + _escaped(title)]
    for section in sections:
        parts.append("## " + _escaped(section.title))
        parts += (part for block in section.blocks for part in _markdown_blocks(block))
    return "\n\n".join(parts) + "\n"


def as_json(document: object) -> str:
    """Results as JSON. An exact number becomes the nearest double, and infinity null."""

    def plain(value: object) -> object:
        if isinstance(value, dict):
            return valmap(plain, value)
        if isinstance(value, list | tuple):
            return [*map(plain, value)]
        if isinstance(value, Fraction | Exact):
            value = float(value) if -(10**308) < value < 10**308 else math.inf
        return None if isinstance(value, float) and math.isinf(value) else value

    return json.dumps(plain(document)) + "\n"
