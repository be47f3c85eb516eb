// What the browser tests share: the built command, a folder for its pages, and one browser.
// That is Chromium, or the Firefox that FIREFOX names.
import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { existsSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, join, resolve } from "node:path";
import { createInterface } from "node:readline";
import { after } from "node:test";
import { pathToFileURL } from "node:url";
import { chromium, firefox } from "playwright-core";
/** @import { Page } from "playwright-core" */

/** Text that would run, or break the page, wherever it were taken for markup. */
export const HOSTILE = `</script><!--<img src=x onerror="window.broken=1">'&amp;`;
export const LETTERS = resolve(import.meta.dirname, "../live/letters.lisp");
export const SKIRMISH = resolve(import.meta.dirname, "skirmish.toml");

const target = process.env.CARGO_TARGET_DIR ?? resolve(import.meta.dirname, "../../target");
const binary = resolve(process.env.MINDFIELD ?? join(target, "debug/mindfield"));
const onPath = (process.env.PATH ?? "").split(delimiter).map((folder) => join(folder, "chromium"));
const executablePath = process.env.FIREFOX ?? process.env.CHROMIUM ?? onPath.find(existsSync);
assert.ok(executablePath, "install chromium, or name a browser in CHROMIUM");

const folder = mkdtempSync(join(tmpdir(), "mindfield pages é "));
const IS_FIREFOX = "FIREFOX" in process.env;
// package.json holds Playwright back: later releases send a command that Firefox ESR does not know.
const browser = await (IS_FIREFOX
  ? firefox.launch({ executablePath, channel: "moz-firefox", args: ["--offline"] })
  : chromium.launch({ executablePath, args: ["--disable-gpu", "--disable-background-networking"] }));
after(async () => {
  await browser.close();
  rmSync(folder, { recursive: true });
});

/** @param {string} name */
export const read = (name) => readFileSync(join(folder, name), "utf8");

/** @type {(name: string, text: string) => void} */
export const write = (name, text) => writeFileSync(join(folder, name), text);

/**
 * Runs a program in the pages' folder, with `mindfield` on the path, and gives what it prints.
 * @param {string} program
 * @param {string[]} words
 */
export function run(program, ...words) {
  const env = { ...process.env, PATH: resolve(binary, "..") + delimiter + process.env.PATH };
  return execFileSync(program === "mindfield" ? binary : program, words, { cwd: folder, env, encoding: "utf8" });
}

/**
 * Starts a command that serves pages, in the pages' folder. It is ended with the test.
 * @param {import("node:test").TestContext} test
 * @param {string[]} words
 */
export function start(test, ...words) {
  const child = spawn(binary, words, { cwd: folder, env: { ...process.env, MINDFIELD_PERSON: "1" } });
  test.after(() => child.kill());
  const [said, printed] = [child.stderr, child.stdout].map((input) =>
    createInterface({ input })[Symbol.asyncIterator](),
  );
  return {
    /** @param {string} line */
    type: (line) => child.stdin.write(`${line}\n`),
    /** The next address that it gives: among its results in the debugger, and otherwise among its messages. */
    async address() {
      for (;;) {
        const { value, done } = await (words[0] === "repl" ? printed : said).next();
        assert.ok(!done, "the command gave no address");
        if (value.includes("http://")) return value.split(" ").at(-1);
      }
    },
    /** All that it prints from now until it ends. */
    async printed() {
      const lines = [];
      for await (const line of printed) lines.push(line);
      return lines.join("\n");
    },
  };
}

/**
 * Opens a page from its file, or from its server. The test fails if the page logs anything, throws, or asks for anything else.
 * @param {import("node:test").TestContext} test
 * @param {string} address a file's name or a server's address, and perhaps a fragment
 * @param {import("playwright-core").BrowserContextOptions} options
 */
export async function open(test, address, options = {}) {
  const [name, fragment = ""] = address.split("#");
  const isLive = name.startsWith("http://127.0.0.1:");
  const url = isLive ? name : pathToFileURL(join(folder, name)).href;
  const offline = !isLive && !IS_FIREFOX;
  const page = await browser.newPage({ viewport: { width: 1200, height: 800 }, offline, ...options });
  /** @type {string[]} */
  const complaints = [];
  page.on("console", (message) => message.text().includes("willReadFrequently") || complaints.push(message.text()));
  page.on("pageerror", (error) => complaints.push(String(error)));
  page.on("request", (request) => request.url().startsWith(url) || complaints.push(request.url()));
  test.after(async () => {
    await page.close();
    assert.deepEqual(complaints, []);
  });
  await page.goto(`${url}#${fragment}`);
  return page;
}

/**
 * Waits until what was asked for has been drawn.
 * @param {Page} page
 */
export const drawn = (page) =>
  page.evaluate(() => new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done))));

/** The colour schemes to try. Firefox cannot be told to take another than its own. */
export const SCHEMES = /** @type {("dark" | "light")[]} */ (IS_FIREFOX ? ["light"] : ["dark", "light"]);

/** @type {(page: Page, colorScheme: "dark" | "light") => Promise<void>} */
export async function useScheme(page, colorScheme) {
  if (!IS_FIREFOX) await page.emulateMedia({ colorScheme });
}

/**
 * How light the page's background and its text are, from 0 to 255.
 * @param {Page} page
 */
export const lightness = (page) =>
  page.evaluate(() => {
    const { backgroundColor, color } = getComputedStyle(document.body);
    return [backgroundColor, color].map((colour) => Number(colour.match(/\d+/g)?.[1]));
  });

/** @param {Page} page */
export const overflows = (page) => page.evaluate(() => document.documentElement.scrollWidth > innerWidth);

/** @param {Page} page */
export const isBroken = (page) => page.evaluate(() => "broken" in window || document.images.length > 0);
