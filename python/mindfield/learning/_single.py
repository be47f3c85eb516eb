"""One agent, as a Gymnasium environment."""

import dataclasses
from typing import Any

import gymnasium
import numpy as np

from .. import _native
from ..values import File
from ._picture import Picture
from ._task import Action, Observation, Task, metrics_of

NAME = "mindfield/Scenario-v0"
gymnasium.register(NAME, entry_point="mindfield.learning:Env")


class Env(Task, gymnasium.Env[Observation, Action]):
    """One agent of a scenario. The `info` of an episode's last step has the scenario's `metrics` at that time."""

    def __init__(self, scenario: File, control: str, **options: Any) -> None:
        """`control` names one agent, or a group or side of one. The options are those of `parallel_env`."""
        super().__init__(scenario, control, **options)
        if len(self._names) > 1:
            raise _native.Error(
                f"`{control}` names {len(self._names)} agents: choose one of {', '.join(self._names[:20])}, "
                "or control them all with `parallel_env`"
            )
        self.observation_space, self.action_space = self._spaces()
        arguments = {"scenario": scenario, "control": control, **options}
        self.spec = dataclasses.replace(gymnasium.spec(NAME), kwargs=arguments)

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Observation, dict[str, Any]]:
        """Start the first trial of a seed, or without one the next trial. `options` may name a `trial`, from 1."""
        episode = self._begin(seed, options)
        super().reset(seed=None if seed is None else int(seed))
        return np.frombuffer(episode.results()[0], np.float32), {}

    def step(self, action: Action) -> tuple[Observation, float, bool, bool, dict[str, Any]]:
        """Give the agent's orders, and run everyone for one step."""
        episode = self._episode or self._running()
        observation, ((reward, terminated, truncated),) = episode.step([np.asarray(action).tolist()])
        info = {"metrics": metrics_of(episode.outcome())} if terminated or truncated else {}
        return np.frombuffer(observation, np.float32), reward, terminated, truncated, info

    def render(self) -> Picture | None:  # type: ignore[override]
        """The whole world from above, if `render_mode` is `rgb_array`."""
        return self._picture()
