// Where a strat starts: its level, its room and the player's place.

import type { Point, Room } from "../../reports/page/web/data";
import { box, fill, hint, make } from "../../reports/page/web/dom.js";
import { RoomMap } from "../../reports/page/web/map.js";
import type { Scenery } from "../../reports/page/web/scenery.js";
import { check, field, option, panel, setText } from "./controls.ts";
import { choose } from "./intake.ts";
import type { Session } from "./session.ts";

/** The settings that belong to one start, and that a new place replaces. */
const OTHER_STARTS = { velocity: false, held: false, "room-age": false, "lit-checkpoint": false, checkpoint: false };
/** The starts that the game makes, which take no place. */
const GAME_STARTS = { "new-game": false, intermission: false, "secret-lab": false };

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
  #sheet = make("select");
  #sheetField = field("Sheet", this.#sheet);
  #setup = make("textarea", { rows: 5, spellcheck: false, "aria-label": "Every setting" });

  constructor(session: Session) {
    this.#session = session;
    this.#flipMode.element.title = "The game's mode that turns the screen over. It collides by flipsprites.png.";
    this.#setup.onchange = () => session.edit({ setup: this.#setup.value });
    this.#sheet.onchange = () =>
      this.#sheet.value ? choose(session, this.#sheet.value) : session.editSetup({ sprites: false });
    const lines = "The lines of a strat file, such as velocity 6,0, room-age 20, time-trial lab or on 2.4:amask.";
    this.element = panel(
      "Start",
      levelPicker(session),
      this.#sheetField,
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
      await this.#startAt(room, await engine.call("footing", { draft, room, near }));
    } catch (error) {
      this.#session.complain(error);
    }
  }

  async #startAt(room: Point, at: Point): Promise<void> {
    // A title describes the strat as it was written.
    await this.#session.editSetup({
      title: false,
      room: String(room),
      at: String(at),
      ...OTHER_STARTS,
      ...GAME_STARTS,
    });
  }

  #move(): void {
    const [room, x, y] = [this.#session.setting?.room, this.#x.valueAsNumber, this.#y.valueAsNumber];
    if (room && Number.isInteger(x) && Number.isInteger(y))
      this.#session.editSetup({ room: String(room), at: `${x},${y}` });
  }

  #refresh(): void {
    const { setting, scenery, draft, shelf } = this.#session;
    if (scenery !== this.#map?.scenery) {
      this.#map = scenery && { scenery, view: new RoomMap(scenery, (room) => this.onRoom(room)) };
      fill(this.#mapHolder, this.#map?.view.element);
      this.#mapHolder.hidden = !scenery || scenery.rooms.length < 2;
    }
    this.#map?.view.choose(setting?.room ? scenery?.room(setting.room) : undefined);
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
