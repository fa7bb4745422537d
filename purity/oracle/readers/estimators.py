"""A fitted scikit-learn tree: the recipe that its parameters stand for, and its claims."""

import math
from collections.abc import Mapping, Sequence
from typing import Any, Literal

from attrs import evolve

from purity.io.table import listed
from purity.oracle.readers.claims import Branch, Claim, Claims, Doubles, Sign
from purity.oracle.readers.printed import SUMS, Format, Stated
from purity.oracle.readers.views import (
    as_numbers,
    could_be_numbers,
    only,
    with_every_level,
)
from purity.oracle.readers.vocabulary import Vocabulary
from purity.oracle.readers.widening import as_widened
from purity.peers.scikit_learn import SKLEARN
from purity.spec.data import Dataset
from purity.spec.errors import PurityError
from purity.spec.numbers import exact, native
from purity.spec.recipe import Recipe
from purity.spec.walks import unfold

# The parameters that `sklearn_recipe` reads, and the seed, which only breaks ties.
_UNDERSTOOD = {
    "criterion",
    "max_depth",
    "min_samples_split",
    "min_samples_leaf",
    "min_impurity_decrease",
    "ccp_alpha",
    "random_state",
}
# Those that are understood only at the value that turns them off.
_OFF = {
    "splitter": "best",
    "max_features": None,
    "max_leaf_nodes": None,
    "min_weight_fraction_leaf": 0,
    "class_weight": None,
    "monotonic_cst": None,
    "categorical_features": None,
}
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


def sklearn_recipe(estimator: Any, rows: int) -> Recipe:
    """The recipe that a scikit-learn tree's parameters stand for."""
    given = estimator.get_params()
    for name, words in _without_counterpart(given).items():
        weighted = "give the data those weights, and name a recipe"
        raise PurityError(
            f"{words}; {weighted if name == 'class_weight' else 'it cannot be audited'}"
        )

    def count(value: float) -> int:
        return int(value) if isinstance(native(value), int) else math.ceil(value * rows)

    return evolve(
        SKLEARN,
        criterion="gain" if _MEASURES[given["criterion"]] == "entropy" else "gini",
        regression=not hasattr(estimator, "classes_"),
        max_depth=given["max_depth"],
        min_split=max(2, count(given["min_samples_split"])),
        min_leaf=count(given["min_samples_leaf"]),
        min_gain=float(given["min_impurity_decrease"]),
        alpha=float(given["ccp_alpha"]),
    )


def _columns_seen(estimator: Any, data: Dataset) -> Dataset:
    """The columns that it was fitted on, in its order, and all as numbers."""
    if (names := getattr(estimator, "feature_names_in_", None)) is not None:
        data = only(data, map(Vocabulary(data.schema, False).attribute, names))
    elif (count := estimator.tree_.n_features) != len(data.columns):
        raise PurityError(
            f"the tree was fitted on {count} columns, but the data has {len(data.columns)} attributes"
        )
    attributes = dict(enumerate(data.schema.attributes))
    for a in attributes.values():
        if a.kind == "categorical" and len(a.levels) > 2 and not could_be_numbers(a):
            raise PurityError(
                f"the column {a.name!r} holds text, and scikit-learn saw numbers; give the data as it was encoded"
            )
    return as_numbers(data, [at for at, a in attributes.items() if could_be_numbers(a)])


def _nodes(estimator: Any, vocabulary: Vocabulary) -> list[Claim]:
    inner, measure = estimator.tree_, _MEASURES.get(estimator.criterion)
    left, right, feature, cut, goes_left, rows, weight, impurity = (
        getattr(inner, name).tolist() for name in _FIELDS
    )
    values, labels = (
        inner.value[:, 0, :].tolist(),
        [vocabulary.label(c) for c in getattr(estimator, "classes_", ())],
    )
    order = {int(label.value): column for column, label in enumerate(labels) if label}

    def expand(at: tuple[int, int]) -> tuple[Claim, Sequence[tuple[int, int]]]:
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
            return Claim(label, weight=stated, rows=rows[node], doubles=doubles), ()
        attribute, name = feature[node], vocabulary.names[feature[node]]
        low, high = (
            Branch(vocabulary.comparison(attribute, sign, cut[node]), f"{name} {sign} {cut[node]}")
            for sign in _SIGNS
        )
        claim = Claim(
            label,
            attribute,
            (low, high),
            stated,
            rows=rows[node],
            doubles=doubles,
            missing_side=int(not goes_left[node]),
        )
        return claim, ((left[node], node), (right[node], node))

    return list(unfold(expand, (0, 0)))


def from_sklearn(estimator: Any, data: Dataset, regression: bool | None) -> Claims:
    """The claims of a fitted scikit-learn tree. It has a recipe only if every parameter has a counterpart."""
    inner, given, regresses = (
        estimator.tree_,
        estimator.get_params(),
        not hasattr(estimator, "classes_"),
    )
    for name in sorted(given.keys() - _UNDERSTOOD - _OFF.keys()):
        raise PurityError(
            f"purity does not know scikit-learn's parameter {name}, so the tree cannot be audited"
        )
    missing = _without_counterpart(given)
    if "categorical_features" in missing or max(getattr(inner, "split_kind", [0])) > 0:
        raise PurityError(
            "purity does not know the nodes that scikit-learn's categorical_features makes"
        )
    if inner.n_outputs != 1 or regression not in (None, regresses):
        raise PurityError(
            "the scikit-learn tree must have one output, of the kind that the recipe has"
        )
    data = as_widened(inner, _columns_seen(estimator, with_every_level(data)), regresses)
    return Claims(
        _nodes(estimator, Vocabulary(data.schema, regresses)),
        data,
        notes=tuple(f"The audit passes over a parameter: {words}." for words in missing.values()),
        unchecked=("each node's impurity",) * ("criterion" in missing),
    )
