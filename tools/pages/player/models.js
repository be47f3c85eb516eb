// The stage of laboratory models: one run at a time, or a stretch of it, with its display, tables and BOLD response.
import { numberedColour } from "./colours.js";
import { Display } from "./display.js";
import { byId, clamp, make, setText, typed } from "./dom.js";
import { EventList, Marks } from "./events.js";
import { Plot } from "./plot.js";
import { Reasons } from "./reasons.js";
/** @import { Player } from "./player.js" */

/** @type {Record<string, string>} */
const VERBS = { "output-key": "presses", "output-speech": "says", "click-mouse": "clicks at" };

/** @type {(items: unknown[], noun: string) => string} */
const count = ({ length }, noun) => `${length} ${noun}${length === 1 ? "" : "s"}`;

export class ModelStage {
  noun = "run";
  decimals = 3;

  /** @param {ModelRecording} recording */
  constructor(recording) {
    const { runs, texts } = recording;
    this.recording = recording;
    this.firstAgent = runs.length ? 0 : null;
    const areSeveral = new Set(runs.map(({ model }) => model)).size > 1;
    /** @type {Thinker[]} */
    this.minds = runs.map(({ number, model, mind, productions }) => ({
      name: areSeveral ? `${number}-${model}` : String(number),
      mind,
      textOf: (wanted) => texts[productions.find(([name]) => name === wanted)?.[1] ?? -1],
    }));
    byId("agent").setAttribute("aria-label", "Run");
    for (const [index, { number, model }] of runs.entries())
      byId("agent").append(new Option(`${model}, run ${number}`, String(index)));
    this.display = new Display(recording.keyboard);
    this.reasons = new Reasons();
    this.marks = new Marks();
    this.ends = [typed("from", HTMLInputElement), typed("to", HTMLInputElement)];
    typed("rule", HTMLDetailsElement).open = innerWidth > 800;
    /** @type {ModelRun | undefined} */
    this.run = undefined;
    if (runs.length) return;
    setText(byId("about"), "There is no model yet.");
    document.body.classList.add("blind");
    document.querySelectorAll("aside > .of-models, #happenings").forEach((part) => part.remove());
  }

  /**
   * @param {Choices} choices
   * @returns {Point}
   */
  span({ agent, stretch }) {
    const { start, end } = this.recording.runs[agent ?? -1] ?? { start: 0, end: 0 };
    const [from, to] = (stretch ?? [start, end]).map((time) => clamp(time, start, end));
    return from < to ? [from, to] : [start, end];
  }

  /** @returns {number[]} */
  frameTimes() {
    return [];
  }

  /**
   * Hands the stage's own widgets to the player, and gives its keys.
   * @param {Player} player
   * @returns {Binding[]}
   */
  bind(player) {
    this.player = player;
    const { choices } = player;
    for (const field of this.ends) {
      field.addEventListener("change", () => {
        const [from, to] = this.ends.map(({ valueAsNumber }) => valueAsNumber);
        this.ends[1].setCustomValidity(from < to ? "" : "Give a later time than the first.");
        if (from < to) player.choose({ stretch: [from, to] });
      });
    }
    byId("whole").addEventListener("click", () => player.choose({ stretch: null }));
    const cut = (/** @type {number} */ way) =>
      player.choose({ stretch: way < 0 ? [choices.time, player.span[1]] : [player.span[0], choices.time] });
    return [
      [["i", "o"], "start or end the stretch here", cut],
      [["0"], "the whole run", () => player.choose({ stretch: null })],
    ];
  }

  /** @param {ModelRun} run */
  turnTo(run) {
    this.run = run;
    this.display.turnTo(run);
    const [full, fullAt] = this.recording.full_at ?? [];
    const lines = [`${count(run.mind.firings, "firing")}, ${count(run.retrievals, "retrieval")}`];
    if (full)
      lines.push(
        `The record ends at ${fullAt} s of run ${full}. Choose another part with --replay-runs or --replay-time.`,
      );
    setText(byId("about"), lines.join("\n"));
    const series = run.bold.buffers.map(([label, values]) => ({
      label,
      points: values.map((value, scan) => /** @type {Point} */ ([run.bold.times[scan], value])),
    }));
    byId("plots").replaceChildren();
    const colours = new Map(series.map(({ label }, index) => [label, numberedColour(index)]));
    this.plot = series.length ? new Plot("Predicted BOLD", series, colours, false) : undefined;
    const events = [
      ...run.responses.map(([time, signal, detail]) => ({ time, verb: VERBS[signal], detail })),
      ...run.retrievals
        // A retrieval that the next one cut short, or that the run's end did, gave nothing.
        .filter(({ until }, index) => until <= (run.retrievals[index + 1]?.time ?? run.end))
        .map(({ until, chunk }) => ({ time: until, verb: chunk ? "retrieves" : "fails to retrieve", detail: chunk })),
    ];
    this.events = new EventList(
      events.sort((a, b) => a.time - b.time),
      ({ verb, detail }) => [`${verb} `, make("code", "", detail ?? "")],
      ({ time }) => this.player?.choose({ time, playing: false }),
      this.decimals,
    );
  }

  /**
   * @param {Choices} choices
   * @param {Point} span
   */
  draw(choices, span) {
    const run = this.recording.runs[choices.agent ?? -1];
    if (!run) return;
    if (run !== this.run) this.turnTo(run);
    if (String(span) !== this.spanShown)
      this.ends.forEach((field, end) => (field.value = String(Number(span[end].toFixed(3)))));
    this.spanShown = String(span);
    this.display.draw(run, choices.time);
    this.reasons.update(run, choices.time);
    this.events?.update(choices.time);
    this.plot?.draw(choices, span);
    this.marks.draw(span, choices.agent, () => run.responses.map(([time]) => [time, ""]));
  }
}
