"""Weka's J48. It has no documented fault, so every wrong verdict is unexplained."""

import subprocess
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory

import purity
from tests.campaign.tables import POOLS, draw
from tests.support import WEKA

OPTIONS = [
    ["", "", "-U", "-S", "-C 0.05", "-C 0.5"],
    ["", "-M 1", "-M 1", "-M 4"],
    ["", "", "-A"],
    ["", "", "-B"],
]


def as_arff(table, random):
    def cell(value):
        return (
            "?" if value is None else f"'{value}'" if isinstance(value, str | bool) else repr(value)
        )

    def kind(levels):
        return (
            "{" + ",".join(map(cell, levels)) + "}"
            if isinstance(levels[0], str | bool)
            else "numeric"
        )

    y = [None if row > 1 and random.random() < 0.03 else label for row, label in enumerate(table.y)]
    header = [f"@attribute '{name}' {kind(levels)}" for name, levels in table.levels.items()]
    rows = [",".join(map(cell, row)) for row in zip(*table.columns.values(), y, strict=True)]
    rows = (
        [f"{row},{{{w}}}" for row, w in zip(rows, table.weights, strict=True)]
        if table.weights
        else rows
    )
    return "\n".join(
        ["@relation drawn", *header, f"@attribute y {kind(sorted({*table.y}))}", "@data", *rows, ""]
    )


def audits(seeds):
    with TemporaryDirectory() as folder:
        files, jobs = {seed: Path(folder, f"{seed}.arff") for seed in seeds}, []
        for seed, file in files.items():
            random = Random(seed)
            file.write_text(as_arff(draw(random, list(POOLS), False), random), "utf-8")
            jobs.append(f"{file}\t{' '.join(filter(None, map(random.choice, OPTIONS)))}\n")
        Path(folder, "jobs").write_text("".join(jobs))
        source = Path(__file__).with_name("J48s.java")
        subprocess.run(
            ["java", "-Dfile.encoding=UTF-8", "-cp", WEKA, source, Path(folder, "jobs")], check=True
        )
        for seed, file in files.items():
            text = Path(f"{file}.txt").read_text("utf-8")
            recipe = None if "Options" in text else purity.J48
            yield seed, purity.audit(text, purity.read(file), recipe, suggest=False), []
