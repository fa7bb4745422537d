"""How a tree was made, beyond what its recipe can say."""

from typing import Literal, TypeAlias

from attrs import frozen

from purity.spec.recipe import Recipe

PartName: TypeAlias = Literal["gain", "stop", "prune"]


@frozen
class Custom:
    """It was grown by a learner of this name, with these parts of a user's own."""

    name: str
    parts: tuple[PartName, ...]


@frozen
class Sampled:
    """It was grown as this tree of a forest, from a sample of the rows and of the attributes."""

    seed: int
    number: int
    attributes_per_node: int


@frozen
class Pruned:
    """It was pruned again, by the `prune` method of this recipe."""

    recipe: Recipe


Event: TypeAlias = Custom | Sampled | Pruned
History: TypeAlias = tuple[Event, ...]
