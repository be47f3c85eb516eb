"""What runs come to: tables that pandas takes as they are, and reports that a notebook shows."""

import html
import json
import math
from typing import TYPE_CHECKING, Any

from .values import warn

if TYPE_CHECKING:
    import pandas


def framed(page: str) -> str:
    """A whole page as a notebook's output, apart from the notebook's own styles and scripts."""
    style = "width:100%;height:720px;border:0"
    return f'<iframe srcdoc="{html.escape(page)}" sandbox="allow-scripts" style="{style}"></iframe>'


def _typed(cell: str) -> int | float | str | None:
    try:
        number = float(cell)
    except ValueError:
        return cell or None
    if "_" in cell or not math.isfinite(number):
        return cell
    return int(cell) if cell.lstrip("-").isdigit() else number


class Table(list[dict[str, Any]]):
    """Tidy rows, each a `dict`. `pandas.DataFrame(table)` takes it, and `to_pandas` keeps an empty one's columns."""

    def __init__(self, columns: list[str], rows: list[list[Any]]) -> None:
        super().__init__(dict(zip(columns, row, strict=True)) for row in rows)
        self.columns = columns

    def to_pandas(self) -> "pandas.DataFrame":
        """The rows as a data frame."""
        import pandas

        return pandas.DataFrame(self, columns=self.columns)


class _Reported:
    """A result with a summary in words and a report."""

    text: str
    """What the command line prints."""
    report: str
    """The report, as a page of HTML."""

    def _read(self, reply: str) -> Any:
        self.report, result = json.loads(reply)
        self.text = result["text"]
        for warning in result["warnings"]:
            warn(warning)
        return result

    def __repr__(self) -> str:
        return self.text

    def _repr_html_(self) -> str:
        return framed(self.report)


class Sweep(_Reported, Table):
    """The rows of a sweep, one for each run, under the columns of its CSV file."""

    trials: Table | None
    """With `long`, the same runs with a row for each trial."""

    def __init__(self, reply: str, trials: str | None) -> None:
        result = self._read(reply)
        Table.__init__(self, result["columns"], result["rows"])
        self.trials = Table(*json.loads(trials)) if trials else None
        if result["failed"]:
            cause = next(row["error"] for row in self if row["error"])
            warn(f"{result['failed']} of {len(self)} runs failed, the first because: {cause}")


class Comparison(_Reported, Table):
    """The trials of a comparison, one row for each."""

    summary: dict[str, Any]
    """What `mindfield compare --json` prints: means, intervals and paired differences."""

    def __init__(self, reply: str) -> None:
        result = self._read(reply)
        self.summary = result["summary"]
        conditions = self.summary["conditions"]
        metrics = list({name: None for condition in conditions for name in condition["metrics"]})
        rows = [
            [condition["name"], self.summary["seed"], number, *map(trial.get, metrics)]
            for condition, trials in zip(conditions, result["trials"], strict=True)
            for number, trial in enumerate(trials, 1)
        ]
        Table.__init__(self, ["condition", "seed", "trial", *metrics], rows)


class Fit(_Reported, Table):
    """The best values of a fit, with one row for each datum beside the model's mean on fresh seeds."""

    summary: dict[str, Any]
    """What `mindfield fit --json` prints."""
    parameters: dict[str, float | None]
    rmse: float | None
    correlation: float | None

    def __init__(self, reply: str) -> None:
        self.summary = self._read(reply)["summary"]
        self.parameters, self.rmse, self.correlation = (self.summary[k] for k in ("parameters", "rmse", "correlation"))
        rows = [
            [score["name"], _typed(point["label"]), point["data"], *map(point["model"].get, ("mean", "low", "high"))]
            for score in self.summary["measures"]
            for point in score["points"]
        ]
        Table.__init__(self, ["measure", "label", "data", "model", "low", "high"], rows)
