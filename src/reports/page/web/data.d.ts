// What the Rust side of `reports/page` writes. A report holds it as JSON, and the studio asks its engine for it.

export type Point = [x: number, y: number];
export type Rect = [x: number, y: number, w: number, h: number];
/** 16-bit numbers, deflated, in base64. */
export type Packed = string;

/** The colours and names that pictures use too. */
export interface Look {
  /** `wash` is the opacity of a box that has no sprite. */
  parts: { colour: string; label: string; isPlayer: boolean; wash: number }[];
  /** For each kind of tile. */
  tiles: { isWall: boolean; mark: [colour: string, area: Rect] | null }[];
  wall: string;
  spike: string;
  notSolid: string;
  series: string[];
}

export interface Room {
  at: Point;
  name: string;
  label: string;
  /** Each tile's kind, row by row, and then each tile's place in `art`, or -1. */
  tiles: Packed;
  art: number | null;
}

export interface Atlas {
  look: Look;
  rooms: Room[];
  /** PNGs in base64. */
  art: string[];
}

/** Each sprite's 32 solid rows and 32 drawn rows, in base64. */
export type Sprites = Record<number, string>;

/**
 * One frame. The numbers are the room's x and y, the camera's top, and 1 if a text box waits. Then come eight for
 * each shape: its part, its box, its sprite's x and y, and its key in `sprites` or -1.
 */
export interface Shot {
  numbers: ArrayLike<number>;
  sprites: Sprites;
}

/** The run of some versions that look alike. */
export interface Film {
  label: string;
  targets: string[];
  /** A room that runs by itself has none. */
  outcome: string | null;
  frames: number;
  /** What a time trial's clock shows at the end. */
  clock: string | null;
  events: [frame: number, text: string][];
}

/** A frame on which pixels decide between life and death. Places are in the room. */
export interface Blame {
  frame: number;
  room: Point;
  pixel: Point;
  overlap: Point[];
  /** The versions on which the player dies of it. */
  died: string[];
}

export interface Row {
  name: string;
  text: string;
  /** Inputs or a command, which get a button that copies them. */
  isCode: boolean;
}

export interface Footage {
  films: Film[];
  /** The frames before this are left out. */
  first: number;
  keys: [frames: number, keys: string][];
  blames: Blame[];
}

export interface Reel extends Footage {
  name: string;
  rows: Row[];
  /** A strat file that plays it. */
  strat: [name: string, text: string] | null;
  /** The frame most worth seeing. */
  opensAt: number;
  /** For each film. A clip holds `clipFrames` frames, each as its count of shapes and its numbers less the last frame's. */
  tapes: { sprites: Sprites; clips: Packed[] }[];
  clipFrames: number;
}

export type Mark = "alert" | "flip" | "open" | "plain";

export interface Item {
  title: string;
  room: Point | null;
  /** A place in the room to point at. */
  spot: Point | null;
  mark: Mark;
  rows: Row[];
  reels: number[];
  frame: number | null;
  /** Plays from its first frame when it is chosen. */
  plays: boolean;
}

export interface Report {
  command: string;
  title: string;
  summary: string[];
  /** The verdict by version. */
  rows: Row[];
  warnings: string[];
  notes: string[];
  terms: Row[];
  marks: [mark: Mark, meaning: string][];
  items: Item[];
  reels: Reel[];
  /** What to say of a room that has no item: by room, and then for all others. */
  remarks: [room: Point, text: string][];
  remark: string;
  /** The map dims these. */
  unreached: Point[];
}
