"""Tables from Python: columns, rows, arrays and data frames."""

import datetime
from decimal import Decimal
from fractions import Fraction as F

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import purity
from tests.support import columns_of

COLUMNS = {
    "x": [0.1, None, 3.0],
    "n": [1, None, 2**60 + 1],
    "s": ["p", "q", None],
    "b": [True, None, False],
    "y": [1, 0, 1],
}
EXPECTED = COLUMNS | {"x": [F(1, 10), None, 3]}
LEVELS = ["low", "mid", "high", "unused"]


@pytest.mark.parametrize(
    "make",
    [
        dict,
        lambda c: [dict(zip(c, row, strict=True)) for row in zip(*c.values(), strict=True)],
        lambda c: pd.DataFrame(c | {"n": pd.array(c["n"], "Int64")}),
        lambda c: pd.DataFrame(c | {"n": pd.array(c["n"], "Int64")}).convert_dtypes(),
        lambda c: pa.table(c).to_pandas(types_mapper=pd.ArrowDtype),
        pl.DataFrame,
        lambda c: pl.DataFrame(c).with_columns(
            pl.col("x").fill_null(float("nan")).cast(pl.Float32)
        ),
        pa.table,
    ],
    ids=["columns", "rows", "pandas", "nullable", "arrow-backed", "polars", "polars NaN", "arrow"],
)
def test_every_kind_of_table_gives_the_same_data(make):
    data = purity.dataset(make(COLUMNS))
    assert columns_of(data) == EXPECTED
    assert [a.kind for a in data.schema.attributes] == [
        "numeric",
        "numeric",
        "categorical",
        "categorical",
    ]
    tree = purity.fit(data, purity.ID3)
    assert purity.predict_all(tree, make(COLUMNS)) == purity.predict_all(tree, data)
    assert type(purity.predict(tree, {})) is int


@pytest.mark.parametrize(
    ("column", "frame", "kind"),
    [
        (pd.Categorical(["mid", "high", "low"], LEVELS), pd.DataFrame, "categorical"),
        (pd.Categorical(["mid", "high", "low"], LEVELS, ordered=True), pd.DataFrame, "ordered"),
        (pl.Series(["mid", "high", "low"], dtype=pl.Enum(LEVELS)), pl.DataFrame, "ordered"),
        (pa.DictionaryArray.from_arrays([1, 2, 0], LEVELS), pa.table, "categorical"),
        (pa.DictionaryArray.from_arrays([1, 2, 0], LEVELS, ordered=True), pa.table, "ordered"),
    ],
)
def test_category_order_is_kept(column, frame, kind):
    data = purity.dataset(frame({"c": column, "y": [*"NYN"]}))
    assert data.schema.attributes == (purity.Attribute("c", kind, tuple(LEVELS)),)
    assert columns_of(data)["c"] == ["mid", "high", "low"]


def test_arrays_and_other_numbers():
    data = purity.dataset(
        np.array([[0.1, np.nan], [2, 3]], np.float32), target=np.array(["a", "b"]), names=["u", "v"]
    )
    assert columns_of(data) == {"u": [F(1, 10), 2], "v": [None, 3], "target": ["a", "b"]}
    assert columns_of(purity.dataset({"x": [Decimal("0.1"), F(1, 3), np.int8(2)], "y": [*"aba"]}))[
        "x"
    ] == [F(1, 10), F(1, 3), 2]


def test_a_float_means_the_decimal_that_prints_it():
    tree = purity.fit(purity.dataset({"x": [0.0, 0.2], "y": [*"NY"]}), purity.ID3)
    cells = [0.1, np.float32(0.1), "0.1", F(1, 10), 0.10000000000000002]
    assert [purity.predict(tree, {"x": x}) for x in cells] == [*"NNNNY"]
    assert purity.predict_all(tree, np.array([[0.1], [0.10000000000000002]]), engine="fast") == [
        *"NY"
    ]


@pytest.mark.parametrize(
    ("data", "words"),
    [
        ({"x": [1, 2], "y": [1]}, "1 cells"),
        ({"x": [float("inf")], "y": [1]}, "infinite"),
        ({"x": [datetime.date(2000, 1, 1)], "y": [1]}, "neither a number nor text"),
        ({"x": "abc", "y": [1]}, "sequence"),
        ({}, "no rows"),
        ([1, 2], "row mappings"),
        (np.zeros(3), "two dimensions"),
    ],
)
def test_bad_data_is_refused(data, words):
    with pytest.raises(purity.PurityError, match=words):
        purity.dataset(data)


@pytest.mark.parametrize(("cell", "limit"), [(1.0, "200,000,000"), ("a", "50,000,000")])
def test_too_large_an_array_is_refused_at_once(cell, limit):
    with pytest.raises(purity.PurityError, match=limit):
        purity.dataset(np.broadcast_to(cell, (int(limit.replace(",", "")) // 10 + 1, 10)))
