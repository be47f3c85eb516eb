// Drawing on a canvas in the page's colours. Shapes may be in metres; line widths and text are always in pixels.
import { clamp } from "./dom.js";
/** @import { Camera } from "./camera.js" */

export const FULL_TURN = 2 * Math.PI;
/** The map holds one label for so many square pixels. */
const ROOM_FOR_A_LABEL = 12000;
const LONGEST_LABEL = 44;
const LABEL_HEIGHT = 17;

/**
 * @param {Point[][]} lines
 * @param {Path2D} path what to add them to
 */
export function pathOf(lines, path = new Path2D()) {
  for (const points of lines) points.forEach(([x, y], index) => (index ? path.lineTo(x, y) : path.moveTo(x, y)));
  return path;
}

/**
 * @param {Point | Pose} centre
 * @param {number} radius
 * @param {Path2D} path what to add it to
 */
export function circleOf([x, y], radius, path = new Path2D()) {
  path.moveTo(x + Math.abs(radius), y);
  path.arc(x, y, Math.abs(radius), 0, FULL_TURN);
  return path;
}

/** @typedef {{text: string, at: Point, colour: string, rank: number, offset: number, boxed?: boolean}} Label */

export class Pen {
  /** @param {HTMLCanvasElement} canvas */
  constructor(canvas) {
    this.canvas = canvas;
    this.context = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
    this.width = 0;
    this.height = 0;
    /** The size of a pixel in the units in use. */
    this.pixel = 1;
    this.family = getComputedStyle(canvas).fontFamily;
    /** @type {Map<string, string>} */
    this.colours = new Map();
    /** @type {Label[]} */
    this.labels = [];
  }

  /** Clears the canvas, at its present size and in the present colour scheme, for drawing in pixels. */
  begin() {
    const { canvas } = this;
    [this.width, this.height] = [canvas.clientWidth, canvas.clientHeight];
    const [width, height] = [this.width, this.height].map((size) => Math.round(size * devicePixelRatio));
    if (canvas.width !== width || canvas.height !== height) [canvas.width, canvas.height] = [width, height];
    this.colours.clear();
    this.inPixels();
    this.context.clearRect(0, 0, this.width, this.height);
    this.context.lineCap = this.context.lineJoin = "round";
  }

  inPixels() {
    this.context.setTransform(devicePixelRatio, 0, 0, devicePixelRatio, 0, 0);
    this.pixel = 1;
  }

  /** @param {Camera} camera */
  inMetres(camera) {
    this.inPixels();
    this.context.transform(camera.scale, 0, 0, -camera.scale, ...camera.toScreen([0, 0]));
    this.pixel = 1 / camera.scale;
  }

  /** @param {string} name one of the theme's colours, such as `wall` or `c4` */
  colour(name) {
    const colour = this.colours.get(name) ?? getComputedStyle(this.canvas).getPropertyValue(`--${name}`).trim();
    this.colours.set(name, colour);
    return colour;
  }

  /**
   * @param {Path2D} path
   * @param {string | CanvasGradient} colour
   * @param {number} opacity
   * @param {CanvasFillRule} rule
   */
  fill(path, colour, opacity = 1, rule = "nonzero") {
    this.context.fillStyle = typeof colour === "string" ? this.colour(colour) : colour;
    this.context.globalAlpha = clamp(opacity, 0, 1);
    this.context.fill(path, rule);
  }

  /**
   * @param {Path2D} path
   * @param {string} colour
   * @param {number} width
   * @param {number} opacity
   * @param {number[]} dashes
   */
  stroke(path, colour, width, opacity = 1, dashes = []) {
    this.context.strokeStyle = this.colour(colour);
    this.context.lineWidth = width * this.pixel;
    this.context.globalAlpha = clamp(opacity, 0, 1);
    this.context.setLineDash(dashes.map((dash) => dash * this.pixel));
    this.context.stroke(path);
  }

  /** @param {string} text */
  measure(text) {
    this.context.font = `500 11px ${this.family}`;
    return this.context.measureText(text).width;
  }

  /**
   * Writes at once, in pixels, and gives the text's width.
   * @param {string} text
   * @param {Point} at
   * @param {string} colour
   * @param {CanvasTextAlign} align
   */
  text(text, [x, y], colour, align = "left") {
    const width = this.measure(text);
    Object.assign(this.context, {
      fillStyle: this.colour(colour),
      globalAlpha: 1,
      textAlign: align,
      textBaseline: "middle",
    });
    this.context.fillText(text, x, y);
    return width;
  }

  /**
   * Asks for a label on the map, `offset` pixels above its place or else as far below. Low ranks get room first.
   * @param {Label} label
   */
  label(label) {
    if (label.text) this.labels.push(label);
  }

  /**
   * Writes the labels that there is room for.
   * @param {Camera} camera
   * @param {number[][]} taken boxes that must stay clear, each as its centre, width and height in pixels
   */
  writeLabels(camera, taken) {
    this.inPixels();
    const wanted = this.labels.splice(0).filter(({ at }) => camera.shows(at, 0));
    for (const label of wanted
      .sort((a, b) => a.rank - b.rank)
      .slice(0, (this.width * this.height) / ROOM_FOR_A_LABEL)) {
      const text = label.text.length > LONGEST_LABEL ? `${label.text.slice(0, LONGEST_LABEL)}…` : label.text;
      const [[placeX, placeY], width] = [camera.toScreen(label.at), this.measure(text) + 10];
      const x = clamp(placeX, width / 2, this.width - width / 2);
      const isFree = (/** @type {number} */ y) =>
        Math.abs(y - this.height / 2) * 2 < this.height - LABEL_HEIGHT &&
        taken.every(
          ([otherX, otherY, otherWidth, otherHeight]) =>
            Math.abs(x - otherX) * 2 >= width + otherWidth || Math.abs(y - otherY) * 2 >= LABEL_HEIGHT + otherHeight,
        );
      const offsets = label.boxed ? [label.offset, label.offset + LABEL_HEIGHT + 2] : [label.offset];
      const y = offsets.flatMap((offset) => [placeY - offset, placeY + offset]).find(isFree);
      if (y === undefined) continue;
      taken.push([x, y, width, LABEL_HEIGHT]);
      const box = new Path2D();
      box.roundRect(x - width / 2, y - LABEL_HEIGHT / 2, width, LABEL_HEIGHT, 5);
      if (label.offset) this.fill(box, label.boxed ? "card" : "floor", label.boxed ? 0.95 : 0.7);
      if (label.boxed) this.stroke(box, label.colour, 1);
      this.text(text, [x, y + 0.5], label.boxed ? "ink" : label.colour, "center");
    }
  }
}
