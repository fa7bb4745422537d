"""The commands that judge other programs. Their docstrings are their help."""

from collections.abc import Callable, Sequence
from functools import partial
from json import dumps, loads
from tempfile import TemporaryDirectory
from typing import Literal

from attrs import evolve

import purity
from purity.api.arguments import decimals_given, proportion
from purity.cli.flags import DATA_DEFAULTS, RECIPE_DEFAULTS, DataFlags, Output, RecipeFlags, Source
from purity.cli.terminal import Interim, check_output, emit, progress_bar, say
from purity.compiler import learner_of
from purity.io.files import name_of, read_text
from purity.oracle.defaults import SEARCH, SECONDS, TABLES, TIMEOUT, TOLERANCE
from purity.show.words import visible
from purity.spec.data import Dataset
from purity.spec.errors import PurityError
from purity.spec.history import Validated
from purity.spec.numbers import Rational

WRONG, BAD_INPUT, UNDECIDED = 1, 2, 3


def _so_far(found: "purity.Finding") -> str:
    doubt = "; searching for ties that lead there" if found.verdict == "undecided" else ""
    place = " and ".join(found.path) or "the root"
    return (
        f"first finding, at {place}: it has {found.chose}, and {found.expected} was expected{doubt}"
    )


def audit(
    tree: Source,
    data: Source,
    /,
    *more: str,
    json: bool = False,
    format: Literal["text", "json", "dot", "svg"] = "text",
    output: Output = None,
    tolerance: float = TOLERANCE,
    rounded_to: int | None = None,
    search: int = SEARCH,
    reading: DataFlags = DATA_DEFAULTS,
    rules: RecipeFlags = RECIPE_DEFAULTS,
) -> int:
    """Judge every node of a tree. With no --recipe, say which recipes it conforms to.

    Args:
        tree: A tree: nested, in the json format, or as text that a program printed or you typed.
        data: The table that it was grown from.
        more: For several trees, name them all, and the table last.
        json: The same as --format json.
        format: dot and svg draw the tree with its tied and wrong nodes marked.
        tolerance: The share of a node's impurity that counts as rounding.
        rounded_to: The decimals to which the nested tree's thresholds and means are rounded.
        search: The bound on the search through ties, in nodes.
    """
    trees, data = [tree, data, *more][:-1], [data, *more][-1]
    check_output(output, *trees, data, rules.validation)
    if [*trees, data].count("-") > 1:
        raise PurityError("only one of TREE and DATA can be standard input")
    if more and (format := "json" if json else format) not in ("text", "json"):
        raise PurityError(f"--format {format} draws one tree; give them one at a time")
    first, table = read_text(tree, reading.encoding) if not more else "", reading.read(data)
    how = (
        rules.changes().get("regression"),
        decimals_given(rounded_to),
        rules.changes().get("prune") == "none",
    )
    judge = partial(
        _report, table, how, proportion(tolerance, "the tolerance"), search, reading, rules
    )
    if more:
        return _several(
            trees,
            lambda tree: judge(read_text(tree, reading.encoding), tree),
            format == "json",
            output,
        )
    report = judge(first, tree)
    writers = {"json": report.to_json, "dot": report.to_dot, "svg": report.to_svg}
    emit(writers.get("json" if json else format, lambda: f"{report}\n")(), output)
    return _code(report)


def _code(report: "purity.Report") -> int:
    return 0 if report.conforms else WRONG if report.verdict == "wrong" else UNDECIDED


def _several(
    trees: Sequence[str], judge: Callable[[str], "purity.Report"], as_json: bool, output: str | None
) -> int:
    """Each report, and then a line for each tree. One that cannot be read does not stop the others."""
    reports, lines, documents, codes = [], [], list[object](), set[int]()
    for tree in trees:
        try:
            report = judge(tree)
        except PurityError as error:
            why = str(error).removeprefix(f"{tree}: ")
            lines.append(f"{tree}: NOT JUDGED: {why}")
            documents.append({"tree": tree, "error": why})
            codes.add(BAD_INPUT)
            continue
        reports.append(f"== {visible(tree)}\n{report}\n\n")
        lines.append(f"{tree}: {str(report).splitlines()[0]}")
        documents.append({"tree": tree, **loads(report.to_json())})
        codes.add(_code(report))
    text = "".join([*reports, *(f"{visible(line)}\n" for line in lines)])
    emit(dumps(documents, indent=2) + "\n" if as_json else text, output)
    return next((code for code in (BAD_INPUT, WRONG, UNDECIDED) if code in codes), 0)


def _report(
    table: Dataset,
    told: tuple[bool | None, int | None, bool],
    tolerance: Rational,
    search: int,
    reading: DataFlags,
    rules: RecipeFlags,
    text: str,
    tree: str,
) -> "purity.Report":
    # The oracle is slow to import, and the other commands do without it.
    from purity.oracle.audit.auditor import Watch, report_on  # noqa: PLC0415
    from purity.oracle.audit.provenance import as_told, recorded_learner  # noqa: PLC0415
    from purity.oracle.audit.question import Question  # noqa: PLC0415
    from purity.oracle.readers.trees import HowToRead, from_text  # noqa: PLC0415

    read, how, changes = partial(from_text, text, name_of(tree)), HowToRead(*told), rules.changes()
    claims = read(table, how)
    regression = bool(how.regression or claims.regresses)
    classes, learner = table.schema.classes, None
    if rules.recipe:
        learner = as_told(
            rules.learner(evolve(rules.one(classes), regression=regression)), claims, changes
        )
    elif set(changes) - {"regression"} or rules.validation:
        if (own := recorded_learner(claims)) is None:
            raise PurityError("name the recipe that these flags change, with --recipe")
        given = rules.learner(rules.applied_to(own.base, classes, own.history))
        kept = (event for event in own.history if not isinstance(event, Validated))
        learner = learner_of(given.base, own.plugins, (*given.history, *kept))
    validation = reading.held_out(rules.validation, table, regression)
    with progress_bar("Auditing") as bar:
        interim = Interim(bar)
        watch = Watch(interim.advance, lambda found: interim.hold(_so_far(found)))
        return report_on(
            Question(read, table, how, validation, tolerance), learner, search, watch=watch
        )


def hunt(
    *command: str,
    categorical_only: bool = False,
    numeric_only: bool = False,
    no_missing: bool = False,
    no_extremes: bool = False,
    seed: int = 0,
    tables: int = TABLES,
    seconds: float = SECONDS,
    timeout: float = TIMEOUT,
    tolerance: float = TOLERANCE,
    rounded_to: int | None = None,
    save: str = "purity-hunt",
    rules: RecipeFlags = RECIPE_DEFAULTS,
) -> int:
    """Find the smallest table on which your program goes wrong: hunt --recipe R -- COMMAND...

    Args:
        command: Reads CSV with the class last on standard input, and prints its tree.
        categorical_only: No numeric columns.
        numeric_only: No categorical columns.
        no_missing: No empty cells.
        no_extremes: No neighbouring doubles, huge numbers or tiny gaps.
        seed: The seed of the tables.
        tables: The most tables to try.
        seconds: The time to search. Shrinking may take as long again.
        timeout: The seconds after which one run counts as a hang.
        tolerance: The share of a node's impurity that counts as rounding.
        rounded_to: The decimals to which the nested tree's thresholds and means are rounded.
        save: The folder for the smallest table and its finding.
    """
    if not command or not rules.recipe:
        raise PurityError(
            "give a recipe and a command, as in: purity hunt --recipe id3 -- python mine.py"
        )
    from hypothesis.configuration import set_hypothesis_home_dir  # noqa: PLC0415 - slow to import

    with TemporaryDirectory() as scratch, progress_bar("Hunting") as progress:
        set_hypothesis_home_dir(scratch)  # or it leaves a cache in the user's folder
        found = purity.hunt(
            command,
            rules.learner(rules.one()),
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
    emit(f"{found}\n")
    if found.counterexample is None:
        return UNDECIDED if found.undecided == found.tables else 0
    say(f"saved {found.counterexample.save(save)}, with the finding beside it")
    return WRONG


def vectors(folder: str, /) -> None:
    """Write the conformance suite, as JSON with a schema.

    Args:
        folder: Where to write it.
    """
    emit("".join(f"{path}\n" for path in purity.write_vectors(folder)))
