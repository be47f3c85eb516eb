// The replay of a laboratory model, as `run --replay` writes it.
import assert from "node:assert/strict";
import { test } from "node:test";
import { HOSTILE, LETTERS, drawn, isBroken, open, overflows, run } from "./support.js";

const trials = `(dolist (letter '("K" "D" ${JSON.stringify(HOSTILE)})) (ignore-errors (trial letter)))`;
run("mindfield", "run", LETTERS, "--eval", trials, "--replay", "letters.html");

test("a run shows the window, attention, the hands, the choices and the BOLD response", async (t) => {
  const page = await open(t, "letters.html");
  assert.equal(await page.textContent("#screen .window svg"), "K");
  assert.match(await page.textContent("#visicon"), /new.*value "K"/);
  assert.equal(await page.textContent("#about"), "6 firings, 1 retrieval");
  assert.equal(await page.textContent("#events time"), "0.407");
  await page.keyboard.press(".");
  await page.keyboard.press(".");
  await drawn(page);
  assert.equal(await page.textContent("#production"), "recall");
  assert.match(await page.textContent("#source"), /\+RETRIEVAL>/i);
  assert.match(await page.textContent("#conflict .chosen"), /^recall/);
  assert.match(await page.textContent("#retrieval"), /letter "K".*due at.*activation.*base.*noise/);
  assert.match(await page.textContent("#visicon"), /attended/);
  assert.equal(await page.getAttribute(".focus", "cx"), (await page.textContent("#visicon td")).split(",")[0]);
  await page.getByRole("button", { name: "presses k" }).click();
  await drawn(page);
  assert.equal(await page.textContent("#keyboard .pressed + text"), "k");
  await page.getByRole("button", { name: "clicks at" }).click();
  await drawn(page);
  assert.match(await page.getAttribute(".cursor", "d"), /^M535,553/);
  assert.match(await page.textContent(".plot"), /Predicted BOLD.*retrieval/);
});

test("a run and a stretch of it can be chosen, and the address keeps them", async (t) => {
  const page = await open(t, "letters.html#run=2&t=0.1");
  assert.equal(await page.textContent("#screen .window svg"), "D");
  await page.click("#to");
  await page.keyboard.press("ControlOrMeta+a");
  await page.keyboard.type("2");
  await page.keyboard.press("Enter");
  await page.waitForFunction(() => location.hash === "#t=0.1&run=2&from=0&to=2");
  assert.equal(await page.getAttribute("#scrub", "max"), "2");
  await page.selectOption("#agent", "2");
  await page.click("#whole");
  await page.keyboard.press("Home");
  await drawn(page);
  assert.equal(await page.textContent("#screen .window svg"), HOSTILE);
  await page.setViewportSize({ width: 340, height: 700 });
  assert.ok(!(await isBroken(page)) && !(await overflows(page)));
});
