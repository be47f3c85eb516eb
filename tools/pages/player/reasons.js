// The tables that say why a model did as it did: the conflict set, a retrieval's activations, and the visicon.
import { markOf } from "./display.js";
import { byId, make } from "./dom.js";
import { chips } from "./inspector.js";
import { TIME_TOLERANCE, countBy, firstField, latest, timeField } from "./run.js";

const PARTS = ["base", "spread", "mismatch", "noise", "offset"];
const MAX_FEATURES = 60;

/** @param {number | null} value which is `null` for one that is not finite */
const figure = (value) => value?.toFixed(3).replace("-", "−") ?? "–";

/**
 * @param {string[]} headings
 * @param {{cells: (Node | string)[], mark?: string}[]} rows
 * @param {number} count how many there were, of which these are the first
 */
function table(headings, rows, count) {
  const head = make("tr", "", ...headings.map((heading) => make("th", "", heading)));
  const body = rows.map(({ cells, mark }) => make("tr", mark ?? "", ...cells.map((cell) => make("td", "", cell))));
  const more = count > rows.length ? [make("p", "note", `and ${count - rows.length} more`)] : [];
  return rows.length ? [make("div", "scroll", make("table", "", head, ...body)), ...more] : [];
}

/** @type {(name: string, time: number) => HTMLElement} */
const heading = (name, time) => make("h2", "", name, make("span", "", `${time.toFixed(3)} s`));

/** @param {Conflict} conflict */
function conflictSet([time, rivals, count, selected]) {
  const rows = rivals.map(([name, utility], place) => ({
    cells: [name, figure(utility)],
    mark: place === selected ? "chosen" : "",
  }));
  const none = count ? [] : [make("p", "note", "No production matches.")];
  return [heading("Conflict set", time), ...none, ...table(["production", "utility with noise"], rows, count)];
}

/**
 * @param {Retrieval} retrieval
 * @param {boolean} hasEnded
 */
function activations({ time, until, request, chunk, threshold, count, candidates }, hasEnded) {
  const isScored = candidates.some(([, parts]) => parts);
  const used = [...PARTS.keys()].filter((part) => candidates.some(([, parts]) => parts?.[part]));
  const rows = candidates.map(([name, parts]) => ({
    cells: [
      name,
      ...(parts ? [parts.reduce((sum, part) => sum + part), ...used.map((at) => parts[at])] : []).map(figure),
    ],
    mark: name === chunk ? "chosen" : "",
  }));
  const outcome = chunk ?? (count ? "failure: below the threshold" : "failure: no chunk matches");
  const when = `${hasEnded ? "at" : "due at"} ${until.toFixed(3)} s${isScored ? `; threshold ${figure(threshold)}` : ""}`;
  return [
    heading("Retrieval", time),
    make("p", "", make("code", "", request || "any chunk")),
    make("p", "note", `${outcome}, ${when}`),
    ...table(["chunk", ...(isScored ? ["activation"] : []), ...used.map((part) => PARTS[part])], rows, count),
  ];
}

export class Reasons {
  constructor() {
    /** @type {Map<string, unknown[]>} What each section shows. */
    this.shown = new Map();
  }

  /**
   * Fills a section, unless it shows the same things already.
   * @param {string} id
   * @param {unknown[]} subjects the first of which is missing if there is nothing to show
   * @param {() => Node[]} parts
   */
  fill(id, subjects, parts) {
    if (this.shown.get(id)?.every((subject, index) => subject === subjects[index])) return;
    this.shown.set(id, subjects);
    byId(id).hidden = !subjects[0];
    byId(id).replaceChildren(...(subjects[0] ? parts() : []));
  }

  /**
   * @param {ModelRun} run
   * @param {number} time
   */
  update(run, time) {
    // At the moment of a firing, the set that it won says more than the next one.
    const isFiring = time - (latest(run.mind.firings, time, firstField)?.[0] ?? -1) < TIME_TOLERANCE;
    const past = countBy(run.conflicts, isFiring ? time - 3 * TIME_TOLERANCE : time, firstField);
    const conflict = run.conflicts[past - 1];
    this.fill("conflict", [conflict], () => conflictSet(conflict));
    const retrieval = run.retrievals[countBy(run.retrievals, time, timeField) - 1];
    const hasEnded = retrieval?.until <= time + TIME_TOLERANCE;
    this.fill("retrieval", [retrieval, hasEnded], () => activations(retrieval, hasEnded));
    const [since, features] = latest(run.visicons, time, firstField) ?? [0, []];
    const [listed, body] = [features.slice(0, MAX_FEATURES), latest(run.bodies, time, firstField)?.[1]];
    const marks = listed.map((feature) => markOf(feature, body, time));
    this.fill("visicon", [features.length && features, String(marks)], () => {
      const rows = listed.map(({ at, slots }, index) => ({
        cells: [at.join(", "), marks[index], make("div", "chips", ...chips(slots))],
      }));
      return [heading("Visicon", since), ...table(["at", "mark", "slots"], rows, features.length)];
    });
  }
}
