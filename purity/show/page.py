"""A worked solution as one HTML page, which has no script and loads nothing."""

import html
from collections.abc import Sequence

from purity.show.document import Bars, Block, Grid, Listing, Plot, Section, Working
from purity.show.words import visible

_NESTING = 100  # browsers flatten elements that nest much deeper
_OPEN_DEPTH = 2  # deeper nodes start folded
_COLOURS = ("#4c8bd6", "#e8963c", "#55a85a", "#9a6fc4", "#c9ad2e", "#d9668c", "#3fa9a9")
_STYLE = """
.purity { font: 15px/1.5 system-ui, sans-serif; max-width: 64rem; margin: auto; padding: 1rem }
.purity h1 { font-size: 1.4rem }
.purity h2 { font-size: 1rem; margin: .8rem 0 .1rem }
.purity p { margin: .3rem 0; overflow-wrap: anywhere }
.purity details { border-left: 2px solid #8885; margin: .7rem 0; padding-left: 1rem }
.purity summary { cursor: pointer; font-weight: 600; font-size: 1.1rem }
.purity ul { list-style: none; margin: 0; padding-left: 1rem; font: 13px/1.6 monospace }
.purity pre { overflow-x: auto }
.purity table { border-collapse: collapse; margin: .8rem 0 }
.purity th, .purity td { border-bottom: 1px solid #8885; padding: .15rem .7rem; text-align: left }
.purity .bar { display: flex; height: .9rem; max-width: 30rem; margin: .4rem 0 .1rem }
.purity .key { display: inline-block; width: .7rem; height: .7rem; margin-right: .3rem }
.purity svg { max-width: 100%; font-size: 11px; fill: currentColor }
"""


def _text(text: str) -> str:
    return html.escape(visible(text))


def _bars(bars: Bars) -> str:
    fills = [f"background:{_COLOURS[k % len(_COLOURS)]}" for k in range(len(bars.words))]
    parts = zip(fills, bars.shares, strict=True)
    bar = "".join(f'<span style="{fill};width:{share:.2%}"></span>' for fill, share in parts)
    keys = zip(fills, bars.words, strict=True)
    key = " &ensp; ".join(f'<span class="key" style="{fill}"></span>{_text(w)}' for fill, w in keys)
    return f'<div class="bar">{bar}</div><p>{key}</p>'


def _plot(plot: Plot) -> str:
    xs, ys = zip(*plot.points, plot.best, strict=True)
    low, high, top = min(xs), max(xs), max(ys)

    def place(point: tuple[float, float]) -> tuple[str, str]:
        across = (point[0] / 2 - low / 2) / (high / 2 - low / 2 or 1)  # halves cannot overflow
        return f"{70 + 380 * across:.1f}", f"{110 - 90 * point[1] / (top or 1):.1f}"

    line = " ".join(",".join(place(point)) for point in plot.points)
    dots = "".join('<circle cx="{}" cy="{}" r="2"/>'.format(*place(p)) for p in plot.points)
    best = '<circle cx="{}" cy="{}" r="5" fill="#e8963c"/>'.format(*place(plot.best))
    return (
        f'<svg viewBox="0 0 480 145" width="480" role="img"><title>{_text(plot.y)} against {_text(plot.x)}</title>'
        '<path d="M62 16V110H456" fill="none" stroke="#888"/>'
        f'<polyline points="{line}" fill="none" stroke="#4c8bd6"/>{dots}{best}'
        f'<text x="62" y="10">{_text(plot.y)}</text>'
        f'<g text-anchor="end"><text x="58" y="24">{top:.3g}</text><text x="58" y="113">0</text></g>'
        f'<g text-anchor="middle"><text x="70" y="124">{low:.6g}</text><text x="450" y="124">{high:.6g}</text>'
        f'<text x="260" y="138">{_text(plot.x)}</text></g></svg>'
    )


def _row(cells: Sequence[str], tag: str) -> str:
    return "<tr>" + "".join(f"<{tag}>{_text(cell)}</{tag}>" for cell in cells) + "</tr>"


def _block(block: Block) -> str:
    match block:
        case str():
            return f"<p>{_text(block)}</p>"
        case Grid(rows):
            return f"<table>{_row(rows[0], 'th')}{''.join(_row(row, 'td') for row in rows[1:])}</table>"
        case Bars():
            return _bars(block)
        case Plot():
            return _plot(block)
        case Working(heading, lines):
            return f"<h2>{_text(heading)}</h2><ul>{''.join(f'<li>{_text(line)}</li>' for line in lines)}</ul>"
        case Listing(lines):
            return "<pre>" + "\n".join(map(_text, lines)) + "</pre>"


def as_fragment(title: str, sections: Sequence[Section]) -> str:
    """The solution and its style, to put inside another page."""
    parts, opened = [f'<style>{_STYLE}</style><div class="purity"><h1>{_text(title)}</h1>'], 0
    for section in sections:
        depth = min(section.depth, _NESTING, opened)
        state = " open" if depth < _OPEN_DEPTH else ""
        parts.append("</details>" * (opened - depth))
        parts.append(f"<details{state}><summary>{_text(section.title)}</summary>")
        parts += map(_block, section.blocks)
        opened = depth + 1
    return "\n".join(filter(None, parts)) + "</details>" * opened + "</div>"


def as_page(title: str, sections: Sequence[Section]) -> str:
    """The whole page."""
    return (
        '<!doctype html>\n<html lang="en"><head><meta charset="utf-8">'
        '<meta name="viewport" content="width=device-width"><meta name="color-scheme" content="light dark">'
        f"<title>{_text(title)}</title></head>\n<body>{as_fragment(title, sections)}</body></html>\n"
    )
