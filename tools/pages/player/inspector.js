// The chosen agent: its body's state, the production that fired last, and its buffers.
import { byId, make, setText, typed } from "./dom.js";
import { firstField, latest, slotsOf } from "./run.js";
/** @import { Run } from "./run.js" */

const STANCES = ["standing", "crouching", "prone"];
/** A buffer that changed within this many seconds is marked. */
const FRESH = 0.25;

export class Inspector {
  /** @param {Run} run */
  constructor(run) {
    this.run = run;
    this.menu = typed("agent", HTMLSelectElement);
    /** @type {number | null | undefined} */
    this.agent = undefined;
    /** @type {{changes: BufferChange[], row: HTMLElement, cell: HTMLElement, contents?: string}[]} */
    this.buffers = [];
    const partly = run.agents.some(({ mind }) => !mind);
    const groups = run.recording.sides.map((label) => Object.assign(make("optgroup", ""), { label }));
    run.agents.forEach(({ name, side, mind }, agent) => {
      groups[side].append(new Option(partly && mind ? `${name} (mind recorded)` : name, String(agent)));
    });
    this.menu.append(...groups.filter((group) => group.children.length));
  }

  /** @param {number | null} agent */
  choose(agent) {
    this.agent = agent;
    this.menu.value = String(agent ?? "");
    const mind = agent === null ? null : this.run.agents[agent].mind;
    byId("inspector").className = agent === null ? "" : `c${this.run.colour(agent)}`;
    byId("following").hidden = agent === null;
    byId("mind").hidden = !mind;
    const names = [...new Set(mind?.buffers.map(([, name]) => name))];
    this.buffers = names.map((name) => {
      const [cell, changes] = [make("dd", ""), mind?.buffers.filter((change) => change[1] === name) ?? []];
      return { changes, cell, row: make("div", "", make("dt", "", name), cell) };
    });
    byId("buffers").replaceChildren(...this.buffers.map(({ row }) => row));
  }

  /**
   * @param {Choices} choices
   * @param {Pose[]} poses
   */
  update({ agent, time }, poses) {
    if (agent !== this.agent) this.choose(agent);
    if (agent === null) return setText(byId("about"), "Click an agent on the map to see what is on its mind.");
    const { name, kind, rules, mind } = this.run.agents[agent];
    const [, , , health, suppression, stance] = poses[agent];
    const state = health ? [STANCES[stance], `health ${Math.round(health * 100)}%`] : ["down"];
    if (health && suppression) state.push(`suppressed ${Math.round(suppression * 100)}%`);
    const lines = [[kind, ...state].join(" · "), rules.map((file) => file.split(/[/\\:]/).pop()).join(" + ")];
    if (!mind) lines.push(`In a crowd only some minds are recorded. For this one, run again with --mind ${name}`);
    const isFull = time > (mind?.full_at ?? Infinity);
    if (isFull)
      lines.push(`The record of this mind ends at ${mind?.full_at} s. For more, run again with --mind ${name}`);
    setText(byId("about"), lines.join("\n"));
    byId("mind").hidden = !mind || isFull;
    if (!mind) return;

    const firing = latest(mind.firings, time, firstField);
    const source = this.run.recording.productions?.findLast(
      ([file, name]) => name === firing?.[1] && rules.includes(file),
    );
    setText(byId("production"), firing?.[1] ?? "none yet");
    setText(byId("fired"), firing ? `${firing[0].toFixed(3)} s` : "");
    setText(byId("source"), source?.[2] ?? (firing ? "It was made while the model ran, and is in no file." : ""));
    for (const buffer of this.buffers) {
      const [since, , contents] = latest(buffer.changes, time, firstField) ?? [-Infinity, "", ""];
      buffer.row.classList.toggle("fresh", time - since < FRESH);
      if (contents === buffer.contents) continue;
      buffer.contents = contents;
      const isChunk = contents !== "" && contents !== "failure";
      buffer.cell.replaceChildren(
        ...(isChunk
          ? slotsOf(contents).map(([slot, value]) => make("span", "slot", make("i", "", slot), " ", value))
          : [make("span", contents || "note", contents || "empty")]),
      );
    }
  }
}
