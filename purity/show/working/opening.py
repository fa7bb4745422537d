"""What a worked solution opens with: the table, and any priors and losses."""

from collections.abc import Iterator
from fractions import Fraction

from purity.io.numbers import text_of
from purity.show.document import Grid, Section
from purity.show.formulas import Math
from purity.show.words import counted
from purity.show.working.attributes import grid_of
from purity.show.working.figures import figure
from purity.spec.data import Dataset, Label
from purity.spec.rows import Rows
from purity.spec.tally import weight_of

_ROWS, _COLUMNS = 40, 30  # of the table that are shown


def table_section(data: Dataset) -> Section:
    """The rows, by the numbers that the working calls them by."""
    names = [*(a.name for a in data.schema.attributes[:_COLUMNS]), data.schema.target]
    weighs = data.weights is not None

    def cell(value: Label | None) -> str:
        return "?" if value is None else text_of(value)

    shown = data.take(range(len(data) if len(data) <= _ROWS else _ROWS // 4))
    rows = (
        (str(n), *(cell(row[name]) for name in names), *[figure(row.weight)] * weighs)
        for n, row in enumerate(shown, 1)
    )
    whole = f"Only a part is shown, of {counted(len(data), 'row')} and {counted(len(data.columns), 'attribute')}."
    is_cut = len(data) > _ROWS or len(data.columns) > _COLUMNS
    return Section(
        "The table", (Grid((("row", *names, *["weight"] * weighs), *rows)), *[whole] * is_cut)
    )


def cost_sections(root: Rows) -> Iterator[Section]:
    """What a unit of each class's weight stands for."""
    if (costs := root.problem.learner.costs) is None:
        return
    names, whole = [*map(text_of, root.problem.schema.classes)], weight_of(root.tally)
    rows = [
        {
            "class": name,
            "weight N_k": figure(n),
            "prior": figure(Fraction(u * n, whole)),
            "u": figure(u),
        }
        | {
            f"loss if called {other}": figure(costs.loss(k, j))
            for j, other in enumerate(names)
            if costs.losses
        }
        | {"altered prior": figure(Fraction(v * n, whole)), "v": figure(v)}
        for k, (name, n, u, v) in enumerate(
            zip(names, root.tally, costs.units, costs.search_units, strict=True)
        )
    ]
    yield Section(
        "Priors and losses",
        (
            grid_of(rows),
            (
                "Labels, risks and probabilities take each class's weight times ",
                Math("u = prior·N/N_k"),
                ".",
            ),
            "The altered prior is in proportion to the prior times the sum of the class's losses. "
            "The search for a split takes each weight times v, which is u for the altered prior.",
        ),
    )
