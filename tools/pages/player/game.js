// A player's page for a game: keys and the mouse go to the server, and what the agent perceives comes back.
import { byId, listKeys, make, mount, onWheel, setText, typed } from "./dom.js";
import { openReplay } from "./replay.js";
import { Sight } from "./sight.js";
import { connect } from "./socket.js";

/** Which way each key walks, by its place on the keyboard. @type {Record<string, Point>} */
const WAYS = {
  KeyW: [0, 1],
  KeyA: [-1, 0],
  KeyS: [0, -1],
  KeyD: [1, 0],
  ArrowUp: [0, 1],
  ArrowLeft: [-1, 0],
  ArrowDown: [0, -1],
  ArrowRight: [1, 0],
};
const MAX_MESSAGES = 8;
/** Milliseconds for which a remark shows. */
const REMARK_TIME = 2500;

/** @type {[string[], string][]} */
const CONTROLS = [
  [["w", "a", "s", "d"], "walk; with shift, run"],
  [["mouse"], "look"],
  [["right click"], "go there"],
  [["click"], "an aimed shot"],
  [[" "], "a hasty shot"],
  [["g"], "throw a grenade"],
  [["e"], "open or shut a door"],
  [["c", "x"], "crouch or lie down; again, stand"],
  [["wheel"], "zoom"],
  [["p"], "pause"],
];

/** @param {number} share */
const percent = (share) => `${Math.round(share * 100)}%`;

/**
 * A signal in short: what it says, and then how it is sent. The slots that are filled in for the player are left out.
 * @param {string} text such as `radio message bend place ? side near`
 */
function signalLabel(text) {
  const [how, ...words] = text.split(" ");
  const said = words.flatMap((slot, index) => {
    const value = words[index + 1];
    return index % 2 || value === "?" ? [] : [slot === "message" ? value : `${slot} ${value}`];
  });
  return make("span", "", make("b", "", said.join(", ") || words.join(" ")), " ", make("span", "note", how));
}

class Game {
  constructor() {
    this.signal = mount("game-page");
    listKeys(CONTROLS);
    this.line = connect(
      (message) => this.receive(message),
      () => "The game has been stopped. The terminal says where it was saved.",
    );
    /** @type {Set<string>} The keys that are down. */
    this.held = new Set();
    this.isRunning = false;
    /** @type {Point | null} */
    this.pointer = null;
    this.steering = "";
    this.remarkTimer = 0;
    this.bindKeys();
    this.bindWidgets();
    requestAnimationFrame((now) => this.frame(now));
  }

  /** @param {{briefing?: Briefing, turn?: Turn, banner?: string, replay?: Recording, agent?: number}} message */
  receive({ briefing, turn, banner, replay, agent }) {
    if (briefing) this.brief(briefing);
    if (turn) this.show(turn);
    if (banner !== undefined) setText(byId("banner"), banner);
    if (!replay) return;
    this.line.close();
    const player = openReplay(replay);
    player.followAddress();
    const fall = replay.events.find((event) => event.event === "hit" && event.fatal && event.victim === agent);
    player.choose({ agent, time: fall?.time ?? Infinity });
  }

  /** @param {Briefing} briefing */
  brief(briefing) {
    this.sight = new Sight(briefing);
    document.title = `${briefing.own.name} · ${briefing.title}`;
    setText(byId("title"), briefing.title);
    setText(byId("who"), `You are ${briefing.own.name}`);
    const rows = briefing.signals.map((text, index) => {
      const button = make("button", "", make("kbd", "", index < 9 ? String(index + 1) : "·"), signalLabel(text));
      button.title = text;
      button.addEventListener("click", () => this.send(text));
      return make("li", "", button);
    });
    byId("signals").replaceChildren(...rows);
  }

  /** @param {Turn} turn */
  show(turn) {
    this.sight?.see(turn);
    const { strain, stance, ammunition, grenades, weapon_busy: isBusy, position } = turn.percepts.own;
    setText(byId("clock"), `${turn.time.toFixed(1)} s`);
    const state = {
      health: turn.up ? percent(1 - strain[1]) : "down",
      stance,
      rounds: `${ammunition}${isBusy ? ", busy" : ""}`,
      grenades: String(grenades),
      suppressed: percent(strain[0]),
      at: position.map((metres) => metres.toFixed(1)).join(", "),
    };
    for (const [name, value] of Object.entries(state)) {
      const id = `own-${name}`;
      if (!byId(id)) byId("state").append(make("div", "", make("dt", "", name), Object.assign(make("dd", ""), { id })));
      setText(byId(id), value);
    }
    for (const text of turn.messages)
      byId("messages").prepend(make("li", "", make("time", "", turn.time.toFixed(1)), text));
    while (byId("messages").children.length > MAX_MESSAGES) byId("messages").lastChild?.remove();
    const remark = turn.remark ?? turn.messages.at(-1);
    if (!remark) return;
    setText(byId("remark"), remark);
    clearTimeout(this.remarkTimer);
    this.remarkTimer = window.setTimeout(() => this.signal.aborted || setText(byId("remark"), ""), REMARK_TIME);
  }

  /** The place on the map that is being pointed at. */
  aim() {
    const at = this.pointer && this.sight?.camera.toMap(this.pointer);
    return at?.map((metres) => Math.round(metres * 100) / 100) ?? null;
  }

  /** Sends how the legs and the eyes are being steered, if that has changed. */
  steer() {
    const ways = [...this.held].map((code) => WAYS[code]);
    const walk = [0, 1].map((axis) => Math.sign(ways.reduce((sum, way) => sum + way[axis], 0)));
    const steer = { walk, run: this.isRunning, aim: this.aim() };
    if (JSON.stringify(steer) !== this.steering && this.line.send({ steer }) !== false)
      this.steering = JSON.stringify(steer);
  }

  /** @param {unknown} command */
  act(command) {
    this.steer();
    this.line.send(command);
  }

  /** @param {string} text */
  send(text) {
    this.act({ signal: text });
  }

  /** @param {"aimed" | "hasty"} mode */
  fire(mode) {
    this.act({ fire: { mode, agent: this.pointer && this.sight?.figureAt(this.pointer) } });
  }

  bindKeys() {
    const { signal } = this;
    /** @type {Record<string, () => void>} */
    const actions = {
      " ": () => this.fire("hasty"),
      g: () => this.act("throw"),
      e: () => this.act("door"),
      c: () => this.act({ stance: "crouching" }),
      x: () => this.act({ stance: "prone" }),
      p: () => this.act("pause"),
    };
    const press = (/** @type {KeyboardEvent} */ event) => {
      const isTaken = event.target instanceof HTMLInputElement || event.ctrlKey || event.metaKey || event.altKey;
      const isDown = event.type === "keydown" && !isTaken;
      this.isRunning = event.shiftKey;
      if (event.code in WAYS) this.held[isDown ? "add" : "delete"](event.code);
      this.steer();
      const text = this.sight?.briefing.signals[Number(/^Digit([1-9])$/.exec(event.code)?.[1]) - 1];
      const action = text ? () => this.send(text) : event.code in WAYS ? () => {} : actions[event.key.toLowerCase()];
      if (!isDown || !action) return;
      event.preventDefault();
      if (!event.repeat) action();
    };
    document.addEventListener("keydown", press, { signal });
    document.addEventListener("keyup", press, { signal });
    addEventListener("blur", () => (this.held.clear(), this.steer()), { signal });
  }

  bindWidgets() {
    const [map, words] = [byId("map"), typed("words", HTMLInputElement)];
    map.addEventListener("pointermove", (event) => (this.pointer = [event.offsetX, event.offsetY]));
    map.addEventListener("contextmenu", (event) => event.preventDefault());
    map.addEventListener("pointerdown", (event) => {
      this.pointer = [event.offsetX, event.offsetY];
      // A finger has no buttons: it fires at a figure, and goes anywhere else.
      const isShot =
        event.pointerType === "touch" ? (this.sight?.figureAt(this.pointer) ?? null) !== null : !event.button;
      if (isShot) this.fire("aimed");
      else this.act("go");
    });
    onWheel(map, (factor) => {
      this.sight?.camera.zoomBy(factor);
      if (this.sight) this.sight.isZoomed = true;
    });
    byId("compose").addEventListener("submit", (event) => {
      event.preventDefault();
      this.send(words.value);
      words.blur();
    });
    byId("quit").addEventListener("click", () => this.act("quit"));
  }

  /** @param {number} now in milliseconds */
  frame(now) {
    if (this.signal.aborted) return;
    this.sight?.draw(now, this.pointer);
    this.steer();
    requestAnimationFrame((now) => this.frame(now));
  }
}

export function playGame() {
  new Game();
}
