// Steering the camera: the zoom buttons, keys, the mouse and touch.
import { byId, onWheel } from "./dom.js";
/** @import { Player } from "./player.js" */
/** @import { WorldStage } from "./world.js" */

const ZOOM_STEP = 1.5;
const PAN_STEP = 80;
/** A press that moves fewer pixels than this is a click. */
const SLACK = 5;

export class Gestures {
  /**
   * @param {Player} player
   * @param {WorldStage} stage
   */
  constructor(player, stage) {
    this.player = player;
    this.stage = stage;
    byId("zoom-in").addEventListener("click", () => this.zoom(ZOOM_STEP));
    byId("zoom-out").addEventListener("click", () => this.zoom(1 / ZOOM_STEP));
    byId("fit").addEventListener("click", () => this.fit());
    onWheel(stage.pen.canvas, (factor, place) => this.zoom(factor, place));
    this.bindMap();
  }

  /** @returns {Binding[]} */
  keys() {
    const { player } = this;
    return [
      [["-", "+"], "zoom out or in", (way) => this.zoom(ZOOM_STEP ** way)],
      [["a", "d"], "pan west or east", (way) => this.pan(-way * PAN_STEP, 0)],
      [["s", "w"], "pan south or north", (way) => this.pan(0, way * PAN_STEP)],
      [["0"], "show the whole map", () => this.fit()],
      [["f"], "follow the chosen agent", () => player.choose({ follow: !player.choices.follow })],
      [["Escape"], "choose no agent", () => player.choose({ agent: null })],
    ];
  }

  /**
   * @param {number} factor
   * @param {Point} [pivot]
   */
  zoom(factor, pivot) {
    this.stage.camera.zoomBy(factor, pivot);
    this.player.redraw();
  }

  /**
   * @param {number} right
   * @param {number} down
   */
  pan(right, down) {
    this.stage.camera.pan(right, down);
    this.player.choose({ follow: false });
  }

  fit() {
    this.stage.camera.fit();
    this.pan(0, 0);
  }

  bindMap() {
    const { player, stage } = this;
    const { canvas } = stage.pen;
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
        const agent = stage.action?.agentAt(now) ?? null;
        [canvas.style.cursor, canvas.title] = agent === null ? ["", ""] : ["pointer", stage.run.agents[agent].name];
        return;
      }
      pressed.set(event.pointerId, now);
      moved += Math.hypot(now[0] - before[0], now[1] - before[1]);
      const other = [...pressed].find(([id]) => id !== event.pointerId)?.[1];
      if (other) {
        const gap = (/** @type {Point} */ [x, y]) => Math.max(Math.hypot(x - other[0], y - other[1]), 1);
        this.zoom(gap(now) / gap(before), other);
      } else if (moved > SLACK) {
        this.pan(now[0] - before[0], now[1] - before[1]);
      }
    });
    canvas.addEventListener("pointerup", (event) => {
      if (pressed.delete(event.pointerId) && moved <= SLACK)
        player.choose({ agent: stage.action?.agentAt(place(event)) ?? null });
    });
    canvas.addEventListener("pointercancel", (event) => pressed.delete(event.pointerId));
  }
}
