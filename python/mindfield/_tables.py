"""Data in a file, a data frame or plain Python tables, as a study takes them."""

import csv
import io
import os
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, Protocol

from .studies import _joined
from .values import File


class Frame(Protocol):
    """A data frame or a series of pandas, or a data frame of polars."""

    def to_dict(self) -> Any: ...


Data = File | Frame | Mapping[str, Any] | Sequence[Mapping[str, Any]]


def source_of(data: Data, sheet: str | None) -> dict[str, Any]:
    """The part of a request that says where the data are."""
    if isinstance(data, str | os.PathLike):
        return {"data": os.fspath(data), "sheet": sheet}
    if sheet is not None:
        raise ValueError("`sheet` needs `data` to be the path of a workbook")
    return {"data": f"<{type(data).__name__}>", "table": _csv_text(_columns(data))}


def texts_of(given: str | Sequence[str] | Mapping[str, Any] | None) -> list[str]:
    """An option's values as the command line spells them."""
    if isinstance(given, Mapping):
        return [f"{name}={_joined(',', values, str)}" for name, values in given.items()]
    return [given] if isinstance(given, str) else list(given or ())


def _columns(data: Any) -> list[tuple[Any, list[Any]]]:
    """Each column of a table with its name."""
    if hasattr(data, "reset_index"):
        # An index that has a name, or words, labels the rows. Any other only counts them.
        has_labels = any(data.index.names) or data.index.dtype.kind not in "iu"
        frame = data.to_frame(data.name or "value") if hasattr(data, "to_frame") else data
        if has_labels:
            frame = frame.reset_index(allow_duplicates=True)
        return [(name, cells.tolist()) for name, cells in frame.items()]
    if hasattr(data, "to_dicts"):
        data = data.to_dicts()
    if isinstance(data, Mapping):
        columns = [(name, _cells(cells)) for name, cells in data.items()]
        if len({len(cells) for _, cells in columns}) > 1:
            lengths = ", ".join(f"`{name}` has {len(cells)}" for name, cells in columns)
            raise ValueError(f"the columns of `data` must be equally long, but {lengths}")
        return columns
    rows = list(data) if isinstance(data, Iterable) else [data]
    if not all(isinstance(row, Mapping) for row in rows):
        raise TypeError("`data` must be a path, a data frame, a list of dicts or a dict of columns")
    return [(name, [row.get(name) for row in rows]) for name in {name: None for row in rows for name in row}]


def _cells(cells: Any) -> list[Any]:
    if isinstance(cells, Mapping):
        raise TypeError("a column of `data` must be a list of cells, not a dict: give the data frame itself")
    return list(cells) if isinstance(cells, Iterable) and not isinstance(cells, str) else [cells]


def _csv_text(columns: list[tuple[Any, list[Any]]]) -> str:
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow(" ".join(map(str, name)).strip() if isinstance(name, tuple) else name for name, _ in columns)
    writer.writerows(
        zip(
            *(
                ["NA" if cell is None or str(cell) in ("<NA>", "NaT") else cell for cell in cells]
                for _, cells in columns
            ),
            strict=True,
        )
    )
    return text.getvalue()
