"""A script's own commands and monitors, its output, and what is left of the connection."""

import importlib
import sys
from collections.abc import Callable
from pathlib import Path
from types import ModuleType
from typing import Any

from ..values import File
from ._connection import actr as actr
from ._connection import interface as interface
from ._link import session, value

current_connection = actr()
"""For scripts that call commands through the connection."""


def start(host: str | None = None, port: int | None = None) -> Any:
    """Give the stand-in for a connection. No socket is opened."""
    return current_connection


def connection() -> Any:
    """Give the stand-in for a connection."""
    return current_connection


def stop() -> None:
    """Do nothing: there is no connection to close."""


def call_command(command: str, *parameters: Any) -> Any:
    """Call any command by its name. Its keywords come last, as a dictionary or a list of pairs."""
    return value(command, *parameters)


def add_command(
    name: str,
    function: Callable[..., Any] | None = None,
    documentation: str = "No documentation provided.",
    single: bool = True,
    local_name: str | None = None,
    encoded: bool = False,
) -> Any:
    """Name a function, for hooks, events, productions and monitors. Adding a name again replaces its function."""
    return current_connection.add_command(name, function, documentation, single, local_name, encoded)


def remove_command(name: str) -> bool:
    """Remove a command, and every monitor that calls it."""
    return current_connection.remove_command(name)


def monitor_command(original: str, monitor: str) -> Any:
    """Have the command `monitor` called after every call of `original`, with the same arguments."""
    return current_connection.monitor_command(original, monitor)


def remove_command_monitor(original: str, monitor: str) -> Any:
    """Undo `monitor_command`."""
    return current_connection.remove_command_monitor(original, monitor)


def print_warning(warning: Any) -> None:
    """Print a warning in the trace."""
    value("print-warning", warning)


def act_r_output(output: Any) -> None:
    """Print a line."""
    value("act-r-output", output)


def model_output(output_string: Any) -> Any:
    """Print a line in the model's trace, if `:v` is on."""
    return value("model-output", output_string)


def command_output(string: Any) -> Any:
    """Print a line as a command's answer, if `:cmdt` is on."""
    return value("command-output", string)


def hide_output() -> None:
    """Print nothing of ACT-R's until `unhide_output`."""
    session.shown = False


def unhide_output() -> None:
    """Undo `hide_output`."""
    session.shown = True


def stop_output() -> None:
    """Print nothing of ACT-R's until `resume_output`."""
    session.echoed = False


def resume_output() -> None:
    """Undo `stop_output`."""
    session.echoed = True


def import_from_path(fullpath: File, reload: bool = False) -> ModuleType | bool:
    """Import a `.py` file from any folder. Gives `False` for another kind of file."""
    path = Path(fullpath)
    if path.suffix != ".py":
        return False
    sys.path.insert(0, str(path.parent))
    try:
        module = importlib.import_module(path.stem)
        return importlib.reload(module) if reload else module
    finally:
        sys.path.remove(str(path.parent))
