"""One trial of a scenario, to step through and to steer."""

import json
import os
import sys
from collections.abc import Iterable, Mapping
from typing import Any

from . import _native
from .mind import Mind
from .results import Table, framed
from .values import File, Text, assignments, entry, hyphenated, warn, whole, whole_steps


class Simulation:
    """Minds in a world. Left alone, it is the trial that `mindfield sim` runs. A notebook shows its replay."""

    def __init__(
        self,
        scenario: File,
        *,
        condition: str | None = None,
        seed: int = 1,
        trial: int = 1,
        set: Mapping[str, Any] | None = None,
        record: bool = True,
    ) -> None:
        """Set up a trial of a scenario file or a bundled scenario. Without `record` there is no replay."""
        changes, seed, trial = assignments(set, model=False), whole("seed", seed, least=0), whole("trial", trial)
        self._inner = _native.Simulation(os.fspath(scenario), changes, condition, seed, trial, record)
        self._carried = 0.0
        given = f"{os.fspath(scenario)!r}, {condition=}, {seed=}, {trial=}" + (f", {set=}" if set else "")
        self._made_by = f"mindfield.Simulation({given})"
        for warning in self._inner.warnings:
            warn(warning)

    def __repr__(self) -> str:
        return f"<Simulation of {self._inner.title}, at {self.time:g} s>"

    def _repr_html_(self) -> str | None:
        page = self._inner.replay(self._made_by)
        return page and framed(page)

    def step(self, ticks: int = 1) -> None:
        """Run that many ticks, unless the trial ends first."""
        try:
            self._inner.run(whole("ticks", ticks, least=0))
        finally:
            sys.stdout.write(self._inner.take_text())

    def run(self, seconds: float | None = None) -> dict[str, float | None]:
        """Run for a time, or else to the end of the trial. Return the metrics.

        The world moves in whole ticks. What is left over counts towards the next call, so small steps add up.
        """
        ticks = sys.maxsize
        if seconds is not None:
            ticks, self._carried = whole_steps(seconds, self._carried, self._inner.clock()[1])
        self.step(ticks)
        return self.metrics

    def fork(self) -> "Simulation":
        """A cheap, independent copy that runs on to the same future."""
        fork = type(self).__new__(type(self))
        vars(fork).update(vars(self), _inner=self._inner.fork())
        return fork

    __copy__ = fork

    def __deepcopy__(self, memo: object) -> "Simulation":
        return self.fork()

    def trace(self, who: str) -> None:
        """Print the ACT-R trace of an agent, a group or a side from now on."""
        self._inner.trace(who)

    @property
    def time(self) -> float:
        """Seconds into the engagement."""
        return self._inner.clock()[0]

    @property
    def over(self) -> bool:
        """Whether the trial has ended."""
        return self._inner.clock()[2]

    @property
    def metrics(self) -> dict[str, float | None]:
        """The scenario's metrics, so far."""
        return dict(self._inner.metrics())

    @property
    def warnings(self) -> list[str]:
        """What the minds have warned of while running."""
        return list(json.loads(self._inner.outcome())["warnings"])

    @property
    def states(self) -> Table:
        """One row for each agent: its side, where it is, and whether it is up."""
        columns = ["name", "side", "x", "y", "up", "firings"]
        return Table(columns, [[state[name] for name in columns] for state in json.loads(self._inner.states())])

    @property
    def tracks(self) -> Table:
        """Everyone's movement so far, as `--tracks` writes it."""
        rows = [
            [track["name"], track["class"], *(round(value, 3) for value in sample)]
            for track in json.loads(self._inner.outcome())["tracks"]
            for sample in track["samples"]
        ]
        return Table(["track", "class", "t", "x", "y"], rows)

    def replay(self) -> str:
        """The replay so far, as a page of HTML."""
        page = self._inner.replay(self._made_by)
        if page is None:
            raise _native.Error("this simulation is not being recorded: start it with `record=True`")
        return page

    def agents(self, who: str = "everyone") -> list["Agent"]:
        """The agents of a group or a side, or all of them."""
        return [Agent(self._inner, index, name) for index, name in self._inner.select(who)]

    def agent(self, name: str) -> "Agent":
        """The agent of that name, or the only one of that group or side."""
        agents = self.agents(name)
        if len(agents) != 1:
            raise _native.Error(f"`{name}` names {len(agents)} agents, not one: {', '.join(a.name for a in agents)}")
        return agents[0]


class Agent(Mind):
    """A mind in a body. Slots are given as keywords, with `_` for `-`."""

    def __init__(self, inner: _native.Simulation, index: int, name: str) -> None:
        self._inner, self._index, self.name = inner, index, name

    def __repr__(self) -> str:
        return f"<Agent {self.name}>"

    def _passing_on_output(self, values: list[Any]) -> list[Any]:
        text, warnings = self._inner.take_output(self._index)
        sys.stdout.write(text)
        for warning in warnings:
            warn(warning)
        return values

    def _eval(self, text: str) -> list[Any]:
        return self._passing_on_output(self._inner.eval(self._index, text))

    def _call(self, name: str, arguments: Iterable[Any]) -> list[Any]:
        return self._passing_on_output(self._inner.call(self._index, name, arguments))

    def _parameter_name(self, name: str) -> str:
        return self._inner.parameter_name(self._index, name)

    def _set_parameter(self, name: str, value: Any) -> None:
        # The scenario may have fixed the parameter.
        self._inner.release(self._index, name)
        super()._set_parameter(name, value)

    def _read(self, value: Any) -> Any:
        """A value, with text that stands for a number or a string made one."""
        read = self.call("identity", value) if isinstance(value, str) else value
        return read if type(read) in (int, float, Text) else value

    def _table(self, slots: Mapping[str, Any]) -> tuple[str, list[tuple[str, Text]]]:
        """Slots as a TOML table, and those of them that hold strings."""
        read = {hyphenated(slot): self._read(value) for slot, value in slots.items()}
        strings = [(slot, value) for slot, value in read.items() if isinstance(value, Text)]
        return "\n".join(entry(slot, value) for slot, value in read.items()), strings

    @property
    def position(self) -> tuple[float, float]:
        """Where it truly is, in metres."""
        x, y = self._inner.body(self._index)[0]
        return x, y

    @property
    def up(self) -> bool:
        """Whether it has not fallen."""
        return self._inner.body(self._index)[1]

    def give_goal(self, **slots: Any) -> None:
        """Change slots of its goal, or with `isa` replace the goal."""
        self._inner.give_goal(self._index, *self._table(slots))

    def remember(self, **slots: Any) -> None:
        """Add a chunk to its memory."""
        self._inner.remember(self._index, *self._table(slots))

    def tell(self, **slots: Any) -> None:
        """Put a message in its `inbox`."""
        self._inner.tell(self._index, *self._table(slots))

    def request(self, buffer: str, /, **slots: Any) -> None:
        """Make a request as one of its productions would, such as `request("body", isa="move", x=3, y=4)`."""
        ordered = sorted(slots.items(), key=lambda pair: pair[0] != "isa")
        spec = self.call("define-chunk-spec", *(part for slot, value in ordered for part in (hyphenated(slot), value)))
        if not (spec and self.call("schedule-module-request", buffer, spec, 0)):
            raise _native.Error(f"`{buffer}` does not take this request")
