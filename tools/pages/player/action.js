// The agents on the map, and what they do: view cones, trails, shots, grenades and signals.
import { clamp } from "./dom.js";
import { viewFrom } from "./ground.js";
import { FULL_TURN, circleOf, pathOf } from "./pen.js";
import { spoken } from "./run.js";
/** @import { Pen } from "./pen.js" */
/** @import { Camera } from "./camera.js" */
/** @import { Run } from "./run.js" */

/** With more agents than this in view, only the chosen one gets a full cone, a trail and a name. */
const CROWD = 40;
/** Seconds for which each is shown, at normal speed. */
const LASTS = { shot: 0.6, hit: 0.7, blast: 1.2, signal: 1.8, trail: 8, flight: 0.7 };
const MAX_EFFECTS = 1500;

/** One moment of the run, as the camera sees it. */
export class Action {
  /**
   * @param {Run} run
   * @param {Choices} choices
   * @param {Camera} camera
   * @param {Pose[]} poses
   */
  constructor(run, choices, camera, poses) {
    this.run = run;
    this.choices = choices;
    this.camera = camera;
    this.poses = poses;
    this.inView = [...poses.keys()].filter((agent) => camera.shows(poses[agent], 40));
    this.crowded = this.inView.length > CROWD;
    const chosen = choices.agent === null ? [] : [choices.agent];
    /** Those who are drawn in full. */
    this.featured = this.crowded ? chosen : [...new Set([...this.inView, ...chosen])];
  }

  /** @param {number} agent */
  colour(agent) {
    return this.run.colour(agent);
  }

  /**
   * @param {number} agent
   * @returns {Point}
   */
  place(agent) {
    return [this.poses[agent][0], this.poses[agent][1]];
  }

  /**
   * In pixels: true to scale, unless that would be too small to see.
   * @param {number} agent
   */
  radius(agent) {
    return Math.max(this.run.agents[agent].radius * this.camera.scale, this.crowded ? 2.5 : 5.5);
  }

  /**
   * The agent at or near a place on the screen. One that is up wins over one that lies under it.
   * @param {Point} pixel
   */
  agentAt([x, y]) {
    const gaps = this.inView.map((agent) => {
      const [ownX, ownY] = this.camera.toScreen(this.poses[agent]);
      return { agent, gap: Math.hypot(ownX - x, ownY - y) - this.radius(agent) + (this.poses[agent][3] ? 0 : 3) };
    });
    return gaps.filter(({ gap }) => gap < 12).sort((a, b) => a.gap - b.gap)[0]?.agent ?? null;
  }

  /**
   * Draws one path for each colour, which is what keeps a thousand agents quick.
   * @param {number[]} agents
   * @param {(agent: number, path: Path2D) => void} add
   * @param {(path: Path2D, colour: string) => void} paint
   */
  batch(agents, add, paint) {
    /** @type {Map<string, Path2D>} */
    const paths = new Map();
    for (const agent of agents) {
      const path = paths.get(this.colour(agent)) ?? new Path2D();
      paths.set(this.colour(agent), path);
      add(agent, path);
    }
    paths.forEach(paint);
  }

  /**
   * @param {Pen} pen
   * @param {Segment[]} walls with the doors that are shut
   */
  drawCones(pen, walls) {
    const { poses, run } = this;
    const wedge = (/** @type {number} */ agent, /** @type {Path2D} */ path) =>
      pathOf(
        [viewFrom(poses[agent], run.agents[agent].field_of_view, this.radius(agent) * 3.5 * pen.pixel, [], 6)],
        path,
      );
    const crowd = this.crowded ? this.inView.filter((agent) => poses[agent][3]) : [];
    this.batch(crowd, wedge, (path, colour) => pen.fill(path, colour, 0.16));
    for (const agent of this.featured.filter((agent) => poses[agent][3])) {
      const { field_of_view: width, sight_range: range, flies } = run.agents[agent];
      const [chosen, at, colour] = [agent === this.choices.agent, this.place(agent), this.colour(agent)];
      // Others' cones fade early, or in the open they would tint the whole map.
      const reach = Math.min(range, (chosen ? Math.hypot(pen.width, pen.height) : 220) * pen.pixel);
      const view = pathOf([viewFrom(poses[agent], width, reach, flies ? [] : walls, chosen ? 900 : 200)]);
      const glow = pen.context.createRadialGradient(...at, 0, ...at, reach);
      glow.addColorStop(0, pen.colour(colour));
      // A mix with none of the colour is a clear black, and the way to that leads through grey.
      glow.addColorStop(1, `color-mix(in srgb, ${pen.colour(colour)} ${chosen ? 13 : 0.4}%, transparent)`);
      pen.fill(view, glow, chosen ? 0.2 : 0.2 / Math.max(1, Math.sqrt(this.featured.length / 2)));
      view.closePath();
      if (chosen) pen.stroke(view, colour, 1, 0.35);
    }
  }

  /**
   * The chosen agent's whole way so far, and the others' last few seconds.
   * @param {Pen} pen
   */
  drawTrails(pen) {
    const { time, agent: chosen } = this.choices;
    for (const agent of this.featured) {
      const trail = this.run.trail(agent, agent === chosen ? -Infinity : time - LASTS.trail, time);
      pen.stroke(pathOf([[...trail, this.place(agent)]]), this.colour(agent), 1.5, agent === chosen ? 0.6 : 0.3);
    }
  }

  /** @param {Pen} pen */
  drawBodies(pen) {
    const { poses, choices } = this;
    const size = (/** @type {number} */ agent) => this.radius(agent) * pen.pixel;
    const [up, down] = [true, false].map((isUp) => this.inView.filter((agent) => poses[agent][3] > 0 === isUp));
    const cross = (/** @type {number} */ agent, /** @type {Path2D} */ path) => {
      const [[x, y], arm] = [poses[agent], size(agent) * 0.7];
      pathOf(
        [
          [
            [x - arm, y - arm],
            [x + arm, y + arm],
          ],
          [
            [x - arm, y + arm],
            [x + arm, y - arm],
          ],
        ],
        path,
      );
    };
    this.batch(down, cross, (path, colour) => pen.stroke(path, colour, this.crowded ? 1.2 : 2.5, 0.65));
    const disc = (/** @type {number} */ agent, /** @type {Path2D} */ path) => circleOf(poses[agent], size(agent), path);
    this.batch(up, disc, (path, colour) => {
      if (!this.crowded) pen.stroke(path, "floor", 3);
      pen.fill(path, colour);
    });
    for (const agent of this.featured) {
      const [chosen, at, colour] = [agent === choices.agent, this.place(agent), this.colour(agent)];
      if (poses[agent][3]) this.drawState(pen, agent);
      if (chosen) pen.stroke(circleOf(at, size(agent) + 6 * pen.pixel), "ink", 1.5);
      if (chosen || (choices.shown.names && poses[agent][3])) {
        pen.label({
          text: this.run.agents[agent].name,
          at,
          colour,
          rank: chosen ? 0 : 3,
          offset: -this.radius(agent) - 16,
        });
      }
    }
  }

  /**
   * A pointer for the heading, a hollow for a low stance, and an arc for the health that is left.
   * @param {Pen} pen
   * @param {number} agent
   */
  drawState(pen, agent) {
    const [[x, y, heading, health, , stance], size] = [this.poses[agent], this.radius(agent) * pen.pixel];
    /** @type {(turn: number, reach: number) => Point} */
    const corner = (turn, reach) => [
      x + Math.cos(heading + turn) * size * reach,
      y + Math.sin(heading + turn) * size * reach,
    ];
    pen.fill(pathOf([[corner(0.9, 1), corner(0, 1.75), corner(-0.9, 1)]]), this.colour(agent));
    if (stance) pen.fill(circleOf([x, y], size * (0.15 + 0.25 * stance)), "floor");
    if (health >= 1) return;
    const arc = new Path2D();
    arc.arc(x, y, size + 3 * pen.pixel, FULL_TURN / 4, FULL_TURN * (0.25 + health));
    pen.stroke(arc, "fire", 2);
  }

  /**
   * The boxes on the screen that labels must leave clear.
   */
  boxes() {
    return this.featured.map((agent) => [
      ...this.camera.toScreen(this.poses[agent]),
      this.radius(agent) * 2,
      this.radius(agent) * 2,
    ]);
  }

  /** @param {Pen} pen */
  drawEvents(pen) {
    const { time, playing, speed, shown, agent: chosen } = this.choices;
    // At speed, an event would otherwise come and go between two frames.
    const stretch = playing ? Math.max(1, speed / 4) : 1;
    this.drawGrenades(pen);
    for (const event of this.run.events(time - LASTS.signal * stretch, time).slice(-MAX_EFFECTS)) {
      if (event.event === "door" || event.event === "throw") continue;
      const age = Math.max(time - event.time, 0) / (LASTS[event.event] * stretch);
      if (age >= 1) continue;
      if (event.event === "shot") {
        pen.stroke(pathOf([event.line]), "fire", this.crowded ? 1 : event.aimed ? 2.2 : 1.4, 1 - age);
        pen.fill(circleOf(event.line[1], (this.crowded ? 1.2 : 3) * pen.pixel), "fire", 1 - age);
      } else if (event.event === "hit") {
        const radius = this.radius(event.victim) * (1.3 + age * (event.fatal ? 2 : 0.8));
        pen.stroke(circleOf(this.poses[event.victim], radius * pen.pixel), "fire", 2, 1 - age);
      } else if (event.event === "blast") {
        pen.fill(circleOf(event.at, event.radius * Math.min(0.5 + age * 3, 1)), "fire", 0.5 * (1 - age));
        pen.stroke(circleOf(event.at, event.radius), "fire", 2, 1 - age);
      } else if (shown.signals && (!this.crowded || event.by === chosen)) {
        this.drawSignal(pen, event, age);
      }
    }
  }

  /**
   * @param {Pen} pen
   * @param {Happening & {event: "signal"}} signal
   * @param {number} age from 0 to 1
   */
  drawSignal(pen, signal, age) {
    const { by, to } = signal;
    const [at, colour] = [this.place(by), this.colour(by)];
    pen.stroke(
      pathOf(to.slice(0, CROWD).map((other) => [at, this.place(other)])),
      colour,
      1.5,
      0.8 * (1 - age),
      [1, 5],
    );
    pen.stroke(circleOf(at, (this.radius(by) + 4 + 22 * age) * pen.pixel), colour, 1.5, 0.8 * (1 - age));
    pen.label({ text: spoken(signal), at, colour, rank: 1 + age, offset: this.radius(by) + 18, boxed: true });
  }

  /** @param {Pen} pen */
  drawGrenades(pen) {
    const now = this.choices.time;
    for (const { time, line } of this.run.grenades.filter(({ time, until }) => time <= now && now < until)) {
      const [[from, to], flown] = [line, clamp((now - time) / LASTS.flight, 0, 1)];
      /** @type {Point} */
      const at = [from[0] + (to[0] - from[0]) * flown, from[1] + (to[1] - from[1]) * flown];
      pen.stroke(pathOf([[from, at]]), "fire", 1.5, 0.7, [4, 5]);
      pen.fill(circleOf(at, 4 * pen.pixel), "fire");
      pen.stroke(circleOf(at, 4 * pen.pixel), "ink", 1.2);
    }
  }
}
