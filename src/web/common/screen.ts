// Draws one frame of a room on a canvas.

import type { Look, Point, Shot } from "../types.ts";
import { clamp, make, pen, widthOf } from "./dom.ts";
import { bytesOf } from "./packed.ts";
import { channels, HEIGHT, WIDTH } from "./scenery.ts";

export type Rect = [x: number, y: number, w: number, h: number];
export type Shape = { part: number; area: Rect; at: Point; sprite: string | undefined };
export type Scene = { room: Point; top: number; awaitsPress: boolean; shapes: Shape[] };

export interface Picture {
  look: Look;
  backdrop: HTMLCanvasElement | undefined;
  scene: Scene;
  ghosts: { shape: Shape; colour: string }[];
  showsHitboxes: boolean;
  zoomsTo: Point | undefined;
  blame: { pixel: Point; overlap: Point[] } | undefined;
  goal: Rect | undefined;
}

const CELL = 32;
const ZOOM = 5;
const MOST_SPRITES = 2000;

export function sceneOf({ numbers, sprites }: Shot): Scene {
  const at = (index: number): number => numbers[index] ?? 0;
  const shapes: Shape[] = [];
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

const drawnSprites: Map<string, HTMLCanvasElement> = new Map();

/** A sprite as the game shows it or, given a colour for pixels that are not solid, as it collides. */
export function spriteImage(sprite: string, colour: string, notSolid?: string): HTMLCanvasElement {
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

function drawShape(
  context: CanvasRenderingContext2D,
  { look, showsHitboxes }: Picture,
  { part, area, at, sprite }: Shape,
  colour: string,
): void {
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

/** Draws the part of the room in `view` over `place` on the canvas. */
function drawView(
  context: CanvasRenderingContext2D,
  picture: Picture,
  [left, top, width, height]: Rect,
  place: Rect,
): void {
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

/** Draws the picture, and returns the part of the room that the canvas shows. */
export function drawScreen(canvas: HTMLCanvasElement, picture: Picture): Rect {
  // A whole number of canvas pixels to each of the game's keeps them all the same size.
  const scale = clamp(Math.ceil((widthOf(canvas) * devicePixelRatio) / WIDTH), 2, 6);
  if (canvas.width !== WIDTH * scale) [canvas.width, canvas.height] = [WIDTH * scale, HEIGHT * scale];
  const context = pen(canvas);
  const { zoomsTo, blame, scene } = picture;
  const around = ([x, y]: Point, w: number, h: number): Rect => [Math.round(x - w / 2), Math.round(y - h / 2), w, h];
  const view: Rect = zoomsTo ? around(zoomsTo, WIDTH / ZOOM, HEIGHT / ZOOM) : [0, scene.top, WIDTH, HEIGHT];
  drawView(context, picture, view, [0, 0, canvas.width, canvas.height]);
  if (blame && !zoomsTo) {
    // A magnifying glass, in the corner away from the pixel.
    const [side, margin] = [CELL * 4 * scale, 6 * scale];
    const place: Rect = [blame.pixel[0] < WIDTH / 2 ? canvas.width - side - margin : margin, margin, side, side];
    drawView(context, picture, around(blame.pixel, CELL, CELL), place);
    context.strokeStyle = "#f0e442";
    context.lineWidth = scale / 2;
    context.strokeRect(...place);
  }
  return view;
}

/** The first shape that collides by other pixels, or is elsewhere, in some scene than in the first. */
export function differingShape([first, ...others]: Scene[]): number | undefined {
  const differs = ({ sprite, area }: Shape, index: number) =>
    others.some(({ shapes }) => shapes[index]?.sprite !== sprite || String(shapes[index]?.area) !== String(area));
  const index = first?.shapes.findIndex(differs) ?? -1;
  return index < 0 ? undefined : index;
}
