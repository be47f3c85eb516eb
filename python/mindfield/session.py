"""A session: models, their clock and their Lisp, as one Python object."""

import json
import math
import sys
from collections.abc import Callable, Mapping
from typing import Any, TextIO, TypeVar

from . import _desk
from ._collecting import note_session
from ._debugging import Debugged
from ._native import Error
from ._settings import Settings
from .results import Table, framed
from .values import File, Text, warn, whole_steps

_Function = TypeVar("_Function", bound=Callable[..., Any])
_Self = TypeVar("_Self", bound="Session")
_NOT_RECORDED = "nothing is being recorded: pass `record=True`, or call `record()` before the run"


class Session(Settings, Debugged):
    """A running simulation. Sessions share nothing, and each runs without the GIL.

    A Python function can stand wherever Lisp takes a function or a hook. It is called with the session that is
    running, which after a `fork` may not be this one, and then its arguments. An exception in it stops the run and
    reaches the caller.
    """

    output: TextIO | bool
    """Where the trace and all else that is printed goes: a stream, `True` for `sys.stdout`, or `False` for nowhere."""

    _carried = 0.0
    """The fraction of a millisecond that `run` has left over."""

    def __init__(
        self,
        file: File | None = None,
        *,
        seed: int | None = None,
        set: Mapping[str, Any] | None = None,
        output: TextIO | bool = True,
        record: bool = False,
        real_time: bool = False,
        person: bool = False,
    ) -> None:
        """Start a session, and load a model file or a bundled model if one is named.

        `seed` and `set` are the command line's `--seed` and `--set`: `set` fixes parameters and `*variables*`,
        whatever the file says. `record` fills `firings`, `retrievals`, `responses` and `replay`. With `real_time`, a
        run that asks for real time waits for it. With `person`, every visible window opens in the browser at once, and
        not only when the task first waits for a key.
        """
        if output not in (True, False, None) and not hasattr(output, "write"):
            raise TypeError(f"`output` must be an open file, `True` or `False`, not {output!r}")
        self.output = False if output is None else output
        note_session(self)
        self._open(real_time, person)
        self._apply(seed, set)
        if record:
            self.record()
        if file is not None:
            self.load(file)
            self._check_settings()

    def __repr__(self) -> str:
        try:
            models, time = self.call("mp-models") or [], self.time
        except RuntimeError:
            return "<Session in use>"
        return f"<Session at {time:.3f} s: {', '.join(models) or 'no model'}>"

    def _print(self, text: str) -> None:
        if self.output is not False:
            (sys.stdout if self.output is True else self.output).write(text)

    def _warn(self, code: str, message: str, line: str) -> None:
        warn(line)

    _is_attended = staticmethod(_desk.is_attended)
    _invite = staticmethod(_desk.invite)

    def _repr_html_(self) -> str | None:
        page = self._replay()
        hint = "<p>This is the present moment. For a replay, pass <code>record=True</code>.</p>"
        return page and ("" if self._is_recording() else hint) + framed(page)

    def load(self, file: File) -> None:
        """Load a file as ACT-R would, or else the bundled model of that name."""
        self._forget_settings()
        self._load(file)

    def run(self, seconds: float, full_time: bool = False) -> float:
        """Run until the time is up or, without `full_time`, nothing is left to do. Return the time that passed.

        The clock counts whole milliseconds. What is left over counts towards the next call, so small steps add up.
        """
        wanted, left = whole_steps(seconds, self._carried, 0.001)
        if math.isinf(seconds):
            raise ValueError("cannot run for ever: give a time limit")
        elapsed = self._run(wanted / 1000, full_time) if wanted else 0
        if elapsed is None:
            raise Error(f"cannot run for {seconds!r} seconds")
        self._carried = left if elapsed == wanted else 0.0
        return elapsed / 1000

    def reset(self) -> None:
        """Set the clock to zero and build every model again, which undoes `set_parameters`. Random streams carry on."""
        self.call("reset")
        self._carried = 0.0

    @property
    def time(self) -> float:
        """The simulated time, in seconds."""
        return int(self.call("mp-time-ms")) / 1000

    def fork(self: _Self, seed: int | None = None, *, set: Mapping[str, Any] | None = None) -> _Self:
        """A cheap, independent copy that runs on to the same future.

        `seed` restarts all its random streams, and `set` fixes parameters and `*variables*` in it from now on.
        """
        fork = type(self).__new__(type(self))
        vars(fork).update(vars(self))
        note_session(fork)
        self._copy_to(fork)
        fork._apply(seed, set)
        if set:
            fork._check_settings()
        return fork

    __copy__ = fork

    def __deepcopy__(self: _Self, memo: object) -> _Self:
        return self.fork()

    def choose_model(self, name: str | None) -> None:
        """Make one of several models the one that calls go to."""
        self._choose(name)

    def command(self, name: str) -> Callable[[_Function], _Function]:
        """Decorate a function to be the command of that name, for productions, events and monitors."""

        def add(function: _Function) -> _Function:
            if self.call("check-act-r-command", Text(name)):
                self.call("remove-act-r-command", Text(name))
            if not self.call("add-act-r-command", Text(name), function):
                raise Error(f'the command "{name}" cannot be replaced')
            return function

        return add

    def monitor(self, command: str) -> Callable[[_Function], _Function]:
        """Decorate a function to be called after every call of a command or a signal, such as `output-key`."""

        def add(function: _Function) -> _Function:
            # A function that is defined again replaces its old self. A lambda, a closure and another object's
            # method are each a monitor of their own.
            name = getattr(function, "__qualname__", "<")
            owner = getattr(function, "__self__", function if "<" in name else None)
            name = f"{name} on {command}" + ("" if owner is None else f" {id(owner)}")
            self.command(name)(function)
            if not self.call("monitor-act-r-command", Text(command), Text(name)):
                raise Error(f'there is no command "{command}" to monitor')
            return function

        return add

    def schedule(self, delay: float, function: Callable[..., Any], *arguments: Any) -> None:
        """Have a function called that many simulated seconds from now, as an event of the current model."""
        name = Text(getattr(function, "__name__", "python"))
        self.call(
            "schedule-event-relative", delay, lambda session: _quietly(function, session, arguments), details=name
        )

    def record(self) -> None:
        """Start `firings`, `retrievals`, `responses` and `replay` afresh."""
        self._record()

    def replay(self) -> str:
        """The replay so far, as a page of HTML. A notebook shows it in place of the session."""
        page = self._replay() if self._is_recording() else None
        if page is None:
            raise Error("there is no model to replay" if self._is_recording() else _NOT_RECORDED)
        return page

    def _recorded(self, index: int) -> Table:
        cells = self._table(index)
        if cells is None:
            raise Error(_NOT_RECORDED)
        columns, *rows = json.loads(cells)
        return Table(columns, rows)

    @property
    def firings(self) -> Table:
        """One row for each production that has fired."""
        return self._recorded(0)

    @property
    def retrievals(self) -> Table:
        """One row for each retrieval, with its activation."""
        return self._recorded(1)

    @property
    def responses(self) -> Table:
        """One row for each key, spoken word and click."""
        return self._recorded(2)


def _quietly(function: Callable[..., Any], session: Session, arguments: tuple[Any, ...]) -> None:
    """Call a function whose result is of no use to Lisp, and so may be anything."""
    function(session, *arguments)
