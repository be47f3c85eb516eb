"""The bundled attacker in ViZDoom's single-player levels: `python python/examples/doom.py my_way_home run.jsonl`.

An adapter for any engine has the same three parts: `survey` answers an explorer's probes, `report` says what a body
perceives, and `buttons` carries out a reply. Points are complex numbers here, in Doom's units.
"""

import cmath
import functools
import math
import os
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import vizdoom
from vizdoom import Button, DoomGame, GameVariable

from mindfield import engine

METRE = 48  # in Doom's units, which makes its narrow passages as wide as doors
TICS = 3  # of 1/35 s, in one tick of the mind
FRICTION, THRUST, MAX_PUSH = 0.90625, 1 / 32, 50  # how a player's speed follows from the buttons
MAX_TURN = 10  # degrees a tic
DEPTH_STEP, DEPTH_ZERO = 7.14, 9.2  # the distance ahead that a value in the depth buffer stands for
RULES = ["bundled:rules/attacker.lisp", "bundled:rules/lookout.lisp", Path(__file__).with_name("collector.lisp")]


def open_game(level: str, **settings: Any) -> DoomGame:
    """One of ViZDoom's own levels, with no window and no time limit."""
    game = DoomGame()
    game.load_config(os.path.join(vizdoom.scenarios_path, f"{level}.cfg"))
    moves = [Button.MOVE_FORWARD_BACKWARD_DELTA, Button.MOVE_LEFT_RIGHT_DELTA, Button.TURN_LEFT_RIGHT_DELTA]
    game.set_available_buttons([*moves, Button.ATTACK])
    game.set_screen_resolution(vizdoom.ScreenResolution.RES_160X120)
    game.set_depth_buffer_enabled(True)
    game.set_labels_buffer_enabled(True)
    game.set_window_visible(False)
    game.set_episode_timeout(0)
    game.set_doom_config_path(os.devnull)
    game.add_game_args("+sv_cheats 1")  # for the explorer
    game.set_config({"seed": 1, "living_reward": 0, **settings})
    game.init()
    return game


def pose(game: DoomGame) -> tuple[complex, float]:
    """The player's place, and its heading in radians."""
    x, y, angle = map(game.get_game_variable, [GameVariable.POSITION_X, GameVariable.POSITION_Y, GameVariable.ANGLE])
    return complex(x, y), math.radians(angle)


def metres(x: float, y: float) -> list[float]:
    return [round(x / METRE, 3), round(y / METRE, 3)]


def survey(game: DoomGame) -> dict[str, Any]:
    """Map the level from the depth buffer. The explorer is put at each place that it has found it could walk to."""

    @functools.cache
    def ranges(station: engine.Point) -> tuple[Any, Any]:
        """Bearings all round a place, and the metres to the wall along each."""
        game.new_episode()
        for command in ["god", "noclip", "kill monsters", f"warp {station[0] * METRE:.0f} {station[1] * METRE:.0f}"]:
            game.send_game_command(command)
        bearings, distances = [], []
        for _ in range(4):
            game.make_action([0, 0, 45, 0], 2)
            depths = game.get_state().depth_buffer
            eye_level = depths[len(depths) // 2 - 1]
            aside = np.arctan(1 - 2 * (np.arange(len(eye_level)) + 0.5) / len(eye_level))
            bearings.append(pose(game)[1] + aside)
            distances.append((DEPTH_ZERO + DEPTH_STEP * eye_level) / np.cos(aside) / METRE)
        bearing, distance = np.concatenate(bearings) % math.tau, np.concatenate(distances)
        return np.sort(bearing), distance[np.argsort(bearing)]

    def reachable(station: engine.Point, goal: engine.Point) -> bool:
        bearings, distances = ranges(station)
        length, bearing = cmath.polar(complex(*goal) - complex(*station))
        return bool(length < distances[bearings.searchsorted(bearing % math.tau) % len(bearings)])

    start, _ = pose(game)
    return engine.survey(metres(start.real, start.imag), reachable)


def report(game: DoomGame) -> dict[str, Any]:
    """What the player perceives: itself, and the monsters and things that are on its screen."""
    (place, heading), groups = pose(game), {"Monster": "enemy", "Armor": "neutral"}
    sightings = [
        {"id": it.object_id, "group": group, "position": metres(it.object_position_x, it.object_position_y)}
        for it in game.get_state().labels
        if (group := groups.get(it.object_category))
    ]
    return {
        "position": metres(place.real, place.imag),
        "heading": round(heading, 4),
        "injury": max(1 - game.get_game_variable(GameVariable.HEALTH) / 100, 0),
        "ammunition": max(int(game.get_game_variable(GameVariable.SELECTED_WEAPON_AMMO)), 0),
        "sightings": sightings,
    }


def buttons(game: DoomGame, reply: dict[str, Any]) -> list[float]:
    """The buttons that bring the player to the reply's velocity and heading by the end of the tick."""
    _, heading = pose(game)
    turn = np.clip(math.degrees(math.remainder(reply["heading"] - heading, math.tau)) / TICS, -MAX_TURN, MAX_TURN)
    wanted = complex(*reply["walk"]["velocity"]) * METRE / 35 if reply["walk"] else 0
    velocity = complex(*map(game.get_game_variable, [GameVariable.VELOCITY_X, GameVariable.VELOCITY_Y]))
    push = (wanted * FRICTION - velocity * FRICTION**TICS) / sum(FRICTION ** (tic + 1) for tic in range(TICS)) / THRUST
    push /= max(abs(push) / MAX_PUSH, 1) * cmath.rect(1, heading + math.radians(turn) * (TICS + 1) / 2)
    return [round(push.real), -round(push.imag), -float(turn), bool(reply["fire"])]


def attacker(ground: dict[str, Any], seed: int = 1, rules: Sequence[Any] = RULES, **more: Any) -> engine.Minds:
    """A mind in a body that is like the player's."""
    body = {"radius": 16 / METRE, "field_of_view": 90, "grenades": 0}
    return engine.Minds(rules=rules, map=ground, seed=seed, tick=round(TICS / 35, 3), body=body, **more)


def play(game: DoomGame, mind: engine.Minds, seconds: float) -> Iterator[tuple[dict[str, Any], dict[str, Any]]]:
    """Run a new episode to its end, or for so long. Yields each tick's report and reply."""
    game.new_episode()
    while not game.is_episode_finished() and game.get_episode_time() < seconds * 35:
        percepts = report(game)
        reply = mind.step(percepts)
        game.make_action(buttons(game, reply), TICS)
        yield percepts, reply


def main(level: str = "my_way_home", log: str | None = None) -> None:
    """Survey a level, play one episode, and write its log."""
    game = open_game(level)
    mind = attacker(survey(game))
    ticks = sum(1 for _ in play(game, mind, seconds=600))
    kills = game.get_game_variable(GameVariable.KILLCOUNT)
    print(f"{ticks * mind.tick:.0f} s, {kills:.0f} kills, and a reward of {game.get_total_reward():.2f}")
    game.close()
    if log:
        mind.save(log)


if __name__ == "__main__":
    main(*sys.argv[1:])
