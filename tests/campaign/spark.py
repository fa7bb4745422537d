"""Spark, through pyspark. It is too large to install in CI."""

from random import Random

from attrs import evolve

import purity
from tests.campaign.tables import draw

KINDS = ["whole", "quarters", "five decimals", "long decimals", "13 digits", "category", "category"]
FAULT = "with two classes it sorts levels by a weight, and not a share"


def sorts_wrongly(rows, columns, y, weights):
    """Whether, for some category, the order by the weight of class 1 is not one by its share."""
    for cells in columns:
        sums = [
            [
                sum(weights[r] for r in rows if cells[r] == level and y[r] >= least)
                for least in (1, 0)
            ]
            for level in {cells[r] for r in rows}
        ]
        if any(a <= c and a * d > c * b for a, b in sums for c, d in sums):
            return True
    return False


def audits(seeds):
    from pyspark.ml import classification, linalg, regression  # noqa: PLC0415 - only this campaign has it
    from pyspark.sql import SparkSession, functions  # noqa: PLC0415 - as above

    options = {
        "spark.ui.enabled": "false",
        "spark.driver.host": "127.0.0.1",
        "spark.log.level": "OFF",
    }
    session = SparkSession.builder.master("local[1]").config(map=options).getOrCreate()
    for seed in seeds:
        random = Random(seed)
        table = draw(random, KINDS, numeric := random.random() < 0.3)
        columns = {
            name: [cells[0] if c is None else c for c in cells]
            for name, cells in table.columns.items()
        }
        levels = {
            name: sorted({*columns[name]})
            for name, kind in table.kinds.items()
            if kind == "category"
        }
        codes = {
            name: [levels[name].index(c) if name in levels else c for c in cells]
            for name, cells in columns.items()
        }
        y = table.y if numeric else [sorted({*table.y}).index(label) for label in table.y]
        weights = [float(w or 1) for w in table.weights or [1] * len(y)]
        bins, depth, fewest = (
            random.choice([32, 32, 5, 8, 100]),
            random.choice([5, 5, 2, 8]),
            random.choice([1, 1, 3]),
        )
        share, measure = (
            random.choice([0, 0, 0.1]),
            "variance" if numeric else random.choice(["gini", "entropy"]),
        )
        kinds = {"numeric": [], "nominal": []}
        for at, name in enumerate(codes):
            kinds["nominal" if name in levels else "numeric"].append(
                {"idx": at} | ({"num_vals": len(levels[name])} if name in levels else {})
            )
        rows = [
            (linalg.Vectors.dense(x), float(label), w)
            for *x, label, w in zip(*codes.values(), y, weights, strict=True)
        ]
        features = functions.col("features").alias(
            "features",
            metadata={
                "ml_attr": {"attrs": {k: v for k, v in kinds.items() if v}, "num_attrs": len(codes)}
            },
        )
        frame = session.createDataFrame(rows, ["features", "label", "w"]).select(
            features, "label", "w"
        )
        kind = (
            regression.DecisionTreeRegressor if numeric else classification.DecisionTreeClassifier
        )
        model = kind(
            maxBins=bins,
            maxDepth=depth,
            minInstancesPerNode=fewest,
            minWeightFractionPerNode=share,
            impurity=measure,
            weightCol="w",
        ).fit(frame)
        recipe = evolve(
            purity.SPARK,
            regression=numeric,
            max_bins=bins,
            max_depth=depth,
            min_leaf=fewest,
            min_leaf_share=share,
            criterion="gain" if measure == "entropy" else "gini",
        )
        data = purity.dataset(columns, target=y, weight=weights, categorical=[*levels])
        report = purity.audit(model.toDebugString, data, recipe, suggest=False)
        as_it_sorts = len({*y}) == 2 and purity.audit(
            model.toDebugString, data, evolve(recipe, sort_levels="by-weight"), suggest=False
        )
        wrong = [finding for finding in report.findings if finding.verdict == "wrong"]
        yield (
            seed,
            report,
            [
                FAULT
                if as_it_sorts and sorts_wrongly(f.rows, map(codes.get, levels), y, weights)
                else None
                for f in wrong[:1]
            ],
        )
