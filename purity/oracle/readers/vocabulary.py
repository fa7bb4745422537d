"""Finding another program's names, categories and labels in a schema."""

import math
import re
from collections.abc import Callable, Mapping, Sequence
from fractions import Fraction
from functools import cached_property

from toolz import groupby

from purity.io.align import Matcher
from purity.io.frames import as_label
from purity.io.numbers import INFINITY, number_in, text_of
from purity.io.table import folded, listed
from purity.oracle.readers.parsed import BEYOND, COMPARE, Among, Inequality, Sign
from purity.oracle.readers.printed import EXACT, Format, Stated
from purity.oracle.readers.views import as_number
from purity.spec.data import Label, Schema
from purity.spec.errors import PurityError
from purity.spec.numbers import Rational, exact
from purity.spec.options import option

_LEAST_DOUBLE = Fraction(1, 2**1074)
_IDENTIFIER = re.compile(r"[\w.]+")
_BY_POSITION = re.compile(r"feature_(\d{1,9})")  # scikit-learn's default name for a column


def _as_in_r(name: str) -> str:
    """R writes a dot for each character that cannot be in a name, and X before one that cannot start it."""
    return re.sub(r"\W", ".", re.sub(r"^(?=[\W\d_])(?!\.)", "X", name))


def _letters(name: str) -> str:
    """What is left of a name however it is made into an identifier."""
    return re.sub(r"[\W_]", "", name).casefold()


def _index(names: Sequence[str], spelling: Callable[[str], str]) -> dict[str, int]:
    """The position of each spelling that only one name has."""
    groups = groupby(lambda at: spelling(names[at]), range(len(names)))
    return {text: group[0] for text, group in groups.items() if len(group) == 1}


class Vocabulary:
    """Finds a tree's names, categories and labels in a schema. `printing` is that of its numbers."""

    def __init__(self, schema: Schema, regression: bool, printing: Format = EXACT) -> None:
        self.schema = schema
        self.regression = regression
        self.printing = printing
        self.names = [attribute.name for attribute in schema.attributes]
        self.levels = [Matcher(attribute.levels) for attribute in schema.attributes]
        self.classes = Matcher(schema.classes)

    @cached_property
    def _indexes(self) -> Mapping[Callable[[str], str], dict[str, int]]:
        return {key: _index(self.names, key) for key in (str, folded, _as_in_r, _letters)}

    def find(self, name: str) -> int | None:
        """The position of an attribute, whose name a program may have made into an identifier."""
        is_identifier = _IDENTIFIER.fullmatch(name) and _letters(name)
        for key, index in self._indexes.items():
            if (is_identifier or key in (str, folded)) and key(name) in index:
                return index[key(name)]
        default = _BY_POSITION.fullmatch(name)
        return int(default[1]) if default and int(default[1]) < len(self.names) else None

    def attribute(self, name: object) -> int:
        """The position of the attribute of that name, which must exist."""
        if (position := self.find(str(name))) is not None:
            return position
        why = "the data lacks"
        if name == self.schema.target:
            why = f"is the target; choose the right one with {option('target')}"
        elif any(
            _letters(str(name)) == _letters(a.name + text_of(level))
            for a in self.schema.attributes
            for level in a.levels
        ):
            why = "is a one-hot column; audit the tree on the encoded dataset"
        raise PurityError(
            f"the tree tests the column {listed([name])}, which {why}; the attributes are {listed(self.names)}"
        )

    def label(self, value: object) -> Stated | None:
        """A leaf's class, by position, or its number."""
        if isinstance(value, list | tuple | set):
            raise PurityError(f"a leaf must be one label, not a {type(value).__name__}")
        label = as_label(value)
        if label is None:
            return None
        if self.regression:
            if (number := number_in(label)) is None:
                raise PurityError(
                    f"a leaf of a regression tree must be a number, not {listed([label])}"
                )
            return Stated(
                number, self._slack(number) + abs(Fraction(number, 2**52)) + _LEAST_DOUBLE
            )
        if (position := self.classes(label)) is None:
            raise PurityError(
                f"the tree predicts {listed([label])}, but the classes in column {self.schema.target!r} "
                f"are {listed(self.schema.classes, 6)}; {self._class_hint(label)}"
            )
        return Stated(position)

    def _class_hint(self, label: Label) -> str:
        if (number := number_in(label)) is None:
            return f"spell it as the dataset does, or check {option('target')}"
        hint = f"for a regression tree, use {option('regression', True)}"
        if number in range(len(self.schema.classes) + 1):
            return f"if that is the index of a class, print the class itself, and {hint}"
        return hint

    def among(self, attribute: int, values: Sequence[Label], negated: bool = False) -> Among:
        """Membership. A category that the data lacks holds no rows."""
        if self.schema.attributes[attribute].kind != "numeric":
            cells = [self.levels[attribute](value) for value in values]
            strays = tuple(value for value, cell in zip(values, cells, strict=True) if cell is None)
            return Among(
                frozenset(c for c in cells if c is not None), negated, tuple(values), strays
            )
        return Among(frozenset(self._bound(attribute, value) for value in values), negated)

    def _slack(self, number: Rational) -> Rational:
        """A number with more decimals than the format keeps was not rounded by it."""
        places = self.printing.places
        is_long = places is not None and not self.printing.noise and 10**places % number.denominator
        return 0 if is_long or abs(number) == BEYOND else self.printing.slack(number)

    def _bound(self, attribute: int, value: Label) -> Rational:
        if isinstance(value, float) and math.isfinite(value):
            return exact(value)
        text = str(value) if isinstance(value, str | float) else ""
        if INFINITY.fullmatch(text):
            return -BEYOND if text[0] in "-\u2212" else BEYOND
        if re.fullmatch(r"-?\d{1,1000}/[1-9]\d{0,1000}", text):
            return Fraction(text)
        if "," in text or (number := number_in(value)) is None:
            raise PurityError(
                f"the branch {listed([value])} of the column {self.names[attribute]!r} "
                "is neither a category nor a number"
            )
        return number

    def comparison(self, attribute: int, sign: Sign, value: Label) -> Inequality | Among:
        """A comparison. Categories can be compared if they are ordered or are numbers."""
        declared = self.schema.attributes[attribute]
        if declared.kind == "numeric":
            return Inequality(sign, bound := self._bound(attribute, value), self._slack(bound))
        if (
            declared.kind == "ordered"
            and isinstance(value, str)
            and (level := self.levels[attribute](value)) is not None
        ):
            return Inequality(sign, level)
        numbers = [as_number(level) for level in declared.levels]
        if None in numbers and self.levels[attribute](value) is not None:
            raise PurityError(
                f"the tree compares categories of {declared.name!r} with {sign}, "
                f"but they have no order; give one with {option('ordered')}"
            )
        bound = self._bound(attribute, value)
        if abs(bound) == BEYOND or (declared.kind == "ordered" and None in numbers):
            return Inequality(sign, bound)
        if None in numbers:
            raise PurityError(
                f"the tree compares the column {declared.name!r} with a number, but it holds text; "
                "if the program was given codes for its categories, audit it on the coded dataset"
            )
        return Among(
            frozenset(
                cell
                for cell, number in enumerate(numbers)
                if number is not None and COMPARE[sign](number, bound)
            ),
            compared=True,
        )
