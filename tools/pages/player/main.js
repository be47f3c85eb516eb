// The page's start: a recording is played back, and a live page turns to its server.
import { byId } from "./dom.js";
import { playGame } from "./game.js";
import { openReplay } from "./replay.js";
import { doTask } from "./task.js";
import { followDebugger } from "./view.js";

/** @type {Recording | ModelRecording | {live: "game" | "task" | "view"}} */
const data = JSON.parse(byId("recording").textContent ?? "");
if ("live" in data) ({ game: playGame, task: doTask, view: followDebugger })[data.live]();
else openReplay(data).followAddress();
