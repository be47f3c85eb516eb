"""Calling a command by its remote name, also one that has another form here or exists only for scripts."""

import itertools
import re
from collections.abc import Callable, Iterable, Iterator
from typing import Any

from ._link import session, value, values

_VERSION = (7, 27, 7)
_VERSION_TEXT = ".".join(map(str, _VERSION))
_VERSIONS: dict[str, Any] = {
    ":act-r-version": f"'{_VERSION_TEXT}'",
    ":act-r-architecture-version": _VERSION[0],
    ":act-r-major-version": _VERSION[1],
    ":act-r-minor-version": _VERSION[2],
}
# The system parameters that tune ACT-R's tables and checks. They are kept, and have nothing to act on here.
_tuning: dict[str, Any] = {
    ":check-act-r-version": True,
    ":high-performance": None,
    ":mctrt": None,
    ":mcts": None,
    ":safe-perceptual-buffers": ["TEMPORAL", "VISUAL-LOCATION", "AURAL-LOCATION"],
}
_command_numbers = itertools.count()
_MODIFIERS = ("=", "-", "<", ">", "<=", ">=")


def _warn(message: str) -> None:
    value("print-warning", "~a", message)


def _system_parameter(name: str) -> Any:
    if name.lower() == ":starting-parameters":
        return value("ssp", name)[0]
    return (_VERSIONS | _tuning).get(name.lower(), ":BAD-PARAMETER-NAME")


def _set_system_parameter(name: str, given: Any) -> Any:
    if name.lower() == ":starting-parameters":
        return value("ssp", name, given)[0]
    if name.lower() in _tuning:
        _tuning[name.lower()] = value("ssp", name, given)[0]
        return _tuning[name.lower()]
    _warn(f"`{name}` is not a system parameter that can be set")
    return ":INVALID-VALUE" if name.lower() in _VERSIONS else ":BAD-PARAMETER-NAME"


def _chunk_type(*definition: Any) -> Any:
    is_whole = len(definition) == 1 and not isinstance(definition[0], str)
    return value("chunk-type-fct", definition[0] if is_whole else definition)


def _tested_slots(spec: Iterable[Any]) -> Iterator[Any]:
    parts = iter(spec)
    for part in parts:
        slot = next(parts, None) if part in _MODIFIERS else part
        if next(parts, ...) is not ... and str(slot).lower() != "isa" and not str(slot).startswith((":", "=")):
            yield slot


def _define_chunk_spec(spec: Any, extend: Any = True, warn: Any = True) -> Any:
    for slot in _tested_slots(spec or []):
        if not value("valid-slot-name", slot):
            if not extend:
                return _warn(f"there is no slot `{slot}`") if warn else None
            value("extend-possible-slots", slot, warn)
    return value("define-chunk-spec-fct", spec)


def _find_matching_chunks(spec: Any, chunks: Any = "all") -> Any:
    is_all = isinstance(chunks, str) and chunks.lower() == "all"
    return value("find-matching-chunks", spec, **({} if is_all else {"chunks": chunks}))


def _differences(wanted: str, other: str) -> list[Any] | None:
    """The slots and values that would make one chunk like another."""
    if not (value("chunk-p", wanted) and value("chunk-p", other)):
        _warn(f"`{wanted}` and `{other}` are not both chunks")
        return None
    slots = dict.fromkeys(slot for chunk in (wanted, other) for slot in value("chunk-filled-slots-list", chunk) or [])
    both = [(slot, value("chunk-slot-value", wanted, slot), value("chunk-slot-value", other, slot)) for slot in slots]
    return [part for slot, new, old in both if not value("chunk-slot-equal", new, old) for part in (slot, new)]


def _difference_spec(wanted: str, other: str) -> Any:
    changes = _differences(wanted, other)
    return None if changes is None else value("define-chunk-spec-fct", changes)


def _copy_into(original: str, target: str) -> Any:
    changes = _differences(original, target)
    return None if changes is None else value("mod-chunk-fct", target, changes)


def _new_command_name(stem: str = "unique-name") -> str:
    names = (f"{stem}{number}" for number in _command_numbers)
    return next(name for name in names if not value("check-act-r-command", name))


def _used_buffers() -> Any:
    text = session.eval("(with-output-to-string (out) (with-parameters-fct (list :cmdt out) (pp)))")
    mentioned = set(re.findall(r"[-=?+*@](\S+)>", text))
    return [name for name in value("buffers") if name in mentioned]


_ADAPTED: dict[str, Callable[..., Any]] = {
    "act-r-version": lambda: _VERSION_TEXT,
    "chunk-difference-to-chunk-spec": _difference_spec,
    "chunk-type": _chunk_type,
    "copy-chunk-to-chunk-fct": _copy_into,
    "define-chunk-spec-fct": _define_chunk_spec,
    "find-matching-chunks": _find_matching_chunks,
    "get-new-command-name": _new_command_name,
    "get-system-parameter-value": _system_parameter,
    # Any chunk can be copied into.
    "make-chunk-reusable": lambda chunk: value("chunk-p", chunk),
    "set-system-parameter-value": _set_system_parameter,
    "used-production-buffers": _used_buffers,
}
# The commands that take finished text from a script, where Lisp gives them a format, by the place of that text.
_PRINTING = {
    "act-r-output": 0,
    "command-output": 0,
    "model-output": 0,
    "model-warning": 0,
    "one-time-model-warning": 1,
    "print-warning": 0,
}


def evaluate(command: str, *arguments: Any) -> Any:
    """All the values of a command, or `False` if it failed."""
    if command in _ADAPTED:
        return [_ADAPTED[command](*arguments)]
    if _PRINTING.get(command) == len(arguments) - 1:
        arguments = (*arguments[:-1], "~a", arguments[-1])
    return values(command, *arguments)


def evaluate_single(command: str, *arguments: Any) -> Any:
    """The first value of a command, or `False` if it failed."""
    results = evaluate(command, *arguments)
    return results[0] if results else False
