"""Parquet tables, with one sample a row."""

from functools import partial
from pathlib import Path
from typing import Any

import polars as pl
from numpy.typing import NDArray

from slgpn.errors import UnreadableFile
from slgpn.signals.files import names
from slgpn.signals.files.channels import Channel, truncated
from slgpn.signals.files.variables import Variable, channels_of


def channels(path: Path, max_points: int) -> list[Channel]:
    with path.open("rb") as stream:
        stream.seek(-4, 2)
        if stream.read() != b"PAR1":
            raise truncated("it has no index at its end")
        stream.seek(0)
        metadata = pl.read_parquet_metadata(stream)
    table = pl.scan_parquet(path, glob=False, hive_partitioning=False)
    rows = table.select(pl.len()).collect().item()
    columns = [
        Variable(name, (rows,), _kind(dtype), partial(_load, table, index, name))
        for index, (name, dtype) in enumerate(table.collect_schema().items())
        if not name.startswith("__index_level_") or dtype.is_temporal()  # pandas' row numbers
    ]
    notes = [Variable.of(key, value) for key, value in metadata.items() if names.meaning(key)]
    return channels_of([*columns, *notes])


def _kind(dtype: pl.DataType) -> str:
    if isinstance(dtype, pl.Datetime | pl.Duration):
        return "M"
    return "f" if dtype.is_numeric() else "b" if dtype == pl.Boolean else "O"


def _load(table: pl.LazyFrame, index: int, name: str) -> NDArray[Any]:
    column = table.select(pl.nth(index)).collect().to_series()
    if column.has_nulls():
        raise UnreadableFile(
            f"Column {names.quote(name)} has a gap: row {column.is_null().arg_true()[0] + 1:,} is "
            "empty. Export a stretch with no samples missing."
        )
    return (column.cast(pl.Float64) if column.dtype.is_decimal() else column).to_numpy()
