// The layers that modules add to the map: lines, circles and heat.
import { clamp } from "./dom.js";
import { circleOf, pathOf } from "./pen.js";
import { latest, timeField } from "./run.js";
/** @import { Pen } from "./pen.js" */

/** Colours in the order that layers and their series take them, with the sides' usual two last. */
const LAYER_COLOURS = [1, 0, 2, 3, 5, 7, 4, 6];
/** Heat is drawn in this many shades. */
const SHADES = 16;

export class Layers {
  /** @param {Layer[]} layers */
  constructor(layers) {
    this.layers = layers;
    this.labels = [...new Set(layers.flatMap(({ series }) => series.map(({ label }) => label)))];
  }

  /**
   * A layer's colour. A shape whose label starts with a series' label has that series', so a path matches its curve.
   * @param {number} layer
   * @param {string} [label]
   */
  colour(layer, label) {
    const exact = label ? this.labels.indexOf(label) : -1;
    const index = exact < 0 ? this.labels.findIndex((known) => label?.startsWith(`${known} `)) : exact;
    return `c${LAYER_COLOURS[(index < 0 ? layer : index) % LAYER_COLOURS.length]}`;
  }

  /**
   * @param {Pen} pen
   * @param {Choices} choices
   * @param {Shape["shape"][]} kinds which shapes to draw
   */
  draw(pen, choices, kinds) {
    this.layers.forEach(({ frames }, layer) => {
      const shapes = (choices.layers[layer] && latest(frames, choices.time, timeField)?.shapes) || [];
      const named = new Set();
      for (const shape of shapes.filter(({ shape }) => kinds.includes(shape))) {
        if (shape.shape === "heat") {
          drawHeat(pen, shape.cells, this.colour(layer));
          continue;
        }
        const colour = this.colour(layer, shape.label);
        const at =
          shape.shape === "line" ? drawLine(pen, shape.points, shape.weight, colour) : drawCircle(pen, shape, colour);
        if (at && !named.has(shape.label)) pen.label({ text: shape.label, at, colour, rank: 4, offset: 13 });
        named.add(shape.label);
      }
    });
  }
}

/**
 * Gives the place for its label.
 * @param {Pen} pen
 * @param {Point[]} points
 * @param {number} weight
 * @param {string} colour
 */
function drawLine(pen, points, weight, colour) {
  const [strength, end] = [clamp(weight, 0, 1), points.at(-1)];
  const isOutline = points.length > 2 && String(points[0]) === String(end);
  pen.stroke(
    pathOf([points]),
    colour,
    isOutline ? 0.8 + 0.6 * strength : 1.2 + 1.8 * strength,
    (0.3 + 0.6 * strength) * (isOutline ? 0.6 : 1),
  );
  // A dot shows which way a path runs; an outline or a single segment needs none.
  if (end && points.length > 2 && !isOutline)
    pen.fill(circleOf(end, (2 + 1.5 * strength) * pen.pixel), colour, 0.3 + 0.7 * strength);
  return end;
}

/**
 * Gives the place for its label.
 * @param {Pen} pen
 * @param {{centre: Point, radius: number}} circle
 * @param {string} colour
 * @returns {Point}
 */
function drawCircle(pen, { centre, radius }, colour) {
  const shown = Math.max(radius, 3 * pen.pixel);
  const path = circleOf(centre, shown);
  pen.fill(path, colour, 0.1);
  pen.stroke(path, colour, 1.5, 0.9);
  return [centre[0], centre[1] + shown];
}

/**
 * Cells of mixed sizes are outlined, so that the levels of a map that is finer in places can be told apart.
 * @param {Pen} pen
 * @param {HeatCell[]} cells
 * @param {string} colour
 */
function drawHeat(pen, cells, colour) {
  const [shades, outlines] = [Array.from({ length: SHADES + 1 }, () => new Path2D()), new Path2D()];
  const mixed = cells.some(([, , side]) => side !== cells[0][2]);
  for (const [x, y, side, heat] of cells) {
    shades[Math.ceil(clamp(heat, 0, 1) * SHADES)].rect(x - side / 2, y - side / 2, side, side);
    if (mixed && side > 5 * pen.pixel) outlines.rect(x - side / 2, y - side / 2, side, side);
  }
  shades.forEach((path, shade) => shade && pen.fill(path, colour, 0.04 + (0.66 * shade) / SHADES));
  pen.stroke(outlines, colour, 1, 0.3);
}
