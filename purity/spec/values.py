"""What a recipe makes of the values that it is given, so that it is exact and hashable."""

from collections.abc import Iterable, Mapping
from fractions import Fraction
from typing import Any, Literal, TypeAlias, TypeVar, cast

from purity.spec.data import Label
from purity.spec.errors import PurityError
from purity.spec.numbers import Exact, Rational, as_real, exact, native

ByClass: TypeAlias = tuple[tuple[Label, Rational], ...]
ByMistake: TypeAlias = tuple[tuple[tuple[Label, Label], Rational], ...]  # by (true, predicted)
ByName: TypeAlias = tuple[tuple[str, tuple[Rational, ...]], ...]
Key = TypeVar("Key")


def as_amount(number: float | Fraction) -> Rational:
    """A limit, exactly.

    >>> as_amount(0.1)
    Fraction(1, 10)
    """
    amount = as_real(number)
    if amount is None or isinstance(amount, Exact) or amount < 0:
        raise PurityError(f"a recipe's limits must be finite numbers of 0 or more, not {number!r}")
    return exact(amount)


def as_labels(items: Iterable[Label]) -> tuple[Label, ...]:
    """One label, or several.

    >>> as_labels("yes")
    ('yes',)
    """
    labels = (items,) if isinstance(items, str) else items
    return cast("tuple[Label, ...]", tuple(map(native, labels)))


def _amounts(
    given: Mapping[Key, float | Fraction] | Iterable[tuple[Key, float | Fraction]] | None,
) -> tuple[tuple[Key, Rational], ...]:
    """A mapping as pairs in a fixed order, so that a recipe stays hashable."""

    def plain(key: object) -> Key:
        return cast("Key", tuple(map(native, key)) if isinstance(key, tuple) else native(key))

    try:
        found = {plain(key): as_real(amount) for key, amount in dict(given or ()).items()}
    except (TypeError, ValueError):
        raise PurityError(f"expected a mapping from classes to numbers, not {given!r}") from None
    for key, amount in found.items():
        if amount is None or isinstance(amount, Exact) or amount < 0:
            raise PurityError(
                f"the prior, loss or weight of {key!r} must be a finite number of 0 or more"
            )
    return tuple((key, exact(cast("Rational", found[key]))) for key in sorted(found, key=repr))


def as_priors(
    given: Literal["equal"] | ByClass | Mapping[Any, float | Fraction] | None,
) -> Literal["equal"] | ByClass:
    """A word, or a number for each class.

    >>> as_priors({"b": 1, "a": 3})
    (('a', 3), ('b', 1))
    """
    return given if isinstance(given, str) else _amounts(given)


def as_class_weights(
    given: Literal["balanced"] | ByClass | Mapping[Any, float | Fraction] | None,
) -> Literal["balanced"] | ByClass:
    """A word, or a number for some classes.

    >>> as_class_weights("balanced")
    'balanced'
    """
    return given if isinstance(given, str) else _amounts(given)


def as_cuts(given: ByName | Mapping[str, Iterable[float | Fraction]] | None) -> ByName:
    """Each attribute's cuts, in ascending order.

    >>> as_cuts({"x": [2, 1]})
    (('x', (1, 2)),)
    """
    try:
        found = {str(name): {*map(as_real, cuts)} for name, cuts in dict(given or ()).items()}
        return tuple(
            (name, tuple(sorted(map(exact, cast("set[Rational]", found[name])))))
            for name in sorted(found)
        )
    except (TypeError, ValueError, AttributeError):
        raise PurityError(
            "cuts must map the names of attributes to lists of finite numbers"
        ) from None


def as_losses(given: ByMistake | Mapping[Any, float | Fraction] | None) -> ByMistake:
    """A number for some pairs of a true and a predicted class.

    >>> as_losses({("b", "a"): 3})
    ((('b', 'a'), 3),)
    """
    return _amounts(given)
