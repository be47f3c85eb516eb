// The live pages, with a script at the keys and the mouse: a game, a laboratory task, and the debugger's view.
import assert from "node:assert/strict";
import { test } from "node:test";
import { LETTERS, open, read, run, start } from "./support.js";
/** @import { Page } from "playwright-core" */

/** @type {(page: Page, id: string, pattern: RegExp) => Promise<void>} */
const shows = (page, id, pattern) => page.locator(`#${id}`, { hasText: pattern }).waitFor({ timeout: 60_000 });

test("a game of hallway is played to its end, and then shown whole", async (t) => {
  // Alone in the hall, the attacker ends the game by walking into the defenders' room.
  const settings = ["agents.attackers.count=1", 'agents.defenders.at={room="room-1"}', "end.time=30"];
  const words = ["hallway", "--as", "attackers", "--seed", "1", ...settings.flatMap((each) => ["--set", each])];
  const game = start(t, "play", ...words, "--save", "game.json", "--json");
  const page = await open(t, await game.address());
  await shows(page, "banner", /to begin/);
  const [before, rounds] = [await page.textContent("#own-at"), await page.textContent("#own-rounds")];
  await page.keyboard.down("d");
  await page.waitForFunction((before) => document.querySelector("#own-at").textContent !== before, before);
  await page.keyboard.up("d");
  assert.equal(await page.textContent("#signals li"), "1door radio");
  await page.keyboard.press("g");
  await shows(page, "remark", /no grenades/);
  await page.keyboard.press("p");
  await shows(page, "banner", /Paused/);
  const paused = await page.textContent("#clock");
  await page.reload();
  await shows(page, "banner", /Paused/);
  assert.equal(await page.textContent("#clock"), paused);
  await page.keyboard.press("p");
  await shows(page, "clock", new RegExp(`^(?!${paused})`));

  run("mindfield", "sim", "hallway", "--set", "end.time=0", "--record", "hall.json");
  const { bounds, rooms } = JSON.parse(read("hall.json")).map;
  const box = await page.locator("#map").boundingBox();
  const size = [0, 1].map((axis) => bounds[1][axis] - bounds[0][axis]);
  const scale = Math.min((box.width - 44) / size[0], (box.height - 44) / size[1]);
  const [x, y] = rooms
    .find(([name]) => name === "room-1")[1]
    .map((metres, axis) => (metres - bounds[0][axis] - size[axis] / 2) * scale);
  const room = { x: box.width / 2 + x, y: box.height / 2 - y };
  await page.click("#map", { position: room });
  await shows(page, "own-rounds", new RegExp(`^${rounds - 1}`));
  await page.click("#map", { position: room, button: "right", modifiers: ["Shift"] });

  await shows(page, "about", /driven from outside/);
  const printed = await game.printed();
  assert.ok(JSON.parse(printed).finished && JSON.parse(printed).metrics.attacker_losses === 1, printed);
  await page.getByRole("button", { name: /downs attackers-1/ }).click();
  await shows(page, "which", /gave the order/);
  assert.match(await page.textContent("#source"), /\+weapon>/);
  assert.equal(run("mindfield", "play", "game.json", "--json").trim(), printed);
});

test("the right click that begins a game also moves the player", async (t) => {
  const page = await open(t, await start(t, "play", "hallway", "--as", "attackers-1", "--seed", "1").address());
  await shows(page, "banner", /to begin/);
  await page.click("#map", { button: "right" });
  await shows(page, "own-at", /^[2-9]\./);
});

test("a participant types the letter and clicks the button", async (t) => {
  const task = start(t, "run", LETTERS, "--eval", '(trial "K" t)', "--responses", "responses.csv");
  const page = await open(t, await task.address());
  await shows(page, "screen", /K$/);
  await page.keyboard.press("Shift+K");
  await page.getByRole("button", { name: "Next" }).click();
  await shows(page, "notice", /The task is over/);
  assert.match(await task.printed(), /^K k \d+$/);
  assert.match(read("responses.csv"), /\n1,,[\d.]+,key,k,,\n1,,[\d.]+,click,index,53[456],55[234]\n$/);
});

test("the view follows the debugger through step and back, for a model and for a scenario", async (t) => {
  const debug = start(t, "repl", LETTERS);
  ["break attend", '(trial "K")', "view"].forEach(debug.type);
  const page = await open(t, await debug.address());
  await shows(page, "screen", /K$/);
  for (const [command, production, picture] of [
    ["run", /^click$/, /Next$/],
    ["back 4", /^recall$/, /K$/],
    ["step", /^type$/, /K$/],
  ]) {
    debug.type(command);
    await shows(page, "production", production);
    await shows(page, "screen", picture);
  }
  ["open hallway", "agent attackers-1", "run 2"].forEach(debug.type);
  await shows(page, "clock", /^2\.00 /);
  assert.equal(await page.inputValue("#agent"), "0");
  debug.type("goto 1");
  await shows(page, "clock", /^1\.00 \/ 1\.00/);
});
