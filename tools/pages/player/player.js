// The player: it holds the viewer's choices, runs the clock, and draws only when something has changed.
import { Controls } from "./controls.js";
import { byId, clamp, notify } from "./dom.js";
import { Inspector } from "./inspector.js";
import { TIME_TOLERANCE } from "./run.js";
import { Timeline } from "./timeline.js";
/** @import { ModelStage } from "./models.js" */
/** @import { WorldStage } from "./world.js" */

/** After a longer gap between frames, as in a hidden tab, the run goes on from where it was. */
const LONGEST_FRAME = 0.5;
/** Milliseconds between changes of the address. Browsers refuse more than about three a second. */
const ADDRESS_INTERVAL = 350;

export class Player {
  /**
   * @param {ModelStage | WorldStage} stage what is particular to this kind of recording
   * @param {AbortSignal} signal says when the page has been given to something else
   */
  constructor(stage, signal) {
    this.stage = stage;
    this.signal = signal;
    /** @type {Choices} */
    this.choices = {
      time: 0,
      playing: false,
      speed: 1,
      agent: stage.firstAgent,
      cause: null,
      stretch: null,
      follow: false,
      shown: { cones: true, trails: true, names: true, signals: true, places: true },
      hiddenLayers: new Set(),
    };
    /** @type {Point} The first and the last time that can be chosen. */
    this.span = stage.span(this.choices);
    this.inspector = new Inspector(stage.minds, (change) => this.choose(change));
    this.timeline = new Timeline(stage.minds);
    /** @type {Controls} */
    this.controls = new Controls(this, stage.bind(this));
    this.pending = false;
    /** @type {number | null} When the last frame of play was drawn, in milliseconds. */
    this.drawnAt = null;
    /** @type {"unused" | "current" | "due"} */
    this.address = "unused";
    const resizes = new ResizeObserver(() => this.redraw());
    resizes.observe(byId("stage"));
    signal.addEventListener("abort", () => resizes.disconnect());
    matchMedia("(prefers-color-scheme: dark)").addEventListener("change", () => this.redraw(), { signal });
  }

  /** Opens at the moment in the address, such as `run.html#t=12.5&agent=red-1`, and keeps the address up to date. */
  followAddress() {
    addEventListener("hashchange", ({ newURL }) => this.readAddress(newURL), { signal: this.signal });
    this.readAddress(location.href);
    // A page inside a frame, as in a notebook, has no address of its own.
    if (window === top) this.address = "current";
    this.frame(0);
  }

  /** @param {string} address */
  readAddress(address) {
    const asked = new URLSearchParams(new URL(address).hash.slice(1));
    const { stage } = this;
    const [text, name] = [asked.get("t"), asked.get(stage.noun)];
    const known = ["t", stage.noun, "from", "to"];
    const faults = [...asked.keys()].filter((key) => !known.includes(key)).map((key) => `“${key}” means nothing here`);
    const agent = stage.minds.findIndex((mind) => mind.name === name?.toLowerCase() || mind.name === name);
    if (name !== null && agent < 0) faults.push(`there is no ${stage.noun} “${name}”`);
    const [from, to] = ["from", "to"].map((key) => Number(asked.get(key) ?? NaN));
    if ((asked.has("from") || asked.has("to")) && !(from < to)) faults.push("“from” and “to” are no stretch of time");
    const time = text === null ? -Infinity : text.trim() ? Number(text) : NaN;
    if (Number.isNaN(time)) faults.push(`“${text}” is no time in seconds, such as 12.5`);
    const stretch = from < to ? /** @type {Point} */ ([from, to]) : null;
    this.choose({ time: time || 0, agent: agent < 0 ? stage.firstAgent : agent, stretch, playing: false });
    if (text !== null && Math.abs(time - this.choices.time) > 0.001)
      faults.push(`${text} s lies outside the record, which goes from ${this.span.map(Number).join(" to ")} s`);
    notify(faults.length ? `In the address, ${faults.join(", and ")}.` : "");
  }

  writeAddress() {
    const { time, agent, stretch } = this.choices;
    this.address = "current";
    if (time === this.span[0] && agent === this.stage.firstAgent && !stretch && !location.hash) return;
    const moment = new URLSearchParams({ t: String(Number(time.toFixed(3))) });
    if (agent !== null) moment.set(this.stage.noun, this.stage.minds[agent].name);
    stretch?.forEach((end, index) => moment.set(index ? "to" : "from", String(end)));
    history.replaceState(null, "", `#${moment}`);
  }

  /** @param {Partial<Choices>} change */
  choose(change) {
    const { choices } = this;
    const hasMoved = Math.abs((change.time ?? choices.time) - choices.time) > TIME_TOLERANCE;
    if (hasMoved || "agent" in change) choices.cause = null;
    Object.assign(choices, change);
    this.span = this.stage.span(choices);
    choices.time = clamp(choices.time, ...this.span);
    if (this.address === "current") {
      this.address = "due";
      setTimeout(() => this.writeAddress(), ADDRESS_INTERVAL);
    }
    this.redraw();
  }

  redraw() {
    if (this.pending) return;
    this.pending = true;
    requestAnimationFrame((now) => {
      this.pending = false;
      if (!this.signal.aborted) this.frame(now);
    });
  }

  /** @param {number} now in milliseconds */
  frame(now) {
    const { choices } = this;
    if (choices.playing) {
      const time = choices.time + Math.min((now - (this.drawnAt ?? now)) / 1000, LONGEST_FRAME) * choices.speed;
      this.choose({ time, playing: time < this.span[1] });
    }
    this.drawnAt = choices.playing ? now : null;
    const rows = this.timeline.layOut(choices);
    this.controls.update();
    this.inspector.update(choices);
    this.stage.draw(choices, this.span);
    this.timeline.draw(choices, this.span, rows);
  }
}
