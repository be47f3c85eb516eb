// Some series against time, with each one's present value and the leader marked.
import { coloured } from "./colours.js";
import { brief, byId, make, setText } from "./dom.js";
import { roundStep } from "./ground.js";
import { Pen, circleOf, pathOf } from "./pen.js";
import { TIME_TOLERANCE, countBy, latest, timeField } from "./run.js";

/** Pixels under the curves, for the time axis. */
const AXIS = 16;

/** @typedef {{time: number, value: number, low: number, high: number}} Sample */

/**
 * A series as its unbroken stretches. Each lasts from its first sample until the series has no value.
 * @param {Series} series
 */
function stretchesOf({ points, intervals }) {
  /** @type {{time: number, until: number, samples: Sample[]}[]} */
  const stretches = [];
  points.forEach(([time, value], index) => {
    if (time === null) return;
    const open = stretches.at(-1)?.until === Infinity ? stretches.at(-1) : undefined;
    if (value === null) return open && (open.until = time);
    const [low, high] = intervals?.[index] ?? [];
    const sample = { time, value, low: low ?? value, high: high ?? value };
    if (open) open.samples.push(sample);
    else stretches.push({ time, until: Infinity, samples: [sample] });
  });
  return stretches;
}

export class Plot {
  /**
   * @param {string} name
   * @param {Series[]} series
   * @param {Map<string, string>} colours by label
   * @param {boolean} areRivals whether the highest value leads
   */
  constructor(name, series, colours, areRivals) {
    this.name = name;
    this.areRivals = areRivals;
    this.curves = series.map((one) => {
      const [colour, figure] = [colours.get(one.label) ?? "ink", make("b", "")];
      const row = coloured(make("li", "", make("span", "", one.label), figure), colour);
      return { colour, figure, row, stretches: stretchesOf(one) };
    });
    const samples = this.curves.flatMap(({ stretches }) => stretches.flatMap(({ samples }) => samples));
    this.low = samples.reduce((least, { value, low }) => Math.min(least, value, low), 0);
    const high = samples.reduce((most, { value, high }) => Math.max(most, value, high), this.low);
    this.high = high === this.low || (high > 0.3 && high < 1) ? Math.max(high, 1) : high;
    if (this.low < -0.3 && this.low > -1) this.low = -1;
    const canvas = make("canvas", "");
    this.section = make(
      "section",
      "plot",
      make("h2", "", name),
      canvas,
      make("ul", "legend", ...this.curves.map(({ row }) => row)),
    );
    byId("plots").append(this.section);
    this.pen = new Pen(canvas);
  }

  /**
   * @param {Choices} choices
   * @param {Point} span
   */
  draw({ time, hiddenLayers }, [first, last]) {
    this.section.hidden = hiddenLayers.has(this.name);
    if (this.section.hidden) return;
    const { pen, low, high } = this;
    pen.begin();
    const left = Math.max(pen.measure(brief(low)), pen.measure(brief(high))) + 7;
    /** @type {(time: number, value: number) => Point} */
    const at = (time, value) => [
      left + (Math.max(time - first, 0) / (last - first || 1)) * (pen.width - left - 4),
      7 + ((high - value) / (high - low)) * (pen.height - 14 - AXIS),
    ];
    /**
     * A value holds until the next, so the curve is a stair: a slope would show values that were never given.
     * @type {(samples: Sample[], part: "value" | "low" | "high", end: number) => Point[]}
     */
    const line = (samples, part, end) =>
      samples.flatMap((sample, index) => [
        at(sample.time, sample[part]),
        at(samples[index + 1]?.time ?? end, sample[part]),
      ]);
    for (const level of [low, high]) {
      pen.stroke(pathOf([[at(first, level), at(last, level)]]), "line", 1);
      pen.text(brief(level), [left - 6, at(first, level)[1]], "muted", "right");
    }
    const step = roundStep((last - first || 1) / 2.5);
    for (let tick = Math.ceil(first / step); tick * step <= last; tick++) {
      const [x, y] = at(tick * step, low);
      pen.stroke(
        pathOf([
          [
            [x, y],
            [x, y + 4],
          ],
        ]),
        "muted",
        1,
      );
      pen.text(`${Number((tick * step).toFixed(3))} s`, [x, y + 13], "muted", x > pen.width - 24 ? "right" : "center");
    }
    pen.stroke(pathOf([[at(time, low), at(time, high)]]), "muted", 1);
    const values = this.curves.map(({ colour, figure, row, stretches }) => {
      for (const { samples: all, until } of stretches.filter(({ until }) => until > first)) {
        const samples = all.slice(Math.max(countBy(all, first, timeField) - 1, 0), countBy(all, last, timeField));
        const [end, past] = [Math.min(until, last), samples.slice(0, countBy(samples, time, timeField))];
        if (samples.some(({ low, high }) => low < high))
          pen.fill(pathOf([[...line(samples, "low", end), ...line(samples, "high", end).reverse()]]), colour, 0.15);
        pen.stroke(pathOf([line(samples, "value", end)]), colour, 1.5, 0.25);
        pen.stroke(pathOf([line(past, "value", Math.min(end, time))]), colour, 2);
      }
      const begun = latest(stretches, time, timeField);
      const now = begun && time + TIME_TOLERANCE < begun.until ? latest(begun.samples, time, timeField) : undefined;
      if (now) pen.fill(circleOf(at(time, now.value), 3), colour);
      setText(figure, brief(now?.value));
      row.classList.toggle("absent", !now);
      return now?.value ?? -Infinity;
    });
    const best = Math.max(...values);
    const isClear = this.areRivals && best > -Infinity && values.indexOf(best) === values.lastIndexOf(best);
    this.curves.forEach(({ row }, index) => row.classList.toggle("leader", isClear && values[index] === best));
  }
}
