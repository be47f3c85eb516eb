// The replay's confidences and predicted paths, against what the debugger says at the same moment.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { resolve } from "node:path";
import { test } from "node:test";
import { SKIRMISH, drawn, open, read, run, write } from "./support.js";
/** @import { Page } from "playwright-core" */

/**
 * Goes to a moment, and gives each hypothesis that has a confidence then, the highest first.
 * @param {Page} page
 * @param {number} time
 * @returns {Promise<{label: string, value: number, colour: string}[]>}
 */
async function shownAt(page, time) {
  await page.evaluate((time) => (location.hash = `t=${time}`), time);
  await page.waitForFunction((time) => parseFloat(document.querySelector("#clock").textContent) === time, time);
  const rows = await page.$$eval(".plot li", (rows) =>
    rows.map((row) => ({
      label: row.querySelector("span").textContent,
      value: parseFloat(row.querySelector("b").textContent),
      colour: getComputedStyle(row).getPropertyValue("--c").trim(),
    })),
  );
  return rows.filter(({ value }) => !Number.isNaN(value)).sort((a, b) => b.value - a.value);
}

/**
 * The hypotheses that the debugger lists at each moment, the highest first.
 * @param {string} scenario with its options
 * @param {number[]} times
 */
function listedAt(scenario, times) {
  write("commands", times.map((time) => `goto ${time}\nhypotheses\n`).join(""));
  const answers = run("sh", "-c", `mindfield repl ${scenario} < commands`).split(/^At .*$/m);
  return answers
    .slice(1)
    .map((answer) =>
      [...answer.matchAll(/^ +(-?\d\.\d+) {2}(.*)$/gm)].map(([, value, label]) => ({ label, value: Number(value) })),
    );
}

/**
 * The colours in which the map's predicted paths and rings are stroked.
 * @param {Page} page
 */
async function pathColours(page) {
  await page.evaluate(() => {
    const context = document.querySelector("#map").getContext("2d");
    context.stroke = () => window.strokes.push(context.strokeStyle);
  });
  const strokesAfterSwitching = async () => {
    await page.evaluate(() => (window.strokes = []));
    await page.getByLabel("predicted paths").click();
    await drawn(page);
    return page.evaluate(() => window.strokes);
  };
  const [without, all] = [await strokesAfterSwitching(), await strokesAfterSwitching()];
  for (const colour of without) all.splice(all.indexOf(colour), 1);
  return all;
}

/**
 * Writes a page that holds another recording.
 * @param {string} name
 * @param {object} changes to the recording
 */
function writeReplay(name, changes) {
  run("mindfield", "sim", SKIRMISH, "--replay", name);
  const data = /(?<=type="application\/json">).*?(?=<\/script>)/s;
  write(
    name,
    read(name).replace(data, (json) => JSON.stringify({ ...JSON.parse(json), ...changes })),
  );
}

/** @param {string} name */
const versionOne = (name) =>
  JSON.parse(readFileSync(resolve(import.meta.dirname, `../formats/recordings/1-${name}.json`), "utf8"));

test("the hypotheses that have a confidence are those that the debugger lists", async (t) => {
  run("mindfield", "sim", "targets", "--set", "end.time=600", "--replay", "targets.html");
  const page = await open(t, "targets.html");
  const end = Number(await page.getAttribute("#scrub", "max"));
  const times = [60, 150, 222, 301, 388, 447, 512].filter((time) => time < end);
  const listed = listedAt("targets", times);
  const byLabel = (rows) => Object.fromEntries(rows.map(({ label, value }) => [label, value]));
  for (const [index, time] of times.entries())
    assert.deepEqual(byLabel(await shownAt(page, time)), byLabel(listed[index]), `at ${time} s`);
  assert.ok(listed.at(-1).length < listed[0].length, "some were dropped");
});

for (const condition of ["published", "best"]) {
  test(`the ${condition} method's winner leads, and its paths have its colour`, async (t) => {
    run("mindfield", "sim", "intent", "--condition", condition, "--set", "end.time=62", "--replay", "intent.html");
    const page = await open(t, "intent.html");
    const [[leader, ...rivals], [[listed]]] = [
      await shownAt(page, 60),
      listedAt(`intent --condition ${condition}`, [60]),
    ];
    assert.deepEqual([leader.label, leader.value], [listed.label.split(",")[0], listed.value]);
    assert.equal(new Set([leader, ...rivals].map(({ colour }) => colour)).size, rivals.length + 1);
    assert.deepEqual(await pathColours(page), Array(6).fill(leader.colour), "five paths and a ring");
  });
}

test("a recording of version 1 drops its hypotheses too", async (t) => {
  writeReplay("old.html", versionOne("targets"));
  const page = await open(t, "old.html");
  assert.equal((await shownAt(page, 60)).length, 7);
  const labels = (await shownAt(page, 195)).map(({ label }) => label);
  assert.ok(labels.length === 6 && !labels.includes("go-to, to target-1"), `${labels}`);
});

test("in a recording of version 1 the followers' paths have the winner's colour, and the ring no rival's", async (t) => {
  writeReplay("old.html", versionOne("intent"));
  const page = await open(t, "old.html");
  const [[leader, ...rivals], colours] = [await shownAt(page, 11), await pathColours(page)];
  assert.equal(colours.filter((colour) => colour === leader.colour).length, 5);
  assert.ok(rivals.every(({ colour }) => !colours.includes(colour)));
});

test("a shape takes the colour of the longest label that it starts with, and small values keep their digits", async (t) => {
  const series = ["go", "go fast", "go fast-2"].map((label, index) => ({ label, points: [[0, (3 - index) * 1.2e-6]] }));
  const shapes = [{ shape: "circle", centre: [3, 2], radius: 1, label: "go fast, to the door" }];
  writeReplay("labels.html", { layers: [{ name: "predicted paths", frames: [{ time: 0, shapes }], series }] });
  const page = await open(t, "labels.html");
  const rows = await shownAt(page, 1);
  assert.deepEqual(
    rows.map(({ value }) => value),
    [3.6e-6, 2.4e-6, 1.2e-6],
  );
  assert.deepEqual(await pathColours(page), [rows[1].colour]);
});

test("a curve holds each value until the next", async (t) => {
  const series = [
    {
      label: "step",
      points: [
        [0, 0],
        [2, 1],
      ],
    },
  ];
  writeReplay("step.html", { layers: [{ name: "steps", frames: [], series }] });
  const page = await open(t, "step.html#t=2");
  await drawn(page);
  const columnsAtHalfHeight = await page.$eval(".plot canvas", (canvas) => {
    const { data } = canvas.getContext("2d").getImageData(0, canvas.height / 2, canvas.width, 1);
    return [...Array(canvas.width).keys()].filter((x) => data[4 * x + 3] > 0);
  });
  assert.ok(columnsAtHalfHeight.at(-1) - columnsAtHalfHeight[0] < 4, "it rises only at the mark of the present");
});

test("a hypothesis goes when its target falls, however long ago it was judged", async (t) => {
  run("mindfield", "sim", "observers", "--set", "end.time=160", "--replay", "observers.html", "--record", "all.json");
  /** @type {Recording} */
  const { layers, map } = JSON.parse(read("all.json"));
  const rings = layers[0].frames.findLast(({ time }) => time <= 150).shapes.filter(({ label }) => label === "fallen");
  const isRinged = ([x, y]) => rings.some(({ centre }) => Math.hypot(centre[0] - x, centre[1] - y) < 1);
  const fallen = map.places.filter(([, at]) => isRinged(at)).map(([name]) => `go-to, to ${name}`);
  const [shown, [listed]] = [await shownAt(await open(t, "observers.html"), 150), listedAt("observers", [150])];
  assert.ok(fallen.length > 0 && shown.length > 0 && shown.every(({ label }) => !fallen.includes(label)));
  const spelt = (rows) => rows.map(({ label, value }) => `${label} ${value}`).sort();
  assert.deepEqual(spelt(shown), spelt(listed));
});
