"""The attacker's figures in ViZDoom: `python python/examples/doom_figures.py [EPISODES]`.

Only this judge reads the engine's own lines and objects. A mind gets what `doom.py` gives it.
"""

import cmath
import math
import random
import statistics
import sys
from collections.abc import Sequence
from typing import Any

import doom
import numpy as np
from vizdoom import DoomGame, GameVariable

SECONDS = 600
"""When an episode is given up."""


class Wanderer:
    """The simplest rival, in a mind's place: it walks straight on, turns at random at a wall, and goes to any thing."""

    def __init__(self, seed: int) -> None:
        self.random, self.heading, self.places = random.Random(seed), 0.0, []

    def step(self, report: dict[str, Any]) -> dict[str, Any]:
        self.places.append(here := complex(*report["position"]))
        if len(self.places) > 4 and abs(here - self.places[-5]) < 0.25:
            self.heading, self.places = self.random.uniform(0, math.tau), []
        for seen in report["sightings"]:
            self.heading = cmath.phase(complex(*seen["position"]) - here)
        velocity = cmath.rect(1.5, self.heading)
        return {"heading": self.heading, "walk": {"velocity": [velocity.real, velocity.imag]}, "fire": None}


def true_walls(level: str) -> list[list[float]]:
    """The engine's own blocking lines, in metres."""
    game = doom.open_game(level, sectors_info_enabled=True)
    lines = {(it.x1, it.y1, it.x2, it.y2) for each in game.get_state().sectors for it in each.lines if it.is_blocking}
    game.close()
    return [[value / doom.METRE for value in line] for line in sorted(lines)]


def matched(these: Sequence[Sequence[float]], those: Sequence[Sequence[float]]) -> float:
    """The share of `these` by length that lie within 0.15 m and 10 degrees of one of `those`."""
    starts, ends = np.array(those, float).view(complex).T
    ways, shares, lengths = ends - starts, [], []
    for a, b in np.array(these, float).view(complex):
        points = a + (b - a) * (np.arange(50)[:, None] + 0.5) / 50
        nearest = starts + ways * np.clip(((points - starts) / ways).real, 0, 1)
        is_aligned = abs(np.sin(np.angle(ways / (b - a)))) < math.sin(math.radians(10))
        shares.append(((abs(points - nearest) < 0.15) & is_aligned).any(axis=1).mean())
        lengths.append(abs(b - a))
    return float(np.average(shares, weights=lengths))


def search(game: DoomGame, mind: Any, seed: int, until_seen: bool = False) -> tuple[float, float]:
    """The seconds until the armour is on the screen, and until it is picked up. Infinity stands for never."""
    game.set_seed(seed)
    seen = time = math.inf
    for tick, (report, _) in enumerate(doom.play(game, mind, SECONDS)):
        time = tick * doom.TICS / 35
        if report["sightings"]:
            seen = min(seen, time)
            if until_seen:
                break
    taken = time if game.is_episode_finished() and game.get_total_reward() > 0 else math.inf
    return min(seen, taken), taken


def fight(game: DoomGame, ground: dict[str, Any], seed: int, seconds: float = 60) -> dict[str, float]:
    """What comes of one episode among monsters. `on_target` counts the shots at a monster that was on the screen."""
    game.set_seed(seed)
    mind = doom.attacker(ground, seed, metrics={"identified": {"firings": "identify"}}, record=False)
    shots = [
        any(it["id"] == reply["fire"]["target"] and it["group"] == "enemy" for it in report["sightings"])
        for report, reply in doom.play(game, mind, seconds)
        if reply["fire"]
    ]
    hits, kills = map(game.get_game_variable, [GameVariable.HITCOUNT, GameVariable.KILLCOUNT])
    looks = mind.metrics["identified"] or 0
    return {"identified": looks, "shots": len(shots), "on_target": sum(shots), "hits": hits, "kills": kills}


def summary(times: Sequence[float]) -> str:
    found = sum(map(math.isfinite, times))
    early = sum(time <= 60 for time in times)
    return f"{found} of {len(times)} ({early} within 60 s), median {statistics.median(times):.0f} s"


def main(episodes: int) -> None:
    """Print the figures of docs/world/engines.md."""
    seeds, walls = range(1, episodes + 1), true_walls("my_way_home")
    game, grounds = doom.open_game("my_way_home"), []
    for seed in seeds[::5]:
        game.set_seed(seed)
        game.new_episode()
        grounds.append(doom.survey(game))
    recalls = [matched(walls, ground["walls"]) for ground in grounds]
    precisions = [matched(ground["walls"], walls) for ground in grounds]
    for name, shares in [("recall", recalls), ("precision", precisions)]:
        print(f"wall {name} in {len(grounds)} surveys: mean {statistics.mean(shares):.3f}, least {min(shares):.3f}")

    def attacker(seed: int, rules: Sequence[Any] = doom.RULES) -> Any:
        return doom.attacker(grounds[(seed - 1) // 5], seed, rules, record=False)

    alone = [search(game, attacker(seed, doom.RULES[:2]), seed, until_seen=True)[0] for seed in seeds]
    print(f"attacker sees the armour: {summary(alone)}", flush=True)
    for name, make in [("with collector.lisp", attacker), ("wanderer", Wanderer)]:
        seen, taken = zip(*(search(game, make(seed), seed) for seed in seeds), strict=True)
        print(f"{name} sees it: {summary(seen)}; picks it up: {summary(taken)}", flush=True)
    game.close()

    game = doom.open_game("defend_the_line")
    ground = doom.survey(game)
    fights = [fight(game, ground, seed) for seed in seeds[:20]]
    means = ", ".join(f"{name} {statistics.mean(it[name] for it in fights):.1f}" for name in fights[0])
    print(f"defend_the_line, means of {len(fights)} episodes: {means}")
    game.close()


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 50)
