// Which part of the map is in view. The map has y to the north; the screen has y downwards.
import { clamp } from "./dom.js";

/** Pixels left around the map when all of it is shown. */
const FIT_MARGIN = 22;
const MOST_PIXELS_A_METRE = 400;

export class Camera {
  /** @param {Segment} bounds */
  constructor(bounds) {
    this.bounds = bounds;
    this.width = 1;
    this.height = 1;
    /** How many times larger than the whole map's fit. */
    this.zoom = 1;
    /** Pixels to a metre. */
    this.scale = 1;
    /** @type {Point} */
    this.centre = [0, 0];
    this.fit();
  }

  /** The scale at which the whole map shows. */
  get fitted() {
    const [[left, bottom], [right, top]] = this.bounds;
    const room = (/** @type {number} */ pixels) => Math.max(pixels - 2 * FIT_MARGIN, 1);
    return Math.min(room(this.width) / (right - left || 1), room(this.height) / (top - bottom || 1));
  }

  /**
   * @param {number} width
   * @param {number} height
   */
  resize(width, height) {
    [this.width, this.height] = [width, height];
    this.scale = this.fitted * this.zoom;
  }

  fit() {
    const [[left, bottom], [right, top]] = this.bounds;
    [this.zoom, this.scale, this.centre] = [1, this.fitted, [(left + right) / 2, (bottom + top) / 2]];
  }

  /**
   * Zooms, keeping one place on the screen still.
   * @param {number} factor
   * @param {Point} pivot
   */
  zoomBy(factor, pivot = [this.width / 2, this.height / 2]) {
    const held = this.toMap(pivot);
    this.zoom = clamp(this.zoom * factor, 0.5, Math.max(MOST_PIXELS_A_METRE / this.fitted, 2));
    this.scale = this.fitted * this.zoom;
    const [x, y] = this.toScreen(held);
    this.pan(pivot[0] - x, pivot[1] - y);
  }

  /**
   * Moves the map by so many pixels, but never out of view.
   * @param {number} right
   * @param {number} down
   */
  pan(right, down) {
    const [low, high] = this.bounds;
    const [x, y] = this.centre;
    this.centre = [clamp(x - right / this.scale, low[0], high[0]), clamp(y + down / this.scale, low[1], high[1])];
  }

  /**
   * @param {Point | Pose} place
   * @returns {Point}
   */
  toScreen([x, y]) {
    return [this.width / 2 + (x - this.centre[0]) * this.scale, this.height / 2 - (y - this.centre[1]) * this.scale];
  }

  /**
   * @param {Point} pixel
   * @returns {Point}
   */
  toMap([x, y]) {
    return [this.centre[0] + (x - this.width / 2) / this.scale, this.centre[1] - (y - this.height / 2) / this.scale];
  }

  /**
   * Whether a place is on the screen, or within `margin` pixels of it.
   * @param {Point | Pose} place
   * @param {number} margin
   */
  shows(place, margin) {
    const [x, y] = this.toScreen(place);
    return x > -margin && y > -margin && x < this.width + margin && y < this.height + margin;
  }
}
