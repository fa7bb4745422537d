"""Priors, losses and cross-validation under `rpart`: the sheet's figures, and the running program."""

import subprocess
from collections import Counter
from fractions import Fraction as F
from itertools import permutations
from pathlib import Path
from random import Random

import pandas as pd
import pytest
from attrs import evolve

import purity
from purity import RPART
from tests.peers.tables import random_table
from tests.support import program, shared


def kyphosis_path(**changes):
    data = purity.read(shared("data/r/kyphosis.csv"), target="Kyphosis")
    return purity.validated_path(
        data, evolve(RPART, **changes), folds=[row % 10 + 1 for row in range(81)]
    )


def test_the_path_of_kyphosis():
    path = kyphosis_path()
    assert [(s.cp, s.leaves, s.relative_error, s.xerror) for s in path] == [
        (F(3, 17), 1, 1, 1),
        (F(1, 51), 2, F(14, 17), F(18, 17)),
        (F(1, 100), 5, F(13, 17), F(18, 17)),
    ]
    assert [round(step.xstd, 7) for step in path] == [0.2155872, 0.2200975, 0.2200975]
    assert [step.alpha for step in path] == [step.cp * F(17, 81) for step in path]


def test_held_out_losses_are_not_transposed():
    """rpart gives (17, 75, 49) / 51."""
    assert [51 * step.xerror for step in kyphosis_path(loss={("present", "absent"): 3})] == [
        51,
        41,
        35,
    ]


def job(seed, file, symmetric):
    """A table that keeps clear of rpart's faults with factors, its options in R, and their recipe."""
    random, regression = Random(seed), symmetric and seed % 3 == 0
    shape = {"categorical": 0, "numeric": 4} if seed % 2 else {"missing": 0}
    columns = random_table(seed, random.choice([60, 90, 130]), regression=regression, **shape)
    weights = [random.choice([1, 1, 2, 3][: 1 + 3 * (seed % 4 < 2)]) for _ in columns["y"]]
    pd.DataFrame(columns | {"w": weights}).to_csv(file, index=False)
    classes, parms = sorted({*columns["y"]}), []
    changes = {
        "min_split": random.choice([10, 20]),
        "min_leaf": 4 if seed % 2 else 1,
        "alpha": random.choice([0.01, 0.03]),
    }
    if not regression and seed % 5:
        shares = [random.randint(1, 9) for _ in classes]
        changes["priors"] = dict(zip(classes, shares, strict=True))
        parms.append(
            f"prior = diff(c(0, round(cumsum(c({str(shares)[1:-1]})) / {sum(shares)} * 2^50) / 2^50))"
        )
    if not regression and seed % 5 < 3:
        loss = {pair: random.choice([1, 2, 3, 7, 0.5]) for pair in permutations(classes, 2)}
        changes["loss"] = loss = {
            pair: loss[tuple(sorted(pair)) if symmetric else pair] for pair in loss
        }
        cells = [loss.get((true, predicted), 0) for predicted in classes for true in classes]
        parms.append(f"loss = matrix(c({str(cells)[1:-1]}), {len(classes)})")
    if not regression and seed % 7 < 2:
        changes["criterion"] = "gain"
        parms.append('split = "information"')
    options = "minsplit = {min_split}, minbucket = {min_leaf}, cp = {alpha}".format(**changes)
    options += f", parms = list({', '.join(parms)})" if parms else ""
    frame = pd.read_csv(file)
    for name in frame.select_dtypes(exclude="number"):
        frame[name] = pd.Categorical(frame[name])  # sorted, as R's levels are
    return (
        purity.dataset(frame, target="y", weight="w"),
        options,
        evolve(RPART, regression=regression, **changes),
    )


def fitted(folder, count, symmetric):
    jobs = {(file := folder / f"{seed}.csv"): job(seed, file, symmetric) for seed in range(count)}
    (folder / "jobs").write_text(
        "file\toptions\n" + "".join(f"{file}\t{j[1]}\n" for file, j in jobs.items())
    )
    subprocess.run(
        [program("Rscript"), Path(__file__).with_name("costs.R"), folder / "jobs"], check=True
    )
    return [(file, data, recipe) for file, (data, _, recipe) in jobs.items()]


@pytest.mark.slow
def test_live_trees_with_priors_and_losses(tmp_path):
    seen = Counter()
    for file, data, recipe in fitted(tmp_path, 140, symmetric=False):
        report = purity.audit(Path(f"{file}.txt"), data, recipe, suggest=False)
        tree, theirs = purity.fit(data, recipe), pd.read_csv(f"{file}.p", index_col=0)
        same = purity.predict_all(tree, data) == [*theirs.pop("y")] and purity.probabilities(
            tree, data
        ) == pytest.approx(theirs.to_numpy())
        kind = "the same" if report and same else "a tie" if report else "pruned inexactly"
        seen[kind] += 1
        assert kind != "a tie" or report.verdict != "right", file
        assert {f.aspect for f in report.findings if f.verdict in ("wrong", "undecided")} <= {
            "pruning"
        }, str(report)
    assert seen["the same"] >= 130


@pytest.mark.slow
def test_live_cross_validation(tmp_path):
    seen = Counter()
    for file, data, recipe in fitted(tmp_path, 90, symmetric=True):
        theirs = pd.read_csv(f"{file}.cp")
        path = purity.validated_path(data, recipe, folds=[row % 5 for row in range(len(data))])
        if [(pytest.approx(float(s.cp)), s.leaves - 1) for s in path] != [
            *zip(theirs["CP"], theirs["nsplit"], strict=True)
        ] or len(path) == 1:
            seen["another sequence"] += 1
            continue
        ours = [
            [pytest.approx(float(n)) for n in (s.relative_error, s.xerror, s.xstd)] for s in path
        ]
        same = ours == theirs[["rel error", "xerror", "xstd"]].to_numpy().tolist()
        seen[same] += 1
    # The few that differ have tied splits in their folds, which rpart's rounding decides.
    assert seen[True] >= 70 and seen[False] <= 5
