"""scikit-learn's trees, and its faults: all come of sums in doubles that it does not centre."""

import math
from fractions import Fraction
from random import Random

import numpy as np
import pandas as pd
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor
from sklearn.utils import compute_sample_weight

import purity
from tests.campaign.tables import draw, risk, saving

KINDS = ["whole", "quarters", "five decimals", "long decimals", "13 digits", "logical", "ordered"]
OPTIONS = {
    "max_depth": [1, 3],
    "min_samples_split": [5, 0.2],
    "min_samples_leaf": [2, 0.1],
    "min_impurity_decrease": [0.01, 0.05],
    "ccp_alpha": [0.01, 0.04],
}
# These are drawn last, and go with no offset, so that `fault` need not know them.
SEARCHES = {
    "max_features": [1, 2, "sqrt"],
    "max_leaf_nodes": [2, 4, 7],
    "min_weight_fraction_leaf": [0.1, 0.25],
}


def fault(model, x, y, weights, node):
    """The documented fault that a node shows, by exact arithmetic on the rows that the model sends there."""
    tree, measure = (
        model.tree_,
        {"squared_error": "variance", "gini": "gini"}.get(model.criterion, "entropy"),
    )
    paths, x = model.decision_path(x).toarray(), np.asarray(x, np.float32)
    rows = [r for r in paths[:, node].nonzero()[0] if weights[r]]
    pair = {
        r: (Fraction(float(y[r])) if measure == "variance" else y[r], Fraction(float(weights[r])))
        for r in rows
    }
    noise = (
        len(rows)
        * 2**-50
        * sum(w * (v * v if measure == "variance" else 1) for v, w in pair.values())
    )

    def saved(left):
        sides = [pair[r] for r in rows if r in left], [pair[r] for r in rows if r not in left]
        return saving(*sides, measure)

    fewest = (
        model.min_samples_leaf
        if isinstance(model.min_samples_leaf, int)
        else math.ceil(model.min_samples_leaf * len(x))
    )
    lows = [{r for r in rows if c[r] <= cut} for c in x.T for cut in {c[r] for r in rows}]
    gaps = [{r for r in rows if np.isnan(c[r])} for c in x.T for _ in {c[r] for r in rows}]
    sides = [*lows, *(low | gap for low, gap in zip(lows, gaps, strict=True))]
    best = max(
        (saved(side) for side in sides if fewest <= len(side) <= len(rows) - fewest), default=None
    )
    if tree.children_left[node] < 0:
        return (
            "it refuses a split whose gain is lost in rounding"
            if best is not None and best <= noise
            else None
        )
    if not risk(list(pair.values()), measure):
        return "it splits a pure node"
    shortfall = best - saved({r for r in rows if paths[r, tree.children_left[node]]})
    return "its uncentred sums pick a worse cut" if 0 < shortfall <= noise else None


def in_preorder(tree, node=0):
    below = (
        ()
        if tree.children_left[node] < 0
        else (tree.children_left[node], tree.children_right[node])
    )
    return [node, *(n for child in below for n in in_preorder(tree, child))]


def audits(seeds):
    for seed in seeds:
        random = Random(seed)
        regression = random.random() < 0.4
        table = draw(random, KINDS, regression)
        options = {
            name: random.choice(values)
            for name, values in OPTIONS.items()
            if random.random() < 0.25
        }
        coded = {
            name: [None if c is None else table.levels[name].index(c) for c in cells]
            if table.kinds[name] == "ordered"
            else cells
            for name, cells in table.columns.items()
        }
        x = pd.DataFrame(coded).astype(float)
        precision = random.choice([np.float64, np.float64, np.float32])
        offset = (
            0
            if {"ccp_alpha", "min_impurity_decrease"} & options.keys()
            else random.choice([0, 0, 0, 1e8])
        )
        y = (np.array(table.y) + offset).astype(precision) if regression else np.array(table.y)
        weights = None if table.weights is None else np.array(table.weights, precision)
        if regression:
            model = DecisionTreeRegressor(random_state=seed, **options)
        else:
            model = DecisionTreeClassifier(
                random_state=seed, criterion=random.choice(["gini", "entropy"]), **options
            )
        named = random.random() < 0.5
        more = {
            name: random.choice(values)
            for name, values in SEARCHES.items()
            if random.random() < 0.2 and not offset
        }
        more["max_features"] = (
            min(n, x.shape[1]) if isinstance(n := more.get("max_features"), int) else n
        )
        if not regression and random.random() < 0.3:
            more["class_weight"] = random.choice(["balanced", {y[0]: 2.5}][: 2 - y[0].isdigit()])
        if (
            "categorical_features" in model.get_params()
            and not offset
            and (regression or len({*y}) == 2)
        ):
            more["categorical_features"] = [
                at for at, kind in enumerate(table.kinds.values()) if kind == "whole"
            ] or None
        model.set_params(**more)
        model.fit(x := x if named else x.to_numpy(), y, weights)
        data = purity.dataset(
            table.columns | ({"unused": [str(v) for v in table.y]} if named else {}),
            target=y,
            weight=weights,
            ordered={
                name: table.levels[name] for name, kind in table.kinds.items() if kind == "ordered"
            },
            categorical=[
                name for name, kind in table.kinds.items() if kind == "whole" and seed % 2
            ],
        )
        report = purity.audit(model, data, suggest=False)
        by_class = 1 if regression else compute_sample_weight(model.class_weight, y)
        weights = (np.ones(len(y)) if weights is None else weights) * by_class
        wrong = [finding.node for finding in report.findings if finding.verdict == "wrong"]
        yield (
            seed,
            report,
            [fault(model, x, y, weights, in_preorder(model.tree_)[node]) for node in wrong],
        )
