// A level's map. It is one stop for the Tab key, and the arrow keys move within it.

import type { Mark, Point, Room } from "../types.ts";
import { box, clamp, make, pen } from "./dom.ts";
import type { Scenery } from "./scenery.ts";
import type { Rect } from "./screen.ts";

type Grid = {
  rooms: Room[];
  columns: number[];
  rows: number[];
  tiles: HTMLCanvasElement;
  marks: HTMLCanvasElement;
  cell: Point;
};

export const MARK_COLOURS: Record<Mark, string> = {
  alert: "#e69f00",
  flip: "#cc79a7",
  hard: "#56b4e9",
  open: "#f0e442",
  plain: "#9098a8",
};
/** The Final Level lies past this, far from the main map, and gets a grid of its own. */
const FAR = 30;
const MAP_PIXELS = 800;

let mapsMade = 0;

export class RoomMap {
  #chosen: Room | undefined;
  #marks: Map<string, Mark>;
  #dimmed: Set<string>;
  #grids: Grid[];
  readonly element: HTMLElement;
  #search = make("input", { type: "search", placeholder: "Find a room by name or X,Y", "aria-label": "Room" });

  constructor(
    scenery: Scenery,
    onChoose: (room: Room) => void,
    marks: Map<string, Mark> = new Map(),
    dimmed: Point[] = [],
  ) {
    this.#dimmed = new Set(dimmed.map(String));
    this.#marks = marks;
    this.#grids = [false, true]
      .map((isFar) => scenery.rooms.filter((room) => Math.max(...room.at) >= FAR === isFar))
      .filter((rooms) => rooms.length > 0)
      .map(gridOf);
    const layers = this.#grids.map((grid) => {
      const layer = box("grid", grid.tiles, grid.marks);
      layer.style.width = `min(100%, ${grid.columns.length * 72}px, ${(grid.columns.length * 100) / Math.max(...this.#grids.map(({ columns }) => columns.length))}%)`;
      layer.onclick = (event) => {
        const room = roomUnder(grid, event);
        if (room) onChoose(room);
      };
      layer.onpointermove = (event) => {
        layer.title = roomUnder(grid, event)?.label ?? "";
      };
      return layer;
    });
    const map = make("div", { className: "map", tabIndex: 0, role: "application" }, ...layers);
    map.ariaLabel = "Map. The arrow keys choose a room.";
    map.onkeydown = (event) => {
      const room = neighbour(scenery.rooms, this.#chosen, event.key);
      if (!room) return;
      event.preventDefault();
      onChoose(room);
    };

    const names = make("datalist", { id: `rooms-${mapsMade++}` });
    for (const room of scenery.rooms) names.append(make("option", { value: room.label }));
    this.#search.setAttribute("list", names.id);
    this.#search.oninput = () => this.#search.setCustomValidity("");
    this.#search.onchange = () => {
      const room = findRoom(scenery.rooms, this.#search.value);
      if (room) {
        this.#search.value = "";
        onChoose(room);
      } else if (this.#search.value) {
        this.#search.setCustomValidity("No room has that name or place.");
        this.#search.reportValidity();
      }
    };
    this.element = box("stack", map, this.#search, names);
    this.element.hidden = scenery.rooms.length < 2;
    this.#drawMarks();
    this.#drawRooms(scenery);
  }

  choose(room: Room | undefined) {
    if (room === this.#chosen) return;
    this.#chosen = room;
    this.#drawMarks();
  }

  /** Fills the map in a row of rooms at a time, so that the page never waits for it. */
  async #drawRooms(scenery: Scenery) {
    const scratch = make("canvas");
    for (const grid of this.#grids) {
      for (let first = 0; first < grid.rooms.length; first += 20) {
        const draw = async (room: Room) => {
          const image = await scenery.thumbnail(room);
          [scratch.width, scratch.height] = [image.width, image.height];
          pen(scratch).putImageData(image, 0, 0);
          pen(grid.tiles).drawImage(scratch, ...cellOf(grid, room, 1));
        };
        await Promise.all(grid.rooms.slice(first, first + 20).map(draw));
      }
    }
  }

  #drawMarks() {
    for (const grid of this.#grids) {
      const context = pen(grid.marks);
      context.clearRect(0, 0, grid.marks.width, grid.marks.height);
      context.lineWidth = clamp(grid.cell[0] / 9, 1, 7);
      for (const room of grid.rooms) {
        const mark = this.#marks.get(String(room.at));
        const cell = cellOf(grid, room, context.lineWidth / 2);
        context.fillStyle = "#181b23c8";
        if (this.#dimmed.has(String(room.at))) context.fillRect(...cellOf(grid, room, 0));
        if (mark) {
          context.fillStyle = `${MARK_COLOURS[mark]}${mark === "plain" ? "40" : "70"}`;
          context.fillRect(...cell);
        }
        if (room !== this.#chosen && (!mark || mark === "plain")) continue;
        context.strokeStyle = room === this.#chosen || !mark ? "#fff" : MARK_COLOURS[mark];
        context.strokeRect(...cell);
      }
    }
  }
}

function gridOf(rooms: Room[]): Grid {
  const along = (axis: 0 | 1): number[] => [...new Set(rooms.map((room) => room.at[axis]))].sort((a, b) => a - b);
  const [columns, rows] = [along(0), along(1)];
  const quarter = clamp(Math.floor(MAP_PIXELS / 4 / Math.max(columns.length, rows.length)), 0.25, 40);
  const size = { width: Math.ceil(columns.length * quarter * 4), height: Math.ceil(rows.length * quarter * 3) };
  return {
    rooms,
    columns,
    rows,
    tiles: make("canvas", size),
    marks: make("canvas", size),
    cell: [quarter * 4, quarter * 3],
  };
}

function cellOf({ columns, rows, cell: [w, h] }: Grid, { at }: Room, margin: number): Rect {
  return [columns.indexOf(at[0]) * w + margin, rows.indexOf(at[1]) * h + margin, w - 2 * margin, h - 2 * margin];
}

function roomUnder({ rooms, columns, rows, tiles }: Grid, { offsetX, offsetY }: MouseEvent): Room | undefined {
  const x = columns[Math.floor((offsetX / tiles.clientWidth) * columns.length)];
  const y = rows[Math.floor((offsetY / tiles.clientHeight) * rows.length)];
  return rooms.find(({ at }) => at[0] === x && at[1] === y);
}

/** The nearest room in an arrow key's direction. */
function neighbour(rooms: Room[], from: Room | undefined, key: string): Room | undefined {
  const directions: Record<string, Point> = {
    ArrowLeft: [-1, 0],
    ArrowRight: [1, 0],
    ArrowUp: [0, -1],
    ArrowDown: [0, 1],
  };
  const direction = directions[key];
  if (!direction || !from) return direction && rooms[0];
  const ways = rooms.map((room) => {
    const [x, y] = [room.at[0] - from.at[0], room.at[1] - from.at[1]];
    return { room, ahead: x * direction[0] + y * direction[1], aside: Math.abs(x * direction[1] + y * direction[0]) };
  });
  return ways.filter(({ ahead }) => ahead > 0).sort((a, b) => a.aside - b.aside || a.ahead - b.ahead)[0]?.room;
}

function findRoom(rooms: Room[], typed: string): Room | undefined {
  const wanted = typed.trim().toLowerCase();
  if (!wanted) return undefined;
  const names = (room: Room) => [room.label, room.name, String(room.at)].map((name) => name.toLowerCase());
  return (
    rooms.find((room) => names(room).includes(wanted)) ?? rooms.find((room) => room.name.toLowerCase().includes(wanted))
  );
}
