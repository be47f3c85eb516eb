"""A session: models, their clock and their Lisp, as one Python object."""

import sys
from collections.abc import Callable, Mapping
from typing import Any, TextIO, TypeVar

from ._native import Core, Error
from .mind import Mind
from .results import Table, parsed
from .values import File, Text, assignments, warn, whole

_Function = TypeVar("_Function", bound=Callable[..., Any])
_Self = TypeVar("_Self", bound="Session")


class Session(Core, Mind):
    """A running simulation. Sessions share nothing, and each runs without the GIL.

    A Python function can stand wherever Lisp takes a function or a hook. It is called with the session that is
    running, which after a `fork` may not be this one, and then its arguments. An exception in it stops the run and
    reaches the caller.
    """

    output: TextIO | bool
    """Where the trace and all else that is printed goes: a stream, `True` for `sys.stdout`, or `False` for nowhere."""

    def __init__(
        self,
        file: File | None = None,
        *,
        seed: int | None = None,
        set: Mapping[str, Any] | None = None,
        output: TextIO | bool = True,
        record: bool = False,
        real_time: bool = False,
    ) -> None:
        """Start a session, and load a model file or a bundled model if one is named.

        `seed` replaces the model's own `:seed`, and `set` fixes parameters whatever its `sgp` says. `record` fills
        `firings`, `retrievals` and `responses`. With `real_time`, a run that asks for real time waits for it.
        """
        if output not in (True, False, None) and not hasattr(output, "write"):
            raise TypeError(f"`output` must be an open file, `True` or `False`, not {output!r}")
        self.output = False if output is None else output
        self._open(None if seed is None else whole("seed", seed, least=0), assignments(set, model=True), real_time)
        if record:
            self.record()
        if file is not None:
            self.load(file)

    def _print(self, text: str) -> None:
        if self.output is not False:
            (sys.stdout if self.output is True else self.output).write(text)

    def _warn(self, code: str, message: str, line: str) -> None:
        warn(line)

    def load(self, file: File) -> None:
        """Load a file as ACT-R would, or else the bundled model of that name."""
        self._load(file)

    def run(self, seconds: float, full_time: bool = False) -> float:
        """Run until the time is up or, without `full_time`, nothing is left to do. Return the time that passed."""
        elapsed: float | None = self._call("run-full-time" if full_time else "run", (seconds,))[0]
        if elapsed is None:
            raise Error(f"cannot run for {seconds!r} seconds")
        return elapsed

    def reset(self) -> None:
        """Set the clock to zero and build every model again. Random streams carry on."""
        self.call("reset")

    @property
    def time(self) -> float:
        """The simulated time, in seconds."""
        return int(self.call("mp-time-ms")) / 1000

    def fork(self: _Self, seed: int | None = None) -> _Self:
        """A cheap, independent copy that runs on to the same future, or with a `seed` to another."""
        fork = type(self).__new__(type(self))
        vars(fork).update(vars(self))
        self._copy_to(fork)
        if seed is not None:
            fork._reseed(whole("seed", seed, least=0, most=2**32 - 1))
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
            # A lambda has no name of its own, and must not replace another.
            name = getattr(function, "__qualname__", "<")
            name = f"{name} on {command}" + (f" {id(function)}" if "<" in name else "")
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
        """Start `firings`, `retrievals` and `responses` afresh."""
        self._record()

    def _recorded(self, index: int) -> Table:
        cells = self._table(index)
        if cells is None:
            raise Error("nothing is being recorded: pass `record=True`, or call `record()` before the run")
        return Table(*parsed(cells, texts=("request", "response")))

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
