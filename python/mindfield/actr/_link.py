"""The one session behind `mindfield.actr`, and the conventions of ACT-R's remote commands.

Those commands take and give names as strings, in upper case. Where a value may be a name or a string, a string
stands in single quotes, and text that spells a number is that number. A command whose arguments are only ever
strings takes them bare.
"""

import contextlib
import os
import sys
from collections.abc import Callable, Iterable, Mapping
from typing import Any

from .._native import Error
from ..session import Session
from ..values import Text, keywords

# Commands whose strings are bare, by a word of their names, unless they are `features`.
_BARE = (
    "-output",
    "-warning",
    "act-r-code",
    "act-r-command",
    "act-r-model",
    "device",
    "exp-window",
    "history",
    "interface",
)
_BARE_TOO = frozenset({"correlation", "mean-deviation", "permute-list", "run-until-condition", "add-word-characters"})
# For other commands, the arguments and keywords that are bare.
_BARE_ARGUMENTS = frozenset(
    {"action", "function", "precondition", "params", "details", "string", "path", "version"}
    | {"cursor", "device", "documentation", "key", "notes", "prefix", "reward"}
)
# The `-fct` commands whose arguments stand elsewhere than those of their twins.
_ARGUMENTS = {"set-hand-location-fct": "hand place device", "set-cursor-position-fct": "place cursor"}
# Commands that give strings in quotes.
_QUOTING = frozenset(
    {"buffer-slot-value", "chunk-slot-value", "set-chunk-slot-value", "goal-focus", "mod-focus", "evt-params"}
    | {"get-parameter-value", "get-parameter-default-value", "set-parameter-value", "spp", "ssp"}
    | {"chunk-spec-slot-spec", "chunk-spec-to-chunk-def", "slot-spec-value", "spec-slot-value"}
    | {"verify-single-explicit-value"}
)


class Link(Session):
    """A session that prints its warnings in the trace, as ACT-R does."""

    shown = True
    echoed = True
    failure: BaseException | None = None
    """The exception that a script's own function raised last."""

    def _print(self, text: str) -> None:
        if self.shown and self.echoed:
            sys.stdout.write(text)

    def _warn(self, code: str, message: str, line: str) -> None:
        self._print(f"#|Warning: {message if code == 'model::warning' else line} |#\n")


session = Link()


def _renew_chance() -> None:
    # A session that is in use stays as it is.
    with contextlib.suppress(RuntimeError):
        session._renew_chance()


# The workers of `multiprocessing` start as copies, and would otherwise all simulate the same subject.
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_renew_chance)


def bare(value: Any) -> Any:
    """A value whose strings are all meant as strings."""
    if isinstance(value, str):
        return Text(value)
    if hasattr(value, "tolist"):
        value = value.tolist()
    return [bare(item) for item in value] if isinstance(value, list | tuple) else value


def remote(value: Any, quoting: bool = False) -> Any:
    """A value as ACT-R would send it."""
    if isinstance(value, Text):
        return f"'{value}'" if quoting else value[:]
    if isinstance(value, str):
        return value.upper()
    if not isinstance(value, list):
        return value
    # A chunk spec will be handed back, and its strings must then be strings still.
    return [remote(item, quoting or value[0] == ":chunk-spec") for item in value]


def callback(function: Callable[..., Any] | None) -> Callable[..., Any]:
    """A script's function as the session calls it."""

    def call(_: Session, *arguments: Any) -> Any:
        try:
            result = function(*map(remote, arguments)) if function else True
        except Error as error:
            session.failure = error
            raise
        return tuple(bare(result)) if isinstance(result, tuple) else bare(result)

    return call


def attempt(command: str, arguments: Iterable[Any]) -> Any:
    """All the values of a command, or `False` after printing why it failed."""
    try:
        return session._call(command, arguments)
    except Error as error:
        if error is session.failure:
            raise
        print(error)
        return False


def _encoded(command: str, arguments: tuple[Any, ...], options: Mapping[str, Any]) -> list[Any]:
    declared = _ARGUMENTS.get(command) or session._arguments(command)
    if declared is None:
        declared = session._arguments(command.removesuffix("-fct"))
    positional, _, keys = (declared or "").partition("&key")
    names = [name for name in positional.split() if name[0] != "&"]
    if keys and len(arguments) == len(names) + 1:
        # Keywords come as one last argument: a dictionary, or a list of pairs.
        arguments, options = arguments[:-1], dict(arguments[-1] or {})
    is_bare = declared is None or command in _BARE_TOO or any(word in command for word in _BARE)

    def encode(name: str, value: Any) -> Any:
        return bare(value) if (is_bare and name != "features") or name in _BARE_ARGUMENTS else value

    names += [""] * len(arguments)
    return [*map(encode, names, arguments), *keywords({key: encode(key, value) for key, value in options.items()})]


def values(command: str, /, *arguments: Any, **options: Any) -> Any:
    """All the values of a command, or `False` if it failed."""
    results = attempt(command, _encoded(command, arguments, options))
    return results and [remote(result, command.removesuffix("-fct") in _QUOTING) for result in results]


def value(command: str, /, *arguments: Any, **options: Any) -> Any:
    """The first value of a command, or `False` if it failed."""
    results = values(command, *arguments, **options)
    return results[0] if results else False
