"""The recipes by name."""

from collections.abc import Mapping
from types import MappingProxyType

from purity.peers.c45r8 import C45R8
from purity.peers.j48 import J48
from purity.peers.rpart import RPART
from purity.peers.scikit_learn import SKLEARN
from purity.peers.spark import SPARK
from purity.spec.errors import PurityError
from purity.spec.recipe import C45, CART, ID3, Recipe

RECIPES: Mapping[str, Recipe] = MappingProxyType(
    {
        "id3": ID3,
        "c45": C45,
        "cart": CART,
        "j48": J48,
        "sklearn": SKLEARN,
        "rpart": RPART,
        "c45r8": C45R8,
        "spark": SPARK,
    }
)


def recipe_named(name: str) -> Recipe:
    """The recipe of that name, whatever its case and dots.

    >>> recipe_named("C4.5") is C45
    True
    """
    if (recipe := RECIPES.get(str(name).lower().replace(".", ""))) is None:
        raise PurityError(f"there is no recipe {name!r}; the recipes are {', '.join(RECIPES)}")
    return recipe
