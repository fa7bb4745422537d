"""A fitted scikit-learn tree: the recipe that its parameters stand for, and its nodes."""

import json
import math
from collections import Counter
from collections.abc import Mapping, Sequence
from fractions import Fraction
from functools import lru_cache
from itertools import repeat
from typing import Any, Literal, cast

from attrs import evolve, frozen

from purity.compiler import learner_of
from purity.io.align import Matcher
from purity.io.frames import as_label
from purity.io.numbers import text_of
from purity.io.table import listed
from purity.oracle.readers.float32 import as_widened
from purity.oracle.readers.parsed import Branch, Doubles, Drawn, ParsedNode, ParsedTree, Sign
from purity.oracle.readers.printed import SUMS, Format, Stated
from purity.oracle.readers.views import (
    as_numbers,
    could_be_numbers,
    in_order,
    numbers,
    only,
    with_every_level,
)
from purity.oracle.readers.vocabulary import Vocabulary
from purity.peers.scikit_learn import SKLEARN
from purity.spec.data import Column, Dataset, Label
from purity.spec.errors import PurityError
from purity.spec.numbers import Rational, exact, native
from purity.spec.recipe import Recipe
from purity.spec.walks import unfold

# The parameters that become the recipe or the parsed tree, and the seed, which only breaks ties.
_UNDERSTOOD = {
    "criterion",
    "max_depth",
    "min_samples_split",
    "min_samples_leaf",
    "min_impurity_decrease",
    "ccp_alpha",
    "min_weight_fraction_leaf",
    "class_weight",
    "max_features",
    "max_leaf_nodes",
    "categorical_features",
    "random_state",
}
# Those that are understood only at the value that turns them off.
_OFF = {"splitter": "best", "monotonic_cst": None}
_MEASURES: dict[str, Literal["gini", "entropy", "variance"]] = {
    "gini": "gini",
    "entropy": "entropy",
    "log_loss": "entropy",
    "squared_error": "variance",
}
_SIGNS: tuple[Sign, Sign] = ("<=", ">")
_FIELDS = (
    "children_left",
    "children_right",
    "feature",
    "threshold",
    "missing_go_to_left",
    "n_node_samples",
    "weighted_n_node_samples",
    "impurity",
)


def _without_counterpart(given: Mapping[str, Any]) -> dict[str, str]:
    """The known parameters that are set to what no recipe has, each with its words."""
    names = [
        name
        for name, off in _OFF.items()
        if (value := given.get(name)) is not None
        and not (isinstance(value, str | float | int) and value == off)
    ]
    names += ["criterion"] * (given.get("criterion") not in _MEASURES)
    return {
        name: f"no recipe has scikit-learn's {name}={listed([given.get(name)])}" for name in names
    }


@frozen(eq=False)
class Origin:
    """How a tree's columns and classes were coded: by itself, or by its forest."""

    names: Sequence[str] | None
    categories: Mapping[int, Sequence[Label]]  # of the columns that it took as such
    classes: Sequence[object]
    factors: Sequence[Rational] | None = None  # by which a forest multiplied each row's weight
    weighs: bool = True  # whether the rows' own weights count beside those


def origin_of(model: Any, factors: Sequence[Rational] | None = None, weighs: bool = True) -> Origin:
    """That of a fitted tree or forest."""
    flags, categories = getattr(model, "is_categorical_", None), {}
    if flags is not None:
        levels = (
            [v for v in map(as_label, each) if v is not None]
            for each in model._categorical_encoder.categories_
        )
        categories = dict(zip(flags.nonzero()[0].tolist(), levels, strict=True))
    return Origin(
        getattr(model, "feature_names_in_", None),
        categories,
        [*getattr(model, "classes_", ())],
        factors,
        weighs,
    )


def why_not_a_tree(model: Any) -> str:
    """What to pass instead."""
    kind = type(model).__name__
    if hasattr(model, "steps"):
        return f"pass the {kind}'s last step, model[-1], with the data as that step saw it: model[:-1].transform(X)"
    if hasattr(model, "refit") and hasattr(model, "cv"):
        return f"pass the {kind}'s best_estimator_, once it is fitted"
    return f"this {kind} is not a fitted tree or random forest"


def class_weights_in(given: Mapping[Any, float], data: Dataset) -> dict[Label, Rational]:
    """A mapping of class weights, by the data's own labels."""
    match, labels = Matcher(data.target.labels), data.target.labels
    found = ((match(cast("Label", as_label(key))), weight) for key, weight in given.items())
    return {labels[at]: exact(float(weight)) for at, weight in found if at is not None}


@lru_cache(maxsize=16, typed=True)  # the trees of a forest, or of a hunt, have the same parameters
def _sklearn_with(**parameters: Any) -> Recipe:
    return evolve(SKLEARN, **parameters)


def _recipe(given: Mapping[str, Any], data: Dataset, origin: Origin) -> Recipe:
    """The recipe that a scikit-learn tree's parameters stand for."""

    def count(value: float) -> int:
        return int(value) if isinstance(native(value), int) else math.ceil(value * len(data))

    weights = given.get("class_weight")
    if weights == "balanced" and data.weights is not None:  # it counts rows, whatever they weigh
        sizes = Counter(k for k in data.target.cells() if k is not None)
        weights = {
            data.target.labels[int(k)]: Fraction(sizes.total(), len(sizes) * n)
            for k, n in sizes.items()
        }
    elif isinstance(weights, Mapping):
        weights = class_weights_in(weights, data)
    recipe = _sklearn_with(
        criterion="gain" if _MEASURES[given["criterion"]] == "entropy" else "gini",
        regression=not origin.classes,
        categorical="subset" if origin.categories else SKLEARN.categorical,
        sort_levels="by-share" if origin.categories else "no",
        max_depth=given["max_depth"],
        min_split=max(2, count(given["min_samples_split"])),
        min_leaf=count(given["min_samples_leaf"]),
        min_leaf_share=float(given["min_weight_fraction_leaf"]),
        min_gain=float(given["min_impurity_decrease"]),
        alpha=float(given["ccp_alpha"]),
    )
    return recipe if weights is None else evolve(recipe, class_weight=weights)


def _columns_seen(estimator: Any, data: Dataset, origin: Origin) -> Dataset:
    """The columns that it was fitted on, in its order, as numbers or as its categories."""
    if origin.names is not None:
        data = only(data, map(Vocabulary(data.schema, False).attribute, origin.names))
    elif (count := estimator.tree_.n_features) != len(data.columns):
        raise PurityError(
            f"the tree was fitted on {count} columns, but the data has {len(data.columns)} attributes"
        )
    for at, codes in origin.categories.items():
        data = in_order(data, at, codes)
    attributes = {
        at: a for at, a in enumerate(data.schema.attributes) if at not in origin.categories
    }
    for a in attributes.values():
        if a.kind == "categorical" and len(a.levels) > 2 and not could_be_numbers(a):
            raise PurityError(
                f"the column {a.name!r} holds text, and scikit-learn saw numbers; give the data as it was encoded"
            )
    return as_numbers(data, [at for at, a in attributes.items() if could_be_numbers(a)])


def _nodes(estimator: Any, vocabulary: Vocabulary, origin: Origin) -> list[ParsedNode]:
    inner, measure = estimator.tree_, _MEASURES.get(estimator.criterion)
    left, right, feature, cut, goes_left, rows, weight, impurity = (
        getattr(inner, name).tolist() for name in _FIELDS
    )
    values, labels = (
        inner.value[:, 0, :].tolist(),
        [*map(vocabulary.label, origin.classes)],
    )
    order = {int(label.value): column for column, label in enumerate(labels) if label}

    def expand(at: tuple[int, int]) -> tuple[ParsedNode, Sequence[tuple[int, int]]]:
        node, parent = at
        total, value = exact(weight[node]), values[node]
        stated = Stated(total) if total == rows[node] else Format(noise=SUMS)(total)
        shares = (
            [value[order[k]] if k in order else 0.0 for k in range(len(vocabulary.schema.classes))]
            if labels
            else ()
        )
        # A child's impurity comes from its parent's sums, which are not centred.
        size = 64 if labels else abs(impurity[parent]) + values[parent][0] * values[parent][0]
        noise = (rows[parent] + 16) * 2.0**-50 * size * weight[parent] / (weight[node] or 1)
        doubles = None if measure is None else Doubles(shares, impurity[node], measure, noise)
        label = labels[value.index(max(value))] if labels else vocabulary.label(value[0])
        if left[node] < 0:
            return ParsedNode(label, weight=stated, rows=rows[node], doubles=doubles), ()
        attribute, name = feature[node], vocabulary.names[feature[node]]
        if attribute not in origin.categories:
            low, high = (
                Branch(
                    vocabulary.comparison(attribute, sign, cut[node]), f"{name} {sign} {cut[node]}"
                )
                for sign in _SIGNS
            )
        else:
            words, codes = inner._left_cat_bitset[node].tolist(), origin.categories[attribute]
            inside = [
                level for code, level in enumerate(codes) if words[code // 32] >> code % 32 & 1
            ]
            listing = json.dumps([*map(text_of, inside)], ensure_ascii=False)
            low, high = (
                Branch(
                    vocabulary.among(attribute, inside, sign != "in"), f"{name} {sign} {listing}"
                )
                for sign in ("in", "not in")
            )
        claim = ParsedNode(
            label,
            attribute,
            (low, high),
            stated,
            rows=rows[node],
            doubles=doubles,
            missing_side=int(not goes_left[node]),
            turn=left[node],
        )
        return claim, ((left[node], node), (right[node], node))

    return list(unfold(expand, (0, 0)))


def from_sklearn(
    estimator: Any, data: Dataset, regression: bool | None, origin: Origin | None = None
) -> ParsedTree:
    """Parse a fitted scikit-learn tree. It has a recipe only if every parameter has a counterpart."""
    inner, given, origin = estimator.tree_, estimator.get_params(), origin or origin_of(estimator)
    for name in sorted(given.keys() - _UNDERSTOOD - _OFF.keys()):
        raise PurityError(
            f"purity does not know scikit-learn's parameter {name}, so the tree cannot be audited"
        )
    if max(getattr(inner, "split_kind", [0])) > bool(origin.categories):
        raise PurityError(
            "purity knows only the nodes that the splitter 'best' makes of categorical_features"
        )
    regresses, missing = not origin.classes, _without_counterpart(given)
    if inner.n_outputs != 1 or regression not in (None, regresses):
        raise PurityError(
            "the scikit-learn tree must have one output, of the kind that the recipe has"
        )
    data = _columns_seen(estimator, with_every_level(data), origin)
    recipe = None if missing else _recipe(given, data, origin)
    factors = origin.factors
    if recipe and given.get("class_weight") and data.weights is not None:
        factors = [
            w or 0
            for w in cast(
                "Column", learner_of(recipe).reading.weighted(evolve(data, weights=None)).weights
            ).cells()
        ]
    data = as_widened(inner, data, regresses, factors)
    if origin.factors is not None:
        own = repeat(1) if data.weights is None else data.weights.cells()
        data = evolve(
            data, weights=numbers([(w or 0) * f for w, f in zip(own, origin.factors, strict=False)])
        )
    return ParsedTree(
        _nodes(estimator, Vocabulary(data.schema, regresses), origin),
        data,
        recipe,
        only_its_own=True,
        refusal="".join(f"{words}; it cannot be audited" for words in [*missing.values()][:1]),
        drawn=Drawn(estimator.max_features_)
        if given["max_features"] and estimator.max_features_ < len(data.columns)
        else None,
        max_leaves=given["max_leaf_nodes"],
        notes=tuple(f"The audit passes over a parameter: {words}." for words in missing.values()),
        unchecked=("each node's impurity",) * ("criterion" in missing),
    )
