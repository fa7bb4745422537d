"""ID3 (Quinlan 1986), with numbers and missing values as in Zhou: take the greatest gain.

Gain(D, a) = ρ · (Ent(D') − Σ |D'_v| / |D'| · Ent(D'_v)), where D' is the samples whose value is
known, and ρ = |D'| / |D|. In the weather table, outlook gains most:

>>> import purity
>>> from purity.textbook.samples import samples_of
>>> data = purity.read("weather")
>>> D = samples_of(data)
>>> {A.name: f"{gain(*splits(D, a, A)):.3f}" for a, A in enumerate(data.schema.attributes)}
{'outlook': '0.247', 'temperature': '0.029', 'humidity': '0.152', 'windy': '0.048'}
>>> print(purity.to_rules(fit(data)).splitlines()[2])
if outlook = overcast then play = yes (weight 4, errors 0)
"""

from collections.abc import Sequence

from attrs import evolve

from purity.spec.bits import Bits
from purity.spec.data import Attribute, Dataset
from purity.spec.information import information_gain
from purity.spec.recipe import ID3
from purity.spec.tree import Test, Tree
from purity.textbook.generate import learn
from purity.textbook.samples import Samples, Split, cuts, each_level

__all__ = ["fit"]


def splits(D: Samples, a: int, attribute: Attribute) -> list[Split]:
    """A category has a branch for each level, and a number is cut in two."""
    if attribute.kind == "categorical":
        return each_level(D, a, len(attribute.levels))
    return cuts(D, a)


def gain(split: Split) -> Bits:
    """Gain(D, a)."""
    return information_gain(split.table, split.missing)


def select(candidates: Sequence[Split]) -> Test:
    """The first test of greatest gain."""
    return max(candidates, key=gain).test


def fit(data: Dataset) -> Tree:
    """ID3's tree. It is not pruned."""
    return learn(data, splits, select, lambda T: T, evolve(ID3, round_shares=False))
