"""DataFrames to and from the columns that cross the pipe."""

from collections.abc import Callable, Hashable, Iterable
from typing import Any

import numpy as np
import pandas as pd

from graphodds._labels import Labels, text
from graphodds.command.v1 import command_pb2 as pb

_TYPES = {"b": pb.TYPE_BOOLEAN, "i": pb.TYPE_INTEGER, "f": pb.TYPE_REAL}
_TEXT = Labels()


def encode(table: pb.Table, columns: Iterable[tuple[Hashable, Any]]) -> list[memoryview]:
    """Describe named arrays or Series in a table, and return the bytes of their values."""
    table.SetInParent()
    buffers = []
    for name, values in columns:
        column = table.columns.add(name=text(name), type=_TYPES.get(values.dtype.kind, pb.TYPE_TEXT))
        if column.type == pb.TYPE_TEXT and (joined := _join(values)):
            column.type = pb.TYPE_JOINED
            buffers.append(memoryview(joined))
        else:
            buffers.append(_numbers(column, values))
        column.size = len(buffers[-1])
    return buffers


def _numbers(column: pb.Column, values: Any) -> memoryview:
    if column.type == pb.TYPE_TEXT:
        numbers, distinct = pd.factorize(values)
        column.texts.extend(map(text, distinct.tolist()))
        blank = numbers < 0
    else:
        blank = np.asarray(pd.isna(values))
        numbers = values.fillna(values.dtype.type(0)) if blank.any() and column.type != pb.TYPE_REAL else values
    if blank.any():
        column.blank = blank.tobytes()
    return np.ascontiguousarray(numbers, "<f8" if column.type == pb.TYPE_REAL else "<i8").view(np.uint8).data


def _join(values: Any) -> bytes | None:
    """Join a column of strings that come back as they are. That is five times as fast as numbering them."""
    try:
        joined = _join_in_arrow(values) or ("\0".join(np.asarray(values, object).tolist()) + "\0").encode()
    except TypeError:
        return None
    whole = joined.count(0) == len(values) and joined.endswith(b"\0")
    return joined if whole and (joined.isascii() or text(joined.decode()) == joined.decode()) else None


def _join_in_arrow(values: Any) -> bytes | None:
    """Join strings that Arrow holds one after another, so that Python need not make each an object."""
    if getattr(values.dtype, "storage", "") != "pyarrow" or values.hasnans:
        return None
    try:
        chunks = (values + "\0").array.__arrow_array__().chunks
    except (TypeError, NotImplementedError, ValueError):  # pandas 2 passes on Arrow's own errors, even for some strings
        return None
    return b"".join(chunk.buffers()[2] for chunk in chunks)


class Decoder:
    """Turns the batches of one result into DataFrames."""

    def __init__(self, labels: Callable[[str], Labels | None]) -> None:
        self._labels = labels
        self._texts: dict[int, pd.Index[Any]] = {}

    def frame(self, batch: pb.Table) -> pd.DataFrame:
        columns = list(enumerate(batch.columns))
        return pd.DataFrame({column.name: self._values(at, column) for at, column in columns}, copy=False)

    def _values(self, at: int, column: pb.Column) -> Any:
        if not column.values and (labels := self._labels(column.name)):  # no row shows the column's type
            return labels.restore([])
        real = column.type in (pb.TYPE_REAL, pb.TYPE_UNSPECIFIED)
        values = np.frombuffer(column.values, "<f8" if real else "<i8").copy()
        blank = np.frombuffer(column.blank, bool) if column.blank else None
        if column.type == pb.TYPE_TEXT:
            return self._take(at, column, values, blank)
        if real:
            return values if blank is None else np.where(blank, np.nan, values)
        if column.type == pb.TYPE_BOOLEAN:
            return values != 0 if blank is None else pd.arrays.BooleanArray(values != 0, blank.copy())
        return values if blank is None else pd.arrays.IntegerArray(values, blank.copy())

    def _take(self, at: int, column: pb.Column, codes: Any, blank: Any) -> Any:
        if column.texts:
            new = (self._labels(column.name) or _TEXT).restore(list(column.texts))
            self._texts[at] = self._texts[at].append(new) if at in self._texts else new
        known = self._texts[at]
        if blank is None:
            return known.take(codes)
        nullable = known.astype("Int64") if known.dtype.kind == "i" else known
        return nullable.array.take(np.where(blank, -1, codes), allow_fill=True)


def concatenate(frames: list[pd.DataFrame]) -> pd.DataFrame:
    if len(frames) <= 1:
        return frames[0] if frames else pd.DataFrame()
    for name in frames[0]:
        # A batch in which a column is all blank does not know that column's type.
        typed = next((frame[name] for frame in frames if frame[name].notna().any()), None)
        for frame in frames:
            if typed is not None and frame[name].isna().all():
                frame[name] = typed.iloc[:0].convert_dtypes(convert_floating=False, convert_string=False).reindex(frame.index)
    return pd.concat(frames, ignore_index=True)
