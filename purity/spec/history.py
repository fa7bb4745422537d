"""How a tree was made, beyond what its recipe can say."""

from typing import Literal, TypeAlias

from attrs import frozen

from purity.spec.recipe import Recipe

PartName: TypeAlias = Literal["gain", "stop", "prune"]
AlphaRule: TypeAlias = Literal["cv", "cv-1se"]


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


@frozen
class Validated:
    """Its α was chosen by cross-validation: for least error, or by the rule of one standard error."""

    rule: AlphaRule
    folds: int = 10
    seed: int = 0


Event: TypeAlias = Custom | Sampled | Pruned | Validated
History: TypeAlias = tuple[Event, ...]
