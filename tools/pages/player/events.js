// The list of events, each a way to its moment, and their marks on the slider.
import { byId, clamp, make, typed } from "./dom.js";
import { Pen, circleOf, pathOf } from "./pen.js";
import { countBy, timeField } from "./run.js";

/** Of a longer list, only so many rows around the present are in the page. */
const MAX_ROWS = 200;

/** @template {{time: number}} T */
export class EventList {
  /**
   * @param {T[]} events
   * @param {(event: T) => (Node | string)[]} describe
   * @param {(event: T) => void} goTo
   * @param {number} decimals of a time
   */
  constructor(events, describe, goTo, decimals) {
    this.decimals = decimals;
    this.events = events;
    this.describe = describe;
    this.goTo = goTo;
    this.list = byId("events");
    this.list.replaceChildren();
    byId("happenings").hidden = !events.length;
    /** The index of the first row in the page, and how many events are past. */
    this.first = 0;
    this.past = -1;
    /** The time of the row that was clicked, at which the list stays as it is. */
    this.clicked = NaN;
  }

  /** @param {T} event */
  row(event) {
    const time = make("time", "", event.time.toFixed(this.decimals));
    const button = make("button", "", time, make("span", "", ...this.describe(event)));
    button.addEventListener("click", () => {
      this.clicked = event.time;
      this.goTo(event);
    });
    return make("li", "", button);
  }

  /** @param {number} time */
  update(time) {
    const { list, events } = this;
    const past = countBy(events, time, timeField);
    if (past === this.past) return;
    this.past = past;
    const [first, isHeld] = [
      clamp(past - MAX_ROWS / 2, 0, Math.max(events.length - MAX_ROWS, 0)),
      time === this.clicked,
    ];
    if (!list.children.length || (!isHeld && Math.abs(first - this.first) > MAX_ROWS / 2 - 20)) {
      this.first = first;
      list.replaceChildren(...events.slice(first, first + MAX_ROWS).map((event) => this.row(event)));
    }
    const rows = /** @type {HTMLElement[]} */ ([...list.children]);
    rows.forEach((row, index) => (row.className = this.first + index === past - 1 ? "latest" : ""));
    const latest = rows[Math.max(past - 1 - this.first, 0)];
    if (latest && !isHeld) list.scrollTop = latest.offsetTop - list.clientHeight / 2;
  }
}

/** Above the slider, a tick for some events; below it, a dot for others. */
export class Marks {
  constructor() {
    this.pen = new Pen(typed("marks", HTMLCanvasElement));
    this.drawn = "";
  }

  /**
   * @param {Point} span
   * @param {unknown} subject what they are of, so that they are drawn again only when that changes
   * @param {() => [time: number, dot: string][]} marks each with a dot's colour, or empty text for a tick
   */
  draw([start, end], subject, marks) {
    const { pen } = this;
    const look = [subject, start, end, pen.canvas.clientWidth, devicePixelRatio, getComputedStyle(pen.canvas).color];
    if (String(look) === this.drawn) return;
    this.drawn = String(look);
    pen.begin();
    const drawn = new Set();
    for (const [time, dot] of marks()) {
      const x = Math.round(7 + ((time - start) / (end - start || 1)) * (pen.width - 14));
      if (time < start || time > end || drawn.has(dot + x)) continue;
      drawn.add(dot + x);
      if (dot) pen.fill(circleOf([x, pen.height - 4], 2.5), dot, 0.9);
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
