// A player's picture of the map: their own body, what they see and hear, and shade over the rest.
import { Action } from "./action.js";
import { Camera } from "./camera.js";
import { clamp, typed } from "./dom.js";
import { Ground, drawScaleBar, viewFrom } from "./ground.js";
import { Pen, circleOf, pathOf } from "./pen.js";
import { Run, STANCES } from "./run.js";

/** Each relation has the colour of this number. */
const COLOURS = { friend: 4, enemy: 6, neutral: 5, unknown: 7 };
/** Seconds for which a sound or one's own shot shows. */
const LASTS = 1.2;
/** A map that would be drawn smaller than this many pixels to a metre moves with the player. */
const LEAST_SCALE = 9;

/** @type {(body: {position: Point, heading: number, stance: Stance}, health: number) => Pose} */
const poseOf = ({ position, heading, stance }, health) => [...position, heading, health, 0, STANCES.indexOf(stance)];

/** @type {(pose: Pose, place: Pose) => Pose} */
const movedTo = ([, , , ...state], [x, y, heading]) => [x, y, heading, ...state];

/**
 * Everyone in a turn by their number, with one's own body as -1.
 * @param {Turn} turn
 * @returns {Map<number, Pose>}
 */
function posesOf({ up, percepts: { own, sightings } }) {
  const poses = new Map([[-1, poseOf(own, up ? Math.max(1 - own.strain[1], 0.01) : 0)]]);
  for (const sighting of sightings) poses.set(sighting.agent, poseOf(sighting, Number(sighting.up)));
  return poses;
}

/**
 * Where a line towards a target ends: there, or at the first wall.
 * @param {Point} from
 * @param {Point} target
 * @param {Segment[]} walls
 */
function reachOf(from, target, walls) {
  const [x, y] = [target[0] - from[0], target[1] - from[1]];
  return viewFrom([...from, Math.atan2(y, x), 1, 0, 0], 1e-3, Math.hypot(x, y), walls, 2)[2];
}

export class Sight {
  /** @param {Briefing} briefing */
  constructor(briefing) {
    this.briefing = briefing;
    this.pen = new Pen(typed("map", HTMLCanvasElement));
    this.camera = new Camera(briefing.map.bounds);
    this.ground = new Ground(briefing.map);
    /** @type {{time: number, at: Point, text: string, from?: Point}[]} */
    this.traces = [];
    /** @type {number[]} The number of each figure that is drawn. */
    this.numbers = [];
    this.arrivedAt = 0;
    /** @type {Turn | undefined} */
    this.turn = undefined;
    /** @type {Run | undefined} */
    this.run = undefined;
    this.isZoomed = false;
  }

  /**
   * Takes a turn, and makes of it and the one before a run of two frames, for the player's own drawing.
   * @param {Turn} turn
   */
  see(turn) {
    const { own, team, map, tick } = this.briefing;
    // Turns do not come evenly, so each figure goes on from where it is drawn.
    const drawn = this.run?.poses(this.since(performance.now())) ?? [];
    const [before, after] = [new Map(drawn.map((pose, index) => [this.numbers[index], pose])), posesOf(turn)];
    [this.turn, this.numbers, this.arrivedAt] = [turn, [...after.keys()], performance.now()];
    const relations = Object.keys(COLOURS);
    const others = turn.percepts.sightings.map(({ agent }, index) => {
      const relation = turn.relations[index];
      return {
        ...own,
        name: team[agent] ?? (relation === "unknown" ? "?" : relation),
        side: relations.indexOf(relation),
      };
    });
    const frames = [
      { time: 0, bodies: [...after].map(([number, pose]) => movedTo(pose, before.get(number) ?? pose)) },
      { time: tick, bodies: [...after.values()] },
    ];
    const agents = [{ ...own, name: "you", side: 0 }, ...others];
    const rest = { version: 2, title: "", sides: relations, events: [], layers: [], metrics: {} };
    this.run = new Run({ ...rest, map, colours: Object.values(COLOURS), agents, frames });
    const { time, fired_at: target, percepts } = turn;
    this.traces = this.traces.filter((trace) => time - trace.time < LASTS);
    for (const { kind, position } of percepts.sounds) this.traces.push({ time, at: position, text: kind });
    const from = percepts.own.position;
    if (target) this.traces.push({ time, at: reachOf(from, target, this.screens(turn)), text: "", from });
  }

  /**
   * The walls and the shut doors that the player cannot see past.
   * @param {Turn} turn
   */
  screens({ doors }) {
    const { own, map } = this.briefing;
    return own.flies ? [] : map.walls.concat(map.doors.filter((_, door) => !doors[door]).map(([ends]) => ends));
  }

  /**
   * Seconds since the last turn came, up to a tick.
   * @param {number} now in milliseconds
   */
  since(now) {
    return clamp((now - this.arrivedAt) / 1000, 0, this.briefing.tick);
  }

  /**
   * The number of the figure in view that is under a place on the screen.
   * @param {Point} pixel
   */
  figureAt(pixel) {
    const index = this.action?.agentAt(pixel);
    return index ? this.numbers[index] : null;
  }

  /**
   * @param {number} now in milliseconds
   * @param {Point | null} pointer on the screen
   */
  draw(now, pointer) {
    const { pen, camera, ground, run, turn, briefing } = this;
    if (!run || !turn) return;
    const since = this.since(now);
    const poses = run.poses(since);
    pen.begin();
    camera.resize(pen.width, pen.height);
    if (!this.isZoomed) camera.zoomBy(Math.max(LEAST_SCALE, camera.fitted) / camera.scale);
    if (camera.zoom > 1.001) camera.centre = [poses[0][0], poses[0][1]];
    else camera.fit();
    const shown = { cones: false, trails: false, names: true, signals: false, places: true };
    const choices = { time: 0, playing: false, speed: 1, agent: 0, cause: null, stretch: null, follow: false };
    const action = (this.action = new Action(run, { ...choices, shown, hiddenLayers: new Set() }, camera, poses));
    const [shut, open] = [false, true].map((state) =>
      briefing.map.doors.filter((_, door) => turn.doors[door] === state).map(([ends]) => ends),
    );
    pen.inMetres(camera);
    ground.drawFloor(pen);
    const { field_of_view: width, sight_range: range } = briefing.own;
    const view = turn.up ? viewFrom(poses[0], width, range, this.screens(turn), 720) : [];
    pen.context.save();
    pen.context.clip(ground.frame);
    pen.fill(pathOf([briefing.map.frame, view]), "shade", 1, "evenodd");
    pen.fill(pathOf([view]), "c4", 0.08);
    pen.context.restore();
    ground.drawWalls(pen, shut, open);
    ground.drawPlaces(pen, camera);
    for (const { time, at, text, from } of this.traces) {
      const age = (turn.time + since - time) / LASTS;
      if (from) pen.stroke(pathOf([[from, at]]), "fire", 2, 1 - 2 * age);
      else pen.stroke(circleOf(at, (6 + 18 * age) * pen.pixel), "fire", 1.5, 1 - age, [3, 4]);
      pen.label({ text, at, colour: "fire", rank: 2, offset: 22 });
    }
    action.drawBodies(pen);
    const target = pointer && action.agentAt(pointer);
    if (target) pen.stroke(circleOf(poses[target], (action.radius(target) + 6) * pen.pixel), "fire", 2);
    pen.writeLabels(camera, action.boxes());
    drawScaleBar(pen, camera);
  }
}
