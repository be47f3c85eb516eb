// What a model sees and does: its windows, its attention, eye and cursor, and its fingers on the keyboard.
import { byId, makeShape } from "./dom.js";
import { firstField, latest } from "./run.js";
import { extentOf, windowShape } from "./screen.js";

/** Seconds for which a pressed key or a click shows. */
const FLASH = 0.2;
/** Where the mouse lies on the grid of keys, and how far the hands' devices reach. */
const MOUSE = [28, 2];

/**
 * Whether a feature is attended, new or neither.
 * @param {Feature} feature
 * @param {ModelBody | undefined} body
 * @param {number} time
 */
export function markOf({ name, new_until }, body, time) {
  if (body?.attended.some(([own, until]) => own === name && time <= until)) return "attended";
  return time <= new_until ? "new" : "";
}

/** @type {(at: Point | null | undefined, radius: number, kind: string) => Element[]} */
const ring = (at, r, kind) => (at ? [makeShape("circle", { class: kind, cx: at[0], cy: at[1], r })] : []);

export class Display {
  /** @param {ModelRecording["keyboard"]} keyboard */
  constructor(keyboard) {
    this.panes = makeShape("g", {});
    this.signs = makeShape("g", {});
    this.fingers = makeShape("g", {});
    byId("screen").append(this.panes, this.signs);
    /** @type {unknown[]} */
    this.shown = [];
    /** @type {[name: string, cap: Element][]} */
    this.keys = [...keyboard, ["mouse", ...MOUSE]].map(([name, x, y]) => {
      const cap = makeShape("rect", { x: Number(x) - 0.45, y: Number(y) - 0.45, width: 0.9, height: 0.9, rx: 0.15 });
      const label = String(name).replace("keypad-", "");
      byId("keyboard").append(cap, makeShape("text", { x, y }, label.length === 1 ? label : ""));
      return [String(name), cap];
    });
    const mouse = makeShape("rect", { class: "mouse", x: MOUSE[0] - 1.7, y: 1.4, width: 5.4, height: 3.4, rx: 0.7 });
    byId("keyboard").append(mouse, this.fingers, makeShape("text", { x: MOUSE[0] + 1, y: MOUSE[1] + 1.6 }, "mouse"));
    byId("keyboard").setAttribute("viewBox", "-0.6 1.3 32.6 5.4");
  }

  /** @param {ModelRun} run */
  turnTo(run) {
    const windows = run.screens.flatMap(([, windows]) => windows);
    const points = run.visicons.flatMap(([, features]) => features.map(({ at }) => at));
    const isBlank = !windows.length && !points.length;
    byId("screen").setAttribute("viewBox", extentOf(windows, points).join(" "));
    byId("eye-key").hidden = !run.bodies.some(([, { eye }]) => eye);
    const usesHands = run.mind.busy.some(([module]) => module === "motor");
    byId("keyboard").style.display = usesHands ? "" : "none";
    document.body.classList.toggle("blind", isBlank && !usesHands);
  }

  /**
   * @param {ModelRun} run
   * @param {number} time
   */
  draw(run, time) {
    const windows = latest(run.screens, time, firstField)?.[1] ?? [];
    const features = latest(run.visicons, time, firstField)?.[1] ?? [];
    const body = latest(run.bodies, time, firstField)?.[1];
    if (this.shown[0] !== windows || this.shown[1] !== features) {
      this.shown = [windows, features];
      // A task without a window puts its features straight in the visicon.
      const loose = (windows.length ? [] : features).map(({ at: [x, y], slots }) => {
        const { value, kind } = Object.fromEntries(slots);
        return makeShape("text", { class: "loose", x, y }, (value ?? kind ?? "•").replace(/^"|"$/g, ""));
      });
      this.panes.replaceChildren(...windows.map(windowShape), ...loose);
    }
    const [when, signal, detail] = latest(run.responses, time, firstField) ?? [-Infinity];
    const response = time - when < FLASH ? signal : undefined;
    const attended = features.filter((feature) => markOf(feature, body, time) === "attended");
    this.signs.replaceChildren(
      ...attended.flatMap(({ at }) => ring(at, 8, "finst")),
      ...ring(body?.focus, 12, "focus"),
      ...ring(body?.eye, 5, "eye"),
      ...ring(response === "click-mouse" ? body?.cursor : null, 7, "click"),
      ...(body?.cursor ? [makeShape("path", { class: "cursor", d: `M${body.cursor}v13l3.5-3.5h5.5z` })] : []),
    );
    this.fingers.replaceChildren(...(body?.fingers ?? []).flatMap((at) => ring(at, 0.42, "finger")));
    const pressed = response === "click-mouse" ? "mouse" : response === "output-key" && detail;
    for (const [name, cap] of this.keys) cap.classList.toggle("pressed", name === pressed);
  }
}
