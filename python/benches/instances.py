"""Instance-based learning here, in PyACTUp and in PyIBL: `python python/benches/instances.py`.

It needs `pip install pyactup pyibl`. Each plays the task of `instances.lisp`, and times are CPU time without imports.
"""

import random
import time
from collections.abc import Callable
from pathlib import Path

import pyactup
import pyibl

import mindfield

PEOPLE, ROUNDS = 400, 100
OPTIONS = ["safe", "risky"]


def payoff(choice: str) -> int:
    return 3 if choice == "safe" else 4 * (random.random() < 0.8)


def here() -> float:
    return float(mindfield.Session(Path(__file__).with_suffix(".lisp")).call("share-of-risks", PEOPLE, ROUNDS))


def in_pyactup() -> float:
    memory, risks = pyactup.Memory(noise=0.25, decay=0.5), 0
    for _ in range(PEOPLE):
        memory.reset()
        for option in OPTIONS:
            memory.learn({"option": option, "outcome": 30})
        for _ in range(ROUNDS):
            memory.advance()
            choice = max(OPTIONS, key=lambda option: memory.blend("outcome", {"option": option}))
            memory.learn({"option": choice, "outcome": payoff(choice)})
            risks += choice == "risky"
    return risks / PEOPLE / ROUNDS


def in_pyibl() -> float:
    agent, risks = pyibl.Agent(noise=0.25, decay=0.5), 0
    agent.populate(OPTIONS, 30)
    for _ in range(PEOPLE):
        agent.reset(preserve_prepopulated=True)
        for _ in range(ROUNDS):
            choice = agent.choose(OPTIONS)
            agent.respond(payoff(choice))
            risks += choice == "risky"
    return risks / PEOPLE / ROUNDS


def timed(play: Callable[[], float]) -> tuple[float, float]:
    start = time.process_time()
    return play(), time.process_time() - start


def main() -> None:
    """Print each one's share of risky choices, and its time against ours."""
    results = {"mindfield": timed(here), "PyACTUp": timed(in_pyactup), "PyIBL": timed(in_pyibl)}
    for name, (share, seconds) in results.items():
        print(f"{name:10} risky {share:.3f}  {seconds:6.3f} s  {seconds / results['mindfield'][1]:5.1f} times")


if __name__ == "__main__":
    main()
