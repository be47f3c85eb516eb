"""A Python function as the task of a sweep."""

import hashlib
import inspect
import json
import math
from collections.abc import Callable, Iterable, Mapping
from functools import partial
from typing import Any

from ._collecting import note_session
from .session import Session
from .values import spelled

_SEED = "seed"


class Task:
    """Calls a function with each run's session, and with the keys that are named for its other arguments."""

    def __init__(self, function: Callable[..., Any]) -> None:
        self._function = function
        parameters = list(inspect.signature(function).parameters.values())
        if not parameters:
            raise TypeError("the task must take the session as its first argument")
        names = [it.name for it in parameters[1:] if it.kind in (it.POSITIONAL_OR_KEYWORD, it.KEYWORD_ONLY)]
        self._takes_seed = _SEED in names
        self.keys = [name for name in names if name != _SEED]
        self._given: dict[tuple[str, str], Any] = {}

    def label(self) -> str:
        """What tells its rows from another task's: its name, and a hash of its code."""
        function, fixed = self._function, ""
        while isinstance(function, partial):
            fixed += repr((function.args, function.keywords))
            function = function.func
        code = getattr(function, "__code__", None) or type(function).__call__.__code__
        try:
            text = inspect.getsource(code)
        except OSError:
            text = repr((code.co_code, code.co_names, [it for it in code.co_consts if not inspect.iscode(it)]))
        return f"python:{code.co_name}:{hashlib.sha256((text + fixed).encode()).hexdigest()[:16]}"

    def spell(self, key: str, value: Any) -> str:
        """An argument's value as a row shows it. The function gets the value itself."""
        text = spelled(value, lisp=False)
        self._given[key, text] = value
        return text

    def session(self) -> Session:
        """An empty object for a run's session to be lent to."""
        session = Session.__new__(Session)
        session.output = False
        note_session(session)
        return session

    def __call__(self, session: Session, arguments: list[tuple[str, str]], seed: int) -> str:
        keys = {key: self._given[key, text] if (key, text) in self._given else _read(text) for key, text in arguments}
        return json.dumps(_plain(self._function(session, **keys, **({_SEED: seed} if self._takes_seed else {}))))


def _read(text: str) -> Any:
    """A value that a range, a sample or a design file gave."""
    try:
        return json.loads({"t": "true", "nil": "false"}.get(text, text))
    except ValueError:
        return text


def _plain(value: Any) -> Any:
    """A result as JSON holds it. A data frame is a list of its rows, and NaN is no value."""
    if hasattr(value, "columns") and hasattr(value, "to_dict"):
        value = value.to_dict("records")
    elif hasattr(value, "_asdict"):
        value = value._asdict()
    elif hasattr(value, "keys") and not isinstance(value, Mapping):
        value = dict(value)
    elif hasattr(value, "tolist"):
        value = value.tolist()
    if isinstance(value, float) and not math.isfinite(value):
        return None if math.isnan(value) else str(value)
    if isinstance(value, Mapping):
        return {str(key): _plain(part) for key, part in value.items()}
    if isinstance(value, Iterable) and not isinstance(value, str):
        return [_plain(part) for part in value]
    return value
