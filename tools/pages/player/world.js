// The stage of a scenario: the map, its switches, the tally, the plots, the events and the metrics.
import { Action } from "./action.js";
import { Camera } from "./camera.js";
import { coloured } from "./colours.js";
import { brief, byId, make, setText, typed } from "./dom.js";
import { EventList, Marks } from "./events.js";
import { Gestures } from "./gestures.js";
import { Ground, drawScaleBar } from "./ground.js";
import { Layers } from "./layers.js";
import { Pen } from "./pen.js";
import { Plot } from "./plot.js";
import { Run, STANCES, orderBehind, spoken } from "./run.js";
/** @import { Player } from "./player.js" */

export class WorldStage {
  noun = "agent";
  decimals = 2;
  firstAgent = null;

  /** @param {Recording} recording */
  constructor(recording) {
    this.run = new Run(recording);
    /** @type {Thinker[]} */
    this.minds = recording.agents.map(({ name, mind, rules }) => ({
      name,
      mind,
      textOf: (wanted) => recording.productions?.findLast(([file, own]) => own === wanted && rules.includes(file))?.[2],
    }));
    this.pen = new Pen(typed("map", HTMLCanvasElement));
    this.camera = new Camera(recording.map.bounds);
    this.ground = new Ground(recording.map);
    this.layers = new Layers(recording.layers);
    this.marks = new Marks();
    this.plots = recording.layers
      .filter(({ series }) => series.length)
      .map(({ name, series }) => new Plot(name, series, this.layers.seriesColours, name.startsWith("confidence")));
    this.tallies = recording.sides.map((name, side) => {
      const members = [...recording.agents.keys()].filter((agent) => recording.agents[agent].side === side);
      const count = make("b", "");
      if (members.length) byId("tally").append(coloured(make("li", "", `${name} `, count), this.run.colours[side]));
      return { members, count };
    });
    const rows = Object.entries(recording.metrics).map(([name, value]) =>
      make("div", "", make("dt", "", name), make("dd", "", brief(value))),
    );
    byId("metrics").append(...rows);
    byId("outcome").hidden = !rows.length;
    this.fillMenu();
  }

  /** @returns {Point} */
  span() {
    return [this.run.start, this.run.end];
  }

  frameTimes() {
    return this.run.recording.frames.map(({ time }) => time);
  }

  fillMenu() {
    const { agents, sides } = this.run.recording;
    const partly = agents.some(({ mind, played }) => !mind && !played);
    const groups = sides.map((label) => Object.assign(make("optgroup", ""), { label }));
    agents.forEach(({ name, side, mind, played }, agent) => {
      const note = played ? " (played)" : partly && mind ? " (mind recorded)" : "";
      groups[side].append(new Option(name + note, String(agent)));
    });
    byId("agent").append(new Option("Choose an agent…", ""), ...groups.filter((group) => group.children.length));
  }

  /**
   * Hands the stage's own widgets to the player, and gives its keys.
   * @param {Player} player
   */
  bind(player) {
    const follow = typed("follow", HTMLInputElement);
    follow.addEventListener("change", () => player.choose({ follow: follow.checked }));
    this.bindSwitches(player);
    this.events = new EventList(
      this.run.recording.events.filter(({ event }) => ["shot", "hit", "throw", "signal"].includes(event)),
      (event) => this.describe(event),
      (event) => player.choose({ time: event.time, agent: event.by, cause: this.cause(event), playing: false }),
      this.decimals,
    );
    return new Gestures(player, this).keys();
  }

  /** @param {Player} player */
  bindSwitches(player) {
    const { choices } = player;
    /** @type {(name: string, colour: string, get: () => boolean, set: (on: boolean) => void) => () => void} */
    const add = (name, colour, get, set) => {
      const box = Object.assign(make("input", ""), { type: "checkbox" });
      box.addEventListener("change", () => {
        set(box.checked);
        player.redraw();
      });
      byId("switches").append(coloured(make("label", "switch", box, name), colour));
      return () => (box.checked = get());
    };
    const parts = /** @type {(keyof Choices["shown"])[]} */ (Object.keys(choices.shown));
    this.switches = parts.map((part) =>
      add(
        part,
        "c7",
        () => choices.shown[part],
        (on) => (choices.shown[part] = on),
      ),
    );
    this.layers.layers.forEach(({ name, frames }, layer) => {
      const [colour, isOn] = [this.layers.colours[layer], () => !choices.hiddenLayers.has(name)];
      this.switches?.push(add(name, colour, isOn, (on) => choices.hiddenLayers[on ? "delete" : "add"](name)));
      if (!frames.some(({ shapes }) => shapes.some(({ shape }) => shape === "heat"))) return;
      const scale = make("span", "scale", "0", make("i", "", "¼"), "1 of the highest density");
      byId("switches").append(coloured(scale, colour));
    });
  }

  /**
   * The order that led to an event. A hit is that of a shot or of a grenade, which was thrown a while before.
   * @param {Happening} event
   */
  cause(event) {
    const { run } = this;
    const [mind, isOwn] = [run.agents[event.by].mind, (/** @type {{by: number}} */ { by }) => by === event.by];
    const grenade = run.grenades.find((grenade) => isOwn(grenade) && grenade.until === event.time);
    const deed = event.event === "hit" && grenade ? { ...event, time: grenade.time } : event;
    return (deed.time <= (mind?.full_at ?? Infinity) && orderBehind(deed, mind?.orders ?? [])) || null;
  }

  /** @param {Happening} event */
  describe(event) {
    const name = (/** @type {number} */ agent) =>
      coloured(make("b", "", this.run.agents[agent].name), this.run.colour(agent));
    const production = this.cause(event)?.production;
    const words = [name(event.by), " throws a grenade"];
    if (event.event === "hit") words.splice(1, 1, event.fatal ? " downs " : " hits ", name(event.victim));
    if (event.event === "shot") words[1] = event.aimed ? " fires" : " fires hastily";
    if (event.event === "signal") words[1] = ` ${spoken(event)}`;
    return production ? [...words, " ", make("code", "", production)] : words;
  }

  /**
   * @param {Choices} choices
   * @param {Point} span
   */
  draw(choices, span) {
    const { run } = this;
    const poses = run.poses(choices.time);
    for (const { members, count } of this.tallies)
      setText(count, `${members.filter((agent) => poses[agent][3]).length}/${members.length}`);
    this.switches?.forEach((update) => update());
    this.describeAgent(choices, poses);
    this.events?.update(choices.time);
    this.plots.forEach((plot) => plot.draw(choices, span));
    this.marks.draw(span, "", () =>
      run.recording.events.flatMap((event) => {
        if (event.event === "hit" && event.fatal) return [[event.time, run.colour(event.victim)]];
        return event.event === "shot" || event.event === "blast" ? [[event.time, ""]] : [];
      }),
    );
    this.drawMap(choices, poses);
  }

  /**
   * @param {Choices} choices
   * @param {Pose[]} poses
   */
  describeAgent({ agent, time, follow }, poses) {
    typed("follow", HTMLInputElement).checked = follow;
    byId("following").hidden = agent === null;
    byId("inspector").style.setProperty("--c", agent === null ? "" : `var(--${this.run.colour(agent)})`);
    if (agent === null) return setText(byId("about"), "Click an agent on the map to see what is on its mind.");
    const { name, kind, rules, mind, played } = this.run.agents[agent];
    const [, , , health, suppression, stance] = poses[agent];
    const state = health ? [STANCES[stance], `health ${Math.round(health * 100)}%`] : ["down"];
    if (health && suppression) state.push(`suppressed ${Math.round(suppression * 100)}%`);
    const lines = [[kind, ...state].join(" · "), rules.map((file) => file.split(/[/\\:]/).pop()).join(" + ")];
    if (played) lines[1] = "It was driven from outside, so its rules did not run.";
    else if (!mind) lines.push(`In a crowd only some minds are recorded. For this one, run again with --mind ${name}`);
    if (time > (mind?.full_at ?? Infinity))
      lines.push(`The record of this mind ends at ${mind?.full_at} s. For more, run again with --mind ${name}`);
    setText(byId("about"), lines.join("\n"));
  }

  /**
   * @param {Choices} choices
   * @param {Pose[]} poses
   */
  drawMap(choices, poses) {
    const { pen, camera, ground, layers, run } = this;
    pen.begin();
    camera.resize(pen.width, pen.height);
    if (choices.follow && choices.agent !== null) camera.centre = [poses[choices.agent][0], poses[choices.agent][1]];
    const [action, shut] = [new Action(run, choices, camera, poses), run.doors(choices.time, false)];
    /** @type {Action | undefined} What was last drawn, for telling what a click is on. */
    this.action = action;
    pen.inMetres(camera);
    ground.drawFloor(pen);
    layers.draw(pen, choices, ["heat"]);
    pen.context.save();
    pen.context.clip(ground.frame);
    if (choices.shown.cones) action.drawCones(pen, ground.map.walls.concat(shut));
    pen.context.restore();
    ground.drawWalls(pen, shut, run.doors(choices.time, true));
    if (choices.shown.places) ground.drawPlaces(pen, camera);
    if (choices.shown.trails) action.drawTrails(pen);
    layers.draw(pen, choices, ["line", "circle"]);
    layers.draw(pen, choices, ["cloud"]);
    action.drawEvents(pen);
    action.drawBodies(pen);
    const { offsetLeft: left, offsetTop: top, offsetWidth: width, offsetHeight: height } = byId("zoom");
    pen.writeLabels(camera, [...action.boxes(), [left + width / 2, top + height / 2, width, height]]);
    drawScaleBar(pen, camera);
  }
}
