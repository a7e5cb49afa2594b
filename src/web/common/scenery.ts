// A level's rooms, each drawn only when it is looked at.

import type { Atlas, Point, Room } from "../types.ts";
import { make, pen } from "./dom.ts";
import { unpack } from "./packed.ts";

export const WIDTH = 320;
export const HEIGHT = 240;
const TILE = 8;
const COLUMNS = WIDTH / TILE;
const MAP_ROWS = 20;
const WALL_EDGE = "#7c88a4";
const MOST_BACKDROPS = 16;

export class Scenery {
  #backdrops: Map<string, Promise<HTMLCanvasElement>> = new Map();
  #art: Promise<HTMLImageElement>[] = [];
  readonly look: Atlas["look"];
  readonly rooms: Room[];
  #atlas: Atlas;
  #rooms: Map<string, Room>;

  constructor(atlas: Atlas) {
    this.#atlas = atlas;
    this.#rooms = new Map(atlas.rooms.map((room) => [String(room.at), room]));
    this.look = atlas.look;
    this.rooms = atlas.rooms;
  }

  room = (at: Point): Room | undefined => this.#rooms.get(String(at));

  /** A room's tiles. With `showsHitboxes` its art is dimmed, and what kills is marked. */
  backdrop = (room: Room, showsHitboxes: boolean): Promise<HTMLCanvasElement> => {
    const key = `${room.at} ${showsHitboxes}`;
    const backdrop = this.#backdrops.get(key) ?? this.#drawBackdrop(room, showsHitboxes);
    if (this.#backdrops.size > MOST_BACKDROPS) this.#backdrops.clear();
    this.#backdrops.set(key, backdrop);
    return backdrop;
  };

  #drawBackdrop = async (room: Room, showsHitboxes: boolean): Promise<HTMLCanvasElement> => {
    const [tiles, art] = await Promise.all([unpack(room.tiles), room.art === null ? null : this.#sheet(room.art)]);
    const count = tiles.length / 2;
    const canvas = make("canvas", { width: WIDTH, height: Math.max(HEIGHT, (count / COLUMNS) * TILE) });
    const context = pen(canvas);
    const columns = Math.floor((art?.width ?? 0) / TILE);
    const isOpen = (index: number): boolean =>
      index >= 0 && index < count && !this.look.tiles[tiles[index] ?? 0]?.isWall;
    for (let index = 0; index < count; index++) {
      const [x, y] = [(index % COLUMNS) * TILE, Math.floor(index / COLUMNS) * TILE];
      const [kind, place] = [this.look.tiles[tiles[index] ?? 0], tiles[count + index] ?? -1];
      const hasArt = art !== null && place >= 0 && Math.floor(place / columns) * TILE < art.height;
      if (kind?.isWall && !hasArt) {
        context.fillStyle = this.look.wall;
        context.fillRect(x, y, TILE, TILE);
        // A lit edge faces the open air, as the game's own walls have.
        context.fillStyle = WALL_EDGE;
        if (isOpen(index - COLUMNS)) context.fillRect(x, y, TILE, 1);
        if (isOpen(index + COLUMNS)) context.fillRect(x, y + TILE - 1, TILE, 1);
        if (x > 0 && isOpen(index - 1)) context.fillRect(x, y, 1, TILE);
        if (x < WIDTH - TILE && isOpen(index + 1)) context.fillRect(x + TILE - 1, y, 1, TILE);
      }
      if (hasArt) {
        context.fillStyle = `${this.look.wall}90`;
        if (showsHitboxes && kind?.isWall) context.fillRect(x, y, TILE, TILE);
        // Background tiles are dimmed further than walls, so that the two can be told apart.
        context.globalAlpha = showsHitboxes ? (kind?.isWall ? 0.6 : 0.3) : 1;
        context.drawImage(
          art,
          (place % columns) * TILE,
          Math.floor(place / columns) * TILE,
          TILE,
          TILE,
          x,
          y,
          TILE,
          TILE,
        );
        context.globalAlpha = 1;
      }
      if (kind?.mark && (showsHitboxes || !hasArt)) {
        const [colour, [left, top, w, h]] = kind.mark;
        context.fillStyle = colour;
        context.fillRect(x + left, y + top, w, h);
      }
    }
    return canvas;
  };

  #sheet = (index: number): Promise<HTMLImageElement> => {
    const load = () => {
      const image = make("img", { src: `data:image/png;base64,${this.#atlas.art[index]}` });
      return image.decode().then(() => image);
    };
    this.#art[index] ??= load();
    return this.#art[index];
  };

  /** A room at one pixel a tile. */
  thumbnail = async (room: Room): Promise<ImageData> => {
    const tiles = await unpack(room.tiles);
    const count = tiles.length / 2;
    // A tower stands under many room numbers, and each shows its own stretch.
    const [allRows, rows] = [count / COLUMNS, Math.min(count / COLUMNS, HEIGHT / TILE)];
    const first = Math.round(((allRows - rows) * (room.at[1] % MAP_ROWS)) / (MAP_ROWS - 1)) * COLUMNS;
    const image = new ImageData(COLUMNS, Math.max(1, rows));
    const colours = this.look.tiles.map(({ isWall, mark }) => channels(mark?.[0] ?? (isWall ? "#566078" : "#000000")));
    for (let index = 0; index < rows * COLUMNS; index++)
      image.data.set(colours[tiles[first + index] ?? 0] ?? [], index * 4);
    return image;
  };
}

export const channels = (colour: string, alpha = 255): number[] => [
  ...[1, 3, 5].map((at) => Number.parseInt(colour.slice(at, at + 2), 16)),
  alpha,
];
