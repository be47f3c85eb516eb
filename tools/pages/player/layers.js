// The layers that modules add to the map: lines, circles, clouds and heat.
import { drawCloud } from "./cloud.js";
import { numberedColour } from "./colours.js";
import { clamp } from "./dom.js";
import { circleOf, pathOf } from "./pen.js";
import { latest, timeField } from "./run.js";
/** @import { Pen } from "./pen.js" */

/** Colours in the order that series and then layers take them, with the sides' usual two last. */
const LAYER_COLOURS = [1, 0, 2, 3, 5, 7, 4, 6];
/** Heat is drawn in this many shades. */
const SHADES = 16;

export class Layers {
  /** @param {Layer[]} layers */
  constructor(layers) {
    this.layers = layers;
    const labels = [...new Set(layers.flatMap(({ series }) => series.map(({ label }) => label)))];
    /** No two labels share a colour. */
    this.seriesColours = new Map(labels.map((label, index) => [label, numberedColour(LAYER_COLOURS[index] ?? index)]));
    // What belongs to no series must not look as if it did.
    const free = LAYER_COLOURS.slice(labels.length, labels.length ? -2 : undefined);
    let further = Math.max(labels.length, LAYER_COLOURS.length);
    /** For each layer, the colour of its switch and of the shapes that name no series. */
    this.colours = layers.map(({ frames }) => (frames.length ? numberedColour(free.shift() ?? further++) : "ink"));
  }

  /**
   * A shape whose label starts with a series' label has that series' colour, so a path matches its curve.
   * @param {number} layer
   * @param {string} label
   */
  colour(layer, label) {
    const starts = [...label.matchAll(/[\s,:;]|$/g)].map(({ index }) => label.slice(0, index));
    const longest = starts.findLast((start) => start && this.seriesColours.has(start));
    return (longest && this.seriesColours.get(longest)) || this.colours[layer];
  }

  /**
   * @param {Pen} pen
   * @param {Choices} choices
   * @param {Shape["shape"][]} kinds which shapes to draw
   */
  draw(pen, choices, kinds) {
    this.layers.forEach(({ name, frames }, layer) => {
      const shapes = (!choices.hiddenLayers.has(name) && latest(frames, choices.time, timeField)?.shapes) || [];
      const namedLines = new Set();
      for (const shape of shapes.filter(({ shape }) => kinds.includes(shape))) {
        if (shape.shape === "heat") {
          drawHeat(pen, shape.cells, this.colours[layer]);
          continue;
        }
        const colour = this.colour(layer, shape.label);
        if (shape.shape === "cloud") {
          drawCloud(pen, shape.points, colour);
          continue;
        }
        const isLine = shape.shape === "line";
        const at = isLine ? drawLine(pen, shape.points, shape.weight, colour) : drawCircle(pen, shape, colour);
        if (at && !(isLine && namedLines.has(shape.label)))
          pen.label({ text: shape.label, at, colour, rank: 4, offset: 13 });
        if (isLine) namedLines.add(shape.label);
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
