// Experiment windows as shapes, in the display's own pixels. A person and a replay see the same picture.
import { makeShape } from "./dom.js";

/** Pixels for a window's title, which stands above it. */
const TITLE = 22;
const MARGIN = 8;
/** ACT-R's colours that a browser does not know, or that would hide a button's label. */
const COLOURS = new Map([
  ["gray", "#bebebe"],
  ["dark-gray", "#696969"],
  ["dark-yellow", "#9a8a00"],
]);

/** @param {string} name */
function colourOf(name) {
  const plain = name.replace(/[^a-z]/g, "");
  return COLOURS.get(name) ?? (CSS.supports("color", plain) ? plain : "black");
}

/**
 * Lines of text, each as wide as the model takes it to be.
 * @param {WindowView["items"][0]} item
 * @param {Point} start the left end or the middle of the first line
 * @param {Record<string, string>} attributes
 */
function textOf({ text, font: [size, advance, lineHeight] }, [x, y], attributes) {
  return text.split("\n").map((line, row) => {
    const measures = { x, y: y + row * lineHeight, "font-size": size, textLength: [...line].length * advance };
    return makeShape("text", { ...measures, ...attributes }, line);
  });
}

/** @param {WindowView["items"][0]} item */
function shapeOf(item) {
  const [[x, y, width, height], colour, lineHeight] = [item.frame, colourOf(item.colour), item.font[2]];
  if (item.shape === "line") return makeShape("line", { x1: x, y1: y, x2: width, y2: height, stroke: colour });
  if (item.shape === "text") return makeShape("g", {}, ...textOf(item, [x + 1, y + lineHeight / 2], { fill: colour }));
  const top = y + (height - lineHeight * (item.text.split("\n").length - 1)) / 2;
  const face = makeShape("rect", { x, y, width, height, rx: 3, fill: item.shape === "button" ? colour : "none" });
  const label = textOf(item, [x + width / 2, top], { "text-anchor": "middle" });
  return makeShape("g", { class: item.shape, role: item.shape === "button" ? "button" : "img" }, face, ...label);
}

/** @param {WindowView} window */
export function windowShape({ title, frame: [x, y, width, height], items }) {
  const pane = makeShape("svg", { x, y, width, height }, makeShape("rect", { class: "pane", width, height }));
  for (const item of items) pane.append(shapeOf(item));
  const edge = makeShape("rect", { class: "edge", x, y, width, height });
  return makeShape(
    "g",
    { class: "window" },
    makeShape("text", { class: "title", x, y: y - TITLE / 2 }, title),
    pane,
    edge,
  );
}

/**
 * The least part of the display that holds some windows and points.
 * @param {WindowView[]} windows
 * @param {Point[]} points
 * @returns {Frame}
 */
export function extentOf(windows, points = []) {
  const corners = windows.flatMap(({ frame: [x, y, width, height] }) => [
    [x, y - TITLE],
    [x + width, y + height],
  ]);
  if (!windows.length) for (const [x, y] of points) corners.push([x - 60, y - 60], [x + 60, y + 60]);
  const [[left, right], [top, bottom]] = [0, 1].map((axis) =>
    [Math.min, Math.max].map((pick) => corners.reduce((end, at) => pick(end, at[axis]), corners[0]?.[axis] ?? 0)),
  );
  return [left - MARGIN, top - MARGIN, right - left + 2 * MARGIN, bottom - top + 2 * MARGIN];
}
