"""`rpart` against R's rpart: its recorded fits, and the running program."""

import json
import subprocess

import pandas as pd
import pytest
from attrs import evolve

import purity
from purity import RPART, Fork
from purity.spec.tree import branch_of
from tests.peers.tables import random_table
from tests.support import need, program, shared

DEFAULT = [
    "airquality",
    "airquality-temp",
    "car.test.frame",
    "cu.summary",
    "cu.summary-price",
    "iris",
    "kyphosis",
    "solder",
    "stagec",
]
OTHERS = [*(f"{name}-deep" for name in DEFAULT), "kyphosis-information", "stagec-information"]

# The nodes at which rpart's recorded fit shows a fault of its own.
BETTER_SUBSET_MISSED = {"cu.summary-price-deep": {12}}
GOOD_SURROGATE_DISCARDED = {
    "car.test.frame-deep": {4, 10, 11, 15, 25, 43},
    "cu.summary-deep": {13, 85, 91},
    "cu.summary-price-deep": {36, 37, 38},
    "stagec-deep": {2, 102},
}
# For want of those surrogates, the children of 37 and 38 get other rows. Node 154, where rounding
# broke a tie, lies below them.
MISROUTED = {"cu.summary-price-deep": {74, 75, 76, 77}}
INEXACT_COMPLEXITY = {"kyphosis-information"}


def recorded(name):
    fit = json.loads(shared(f"peers/rpart/{name}.json").read_text())
    frame = pd.read_csv(shared(fit["data"]), keep_default_na=False, na_values=[""])
    columns = [*fit["predictors"], fit["response"]]
    for column in (column for column in columns if column["kind"] != "numeric"):
        frame[column["name"]] = pd.Categorical(
            frame[column["name"]].map(str, na_action="ignore"),
            column["levels"],
            column["kind"] == "ordered",
        )
    data, control = purity.dataset(frame[[column["name"] for column in columns]]), fit["control"]
    recipe = evolve(
        RPART,
        regression=fit["method"] == "anova",
        min_split=control["minsplit"],
        min_leaf=control["minbucket"],
        alpha=control["cp"],
        criterion="gain" if "information" in name else "gini",
        class_order=[]
        if fit["method"] == "anova"
        else sorted(data.schema.classes)
        if name.startswith("stagec")
        else [],
    )
    return fit, data, recipe


def sides(test, schema):
    """A test as rpart records one: its variable, and the threshold or levels of each branch."""
    attribute = schema.attributes[test.attribute]
    if attribute.kind == "numeric":
        return attribute.name, [(sign, float(test.cut)) for sign in ("<", ">=")]
    return attribute.name, [
        {v for i, v in enumerate(attribute.levels) if branch_of(test, i) == b} for b in (0, 1)
    ]


def recorded_sides(split):
    if "threshold" not in split:
        return split["variable"], [set(split["left"]), set(split["right"])]
    signs = ("<", ">=") if split["left_if"] == "<" else (">=", "<")
    return split["variable"], [
        (sign, pytest.approx(split["threshold"], rel=1e-12)) for sign in signs
    ]


def differences(fit, tree):
    """The nodes whose split differs, and those whose surrogates do, with the ones rpart lacks."""
    nodes, splits, surrogates = {node["id"]: node for node in fit["nodes"]}, set(), {}
    pending = [(1, 0)]
    while pending:
        number, position = pending.pop()
        theirs, ours = nodes[number], tree.nodes[position]
        weight = ours.tally[0] if tree.recipe.regression else sum(ours.tally)
        if weight != theirs["weight"]:
            splits.add(number)
            continue
        name, (left, right) = (
            sides(ours.test, tree.schema) if isinstance(ours, Fork) else (None, (0, 0))
        )
        if theirs["leaf"] or recorded_sides(theirs["primary"]) not in [
            (name, [left, right]),
            (name, [right, left]),
        ]:
            splits |= set() if theirs["leaf"] and name is None else {number}
            continue
        swapped = recorded_sides(theirs["primary"])[1] != [left, right]
        step = {s: -1 if s.reverse != swapped else 1 for s in ours.surrogates}
        own = [
            (sides(s.test, tree.schema)[0], sides(s.test, tree.schema)[1][:: step[s]])
            for s in ours.surrogates
        ]
        if own != (listed := [recorded_sides(s) for s in theirs["surrogates"]]):
            surrogates[number] = (
                [s for s, words in zip(ours.surrogates, own, strict=True) if words not in listed],
                theirs,
            )
        pending += zip(
            (2 * number + swapped, 2 * number + 1 - swapped), tree.children[position], strict=True
        )
    return splits, surrogates


@pytest.mark.parametrize("name", DEFAULT + OTHERS)
def test_recorded_fit(name):
    fit, data, recipe = recorded(name)
    tree = purity.fit(data, recipe)
    splits, surrogates = differences(fit, tree)
    assert splits == BETTER_SUBSET_MISSED.get(name, set()) | MISROUTED.get(name, set())
    assert set(surrogates) == GOOD_SURROGATE_DISCARDED.get(name, set())
    for extra, theirs in surrogates.values():
        # Each is a factor that disagrees with the primary split on fewer than two rows.
        assert [(type(s.test), theirs["primary"]["count"] - s.agreement < 2) for s in extra] == [
            (purity.Subset, True)
        ]
    if splits:
        return
    predicted = purity.predict_all(tree, data)
    expected = fit["rows"]["prediction"]
    assert (
        [float(p) for p in predicted] == pytest.approx(expected)
        if recipe.regression
        else [str(p) for p in predicted] == expected
    )
    assert purity.audit(shared(f"peers/rpart/{name}.txt"), data, recipe).conforms


@pytest.mark.parametrize(
    "name", [*DEFAULT, "kyphosis-deep", "iris-deep", "stagec-information", *INEXACT_COMPLEXITY]
)
def test_recorded_cp_table(name):
    fit, data, recipe = recorded(name)
    ours = [
        (pytest.approx(float(row.cp)), row.splits, pytest.approx(float(row.relative_error)))
        for row in purity.cp_table(purity.fit(data, recipe))
    ]
    theirs = [(row["cp"], row["nsplit"], row["rel_error"]) for row in fit["cp_table"]]
    assert (ours == theirs) == (name not in INEXACT_COMPLEXITY)


# Each family of tables keeps clear of rpart's listed faults, so that no difference is excused.
FAMILIES = {
    "gaps": ({"categorical": 0, "numeric": 4}, {"min_split": 8, "min_leaf": 3}),
    "factors": ({"missing": 0}, {"min_split": 6, "min_leaf": 1}),
    "gaps in ordered factors": ({}, {"min_split": 20, "min_leaf": 7}),
}
SCRIPT = """
a <- commandArgs(TRUE)
for (file in a[-(1:5)]) {
  d <- read.csv(file, na.strings = "", stringsAsFactors = TRUE)
  if (a[4] == "ordered") for (n in head(names(d), -1)) if (is.factor(d[[n]])) d[[n]] <- as.ordered(d[[n]])
  fit <- rpart::rpart(y ~ ., d, method = a[1], minsplit = as.numeric(a[2]), minbucket = as.numeric(a[3]),
                      cp = as.numeric(a[5]), xval = 0)
  writeLines(capture.output(print(fit)), paste0(file, ".txt"))
}
"""


def rows_stay(tree):
    """Whether some training rows reach neither child of a node, whose loss rpart counts as gain."""
    totals = (
        map(sum, zip(*(tree.nodes[c].tally for c in below), strict=True)) for below in tree.children
    )
    return any(
        node.branches and tuple(total) != node.tally
        for node, total in zip(tree.nodes, totals, strict=True)
    )


@pytest.mark.slow
@pytest.mark.parametrize("method", ["class", "anova"])
@pytest.mark.parametrize("family", FAMILIES)
def test_live_rpart(family, method, tmp_path):
    rscript = program("Rscript")
    need(
        subprocess.run([rscript, "-e", "library(rpart)"], capture_output=True).returncode == 0,
        "R's rpart",
    )
    (shape, limits), ordered = FAMILIES[family], "ordered" in family
    files = [tmp_path / f"{seed}.csv" for seed in range(10)]
    for seed, file in enumerate(files):
        pd.DataFrame(
            random_table(seed, 50 + 10 * seed, regression=method == "anova", **shape)
        ).to_csv(file, index=False)
    (tmp_path / "fit.R").write_text(SCRIPT)
    options = [method, *map(str, limits.values()), "ordered" if ordered else "plain", "0"]
    subprocess.run([rscript, tmp_path / "fit.R", *options, *files], check=True)
    recipe, conforming = evolve(RPART, regression=method == "anova", alpha=0, **limits), 0
    for file in files:
        data = purity.read(file, ordered={name: "pqrst" for name in ("x3", "x4") if ordered})
        report = purity.audit(file.with_suffix(".csv.txt"), data, recipe, suggest=False)
        conforming += report.conforms
        if not report.conforms:
            assert {f.aspect for f in report.findings if f.verdict in ("wrong", "undecided")} == {
                "pruning"
            }, str(report)
            assert rows_stay(purity.fit(data, evolve(recipe, prune="none"))), str(report)
    assert conforming >= 8
