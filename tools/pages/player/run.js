// Questions about the recording: what was where, and what had happened, at a given time.
import { numberedColour } from "./colours.js";

/** Past the colours that series are likely to take. */
const FIRST_SPARE_COLOUR = 40;
/** Times in the recording are sums of ticks, so they may be off by this much. */
export const TIME_TOLERANCE = 1e-6;
/** In the order of their numbers in a pose. */
export const STANCES = ["standing", "crouching", "prone"];

/**
 * How many items of a list in order of time have happened by `time`.
 * @template T
 * @param {T[]} items
 * @param {number} time
 * @param {(item: T) => number} timeOf
 */
export function countBy(items, time, timeOf) {
  let [low, high] = [0, items.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (timeOf(items[middle]) <= time + TIME_TOLERANCE) low = middle + 1;
    else high = middle;
  }
  return low;
}

/**
 * The latest item that has happened by `time`.
 * @template T
 * @param {T[]} items
 * @param {number} time
 * @param {(item: T) => number} timeOf
 * @returns {T | undefined}
 */
export function latest(items, time, timeOf) {
  return items[countBy(items, time, timeOf) - 1];
}

/** @param {{time: number}} item */
export const timeField = (item) => item.time;

/** @param {[number, ...unknown[]]} item */
export const firstField = (item) => item[0];

/**
 * A chunk's slots and values. A value may be a string, a name in bars or a list, and so may hold spaces.
 * @param {string} contents
 */
export function slotsOf(contents) {
  /** @type {string[]} */
  const words = [];
  let depth = 0;
  for (const [word] of contents.matchAll(/(?:"(?:\\.|[^"\\])*"|\|[^|]*\||\S)+/gs)) {
    words.push(depth > 0 ? `${words.pop()} ${word}` : word);
    const bare = word.replace(/"(?:\\.|[^"\\])*"|\|[^|]*\|/gs, "");
    depth += bare.split("(").length - bare.split(")").length;
  }
  return words.flatMap((slot, index) => (index % 2 ? [] : [[slot, words[index + 1] ?? ""]]));
}

/**
 * A signal in a few words: how it was sent, and its slots.
 * @param {{how: string, text: string}} signal
 */
export function spoken({ how, text }) {
  const parts = slotsOf(text).map(([slot, value]) => (slot === "message" ? value : `${slot} ${value}`));
  return `${how}: ${parts.join(", ")}`;
}

/**
 * The order behind an event: the last of its kind that the agent's mind gave before it.
 * @param {Happening} event
 * @param {Order[]} orders
 */
export function orderBehind(event, orders) {
  /** @type {(order: Order) => boolean} */
  const fits = ({ buffer, text, busy }) => {
    if (event.event !== "signal") return buffer === "weapon" && !busy;
    // Signals queue up, so one is known by what it says.
    return (
      buffer === "signal" &&
      slotsOf(event.text).every(([slot, value]) => text.includes(`${slot} ${value}`) || slot !== "message")
    );
  };
  for (let index = countBy(orders, event.time - 3 * TIME_TOLERANCE, timeField) - 1; index >= 0; index--)
    if (fits(orders[index])) return orders[index];
  return undefined;
}

export class Run {
  /** @param {Recording} recording */
  constructor(recording) {
    this.recording = recording;
    this.agents = recording.agents;
    this.start = recording.frames[0].time;
    this.end = recording.frames[recording.frames.length - 1].time;
    /** Each side's colour, of which the theme has too few for a ninth. */
    this.colours = recording.colours.map((colour, side, all) =>
      numberedColour(all.indexOf(colour) < side ? FIRST_SPARE_COLOUR + side : colour),
    );
    /** Each door's changes. */
    this.swings = recording.map.doors.map(([, open]) => [{ time: -Infinity, open }]);
    /** @type {{time: number, until: number, by: number, line: Segment}[]} */
    this.grenades = [];
    for (const event of recording.events) {
      if (event.event === "door") this.swings[event.door].push(event);
      if (event.event === "throw") this.grenades.push({ ...event, until: Infinity });
      if (event.event === "blast") {
        const grenade = this.grenades.find(({ by, until }) => by === event.by && until === Infinity);
        if (grenade) grenade.until = event.time;
      }
    }
  }

  /**
   * The name of an agent's colour.
   * @param {number} agent
   */
  colour(agent) {
    return this.colours[this.agents[agent].side];
  }

  /**
   * Every body, moved smoothly between frames.
   * @param {number} time
   * @returns {Pose[]}
   */
  poses(time) {
    const { frames } = this.recording;
    const index = Math.max(countBy(frames, time, timeField), 1);
    const [before, after] = [frames[index - 1], frames[index]];
    if (!after) return before.bodies;
    const share = (time - before.time) / (after.time - before.time);
    return before.bodies.map(([x, y, heading, health, suppression, stance], agent) => {
      const [nextX, nextY, nextHeading] = after.bodies[agent];
      const turn = Math.atan2(Math.sin(nextHeading - heading), Math.cos(nextHeading - heading));
      return [x + (nextX - x) * share, y + (nextY - y) * share, heading + turn * share, health, suppression, stance];
    });
  }

  /**
   * Where an agent was in the frames after `from`, up to `to`.
   * @param {number} agent
   * @param {number} from
   * @param {number} to
   * @returns {Point[]}
   */
  trail(agent, from, to) {
    const { frames } = this.recording;
    const within = frames.slice(countBy(frames, from, timeField), countBy(frames, to, timeField));
    return within.map(({ bodies }) => [bodies[agent][0], bodies[agent][1]]);
  }

  /**
   * The events after `from`, up to `to`.
   * @param {number} from
   * @param {number} to
   */
  events(from, to) {
    const { events } = this.recording;
    return events.slice(countBy(events, from, timeField), countBy(events, to, timeField));
  }

  /**
   * The doors that are open, or those that are shut.
   * @param {number} time
   * @param {boolean} open
   */
  doors(time, open) {
    const doors = this.recording.map.doors.filter(
      (_, door) => latest(this.swings[door], time, timeField)?.open === open,
    );
    return doors.map(([ends]) => ends);
  }
}
