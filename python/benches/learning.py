"""What a step and a reset of the learning environments cost: `python python/benches/learning.py`.

The learner takes random actions in `hallway`, and everyone else runs by rules. All times are CPU time.
"""

import time

import numpy as np

from mindfield import learning

STEPS, RESETS, COPIES = 50_000, 2_000, 256


def actions(env: learning.Env | learning.ParallelEnv, *shape: int) -> np.ndarray:
    """Random actions, drawn before the clock starts."""
    counts = [len(choices) for choices in env.action_names.values()]
    return np.random.default_rng(1).integers(counts, size=(*shape, len(counts)))


def main() -> None:
    """Print the rates. Those of steps include the resets that they lead to."""
    env = learning.env("hallway", control="attackers-1")
    env.reset(seed=1)
    start = time.process_time()
    for _ in range(RESETS):
        env.reset()
    print(f"reset: {(time.process_time() - start) / RESETS * 1e3:.3f} ms")

    drawn, start = actions(env, STEPS), time.process_time()
    for action in drawn:
        if any(env.step(action)[2:4]):
            env.reset()
    print(f"env, one attacker: {STEPS / (time.process_time() - start):,.0f} steps a second")

    team = learning.parallel_env("hallway", control="attackers")
    team.reset(seed=1)
    drawn, start = actions(team, STEPS, 2), time.process_time()
    for rows in drawn:
        team.step(dict(zip(team.agents, rows, strict=False)))
        if not team.agents:
            team.reset()
    print(f"parallel_env, both attackers: {STEPS / (time.process_time() - start):,.0f} steps a second")

    copies = learning.vector_env("hallway", "attackers-1", COPIES)
    copies.reset(seed=1)
    drawn, start, began = actions(env, STEPS // COPIES, COPIES), time.process_time(), time.perf_counter()
    for rows in drawn:
        copies.step(rows)
    rates = [STEPS // COPIES * COPIES / spent for spent in (time.process_time() - start, time.perf_counter() - began)]
    print(f"vector_env, {COPIES} copies: {rates[0]:,.0f} steps a second, and {rates[1]:,.0f} by the clock on all cores")


if __name__ == "__main__":
    main()
