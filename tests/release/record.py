"""python record.py SUITE ARGUMENT...: what the purity on the path does, as a line of JSON a case.

It runs under the released package as under today's, so it uses only what was public then.
"""

import hashlib
import json
import re
import sys
import warnings
from contextlib import suppress
from operator import attrgetter
from random import Random

from attrs import evolve

import purity

CHOICES = {
    "criterion": ["gain", "gain-ratio", "gini"],
    "regression": [True],
    "categorical": ["multiway", "one-level", "subset"],
    "attribute_order": [("x1",)],
    "missing": ["fractional", "surrogates", "better-side"],
    "max_surrogates": [0, 1],
    "max_depth": [1, 3],
    "min_split": [2, 3.5],
    "min_leaf": [0, 0.5, 1, 2],
    "min_gain": [0.02, 0.125],
    "min_impurity": [0.4],
    "validation_stop": ["worse", "no-better"],
    "prune": ["none", "pessimistic", "reduced-error", "error-based", "cost-complexity"],
    "confidence": [0.1, 0.5, 0.6],
    "alpha": [0, 0.02, 0.1],
    "cost": ["errors", "impurity"],
    "tolerance": [0, 1e-6, 0.02],
    "min_gap": [0, 0.3],
    "threshold": ["midpoint", "double-midpoint", "training-value"],
    "epsilon": [0, 0.3],
} | {
    name: [True, False]
    for name in """cut_by_gain average_gain_guard round_shares stop_at_zero_gain bottom_up
    count_empty_leaves standard_error strict_improvement subtree_raising strict_cuts cut_minimum
    cut_penalty missing_as_branch lenient_guard collapse count_rows float32 min_gain_of_root
    sorted_classes skip_zero_alpha relative_alpha cautious_surrogates drop_blank_rows""".split()  # noqa: SIM905
}
RELEASED = [purity.ID3, purity.C45, purity.CART, purity.J48, purity.SKLEARN, purity.RPART]
POOLS = [[0, 1], [0, 1, 2, 3], [n / 4 for n in range(12)], [0.1, 0.1000001, 0.10001, 7], "pq", "pqrs"]  # fmt: skip


def digest(value):
    return hashlib.sha256(str(value).encode()).hexdigest()[:16]


def attempt(function, *arguments, **options):
    try:
        return function(*arguments, **options)
    except purity.PurityError:
        return "refused"


def saved(model):
    return {key: digest(value) for key, value in json.loads(purity.to_json(model)).items()}


def worded(text):
    return {
        "all": digest(text),
        "but cuts": digest(re.sub(r"[<>]=? \S+", "", text)),
        "length": len(text),
    }


def verdicts(tree, data, recipe, **options):
    report = attempt(purity.audit, tree, data, recipe, search=300, suggest=False, **options)
    if report == "refused":
        return report
    findings = (f"{f.node} {f.verdict} {f.aspect} {f.expected} " for f in report.findings)
    return {"verdict": report.verdict, **worded("".join(findings))}


def mixed(recipe, random, changes):
    for name in random.sample(sorted(CHOICES), changes):
        with suppress(purity.PurityError):
            recipe = evolve(recipe, **{name: random.choice(CHOICES[name])})
    return recipe


def random_case(seed):
    random = Random(seed)
    recipe = random.choice(RELEASED)
    if recipe is purity.RPART:
        recipe = evolve(recipe, min_split=3, min_leaf=1)
    recipe = mixed(recipe, random, random.choice([0, 2, 5, 12]))
    pools = [[*pool, *[None] * random.choice([0, 0, 1])] for pool in random.choices(POOLS, k=3)]
    labels = [0, 1, 2.5, 9] if recipe.regression else random.choice(["YN", "YN", "YNM"])

    def table(rows):
        columns = {f"x{i}": random.choices(pool, k=rows) for i, pool in enumerate(pools)}
        weights = [1, *random.choices([1, 2, 0.5, 0], k=rows - 1)] if seed % 3 == 0 else None
        return purity.dataset(columns, target=random.choices(labels, k=rows), weight=weights)

    validates = recipe.prune == "reduced-error" or recipe.validation_stop != "never"
    data, held = table(random.choice([5, 9, 14, 22])), table(8)
    return data, recipe, held, held if validates else None, random


def random_results(seed):
    data, recipe, held, validation, random = random_case(seed)
    engine = random.choice(["plain", "fast"])
    tree = attempt(purity.fit, data, recipe, validation=validation, engine=engine)
    if tree == "refused":
        return {"tree": tree}
    other = attempt(purity.fit, data, mixed(recipe, random, 3), validation=validation)
    options = {"validation": validation, "engine": engine}
    results = {
        "tree": saved(tree),
        "text": worded(purity.to_text(tree)),
        "predictions": digest(attempt(purity.predict_all, tree, held, engine=engine)),
        "path": digest([(float(s.alpha), s.leaves) for s in purity.pruning_path(tree)]),
        "own audit": verdicts(tree, data, None, **options),
        "nested audit": verdicts(purity.to_nested(tree), data, recipe, **options),
        "other audit": other != "refused" and verdicts(other, data, recipe, **options),
    }
    later = random.choice(
        [
            lambda: purity.prune_pessimistic(tree),
            lambda: purity.prune_reduced_error(tree, held),
            lambda: purity.prune_error_based(tree, data),
            lambda: purity.prune_cost_complexity(tree, 0.05),
            lambda: purity.prune_cost_complexity(tree, random.choice(purity.pruning_path(tree))),
        ]
    )
    if (pruned := attempt(later)) != "refused":
        in_bits = pruned.recipe.cost == "impurity" and pruned.recipe.criterion != "gini"
        results["pruned again"] = saved(pruned) | {"alpha in bits": in_bits}
    if seed % 10 == 0 and not validation:
        forest = attempt(purity.fit_forest, data, recipe, trees=3)
        results["forest"] = forest == "refused" or saved(forest)
        found = attempt(purity.evaluate, data, recipe, folds=2)
        figures = attrgetter("weight", "error", "classes", "confusion", "leaves", "depths")
        results["evaluation"] = found == "refused" or digest(figures(found))
    blank = any({*row} == {None} for row in zip(*(c.cells() for c in data.columns), strict=True))
    return (
        {"a blank row with a weight": results}
        if blank and data.weights and recipe.drop_blank_rows
        else results
    )


def table_results(path, recipe):
    data = purity.read(path)
    if (tree := attempt(purity.fit, data, recipe)) == "refused":
        return {"tree": tree}
    results = {"tree": saved(tree), "predictions": digest(purity.predict_all(tree, data))}
    return results | {"own audit": len(data) < 300 and verdicts(tree, data, None)}


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    print(json.dumps(purity.__file__))
    suite, *given = sys.argv[1:]
    if suite == "random":
        for seed in range(*map(int, given)):
            print(json.dumps([seed, random_results(seed)]))
    else:
        for path in given:
            for number, recipe in enumerate(RELEASED):
                print(json.dumps([f"{path} {number}", table_results(path, recipe)]))
