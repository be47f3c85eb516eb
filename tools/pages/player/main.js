// The player: it holds the viewer's choices, runs the clock, and draws only when something has changed.
import { Action } from "./action.js";
import { Camera } from "./camera.js";
import { Controls } from "./controls.js";
import { byId, clamp, typed } from "./dom.js";
import { Ground, drawScaleBar } from "./ground.js";
import { Inspector } from "./inspector.js";
import { Layers } from "./layers.js";
import { Panels } from "./panels.js";
import { Pen } from "./pen.js";
import { Run } from "./run.js";
import { Timeline } from "./timeline.js";
import { upgraded } from "./upgrade.js";

/** After a longer gap between frames, as in a hidden tab, the run goes on from where it was. */
const LONGEST_FRAME = 0.5;

export class Player {
  /** @param {Recording} recording */
  constructor(recording) {
    this.run = new Run(recording);
    /** @type {Choices} */
    this.choices = {
      time: this.run.start,
      playing: false,
      speed: 1,
      agent: null,
      follow: false,
      shown: { cones: true, trails: true, names: true, signals: true, places: true },
      layers: recording.layers.map(() => true),
    };
    this.pen = new Pen(typed("map", HTMLCanvasElement));
    this.camera = new Camera(recording.map.bounds);
    this.ground = new Ground(recording.map);
    this.layers = new Layers(recording.layers);
    this.inspector = new Inspector(this.run);
    this.timeline = new Timeline(this.run);
    this.panels = new Panels(this.run, this.layers, (change) => this.choose(change));
    /** @type {Controls} */
    this.controls = new Controls(this);
    this.pending = false;
    /** @type {number | null} When the last frame of play was drawn, in milliseconds. */
    this.drawnAt = null;
    this.addressTimer = 0;
  }

  start() {
    new ResizeObserver(() => this.redraw()).observe(byId("stage"));
    matchMedia("(prefers-color-scheme: dark)").addEventListener("change", () => this.redraw());
    addEventListener("hashchange", ({ newURL }) => this.readAddress(newURL));
    this.readAddress(location.href);
    this.frame(0);
  }

  /**
   * An address such as `run.html#t=12.5&agent=red-1` opens at that moment.
   * @param {string} address
   */
  readAddress(address) {
    const asked = new URLSearchParams(new URL(address).hash.slice(1));
    const agent = this.run.agents.findIndex(({ name }) => name === asked.get("agent"));
    this.choose({ time: Number(asked.get("t")) || 0, agent: agent < 0 ? null : agent });
  }

  writeAddress() {
    const { time, agent, playing } = this.choices;
    if (playing || (time === this.run.start && agent === null && !location.hash)) return;
    const moment = new URLSearchParams({ t: String(Number(time.toFixed(3))) });
    if (agent !== null) moment.set("agent", this.run.agents[agent].name);
    // A page inside a frame, as in a notebook, has no address of its own.
    if (window === top) history.replaceState(null, "", `#${moment}`);
  }

  /** @param {Partial<Choices>} change */
  choose(change) {
    Object.assign(this.choices, change);
    this.choices.time = clamp(this.choices.time, this.run.start, this.run.end);
    clearTimeout(this.addressTimer);
    this.addressTimer = window.setTimeout(() => this.writeAddress(), 300);
    this.redraw();
  }

  redraw() {
    if (this.pending) return;
    this.pending = true;
    requestAnimationFrame((now) => {
      this.pending = false;
      this.frame(now);
    });
  }

  /** @param {number} now in milliseconds */
  frame(now) {
    const { choices, run } = this;
    if (choices.playing) {
      const time = choices.time + Math.min((now - (this.drawnAt ?? now)) / 1000, LONGEST_FRAME) * choices.speed;
      this.choose({ time, playing: time < run.end });
    }
    this.drawnAt = choices.playing ? now : null;
    const [poses, rows] = [run.poses(choices.time), this.timeline.layOut(choices)];
    this.controls.update();
    this.inspector.update(choices, poses);
    this.panels.update(choices, poses);
    this.timeline.draw(choices, rows);
    this.drawMap(poses);
  }

  /** @param {Pose[]} poses */
  drawMap(poses) {
    const { pen, camera, ground, layers, choices, run } = this;
    pen.begin();
    camera.resize(pen.width, pen.height);
    if (choices.follow && choices.agent !== null) camera.centre = [poses[choices.agent][0], poses[choices.agent][1]];
    const [action, shut] = [new Action(run, choices, camera, poses), run.doors(choices.time, false)];
    /** @type {Action | undefined} What was last drawn, for telling what a click is on. */
    this.action = action;
    pen.inMetres(camera);
    ground.drawFloor(pen);
    layers.draw(pen, choices, ["heat"]);
    pen.context.save();
    pen.context.clip(ground.frame);
    if (choices.shown.cones) action.drawCones(pen, ground.map.walls.concat(shut));
    pen.context.restore();
    ground.drawWalls(pen, shut, run.doors(choices.time, true));
    if (choices.shown.places) ground.drawPlaces(pen, camera);
    if (choices.shown.trails) action.drawTrails(pen);
    layers.draw(pen, choices, ["line", "circle"]);
    action.drawEvents(pen);
    action.drawBodies(pen);
    const { offsetLeft: left, offsetTop: top, offsetWidth: width, offsetHeight: height } = byId("zoom");
    pen.writeLabels(camera, [...action.boxes(), [left + width / 2, top + height / 2, width, height]]);
    drawScaleBar(pen, camera);
  }
}

new Player(upgraded(JSON.parse(byId("recording").textContent ?? ""))).start();
