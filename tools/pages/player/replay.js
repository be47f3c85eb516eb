// Putting the right stage in the player for a recording.
import { byId, mount, setText } from "./dom.js";
import { ModelStage } from "./models.js";
import { Player } from "./player.js";
import { upgraded } from "./upgrade.js";
import { WorldStage } from "./world.js";

/**
 * Fills the page with a recording's replay, in place of whatever it held.
 * @param {Recording | ModelRecording} recording
 */
export function openReplay(recording) {
  const isOfModels = "runs" in recording;
  const signal = mount("replay-page");
  document.querySelectorAll(isOfModels ? ".of-world" : ".of-models").forEach((part) => part.remove());
  document.body.classList.add(isOfModels ? "models" : "world");
  setText(byId("title"), recording.title);
  setText(byId("command"), recording.command ?? "");
  byId("origin").hidden = !recording.command;
  return new Player(isOfModels ? new ModelStage(recording) : new WorldStage(upgraded(recording)), signal);
}
