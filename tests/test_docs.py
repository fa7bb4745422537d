"""The examples in the README and the manual run, and the references are complete."""

import doctest
import pkgutil
import re
import shlex
import sys
from fractions import Fraction
from pathlib import Path

import pytest
from attrs import fields

import purity
import purity.sklearn
import purity.strategies
import purity.textbook
from proofs import THEOREMS
from tests.support import ROOT, program

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
BLOCK = re.compile(r"(?:<!-- file: (\S+) -->\n)?^```(\w+)\n(.*?)^```", re.DOTALL | re.MULTILINE)


def page(name):
    return (ROOT / "docs" / f"{name}.md").read_text("utf-8")


def run_console(text, run):
    for command, expected in re.findall(r"^\$ purity (.*)\n((?:(?!\$ ).*\n)*)", text, re.MULTILINE):
        words = [
            sys.executable if w == "python" else program(w) if w == "node" else w
            for w in shlex.split(command)
        ]
        if ".svg" in command:
            program("dot")
        code, out, err = run(*words)
        assert code == ("WRONG" in expected), err
        assert doctest.OutputChecker().check_output(expected, out, doctest.ELLIPSIS), out


def run_python(text, scope):
    spelt = re.sub(r"\n\n(?!>>>)", "\n<BLANKLINE>\n", text)
    test, failures = doctest.DocTestParser().get_doctest(spelt, scope, "example", None, 0), []
    doctest.DocTestRunner(optionflags=doctest.ELLIPSIS).run(
        test, out=failures.append, clear_globs=False
    )
    assert not failures, "".join(failures)
    return test.globs


@pytest.mark.parametrize("path", PAGES, ids=lambda path: path.stem)
def test_the_examples_run_and_the_links_lead_somewhere(path, run, tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(tmp_path)
    text, scope = path.read_text("utf-8"), {}
    for target, anchor in re.findall(r"\]\(([^)#]*)#?([^)]*)\)", text):
        assert (path.parent / target).exists()
        assert (
            not anchor
            or f"# {anchor.replace('-', ' ')}\n"
            in (path.parent / target if target else path).read_text("utf-8").lower()
        )
    for name, language, body in BLOCK.findall(text):
        if name:
            Path(name).write_text(body)
        elif language == "console":
            run_console(body, run)
        elif language == "pycon":
            scope = run_python(body, scope)
        else:
            # Shell lines install things, and .ci/run runs the README's. Source is quoted from the code.
            assert language == "sh" or f"<!-- source -->\n```python\n{body}" in text


def test_every_public_name_is_in_the_reference():
    names = [
        name
        for module in (purity, purity.sklearn, purity.strategies, purity.textbook)
        for name in module.__all__
    ]
    assert [name for name in names if not re.search(f"`{name}[`(]", page("api"))] == []


@pytest.mark.parametrize(
    "command", ["fit", "predict", "show", "explain", "evaluate", "audit", "hunt"]
)
def test_every_flag_is_in_the_reference(run, command):
    flags = set(re.findall(r"--[a-z-]+", run(command, "--help")[1]))
    assert (
        flags and [flag for flag in flags if not re.search(f"{flag}[` ]", page("commands"))] == []
    )


def test_the_table_of_recipes_is_true():
    rows = {
        m[1]: [cell.strip() for cell in m[2].split("|")[1:7]]
        for m in re.finditer(r"^\| `(\w+)` \|(.*)", page("recipes"), re.MULTILINE)
    }
    assert list(rows) == [choice.name for choice in fields(purity.Recipe)]
    for name, cells in rows.items():
        for recipe, cell in zip(purity.RECIPES.values(), cells, strict=True):
            value, stated = getattr(recipe, name), (cell or cells[0]).replace("2⁻⁵²", f"1/{2**52}")
            assert (
                Fraction(stated) == value
                if stated[0].isdigit()
                else stated == str(None if value == () else value).lower()
            )


def test_the_reading_guide_names_real_functions():
    names = re.findall(r"`([a-z_0-9]+\.[\w.]+)`", page("spec").partition("## The textbook")[2])
    assert len(names) > 40
    for name in names:
        package = "purity" if name.startswith(("textbook", "peers", "compiler")) else "purity.spec"
        assert callable(pkgutil.resolve_name(f"{package}.{name}"))


def test_every_theorem_is_among_the_guarantees():
    assert [
        name
        for name in THEOREMS
        if f"`{name.removesuffix('_for_two_branches')}`" not in page("guarantees")
    ] == []
