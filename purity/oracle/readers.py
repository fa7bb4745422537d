"""Trees to audit: nested dicts, purity's own, scikit-learn's, and text of any known kind."""

import math
import os
from collections.abc import Mapping, Sequence
from fractions import Fraction
from typing import Any, Protocol, TypeAlias

from attrs import evolve

from purity.io.files import name_of, parse_json, read_text
from purity.io.limits import MAX_NESTING, MAX_NODES
from purity.io.table import listed
from purity.io.treefile import from_document, is_saved
from purity.oracle import printouts
from purity.oracle.claims import Branch, Claim, Claims, Comparison, Printing, Stated, Vocabulary
from purity.show.nested import nested_keys
from purity.spec.data import Dataset, Label
from purity.spec.errors import PurityError
from purity.spec.numbers import exact
from purity.spec.recipe import SKLEARN, Recipe
from purity.spec.tally import Moments, weight_of
from purity.spec.tree import Fork, Node, Recursion, Tree, recurse, unfold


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
        side = (
            node.fallback
            if tree.recipe.missing == "better-side" and isinstance(node.fallback, int)
            else None
        )
        return stated._replace(
            attribute=attribute, tests=tests, missing_side=side, fork=node if same_schema else None
        )

    return Claims([claim(node) for node in tree.nodes], recipe=tree.recipe, recorded=True)


_UNSUPPORTED = {
    "splitter": "best",
    "max_features": None,
    "max_leaf_nodes": None,
    "min_weight_fraction_leaf": 0,
    "class_weight": None,
    "monotonic_cst": None,
}
_CRITERIA = {"gini": "gini", "entropy": "gain", "log_loss": "gain", "squared_error": "gini"}


def sklearn_recipe(estimator: Any, rows: int) -> Recipe:
    """The recipe that a scikit-learn tree's parameters stand for."""
    given = estimator.get_params()
    for name, value in given.items():
        if (
            name in _UNSUPPORTED
            and not (
                value is None
                or value is _UNSUPPORTED[name]
                or (isinstance(value, str | float | int) and value == _UNSUPPORTED[name])
            )
        ) or (name == "criterion" and value not in _CRITERIA):
            remedy = (
                "give the data those weights, and name a recipe"
                if name == "class_weight"
                else "it cannot be audited"
            )
            raise PurityError(f"no recipe has scikit-learn's {name}={value!r}; {remedy}")

    def count(value: float) -> int:
        return math.ceil(value * rows) if isinstance(value, float) else int(value)

    return evolve(
        SKLEARN,
        criterion=_CRITERIA[given["criterion"]],  # type: ignore[arg-type]
        regression=not hasattr(estimator, "classes_"),
        max_depth=None if given["max_depth"] is None else int(given["max_depth"]),
        min_split=max(2, count(given["min_samples_split"])),
        min_leaf=count(given["min_samples_leaf"]),
        min_gain=float(given["min_impurity_decrease"]),
        alpha=float(given["ccp_alpha"]),
    )


def from_sklearn(estimator: Any, vocabulary: Vocabulary) -> Claims:
    """The claims of a fitted scikit-learn tree."""
    inner, names = estimator.tree_, getattr(estimator, "feature_names_in_", None)
    if inner.n_outputs != 1 or vocabulary.regression == hasattr(estimator, "classes_"):
        raise PurityError(
            "the scikit-learn tree must have one output, of the kind that the recipe has"
        )
    if names is None and inner.n_features != len(vocabulary.names):
        raise PurityError(
            f"the tree was fitted on {inner.n_features} columns, but the data has {len(vocabulary.names)} attributes"
        )
    left, right, feature, cut, goes_left, rows, weight = (
        getattr(inner, field).tolist()
        for field in (
            "children_left",
            "children_right",
            "feature",
            "threshold",
            "missing_go_to_left",
            "n_node_samples",
            "weighted_n_node_samples",
        )
    )
    values = inner.value[:, 0, :]
    best = (values[:, 0] if vocabulary.regression else values.argmax(axis=1)).tolist()
    classes = [vocabulary.label(label) for label in getattr(estimator, "classes_", ())]

    def expand(node: int) -> tuple[Claim, Sequence[int]]:
        total = exact(weight[node])
        stated = Stated(
            total,
            0
            if isinstance(total, int) and total == rows[node]
            else exact(weight[0]) * Fraction(1, 2**40),
        )
        if left[node] < 0:
            return Claim(
                classes[best[node]] if classes else vocabulary.label(best[node]), weight=stated
            ), ()
        attribute = feature[node] if names is None else vocabulary.attribute(names[feature[node]])
        name, low = vocabulary.names[attribute], vocabulary.comparison(attribute, "<=", cut[node])
        high = (
            Comparison(">", low.bound)
            if isinstance(low, Comparison)
            else low._replace(negated=True)
        )
        tests = Branch(low, f"{name} <= {cut[node]}"), Branch(high, f"{name} > {cut[node]}")
        return Claim(None, attribute, tests, stated, missing_side=0 if goes_left[node] else 1), (
            left[node],
            right[node],
        )

    return Claims(list(unfold(expand, 0)))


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
