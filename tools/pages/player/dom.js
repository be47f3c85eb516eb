// Small helpers for the document. Text goes in as text nodes, never as markup.

/** @param {string} id */
export function byId(id) {
  return /** @type {HTMLElement} */ (document.getElementById(id));
}

/**
 * The element with this id, which must be of this type.
 * @template {HTMLElement} T
 * @param {string} id
 * @param {new () => T} type
 */
export function typed(id, type) {
  const element = byId(id);
  if (element instanceof type) return element;
  throw new TypeError(`#${id} is no ${type.name}`);
}

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {string} className
 * @param {(Node | string)[]} children
 */
export function make(tag, className, ...children) {
  const element = document.createElement(tag);
  element.className = className;
  element.append(...children);
  return element;
}

/**
 * Changes an element's text only if it differs, which keeps a selection alive.
 * @param {HTMLElement} element
 * @param {string} text
 */
export function setText(element, text) {
  if (element.textContent !== text) element.textContent = text;
}

/**
 * A number to about three significant digits, or a dash for none.
 * @param {number | null | undefined} value
 */
export function brief(value) {
  if (value === null || value === undefined) return "–";
  return String(Number(Math.abs(value) >= 100 ? value.toFixed(1) : value.toPrecision(3)));
}

/**
 * @param {number} value
 * @param {number} low
 * @param {number} high
 */
export function clamp(value, low, high) {
  return Math.min(Math.max(value, low), high);
}

/** Ends the listeners of what the page held before. */
let tenancy = new AbortController();

/**
 * Fills the page from one of its templates, and gives the signal of its being filled again.
 * @param {string} id
 */
export function mount(id) {
  tenancy.abort();
  tenancy = new AbortController();
  document.querySelectorAll("body > :not(template, script)").forEach((part) => part.remove());
  document.body.prepend(typed(id, HTMLTemplateElement).content.cloneNode(true));
  document.body.className = id;
  return tenancy.signal;
}

/**
 * Says something at the top of the page, or with empty text takes it away.
 * @param {string} text
 */
export function notify(text) {
  setText(byId("notice"), text);
  byId("notice").hidden = !text;
}

/**
 * @param {string} tag
 * @param {Record<string, string | number>} attributes
 * @param {(Node | string)[]} children
 */
export function makeShape(tag, attributes, ...children) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, String(value));
  element.append(...children);
  return element;
}

/**
 * Has the wheel zoom something, by a factor about a place in it.
 * @param {HTMLElement} element
 * @param {(factor: number, place: Point) => void} zoom
 */
export function onWheel(element, zoom) {
  const turned = (/** @type {WheelEvent} */ event) => {
    event.preventDefault();
    const pixels = clamp(event.deltaY * (event.deltaMode ? 30 : 1), -200, 200);
    zoom(Math.exp(-pixels * (event.ctrlKey ? 0.01 : 0.002)), [event.offsetX, event.offsetY]);
  };
  element.addEventListener("wheel", turned, { passive: false });
}

/** @param {[keys: string[], meaning: string, ...unknown[]][]} bindings */
export function listKeys(bindings) {
  /** @type {Record<string, string>} */
  const caps = { " ": "space", ArrowLeft: "←", ArrowRight: "→", Escape: "esc" };
  for (const [keys, meaning] of bindings) {
    byId("key-list").append(
      make("dt", "", ...keys.map((key) => make("kbd", "", caps[key] ?? key.toLowerCase()))),
      make("dd", "", meaning),
    );
  }
}
