// Versions side by side, with the controls that play, step and zoom them.

import { box, button, chip, clamp, fill, isTyping, make } from "./dom.js";
import { drawScreen, sceneOf } from "./screen.js";

/**
 * @typedef {object} Showing
 * @property {import("./scenery.js").Scenery} scenery
 * @property {import("./data").Footage} footage
 * @property {(frame: number) => Promise<import("./data").Shot[]>} shots
 */
/** @typedef {{figure: HTMLElement, canvas: HTMLCanvasElement, name: HTMLElement, state: HTMLElement, place: HTMLElement, sign: HTMLElement, room: import("./data").Point, view: import("./data").Rect}} Screen */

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
  /** Called after each frame is drawn, with the room of the first screen. @type {(room: import("./data").Point) => void} */
  onDraw = () => {};
  /** Called when the user chooses a frame or the zoom. @type {() => void} */
  onMove = () => {};
  /** @type {((room: import("./data").Point, at: import("./data").Point, event: MouseEvent) => void) | undefined} */
  onPick;
  /** @type {{room: import("./data").Point, area: import("./data").Rect} | undefined} */
  goal;

  /** @type {Showing | undefined} */
  #showing;
  /** @type {Screen[]} */
  #screens = [];
  /** @type {ReturnType<typeof setTimeout> | undefined} */
  #timer;
  /** @type {Promise<void> | undefined} */
  #drawing;
  #isStale = false;
  /** The legend only grows, so that the page does not jump as things come and go. @type {Set<number>} */
  #partsSeen = new Set();

  #stage = box("screens");
  #legend = box("legend");
  #counter = make("output", { className: "counter", "aria-live": "off" });
  #play = button("Play", () => this.play(!this.isPlaying), "play");
  #scrubber = make("input", { type: "range", min: "0", "aria-label": "Frame" });
  #zoom = chip("Zoom", "Magnify the player, or the pixel to blame (Z)", () => this.seek(this.frame));
  #ghosts = chip("Ghosts", "Show every version on one screen (G)", () => this.draw());
  #hitboxes = chip("Hitboxes", "Show boxes and hidden pixels, and dim the art (H)", () => this.draw(), true);
  #transport = box("transport", this.#play, this.#step("‹", -1), this.#step("›", 1), this.#scrubber, this.#counter);
  #views = box("chips", this.#zoom.element, this.#ghosts.element, this.#hitboxes.element);
  element = box("player", this.#stage, box("controls", this.#transport, this.#views), this.#legend);

  constructor() {
    this.#scrubber.oninput = () => this.seek(this.#scrubber.valueAsNumber);
    new ResizeObserver(() => this.draw()).observe(this.#stage);
    addEventListener("keydown", (event) => this.#shortcut(event));
  }

  /** @param {string} label @param {number} by */
  #step(label, by) {
    const element = button(label, () => this.seek(this.frame + by), "step");
    element.title = element.ariaLabel = by < 0 ? "Previous frame (,)" : "Next frame (.)";
    return element;
  }

  /** @param {KeyboardEvent} event */
  #shortcut(event) {
    const isOnControl =
      event.target instanceof Element && event.target.matches("button, input[type=checkbox], summary");
    if (isTyping(event) || !this.element.offsetParent || (event.key === " " && isOnControl)) return;
    /** @type {Record<string, () => void>} */
    const actions = {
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
    return this.#showing?.footage.first ?? 0;
  }

  /** The last frame on which anything moves. */
  get last() {
    return Math.max(0, ...(this.#showing?.footage.films ?? []).map((film) => film.frames));
  }

  /** The last frame that can be chosen: inputs may go on after every run has ended. */
  get reach() {
    const keys = this.#showing?.footage.keys ?? [];
    return Math.max(
      this.last,
      keys.reduce((sum, [frames]) => sum + frames, 0),
    );
  }

  get isZoomed() {
    return this.#zoom.input.checked;
  }

  set isZoomed(isZoomed) {
    this.#zoom.input.checked = isZoomed;
  }

  /** @type {(showing: Showing, frame: number) => Promise<void>} */
  show = (showing, frame) => {
    if (showing.scenery !== this.#showing?.scenery) this.#partsSeen.clear();
    this.#showing = showing;
    this.frame = clamp(frame, this.first, this.reach);
    return this.draw();
  };

  /** Shows a room's tiles alone. @type {(scenery: import("./scenery.js").Scenery, room: import("./data").Point) => Promise<void>} */
  showRoom = (scenery, room) => {
    const footage = {
      films: [{ label: "", targets: [], outcome: null, frames: 0, clock: null, events: [] }],
      first: 0,
      keys: [],
      blames: [],
    };
    return this.show({ scenery, footage, shots: async () => [{ numbers: [...room, 0, 0], sprites: {} }] }, 0);
  };

  /** Stops on a frame. @type {(frame: number) => Promise<void>} */
  seek = (frame) => {
    this.frame = clamp(frame, this.first, this.reach);
    this.play(false);
    return this.draw();
  };

  /** @param {boolean} isPlaying */
  play(isPlaying) {
    clearTimeout(this.#timer);
    this.isPlaying = isPlaying;
    this.#play.textContent = isPlaying ? "Pause" : "Play";
    if (!isPlaying) return this.onMove();
    let due = performance.now();
    const advance = () => {
      if (!this.element.offsetParent) return this.play(false);
      this.frame = this.frame >= this.last ? this.first : this.frame + 1;
      this.draw();
      const rests = this.frame === this.last || this.#showing?.footage.blames.some(({ frame }) => frame === this.frame);
      due = Math.max(due + (rests ? REST_MILLISECONDS : FRAME_MILLISECONDS), performance.now());
      this.#timer = setTimeout(advance, due - performance.now());
    };
    this.#timer = setTimeout(advance);
  }

  /** Draws the present frame. Calls that come while one is under way share a single redraw. @returns {Promise<void>} */
  draw() {
    const catchUp = async () => {
      while (this.#isStale) {
        this.#isStale = false;
        if (this.#showing) await this.#drawFrame(this.#showing, this.frame);
      }
    };
    this.#isStale = true;
    this.#drawing ??= catchUp().finally(() => {
      this.#drawing = undefined;
      if (this.#isStale) this.draw();
    });
    return this.#drawing;
  }

  /** @returns {Screen} */
  #newScreen() {
    const [name, state, place, sign] = [make("b"), make("span"), box("place"), box("sign")];
    const canvas = make("canvas", { role: "img" });
    const figure = make("figure", {}, make("figcaption", {}, name, state), canvas, sign, place);
    /** @type {Screen} */
    const screen = { figure, canvas, name, state, place, sign, room: [0, 0], view: [0, 0, 1, 1] };
    canvas.onclick = (event) => {
      const [{ offsetX, offsetY }, [left, top, width]] = [event, screen.view];
      const scale = width / canvas.clientWidth;
      this.onPick?.(screen.room, [Math.floor(left + offsetX * scale), Math.floor(top + offsetY * scale)], event);
    };
    return screen;
  }

  /** @param {Showing} showing @param {number} frame */
  async #drawFrame({ scenery, footage: { films, blames, keys }, shots }, frame) {
    const { look } = scenery;
    const showsHitboxes = this.#hitboxes.input.checked;
    const scenes = (await shots(frame)).map(sceneOf);
    const rooms = scenes.map((scene) => scenery.room(scene.room));
    const backdrops = await Promise.all(rooms.map((room) => room && scenery.backdrop(room, showsHitboxes)));
    if (films !== this.#showing?.footage.films) return;

    // Ghosts haunt the film that lasts longest, so that the screen follows a player who lives.
    const areGhosts = this.#ghosts.input.checked && films.length > 1;
    const shown = areGhosts ? [films.findIndex((film) => film.frames === this.last)] : [...scenes.keys()];
    if (this.#screens.length !== shown.length) {
      this.#screens = shown.map(() => this.#newScreen());
      this.#stage.dataset.count = String(shown.length);
      fill(this.#stage, ...this.#screens.map((screen) => screen.figure));
    }
    const players = scenes.map(({ shapes }) => shapes.findLast(({ part }) => look.parts[part]?.isPlayer));
    /** @type {(index: number) => string} */
    const colourOf = (index) => look.series[index % look.series.length] ?? "#ffffff";
    shown.forEach((index, slot) => {
      const [screen, scene, film] = [this.#screens[slot], scenes[index], films[index]];
      if (!screen || !scene || !film) return;
      /** @type {(room: import("./data").Point | undefined) => boolean} */
      const isHere = (room) => String(room) === String(scene.room);
      const blame = blames.find((blame) => blame.frame === Math.min(frame, film.frames) && isHere(blame.room));
      const [x, y, w, h] = (players[index] ?? scene.shapes.at(-1))?.area ?? [0, 0, 320, 240];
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
        blame: blame && { ...blame, overlap: blame.died.includes(film.targets[0] ?? "") ? blame.overlap : [] },
        goal: isHere(this.goal?.room) ? this.goal?.area : undefined,
      });
      const place = rooms[index] ? `Room ${rooms[index].label}` : `Room ${scene.room}, outside the level`;
      screen.canvas.ariaLabel = `${film.label}, frame ${frame}`;
      screen.name.textContent = areGhosts ? "Every version" : film.label;
      screen.place.textContent = players[index] ? `${place} · player at ${players[index].at}` : place;
      screen.sign.textContent = scene.awaitsPress ? "A text box waits for the flip key" : eventOn(film, frame);
      screen.state.className = `badge ${film.outcome}`;
      screen.state.textContent = areGhosts ? "" : endingOf(film);
    });

    for (const { part } of scenes.flatMap((scene) => scene.shapes)) this.#partsSeen.add(part);
    const legend = look.parts.filter(
      ({ isPlayer }, part) => this.#partsSeen.has(part) && !(isPlayer && (areGhosts || part > 0)),
    );
    this.#drawLegend([
      ...films.flatMap((film, index) =>
        areGhosts ? { colour: colourOf(index), label: `${film.label} ${endingOf(film)}` } : [],
      ),
      ...legend,
      { colour: look.spike, label: "spike" },
      ...(showsHitboxes ? [{ colour: look.notSolid, label: "drawn, but not solid" }] : []),
      ...(blames.length > 0 ? BLAME_LEGEND : []),
    ]);
    this.#transport.hidden = this.reach === 0;
    this.#ghosts.element.hidden = films.length < 2;
    this.#scrubber.min = String(this.first);
    this.#scrubber.max = String(this.reach);
    this.#scrubber.valueAsNumber = frame;
    this.#counter.textContent = `Frame ${frame} of ${this.reach}${keysOn(keys, frame)}`;
    if (scenes[0]) this.onDraw(scenes[0].room);
  }

  /** @param {{colour: string, label: string}[]} entries */
  #drawLegend(entries) {
    if (this.#legend.textContent === entries.map(({ label }) => label).join("")) return;
    fill(this.#legend, ...entries.map(({ colour, label }) => swatch(colour, label)));
  }
}

/** @type {(colour: string, label: string) => HTMLElement} */
export function swatch(colour, label) {
  const square = make("i");
  square.style.background = colour;
  return make("span", {}, square, label);
}

/** @type {(film: import("./data").Film) => string} */
function endingOf({ outcome, frames, clock }) {
  if (outcome === "finished" && clock) return `finished in ${clock}`;
  return outcome === "survived" || !outcome ? (outcome ?? "") : `${outcome} on frame ${frames}`;
}

/** @type {(film: import("./data").Film, frame: number) => string} */
function eventOn({ events }, frame) {
  const [when, text] = events.findLast(([when]) => when <= frame) ?? [-EVENT_FRAMES, ""];
  return frame - when < EVENT_FRAMES ? `Frame ${when}: ${text}` : "";
}

/** @type {(runs: import("./data").Footage["keys"], frame: number) => string} */
function keysOn(runs, frame) {
  let end = 0;
  for (const [frames, keys] of runs) {
    end += frames;
    if (frame > 0 && frame <= end) return keys && `: ${keys}`;
  }
  return "";
}
