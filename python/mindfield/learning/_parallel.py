"""Any agents of a scenario, as a PettingZoo parallel environment, and a policy's trials in one."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np
import pettingzoo
from gymnasium import spaces

from ..results import Table
from ..values import File, whole
from ._picture import Picture
from ._task import Action, Observation, Task, metrics_of

Infos = dict[str, dict[str, Any]]


class ParallelEnv(Task, pettingzoo.ParallelEnv):  # type: ignore[misc]
    """Agents of a scenario. The `info` of an agent's last step has the scenario's `metrics` at that time."""

    def __init__(self, scenario: File, control: str | Sequence[str], **options: Any) -> None:
        """The options are `condition`, `set`, `reward`, `ticks`, `words` and `render_mode`."""
        super().__init__(scenario, control, **options)
        self.possible_agents = list(self._names)
        self.agents: list[str] = []
        both = {name: self._spaces() for name in self._names}
        self.observation_spaces = {name: observations for name, (observations, _) in both.items()}
        self.action_spaces = {name: actions for name, (_, actions) in both.items()}
        self._rows = {name: row for row, name in enumerate(self._names)}
        self._shape = len(self._names), len(self.observation_names)
        self._idle = [[0] * len(self.action_names)] * len(self._names)

    def observation_space(self, agent: str) -> spaces.Box:
        """The same for every agent and scenario, given the same `words`."""
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> spaces.MultiDiscrete:
        """The same for every agent and scenario, given the same `words`."""
        return self.action_spaces[agent]

    def reset(
        self, seed: int | None = None, options: Mapping[str, Any] | None = None
    ) -> tuple[dict[str, Observation], Infos]:
        """Start the first trial of a seed, or without one the next trial. `options` may name a `trial`, from 1."""
        numbers, results = self._begin(seed, options).results()
        rows = np.ndarray(self._shape, np.float32, numbers)
        self.agents = [name for name, (_, *ends) in zip(self._names, results, strict=True) if not any(ends)]
        return {name: rows[self._rows[name]] for name in self.agents}, {name: {} for name in self.agents}

    def step(
        self, actions: Mapping[str, Action]
    ) -> tuple[dict[str, Observation], dict[str, float], dict[str, bool], dict[str, bool], Infos]:
        """Give orders, and run everyone for one step. An agent without an action carries on."""
        episode, choices = self._episode or self._running(), self._idle.copy()
        for name, action in actions.items():
            if name not in self._rows:
                raise ValueError(f"`{name}` is not controlled: choose from {', '.join(self._names[:20])}")
            choices[self._rows[name]] = np.asarray(action).tolist()
        numbers, results = episode.step(choices)
        rows = np.ndarray(self._shape, np.float32, numbers)
        observations, rewards, terminations, truncations = {}, {}, {}, {}
        infos: Infos = {}
        for name in self.agents:
            row = self._rows[name]
            observations[name], infos[name] = rows[row], {}
            rewards[name], terminations[name], truncations[name] = results[row]
            if terminations[name] or truncations[name]:
                infos[name]["metrics"] = metrics_of(episode.outcome())
                self.agents = [other for other in self.agents if other != name]
        return observations, rewards, terminations, truncations, infos

    def render(self) -> Picture | None:
        """The whole world from above, if `render_mode` is `rgb_array`."""
        return self._picture()


def evaluate(
    policy: Callable[[Observation], Action],
    scenario: File,
    control: str | Sequence[str],
    *,
    trials: int = 100,
    seed: int = 1,
    **options: Any,
) -> Table:
    """The metrics of whole trials in which `policy` gives each controlled agent's actions, with a row for each.

    They are the trials that `compare` runs under this seed, so they pair with those of any rule file.
    """
    env, rows = ParallelEnv(scenario, control, **options), []
    for trial in range(1, whole("trials", trials) + 1):
        observations, _ = env.reset(seed, {"trial": trial})
        while env.agents:
            observations, *_ = env.step({name: policy(observations[name]) for name in env.agents})
        rows.append({"trial": trial, **metrics_of(env._running().played_out())})
    return Table(list(rows[0]), [list(row.values()) for row in rows])
