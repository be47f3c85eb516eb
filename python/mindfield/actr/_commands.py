"""A script's own commands and monitors, its output, and what is left of the connection."""

import importlib
import sys
from collections.abc import Callable
from pathlib import Path
from types import ModuleType, SimpleNamespace
from typing import Any

from ..values import File, Text, spelled
from ._dispatch import evaluate, evaluate_single
from ._link import callback, session, value

_functions: dict[str, Callable[..., Any]] = {}

current_connection = SimpleNamespace(evaluate=evaluate, evaluate_single=evaluate_single)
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
    return evaluate_single(command, *parameters)


def add_command(
    name: str,
    function: Callable[..., Any] | None = None,
    documentation: str = "No documentation provided.",
    single: bool = True,
    local_name: str | None = None,
    encoded: bool = False,
) -> Any:
    """Name a function, for hooks, events, productions and monitors. Adding a name again replaces its function."""
    is_new = name not in _functions or not value("check-act-r-command", name)
    if is_new and not session.call("add-act-r-command", Text(name), lambda *given: _functions[name](*given)):
        return False
    _functions[name] = callback(function)
    if local_name:
        passed = """(if (stringp it) (format nil "'~a'" it) it)""" if encoded else "it"
        session.eval(f"""(defmacro {local_name} (&rest given)
                           `(call-act-r-command {spelled(Text(name), lisp=True)}
                                                ,@(mapcar (lambda (it) (list 'quote {passed})) given)))""")
    return name if is_new else True


def remove_command(name: str) -> bool:
    """Remove a command, and every monitor that calls it."""
    _functions.pop(name, None)
    return bool(value("remove-act-r-command", name))


def monitor_command(original: str, monitor: str) -> Any:
    """Have the command `monitor` called after every call of `original`, with the same arguments."""
    return [original] if value("monitor-act-r-command", original, monitor) else False


def remove_command_monitor(original: str, monitor: str) -> Any:
    """Undo `monitor_command`."""
    return [original] if value("remove-act-r-command-monitor", original, monitor) else False


def print_warning(warning: Any) -> None:
    """Print a warning in the trace."""
    evaluate_single("print-warning", warning)


def act_r_output(output: Any) -> None:
    """Print a line."""
    evaluate_single("act-r-output", output)


def model_output(output_string: Any) -> Any:
    """Print a line in the model's trace, if `:v` is on."""
    return evaluate_single("model-output", output_string)


def command_output(string: Any) -> Any:
    """Print a line as a command's answer, if `:cmdt` is on."""
    return evaluate_single("command-output", string)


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
