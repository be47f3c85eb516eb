// The page that `compare --report` writes.
import assert from "node:assert/strict";
import { test } from "node:test";
import {
  HOSTILE,
  SKIRMISH,
  isBroken,
  lightness,
  SCHEMES,
  useScheme,
  open,
  overflows,
  read,
  run,
  write,
} from "./support.js";
/** @import { Locator, Page } from "playwright-core" */

const words = ["compare", SKIRMISH, "--set", "agents.blue.at=[5, 2.5]", "--json", "--report", "report.html"];
const result = JSON.parse(run("mindfield", ...words));

/** @type {(page: Page, heading: string, title: string) => Locator} */
const card = (page, heading, title) =>
  page
    .locator("section", { has: page.getByRole("heading", { name: heading }) })
    .locator("figure", { has: page.locator("figcaption").getByText(new RegExp(`^${title}( \\(.*\\))?$`)) });

/**
 * Checks that a row gives an estimate in figures, and draws it at its place on the card's axis.
 * @param {Locator} figure
 * @param {number} index
 * @param {{mean: number, low: number, high: number}} estimate
 */
async function assertShows(figure, index, { mean, low, high }) {
  const row = figure.locator(".row").nth(index);
  const written = (await row.locator(".figures").textContent()).match(/-?[\d.]+/g).map(Number);
  [mean, low, high].forEach((value, place) => assert.ok(Math.abs(written[place] - value) < 0.006, `${written}`));
  const ticks = (await figure.locator(".scale text").allTextContents()).map((text) => Number(text.replace("−", "-")));
  const [track, dot] = [await row.locator("svg").boundingBox(), await row.locator(".dot").boundingBox()];
  const share = (dot.x + dot.width / 2 - track.x) / track.width;
  assert.ok(Math.abs(share - (mean - ticks[0]) / (ticks.at(-1) - ticks[0])) < 0.005);
}

test("means and paired differences are those of the JSON", async (t) => {
  const page = await open(t, "report.html");
  for (const [index, { metrics }] of result.conditions.entries())
    await assertShows(card(page, "Means", "duration"), index, metrics.duration);
  const differences = card(page, "Paired differences", "duration");
  await assertShows(differences, 0, result.differences[0].metrics.duration);
  assert.equal(await differences.locator(".row.clear > span").first().textContent(), "slow − quick");
});

test("a distribution holds every trial, and the map every loss", async (t) => {
  const page = await open(t, "report.html");
  const total = async (titles, pattern) =>
    (await titles.allTextContents()).reduce((sum, text) => sum + Number(text.match(pattern)[1]), 0);
  const bars = card(page, "Distributions", "duration").locator(".row").first().locator("title");
  assert.ok(Math.abs((await total(bars, /([\d.]+)%/)) - 100) < 0.5);
  const [quick, map] = [result.conditions[0], card(page, "Where losses fell", "quick")];
  assert.equal(
    await total(map.locator("circle.c6 title"), /red: (\d+)/),
    Math.round(quick.metrics.red_losses.mean * quick.trials),
  );
  const [floor, spot] = [await map.locator(".floor").boundingBox(), await map.locator("circle.c6").boundingBox()];
  assert.ok(Math.abs((spot.x + spot.width / 2 - floor.x) / floor.width - 14 / 20) < 0.01, "red fell where it stood");
});

test("the command on the page writes the same page", async (t) => {
  const [page, before] = [await open(t, "report.html"), read("report.html")];
  write("report.html", "");
  run("sh", "-c", await page.textContent(".command"));
  assert.ok(read("report.html") === before);
});

test("learning curves are drawn with their intervals", async (t) => {
  run("mindfield", "compare", SKIRMISH, "--trials", "3", "--set", "engagements=3", "--report", "curves.html");
  const figure = card(await open(t, "curves.html"), "Figures", "duration by engagement");
  assert.deepEqual(await figure.locator(".legend li").allTextContents(), ["quick", "slow"]);
  assert.deepEqual([await figure.locator(".band").count(), await figure.locator(".dot").count()], [2, 6]);
  assert.equal(await figure.locator(".legend .c1").textContent(), "slow");
});

test("hostile names stay text", async (t) => {
  const quoted = JSON.stringify(HOSTILE);
  write(
    "odd.toml",
    `version = 1\ndescription = ${quoted}\nengagements = 2\nmap.size = [9, 9]\nend.time = 1\nmetrics.${quoted} = "time"\n[conditions.${quoted}]\n[conditions.plain]`,
  );
  run("mindfield", "compare", "odd.toml", "--trials", "1", "--condition", `${HOSTILE},plain`, "--report", "odd.html");
  const page = await open(t, "odd.html", { viewport: { width: 340, height: 700 } });
  for (const place of [".subtitle", "figcaption", ".row span", ".legend li", "tbody th"])
    assert.equal((await page.textContent(place)).replace(" (seconds)", ""), HOSTILE, place);
  assert.ok(!(await isBroken(page)) && !(await overflows(page)));
});

test("it follows the colour scheme, and fits a narrow window", async (t) => {
  const page = await open(t, "report.html", { viewport: { width: 340, height: 700 } });
  for (const colorScheme of SCHEMES) {
    await useScheme(page, colorScheme);
    const [background, text] = await lightness(page);
    assert.ok((text - background) * (colorScheme === "dark" ? 1 : -1) > 150);
  }
  assert.ok(!(await overflows(page)));
});

test("a sweep of a scenario gives its metrics' units and meanings", async (t) => {
  run("mindfield", "sweep", SKIRMISH, "--vary", "end.time=1,2", "--runs", "1", "--report", "sweep.html");
  const page = await open(t, "sweep.html");
  assert.equal(await card(page, "Plots", "duration").locator("figcaption").textContent(), "duration (seconds)");
  assert.match(await page.textContent(".words"), /durationsecondsthe time that has passed/);
});

test("what was taken out comes first, and its links fit a phone", async (t) => {
  const words = ["--condition", "doctrinal", "--without", "defenders:fire-*", "--trials", "2"];
  run("mindfield", "compare", "hallway", ...words, "--report", "without.html");
  const page = await open(t, "without.html", { viewport: { width: 340, height: 700 } });
  assert.equal(await page.textContent("section h2"), "Without");
  const box = await page.getByRole("link", { name: "without", exact: true }).first().boundingBox();
  assert.ok(box.x + box.width < 320);
});
