"""What can be asked of any mind, whether it is a session's or an agent's."""

from collections.abc import Iterable
from typing import Any

from ._native import Error
from .values import keyword, keywords


class Mind:
    """Evaluating, calling and inspecting.

    Names come back in lower case, strings as `Text`, `nil` as `None`, `t` as `True`, and lists as lists.
    """

    def _eval(self, text: str) -> list[Any]:
        raise NotImplementedError

    def _call(self, name: str, arguments: Iterable[Any]) -> list[Any]:
        raise NotImplementedError

    def _parameter_name(self, name: str) -> str:
        raise NotImplementedError

    def eval(self, text: str) -> Any:
        """Evaluate Lisp forms, and return the last one's value."""
        return next(iter(self._eval(text)), None)

    def call(self, name: str, /, *arguments: Any, **keys: Any) -> Any:
        """Call a command or a Lisp function, such as `call("add-dm", ["fact", "count", 3])`."""
        return next(iter(self._call(name, (*arguments, *keywords(keys)))), None)

    def chunk(self, name: str) -> dict[str, Any]:
        """The filled slots of a chunk."""
        if not self.call("chunk-p", name):
            raise Error(f"there is no chunk `{name}`")
        slots = self.call("chunk-filled-slots-list", name, True) or []
        return {slot: self.call("chunk-slot-value", name, slot) for slot in slots}

    def buffer(self, name: str) -> dict[str, Any] | None:
        """The filled slots of the chunk in a buffer, or `None` if it is empty."""
        chunk = self.call("buffer-read", name)
        return self.chunk(chunk) if chunk else None

    def memory(self) -> dict[str, dict[str, Any]]:
        """Every chunk of declarative memory, by name."""
        return {name: self.chunk(name) for name in self.eval("(no-output (dm))") or []}

    def productions(self) -> list[str]:
        """The name of every production."""
        return self.call("all-productions") or []

    def production_chances(self) -> dict[str | None, float]:
        """The chance that each production which matches now is selected. `None` stands for no production."""
        return dict(self.call("production-chances"))

    def retrieval_chances(self, **slots: Any) -> dict[str | None, float]:
        """The chance that a request for these slots, or else the latest, retrieves each chunk. `None` is a failure."""
        tests = [part for name, value in slots.items() for part in (keyword(name)[1:], value)]
        return dict(self.call("retrieval-chances-fct", tests))

    def parameter(self, name: str) -> Any:
        """The value of a parameter, such as `:rt`."""
        return self.call("get-parameter-value", self._parameter_name(keyword(name)))

    def set_parameters(self, **values: Any) -> None:
        """Set parameters as `sgp` does, such as `set_parameters(rt=-1, trace_detail="low")`.

        A value takes the place of one that `set=` gave.
        """
        names = [self._parameter_name(keyword(name)) for name in values]
        for name, value in zip(names, values.values(), strict=True):
            self._set_parameter(name, value)

    def _set_parameter(self, name: str, value: Any) -> None:
        if self.call("set-parameter-value", name, value) == ":invalid-value":
            raise Error(f"`{name}` cannot be set to {value!r}")
