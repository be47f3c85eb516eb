// The viewer's hands, for any recording: the transport, the menu of minds, and the keys.
import { byId, listKeys, onWheel, setText, typed } from "./dom.js";
import { TIME_TOLERANCE, countBy, firstField } from "./run.js";
/** @import { Player } from "./player.js" */

const SPEEDS = [0.1, 0.25, 0.5, 1, 2, 4, 8, 16, 32, 64];

export class Controls {
  /**
   * @param {Player} player
   * @param {Binding[]} bindings the stage's own keys
   */
  constructor(player, bindings) {
    this.player = player;
    this.scrub = typed("scrub", HTMLInputElement);
    this.speed = typed("speed", HTMLSelectElement);
    this.bindWidgets();
    this.bindKeys(bindings);
  }

  /** Makes the widgets show the choices. */
  update() {
    const { choices, stage } = this.player;
    const [start, end] = this.player.span;
    Object.assign(this.scrub, { min: start, max: end, value: choices.time });
    this.scrub.style.setProperty("--played", String((choices.time - start) / (end - start || 1)));
    this.speed.value = String(choices.speed);
    byId("play").setAttribute("aria-label", choices.playing ? "Pause" : "Play");
    const [now, last] = [choices.time, end].map((time) => time.toFixed(stage.decimals));
    setText(byId("clock"), `${now.padStart(last.length, "\u2007")} / ${last} s`);
  }

  toggle() {
    const { choices, span } = this.player;
    this.player.choose({ playing: !choices.playing, time: choices.time >= span[1] ? span[0] : choices.time });
  }

  /**
   * Goes to the chosen mind's next or last firing, or without one to the next or last frame.
   * @param {number} way 1 or -1
   */
  step(way) {
    const { choices, stage } = this.player;
    const firings = choices.agent === null ? undefined : stage.minds[choices.agent].mind?.firings;
    const times = firings?.map(firstField) ?? stage.frameTimes();
    const index =
      way > 0 ? countBy(times, choices.time, Number) : countBy(times, choices.time - 3 * TIME_TOLERANCE, Number) - 1;
    this.player.choose({ time: times[index] ?? choices.time, playing: false });
  }

  /**
   * Chooses the next or last mind that was recorded.
   * @param {number} way 1 or -1
   */
  cycle(way) {
    const { choices, stage } = this.player;
    const minds = [...stage.minds.keys()].filter((agent) => stage.minds[agent].mind);
    if (way < 0) minds.reverse();
    this.player.choose({
      agent: minds.find((agent) => choices.agent !== null && (agent - choices.agent) * way > 0) ?? minds[0] ?? null,
    });
  }

  bindWidgets() {
    const { player, scrub, speed } = this;
    const { timeline } = player;
    const [menu, modules] = [player.inspector.menu, timeline.pen.canvas];
    speed.append(...SPEEDS.map((factor) => new Option(`${factor}×`, String(factor))));
    scrub.addEventListener("input", () => player.choose({ time: scrub.valueAsNumber, playing: false }));
    speed.addEventListener("change", () => player.choose({ speed: Number(speed.value) }));
    menu.addEventListener("change", () => player.choose({ agent: menu.value ? Number(menu.value) : null }));
    // A menu that was picked from with the mouse hands the keys back.
    for (const widget of [menu, speed])
      widget.addEventListener("change", () => widget === this.tabbedTo || widget.blur());
    modules.addEventListener("click", (event) =>
      player.choose({ time: timeline.timeAt(event.offsetX), playing: false }),
    );
    onWheel(modules, (factor) => {
      timeline.zoomBy(factor);
      player.redraw();
    });
    const buttons = {
      play: () => this.toggle(),
      help: () => typed("keys", HTMLDialogElement).showModal(),
      earlier: () => this.step(-1),
      later: () => this.step(1),
    };
    for (const [id, action] of Object.entries(buttons)) byId(id).addEventListener("click", action);
  }

  /** @param {Binding[]} own */
  bindKeys(own) {
    const { player } = this;
    const { choices, signal } = player;
    /** @type {Binding[]} */
    const bindings = [
      [[" "], "play or pause", () => this.toggle()],
      [
        ["ArrowLeft", "ArrowRight"],
        "a second back or on; with shift, ten",
        (way, shift) => player.choose({ time: choices.time + way * (shift ? 10 : 1) }),
      ],
      [[",", "."], "a firing back or on; with no mind chosen, a frame", (way) => this.step(way)],
      [["Home", "End"], "the start or the end", (way) => player.choose({ time: way * Infinity })],
      [
        ["[", "]"],
        "slower or faster",
        (way) => player.choose({ speed: SPEEDS[SPEEDS.indexOf(choices.speed) + way] ?? choices.speed }),
      ],
      [["p", "n"], `the previous or the next ${player.stage.noun}`, (way) => this.cycle(way)],
      ...own,
      [["?"], "this list", () => byId("help").click()],
    ];
    listKeys(bindings);
    document.addEventListener(
      "keydown",
      (event) => {
        const target = event.target instanceof Element ? event.target : document.body;
        // Menus and fields keep their keys, and whatever was reached with the tab key keeps the space bar.
        const isTaken =
          target.closest("select, dialog, input[type=number]") ||
          (event.key === " " && target !== this.scrub && target === this.tabbedTo);
        if (isTaken || event.metaKey || event.ctrlKey !== event.altKey) return;
        const pressed = event.key === "=" ? "+" : event.key.toLowerCase();
        for (const [keys, , action] of bindings) {
          const index = keys.findIndex((key) => key.toLowerCase() === pressed);
          if (index < 0) continue;
          event.preventDefault();
          action(index ? 1 : -1, event.shiftKey);
        }
      },
      { signal },
    );
    document.addEventListener(
      "keyup",
      (event) => {
        if (event.key === "Tab") this.tabbedTo = event.target;
      },
      { signal },
    );
  }
}
