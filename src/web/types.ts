// Generated from the Rust types by `cargo test`.

export type Aim = "place" | "trinket" | "checkpoint" | "finish";

export type Answer = { "call": "add", "ok": Taken } | { "call": "examples", "ok": Array<Example> } | { "call": "use", "ok": Used } | { "call": "parse", "ok": Used } | { "call": "play", "ok": Played } | { "call": "judge", "ok": Judgement } | { "call": "basis", "ok": Basis } | { "call": "atlas", "ok": Atlas } | { "call": "shots", "ok": Array<Shot> } | { "call": "count", "ok": number } | { "call": "place", "ok": string } | { "call": "windows", "ok": Measured } | { "call": "solve", "ok": Array<Card> } | { "call": "doors", "ok": Doors } | { "call": "teach", "ok": Lesson } | { "call": "practise", "ok": Course } | { "call": "attempt", "ok": Attempt } | { "call": "audit", "ok": Report } | { "call": "playtest", "ok": null } | { "call": "explore", "ok": string | null } | { "call": "findings", "ok": Report } | { "call": "sheets", "ok": Array<string> } | { "call": "sheet", "ok": SheetView } | { "call": "bake", "ok": string } | { "call": "text", "ok": string } | { "call": "export", "ok": string } | { "call": "command", "ok": string };

export type Atlas = { look: Look, rooms: Array<Room>,
/**
 * PNGs in base64.
 */
art: Array<string>, };

export type Attempt = { frame: number,
/**
 * The player's, and the ghost's.
 */
shots: [Shot, Shot], ending: Told | null, };

export type Basis = { level: string, sheets: string, start: string, versions: string, inputs: string, };

export type Blame = { frame: number, room: RoomPos, pixel: Point, overlap: Array<Point>, died: Array<Target>, };

export type Card = { targets: string, verdict: string | null, detail: string, inputs: Inputs | null, };

export type CellView = { sprites: [string, string, string], solid: [number, number, number], };

export type Course = { frames: number, cues: Array<Row>, beginsWithAWait: boolean,
/**
 * The route has a death in it.
 */
dies: boolean, };

export type Crossing = { room: [number, number], from: string, to: string, };

export type Doors = { waysIn: Array<[string, string]>, waysOut: Array<[string, string]>, };

export type Draft = {
/**
 * A strat file's text, without its inputs.
 */
setup: string,
/**
 * As they are typed, with their comments.
 */
inputs: string, };

export type Example = { name: string, title: string, level: string, };

export type Explained = { frame: number, headline: string, why: string, };

export type Export = "strat" | "movie" | "animation" | "table";

export type GivenFile = { name: string, checksum: string,
/**
 * Of the last copy that could be read.
 */
taken: Taken | null, error: string | null, };

export type Inputs = string;

export type Item = { title: string, room: RoomPos | null,
/**
 * A place in the room to point at.
 */
spot: Point | null, mark: Mark, rows: Array<Row>,
/**
 * Places in the report's recordings.
 */
recordings: Array<number>,
/**
 * Where the scrubber starts, if not where the recording would.
 */
frame: number | null,
/**
 * Plays when it is chosen.
 */
plays: boolean, };

export type Judgement = { blames: Array<Blame>, headline: string, verdicts: Array<Row>, divergences: Array<Explained>, tricks: Array<TrickSpan>, title: string, warnings: Array<string>, notes: Array<string>, terms: Array<Row>, };

export type Lesson = { ways: Array<TaughtWay>,
/**
 * The versions that have no way, and why.
 */
failures: Array<string>, notes: Array<string>, };

export type Look = { parts: Array<PartLook>,
/**
 * For each kind of tile.
 */
tiles: Array<TileLook>, wall: string, spike: string, notSolid: string, series: Array<string>, };

export type Mark = "alert" | "flip" | "open" | "hard" | "plain";

export type Marks = {
/**
 * Sorted.
 */
harmless: Array<number>,
/**
 * Every other cell kills on all versions as it does on the latest.
 */
asLatest: boolean, };

export type Measured = { success: string, key: string, results: Array<OnTargets>, };

export type OnTargets = { targets: string, failure: string | null, presses: Array<Press>, };

export type Outcome = "survived" | "died" | "unmodelled" | "finished";

export type PackedRun = { sprites: { [key in number]: string }, clips: Array<string>, };

export type PartLook = { colour: string, label: string, isPlayer: boolean, isEnemy: boolean,
/**
 * The opacity of a box that has no sprite.
 */
wash: number, };

export type Played = { setting: Setting | null, basis: Basis | null,
/**
 * The frames on each line of the inputs.
 */
lines: Array<number>, runs: Runs | null, problem: Problem | null, };

export type Point = [x: number, y: number];

export type Press = { frame: number, change: string, before: number, after: number, isPerfect: boolean, text: string, cue: string,
/**
 * The letters of the keys that go down or up.
 */
keys: string, };

export type Problem = { isInInputs: boolean, message: string, };

export type Progress = { status: string, cards: Array<Card>, };

export type Question = {
/**
 * A room and a rectangle in it, either of which may be empty.
 */
room: string, rect: string, goal: Aim,
/**
 * The frames of the draft's inputs that the route starts with.
 */
opening: number, allowsDeaths: boolean, seconds: number, };

export type Recording = { name: string, rows: Array<Row>,
/**
 * The name and the text of a strat file that plays it.
 */
strat: [string, string] | null, opensAt: number, packed: Array<PackedRun>, clipFrames: number, summaries: Array<RunSummary>,
/**
 * The frames before this are left out, and their keys are blank.
 */
first: number, keys: Array<[number, string]>, blames: Array<Blame>, };

export type Report = { command: string,
/**
 * The first line is the headline.
 */
summary: Array<string>, rows: Array<Row>, marks: Array<[Mark, string]>, items: Array<Item>, recordings: Array<Recording>,
/**
 * What to say of a room that has no item: by room, and then for all others.
 */
remarks: Array<[RoomPos, string]>, remark: string,
/**
 * The map dims these.
 */
unreached: Array<RoomPos>, title: string, warnings: Array<string>, notes: Array<string>, terms: Array<Row>, };

export type Request = { "call": "add", name: string, role: Role | null, } | { "call": "examples" } | { "call": "use", draft: Draft, name: string, } | { "call": "parse", text: string, } | { "call": "play", draft: Draft, } | { "call": "judge", draft: Draft, } | { "call": "basis", draft: Draft, } | { "call": "atlas", draft: Draft, } | { "call": "shots", frame: number, } | { "call": "count", inputs: string, } | { "call": "place", draft: Draft, room: [number, number], near: [number, number] | null, } | { "call": "windows", draft: Draft, } | { "call": "solve", draft: Draft, question: Question, } | { "call": "doors", draft: Draft, room: [number, number], } | { "call": "teach", draft: Draft, crossing: Crossing, } | { "call": "practise", draft: Draft, target: string, } | { "call": "attempt", from: number, inputs: string, } | { "call": "audit", draft: Draft, } | { "call": "playtest", draft: Draft, } | { "call": "explore" } | { "call": "findings" } | { "call": "sheets", draft: Draft, } | { "call": "sheet", draft: Draft, name: string, marks: Marks, } | { "call": "bake", draft: Draft, name: string, marks: Marks, } | { "call": "text", draft: Draft, } | { "call": "export", draft: Draft, kind: Export, } | { "call": "command", draft: Draft, question: Question | null, };

export type Role = "level" | "source" | "stock" | "sheet" | "flip-sheet" | "picture" | "save" | "strat" | "inputs" | "extra";

export type Room = { at: RoomPos, name: string, label: string,
/**
 * Each tile's kind, row by row, and then each tile's place in the art, or -1. They are packed.
 */
tiles: string, art: number | null, };

export type RoomPos = Point;

export type Row = { name: string, text: string, isCode: boolean, };

export type RuleView = { versions: string, meaning: string, };

export type RunSummary = { label: string, targets: Array<Target>,
/**
 * `None` for a room that runs by itself.
 */
outcome: Outcome | null, frames: number,
/**
 * What a time trial's clock shows at the end.
 */
clock: string | null,
/**
 * What scripts and the story do, each with its frame.
 */
events: Array<[number, string]>, };

export type Runs = { summaries: Array<RunSummary>,
/**
 * The frames before this are left out, and their keys are blank.
 */
first: number, keys: Array<[number, string]>, blames: Array<Blame>, };

export type Setting = { title: string, level: string,
/**
 * The PNG or folder that replaces every sheet, and those that replace one.
 */
sprites: string | null, sheets: [string | null, string | null],
/**
 * It changes whenever the rooms or their art do.
 */
atlas: string, targets: Array<Target>, room: RoomPos | null, at: Point | null, starts: Starts, flipped: boolean, flipMode: boolean, keepsGoing: boolean, };

export type SheetView = { columns: number, look: Look, pixelRules: Array<RuleView>, cells: Array<CellView>, };

export type Shot = {
/**
 * The room's x and y, the camera's top, and 1 if a text box waits. Then come eight for each shape: its part, its
 * box, its sprite's x and y, and its key in `sprites` or -1.
 */
numbers: ArrayLike<number>, sprites: { [key in number]: string }, };

export type Starts = {
/**
 * Each one's name, and its line. The level's own start has an empty one.
 */
offered: Array<[string, string]>,
/**
 * `None` if the player was placed by hand.
 */
chosen: string | null, };

export type Taken = { role: Role, description: string,
/**
 * The path of each level that it is or holds.
 */
levels: Array<string>, };

export type Target = string;

export type TaughtWay = { title: string, odds: string, isLikely: boolean, summary: string, rows: Array<Row>, draft: Draft,
/**
 * A version that it was found for.
 */
target: Target, };

export type TileLook = { isWall: boolean,
/**
 * A colour, and the part of the tile that has it.
 */
mark: [string, [number, number, number, number]] | null, };

export type Told = { isMade: boolean, text: string, };

export type TrickSpan = { name: string, frame: number, last: number, };

export type Used = {
/**
 * What to call it in the list.
 */
name: string, draft: Draft,
/**
 * It is the same strat with another sheet, and not a new one.
 */
changesOnlySheets: boolean, warnings: Array<string>, };
