// The replay page, as `sim --replay` writes it, in the hands of a viewer.
import assert from "node:assert/strict";
import { test } from "node:test";
import {
  HOSTILE,
  SKIRMISH,
  drawn,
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
/** @import { Page } from "playwright-core" */

run("mindfield", "sim", SKIRMISH, "--replay", "run.html", "--record", "run.json");
/** @type {Recording} */
const recording = JSON.parse(read("run.json"));
const end = recording.frames.at(-1).time;

/** @param {Page} page */
const clock = async (page) => (await drawn(page), parseFloat(await page.textContent("#clock")));

/** @param {Page} page */
const picture = async (page) => (await drawn(page), page.$eval("#map", (canvas) => canvas.toDataURL()));

/**
 * The middle and the number of the map's pixels that have one of the theme's colours.
 * @param {Page} page
 * @param {string} name
 * @param {number} slack how far a channel may be off, for what fades
 */
async function find(page, name, slack = 3) {
  await drawn(page);
  return page.$eval(
    "#map",
    (canvas, [name, slack]) => {
      const wanted = getComputedStyle(canvas)
        .getPropertyValue(`--${name}`)
        .match(/\w\w/g)
        .map((hex) => parseInt(hex, 16));
      const { data } = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height);
      const found = { x: 0, y: 0, count: 0 };
      for (let at = 0; at < data.length; at += 4) {
        if (data[at + 3] < 250 || wanted.some((level, channel) => Math.abs(data[at + channel] - level) > slack))
          continue;
        found.x += (at / 4) % canvas.width;
        found.y += Math.floor(at / 4 / canvas.width);
        found.count++;
      }
      return { x: found.x / found.count, y: found.y / found.count, count: found.count };
    },
    [name, slack],
  );
}

/** @type {(page: Page, name: string) => Promise<void>} */
const flip = (page, name) => page.getByLabel(name, { exact: true }).click();

test("playing advances at the chosen speed, pausing holds, and the end stops it", async (t) => {
  const page = await open(t, "run.html");
  await page.clock.install();
  await page.clock.pauseAt(Date.now() + 60_000);
  const after = async (milliseconds) => (
    await page.clock.runFor(milliseconds),
    parseFloat(await page.textContent("#clock"))
  );
  await page.click("#play");
  const first = await after(400);
  assert.ok(Math.abs(first - 0.4) < 0.05, `${first}`);
  await page.selectOption("#speed", "4");
  const second = await after(400);
  assert.ok(Math.abs(second - first - 1.6) < 0.1, `${second}`);
  await page.keyboard.press(" ");
  assert.equal(await after(400), second);
  await page.selectOption("#speed", "64");
  await page.keyboard.press(" ");
  assert.equal(await after(600), Number(end.toFixed(2)));
  assert.equal(await page.getAttribute("#play", "aria-label"), "Play");
  assert.match(await page.textContent("#tally"), /blue 1\/1red 0\/1/);
});

test("scrubbing moves the agents, and going back restores the picture", async (t) => {
  const page = await open(t, "run.html");
  const [start, before] = [await picture(page), await find(page, "c4")];
  const { width } = await page.locator("#scrub").boundingBox();
  await page.click("#scrub", { position: { x: width * 0.75, y: 16 } });
  assert.ok(Math.abs((await clock(page)) / end - 0.75) < 0.03);
  assert.ok((await find(page, "c4")).x > before.x + 100);
  await page.keyboard.press("Home");
  await page.keyboard.press("ArrowRight");
  assert.equal(await clock(page), 1);
  await page.keyboard.press("ArrowLeft");
  assert.ok((await picture(page)) === start);
});

test("clicking an agent shows its buffers, its production and its modules", async (t) => {
  const page = await open(t, "run.html");
  await flip(page, "names");
  assert.ok(await page.isHidden("#buffers"));
  await page.click("#map", { position: await find(page, "c4") });
  await drawn(page);
  assert.equal(await page.textContent("#buffers .slot"), "step call");
  assert.ok(await page.isVisible("#timeline"));
  await page.keyboard.press(".");
  assert.equal(await clock(page), 0.05);
  assert.equal(await page.textContent("#production"), "call-out");
  assert.match(await page.textContent("#source"), /^\(p call-out\n {3}=goal> step call/);
  assert.ok((await page.locator("#buffers .slot").allTextContents()).includes('note "two words"'));
  await page.click("#later");
  await drawn(page);
  assert.equal(await page.textContent("#production"), "throw-grenade");
  await page.click("#timeline", { position: { x: 92 + 2 * 170, y: 40 } });
  assert.equal(await clock(page), 2);
  await page.waitForURL(/#t=2&agent=blue-1$/);
  await page.click("#map", { position: { x: 5, y: 5 } });
  await drawn(page);
  assert.ok(await page.isHidden("#buffers"));
});

test("a shot leads to the production that ordered it, and the list stays as it is", async (t) => {
  const page = await open(t, "run.html");
  const [shot, { orders }] = [page.getByRole("button", { name: /blue-1 fires/ }).first(), recording.agents[0].mind];
  const order = orders.find(({ text }) => text.includes("cmd fire"));
  await shot.scrollIntoViewIfNeeded();
  const scrolled = () => page.$eval("#events", (list) => list.scrollTop);
  const before = await scrolled();
  await shot.click();
  await drawn(page);
  assert.equal(await page.textContent("#production"), order.production);
  assert.equal(await page.textContent("#fired"), `${order.time.toFixed(3)} s`);
  assert.ok(await shot.evaluate((row) => row === document.activeElement));
  assert.equal(await scrolled(), before);
  await page.locator("#orders .link", { hasText: "call-out" }).click();
  assert.equal(await clock(page), 0.05);
  assert.match(await page.textContent("#command"), /^mindfield sim .* --replay run.html/);
});

test("the address follows play, and says when its time is not in the record", async (t) => {
  const page = await open(t, "run.html#t=9999");
  assert.match(await page.textContent("#notice"), /9999 s lies outside the record/);
  await page.selectOption("#speed", "0.1");
  await page.click("#play");
  await page.keyboard.press("n");
  await page.waitForFunction(() => /^#t=0\.\d+&agent=blue-1$/.test(location.hash));
  assert.equal(await page.getAttribute("#play", "aria-label"), "Pause");
});

test("the map zooms and pans by wheel, drag and keys", async (t) => {
  const page = await open(t, "run.html");
  await flip(page, "names");
  const [home, box] = [await find(page, "c6"), await page.locator("#map").boundingBox()];
  await page.mouse.move(box.x + home.x, box.y + home.y);
  await page.mouse.down();
  await page.mouse.move(box.x + home.x - 60, box.y + home.y + 30, { steps: 2 });
  await page.mouse.up();
  const dragged = await find(page, "c6");
  assert.ok(Math.hypot(dragged.x - home.x + 60, dragged.y - home.y - 30) < 1);
  await page.mouse.wheel(0, -200);
  const zoomed = await find(page, "c6");
  assert.ok(zoomed.count > 2 * home.count && Math.abs(zoomed.x - dragged.x) < 2);
  await page.keyboard.press("d");
  assert.ok(Math.abs((await find(page, "c6")).x - zoomed.x + 80) < 1);
  await page.keyboard.press("0");
  assert.deepEqual(await find(page, "c6"), home);
});

test("terrain, doors, shots, grenades and signals are drawn at their moments", async (t) => {
  const page = await open(t, "run.html");
  for (const part of ["forest", "water", "door"]) assert.ok((await find(page, part)).count > 20, part);
  assert.equal((await find(page, "fire", 45)).count, 0);
  const goTo = (kind) =>
    page.evaluate(
      (time) => (location.hash = `t=${time + 0.1}`),
      recording.events.find(({ event }) => event === kind).time,
    );
  for (const kind of ["throw", "blast", "shot"]) {
    await goTo(kind);
    assert.ok((await find(page, "fire", 45)).count > 5, kind);
  }
  assert.equal((await find(page, "door")).count, 0, "the door has been opened");
  await page.getByRole("button", { name: /blue-1 say: going-in/ }).click();
  const signalling = await picture(page);
  await flip(page, "signals");
  assert.ok((await picture(page)) !== signalling);
});

test("a view cone stops at a shut door", async (t) => {
  const page = await open(t, "run.html#agent=blue-1");
  await drawn(page);
  const { width, height } = await page.locator("#map").boundingBox();
  const strip = (x) =>
    page.$eval("#map", (canvas, [x, y]) => String(canvas.getContext("2d").getImageData(x, y, 1, 1).data), [
      x,
      height / 2,
    ]);
  // The door is just west of the map's middle. Red's own cone does not reach behind its back.
  const shades = async () => [await strip(width * 0.43), await strip(width * 0.82)];
  const [near, far] = await shades();
  await flip(page, "cones");
  await drawn(page);
  const [plainNear, plainFar] = await shades();
  assert.notEqual(near, plainNear);
  assert.equal(far, plainFar);
});

test("each kind of layer is drawn from its time on, and has a switch", async (t) => {
  const layer = (name, shape) => ({ name, frames: [{ time: 1, shapes: [shape] }], series: [] });
  const layers = [
    layer("paths", {
      shape: "line",
      points: [
        [2, 2],
        [6, 3],
        [8, 2],
      ],
      weight: 1,
      label: HOSTILE,
    }),
    layer("rings", { shape: "circle", centre: [12, 2], radius: 1, label: "" }),
    layer("particles", { shape: "cloud", points: [[10, 3, 0.5]], label: "" }),
    layer("warmth", {
      shape: "heat",
      cells: [
        [3, 2, 2, 1],
        [15, 2, 1, 0.4],
      ],
    }),
    {
      name: HOSTILE,
      frames: [],
      series: [
        {
          label: HOSTILE,
          points: [
            [0, 0.25],
            [2, 0.75],
            [3, null],
          ],
        },
      ],
    },
  ];
  write(
    "layers.html",
    read("run.html").replace('"layers":[]', () => `"layers":${JSON.stringify(layers).replaceAll("<", "\\u003c")}`),
  );
  const page = await open(t, "layers.html");
  const empty = await picture(page);
  await flip(page, "paths");
  assert.ok((await picture(page)) === empty);
  assert.equal(await page.textContent(".plot li"), `${HOSTILE}0.25`);
  assert.ok(await page.isVisible("#switches .scale"));
  await page.evaluate(() => (location.hash = "t=2.5"));
  for (const name of ["paths", "rings", "particles", "warmth"]) {
    const before = await picture(page);
    await flip(page, name);
    assert.ok((await picture(page)) !== before, name);
  }
  assert.equal(await page.textContent(".plot li b"), "0.75");
  await page.keyboard.press("End");
  await drawn(page);
  assert.equal(await page.textContent(".plot li b"), "–");
  await flip(page, HOSTILE);
  await drawn(page);
  assert.ok((await page.isHidden(".plot")) && !(await isBroken(page)));
});

test("a module's own layer reaches the page", async (t) => {
  run("mindfield", "sim", "patrol", "--set", "end.time=150", "--replay", "patrol.html");
  const page = await open(t, "patrol.html#t=150");
  const learned = await picture(page);
  await page.locator("#switches .c1").click();
  assert.ok((await picture(page)) !== learned);
});

test("a search shows its belief by default", async (t) => {
  run("mindfield", "sim", "search", "--set", "end.time=4", "--replay", "search.html");
  assert.match(await (await open(t, "search.html")).textContent("#switches"), /belief/);
});

test("hostile names stay text", async (t) => {
  const [quoted, name] = [JSON.stringify(HOSTILE), "<img/src/onerror=broken=1></script>"];
  write(
    "odd.lisp",
    `(define-model m (chunk-type task note) (goal-focus (isa task note ${quoted})) (p |${name}| =goal> - note nil ==> =goal> note nil))`,
  );
  write(
    "odd.toml",
    `version = 1\nmap.text = "mindfield-map 1\\nsize 9 9\\nmark ${name} 1 1"\nend.time = 1\nagents.a = { at = [4, 4], rules = "odd.lisp" }\nmetrics.${quoted} = "time"\n[conditions.${quoted}]`,
  );
  run("mindfield", "sim", "odd.toml", "--replay", "odd.html");
  const page = await open(t, "odd.html#agent=a-1");
  assert.ok((await page.title()).includes(HOSTILE) && (await page.textContent("h1")).includes(HOSTILE));
  assert.equal(await page.textContent("#metrics dt"), HOSTILE);
  assert.equal(await page.textContent("#buffers .slot"), `note ${quoted}`);
  await page.keyboard.press("End");
  await drawn(page);
  assert.equal(await page.textContent("#production"), name);
  assert.ok(!(await isBroken(page)));
});

test("it follows the colour scheme, and fits a narrow window", async (t) => {
  const page = await open(t, "run.html#t=3&agent=blue-1", { viewport: { width: 340, height: 700 } });
  for (const colorScheme of SCHEMES) {
    await useScheme(page, colorScheme);
    const [background, text] = await lightness(page);
    assert.ok((text - background) * (colorScheme === "dark" ? 1 : -1) > 150);
    assert.ok((await find(page, "floor")).count > 1000, "the map is drawn again");
  }
  assert.ok(!(await overflows(page)) && (await page.locator("#scrub").boundingBox()).width > 280);
  assert.ok((await page.locator("#production").boundingBox()).y < 680, "the production is above the fold");
  await page.click("#production");
  assert.ok(await page.$eval("#source", (text) => text.scrollWidth <= text.clientWidth));
});

test("a thousand agents play, and any one's mind can be recorded", async (t) => {
  write(
    "walk.lisp",
    "(define-model m (chunk-type task step) (goal-focus (isa task step 1)) (p set-off =goal> step 1 ==> =goal> step 2 +body> isa move x 100 y 100))",
  );
  write(
    "crowd.toml",
    'version = 1\nmap.size = [200, 200]\nend.time = 3\nagents.blue = { count = 1000, at = "anywhere", rules = "walk.lisp" }',
  );
  run("mindfield", "sim", "crowd.toml", "--mind", "blue-777", "--replay", "crowd.html");
  const page = await open(t, "crowd.html#agent=blue-2");
  assert.match(await page.textContent("#about"), /--mind blue-2/);
  assert.ok((await find(page, "c4")).count > 5000);
  await page.keyboard.press("n");
  await page.keyboard.press(" ");
  await page.waitForFunction(() => parseFloat(document.querySelector("#clock").textContent) > 0.5);
  assert.equal(await page.inputValue("#agent"), "776");
  assert.equal(await page.textContent("#production"), "set-off");
});

test("a run with no agents and no length opens", async (t) => {
  write("empty.toml", "version = 1\nmap.size = [5, 5]\nend.time = 0");
  run("mindfield", "sim", "empty.toml", "--replay", "empty.html");
  const page = await open(t, "empty.html#t=nonsense&agent=nobody");
  assert.match(await page.textContent("#notice"), /no agent “nobody”, and “nonsense” is no time/);
  for (const key of [" ", "n", ".", "f", "+", "?"]) await page.keyboard.press(key);
  assert.equal(await clock(page), 0);
  assert.ok(await page.isVisible("#keys"));
});
