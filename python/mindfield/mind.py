"""What can be asked of any mind, whether it is a session's or an agent's."""

from collections.abc import Iterable
from typing import Any

from ._native import Error
from .values import keywords


class Mind:
    """Evaluating, calling and inspecting.

    Names come back in lower case, strings as `Text`, `nil` as `None`, `t` as `True`, and lists as lists.
    """

    def _eval(self, text: str) -> list[Any]:
        raise NotImplementedError

    def _call(self, name: str, arguments: Iterable[Any]) -> list[Any]:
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

    def parameter(self, name: str) -> Any:
        """The value of a parameter, such as `:rt`. As in ACT-R, an unknown one gives `":bad-parameter-name"`."""
        return self.call("get-parameter-value", *keywords({name: None})[:1])

    def set_parameters(self, **values: Any) -> None:
        """Set parameters as `sgp` does, such as `set_parameters(rt=-1, trace_detail="low")`."""
        pairs = keywords(values)
        for name, value in zip(pairs[::2], pairs[1::2], strict=True):
            if self.call("set-parameter-value", name, value) in (":invalid-value", ":bad-parameter-name"):
                raise Error(f"`{name}` cannot be set to {value!r}")
