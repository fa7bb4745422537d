"""The one error that purity raises, and the one warning that it gives."""

from types import UnionType


class PurityError(ValueError):
    """Input that purity cannot use. The message is one line that names the cause."""


class Notice(UserWarning):
    """Input that was read, but perhaps not as its author meant."""


def expect(value: object, kind: type | UnionType, words: str) -> None:
    """Refuse an argument of the wrong type.

    >>> expect("weather", int, "a number")
    Traceback (most recent call last):
    purity.spec.errors.PurityError: expected a number, not a str
    """
    if not isinstance(value, kind):
        raise PurityError(f"expected {words}, not a {type(value).__name__}")
