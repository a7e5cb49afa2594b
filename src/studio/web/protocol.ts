// What the page asks the engine, and what it gets back. `src/studio/request.rs` is the other side.

import type { Atlas, Blame, Footage, Look, Point, Report, Row, Shot } from "../../reports/page/web/data";

/** A strat as it is edited. The setup is a strat file's text, without its inputs. */
export interface Draft {
  setup: string;
  inputs: string;
}

export type Role = "level" | "source" | "stock" | "sheet" | "save" | "strat" | "inputs" | "extra";

/** What a file was taken for. */
export interface Taken {
  role: Role;
  description: string;
  /** The path of each level that it is or holds. */
  levels: string[];
}

/** What a setup comes to. */
export interface Setting {
  title: string;
  level: string;
  sprites: string | null;
  /** Changes whenever the rooms or their art do. */
  atlas: number;
  targets: string[];
  room: Point | null;
  at: Point | null;
  /** Each start's name and its line in a strat file, and the line of the one in use. */
  starts: { offered: [name: string, line: string][]; chosen: string | null };
  flipped: boolean;
  flipMode: boolean;
  keepsGoing: boolean;
}

/** What `diff` says of a draft. */
export interface Judgement {
  blames: Blame[];
  headline: string;
  verdicts: Row[];
  partings: { frame: number; headline: string; why: string }[];
  warnings: string[];
  notes: string[];
  terms: Row[];
}

/** Why there is no footage. */
export interface Problem {
  isInInputs: boolean;
  message: string;
}

export interface Question {
  /** As `--to-room` and `--to-rect` take them, or empty. */
  room: string;
  rect: string;
  goal: "place" | "trinket" | "checkpoint" | "finish";
  /** The frames of the draft's inputs that the route starts with. */
  opening: number;
  allowsDeaths: boolean;
  seconds: number;
}

/** A search on some versions, finished or not. */
export interface Solution {
  targets: string;
  verdict: string | null;
  detail: string;
  inputs: string | null;
}

export interface PressWindow {
  frame: number;
  change: string;
  before: number;
  after: number;
  isPerfect: boolean;
  text: string;
}

export interface Windows {
  success: string;
  key: string;
  results: { targets: string; failure: string | null; presses: PressWindow[] }[];
}

export interface SheetView {
  columns: number;
  look: Look;
  rules: { versions: string; meaning: string }[];
  /** For each cell, its sprite and its count of solid pixels under each rule. */
  cells: { sprites: string[]; solid: number[] }[];
}

export interface Example {
  name: string;
  title: string;
  level: string;
}

export type Export = "strat" | "movie" | "animation" | "table";

export interface Calls {
  /** The file's bytes go with it. With `role`, it is known from before and is not checked again. */
  add: [{ name: string; role?: Role }, Taken];
  remove: [{ name: string }, boolean];
  examples: [object, Example[]];
  /** The draft once a file or an example is put to use in it. */
  use: [{ draft: Draft; name: string }, { draft: Draft; warnings: string[] }];
  parse: [{ text: string }, Draft];
  play: [{ draft: Draft }, { setting: Setting | null; footage: Footage | null; problem: Problem | null }];
  judge: [{ draft: Draft }, Judgement];
  atlas: [{ draft: Draft }, Atlas];
  /** Of the draft that was last played. */
  shots: [{ frame: number }, Shot[]];
  count: [{ inputs: string }, number];
  /** The line that starts the player nearest to a point, or somewhere safe in the room. */
  footing: [{ draft: Draft; room: Point; near: Point | null }, string];
  windows: [{ draft: Draft }, Windows];
  solve: [{ draft: Draft; question: Question }, Solution[]];
  audit: [{ draft: Draft }, Report];
  /** Begins a playtest. */
  playtest: [{ draft: Draft }, null];
  /** Does a round of it, and says how far it has got unless it is done. */
  explore: [object, string | null];
  findings: [object, Report];
  sheets: [{ draft: Draft }, string[]];
  sheet: [{ draft: Draft; name: string; harmless: number[] }, SheetView];
  bake: [{ draft: Draft; name: string; harmless: number[] }, string];
  /** As a strat file. */
  text: [{ draft: Draft }, string];
  /** The file, in base64. */
  export: [{ draft: Draft; kind: Export }, string];
  command: [{ draft: Draft; question: Question | null }, string];
}

/** What a long call says while it runs. */
export interface Progress {
  status: string;
  solutions: Solution[];
}

export type ToWorker = { module: WebAssembly.Module } | { id: number; request: object; file?: Blob };
export type FromWorker = { id: number; reply: string } | { progress: string } | { crash: string };
