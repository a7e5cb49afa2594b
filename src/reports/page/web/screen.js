// Draws one frame of a room on a canvas.

import { clamp, make, pen } from "./dom.js";
import { bytesOf } from "./packed.js";
import { channels, HEIGHT, WIDTH } from "./scenery.js";

/** @typedef {import("./data").Point} Point */
/** @typedef {import("./data").Rect} Rect */
/** @typedef {{part: number, area: Rect, at: Point, sprite: string | undefined}} Shape */
/** @typedef {{room: Point, top: number, awaitsPress: boolean, shapes: Shape[]}} Scene */

/**
 * @typedef {object} Picture
 * @property {import("./data").Look} look
 * @property {HTMLCanvasElement | undefined} backdrop
 * @property {Scene} scene
 * @property {{shape: Shape, colour: string}[]} ghosts
 * @property {boolean} showsHitboxes
 * @property {Point | undefined} zoomsTo
 * @property {{pixel: Point, overlap: Point[]} | undefined} blame
 * @property {Rect | undefined} goal
 */

const CELL = 32;
const ZOOM = 5;
const MOST_SPRITES = 2000;

/** @type {(shot: import("./data").Shot) => Scene} */
export function sceneOf({ numbers, sprites }) {
  /** @type {(index: number) => number} */
  const at = (index) => numbers[index] ?? 0;
  /** @type {Shape[]} */
  const shapes = [];
  for (let first = 4; first < numbers.length; first += 8) {
    shapes.push({
      part: at(first),
      area: [at(first + 1), at(first + 2), at(first + 3), at(first + 4)],
      at: [at(first + 5), at(first + 6)],
      sprite: sprites[at(first + 7)],
    });
  }
  return { room: [at(0), at(1)], top: at(2), awaitsPress: at(3) === 1, shapes };
}

/** @type {Map<string, HTMLCanvasElement>} */
const drawnSprites = new Map();

/**
 * A sprite as the game shows it or, given a colour for pixels that are not solid, as it collides.
 * @type {(sprite: string, colour: string, notSolid?: string) => HTMLCanvasElement}
 */
export function spriteImage(sprite, colour, notSolid) {
  const key = `${colour}${notSolid}${sprite}`;
  const known = drawnSprites.get(key);
  if (known) return known;
  const rows = new Uint32Array(bytesOf(sprite).buffer);
  const image = new ImageData(CELL, CELL);
  const [full, hidden] = [channels(colour), channels(colour, 110)];
  const inks = notSolid ? [[], hidden, channels(notSolid), full] : [[], [], full, full];
  for (let pixel = 0; pixel < CELL * CELL; pixel++) {
    const [x, y] = [pixel % CELL, Math.floor(pixel / CELL)];
    const [isSolid, isDrawn] = [((rows[y] ?? 0) >>> x) & 1, ((rows[CELL + y] ?? 0) >>> x) & 1];
    image.data.set(inks[isSolid + 2 * isDrawn] ?? [], pixel * 4);
  }
  const canvas = make("canvas", { width: CELL, height: CELL });
  pen(canvas).putImageData(image, 0, 0);
  if (drawnSprites.size > MOST_SPRITES) drawnSprites.clear();
  drawnSprites.set(key, canvas);
  return canvas;
}

/** @type {(context: CanvasRenderingContext2D, picture: Picture, shape: Shape, colour: string) => void} */
function drawShape(context, { look, showsHitboxes }, { part, area, at, sprite }, colour) {
  context.save();
  context.fillStyle = context.strokeStyle = colour;
  if (sprite) {
    context.drawImage(spriteImage(sprite, colour, showsHitboxes ? look.notSolid : undefined), ...at);
  } else {
    context.globalAlpha *= look.parts[part]?.wash ?? 1;
    context.fillRect(...area);
  }
  context.restore();
  context.strokeStyle = `${colour}aa`;
  if (showsHitboxes || !sprite) context.strokeRect(...area);
}

/** Draws the part of the room in `view` over `place` on the canvas. @type {(context: CanvasRenderingContext2D, picture: Picture, view: Rect, place: Rect) => void} */
function drawView(context, picture, [left, top, width, height], place) {
  const { look, backdrop, scene, ghosts, blame, goal } = picture;
  const scale = place[2] / width;
  const hairline = context.canvas.width / 640 / scale;
  context.save();
  context.beginPath();
  context.rect(...place);
  context.clip();
  context.fillStyle = "#000";
  context.fill();
  context.setTransform(scale, 0, 0, scale, place[0] - left * scale, place[1] - top * scale);
  context.lineWidth = hairline;
  if (backdrop) context.drawImage(backdrop, 0, 0);
  for (const shape of scene.shapes) {
    // A dead player is white, and would hide the overlap.
    const part =
      blame && look.parts[shape.part]?.isPlayer ? look.parts.find(({ isPlayer }) => isPlayer) : look.parts[shape.part];
    drawShape(context, picture, shape, part?.colour ?? "#ffffff");
  }
  context.globalAlpha = 0.7;
  for (const { shape, colour } of ghosts) drawShape(context, picture, shape, colour);
  context.globalAlpha = 1;

  context.fillStyle = "#fff";
  for (const [x, y] of blame?.overlap ?? []) context.fillRect(x, y, 1, 1);
  if (width < WIDTH) {
    context.fillStyle = "#14161c80";
    for (let x = left; x < left + width; x++) context.fillRect(x, top, hairline, height);
    for (let y = top; y < top + height; y++) context.fillRect(left, y, width, hairline);
  }
  context.lineWidth = 2 * hairline;
  if (blame) {
    context.strokeStyle = "#f0e442";
    context.beginPath();
    context.arc(blame.pixel[0] + 0.5, blame.pixel[1] + 0.5, width < WIDTH ? 1.4 : 7, 0, 2 * Math.PI);
    context.stroke();
  }
  if (goal) {
    context.strokeStyle = "#4fd6a8";
    context.setLineDash([3, 2]);
    context.strokeRect(...goal);
  }
  context.restore();
}

/** Draws the picture, and returns the part of the room that the canvas shows. @type {(canvas: HTMLCanvasElement, picture: Picture) => Rect} */
export function drawScreen(canvas, picture) {
  // A whole number of canvas pixels to each of the game's keeps them all the same size.
  const scale = clamp(Math.ceil((canvas.clientWidth * devicePixelRatio) / WIDTH), 2, 6);
  if (canvas.width !== WIDTH * scale) [canvas.width, canvas.height] = [WIDTH * scale, HEIGHT * scale];
  const context = pen(canvas);
  const { zoomsTo, blame, scene } = picture;
  /** @type {(centre: Point, w: number, h: number) => Rect} */
  const around = ([x, y], w, h) => [Math.round(x - w / 2), Math.round(y - h / 2), w, h];
  /** @type {Rect} */
  const view = zoomsTo ? around(zoomsTo, WIDTH / ZOOM, HEIGHT / ZOOM) : [0, scene.top, WIDTH, HEIGHT];
  drawView(context, picture, view, [0, 0, canvas.width, canvas.height]);
  if (blame && !zoomsTo) {
    // A magnifying glass, in the corner away from the pixel.
    const [side, margin] = [CELL * 4 * scale, 6 * scale];
    /** @type {Rect} */
    const place = [blame.pixel[0] < WIDTH / 2 ? canvas.width - side - margin : margin, margin, side, side];
    drawView(context, picture, around(blame.pixel, CELL, CELL), place);
    context.strokeStyle = "#f0e442";
    context.lineWidth = scale / 2;
    context.strokeRect(...place);
  }
  return view;
}
