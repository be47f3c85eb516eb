// How quick the pages are. Run `MINDFIELD=target/release/mindfield npm run bench` on a machine that is otherwise idle.
import { test } from "node:test";
import { drawn, open, read, run, start, write } from "./support.js";
/** @import { Page } from "playwright-core" */

const SECONDS = 5;
const PRESSES = 30;

/** @param {number[]} values */
function spread(values) {
  const at = (share) => values.toSorted((a, b) => a - b)[Math.ceil(share * values.length) - 1].toFixed(1);
  return `median ${at(0.5)} ms, 95th percentile ${at(0.95)} ms, most ${at(1)} ms`;
}

/** @param {Page} page */
async function frameRate(page) {
  const gaps = await page.evaluate(async (seconds) => {
    const times = [];
    while (!(times.at(-1) - times[0] > seconds * 1000)) times.push(await new Promise(requestAnimationFrame));
    return times.slice(1).map((time, frame) => time - times[frame]);
  }, SECONDS);
  return `${((1000 * gaps.length) / gaps.reduce((sum, gap) => sum + gap)).toFixed(1)} frames a second; ${spread(gaps)}`;
}

test("a key press in a game of floors", async (t) => {
  const page = await open(t, await start(t, "play", "floors", "--as", "attackers-1", "--seed", "1").address());
  await page.getByText("to begin").waitFor();
  await page.keyboard.press("e");
  const delays = [];
  for (let press = 0; press < PRESSES; press++) {
    // From the key's own time to the end of the frame that first draws the new stance.
    await page.evaluate(() => {
      window.delay = new Promise((done) => {
        let pressed;
        addEventListener("keydown", ({ timeStamp }) => (pressed = timeStamp), { once: true });
        const shown = () => requestAnimationFrame(() => setTimeout(() => done(performance.now() - pressed)));
        new MutationObserver(shown).observe(document.querySelector("#own-stance"), { childList: true });
      });
    });
    await page.waitForTimeout(100 + (press % 10) * 7);
    await page.keyboard.press("c");
    delays.push(await page.evaluate(() => window.delay));
  }
  t.diagnostic(`key to screen: ${spread(delays)}`);
  await page.keyboard.down("d");
  t.diagnostic(`playing: ${await frameRate(page)}`);
});

test("the replay of floors", async (t) => {
  run("mindfield", "sim", "floors", "--replay", "floors.html");
  const page = await open(t, "floors.html#t=20&agent=attackers-1");
  await page.click("#play");
  t.diagnostic(await frameRate(page));
});

test("a replay of 100,000 firings", async (t) => {
  write(
    "long.lisp",
    `(define-model long (sgp :v nil :esc t :lf 0.01 :ans 0.2 :rt -9) (chunk-type tally count) (chunk-type fact kind)
       (add-dm (a kind 1) (b kind 1)) (goal-focus (count 0))
       (p ask =goal> count =n ?retrieval> buffer empty state free !bind! =m (1+ =n) ==> =goal> count =m +retrieval> kind 1)
       (p hear =goal> count =n =retrieval> !bind! =m (1+ =n) ==> =goal> count =m))
     (run-until-condition (lambda (time) (>= (or (buffer-slot-value 'goal 'count) 0) 100000)))`,
  );
  run("mindfield", "run", "long.lisp", "--replay", "long.html");
  const page = await open(t, "long.html#t=2500");
  await drawn(page);
  const opened = await page.evaluate(() => performance.now());
  const [about, megabytes] = [await page.textContent("#about"), read("long.html").length / 1e6];
  t.diagnostic(`${about}, ${megabytes.toFixed(1)} MB: drawn after ${opened.toFixed(0)} ms`);
  await page.click("#play");
  t.diagnostic(await frameRate(page));
});
