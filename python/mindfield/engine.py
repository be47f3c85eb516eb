"""Minds whose bodies are in another engine. docs/world/engines.md lists the fields of a start, a report and a reply.

>>> from mindfield.engine import Minds
>>> mind = Minds(rules=["bundled:rules/attacker.lisp"], map={"file": "bundled:maps/hallway.map"})
>>> mind.step({"position": [1, 6], "heading": 0})["agent"]
'me-1'
"""

import json
import os
import sys
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any, TypeAlias, overload

from . import _native
from .results import framed
from .values import File, assignments, warn

VERSION = 1
"""The version of the format that this module speaks."""

Point: TypeAlias = tuple[float, float]


def _plain(value: Any) -> Any:
    """What JSON can hold of a path, or of one of NumPy's numbers or arrays."""
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    if hasattr(value, "tolist"):
        return value.tolist()
    raise TypeError(f"a mind cannot take {value!r}: give numbers, text, lists and dicts")


def survey(start: Sequence[float], reachable: Callable[[Point, Point], bool]) -> dict[str, list[list[float]]]:
    """Map all that can be reached from a point. The result serves as the `map` of any number of minds.

    `reachable(a, b)` says whether the straight way from `a` to `b` is clear. `a` is a place that the explorer has got to.
    """
    return dict(json.loads(_native.survey(start, reachable)))


class Minds:
    """One mind, or a scenario's, driven tick by tick. A notebook shows its replay."""

    def __init__(self, *, record: bool = True, **start: Any) -> None:
        """Start from `rules` and a `map`, or from a `scenario`. Without `record` there is no log and no replay."""
        if isinstance(start.get("set"), Mapping):
            start["set"] = assignments(start["set"], model=False)
        self._inner = _native.Minds(json.dumps({"version": VERSION, **start}, default=_plain))
        self._log = [self._inner.log_line()] if record else None
        for warning in self._inner.warnings():
            warn(warning)

    def _repr_html_(self) -> str | None:
        return framed(self.replay()) if self._log and len(self._log) > 1 else None

    @property
    def tick(self) -> float:
        """The seconds that one step stands for."""
        return self._inner.tick()

    @property
    def agents(self) -> list[str]:
        """The names of the minds."""
        return self._inner.agents()

    @property
    def metrics(self) -> dict[str, float | None]:
        """The metrics of the start or its scenario, as far as the reports show them."""
        return dict(self._inner.metrics())

    @overload
    def step(self, report: Mapping[str, Any]) -> dict[str, Any]: ...
    @overload
    def step(self, report: Sequence[Mapping[str, Any]]) -> list[dict[str, Any]]: ...
    def step(self, report: Any) -> Any:
        """Hand over one tick's percepts and take the orders: a dict for a dict, and a list for a list.

        A bad report raises `mindfield.Error`, which names the field, and changes nothing.
        """
        line, printed = self._inner.answer(json.dumps(report, default=_plain))
        if self._log is not None:
            self._log.append(self._inner.log_line())
        sys.stdout.write(printed)
        replies = json.loads(line)
        for reply in replies if isinstance(replies, list) else [replies]:
            for warning in reply.get("warnings", ()):
                warn(warning)
        return replies

    def trace(self, who: str = "everyone") -> None:
        """Print the ACT-R trace of an agent, a group or a side from now on."""
        self._inner.trace(who)

    def _logged(self) -> str:
        if self._log is None:
            raise _native.Error("these minds are not being recorded: start them with `record=True`")
        return "\n".join(self._log) + "\n"

    def save(self, path: File) -> None:
        """Write the log so far, as a `.jsonl` file that `mindfield sim`, `mindfield repl` and `Simulation` open."""
        if Path(path).suffix.lower() != ".jsonl":
            raise ValueError(f"the name of a log ends in `.jsonl`, which `{path}` does not")
        Path(path).write_text(self._logged(), encoding="utf-8")

    def replay(self) -> str:
        """The run so far, as a page of HTML."""
        return self._inner.replay(self._logged()) or ""
