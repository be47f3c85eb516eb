// The map: what lies under the agents, what stands among them, and what blocks their view.
import { clamp } from "./dom.js";
import { FULL_TURN, circleOf, pathOf } from "./pen.js";
/** @import { Pen } from "./pen.js" */
/** @import { Camera } from "./camera.js" */

/** With more places than this in view, their names would hide the map. */
const MAX_PLACES_NAMED = 16;

/**
 * The largest round number that is at most `limit`.
 * @param {number} limit
 */
export function roundStep(limit) {
  const power = 10 ** Math.floor(Math.log10(limit));
  return power * ([5, 2].find((lead) => lead * power <= limit) ?? 1);
}

/**
 * The outline of what can be seen from a pose. Each wall shortens only the rays that its ends enclose.
 * @param {Pose} pose
 * @param {number} width the cone's angle
 * @param {number} range
 * @param {Segment[]} walls
 * @param {number} rays
 * @returns {Point[]}
 */
export function viewFrom([x, y, heading], width, range, walls, rays) {
  const [first, step] = [heading - width / 2, width / rays];
  const depths = new Array(rays + 1).fill(range);
  for (const [a, b] of walls) {
    const [ax, ay, bx, by] = [a[0] - x, a[1] - y, b[0] - x, b[1] - y];
    if (Math.min(ax, bx) > range || Math.max(ax, bx) < -range || Math.min(ay, by) > range || Math.max(ay, by) < -range)
      continue;
    const cross = ax * by - ay * bx;
    const start = (cross > 0 ? Math.atan2(ay, ax) : Math.atan2(by, bx)) - first;
    const [from, sweep] = [
      start - Math.floor(start / FULL_TURN) * FULL_TURN,
      Math.atan2(Math.abs(cross), ax * bx + ay * by),
    ];
    for (const low of [from, from - FULL_TURN]) {
      for (let ray = Math.max(Math.ceil(low / step), 0); ray <= Math.min((low + sweep) / step, rays); ray++) {
        const depth = cross / (Math.cos(first + ray * step) * (by - ay) - Math.sin(first + ray * step) * (bx - ax));
        if (depth > 0 && depth < depths[ray]) depths[ray] = depth;
      }
    }
  }
  /** @type {Point[]} */
  const rim = depths.map((depth, ray) => [
    x + depth * Math.cos(first + ray * step),
    y + depth * Math.sin(first + ray * step),
  ]);
  return [[x, y], ...rim];
}

export class Ground {
  /** @param {MapView} map */
  constructor(map) {
    this.map = map;
    this.frame = pathOf([map.frame]);
    this.frame.closePath();
    /** @type {{colour: string, path: Path2D}[]} */
    this.terrain = [];
    for (const [kind, outline] of map.terrain) {
      const [colour, last] = [kind === "open" ? "floor" : kind, this.terrain.at(-1)];
      // Neighbouring patches are one path, so that no seam shows. Waters may run either way round, and cancel out.
      if (last?.colour === colour && kind !== "water") pathOf([outline], last.path);
      else this.terrain.push({ colour, path: pathOf([outline]) });
    }
    this.solids = pathOf(map.solids);
    this.walls = pathOf(map.walls);
    this.windows = pathOf(map.windows ?? []);
    this.cover = pathOf(map.cover);
    this.routes = pathOf(map.routes.map(([, points]) => points));
  }

  /**
   * The floor and the terrain, under a faint grid.
   * @param {Pen} pen
   */
  drawFloor(pen) {
    pen.fill(this.frame, "floor");
    pen.context.save();
    pen.context.clip(this.frame);
    for (const { colour, path } of this.terrain) pen.fill(path, colour);
    const [[left, bottom], [right, top]] = this.map.bounds;
    const step = roundStep(Math.max(90 * pen.pixel, (right - left) / 200, (top - bottom) / 200));
    const grid = new Path2D();
    for (let x = Math.ceil(left / step) * step; x < right; x += step)
      pathOf(
        [
          [
            [x, bottom],
            [x, top],
          ],
        ],
        grid,
      );
    for (let y = Math.ceil(bottom / step) * step; y < top; y += step)
      pathOf(
        [
          [
            [left, y],
            [right, y],
          ],
        ],
        grid,
      );
    pen.stroke(grid, "wall", 1, 0.07);
    pen.context.restore();
    pen.stroke(this.frame, "line", 1);
  }

  /**
   * Blocks, walls, windows, cover and doors.
   * @param {Pen} pen
   * @param {Segment[]} shut
   * @param {Segment[]} open
   */
  drawWalls(pen, shut, open) {
    const width = clamp(0.07 / pen.pixel, 1, 3.5);
    // From far away, lines of a whole pixel would outshine the agents.
    const strength = clamp(0.2 / pen.pixel, 0.3, 1);
    pen.fill(this.solids, "solid", 1, "evenodd");
    pen.stroke(this.cover, "cover", width + 2 * strength, 0.9 * strength, [width, width * 2 + 2]);
    pen.stroke(this.windows, "window", width + 1, strength);
    pen.stroke(pathOf(open), "door", 1, 0.8, [2, 4]);
    pen.stroke(pathOf(shut), "door", width * 1.6 + 0.5, strength);
    pen.stroke(this.walls, "wall", width, strength);
  }

  /**
   * Routes, named places and the names of rooms.
   * @param {Pen} pen
   * @param {Camera} camera
   */
  drawPlaces(pen, camera) {
    pen.stroke(this.routes, "muted", 1, 0.5, [6, 5]);
    const dots = new Path2D();
    const inView = this.map.places.filter(([, at]) => camera.shows(at, 0));
    const few = inView.length <= MAX_PLACES_NAMED;
    for (const [text, at] of inView) {
      circleOf(at, (few ? 3.5 : 2.5) * pen.pixel, dots);
      if (few) pen.label({ text, at, colour: "muted", rank: 5, offset: 14 });
    }
    pen.stroke(dots, "muted", few ? 1.5 : 1, few ? 1 : 0.6);
    if (pen.pixel > 0.1) return;
    for (const [text, at] of this.map.rooms) pen.label({ text, at, colour: "muted", rank: 6, offset: 0 });
  }
}

/**
 * @param {Pen} pen which draws in pixels
 * @param {Camera} camera
 */
export function drawScaleBar(pen, camera) {
  const metres = roundStep(110 / camera.scale);
  const [left, right, y] = [12, 12 + metres * camera.scale, camera.height - 9];
  pen.stroke(
    pathOf([
      [
        [left, y - 4],
        [left, y],
        [right, y],
        [right, y - 4],
      ],
    ]),
    "muted",
    1.2,
  );
  pen.text(`${Number(metres.toPrecision(1))} m`, [right + 6, y - 2], "muted");
}
