"""What the flags of all the commands share."""

import os
import re
from collections.abc import Sequence
from typing import Annotated, TypeAlias

from cyclopts import Group, Parameter

from purity.spec.errors import PurityError


def _not_a_flag(_: object, name: str | None) -> None:
    """Cyclopts takes - for a file only by taking every unknown flag for one too."""
    if name and re.fullmatch(r"-[-\w=]+", name) and not os.path.lexists(name):
        raise PurityError(f"there is no flag {name}; see --help")


Source: TypeAlias = Annotated[str, Parameter(allow_leading_hyphen=True, validator=_not_a_flag)]
Words: TypeAlias = Annotated[
    list[str] | None, Parameter(allow_leading_hyphen=True, json_list=False)
]
Output: TypeAlias = Annotated[
    str | None,
    Parameter(
        name=["--output", "-o"],
        allow_leading_hyphen=True,
        help="Write to this file, whole or not at all.",
    ),
]

# Made together, so that help lists them in this order whichever is imported first.
DATA_GROUP, RECIPE_GROUP = Group.create_ordered("Data"), Group.create_ordered("Recipe")


def split(values: Sequence[str] | None, whole: Sequence[str] = ()) -> list[str]:
    """The items of a flag that is repeated or lists them with commas. A `whole` one stays whole."""
    return [
        item.strip()
        for value in values or ()
        for item in ([value] if value in whole else value.split(","))
    ]


def assignment(text: str, flag: str) -> tuple[str, str]:
    """The two sides of NAME=VALUE."""
    name, equals, value = text.partition("=")
    if not equals:
        raise PurityError(f"{flag} takes NAME=VALUE, not {text!r}")
    return name.strip(), value.strip()
