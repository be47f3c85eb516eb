// The chosen agent's modules around the present moment: when each was busy, and which productions fired.
import { numberedColour } from "./colours.js";
import { byId, clamp, typed } from "./dom.js";
import { roundStep } from "./ground.js";
import { Pen, pathOf } from "./pen.js";
import { countBy, firstField } from "./run.js";

/** Pixels: the height of a row, and the width of the names at the left. */
const ROW = 17;
const GUTTER = 92;
/** The rows above the modules, in which the names of productions are written. */
const NAME_ROWS = 2;
/** With more firings than this in view, only the latest is named. */
const MAX_NAMED = 400;
/** Pixels to a second, until the user zooms. A run that would leave room to spare gets more. */
const USUAL_SCALE = 170;

export class Timeline {
  /** @param {Thinker[]} minds */
  constructor(minds) {
    this.minds = minds;
    this.pen = new Pen(typed("timeline", HTMLCanvasElement));
    this.pixelsASecond = USUAL_SCALE;
    this.isZoomed = false;
    /** Every module that any mind used, so that each keeps its colour from agent to agent. */
    this.known = [...new Set(["procedural", ...minds.flatMap(({ mind }) => mind?.busy.map(([name]) => name) ?? [])])];
    /** The time at the left edge. */
    this.from = 0;
  }

  /** @param {number} x pixels from the canvas's left edge */
  timeAt(x) {
    return this.from + Math.max(x - GUTTER, 0) / this.pixelsASecond;
  }

  /** @param {number} time */
  across(time) {
    return GUTTER + Math.max(time - this.from, 0) * this.pixelsASecond;
  }

  /** @param {number} factor */
  zoomBy(factor) {
    this.pixelsASecond = clamp(this.pixelsASecond * factor, 2, 3000);
    this.isZoomed = true;
  }

  /**
   * Makes room for the chosen mind's rows, and gives them. A module with two buffers has one row.
   * @param {Choices} choices
   */
  layOut({ agent }) {
    const mind = agent === null ? null : this.minds[agent].mind;
    const modules = [...new Set(["procedural", ...(mind?.busy.map(([module]) => module) ?? [])])];
    byId("modules").hidden = !mind;
    this.pen.canvas.style.height = `${(NAME_ROWS + modules.length + 1) * ROW + 2}px`;
    return { mind, modules };
  }

  /**
   * @param {Choices} choices
   * @param {Point} span
   * @param {ReturnType<Timeline["layOut"]>} rows
   */
  draw({ time }, [first, last], { mind, modules }) {
    if (!mind) return;
    const { pen } = this;
    pen.begin();
    const filling = (0.85 * (pen.width - GUTTER)) / Math.max(last - first, 1);
    if (!this.isZoomed) this.pixelsASecond = Math.max(USUAL_SCALE, filling);
    const span = (pen.width - GUTTER) / this.pixelsASecond;
    this.from = Math.max(Math.min(time - span * 0.6, last - span * 0.85), first);
    const [to, top, bottom] = [this.from + span, NAME_ROWS * ROW, (NAME_ROWS + modules.length) * ROW];
    const step = roundStep(130 / this.pixelsASecond);
    for (let tick = Math.ceil(this.from / step); tick * step < to; tick++) {
      const x = this.across(tick * step);
      pen.stroke(
        pathOf([
          [
            [x, top],
            [x, bottom],
          ],
        ]),
        "line",
        1,
      );
      if (x < pen.width - 20) pen.text(`${Number((tick * step).toFixed(3))} s`, [x, bottom + 11], "muted", "center");
    }
    const within = (/** @type {Point[]} */ spans) =>
      spans.slice(
        countBy(spans, this.from, ([, end]) => end),
        countBy(spans, to, firstField),
      );
    pen.text("fired", [0, top - ROW / 2], "muted");
    modules.forEach((module, row) => {
      const [y, lane, bars] = [top + row * ROW, new Path2D(), new Path2D()];
      lane.rect(GUTTER, y + 2, pen.width, ROW - 4);
      for (const [start, end] of mind.busy.flatMap(([name, spans]) => (name === module ? within(spans) : []))) {
        bars.roundRect(this.across(start), y + 2, Math.max(this.across(end) - this.across(start) - 1, 1.5), ROW - 4, 2);
      }
      pen.text(module, [0, y + ROW / 2], "ink");
      pen.fill(lane, "line", 0.3);
      pen.fill(bars, numberedColour(this.known.indexOf(module) + 1), 0.9);
    });
    this.drawFirings(mind.firings, time, to);
    pen.stroke(
      pathOf([
        [
          [this.across(time), top],
          [this.across(time), bottom + 2],
        ],
      ]),
      "ink",
      1.5,
    );
  }

  /**
   * Names the firings that there is room for, and always the latest.
   * @param {MindLog["firings"]} firings
   * @param {number} time
   * @param {number} to
   */
  drawFirings(firings, time, to) {
    const { pen } = this;
    const current = firings[countBy(firings, time, firstField) - 1];
    const inView = firings.slice(countBy(firings, this.from, firstField), countBy(firings, to, firstField));
    if (inView.length > MAX_NAMED) inView.splice(0, Infinity, ...(current ? [current] : []));
    /** @type {Point[][]} */
    const taken = Array.from({ length: NAME_ROWS }, () => [[pen.width + 8, Infinity]]);
    for (const firing of inView.sort((a, b) => Number(b === current) - Number(a === current))) {
      const [x, width] = [this.across(firing[0]), pen.measure(firing[1]) + 12];
      const row = taken.findIndex((spans) => spans.every(([left, right]) => x >= right || x + width <= left));
      const y = (NAME_ROWS - row - 0.5) * ROW;
      pen.stroke(
        pathOf([
          [
            [x, row < 0 ? NAME_ROWS * ROW - 1 : y - 4],
            [x, (NAME_ROWS + 1) * ROW - 3],
          ],
        ]),
        "c1",
        1,
        row > 0 ? 0.35 : 0.8,
      );
      if (row < 0) continue;
      taken[row].push([x, x + width]);
      pen.text(firing[1], [x + 4, y], firing === current ? "c1" : "muted");
    }
  }
}
