// The debugger's view: the replay of the run so far, which is sent again after each command.
import { byId, mount, setText, typed } from "./dom.js";
import { openReplay } from "./replay.js";
import { connect } from "./socket.js";
import { WorldStage } from "./world.js";
/** @import { Player } from "./player.js" */

/**
 * Gives a new player what the viewer had chosen in the old one.
 * @param {Player} old
 * @param {Player} player
 */
function carryOver(old, player) {
  const { speed, follow, shown, hiddenLayers, agent } = old.choices;
  Object.assign(player.choices, { speed, follow, shown, hiddenLayers });
  player.timeline.pixelsASecond = old.timeline.pixelsASecond;
  if (!(old.stage instanceof WorldStage && player.stage instanceof WorldStage)) return;
  if (String(old.stage.camera.bounds) === String(player.stage.camera.bounds)) player.stage.camera = old.stage.camera;
  if (agent !== null && agent < player.stage.minds.length) player.choices.agent = agent;
}

export function followDebugger() {
  /** @type {Player | undefined} */
  let player;
  /** @type {string | null} */
  let followed = null;
  mount("task-page");
  /** @param {{place: {time: number, agent: string | null}, replay: Recording | ModelRecording}} message */
  const show = ({ place, replay }) => {
    const old = player;
    const [isOpen, scrolled] = old
      ? [typed("rule", HTMLDetailsElement).open, byId("inspector").parentElement?.scrollTop]
      : [];
    player = openReplay(replay);
    setText(byId("mode"), "debugger");
    document.title = replay.title || document.title;
    if (old) carryOver(old, player);
    if (old) typed("rule", HTMLDetailsElement).open = Boolean(isOpen);
    const agent =
      "runs" in replay
        ? replay.runs.findLastIndex(({ model }) => model === (place.agent ?? model))
        : replay.agents.findIndex(({ name }) => name === place.agent && name !== followed);
    followed = place.agent;
    player.choose({ time: place.time, ...(agent < 0 ? {} : { agent }) });
    player.frame(0);
    byId("inspector").parentElement?.scrollTo(0, scrolled ?? 0);
  };
  connect(show, () => "The debugger has let go of this page, which shows where it last stood.");
}
