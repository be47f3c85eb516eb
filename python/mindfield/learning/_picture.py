"""A world from above, as an array of pixels."""

import json
from collections.abc import Sequence
from itertools import pairwise
from typing import TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

Picture: TypeAlias = NDArray[np.uint8]

SIZE, MARGIN = 512, 8
FLOOR, WALL, COVER, DOOR, FALLEN = (246, 245, 240), (45, 48, 55), (150, 160, 140), (176, 122, 60), (185, 185, 185)
SIDES = [(0, 114, 178), (213, 94, 0), (0, 158, 115), (204, 121, 167), (230, 159, 0), (86, 180, 233)]


def draw(scene: str) -> Picture:
    """A square picture of the walls, cover, closed doors and bodies of a scene, with north up."""
    ground, closed, bodies = json.loads(scene)
    low, high = np.array(ground["bounds"])
    scale = (SIZE - 2 * MARGIN) / max(high - low)
    picture = np.full((SIZE, SIZE, 3), FLOOR, np.uint8)

    def dots(points: ArrayLike, radius: float, colour: Sequence[int]) -> None:
        """A disc of `radius` pixels at each point."""
        reach = np.arange(-int(radius), int(radius) + 1)
        disc = np.array([(x, y) for x in reach for y in reach if np.hypot(x, y) <= radius])
        centres = np.rint((np.reshape(points, (-1, 1, 2)) - (low + high) / 2) * scale + SIZE / 2).astype(int)
        x, y = np.clip(centres + disc, 0, SIZE - 1).reshape(-1, 2).T
        picture[SIZE - 1 - y, x] = colour

    def lines(ends: Sequence[ArrayLike], colour: Sequence[int]) -> None:
        spans = np.reshape(ends, (-1, 2, 2))
        points = [np.linspace(a, b, int(np.linalg.norm(b - a) * scale) + 2) for a, b in spans]
        dots(np.concatenate([np.empty((0, 2)), *points]), 1, colour)

    water = [outline for kind, outline in ground["terrain"] if kind == "water"]
    lines([side for outline in water for side in pairwise([*outline, outline[0]])], SIDES[-1])
    lines(ground["cover"], COVER)
    lines([ground["doors"][door][0] for door in closed], DOOR)
    lines(ground["walls"], WALL)
    for position, heading, radius, side, is_up in sorted(bodies, key=lambda body: body[-1]):
        colour, pixels = SIDES[side % len(SIDES)] if is_up else FALLEN, max(radius * scale, 2)
        dots(position, pixels, colour)
        if is_up:
            nose = position + np.array([np.cos(heading), np.sin(heading)]) * 2 * pixels / scale
            lines([[position, nose]], colour)
    return picture
