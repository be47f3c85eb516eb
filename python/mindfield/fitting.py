"""Fits to data in a file, a data frame or plain Python tables."""

import csv
import io
import json
import os
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, Protocol

from . import _native
from .results import Fit
from .studies import _call, _joined, _run_spec, _threads
from .values import File, pairs, warn, whole


class Frame(Protocol):
    """A data frame or a series of pandas, or a data frame of polars."""

    def to_dict(self) -> Any: ...


def fit(
    file: File,
    eval: str | Sequence[str] = (),
    *,
    data: File | Frame | Mapping[str, Any] | Sequence[Mapping[str, Any]],
    vary: Mapping[str, Sequence[float] | str],
    column: str | Sequence[str] | Mapping[str, str | Sequence[str]] | None = None,
    items: str | Sequence[str] | Mapping[str, Iterable[Any]] | None = None,
    where: str | Sequence[str] | Mapping[str, Any] | None = None,
    in_order: bool = False,
    sheet: str | None = None,
    runs: int = 10,
    generations: int = 60,
    seed: int = 1,
    set: Mapping[str, Any] | None = None,
    timeout: float | None = None,
    range: Mapping[str, tuple[float, float] | str] | None = None,
    report: File | None = None,
    threads: int | None = None,
    progress: bool = True,
) -> Fit:
    """Search for the values that come closest to some data, as `mindfield fit` does.

    `data` is a file, a data frame, a list of dicts or a dict of columns. `vary` gives each key its bounds, as
    `(low, high)`, `(low, high, step)` or a text such as `"-2:0"`. `column`, `items` and `where` take the texts of
    the command's options, or dicts such as `{"rt": "key_resp.rt"}`, `{"size": [1, 2, 4]}` and `{"correct": 1}`.
    """
    if in_order and items:
        raise ValueError("`in_order` and `items` exclude each other")
    if isinstance(data, str | os.PathLike):
        source = {"data": os.fspath(data), "sheet": sheet}
    elif sheet is None:
        source = {"data": f"<{type(data).__name__}>", "table": _csv_text(_columns(data))}
    else:
        raise ValueError("`sheet` needs `data` to be the path of a workbook")
    choices = {"column": column, "items": items, "where": where}
    search = {"runs": whole("runs", runs), "generations": whole("generations", generations)}
    problem = _run_spec(file, eval, set, seed, timeout, range) | source | search
    problem |= {name: _options(given) for name, given in choices.items()}
    problem |= {"in_order": in_order, "vary": [f"{key}={_joined(':', ends, str)}" for key, ends in pairs("vary", vary)]}
    named = {"data": source["data"], "sheet": sheet, "in_order": in_order or None} | choices
    call = _call("fit", file, eval=eval, vary=vary, seed=seed, set=set, range=range, **named, **search)
    found = Fit(_native.fit(json.dumps(problem), _threads(threads), report, progress, call))
    if found.summary["failure"]:
        share, cause = found.summary["fresh_failure_rate"], found.summary["failure"]
        warn(f"{share:.0%} of the runs at the best values failed, the first because: {cause}")
    for key in found.summary["no_effect"]:
        warn(f"`{key}` has no effect on the results that have data")
    return found


def _options(given: str | Sequence[str] | Mapping[str, Any] | None) -> list[str]:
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
    writer.writerows(zip(*(["NA" if cell is None else cell for cell in cells] for _, cells in columns), strict=True))
    return text.getvalue()
