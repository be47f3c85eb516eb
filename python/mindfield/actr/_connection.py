"""The classes of ACT-R's connection, for scripts that reach past its functions. No socket is opened."""

from collections.abc import Callable
from types import SimpleNamespace
from typing import Any

from .._native import Error
from ..values import Text, spelled
from ._link import Link, callback, session, values_in

_sessions: dict[int, Link] = {}


def _session_at(port: Any) -> Link:
    """Each port stands for an ACT-R of its own, and the first that is named for the one that the functions use."""
    if port is None:
        return session
    if int(port) not in _sessions:
        _sessions[int(port)] = Link() if _sessions else session
    return _sessions[int(port)]


class interface:
    """The methods of ACT-R's protocol."""

    def __init__(self, host: str | None = None, port: Any = None) -> None:
        self.session = _session_at(port)
        self.connected = True
        self.sock = SimpleNamespace(close=lambda: None)
        self.commands: dict[str, Callable[..., Any] | None] = {}
        self._added: set[str] = set()

    @property
    def show_output(self) -> bool:
        """Whether ACT-R's output is printed."""
        return self.session.shown

    @show_output.setter
    def show_output(self, shown: bool) -> None:
        self.session.shown = shown

    @property
    def echo(self) -> bool:
        """Whether ACT-R's output is monitored at all."""
        return self.session.echoed

    def echo_output(self) -> bool:
        """Print ACT-R's output."""
        self.session.echoed = True
        return True

    def no_output(self) -> None:
        """Print none of it."""
        self.session.echoed = False

    def add_command(self, name: str, function: Callable[..., Any] | None) -> None:
        """Give a function the private name by which the method `add` finds it."""
        self.commands[name] = function

    def send(self, method: str, *params: Any) -> list[Any]:
        """Call a method. Gives `True` and its values, or `False` and why it failed."""
        try:
            return [True, *self._perform(method, *params)]
        except Error as error:
            if error is self.session.failure:
                raise
            return [False, str(error)]

    def _perform(self, method: str, name: Any = None, *rest: Any) -> list[Any]:
        call = self.session._remote
        if method == "evaluate" and rest and rest[0]:
            quoted = spelled(Text(rest[0].upper()), lisp=True)
            within = self.session.eval(f"(lambda (work) (with-model-eval (intern {quoted}) (funcall work)))")
            results: list[Any] = []
            self.session.call("funcall", within, lambda _: results.extend(call(name, rest[1:])))
            return results
        if method == "evaluate":
            return call(name, rest[1:])
        if method == "check":
            found, *about = call("check-act-r-command", (name,))
            return [True, name in self._added or None, about[1]] if found else [None]
        if method == "set-name":
            return [name]
        if method == "list-commands":
            return call("list-act-r-commands", ())
        if method == "add":
            private = rest[0] if rest else None
            rest = (callback(lambda *given: self._run(private, given)) if private else None, *rest[1:])
        if method not in _METHODS:
            raise Error(f"there is no method `{method}`")
        done, *results = call(_METHODS[method], (name, *rest))
        if not done:
            raise Error(f"`{method}` was refused for `{name}`")
        if method in ("add", "remove"):
            (self._added.add if method == "add" else self._added.discard)(name)
        return results

    def _run(self, private: str, arguments: tuple[Any, ...]) -> Any:
        function = self.commands[private]
        return function(*arguments) if function else True


_METHODS = {
    "add": "add-act-r-command",
    "remove": "remove-act-r-command",
    "monitor": "monitor-act-r-command",
    "remove-monitor": "remove-act-r-command-monitor",
}


class actr:
    """A connection to ACT-R."""

    def __init__(self, host: str | None = None, port: Any = None) -> None:
        self.interface = interface(host, port)

    def evaluate(self, command: str, *arguments: Any) -> Any:
        """All the values of a command, or `False` if it failed."""
        return values_in(self.interface.session, command, arguments)

    def evaluate_single(self, command: str, *arguments: Any) -> Any:
        """The first value of a command, or `False` if it failed."""
        results = self.evaluate(command, *arguments)
        return results[0] if results else False

    def add_command(
        self,
        name: str,
        function: Callable[..., Any] | None,
        documentation: str = "No documentation provided.",
        single: bool = True,
        actr_name: str | None = None,
        encoded: bool = False,
    ) -> Any:
        """Name a function. Adding a name again replaces its function."""
        self.interface.add_command(name, function)
        if self.interface.send("check", name)[2:3] == [True]:
            return True
        return self.interface.send("add", name, name, documentation, single, actr_name, encoded)[0] and name

    def remove_command(self, name: str) -> bool:
        """Remove a command, and every monitor that calls it."""
        self.interface.commands.pop(name, None)
        return bool(self.interface.send("remove", name)[0])

    def monitor_command(self, original: str, monitor: str) -> Any:
        """Have the command `monitor` called after every call of `original`, with the same arguments."""
        done, *results = self.interface.send("monitor", original, monitor)
        return done and results

    def remove_command_monitor(self, original: str, monitor: str) -> Any:
        """Undo `monitor_command`."""
        done, *results = self.interface.send("remove-monitor", original, monitor)
        return done and results
