"""Which value a session's parameter has, when `set=`, `set_parameters` and the model's own `sgp` disagree.

The later one wins. But most experiments begin with a reset, which would undo `set_parameters` before it had any
effect. Such values are fixed for as long as the call that resets lasts, and again in later calls that do.
"""

from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

from ._native import Core, Error
from .mind import Mind
from .values import Text, assignments, keyword, pairs, whole

_MONITOR = Text("keep the values of set_parameters")
_RESETS = ("reset", "reload")


class _Setting(NamedTuple):
    given: Any
    reported: Any
    """The parameter's value just after it was set. Once it has another, something later has set it."""
    time: int | None
    """When it was set, or `None` once a reset has shown that it is meant for a task."""


class Settings(Core, Mind):
    """The part of a session that sets its parameters."""

    # These are replaced and never changed, so a fork can share them.
    _fixed: frozenset[str] = frozenset()
    """The parameters that `set=` has fixed."""
    _settings: Mapping[str, _Setting] = {}
    """What `set_parameters` has set, apart from those."""
    _kept: frozenset[str] = frozenset()
    """Which of the settings are fixed until the present call ends."""

    def eval(self, text: str) -> Any:
        """Evaluate Lisp forms, and return the last one's value."""
        return self._releasing(super().eval, text)

    def call(self, name: str, /, *arguments: Any, **keys: Any) -> Any:
        """Call a command or a Lisp function, such as `call("add-dm", ["fact", "count", 3])`."""
        if name in _RESETS:
            self._forget_settings()
        return self._releasing(super().call, name, *arguments, **keys)

    def _releasing(self, work: Callable[..., Any], /, *arguments: Any, **keys: Any) -> Any:
        if self._kept or not self._settings:
            return work(*arguments, **keys)
        try:
            return work(*arguments, **keys)
        finally:
            self._release_kept()

    def _release_kept(self) -> None:
        kept, self._kept = self._kept, frozenset()
        for name in kept:
            self._release(name)
            # A function is a new object to Lisp each time that it is handed over.
            reported = self.parameter(name) if self.call("current-model") else None
            self._settings = {**self._settings, name: self._settings[name]._replace(reported=reported)}

    def _apply(self, seed: int | None, set: Mapping[str, Any] | None) -> None:
        given = dict(pairs("set", set))
        plain = {name: value for name, value in given.items() if not callable(value)}
        self._change(None if seed is None else whole("seed", seed, least=0), assignments(plain, model=True))
        for name, function in given.items():
            if name not in plain:
                self._fix(keyword(name), function)
        self._fixed |= frozenset(map(keyword, given))

    def _set_parameter(self, name: str, value: Any) -> None:
        models = len(self.call("mp-models") or [])
        if name in self._fixed | self._kept:
            if models > 1:
                raise Error(f"`{name}` is fixed for every model: to change it, use `fork(set=...)`")
            self._fix(name, value)
            if name in self._kept:
                self._settings = {**self._settings, name: self._settings[name]._replace(given=value)}
            return
        super()._set_parameter(name, value)
        # A seed that was set again at each reset would make every trial the same.
        if models == 1 and name != ":seed" and not self.call("act-r-running-p"):
            if not self._settings:
                self.call("add-act-r-command", _MONITOR, Settings._keep_settings)
                for command in _RESETS:
                    self.call("monitor-act-r-command", Text(command), _MONITOR, ":before")
            self._settings = {**self._settings, name: _Setting(value, self.parameter(name), self.call("mp-time-ms"))}

    def _keep_settings(self, *_: Any) -> None:
        """Called ahead of a task's reset."""
        if self._kept:
            return
        now = self.call("mp-time-ms")
        kept = {
            name: setting._replace(time=None)
            for name, setting in self._settings.items()
            if setting.time in (None, now) and name not in self._fixed and self._is_in_force(name, setting)
        }
        if not kept:
            self._forget_settings()
        for name, setting in kept.items():
            self._fix(name, setting.given)
        self._settings, self._kept = kept, frozenset(kept)

    def _is_in_force(self, name: str, setting: _Setting) -> bool:
        return len(self.call("mp-models") or []) == 1 and bool(
            self.call("equal", self.parameter(name), setting.reported)
        )

    def _forget_settings(self) -> None:
        self._release_kept()
        if self._settings:
            self._settings = {}
            self.call("remove-act-r-command", _MONITOR)
