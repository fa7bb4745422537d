"""A fitted scikit-learn tree: the recipe that its parameters stand for, and its claims."""

import math
from collections.abc import Sequence
from fractions import Fraction
from typing import Any

from attrs import evolve

from purity.oracle.readers.claims import Branch, Claim, Claims, Comparison, Stated
from purity.oracle.readers.vocabulary import Vocabulary
from purity.peers.scikit_learn import SKLEARN
from purity.spec.errors import PurityError
from purity.spec.numbers import exact
from purity.spec.recipe import Recipe
from purity.spec.walks import unfold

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
    for name, usual in _UNSUPPORTED.items():
        value = given.get(name)
        if value is not None and not (isinstance(value, str | float | int) and value == usual):
            weighted = "give the data those weights, and name a recipe"
            remedy = weighted if name == "class_weight" else "it cannot be audited"
            raise PurityError(f"no recipe has scikit-learn's {name}={value!r}; {remedy}")
    if given.get("criterion") not in _CRITERIA:
        raise PurityError(f"no recipe has scikit-learn's criterion={given.get('criterion')!r}")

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
            Comparison(">", low.bound) if isinstance(low, Comparison) else evolve(low, negated=True)
        )
        tests = Branch(low, f"{name} <= {cut[node]}"), Branch(high, f"{name} > {cut[node]}")
        return Claim(None, attribute, tests, stated, missing_side=0 if goes_left[node] else 1), (
            left[node],
            right[node],
        )

    return Claims(list(unfold(expand, 0)))
