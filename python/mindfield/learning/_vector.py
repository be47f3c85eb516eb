"""Many copies of a scenario that step at once on all cores, as a Gymnasium vector environment."""

import secrets
from collections.abc import Sequence
from typing import Any

import gymnasium.vector
import numpy as np
from numpy.typing import NDArray

from .. import _native
from ..values import File, whole
from ._picture import Picture, draw
from ._task import Action, Observation, Task, metrics_of

Flags = NDArray[np.bool_]


class VectorEnv(Task, gymnasium.vector.VectorEnv[Observation, Action, Any]):
    """Copies of one agent or of one team. A copy that has ended starts its next trial in the following step."""

    def __init__(self, scenario: File, control: str | Sequence[str], copies: int, **options: Any) -> None:
        """With several agents, a copy's observations and actions have a row for each, and its reward is their mean."""
        super().__init__(scenario, control, **options)
        self.num_envs = whole("copies", copies, most=100_000)
        self.metadata["autoreset_mode"] = gymnasium.vector.AutoresetMode.NEXT_STEP
        team = [len(self._names)] if len(self._names) > 1 else []
        self.single_observation_space, self.single_action_space = self._spaces(*team)
        self.observation_space, self.action_space = self._spaces(self.num_envs, *team)
        self._episodes: _native.Episodes | None = None

    def _all(self) -> _native.Episodes:
        if self._episodes is None:
            raise _native.Error("there are no episodes yet: call `reset` first")
        return self._episodes

    def _copy(self, index: int) -> _native.Episode:
        episode = self._all().copy(whole("copy", index, least=0, most=self.num_envs - 1))
        assert episode is not None
        return episode

    def _observations(self) -> Observation:
        return np.ndarray(self.observation_space.shape or (), np.float32, self._all().observations())

    def reset(
        self, *, seed: int | Sequence[int] | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Observation, dict[str, Any]]:
        """Start every copy: with `seed`, `seed + 1` and so on, with a list of seeds, or else on its next trial."""
        if options:
            raise ValueError(f"the copies take no options, such as {next(iter(options))!r}")
        if seed is None and self._episodes:
            starts = [(own, trial + 1) for own, trial in self._episodes.origins()]
        elif isinstance(seed, Sequence | np.ndarray):
            starts = [(whole("seed", own, least=0), 0) for own in seed]
        else:
            first = secrets.randbits(63) if seed is None else whole("seed", seed, least=0, most=2**63)
            starts = [(first + index, 0) for index in range(self.num_envs)]
        if len(starts) != self.num_envs:
            raise ValueError(f"{self.num_envs} copies need as many seeds, not {len(starts)}")
        self._episodes = _native.Episodes(self._task, [(*start, b"") for start in starts])
        return self._observations(), {}

    def step(self, actions: Action) -> tuple[Observation, NDArray[np.float64], Flags, Flags, dict[str, Any]]:
        """Run every copy for one step. `info["metrics"]` has those of the copies that ended, with NaN for no value."""
        actions = np.asarray(actions).astype(np.int64, casting="same_kind", copy=False)
        if actions.shape != self.action_space.shape:
            raise ValueError(f"the actions must have the shape {self.action_space.shape}, not {actions.shape}")
        rewards, ended = self._all().step(actions.tobytes())
        terminated, truncated = np.zeros((2, self.num_envs), np.bool_)
        infos: dict[str, Any] = {}
        for index, is_late, outcome in ended:
            (truncated if is_late else terminated)[index] = True
            metrics = {name: np.nan if value is None else value for name, value in metrics_of(outcome).items()}
            self._add_info(infos, {"metrics": metrics}, index)
        return self._observations(), np.frombuffer(rewards, np.float64), terminated, truncated, infos

    def render(self) -> tuple[Picture, ...] | None:  # type: ignore[override]
        """Each copy's world from above, if `render_mode` is `rgb_array`."""
        return tuple(draw(self._copy(index).scene()) for index in range(self.num_envs)) if self.render_mode else None

    def replay(self, copy: int = 0) -> str:
        """One copy's episode so far, as a page of HTML."""
        return self._copy(copy).replay() or ""
