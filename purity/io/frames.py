"""Raw columns from Python: mappings, rows, NumPy arrays, and data frames through Narwhals."""

import math
import sys
from collections.abc import Iterable, Mapping, Sequence
from decimal import Decimal
from fractions import Fraction
from itertools import count
from typing import Any, Protocol, TypeAlias, cast

from attrs import evolve
from toolz import concat, unique

from purity.io.numbers import compact
from purity.io.table import Series, Table, check_size, check_text_size
from purity.spec.data import Label, Row
from purity.spec.errors import PurityError
from purity.spec.numbers import exact, native
from purity.spec.options import option


class ArrayLike(Protocol):
    """A NumPy array, or a pandas, Polars or Arrow table."""

    @property
    def shape(self) -> tuple[int, ...]: ...


# A type checker gives a dict of columns of different types the type dict[str, object].
TableLike: TypeAlias = Mapping[str, object] | Iterable[Mapping[str, object]] | ArrayLike

SOURCE = "the data"


def as_label(value: object) -> Label | None:
    """A cell as a plain Python value. Every kind of null becomes None."""
    kind = type(value)
    if kind is int or kind is str:
        return cast("Label", value)
    if value is None or kind.__name__ in ("NAType", "NaTType", "MaskedConstant"):
        return None
    value = native(value)
    if isinstance(value, float | Decimal) and math.isnan(value):
        return None
    if isinstance(value, Decimal):
        return exact(compact(value))
    if isinstance(value, str | int | float | Fraction):
        return value
    raise PurityError(
        f"a {kind.__name__} is neither a number nor text; "
        f"convert the column, or leave it out with {option('ignore')}"
    )


def _from_array(name: str, array: Any) -> Series:
    import numpy as np  # noqa: PLC0415 - slow to import, and only arrays need it

    if array.ndim != 1:
        raise PurityError(
            f"{SOURCE}, column {name!r}: a column must have one dimension, not {array.ndim}"
        )
    if isinstance(array, np.ma.MaskedArray):
        return series_of(name, array.tolist())
    if array.dtype.kind == "f":
        if array.dtype.itemsize != 8:
            distinct, positions = np.unique(array, return_inverse=True)
            array = distinct.astype(str).astype(float)[positions]
        keys = array + 0.0  # normalise −0 and NaN, so that equal columns have equal bytes
        keys[np.isnan(keys)] = math.nan
        return Series(name, keys.astype(float, copy=False).tobytes())
    if array.dtype.kind in "iu" and len(array) and array.min() >= -(2**53) and array.max() <= 2**53:
        return Series(name, array.astype(float).tobytes(), whole=True)
    return series_of(name, array.tolist() if array.dtype.kind in "biuU" else list(array))


def _from_narwhals(name: str, column: Any) -> Series:
    """Convert a data frame's column. A failure is recorded, and raised only if the column is used."""
    try:
        return _converted(name, column)
    except (
        ArithmeticError,
        LookupError,
        NotImplementedError,
        TypeError,
        ValueError,
        PurityError,
    ) as error:
        return Series(name, [None] * len(column), fault=str(error))


def _converted(name: str, column: Any) -> Series:
    import narwhals.stable.v2 as nw  # noqa: PLC0415 - only data frames need it

    dtype = column.dtype
    is_wide = dtype in (nw.Int128, nw.UInt128)  # NumPy has no such type
    if dtype.is_float() or (dtype.is_integer() and not is_wide and not column.null_count()):
        return _from_array(name, column.to_numpy())
    series = series_of(name, column.to_list())
    if dtype not in (nw.Categorical, nw.Enum):
        return series
    if column.implementation.is_pandas_like() and column.to_native().dtype != "category":
        whole = sys.modules["pyarrow"].chunked_array([column.to_arrow()])  # Arrow's, inside pandas
        return series_of(name, whole)
    ordered = nw.is_ordered_categorical(column)
    if dtype == nw.Categorical and column.implementation.is_polars():
        # Its categories are shared by all columns, in no order.
        return evolve(series, kind="categorical")
    declared = dtype.categories if dtype == nw.Enum else column.cat.get_categories().to_list()
    levels = tuple(level for level in map(as_label, declared) if level is not None)
    return evolve(series, kind="ordered" if ordered else "categorical", levels=levels)


def series_of(name: str, values: object) -> Series:
    """A column from a list, an array or a data frame's column."""
    library = type(values).__module__.partition(".")[0]
    if library == "numpy":
        return _from_array(name, values)
    if library in ("pandas", "polars", "pyarrow"):
        import narwhals.stable.v2 as nw  # noqa: PLC0415 - only data frames need it

        if library == "pandas" and not hasattr(values, "iloc"):  # an array or an index
            values = sys.modules["pandas"].Series(values)
        elif library == "pyarrow" and not hasattr(values, "chunks") and hasattr(values, "type"):
            values = sys.modules["pyarrow"].chunked_array([values])
        column = nw.from_native(values, series_only=True, pass_through=True)
        if isinstance(column, nw.Series):
            return _from_narwhals(name, column)
        values = cast("Any", values).to_pylist() if library == "pyarrow" else values
    if isinstance(values, str | bytes | Mapping) or not isinstance(values, Iterable):
        raise PurityError(
            f"{SOURCE}, column {name!r}: expected a sequence of cells, not a {type(values).__name__}"
        )
    cells = list(values)
    try:
        return Series(name, [as_label(cell) for cell in cells])
    except PurityError as error:
        return Series(name, [None] * len(cells), fault=str(error))


def _columns(data: object, names: Sequence[str] | None) -> list[Series] | None:
    """The columns of data that is stored by column, or None for any other data."""
    if isinstance(data, Mapping):
        return [series_of(str(name), values) for name, values in data.items()]
    if type(data).__module__.partition(".")[0] == "numpy":
        array = cast("Any", data)
        if array.dtype.names:
            return [series_of(name, array[name]) for name in array.dtype.names]
        if array.ndim != 2 or (names is not None and len(names) != array.shape[1]):
            wanted = "" if names is None else f" and {len(names)} columns"
            raise PurityError(
                f"{SOURCE}: expected an array with two dimensions{wanted}, not the shape {array.shape}"
            )
        check = check_size if array.dtype.kind in "fiu" else check_text_size
        check(array.size, SOURCE)
        return [
            series_of(f"x{i}" if names is None else names[i], array[:, i])
            for i in range(array.shape[1])
        ]
    if hasattr(data, "columns"):
        import narwhals.stable.v2 as nw  # noqa: PLC0415 - only data frames need it

        try:
            frame = nw.from_native(cast("Any", data), eager_only=True)
        except (TypeError, ValueError) as error:
            raise PurityError(
                f"{SOURCE}: cannot use this data frame: {' '.join(str(error).split())}"
            ) from None
        return [_from_narwhals(str(name), frame.get_column(name)) for name in frame.columns]
    return None


def _from_rows(data: object, names: Sequence[str] | None) -> tuple[list[Series], Series | None]:
    """The columns of some row mappings, and the weights of any that come from a dataset."""
    rows: list[Any] = list(data) if isinstance(data, Iterable) else [data]
    if not all(isinstance(row, Mapping) for row in rows):
        raise PurityError(
            f"{SOURCE}: expected a mapping of columns, a list of row mappings, an array or a data frame"
        )
    columns = [
        series_of(str(key), [row.get(key) for row in rows])
        for key in unique(concat([*rows, names or ()]))
    ]
    weights = [row.weight if isinstance(row, Row) else 1 for row in rows]
    is_weighted = any(weight != 1 for weight in weights)
    return columns, series_of("{weight}", weights) if is_weighted else None


def table_of(
    data: TableLike, names: Sequence[str] | None = None, extra: Sequence[Series] = ()
) -> Table:
    """Convert Python data to raw columns. `names` names an array's columns, or keys that rows may omit."""
    series = _columns(data, names)
    weights = None
    if series is None:
        series, weights = _from_rows(data, names)
    for column in extra:
        taken = {other.name for other in series}
        series.append(
            evolve(
                column, name=next(n for i in count() if (n := column.name + "_" * i) not in taken)
            )
        )
    lengths = [
        len(column.cells) // (8 if isinstance(column.cells, bytes) else 1) for column in series
    ]
    for column, length in zip(series, lengths, strict=True):
        if length != lengths[0]:
            raise PurityError(
                f"{SOURCE}, column {column.name!r}: {length} cells, but {series[0].name!r} has {lengths[0]}"
            )
    check_size(sum(lengths), SOURCE)
    check_text_size(sum(len(s.cells) for s in series if not isinstance(s.cells, bytes)), SOURCE)
    return Table(SOURCE, series, lengths[0] if lengths else 0, weights=weights)
