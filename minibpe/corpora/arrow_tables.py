"""The text of each row of a table that pyarrow reads: Parquet, Arrow, or a datasets.Dataset."""

from collections.abc import Iterable, Iterator
from itertools import chain
from typing import IO, Any

import pyarrow as pa
import pyarrow.parquet as pq

from minibpe.corpora.records import Records, columns_called, flattened, texts
from minibpe.errors import MinibpeError


def file_cells(file: IO[bytes], name: str, column: str) -> Iterator[str]:
    """Parquet, or either of Arrow's own formats. `Dataset.save_to_disk` writes the stream."""
    file.seek(0)
    start = file.read(8)
    file.seek(0)
    try:
        if start.startswith(b"\xff\xff\xff\xff"):
            batches = pa.ipc.open_stream(file)
        elif start.startswith(b"ARROW1"):
            reader = pa.ipc.open_file(file)
            batches = map(reader.get_batch, range(reader.num_record_batches))
        else:
            table = pq.ParquetFile(file, buffer_size=2**20, pre_buffer=False)
            columns = _columns_to_read(table.schema_arrow.names, column)
            batches = table.iter_batches(batch_size=256, columns=columns)
        yield from texts(_arrow_records(batches, column), name, column)
    except (pa.ArrowException, OSError, UnicodeError) as error:
        raise MinibpeError(
            f"{name} is cut off, or is not a Parquet or Arrow file. Download or write it again."
        ) from error


def dataset_cells(dataset: Any, column: str) -> Iterator[str]:
    batches = dataset.with_format("arrow").iter(batch_size=1000)
    return texts(_arrow_records(batches, column), "the data set", column)


def _columns_to_read(names: list[str], column: str) -> list[str]:
    columns = [name for name in names if not name.startswith("__index_level_")]  # pandas' own
    return columns_called(column or "text", columns) or columns


def _arrow_records(batches: Iterable[Any], column: str) -> Records:
    def rows(batch: Any) -> Any:
        batch = batch.select(_columns_to_read(batch.column_names, column))
        return batch.cast(pa.schema(map(_with_times_as_numbers, batch.schema))).to_pylist()

    for number, row in enumerate(chain.from_iterable(map(rows, batches)), start=1):
        yield f"row {number:,}", flattened(row)


def _with_times_as_numbers(field: Any) -> Any:
    """A time is never text, and to make a Python object of one, pyarrow may need pandas."""
    kind = field.type
    if pa.types.is_temporal(kind):
        return field.with_type(pa.int32() if kind.bit_width == 32 else pa.int64())
    if pa.types.is_struct(kind):
        return field.with_type(pa.struct(map(_with_times_as_numbers, kind)))
    if pa.types.is_list(kind) or pa.types.is_large_list(kind):
        return field.with_type(pa.large_list(_with_times_as_numbers(kind.value_field)))
    return field
