"""A short version of `examples/doom_figures.py`."""

import math
from pathlib import Path

import pytest


@pytest.fixture
def figures(monkeypatch, tmp_path):
    monkeypatch.syspath_prepend(Path(__file__).parents[1] / "examples")
    # ViZDoom makes a folder where it starts.
    monkeypatch.chdir(tmp_path)
    return __import__("doom_figures")


def test_the_attacker_finds_the_armour_on_a_map_that_was_surveyed(figures):
    game = figures.doom.open_game("my_way_home")
    ground, walls = figures.doom.survey(game), figures.true_walls("my_way_home")
    assert min(figures.matched(walls, ground["walls"]), figures.matched(ground["walls"], walls)) >= 0.95
    for seed in [1, 2, 3]:
        _, taken = figures.search(game, figures.doom.attacker(ground, seed), seed)
        assert math.isfinite(taken)
    game.close()


def test_the_attacker_identifies_monsters_and_fires_on_them(figures):
    game = figures.doom.open_game("defend_the_line")
    fight = figures.fight(game, figures.doom.survey(game), seed=1, seconds=10)
    game.close()
    assert min(fight["identified"], fight["on_target"], fight["hits"]) > 0
