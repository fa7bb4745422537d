"""R's rpart, and its faults. Each is confirmed on the rows that R itself sent to a node."""

import csv
import os
import subprocess
from collections import Counter
from fractions import Fraction
from itertools import combinations
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory

import purity
from tests.campaign.tables import POOLS, draw, saving

OPTIONS = {
    "minsplit": ["2", "2", "4", "8", "20"],
    "minbucket": ["1", "1", "2", "3"],
    "maxdepth": [None, None, None, "2"],
    "maxsurrogate": [None, None, None, None, "1", "0"],
    "na.action": [None, None, None, None, None, "na.omit"],
}


class Fit:
    """R's own account of a fit: each node's attribute, and its rows of some weight."""

    def __init__(self, stem, table, options, measure):
        self.table, self.options, self.measure = table, options, measure
        nodes, rows = (
            list(csv.DictReader(Path(f"{stem}.{kind}").read_text().splitlines()))
            for kind in ("nodes", "rows")
        )
        names = list(table.columns)
        self.tests = {
            int(n["node"]): None if n["var"] == "NA" else names[int(n["var"]) - 1] for n in nodes
        }
        self.weight = [Fraction(str(w)) for w in table.weights or [1] * len(table.y)]
        self.y = [Fraction(str(y)) if measure == "variance" else y for y in table.y]
        self.rows = {node: [] for node in self.tests}
        for found in rows:
            node, row = int(found["node"]), int(found["row"]) - 1
            for above in range(node.bit_length() if self.weight[row] else 0):
                self.rows[node >> above].append(row)

    def pairs(self, rows):
        return [(self.y[r], self.weight[r]) for r in rows]

    def sides(self, node):
        """The rows that the node's own test sends to each side."""
        cells = self.table.columns[self.tests[node]]
        return [[r for r in self.rows[2 * node + v] if cells[r] is not None] for v in (0, 1)]

    def factors(self):
        return {
            name: self.table.columns[name]
            for name, kind in self.table.kinds.items()
            if kind == "category"
        }

    def better_splits(self, node):
        """The kind of column, and the two sides, of each allowed split that beats the node's."""
        fewest, rows = int(self.options["minbucket"]), self.rows[node]
        made = saving(*map(self.pairs, self.sides(node)), self.measure) if self.tests[node] else 0
        for name, cells in self.table.columns.items():
            kind, present = self.table.kinds[name], {cells[r] for r in rows} - {None}
            order = sorted(
                present, key=self.table.levels[name].index if kind == "ordered" else None
            )
            for size in range(1, len(order)):
                for left in combinations(order, size) if kind == "category" else [order[:size]]:
                    sides = [
                        [r for r in rows if cells[r] in side] for side in (left, present - {*left})
                    ]
                    if (
                        min(map(len, sides)) >= fewest
                        and saving(*map(self.pairs, sides), self.measure) > made + 1e-12
                    ):
                        yield kind, sides

    def misses_a_subset(self, node):
        kinds = {kind for kind, _ in self.better_splits(node)}
        return self.options["minbucket"] != "1" and kinds == {"category"}

    def takes_the_log_of_noise(self, node):
        """Every better split empties a class on one side, where a sum of doubles can fall below 0."""
        inexact = any(float(self.weight[r]) != self.weight[r] for r in self.rows[node])
        classes = [
            [{self.y[r] for r in side} for side in sides] for _, sides in self.better_splits(node)
        ]
        return self.measure == "entropy" and inexact and classes and all(a != b for a, b in classes)

    def lacking(self, node):
        return [
            r
            for r in self.rows[node]
            if self.tests[node] and self.table.columns[self.tests[node]][r] is None
        ]

    def discards_a_surrogate(self, node):
        if not self.lacking(node):
            return False
        sides = self.sides(node)
        majority = max(sum(self.weight[r] for r in side) for side in sides)
        for name, cells in self.factors().items():
            levels = {cells[r] for side in sides for r in side} - {None}
            by_level = [
                [[r for r in side if cells[r] == level] for side in sides] for level in levels
            ]
            ranked = [
                sorted(two, key=lambda rows: (sum(self.weight[r] for r in rows), len(rows)))
                for two in by_level
            ]
            agreement = sum(self.weight[r] for _, more in ranked for r in more)
            if (
                name != self.tests[node]
                and agreement > majority
                and sum(len(less) for less, _ in ranked) < 2
            ):
                return True
        return False

    def stayed(self, node):
        return set(self.rows[node]).difference(*(self.rows.get(2 * node + v, ()) for v in (0, 1)))

    def leaves_rows_behind(self, node):
        if (
            self.options.get("maxsurrogate") != "0"
            or not self.lacking(node)
            or not self.stayed(node)
        ):
            return False
        left, right = (sum(self.weight[r] for r in side) for side in self.sides(node))
        return left != right

    def loss(self, node, rows):
        """Of some rows under the node's label."""
        own = self.pairs(self.rows[node])
        if self.measure == "variance":
            mean = sum(y * w for y, w in own) / sum(w for _, w in own)
            return sum(w * (y - mean) ** 2 for y, w in self.pairs(rows))
        label = max(sorted({*self.y}), key=lambda c: sum(w for y, w in own if y == c))
        return sum(w for y, w in self.pairs(rows) if y != label)

    def best_pruning(self, cp, node=1):
        """The least cost of a subtree, and its nodes."""
        as_leaf = self.loss(node, self.rows[node]) + cp * self.loss(1, self.rows[1])
        if not self.tests[node]:
            return as_leaf, {node}
        (a, left), (b, right) = (self.best_pruning(cp, 2 * node + v) for v in (0, 1))
        kept = a + b + self.loss(node, self.stayed(node))
        return (as_leaf, {node}) if as_leaf <= kept else (kept, {node} | left | right)

    def scales_probabilities_wrongly(self):
        totals = Counter()
        for y, w in self.pairs(self.rows[1]):
            totals[y] += w
        return self.measure != "variance" and min(totals.values()) < 1


GROWTH = {
    "it misses the best subset that minbucket allows": Fit.misses_a_subset,
    "its entropy is NaN where fractional weights sum to less than 0": Fit.takes_the_log_of_noise,
    "it discards a factor surrogate for disagreeing too little": Fit.discards_a_surrogate,
    "with maxsurrogate = 0 it leaves missing rows in the node": Fit.leaves_rows_behind,
}


def fault(finding, fit, whole, whole_is_right, cp):
    """The documented fault behind a wrong node: at it, above it, or in what pruning took from below it."""
    node = list(fit.tests)[finding.node]
    if finding.chose.startswith("probabilities") and fit.scales_probabilities_wrongly():
        return "its probabilities are wrong if a class weighs less than 1"
    pruning = finding.aspect == "pruning"
    if (pruning or whole_is_right) and whole.best_pruning(cp)[1] != fit.tests.keys():
        return "it keeps a subtree that is not the one of least cost"
    above = [node >> up for up in range(node.bit_length())]
    below = [
        other
        for other in whole.tests
        if pruning and other >> max(0, other.bit_length() - node.bit_length()) == node
    ]
    return next(
        (
            words
            for words, shows in GROWTH.items()
            if not whole_is_right and any(shows(whole, n) for n in above + below)
        ),
        None,
    )


def write(table, file):
    def cell(value):
        return "" if value is None else str(value).upper() if isinstance(value, bool) else value

    columns = table.columns | {"y": table.y, "weight": table.weights or [1] * len(table.y)}
    with file.open("w", encoding="utf-8", newline="") as out:
        csv.writer(out).writerows(
            [columns, *zip(*([*map(cell, cells)] for cells in columns.values()), strict=True)]
        )


def job(seed, file):
    random = Random(seed)
    regression = random.random() < 0.4
    table = draw(random, list(POOLS), regression)
    options = {name: value for name, values in OPTIONS.items() if (value := random.choice(values))}
    measure = "variance" if regression else random.choice(["gini", "gini", "entropy"])
    if len({table.y[0], table.y[1]}) < 2 and not regression:  # rpart fails on one class
        table.y[0] = "other"
    write(table, file)
    options |= {"weights": "w"} if table.weights or seed % 4 == 0 else {}
    words = options | ({"parms": 'list(split = "information")'} if measure == "entropy" else {})
    line = {
        "file": file,
        "method": "anova" if regression else "class",
        "ordered": " ".join(
            str(at + 1) for at, kind in enumerate(table.kinds.values()) if kind == "ordered"
        ),
        "cp": random.choice(["0", "0.01", "0.01", "0.05"]),
        "digits": random.choice([7, 7, 7, 3, 4, 10]),
        "options": "".join(f", {name} = {value}" for name, value in words.items()),
    }
    return table, options, measure, line


def audits(seeds):
    with TemporaryDirectory() as folder:
        jobs = {seed: job(seed, Path(folder, f"{seed}.csv")) for seed in seeds}
        lines = [line for *_, line in jobs.values()]
        Path(folder, "jobs").write_text(
            "".join(
                "\t".join(map(str, row)) + "\n" for row in [lines[0], *(x.values() for x in lines)]
            )
        )
        command = ["Rscript", Path(__file__).with_name("fit.R"), Path(folder, "jobs")]
        subprocess.run(command, check=True, env=os.environ | {"LC_ALL": "C.UTF-8"})
        for seed, (table, options, measure, line) in jobs.items():
            ordered = {
                name: ["lo", "mid", "hi", "top", "max"]
                for name, kind in table.kinds.items()
                if kind == "ordered"
            }
            data = purity.read(line["file"], target="y", weight="weight", ordered=ordered)

            def audited(kind, data=data, line=line):
                return purity.audit(Path(f"{line['file']}.{kind}.txt"), data, suggest=False)

            report, faults = audited("fit"), []
            if wrong := [finding for finding in report.findings if finding.verdict == "wrong"]:
                fit, whole = (
                    Fit(f"{line['file']}.{kind}", table, options, measure)
                    for kind in ("fit", "whole")
                )
                whole_is_right = audited("whole").conforms
                faults = [
                    fault(finding, fit, whole, whole_is_right, Fraction(line["cp"]))
                    for finding in wrong
                ]
            yield seed, report, faults
