"""Class weights: each row's weight is multiplied by that of its class."""

from collections import Counter
from collections.abc import Sequence
from fractions import Fraction
from typing import Literal

from attrs import evolve, frozen

from purity.spec.data import Cell, Dataset, Label, pack
from purity.spec.errors import PurityError
from purity.spec.numbers import Rational, exact
from purity.spec.values import ByClass


def position_of(label: Label, classes: Sequence[Label], choice: str) -> int:
    """Where a class is that a choice of the recipe names.

    >>> position_of("yes", weather.schema.classes, "priors")
    1
    """
    if label not in classes:
        known = ", ".join(map(repr, classes[:6])) + ", ..." * (len(classes) > 6)
        raise PurityError(
            f"{choice} names the class {label!r}, which the data lacks; it has {known}"
        )
    return classes.index(label)


@frozen
class ClassWeights:
    """A weight for some classes, and 1 for the rest; or N / (K · N_k), which balances the K that have rows.

    >>> [str(row.weight) for row in ClassWeights("balanced")(weather)][1:3]
    ['7/5', '7/9']
    """

    weights: Literal["balanced"] | ByClass

    def __call__(self, data: Dataset) -> Dataset:
        own = [1] * len(data) if data.weights is None else [w or 0 for w in data.weights.cells()]
        rows = list(zip(data.target.cells(), own, strict=True))
        factors: dict[Cell, Rational] = {}
        if self.weights == "balanced":
            for (k, weight), count in Counter(rows).items():
                if k is not None and weight:
                    factors[k] = factors.get(k, 0) + weight * count
            whole = sum(factors.values())
            factors = {k: Fraction(whole, len(factors) * total) for k, total in factors.items()}
        else:
            factors = {
                position_of(c, data.target.labels, "class_weight"): w for c, w in self.weights
            }
        products = {row: exact(row[1] * factors.get(row[0], 1)) for row in set(rows)}
        ranks = {weight: rank for rank, weight in enumerate(sorted({*products.values()}))}
        return evolve(data, weights=pack((ranks[products[row]] for row in rows), numbers=ranks))
