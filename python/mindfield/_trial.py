"""A Python function as the trial of a likelihood."""

import inspect
import json
import random
import sys
import threading
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from ._native import Error
from ._task import Task, _plain
from .session import Session

# The threads of a process share its random streams.
_STREAMS = threading.RLock()


@contextmanager
def _seeded(seed: int, session: Session) -> Iterator[None]:
    """Lends the streams of `random` and `numpy.random` to some work, and tells the session if that drew from them."""
    numpy = sys.modules.get("numpy.random")
    with _STREAMS:
        kept = random.getstate(), numpy and numpy.get_state(legacy=False)
        random.seed(seed)
        start = random.getstate()
        if numpy:
            numpy.seed(seed % 2**32)
        try:
            yield
            # A twister that has just been seeded stands at the end of its table.
            if random.getstate() != start or (numpy and numpy.get_state(legacy=False)["state"].get("pos") != 624):
                session.call("random", 2)
        finally:
            random.setstate(kept[0])
            if numpy:
                numpy.set_state(kept[1])


class Trial:
    """Calls a function with a session and a row's cells, and reads the responses from what it returns.

    One object stands for every session in turn, so that the callbacks which `setup` gives it serve them all.
    """

    def __init__(self, function: Callable[..., Any], setup: Callable[[Session], Any] | None) -> None:
        self._function, self._setup, task = function, setup, Task(function)
        kinds = [it.kind for it in inspect.signature(function).parameters.values()]
        self._wanted = None if inspect.Parameter.VAR_KEYWORD in kinds else set(inspect.signature(function).parameters)
        self._raised: BaseException | None = None
        self.lent = task.session()

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self._function, self._setup)

    def label(self) -> str:
        """What tells its fits from those of other functions."""
        return " ".join(Task(it).label() for it in (self._function, self._setup) if it)

    def __call__(self, request: str) -> str:
        """Sets a model up if the request has only a seed, and otherwise does the trial that it describes."""
        try:
            self.lent._carried = 0.0
            seed, *trial = json.loads(request)
            with _seeded(seed, self.lent):
                if trial:
                    return self._do(*trial)
                self.lent._forget_settings()
                if self._setup:
                    self._setup(self.lent)
            return ""
        except BaseException as exception:
            self._raised = exception
            raise

    def _do(self, row: dict[str, Any], outputs: list[str]) -> str:
        cells = {name: cell for name, cell in row.items() if self._wanted is None or name in self._wanted}
        reply = self._function(self.lent, **cells)
        if not isinstance(reply, Mapping) or any(name not in reply for name in outputs):
            raise TypeError(f"the trial must return a dict with {', '.join(map(repr, outputs))}, not {reply!r}")
        return json.dumps([_plain(reply[name]) for name in outputs])


@contextmanager
def raising_its_own(trial: Trial | None) -> Iterator[None]:
    """Lets an exception of the trial function reach the caller as itself."""
    try:
        yield
    except Error:
        if trial is None or trial._raised is None:
            raise
        raised, trial._raised = trial._raised, None
        raise raised from None
