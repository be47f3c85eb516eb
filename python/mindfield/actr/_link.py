"""The one session behind `mindfield.actr`, and the conventions of ACT-R's remote commands.

Those commands take and give names as strings, in upper case. Where a value may be a name or a string, a string
stands in single quotes, and text that spells a number is that number. A command whose arguments are only ever
strings takes them bare.
"""

import contextlib
import os
import sys
from collections.abc import Callable
from typing import Any

from .._native import Error
from ..session import Session
from ..values import Text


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

    def call(link: Link, *arguments: Any) -> Any:
        try:
            result = function(*map(remote, arguments)) if function else True
        except Error as error:
            link.failure = error
            raise
        return tuple(bare(result)) if isinstance(result, tuple) else bare(result)

    return call


def values_in(link: Link, command: str, arguments: tuple[Any, ...]) -> Any:
    """All the values of a command, or `False` after printing why it failed."""
    try:
        return link._remote(command, arguments)
    except Error as error:
        if error is link.failure:
            raise
        print(error)
        return False


def values(command: str, /, *arguments: Any, **options: Any) -> Any:
    """All the values of a command, or `False` if it failed."""
    return values_in(session, command, (*arguments, options) if options else arguments)


def value(command: str, /, *arguments: Any, **options: Any) -> Any:
    """The first value of a command, or `False` if it failed."""
    results = values_in(session, command, (*arguments, options) if options else arguments)
    return results[0] if results else False
