"""How Python spells a model's values, and a model's warnings."""

import json
import os
import sys
import warnings
from collections.abc import Iterable, Mapping
from numbers import Real
from types import FrameType
from typing import Any, TypeAlias

File: TypeAlias = str | os.PathLike[str]


class Text(str):
    """A Lisp string. A plain `str` that is handed to a model is a name, or a number if it spells one."""

    __slots__ = ()


class ModelWarning(UserWarning):
    """Something that a model did which it probably did not mean to."""


def warn(message: str) -> None:
    """Warn at the line that called into this package."""
    frame: FrameType | None = sys._getframe()
    level = 1
    while frame and str(frame.f_globals.get("__package__")).split(".")[0] == __package__:
        frame, level = frame.f_back, level + 1
    warnings.warn(message, ModelWarning, stacklevel=level)


def whole(name: str, number: float, least: int = 1, most: int = 2**64 - 1) -> int:
    """An argument that must be a whole number within bounds."""
    is_number = isinstance(number, Real)
    if not is_number or not least <= number <= most or number != int(number):
        kind = ValueError if is_number else TypeError
        raise kind(f"`{name}` must be a whole number from {least} to {most:_}, not {number!r}")
    return int(number)


def whole_steps(seconds: float, carried: float, step: float) -> tuple[int, float]:
    """The number of steps that is nearest to a time and what earlier calls left over, and what is left over now."""
    if not isinstance(seconds, Real):
        raise TypeError(f"`seconds` must be a number, not {seconds!r}")
    if not seconds >= 0:
        raise ValueError(f"cannot run for {seconds!r} seconds")
    exact = min((float(seconds) + carried) / step, sys.maxsize)
    count = max(round(exact), 0) if seconds else 0
    return count, (exact - count) * step


def pairs(name: str, given: Mapping[str, Any] | None) -> Iterable[tuple[str, Any]]:
    """The items of an argument that must be a mapping, or `None`."""
    if given and not hasattr(given, "items"):
        raise TypeError(f"`{name}` must be a dict of keys and values, not {given!r}")
    return given.items() if given else ()


def hyphenated(name: str) -> str:
    """A Python keyword as Lisp spells it."""
    return name.replace("_", "-")


def keyword(name: str) -> str:
    """A Lisp keyword, from its name as Python or Lisp spells it."""
    return ":" + hyphenated(name).lstrip(":").lower()


def keywords(given: Mapping[str, Any]) -> list[Any]:
    """Keyword arguments as Lisp takes them."""
    return [part for key, value in given.items() for part in (keyword(key), value)]


def spelled(value: Any, lisp: bool) -> str:
    """A value as the command line spells it: in Lisp, or else in TOML. A `str` stands as it is."""
    if hasattr(value, "tolist"):
        value = value.tolist()
    if isinstance(value, Text):
        if lisp:
            return '"' + value.replace("\\", "\\\\").replace('"', '\\"') + '"'
        return json.dumps(value, ensure_ascii=False)
    if value is None or isinstance(value, bool):
        return ("t" if value else "nil") if lisp else json.dumps(bool(value))
    if isinstance(value, Mapping):
        return "{ " + ", ".join(entry(key, item) for key, item in value.items()) + " }"
    if isinstance(value, Iterable) and not isinstance(value, str):
        if lisp:
            return "(" + " ".join(spelled(item, lisp) for item in value) + ")"
        return "[" + ", ".join(_quoted(item) for item in value) + "]"
    return str(value)


def _quoted(value: Any) -> str:
    return spelled(Text(value) if isinstance(value, str) else value, lisp=False)


def entry(key: str, value: Any) -> str:
    """One entry of a TOML table."""
    return f"{_quoted(key)} = {_quoted(value)}"


def assignments(settings: Mapping[str, Any] | None, model: bool) -> list[str]:
    """Settings as `KEY=VALUE`, for a model or else for a scenario."""
    return [f"{key}={spelled(value, model or ':' in key)}" for key, value in pairs("set", settings)]
