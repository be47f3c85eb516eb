"""Train a defender with CMA-ES from the `cma` package: `python python/examples/train.py policy.json`.

The policy is linear. It learns in `hallway`, and is written as a file that a scenario's `[policy]` section takes.
"""

import json
import sys
from pathlib import Path

import cma
import numpy as np

from mindfield import learning

GENERATIONS, POPULATION, EPISODES, TICKS = 30, 16, 12, 2
INPUTS = [
    *["own.weapon_busy", "wall.0"],
    *["figure1.near", "figure1.enemy", "figure1.unknown", "figure1.up"],
    *["sound1.loudness", "sound1.left", "opening1.near", "opening1.ahead", "opening1.left"],
]
HEADS = [
    [{"move": "stop"}, {"move": "to target"}, {"move": "step 180"}],
    [{}, {"face": "target"}, {"face": "turn 45"}, {"face": "turn -45"}],
    [{}, {"attack": "aimed"}, {"attack": "hasty"}],
    [{"stance": "standing"}, {"stance": "prone"}],
]


def main(path: str = "policy.json") -> None:
    """Print each generation's mean return, and write the last one's mean policy."""
    env = learning.parallel_env("hallway", control="defenders", ticks=TICKS, words=[], set={"end.time": 60})
    places = [env.observation_names.index(name) for name in INPUTS]
    actions = np.array([env.action(**choices) for head in HEADS for choices in head])
    ends = np.cumsum([len(head) for head in HEADS]).tolist()
    spans = list(zip([0, *ends], ends, strict=False))

    def episode(layer: np.ndarray, seed: int, trial: int) -> float:
        """The defenders' return: the attackers who fall, less their own losses."""
        observations, _ = env.reset(seed, {"trial": trial})
        weights, biases, total = layer[:, 1:], layer[:, 0], 0.0
        while env.agents:
            chosen = {}
            for name in env.agents:
                scores = weights @ observations[name][places] + biases
                chosen[name] = sum(actions[low + scores[low:high].argmax()] for low, high in spans)
            observations, rewards, *_ = env.step(chosen)
            total += next(iter(rewards.values()))
        return total

    shape = len(actions), 1 + len(INPUTS)
    options = {"popsize": POPULATION, "CMA_diagonal": True, "seed": 1, "verbose": -9}
    search = cma.CMAEvolutionStrategy(np.zeros(shape).ravel(), 1, options)
    for generation in range(GENERATIONS):
        layers, trials = search.ask(), range(1, EPISODES + 1)
        returns = [np.mean([episode(it.reshape(shape), 1000 + generation, n) for n in trials]) for it in layers]
        search.tell(layers, [-value for value in returns])
        print(f"generation {generation + 1}: {np.mean(returns):+.2f}", flush=True)

    layer = search.result.xfavorite.reshape(shape).round(3)
    layers = [{"weights": layer[:, 1:].tolist(), "biases": layer[:, 0].tolist()}]
    policy = {"version": 1, "ticks": TICKS, "inputs": INPUTS, "heads": HEADS, "layers": layers}
    Path(path).write_text(json.dumps(policy) + "\n", encoding="utf-8")


if __name__ == "__main__":
    main(*sys.argv[1:])
