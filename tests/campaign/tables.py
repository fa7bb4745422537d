"""Seeded tables with all that has tripped the audit up, and exact scores that owe nothing to purity."""

import math
from collections import Counter
from dataclasses import dataclass
from fractions import Fraction

NAMES = ["x", "my col", "a-b", "2nd", "größe", "p.q", "n", "a_b2", "Z"]
POOLS = {
    "whole": lambda random: range(random.choice([2, 4, 12])),
    "quarters": lambda random: [n / 4 for n in range(-8, random.choice([0, 40]))],
    "five decimals": lambda random: [
        float(f"{start + n}e-5") for start in [random.randrange(99_000)] for n in range(8)
    ],
    "long decimals": lambda random: [random.uniform(-2, 2) for _ in range(20)],
    "13 digits": lambda random: [
        1_700_000_000_000 + n * random.choice([1, 10**6]) for n in range(8)
    ],
    "logical": lambda random: [False, True],
    "category": lambda random: random.sample(
        ["p", "q r", "s,t", "u=1", "<5", "é"], random.randint(2, 5)
    ),
    "ordered": lambda random: ["lo", "mid", "hi", "top", "max"][: random.randint(3, 5)],
}
WEIGHTS = [None, None, [1, 2, 3], [1, 1, 2, 0], [1, 0.5, 0.1, 2.5], [1, 1 / 3, 0, 10]]


@dataclass
class Table:
    columns: dict  # a missing cell is None
    kinds: dict
    levels: dict  # of each column, in order
    y: list
    weights: list | None


def draw(random, kinds, regression):
    rows, gaps = random.choice([6, 10, 16, 25, 40, 70]), random.choice([0, 0, 0.1, 0.25])
    kind = {name: random.choice(kinds) for name in random.sample(NAMES, random.randint(1, 4))}
    levels = {name: list(POOLS[kind[name]](random)) for name in kind}
    codes = {name: [random.randrange(len(levels[name])) for _ in range(rows)] for name in kind}
    pulls = {name: random.uniform(-1, 1) / len(levels[name]) for name in kind}
    signal = [
        sum(pulls[n] * codes[n][row] for n in kind) + random.gauss(0, 0.2) for row in range(rows)
    ]
    if regression:
        scale, places = random.choice([1, 10, 1000]), random.choice([0, 1, 3])
        y = [round(s * scale * 3, places) + 0.0 for s in signal]
    else:
        classes = random.sample(["yes", "no", "a b", "C", "3", "z"], random.choice([2, 2, 3, 6]))
        y = [classes[sorted(signal).index(s) * len(classes) // rows] for s in signal]
    columns = {
        name: [
            None if row > 1 and random.random() < gaps else levels[name][c]
            for row, c in enumerate(codes[name])
        ]
        for name in kind
    }
    pool = random.choice(WEIGHTS)
    return Table(columns, kind, levels, y, pool and [1, 1, *random.choices(pool, k=rows - 2)])


def risk(rows, measure):
    """Weight × impurity, of (y, weight) pairs."""
    total = sum(w for _, w in rows)
    if not total:
        return 0
    if measure == "variance":
        mean = sum(y * w for y, w in rows) / total
        return sum(w * (y - mean) ** 2 for y, w in rows)
    weights = Counter()
    for y, w in rows:
        weights[y] += w
    if measure == "gini":
        return total - sum(w * w for w in weights.values()) / total
    return Fraction(-sum(w * math.log2(w / total) for w in weights.values() if w))


def saving(left, right, measure):
    return risk(left + right, measure) - risk(left, measure) - risk(right, measure)
