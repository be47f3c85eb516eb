// The viewer's hands: buttons, switches, keys, the mouse and touch.
import { coloured } from "./colours.js";
import { byId, clamp, make, setText, typed } from "./dom.js";
import { TIME_TOLERANCE, countBy, firstField } from "./run.js";
/** @import { Player } from "./main.js" */

const SPEEDS = [0.1, 0.25, 0.5, 1, 2, 4, 8, 16, 32, 64];
const ZOOM_STEP = 1.5;
const PAN_STEP = 80;
/** A press that moves fewer pixels than this is a click. */
const SLACK = 5;

/** @param {WheelEvent} event */
const wheelFactor = (event) =>
  Math.exp(-clamp(event.deltaY * (event.deltaMode ? 30 : 1), -200, 200) * (event.ctrlKey ? 0.01 : 0.002));

export class Controls {
  /** @param {Player} player */
  constructor(player) {
    this.player = player;
    this.scrub = typed("scrub", HTMLInputElement);
    this.speed = typed("speed", HTMLSelectElement);
    this.follow = typed("follow", HTMLInputElement);
    this.bindWidgets();
    this.bindSwitches();
    this.bindKeys();
    this.bindMap();
  }

  /** Makes the widgets show the choices. */
  update() {
    const { choices, run } = this.player;
    this.scrub.value = String(choices.time);
    this.scrub.style.setProperty("--played", String((choices.time - run.start) / (run.end - run.start || 1)));
    this.speed.value = String(choices.speed);
    this.follow.checked = choices.follow;
    byId("play").setAttribute("aria-label", choices.playing ? "Pause" : "Play");
    const end = run.end.toFixed(1);
    setText(byId("clock"), `${choices.time.toFixed(2).padStart(end.length + 1, "\u2007")} / ${end} s`);
  }

  toggle() {
    const { choices, run } = this.player;
    this.player.choose({ playing: !choices.playing, time: choices.time >= run.end ? run.start : choices.time });
  }

  /** @param {number} factor */
  zoom(factor) {
    this.player.camera.zoomBy(factor);
    this.player.choose({});
  }

  /**
   * @param {number} right
   * @param {number} down
   */
  pan(right, down) {
    this.player.camera.pan(right, down);
    this.player.choose({ follow: false });
  }

  fit() {
    this.player.camera.fit();
    this.pan(0, 0);
  }

  /**
   * Goes to the chosen agent's next or last firing, or without one to the next or last frame.
   * @param {number} way 1 or -1
   */
  step(way) {
    const { choices, run } = this.player;
    const firings = choices.agent === null ? undefined : run.agents[choices.agent].mind?.firings;
    const times = firings?.map(firstField) ?? run.recording.frames.map(({ time }) => time);
    const index =
      way > 0 ? countBy(times, choices.time, Number) : countBy(times, choices.time - 3 * TIME_TOLERANCE, Number) - 1;
    this.player.choose({ time: times[index] ?? choices.time, playing: false });
  }

  /**
   * Chooses the next or last agent whose mind was recorded.
   * @param {number} way 1 or -1
   */
  cycle(way) {
    const { choices, run } = this.player;
    const minds = [...run.agents.keys()].filter((agent) => run.agents[agent].mind);
    if (way < 0) minds.reverse();
    this.player.choose({
      agent: minds.find((agent) => choices.agent !== null && (agent - choices.agent) * way > 0) ?? minds[0] ?? null,
    });
  }

  bindWidgets() {
    const { player, scrub, speed, follow } = this;
    const { timeline, run } = player;
    const [menu, modules] = [player.inspector.menu, timeline.pen.canvas];
    [scrub.min, scrub.max] = [String(run.start), String(run.end)];
    speed.append(...SPEEDS.map((factor) => new Option(`${factor}×`, String(factor))));
    scrub.addEventListener("input", () => player.choose({ time: scrub.valueAsNumber, playing: false }));
    speed.addEventListener("change", () => player.choose({ speed: Number(speed.value) }));
    follow.addEventListener("change", () => player.choose({ follow: follow.checked }));
    menu.addEventListener("change", () => player.choose({ agent: menu.value ? Number(menu.value) : null }));
    // A menu that was picked from with the mouse hands the keys back.
    for (const widget of [menu, speed])
      widget.addEventListener("change", () => widget === this.tabbedTo || widget.blur());
    modules.addEventListener("click", (event) =>
      player.choose({ time: timeline.timeAt(event.offsetX), playing: false }),
    );
    modules.addEventListener(
      "wheel",
      (event) => {
        event.preventDefault();
        timeline.zoomBy(wheelFactor(event));
        player.choose({});
      },
      { passive: false },
    );
    const buttons = {
      play: () => this.toggle(),
      "zoom-in": () => this.zoom(ZOOM_STEP),
      "zoom-out": () => this.zoom(1 / ZOOM_STEP),
      fit: () => this.fit(),
      help: () => typed("keys", HTMLDialogElement).showModal(),
      earlier: () => this.step(-1),
      later: () => this.step(1),
    };
    for (const [id, action] of Object.entries(buttons)) byId(id).addEventListener("click", action);
  }

  bindSwitches() {
    const { player } = this;
    const { shown, layers } = player.choices;
    /** @type {(name: string, colour: string, set: (on: boolean) => void) => void} */
    const add = (name, colour, set) => {
      const box = Object.assign(make("input", ""), { type: "checkbox", checked: true });
      box.addEventListener("change", () => {
        set(box.checked);
        player.choose({});
      });
      byId("switches").append(coloured(make("label", "switch", box, name), colour));
    };
    for (const part of /** @type {(keyof Choices["shown"])[]} */ (Object.keys(shown)))
      add(part, "c7", (on) => (shown[part] = on));
    player.layers.layers.forEach(({ name }, layer) =>
      add(name, player.layers.colours[layer], (on) => (layers[layer] = on)),
    );
  }

  bindKeys() {
    const { player } = this;
    const { choices, run } = player;
    /** @type {[keys: string[], meaning: string, action: (way: number, shift: boolean) => void][]} */
    const bindings = [
      [[" "], "play or pause", () => this.toggle()],
      [
        ["ArrowLeft", "ArrowRight"],
        "a second back or on; with shift, ten",
        (way, shift) => player.choose({ time: choices.time + way * (shift ? 10 : 1) }),
      ],
      [[",", "."], "a firing back or on; with no agent chosen, a frame", (way) => this.step(way)],
      [["Home", "End"], "the start or the end", (way) => player.choose({ time: way < 0 ? run.start : run.end })],
      [
        ["[", "]"],
        "slower or faster",
        (way) => player.choose({ speed: SPEEDS[SPEEDS.indexOf(choices.speed) + way] ?? choices.speed }),
      ],
      [["-", "+"], "zoom out or in", (way) => this.zoom(ZOOM_STEP ** way)],
      [["a", "d"], "pan west or east", (way) => this.pan(-way * PAN_STEP, 0)],
      [["s", "w"], "pan south or north", (way) => this.pan(0, way * PAN_STEP)],
      [["0"], "show the whole map", () => this.fit()],
      [["p", "n"], "the previous or the next agent", (way) => this.cycle(way)],
      [["f"], "follow the chosen agent", () => player.choose({ follow: !choices.follow })],
      [["Escape"], "choose no agent", () => player.choose({ agent: null })],
      [["?"], "this list", () => byId("help").click()],
    ];
    /** @type {Record<string, string>} */
    const caps = { " ": "space", ArrowLeft: "←", ArrowRight: "→", Escape: "esc" };
    for (const [keys, meaning] of bindings) {
      byId("key-list").append(
        make("dt", "", ...keys.map((key) => make("kbd", "", caps[key] ?? key.toLowerCase()))),
        make("dd", "", meaning),
      );
    }
    document.addEventListener("keydown", (event) => {
      const target = event.target instanceof Element ? event.target : document.body;
      // Menus keep their keys, and whatever was reached with the tab key keeps the space bar.
      const isTaken =
        target.closest("select, dialog") || (event.key === " " && target !== this.scrub && target === this.tabbedTo);
      if (isTaken || event.metaKey || event.ctrlKey !== event.altKey) return;
      const pressed = event.key === "=" ? "+" : event.key.toLowerCase();
      for (const [keys, , action] of bindings) {
        const index = keys.findIndex((key) => key.toLowerCase() === pressed);
        if (index < 0) continue;
        event.preventDefault();
        action(index ? 1 : -1, event.shiftKey);
      }
    });
    document.addEventListener("keyup", (event) => {
      if (event.key === "Tab") this.tabbedTo = event.target;
    });
  }

  bindMap() {
    const { player } = this;
    const { canvas } = player.pen;
    /** @type {Map<number, Point>} */
    const pressed = new Map();
    let moved = 0;
    /** @type {(event: MouseEvent) => Point} */
    const place = (event) => [event.offsetX, event.offsetY];
    canvas.addEventListener("pointerdown", (event) => {
      if (event.button) return;
      canvas.setPointerCapture(event.pointerId);
      moved = pressed.size ? Infinity : 0;
      pressed.set(event.pointerId, place(event));
    });
    canvas.addEventListener("pointermove", (event) => {
      const [before, now] = [pressed.get(event.pointerId), place(event)];
      if (!before) {
        const agent = player.action?.agentAt(now) ?? null;
        [canvas.style.cursor, canvas.title] = agent === null ? ["", ""] : ["pointer", player.run.agents[agent].name];
        return;
      }
      pressed.set(event.pointerId, now);
      moved += Math.hypot(now[0] - before[0], now[1] - before[1]);
      const other = [...pressed].find(([id]) => id !== event.pointerId)?.[1];
      if (other) {
        const gap = (/** @type {Point} */ [x, y]) => Math.max(Math.hypot(x - other[0], y - other[1]), 1);
        player.camera.zoomBy(gap(now) / gap(before), other);
        player.choose({});
      } else if (moved > SLACK) {
        this.pan(now[0] - before[0], now[1] - before[1]);
      }
    });
    canvas.addEventListener("pointerup", (event) => {
      if (pressed.delete(event.pointerId) && moved <= SLACK)
        player.choose({ agent: player.action?.agentAt(place(event)) ?? null });
    });
    canvas.addEventListener("pointercancel", (event) => pressed.delete(event.pointerId));
    canvas.addEventListener(
      "wheel",
      (event) => {
        event.preventDefault();
        player.camera.zoomBy(wheelFactor(event), place(event));
        player.choose({});
      },
      { passive: false },
    );
  }
}
