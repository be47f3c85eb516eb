// What stands around the map: the tally, the marks on the scrubber, the plots, the events and the metrics.
import { brief, byId, make, setText, typed } from "./dom.js";
import { Pen, circleOf, pathOf } from "./pen.js";
import { Plot } from "./plot.js";
import { countBy, spoken, timeField } from "./run.js";
/** @import { Layers } from "./layers.js" */
/** @import { Run } from "./run.js" */

const EVENTS_LISTED = 7;

export class Panels {
  /**
   * @param {Run} run
   * @param {Layers} layers
   * @param {(change: Partial<Choices>) => void} choose
   */
  constructor(run, layers, choose) {
    const { title, sides, colours, metrics, events } = run.recording;
    this.run = run;
    this.choose = choose;
    this.marks = new Pen(typed("marks", HTMLCanvasElement));
    this.marked = "";
    this.plots = layers.layers.flatMap(({ series }, layer) => (series.length ? [new Plot(run, layers, layer)] : []));
    this.notable = events.filter(({ event }) => ["hit", "throw", "signal"].includes(event));
    this.listed = -1;
    this.tallies = sides.map((name, side) => {
      const [members, count] = [
        [...run.agents.keys()].filter((agent) => run.agents[agent].side === side),
        make("b", ""),
      ];
      if (members.length) byId("tally").append(make("li", `c${colours[side]}`, `${name} `, count));
      return { members, count };
    });
    setText(byId("title"), title);
    const rows = Object.entries(metrics).map(([name, value]) =>
      make("div", "", make("dt", "", name), make("dd", "", brief(value))),
    );
    byId("metrics").append(...rows);
    byId("outcome").hidden = !rows.length;
    byId("happenings").hidden = !this.notable.length;
  }

  /**
   * @param {Choices} choices
   * @param {Pose[]} poses
   */
  update(choices, poses) {
    for (const { members, count } of this.tallies) {
      setText(count, `${members.filter((agent) => poses[agent][3]).length}/${members.length}`);
    }
    this.listEvents(choices.time);
    this.plots.forEach((plot) => plot.draw(choices));
    this.drawMarks();
  }

  /** @param {Happening} event */
  describe(event) {
    const name = (/** @type {number} */ agent) => make("b", `c${this.run.colour(agent)}`, this.run.agents[agent].name);
    if (event.event === "hit") return [name(event.by), event.fatal ? " downs " : " hits ", name(event.victim)];
    return [name(event.by), event.event === "signal" ? ` ${spoken(event)}` : " throws a grenade"];
  }

  /**
   * The last few events and the next few, each a way to its moment.
   * @param {number} time
   */
  listEvents(time) {
    const past = countBy(this.notable, time, timeField);
    if (past === this.listed) return;
    this.listed = past;
    const first = Math.max(Math.min(past - EVENTS_LISTED + 2, this.notable.length - EVENTS_LISTED), 0);
    const rows = this.notable.slice(first, first + EVENTS_LISTED).map((event, index) => {
      const row = make(
        "button",
        first + index < past ? "" : "coming",
        make("time", "", event.time.toFixed(1)),
        make("span", "", ...this.describe(event)),
      );
      row.addEventListener("click", () => this.choose({ time: event.time, agent: event.by, playing: false }));
      return make("li", "", row);
    });
    byId("events").replaceChildren(...rows);
  }

  /** Above the scrubber, a tick for each shot; below it, a dot for each fall. */
  drawMarks() {
    const { marks: pen, run } = this;
    const look = `${pen.canvas.clientWidth} ${devicePixelRatio} ${getComputedStyle(pen.canvas).color}`;
    if (look === this.marked) return;
    this.marked = look;
    pen.begin();
    const drawn = new Set();
    for (const event of run.recording.events) {
      const x = Math.round(7 + ((event.time - run.start) / (run.end - run.start || 1)) * (pen.width - 14));
      const fall = event.event === "hit" && event.fatal ? `c${run.colour(event.victim)}` : "";
      if (!(fall || event.event === "shot" || event.event === "blast") || drawn.has(fall + x)) continue;
      drawn.add(fall + x);
      if (fall) pen.fill(circleOf([x, pen.height - 4], 2.5), fall, 0.9);
      else
        pen.stroke(
          pathOf([
            [
              [x, 2],
              [x, 7],
            ],
          ]),
          "fire",
          1,
          0.9,
        );
    }
  }
}
