"""Trees to audit: nested dicts, purity's own, scikit-learn's, and text of any known kind."""

import math
import os
from collections.abc import Mapping, Sequence
from fractions import Fraction
from typing import Protocol, TypeAlias

from attrs import evolve

from purity.compiler import learner_of
from purity.io.files import name_of, parse_json, read_text
from purity.io.limits import MAX_NESTING, MAX_NODES
from purity.io.table import listed
from purity.io.treefile import from_document, is_saved
from purity.oracle.readers import printouts
from purity.oracle.readers.claims import Claim, Claims, Comparison, Printing, Stated
from purity.oracle.readers.estimators import from_sklearn
from purity.oracle.readers.vocabulary import Vocabulary
from purity.peers.scikit_learn import BetterSide
from purity.show.nested import nested_keys
from purity.spec.data import Dataset, Label
from purity.spec.errors import PurityError
from purity.spec.tally import Moments, weight_of
from purity.spec.tree import Fork, Node, Tree
from purity.spec.walks import Recursion, recurse, unfold


class Estimator(Protocol):
    """A fitted scikit-learn tree."""

    @property
    def tree_(self) -> object: ...


Auditable: TypeAlias = Tree | Estimator | Mapping[str, object] | Label | os.PathLike[str]

_GUESSED_PLACES = range(2, 11)  # fewer would excuse real faults; more is no rounding


def from_nested(nested: object, vocabulary: Vocabulary, max_depth: float = math.inf) -> Claims:
    """The claims of a nested tree."""
    path: list[int] = []
    above: set[int] = set()

    def expand(at: tuple[object, int]) -> tuple[Claim, list[tuple[object, int]]]:
        node, depth = at
        if not isinstance(node, Mapping):
            return Claim(vocabulary.label(node)), []
        while len(path) > depth:
            above.remove(path.pop())
        if id(node) in above:
            raise PurityError("the tree contains itself")
        if depth >= max_depth:
            raise PurityError(f"the tree is nested too deeply; the limit is {MAX_NESTING} levels")
        path.append(id(node))
        above.add(id(node))
        branches = next(iter(node.values()), None)
        if len(node) != 1 or not isinstance(branches, Mapping) or not branches:
            raise PurityError(
                f"a test must be {{attribute: {{branch: subtree, ...}}}}, but one has the keys {listed(list(node))}"
            )
        attribute = vocabulary.attribute(next(iter(node)))
        tests = tuple(vocabulary.branch(attribute, key) for key in branches)
        return Claim(None, attribute, tests), [(child, depth + 1) for child in branches.values()]

    _check_size(nested)
    nodes = list(unfold(expand, (nested, 0)))
    bounds = {
        b.condition.bound
        for node in nodes
        for b in node.tests
        if isinstance(b.condition, Comparison)
    }
    places = next(
        (n for n in range(_GUESSED_PLACES.stop) if all(10**n % b.denominator == 0 for b in bounds)),
        None,
    )
    return Claims(nodes, Printing(places if places in _GUESSED_PLACES else None, guessed=True))


def _check_size(nested: object) -> None:
    """Refuse a tree of too many nodes at once, even if it is a few dicts used many times over."""
    sizes: dict[int, int] = {}

    def size(node: object) -> Recursion[int]:
        if isinstance(node, Mapping) and id(node) not in sizes:
            sizes[id(node)] = total = 0
            for child in node.values():
                total += yield size(child)
            sizes[id(node)] = total
        return sizes.get(id(node), 1)

    if recurse(size(nested)) > MAX_NODES:
        raise PurityError(f"the tree has more than the limit of {MAX_NODES:,} nodes")


def from_own(tree: Tree, vocabulary: Vocabulary) -> Claims:
    """The claims of one of purity's trees."""
    if tree.recipe.regression != vocabulary.regression:
        raise PurityError("of the tree and the recipe, one is for regression and one is not")
    takes_sides = isinstance(learner_of(tree.recipe).missing, BetterSide)
    same_schema = tree.schema.attributes == vocabulary.schema.attributes
    classes = [label.value for label in map(vocabulary.label, tree.schema.classes) if label]

    def claim(node: Node) -> Claim:
        tally: Sequence[Fraction | int] = node.tally
        label = Stated(node.label if isinstance(node.tally, Moments) else classes[int(node.label)])
        if not isinstance(node.tally, Moments):
            weights = dict(zip(classes, node.tally, strict=True))
            tally = [weights.get(k, 0) for k in range(len(vocabulary.schema.classes))]
        stated = Claim(label, weight=Stated(weight_of(node.tally)), tally=tuple(tally))
        if not isinstance(node, Fork):
            return stated
        attribute = vocabulary.attribute(tree.schema.attributes[node.test.attribute].name)
        tests = tuple(
            vocabulary.branch(attribute, key) for key in nested_keys(node.test, tree.schema)
        )
        side = node.fallback if takes_sides and isinstance(node.fallback, int) else None
        return evolve(
            stated,
            attribute=attribute,
            tests=tests,
            missing_side=side,
            fork=node if same_schema else None,
        )

    return Claims(
        [claim(node) for node in tree.nodes],
        recipe=tree.recipe,
        recorded=True,
        history=tree.history,
    )


def from_text(text: str, name: str, data: Dataset, regression: bool | None) -> Claims:
    """The claims of a file in any of the formats."""
    try:
        if found := printouts.read(text, data.schema, regression):
            return found
        if not text.lstrip().startswith(("{", '"')) and len(text.split()) != 1:
            raise PurityError(
                "not a tree in the nested or json format, nor one that J48, Id3 or rpart printed"
            )
    except PurityError as error:
        raise PurityError(f"{name}: {error}") from None
    document = parse_json(text, name)
    if is_saved(document):
        model = from_document(document, name)
        if not isinstance(model, Tree):
            raise PurityError(f"{name}: this is a forest; only a tree can be audited")
        return claims_of(model, data, regression)
    try:
        return from_nested(document, Vocabulary(data.schema, bool(regression)), MAX_NESTING)
    except PurityError as error:
        raise PurityError(f"{name}: {error}") from None


def claims_of(tree: Auditable, data: Dataset, regression: bool | None) -> Claims:
    """The claims of any tree. If `regression` is None, the tree's own format decides."""
    if isinstance(tree, Tree):
        return from_own(
            tree,
            Vocabulary(data.schema, tree.recipe.regression if regression is None else regression),
        )
    if hasattr(tree, "get_params"):
        if isinstance(inner := getattr(tree, "tree_", None), Tree):
            return claims_of(inner, data, regression)
        if inner is None:
            raise PurityError(f"this {type(tree).__name__} is not a fitted tree")
        return from_sklearn(
            tree,
            Vocabulary(
                data.schema, not hasattr(tree, "classes_") if regression is None else regression
            ),
        )
    if isinstance(tree, os.PathLike):
        return from_text(read_text(tree), name_of(tree), data, regression)
    if (
        isinstance(tree, str)
        and tree not in data.schema.classes
        and ("\n" in tree or tree.startswith("{"))
    ):
        return from_text(tree, "the tree", data, regression)
    return from_nested(tree, Vocabulary(data.schema, bool(regression)))
