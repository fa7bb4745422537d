"""The command that hunts for a program's faults. Its docstring is its help."""

import re
from tempfile import TemporaryDirectory
from typing import cast

import purity
from purity.cli.flags import Words, split
from purity.cli.recipe_flags import RECIPE_DEFAULTS, RecipeFlags
from purity.cli.terminal import UNDECIDED, WRONG, emit, progress_bar, say
from purity.oracle.defaults import FAULTS, SECONDS, TABLES, TIMEOUT, TOLERANCE, Waiver
from purity.spec.errors import PurityError


def hunt(
    *command: str,
    waive: Words = None,
    categorical_only: bool = False,
    numeric_only: bool = False,
    no_missing: bool = False,
    no_extremes: bool = False,
    rows: str | None = None,
    seed: int = 0,
    tables: int = TABLES,
    seconds: float = SECONDS,
    timeout: float = TIMEOUT,
    faults: int = FAULTS,
    serve: bool = False,
    json: bool = False,
    tolerance: float = TOLERANCE,
    rounded_to: int | None = None,
    save: str = "purity-hunt",
    rules: RecipeFlags = RECIPE_DEFAULTS,
) -> int:
    """Find the smallest table on which your program goes wrong: hunt --recipe R -- COMMAND...

    With no --recipe, it first works out the nearest one.

    Args:
        command: Reads CSV with the class last on standard input, and prints its tree. Exit code 77 declines a table.
        waive: What to leave unjudged: stops, labels, weights, pruning, one-branch or attribute.
        categorical_only: No numeric columns.
        numeric_only: No categorical columns.
        no_missing: No empty cells.
        no_extremes: No neighbouring doubles, huge numbers or tiny gaps.
        rows: MOST or LEAST-MOST: bounds on the tables' size.
        seed: The seed of the tables.
        tables: The most tables to try.
        seconds: The time to search. Shrinking may take as long again.
        timeout: The seconds after which one run counts as a hang.
        faults: Stop at so many kinds of fault.
        serve: Start the command once. It answers each line of JSON with a line of JSON.
        json: Print the result as JSON.
        tolerance: The share of a node's impurity that counts as rounding.
        rounded_to: The decimals to which the nested tree's thresholds and means are rounded.
        save: The folder for the smallest tables and their findings.
    """
    if not command:
        raise PurityError("give a command, as in: purity hunt --recipe id3 -- python mine.py")
    if not rules.recipe and (set(rules.changes()) - {"regression"} or rules.validation):
        raise PurityError("name the recipe that these flags change, with --recipe")
    if rows is not None and not re.fullmatch(r"(\d{1,9}-)?\d{1,9}", rows):
        raise PurityError(f"--rows takes MOST or LEAST-MOST, such as 20 or 10-40, not {rows!r}")
    least, _, most = (rows or "").rpartition("-")
    from hypothesis.configuration import set_hypothesis_home_dir  # noqa: PLC0415 - slow to import

    with TemporaryDirectory() as scratch, progress_bar("Hunting") as progress:
        set_hypothesis_home_dir(scratch)  # or it leaves a cache in the user's folder
        found = purity.hunt(
            command,
            rules.learner(rules.one()) if rules.recipe else None,
            waive=cast("list[Waiver]", split(waive)),
            regression=bool(rules.changes().get("regression")),
            rows=(int(least or 1), int(most)) if most else None,
            faults=faults,
            serve=serve,
            numeric=not categorical_only,
            categorical=not numeric_only,
            missing=not no_missing,
            extremes=not no_extremes,
            seed=seed,
            tables=tables,
            seconds=seconds,
            timeout=timeout,
            tolerance=tolerance,
            rounded_to=rounded_to,
            progress=progress,
        )
        set_hypothesis_home_dir(None)
    emit(found.to_json() if json else f"{found}\n")
    for fault in found.counterexamples:
        say(f"saved {fault.save(save)}, with the finding beside it")
    return {"right": 0, "wrong": WRONG, "undecided": UNDECIDED}[found.verdict]
