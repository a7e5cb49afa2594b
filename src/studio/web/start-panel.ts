// Where a strat starts: its level, its room and the player's place.

import type { Point, Room } from "../../reports/page/web/data";
import { box, fill, hint, make } from "../../reports/page/web/dom.js";
import { RoomMap } from "../../reports/page/web/map.js";
import type { Scenery } from "../../reports/page/web/scenery.js";
import { check, field, option, panel, setText } from "./controls.ts";
import { choose } from "./intake.ts";
import type { Session } from "./session.ts";

/** The lines that make up one start, all of which a new start replaces. A title describes the strat as it was written. */
const START_KEYWORDS =
  "title room at checkpoint new-game intermission secret-lab velocity held room-age lit-checkpoint saved-game";
const BY_HAND = "by hand";

export function levelPicker(session: Session): HTMLElement {
  const select = make("select", { onchange: () => choose(session, select.value) });
  const refresh = () => {
    const own = session.shelf.files.flatMap(({ levels }) => levels).map((path) => option(path, path));
    const examples = session.examples.map(({ name, title }) => option(name, title));
    fill(
      select,
      own.length > 0 && make("optgroup", { label: "Your files" }, ...own),
      make("optgroup", { label: "Examples" }, ...examples),
    );
    showLevel();
  };
  const showLevel = () => {
    const { level, title } = session.setting ?? {};
    const examples = session.examples.filter((example) => example.level === level);
    select.value = (examples.find((example) => example.title === title) ?? examples[0])?.name ?? level ?? "";
  };
  session.on("files", refresh);
  session.on("played", showLevel);
  return field("Level", select);
}

export class StartPanel {
  /** Takes a room that was chosen on the map. It moves the start there, unless a goal is being chosen. */
  onRoom = (room: Room): unknown => this.place(room.at, null);
  readonly element: HTMLElement;
  #session: Session;
  #map: { scenery: Scenery; view: RoomMap } | undefined;
  #mapHolder = box("holder");
  #x = make("input", { type: "number", onchange: () => this.#move() });
  #y = make("input", { type: "number", onchange: () => this.#move() });
  #flipped = check("Upside down", (flipped) => this.#session.editSetup({ flipped }));
  #flipMode = check("Flip Mode", (isOn) => this.#session.editSetup({ "flip-mode": isOn }));
  #from = make("select");
  #sheet = make("select");
  #sheetField = field("Sheet", this.#sheet);
  #setup = make("textarea", { rows: 5, spellcheck: false, "aria-label": "Every setting" });

  constructor(session: Session) {
    this.#session = session;
    this.#flipMode.element.title = "The game's mode that turns the screen over. It collides by flipsprites.png.";
    this.#from.onchange = () => {
      const line = this.#from.value;
      this.#start(line, line.startsWith("checkpoint") ? session.setting?.room : null);
    };
    this.#setup.onchange = () => session.edit({ setup: this.#setup.value });
    this.#sheet.onchange = () =>
      this.#sheet.value ? choose(session, this.#sheet.value) : session.editSetup({ sprites: false });
    const lines = "The lines of a strat file, such as velocity 6,0, room-age 20, seed 7 or on 2.4:amask.";
    this.element = panel(
      "Start",
      levelPicker(session),
      this.#sheetField,
      field("From", this.#from),
      this.#mapHolder,
      box("pair", field("x", this.#x), field("y", this.#y)),
      box("checks", this.#flipped.element, this.#flipMode.element),
      hint("Click a screen to place the player."),
      make("details", {}, make("summary", {}, "Every setting"), box("stack", this.#setup, hint(lines))),
    );
    session.on("played", () => this.#refresh());
  }

  /** Starts the player on the footing nearest to a point. */
  async place(room: Point, near: Point | null): Promise<void> {
    const { engine, draft } = this.#session;
    try {
      await this.#start(await engine.call("footing", { draft, room, near }), room);
    } catch (error) {
      this.#session.complain(error);
    }
  }

  /** A start in a room keeps to the time trial that was being played. Any other leaves it. */
  #start(line: string, room?: Point | null): Promise<void> {
    const [keyword, value = true] = line.split(" ");
    const cleared = START_KEYWORDS.split(" ").map((keyword) => [keyword, false]);
    return this.#session.editSetup({
      ...Object.fromEntries(cleared),
      ...(room ? { room: String(room) } : { "time-trial": false }),
      ...(keyword !== "at" && { flipped: false }),
      ...(keyword && { [keyword]: value }),
    });
  }

  #move(): void {
    const [room, x, y] = [this.#session.setting?.room, this.#x.valueAsNumber, this.#y.valueAsNumber];
    if (!room || !Number.isInteger(x) || !Number.isInteger(y)) return;
    // A nudge to a start that was typed or shared keeps its velocity and the rest.
    if (this.#session.setting?.starts.chosen === null) this.#session.editSetup({ at: `${x},${y}` });
    else this.#start(`at ${x},${y}`, room);
  }

  #refresh(): void {
    const { setting, scenery, draft, shelf } = this.#session;
    if (scenery !== this.#map?.scenery) {
      this.#map = scenery && { scenery, view: new RoomMap(scenery, (room) => this.onRoom(room)) };
      fill(this.#mapHolder, this.#map?.view.element);
      this.#mapHolder.hidden = !scenery || scenery.rooms.length < 2;
    }
    this.#map?.view.choose(setting?.room ? scenery?.room(setting.room) : undefined);
    const { offered = [], chosen = null } = setting?.starts ?? {};
    const byHand = make("option", { value: BY_HAND, disabled: true }, "Where you placed the player");
    fill(this.#from, byHand, ...offered.map(([name, line]) => option(line, name)));
    this.#from.value = chosen ?? BY_HAND;
    setText(this.#x, String(setting?.at?.[0] ?? ""));
    setText(this.#y, String(setting?.at?.[1] ?? ""));
    this.#flipped.input.checked = setting?.flipped ?? false;
    this.#flipMode.input.checked = setting?.flipMode ?? false;
    setText(this.#setup, draft.setup);

    const sheets = new Set([
      ...shelf.with("sheet").map(({ name }) => name),
      ...(setting?.sprites ? [setting.sprites] : []),
    ]);
    fill(this.#sheet, option("", "What each version would load"), ...[...sheets].map((name) => option(name, name)));
    this.#sheet.value = setting?.sprites ?? "";
    this.#sheetField.hidden = sheets.size === 0;
  }
}
