"""Pictures and pages, and users' names staying text in all of them."""

import csv
import html
import io
import json
import os
import re
import subprocess
from pathlib import Path
from xml.etree import ElementTree

import pytest
from markdown_it import MarkdownIt

import purity
from purity import ID3
from tests.support import program

NAMES = [
    "<script>",
    'a"b',
    "[red]",
    "x|y",
    "=1+1",
    "a&lt;b",
    "\\N\\",
    "**b**",
    "[l](u)",
    "`c`",
    "<b>x</b>",
]
DATA = purity.dataset({"<script>": NAMES, "=1+1": NAMES})
TREE = purity.fit(DATA, ID3)


def svg_texts(svg):
    return [
        node.text.strip()
        for node in ElementTree.fromstring(svg).iter("{http://www.w3.org/2000/svg}text")
    ]


def test_names_stay_text_in_svg():
    program("dot")
    assert set(svg_texts(purity.to_svg(TREE))) >= {*NAMES, *(f"= {name}" for name in NAMES)}


def test_names_stay_text_in_markdown_and_html():
    solution = purity.explain(DATA, ID3)
    rendered = MarkdownIt("commonmark").enable("table").render(solution.to_markdown())
    for page in (rendered, solution.to_html()):
        assert not re.search('<(script|b|strong|a(?! href="#node-)|em)[ >]', page)
        titles = [html.unescape(t) for t in re.findall(r"<(?:h2|summary)>Node \d+: (.*?)</", page)]
        assert titles[1:] == [f"<script> = {name}" for name in NAMES]
    cells = [html.unescape(cell) for cell in re.findall("<td>(.*?)</td>", rendered)]
    assert cells[: 3 * len(NAMES)] == [
        c for n, name in enumerate(NAMES, 1) for c in (str(n), name, name)
    ]


def test_names_stay_text_on_a_terminal_and_in_a_spreadsheet(run):
    with Path("d.csv").open("w", newline="") as file:
        csv.writer(file).writerows(
            [["a", "=1+1"], *([name, name] for name in [*NAMES, "\x1b[2J", "@x", "-5", "+"])]
        )
    for command in ("fit", "explain", "evaluate"):
        out = run(command, "d.csv", "--recipe", "id3")[1]
        assert "[red]" in out and "\x1b" not in out and r"\x1b[2J" in out
    assert (
        json.loads(run("fit", "d.csv", "--recipe", "id3", "--format", "nested")[1])["a"]["\x1b[2J"]
        == "\x1b[2J"
    )
    run("fit", "d.csv", "--recipe", "id3", "-o", "t.json")
    cells = [cell for (cell,) in csv.reader(io.StringIO(run("predict", "t.json", "d.csv")[1]))]
    assert cells[0] == cells[5] == "'=1+1" and cells[-3:] == ["'@x", "-5", "+"]


def test_rules():
    assert purity.to_rules(purity.fit(purity.read("weather-numeric"), ID3)).splitlines()[:3] == [
        "if outlook = sunny and humidity <= 77.5 then play = yes (weight 2, errors 0)",
        "if outlook = sunny and humidity > 77.5 then play = no (weight 3, errors 0)",
        "if outlook = overcast then play = yes (weight 4, errors 0)",
    ]


def test_an_audit_is_drawn_with_its_ties_and_faults():
    program("dot")
    data = purity.dataset({"a": [*"pq"], "b": [*"pq"], "y": [*"NY"]})
    texts = svg_texts(purity.audit({"b": {"p": "N", "q": "N"}}, data, ID3).to_svg())
    assert {"TIE (split)", "also right a", "WRONG (label)", "expected Y"} <= set(texts)


def test_without_graphviz_svg_says_what_to_install(refused, monkeypatch):
    monkeypatch.setenv("PATH", "")
    assert "install Graphviz" in refused("fit", "weather", "--format", "svg")
    assert list(TREE._repr_mimebundle_(include=None, exclude=None)) == ["text/plain"]


def test_a_notebook_shows_a_picture():
    program("dot")
    assert "<script>" in svg_texts(TREE._repr_mimebundle_()["image/svg+xml"])
    assert "<html" not in purity.explain(DATA, ID3)._repr_html_()


PROBE = """<script>
const all = s => [...document.querySelectorAll(s)], node = document.querySelector("#node-1");
const shown = () => node.querySelector("p").checkVisibility(), open = shown();
node.querySelector("summary").click();
document.body.style.width = "320px";
const wide = all("h1, h3, p, summary, .wide").filter(e => (e.className ? e.offsetWidth : e.scrollWidth) > 320);
document.title = JSON.stringify({
  open, folds: !shown(), overflows: wide.length,
  scripts: all("script").length, loads: performance.getEntriesByType("resource").length,
  bar: all(".bar")[0].children[0].offsetWidth / all(".bar")[0].offsetWidth,
  points: all("#node-0 svg")[0].querySelectorAll("circle").length,
});
</script>"""


@pytest.mark.slow
def test_the_page_in_a_browser(tmp_path):
    page = tmp_path / "page.html"
    page.write_text(purity.explain(purity.read("weather-numeric"), ID3).to_html() + PROBE, "utf-8")
    flags = (
        "--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking "
        "--disable-component-update --disable-sync"
    )
    as_root = ["--no-sandbox"] if hasattr(os, "geteuid") and os.geteuid() == 0 else []
    command = [
        program("chromium"),
        *flags.split(),
        *as_root,
        f"--user-data-dir={tmp_path / 'profile'}",
        "--dump-dom",
        page.as_uri(),
    ]
    dom = subprocess.run(command, capture_output=True, text=True, check=True, timeout=120).stdout
    assert json.loads(re.search("<title>(.*?)</title>", dom)[1]) == {
        "open": True,
        "folds": True,
        "overflows": 0,  # at a phone's width
        "scripts": 1,
        "loads": 0,
        "bar": pytest.approx(5 / 14, abs=0.01),
        "points": 12,  # the 11 cuts of temperature, and the mark on the best
    }
