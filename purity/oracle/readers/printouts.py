"""The trees that Weka's J48 and Id3, and R's rpart, print.

They print names and values unquoted, so lines are parsed against the data's own names.
"""

import re
from collections.abc import Sequence
from fractions import Fraction
from itertools import takewhile
from typing import cast

from attrs import evolve, frozen

from purity.io.numbers import text_of
from purity.io.table import listed
from purity.oracle.readers.claims import Branch, Claim, Claims, Printing, Sign, Stated, printed
from purity.oracle.readers.vocabulary import Vocabulary
from purity.peers.j48 import J48
from purity.peers.rpart import RPART
from purity.spec.data import Schema
from purity.spec.errors import PurityError
from purity.spec.recipe import ID3

_J48 = re.compile(r"^J48 (pruned|unpruned) tree\n-+\n+", re.MULTILINE)
_ID3 = re.compile(r"^Id3\n\n+", re.MULTILINE)
_RPART = re.compile(
    r"^node\), split, n, (loss|deviance), yval.*\n.*denotes terminal node\n+", re.MULTILINE
)
_WEIGHTS = re.compile(r"(.*) \(([\d.E]+)(?:/([\d.E]+))?\)")
# Two decimals, and a weight on a rounding half may fall either way.
_WEKA_SLACK = Fraction(501, 100000)


@frozen
class _Line:
    """A node, and the branch that leads to it."""

    depth: int
    attribute: int
    branch: Branch
    claim: Claim
    is_leaf: bool


def _assemble(root: Claim, lines: Sequence[_Line]) -> list[Claim]:
    nodes, path = [root], [0]
    for line, following in zip(lines, [*lines[1:], None], strict=False):
        if not 0 < line.depth <= len(path) or line.is_leaf == bool(
            following and following.depth > line.depth
        ):
            raise PurityError(
                f"the tree is cut short or wrongly indented at {listed([line.branch.words])}"
            )
        del path[line.depth :]
        parent = nodes[path[-1]]
        if parent.attribute not in (None, line.attribute):
            raise PurityError(
                f"the branch {listed([line.branch.words])} tests another column than its neighbours"
            )
        nodes[path[-1]] = evolve(
            parent, attribute=line.attribute, tests=(*parent.tests, line.branch)
        )
        path.append(len(nodes))
        nodes.append(line.claim)
    return nodes


def _block(text: str, start: int) -> list[str]:
    lines = list(takewhile(str.strip, text[start:].split("\n")))
    if not lines:
        raise PurityError("there is no tree below the heading")
    return lines


def _class_at_end(text: str, before: str, vocabulary: Vocabulary) -> tuple[str, Stated | None]:
    """The text without the class that ends it, and that class."""
    for name in sorted(map(text_of, vocabulary.schema.classes), key=len, reverse=True):
        if text.endswith(before + name):
            return text.removesuffix(before + name), vocabulary.label(name)
    head, _, name = text.rpartition(before)
    return head, None if name == "null" else vocabulary.label(name)


def _test(text: str, signs: str, vocabulary: Vocabulary) -> tuple[int, str, str]:
    """The attribute, the sign and the value in a test."""
    found = [
        (text[: m.start()], m[1].strip(), text[m.end(1) :])
        for m in re.finditer(f"(?=({signs}))", text)
    ]
    if not found:
        raise PurityError(f"cannot read the branch {listed([text])}")
    # R writes a dot for each character that cannot be in a name.
    known = {re.sub(r"\W", ".", name): name for name in vocabulary.names} | {
        name: name for name in vocabulary.names
    }
    name, sign, value = next((test for test in reversed(found) if test[0] in known), found[0])
    return vocabulary.attribute(known.get(name, name)), sign, value


def _weka_leaf(text: str, vocabulary: Vocabulary, weighted: bool) -> tuple[str, Claim]:
    claim = Claim()
    if weighted:
        if (match := _WEIGHTS.fullmatch(text)) is None:
            raise PurityError(f"the leaf {listed([text])} has no weight; the tree may be cut short")
        weight, errors = (
            evolve(printed(number or "0"), slack=_WEKA_SLACK) for number in match.groups()[1:]
        )
        text, claim = match[1], Claim(weight=weight, errors=errors)
    if ": " not in text:
        raise PurityError(f"the leaf {listed([text])} has no class; the tree may be cut short")
    text, label = _class_at_end(text, ": ", vocabulary)
    return text, evolve(claim, label=label)


def _weka(lines: Sequence[str], indent: str, vocabulary: Vocabulary, weighted: bool) -> list[Claim]:
    if len(lines) == 1 and lines[0].startswith(": "):
        return [_weka_leaf(lines[0], vocabulary, weighted)[1]]
    texts = [re.sub(f"^(?:{re.escape(indent)})*", "", line) for line in lines]
    depths = [
        (len(line) - len(text)) // len(indent) + 1 for line, text in zip(lines, texts, strict=True)
    ]
    parsed = []
    for text, depth, following in zip(texts, depths, [*depths[1:], 0], strict=True):
        words, claim = (
            (text, Claim()) if following > depth else _weka_leaf(text, vocabulary, weighted)
        )
        attribute, sign, value = _test(words, " <= | > | = ", vocabulary)
        condition = (
            vocabulary.among(attribute, [value])
            if sign == "="
            else vocabulary.comparison(attribute, cast("Sign", sign), value)
        )
        parsed.append(_Line(depth, attribute, Branch(condition, words), claim, following <= depth))
    return _assemble(Claim(), parsed)


def _levels(text: str, known: Sequence[str]) -> list[str]:
    """The levels in a list with commas, which a level may itself hold."""
    pattern = "|".join(
        [*(re.escape(level) for level in sorted(known, key=len, reverse=True)), "[^,]*"]
    )
    return re.findall(f"({pattern}),", text + ",")


def _rpart(lines: Sequence[str], vocabulary: Vocabulary) -> list[Claim]:
    nodes: list[tuple[int, str, Claim, bool]] = []
    for line in lines:
        match = re.fullmatch(r" *(\d{1,18})\) (.*)", line.rstrip())
        if match is None:
            raise PurityError(f"cannot read the line {listed([line.strip()])}")
        text, label = match[2].removesuffix("*").rstrip(), None
        if not vocabulary.regression:
            text, label = _class_at_end(text.rpartition(" (")[0].rstrip(), " ", vocabulary)
        words, *numbers = text.rsplit(None, 3 if vocabulary.regression else 2) or [""]
        if len(numbers) != (3 if vocabulary.regression else 2):
            raise PurityError(f"cannot read the line {listed([line.strip()])}")
        rows, errors, *mean = map(printed, numbers)
        claim = Claim(
            mean[0] if mean else label, rows=int(rows.value), errors=None if mean else errors
        )
        if mean:  # R keeps 7 significant digits, and may then pad with zeros
            claim = evolve(
                claim,
                label=Stated(
                    mean[0].value, mean[0].slack + Printing(digits=7).slack(mean[0].value)
                ),
            )
        nodes.append((int(match[1]).bit_length() - 1, words, claim, line.rstrip().endswith("*")))
    if len(nodes) == 1 and not nodes[0][3]:
        raise PurityError("the tree is cut short below its root")
    parsed = []
    for depth, words, claim, is_leaf in nodes[1:]:
        attribute, sign, value = _test(words, "< |>=|(?<!>)=", vocabulary)
        known = [text_of(level) for level in vocabulary.schema.attributes[attribute].levels]
        if sign == "=":
            branch = Branch(vocabulary.among(attribute, _levels(value, known)), words)
        else:
            branch = Branch(
                vocabulary.comparison(attribute, cast("Sign", sign), value.strip()), words
            )
        parsed.append(_Line(depth, attribute, branch, claim, is_leaf))
    claims = _assemble(nodes[0][2], parsed)
    if any(claim.branches not in (0, 2) for claim in claims):
        raise PurityError("the tree is cut short: a node has only one child")
    return claims


def read(text: str, schema: Schema, regression: bool | None) -> Claims | None:
    """The claims of a printed tree, or None if the text has none of their headings."""
    text = text.replace("\r\n", "\n")
    heading = _J48.search(text) or _ID3.search(text) or _RPART.search(text)
    if heading is None:
        return None
    numeric = heading.re is _RPART and heading[1] == "deviance"
    if regression is not None and regression != numeric:
        raise PurityError(
            f"this is {'' if numeric else 'not '}a regression tree; {'add' if numeric else 'drop'} --regression"
        )
    lines, vocabulary = _block(text, heading.end()), Vocabulary(schema, numeric)
    if heading.re is _RPART:
        return Claims(
            _rpart(lines, vocabulary), Printing(digits=7), evolve(RPART, regression=numeric)
        )
    if heading.re is _ID3:
        return Claims(
            _weka(lines, "|  ", vocabulary, False), recipe=evolve(ID3, stop_at_zero_gain=True)
        )
    recipe = J48 if heading[1] == "pruned" else evolve(J48, prune="none")
    return Claims(_weka(lines, "|   ", vocabulary, True), Printing(places=6), recipe)
