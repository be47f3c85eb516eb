// The chosen mind: the production that fired last or gave an order, its buffers, and its last orders.
import { byId, make, setText, typed } from "./dom.js";
import { firstField, latest, slotsOf, timeField } from "./run.js";

/** A buffer that changed within this many seconds is marked. */
const FRESH = 0.25;

/** @param {string[][]} slots */
export const chips = (slots) => slots.map(([slot, value]) => make("span", "slot", make("i", "", slot), " ", value));

/**
 * A list's items, sorted by a name.
 * @template T
 * @param {T[]} items
 * @param {(item: T) => string} nameOf
 */
function rowsBy(items, nameOf) {
  return [...Map.groupBy(items, nameOf)].map(([name, own]) => {
    const cell = make("dd", "");
    /** @type {T | null | undefined} */
    const shown = null;
    return { own, cell, row: make("div", "", make("dt", "", name), cell), shown: /** @type {unknown} */ (shown) };
  });
}

export class Inspector {
  /**
   * @param {Thinker[]} minds
   * @param {(change: Partial<Choices>) => void} choose
   */
  constructor(minds, choose) {
    this.minds = minds;
    this.choose = choose;
    this.menu = typed("agent", HTMLSelectElement);
    /** @type {number | null | undefined} */
    this.agent = undefined;
    this.buffers = rowsBy(/** @type {BufferChange[]} */ ([]), String);
    this.orders = rowsBy(/** @type {Order[]} */ ([]), String);
  }

  /** @param {number | null} agent */
  turnTo(agent) {
    this.agent = agent;
    this.menu.value = String(agent ?? "");
    const mind = agent === null ? null : this.minds[agent].mind;
    this.buffers = rowsBy(mind?.buffers ?? [], ([, name]) => name);
    this.orders = rowsBy(mind?.orders ?? [], ({ buffer }) => buffer);
    byId("buffers").replaceChildren(...this.buffers.map(({ row }) => row));
    byId("orders").replaceChildren(...this.orders.map(({ row }) => row));
    byId("ordering").hidden = !this.orders.length;
  }

  /** @param {Choices} choices */
  update({ agent, time, cause }) {
    if (agent !== this.agent) this.turnTo(agent);
    const mind = agent === null ? null : this.minds[agent].mind;
    byId("mind").hidden = !mind || time > (mind.full_at ?? Infinity);
    if (!mind || agent === null) return;
    const [fired, name] = cause?.production
      ? [cause.time, cause.production]
      : (latest(mind.firings, time, firstField) ?? []);
    setText(byId("which"), cause?.production ? "Production that gave the order" : "Last production");
    setText(byId("production"), name ?? "none yet");
    setText(byId("fired"), fired === undefined ? "" : `${fired.toFixed(3)} s`);
    const text = name && (this.minds[agent].textOf(name) ?? "It was made while the model ran, and is in no file.");
    setText(byId("source"), text ?? "");
    this.showBuffers(time);
    this.showOrders(time);
  }

  /** @param {number} time */
  showBuffers(time) {
    for (const buffer of this.buffers) {
      const [since, , contents] = latest(buffer.own, time, firstField) ?? [-Infinity, "", ""];
      buffer.row.classList.toggle("fresh", time - since < FRESH);
      if (contents === buffer.shown) continue;
      buffer.shown = contents;
      const isChunk = contents !== "" && contents !== "failure";
      buffer.cell.replaceChildren(
        ...(isChunk ? chips(slotsOf(contents)) : [make("span", contents || "note", contents || "empty")]),
      );
    }
  }

  /** @param {number} time */
  showOrders(time) {
    for (const buffer of this.orders) {
      const order = latest(buffer.own, time, timeField);
      if (order === buffer.shown) continue;
      buffer.shown = order;
      buffer.cell.replaceChildren(...(order ? chips(slotsOf(order.text)) : [make("span", "note", "none yet")]));
      if (!order?.production) continue;
      const link = make("button", "link", `${order.production}, ${order.time.toFixed(2)} s`);
      link.addEventListener("click", () => this.choose({ time: order.time, cause: order, playing: false }));
      buffer.cell.append(link);
    }
  }
}
