"""What the three kinds of environment share: their options, their spaces, and the order of their trials."""

import json
import os
import secrets
from collections.abc import Mapping, Sequence
from typing import Any, TypeAlias

import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray

from .. import _native
from ..values import File, assignments, warn, whole
from ._picture import Picture, draw

Observation: TypeAlias = NDArray[np.float32]
Action: TypeAlias = NDArray[np.int64]
Metrics: TypeAlias = dict[str, float | None]


def metrics_of(outcome: tuple[list[tuple[str, float | None]], list[str]]) -> Metrics:
    """An episode's metrics, once what its minds warned of has been passed on."""
    metrics, warnings = outcome
    for warning in warnings:
        warn(warning)
    return dict(metrics)


class Task:
    """A scenario in which a learner controls some agents, and the rest run by their rules."""

    metadata: dict[str, Any] = {"name": "mindfield_v0", "render_modes": ["rgb_array"], "render_fps": 10}  # noqa: RUF012

    def __init__(
        self,
        scenario: File,
        control: str | Sequence[str],
        *,
        condition: str | None = None,
        set: Mapping[str, Any] | None = None,
        reward: str | Mapping[str, float] | None = None,
        ticks: int = 1,
        words: Sequence[str] = ("go", "ready", "clear"),
        render_mode: str | None = None,
    ) -> None:
        """`control` names an agent, a group or a side, or lists some. `set` changes keys of the scenario.

        The reward of a step is the change in the metric that `reward` names, or in a weighted sum of several. By
        default an enemy who falls gives 1, and one of the agent's own side -1. A step lasts for `ticks` ticks.
        `words` are the messages that the learner can send and tell apart.
        """
        if render_mode not in (None, "rgb_array"):
            raise ValueError(f"`render_mode` must be 'rgb_array' or None, not {render_mode!r}")
        weights = {reward: 1.0} if isinstance(reward, str) else reward
        spec = {
            "scenario": os.fspath(scenario),
            "condition": condition,
            "set": assignments(set, model=False),
            "control": [control] if isinstance(control, str) else list(control),
            "reward": None if weights is None else [(name, float(weight)) for name, weight in weights.items()],
            "ticks": whole("ticks", ticks, most=100_000),
            "words": [words] if isinstance(words, str) else list(words),
        }
        self._task = _native.Task(json.dumps(spec))
        for warning in self._task.warnings():
            warn(warning)
        self.render_mode = render_mode
        self.metadata = {**self.metadata, "render_fps": max(round(1 / self._task.step_seconds()), 1)}
        self.observation_names = self._task.observed()
        """The name of each number in an observation."""
        self.action_names = dict(self._task.choices())
        """The name of each part of an action, with the names of its choices."""
        self._names = self._task.agents()
        self._episode: _native.Episode | None = None
        self._next: tuple[int, int] | None = None

    def action(self, **choices: str) -> Action:
        """An action from the names of its choices, such as `action(face="target", attack="aimed")`."""
        row = dict.fromkeys(self.action_names, 0)
        for part, choice in choices.items():
            if choice not in self.action_names.get(part, ()):
                known = self.action_names.get(part, self.action_names)
                raise ValueError(f"an action has no `{part}={choice!r}`: choose from {', '.join(known)}")
            row[part] = self.action_names[part].index(choice)
        return np.array(list(row.values()), np.int64)

    def _spaces(self, *rows: int) -> tuple[spaces.Box, spaces.MultiDiscrete]:
        """Fresh spaces of observations and of actions, for one agent or else for so many."""
        counts = np.tile([len(choices) for choices in self.action_names.values()], (*rows, 1))
        return spaces.Box(-1, 1, (*rows, len(self.observation_names)), np.float32), spaces.MultiDiscrete(counts)

    def _begin(self, seed: int | None, options: Mapping[str, Any] | None) -> _native.Episode:
        """Start the first trial of a seed, or without one the next trial. `options` may name a `trial`."""
        if seed is not None:
            self._next = whole("seed", seed, least=0), 0
        seed, trial = self._next or (secrets.randbits(63), 0)
        if options and "trial" in options:
            trial = whole("trial", options["trial"], most=2**32) - 1
        self._next = seed, trial + 1
        self._episode = _native.Episode(self._task, seed, trial, b"")
        return self._episode

    def _running(self) -> _native.Episode:
        if self._episode is None:
            raise _native.Error("there is no episode yet: call `reset` first")
        return self._episode

    def _picture(self) -> Picture | None:
        return draw(self._running().scene()) if self.render_mode else None

    def replay(self) -> str:
        """The episode so far, as a page of HTML that also shows what the other minds were doing."""
        return self._running().replay() or ""
