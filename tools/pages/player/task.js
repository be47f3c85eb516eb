// A person's page for a laboratory task: the windows go up, and keys and clicks go back with the page's own times.
import { byId, mount, notify } from "./dom.js";
import { extentOf, windowShape } from "./screen.js";
import { connect } from "./socket.js";

/** What a model's keyboard calls the keys that are not named by their character. @type {Record<string, string>} */
const NAMES = {
  " ": "space",
  Enter: "return",
  Backspace: "delete",
  Delete: "forward-delete",
  Escape: "ESC",
  Tab: "tab",
  Home: "home",
  End: "end",
  PageUp: "pageup",
  PageDown: "pagedown",
  ArrowLeft: "left-arrow",
  ArrowRight: "right-arrow",
  ArrowUp: "up-arrow",
  ArrowDown: "down-arrow",
};

/** @param {KeyboardEvent} event */
function nameOf({ key, code }) {
  if (code === "NumpadEnter") return "enter";
  if ([...key].length > 1 || key === " ") return NAMES[key];
  return (code.startsWith("Numpad") ? "keypad-" : "") + key.toLowerCase();
}

export function doTask() {
  mount("task-page");
  const screen = /** @type {SVGSVGElement} */ (/** @type {unknown} */ (byId("screen")));
  /** @typedef {{screen: number, windows: WindowView[]}} Screen */
  /** @type {(Screen & {at: number})[]} The last two that were drawn, since an event may be older than the last. */
  let drawn = [];
  /** @type {Screen | null} */
  let next = null;

  const draw = () => {
    if (!next) return;
    const extent = extentOf(next.windows);
    screen.setAttribute("viewBox", extent.join(" "));
    screen.style.width = `${extent[2]}px`;
    screen.replaceChildren(...next.windows.map(windowShape));
    document.title = next.windows[0]?.title ?? document.title;
    [drawn, next] = [[{ ...next, at: performance.now() }, ...drawn.slice(0, 1)], null];
  };
  const open = () =>
    connect(
      (message) => {
        next = message;
        notify("");
        requestAnimationFrame(draw);
      },
      () => {
        next = { screen: 0, windows: [] };
        draw();
        return "The task is over. You can close this tab.";
      },
    );
  let line = open();
  // What nobody can see must not be timed, so a hidden tab counts as a closed one.
  document.addEventListener("visibilitychange", () => (document.hidden ? line.close() : (line = open())));

  /** @type {(event: Event, input: (windows: WindowView[]) => object | undefined) => void} */
  const report = ({ timeStamp }, inputOn) => {
    const shown = drawn.find(({ at }) => at <= timeStamp);
    const input = shown && inputOn(shown.windows);
    if (input) line.send({ screen: shown.screen, after: timeStamp - shown.at, ...input });
  };
  document.addEventListener("keydown", (event) => {
    const key = nameOf(event);
    if (!key || event.metaKey || (event.ctrlKey && !event.getModifierState("AltGraph"))) return;
    event.preventDefault();
    if (!event.repeat) report(event, () => ({ key }));
  });
  screen.addEventListener("pointerdown", (event) => {
    const point = new DOMPoint(event.clientX, event.clientY).matrixTransform(screen.getScreenCTM()?.inverse());
    const [x, y] = [Math.round(point.x), Math.round(point.y)];
    report(event, (windows) => {
      const under = windows.findLast(
        ({ frame: [left, top, width, height] }) => x >= left && y >= top && x <= left + width && y <= top + height,
      );
      return under && !event.button ? { click: [under.title, [x, y]] } : undefined;
    });
  });
}
