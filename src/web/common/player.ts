// Versions side by side, with the controls that play, step and zoom them.

import type { Point, RunSummary, Runs, Shot } from "../types.ts";
import { box, button, chip, clamp, fill, isTyping, make } from "./dom.ts";
import { oneAtATime } from "./one-at-a-time.ts";
import type { Scenery } from "./scenery.ts";
import { differingShape, drawScreen, type Rect, sceneOf } from "./screen.ts";

export interface Showing {
  scenery: Scenery;
  runs: Runs;
  shots: (frame: number) => Promise<Shot[]>;
}
type Screen = {
  figure: HTMLElement;
  canvas: HTMLCanvasElement;
  name: HTMLElement;
  state: HTMLElement;
  place: HTMLElement;
  sign: HTMLElement;
  room: Point;
  view: Rect;
};

export const FRAME_MILLISECONDS = 34;
/** How long playing rests on a frame that decides something, and on the last. */
const REST_MILLISECONDS = 1800;
/** How long a script's deed stays written on the screen. */
const EVENT_FRAMES = 60;
const BLAME_LEGEND = [
  { colour: "#ffffff", label: "overlap" },
  { colour: "#f0e442", label: "the pixel to blame" },
];

export class Player {
  frame = 0;
  isPlaying = false;
  /** Called after each frame is drawn, with the room of the run that lasts longest. */
  onDraw: (room: Point) => void = () => {};
  /** Called when the user chooses a frame or the zoom. */
  onMove: () => void = () => {};
  onPick: ((room: Point, at: Point, event: MouseEvent) => void) | undefined;
  goal: { room: Point; area: Rect } | undefined;

  #showing: Showing | undefined;
  #screens: Screen[] = [];
  #timer: ReturnType<typeof setTimeout> | undefined;
  /** Counts each stop and start, so that a seek which had to wait can tell that a later one came. */
  #moves = 0;
  /** The legend only grows, so that the page does not jump as things come and go. */
  #partsSeen: Set<number> = new Set();

  #stage = box("screens");
  #legend = box("legend");
  #counter = make("output", { className: "counter", "aria-live": "off" });
  #play = button("Play", () => this.play(!this.isPlaying), "play");
  #scrubber = make("input", { type: "range", min: "0", "aria-label": "Frame" });
  #number = make("input", { type: "number", min: "0", className: "frame", "aria-label": "Go to frame" });
  #zoom = chip("Zoom", "Magnify the player, or the pixel to blame (Z)", () => this.seek(this.frame));
  #ghosts = chip("Ghosts", "Show every version on one screen (G)", () => this.#showView());
  #hitboxes = chip("Hitboxes", "Show boxes and hidden pixels, and dim the art (H)", () => this.#showView(), true);
  #transport = box(
    "transport",
    this.#play,
    this.#step("‹", -1),
    this.#step("›", 1),
    this.#scrubber,
    this.#number,
    this.#counter,
  );
  #views = box("chips", this.#zoom.element, this.#ghosts.element, this.#hitboxes.element);
  element = box("player", this.#stage, box("controls", this.#transport, this.#views), this.#legend);

  constructor() {
    this.#scrubber.oninput = () => this.seek(this.#scrubber.valueAsNumber);
    this.#number.onchange = () => this.seek(Math.round(this.#number.valueAsNumber) || 0);
    new ResizeObserver(() => this.draw()).observe(this.#stage);
    addEventListener("keydown", (event) => this.#shortcut(event));
  }

  #step(label: string, by: number) {
    const element = button(label, () => this.seek(this.frame + by), "step");
    element.title = element.ariaLabel = by < 0 ? "Previous frame (,)" : "Next frame (.)";
    return element;
  }

  #shortcut(event: KeyboardEvent) {
    const isOnControl =
      event.target instanceof Element && event.target.matches("button, input[type=checkbox], summary");
    if (isTyping(event) || !this.element.offsetParent || (event.key === " " && isOnControl)) return;
    const actions: Record<string, () => void> = {
      " ": () => this.play(!this.isPlaying),
      ",": () => this.seek(this.frame - 1),
      ".": () => this.seek(this.frame + 1),
      z: () => this.#zoom.input.click(),
      g: () => this.#ghosts.input.click(),
      h: () => this.#hitboxes.input.click(),
    };
    const action = actions[event.key.toLowerCase()];
    if (!action) return;
    event.preventDefault();
    action();
  }

  get first() {
    return this.#showing?.runs.first ?? 0;
  }

  /** The last frame on which anything moves. */
  get last() {
    return Math.max(0, ...(this.#showing?.runs.summaries ?? []).map((run) => run.frames));
  }

  /** The last frame that can be chosen: inputs may go on after every run has ended. */
  get reach() {
    const keys = this.#showing?.runs.keys ?? [];
    return Math.max(
      this.last,
      keys.reduce((sum, [frames]) => sum + frames, 0),
    );
  }

  #showView(): void {
    this.draw();
    this.onMove();
  }

  /** The switches that a link holds, by name. */
  get switches(): Record<string, HTMLInputElement> {
    return { zoom: this.#zoom.input, ghosts: this.#ghosts.input, hitboxes: this.#hitboxes.input };
  }

  get isZoomed(): boolean {
    return this.#zoom.input.checked;
  }

  set isZoomed(isZoomed: boolean) {
    this.#zoom.input.checked = isZoomed;
  }

  show = (showing: Showing, frame: number): Promise<void> => {
    if (showing.scenery !== this.#showing?.scenery) this.#partsSeen.clear();
    this.#showing = showing;
    this.frame = clamp(frame, this.first, this.reach);
    return this.draw();
  };

  /** Shows a room's tiles alone. */
  showRoom = (scenery: Scenery, room: Point): Promise<void> => {
    const runs = {
      summaries: [{ label: "", targets: [], outcome: null, frames: 0, clock: null, events: [] }],
      first: 0,
      keys: [],
      blames: [],
    };
    return this.show({ scenery, runs, shots: async () => [{ numbers: [...room, 0, 0], sprites: {} }] }, 0);
  };

  /** Stops on a frame. */
  seek = (frame: number): Promise<void> => {
    this.frame = clamp(frame, this.first, this.reach);
    this.play(false);
    return this.draw();
  };

  /** Stops on a frame of the runs that `played` is about to show, so that they are drawn only once. */
  async seekOnceShown(frame: number, played: Promise<unknown>): Promise<void> {
    const before = this.#showing;
    this.frame = frame;
    this.play(false);
    const moves = this.#moves;
    await played;
    if (moves === this.#moves && (this.frame !== frame || this.#showing === before)) await this.seek(frame);
  }

  play(isPlaying: boolean) {
    clearTimeout(this.#timer);
    this.#moves++;
    this.isPlaying = isPlaying;
    this.#play.textContent = isPlaying ? "Pause" : "Play";
    this.onMove();
    if (!isPlaying) return;
    let due = performance.now();
    const advance = () => {
      if (!this.element.offsetParent) return this.play(false);
      this.frame = this.frame >= this.last ? this.first : this.frame + 1;
      this.draw();
      const rests = this.frame === this.last || this.#showing?.runs.blames.some(({ frame }) => frame === this.frame);
      due = Math.max(due + (rests ? REST_MILLISECONDS : FRAME_MILLISECONDS), performance.now());
      this.#timer = setTimeout(advance, due - performance.now());
    };
    this.#timer = setTimeout(advance);
  }

  /** Draws the present frame, once for all the calls that come together. */
  draw = oneAtATime(
    () => this.#showing && this.#drawFrame(this.#showing, Math.min(this.frame, this.reach)),
    () => Promise.resolve(),
  );

  #newScreen(): Screen {
    const [name, state, place, sign] = [make("b"), make("span"), box("place"), box("sign")];
    const canvas = make("canvas", { role: "img" });
    const figure = make("figure", {}, make("figcaption", {}, name, state), canvas, sign, place);
    const screen: Screen = { figure, canvas, name, state, place, sign, room: [0, 0], view: [0, 0, 1, 1] };
    canvas.onclick = (event) => {
      const [{ offsetX, offsetY }, [left, top, width]] = [event, screen.view];
      const scale = width / canvas.clientWidth;
      this.onPick?.(screen.room, [Math.floor(left + offsetX * scale), Math.floor(top + offsetY * scale)], event);
    };
    return screen;
  }

  async #drawFrame({ scenery, runs: { summaries, blames, keys }, shots }: Showing, frame: number) {
    const { look } = scenery;
    const showsHitboxes = this.#hitboxes.input.checked;
    const scenes = (await shots(frame)).map(sceneOf);
    const rooms = scenes.map((scene) => scenery.room(scene.room));
    const backdrops = await Promise.all(rooms.map((room) => room && scenery.backdrop(room, showsHitboxes)));
    if (summaries !== this.#showing?.runs.summaries) return;

    // Ghosts are drawn over the run that lasts longest, so that the screen follows a player who lives.
    const areGhosts = this.#ghosts.input.checked && summaries.length > 1;
    const shown = areGhosts ? [summaries.findIndex((run) => run.frames === this.last)] : [...scenes.keys()];
    if (this.#screens.length !== shown.length) {
      this.#screens = shown.map(() => this.#newScreen());
      this.#stage.dataset.count = String(shown.length);
      fill(this.#stage, ...this.#screens.map((screen) => screen.figure));
    }
    const players = scenes.map(({ shapes }) => shapes.findLast(({ part }) => look.parts[part]?.isPlayer));
    const colourOf = (index: number): string => look.series[index % look.series.length] ?? "#ffffff";
    shown.forEach((index, slot) => {
      const [screen, scene, run] = [this.#screens[slot], scenes[index], summaries[index]];
      if (!screen || !scene || !run) return;
      const isHere = (room: Point | undefined): boolean => String(room) === String(scene.room);
      const blame = blames.find((blame) => blame.frame === Math.min(frame, run.frames) && isHere(blame.room));
      const enemy =
        scene.shapes[differingShape(scenes) ?? scene.shapes.findIndex(({ part }) => look.parts[part]?.isEnemy)];
      const [x, y, w, h] = (players[index] ?? enemy)?.area ?? [0, 0, 320, 240];
      screen.room = scene.room;
      screen.view = drawScreen(screen.canvas, {
        look,
        scene: areGhosts ? { ...scene, shapes: scene.shapes.filter((shape) => shape !== players[index]) } : scene,
        backdrop: backdrops[index],
        ghosts: players.flatMap((shape, other) =>
          areGhosts && shape && isHere(scenes[other]?.room) ? { shape, colour: colourOf(other) } : [],
        ),
        showsHitboxes,
        zoomsTo: this.isZoomed ? (blame?.pixel ?? [x + w / 2, y + h / 2]) : undefined,
        blame: blame && { ...blame, overlap: blame.died.includes(run.targets[0] ?? "") ? blame.overlap : [] },
        goal: isHere(this.goal?.room) ? this.goal?.area : undefined,
      });
      const place = rooms[index] ? `Room ${rooms[index].label}` : `Room ${scene.room}, outside the level`;
      screen.canvas.ariaLabel = `${run.label}, frame ${frame}`;
      screen.name.textContent = areGhosts ? "Every version" : run.label;
      screen.place.textContent = players[index] ? `${place} · player at ${players[index].at}` : place;
      screen.sign.textContent = scene.awaitsPress ? "A text box waits for the flip key" : eventOn(run, frame);
      screen.state.className = `badge ${run.outcome}`;
      screen.state.textContent = areGhosts ? "" : endingOf(run);
    });

    for (const { part } of scenes.flatMap((scene) => scene.shapes)) this.#partsSeen.add(part);
    const legend = look.parts.filter(
      ({ isPlayer }, part) => this.#partsSeen.has(part) && !(isPlayer && (areGhosts || part > 0)),
    );
    this.#drawLegend([
      ...summaries.flatMap((run, index) =>
        areGhosts ? { colour: colourOf(index), label: `${run.label} ${endingOf(run)}` } : [],
      ),
      ...legend,
      { colour: look.spike, label: "spike" },
      ...(showsHitboxes ? [{ colour: look.notSolid, label: "drawn, but not solid" }] : []),
      ...(blames.length > 0 ? BLAME_LEGEND : []),
    ]);
    this.#transport.hidden = this.reach === 0;
    this.#ghosts.element.hidden = summaries.length < 2;
    this.#scrubber.min = String(this.first);
    this.#scrubber.max = String(this.reach);
    this.#scrubber.valueAsNumber = frame;
    if (document.activeElement !== this.#number) this.#number.valueAsNumber = frame;
    this.#counter.textContent = `Frame ${frame} of ${this.reach}${keysOn(keys, frame)}`;
    const followed = scenes[summaries.findIndex((run) => run.frames === this.last)];
    if (followed) this.onDraw(followed.room);
  }

  #drawLegend(entries: { colour: string; label: string }[]) {
    if (this.#legend.textContent === entries.map(({ label }) => label).join("")) return;
    fill(this.#legend, ...entries.map(({ colour, label }) => swatch(colour, label)));
  }
}

export function swatch(colour: string, label: string): HTMLElement {
  const square = make("i");
  square.style.background = colour;
  return make("span", {}, square, label);
}

function endingOf({ outcome, frames, clock }: RunSummary): string {
  if (outcome === "finished" && clock) return `finished in ${clock}`;
  return outcome === "survived" || !outcome ? (outcome ?? "") : `${outcome} on frame ${frames}`;
}

function eventOn({ events }: RunSummary, frame: number): string {
  const [when, text] = events.findLast(([when]) => when <= frame) ?? [-EVENT_FRAMES, ""];
  return frame - when < EVENT_FRAMES ? `Frame ${when}: ${text}` : "";
}

function keysOn(runs: Runs["keys"], frame: number): string {
  let end = 0;
  for (const [frames, keys] of runs) {
    end += frames;
    if (frame > 0 && frame <= end) return keys && `: ${keys}`;
  }
  return "";
}
