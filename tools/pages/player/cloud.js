// A cloud of weighted points, such as a predictor's particles.
import { clamp } from "./dom.js";
import { circleOf } from "./pen.js";
/** @import { Pen } from "./pen.js" */

/**
 * A point's area grows with its weight, and light ones stay visible.
 * @param {Pen} pen
 * @param {CloudPoint[]} points
 * @param {string} colour
 */
export function drawCloud(pen, points, colour) {
  for (const [x, y, weight] of points) {
    const strength = Math.sqrt(clamp(weight, 0, 1));
    pen.fill(circleOf([x, y], (1.5 + 9 * strength) * pen.pixel), colour, 0.45 + 0.25 * strength);
  }
}
