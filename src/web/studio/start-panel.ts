// Where a strat starts: its level, its room and the player's place.

import { box, fill, hint, make } from "../common/dom.ts";
import { RoomMap } from "../common/map.ts";
import type { Scenery } from "../common/scenery.ts";
import type { Point, Room } from "../types.ts";
import { check, field, option, panel, setOptions, setText } from "./controls.ts";
import { choose } from "./intake.ts";
import type { Session } from "./session.ts";
import { withLines } from "./strats.ts";

/** The lines that make up one start, all of which a new start replaces. A title describes the strat as it was written. */
const START_KEYWORDS =
  "title room at checkpoint new-game intermission secret-lab velocity held room-age lit-checkpoint saved-game";
const BY_HAND = "by hand";
const SHEETS = [
  { role: "sheet", keyword: "normal-sheet", label: "Sheet" },
  { role: "flip-sheet", keyword: "flip-sheet", label: "Flip sheet" },
] as const;

export function levelPicker(session: Session): HTMLElement {
  const select = make("select", { onchange: () => choose(session, select.value) });
  const refresh = () => {
    const own = session.files.all.flatMap(({ levels }) => levels).map((path) => option(path, path));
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
  #sheets = SHEETS.map((kind) => {
    const select = make("select");
    return { ...kind, select, element: field(kind.label, select) };
  });
  #setup = make("textarea", { rows: 5, spellcheck: false, "aria-label": "Every setting" });

  constructor(session: Session) {
    this.#session = session;
    this.#flipMode.element.title = "The game's mode that turns the screen over. It collides by flipsprites.png.";
    this.#from.onchange = () => {
      const line = this.#from.value;
      this.#start(line, line.startsWith("checkpoint") ? session.setting?.room : null);
    };
    this.#setup.onchange = () => session.edit({ setup: this.#setup.value });
    for (const { select, keyword } of this.#sheets) {
      const byVersion = () =>
        session.editSetup({ [keyword]: false, ...(session.setting?.sprites && { sprites: false }) });
      select.onchange = () => (select.value ? choose(session, select.value) : byVersion());
    }
    const lines = "The lines of a strat file, such as velocity 6,0, room-age 20, seed 7 or on 2.4:amask.";
    this.element = panel(
      "Start",
      levelPicker(session),
      ...this.#sheets.map(({ element }) => element),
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
    const { engine, draft, setting, strats } = this.#session;
    const known = setting && !near && String(room) !== String(setting.room) && strats.findIn(setting.level, room);
    if (known) return this.#session.select(known);
    try {
      await this.#start(await engine.call("place", { draft, room, near }), room);
    } catch (error) {
      this.#session.complain(error);
    }
  }

  /** A start in a room keeps to the time trial that was being played. Any other leaves it. Inputs stay with their room. */
  #start(line: string, room?: Point | null): Promise<void> {
    const [keyword, value = true] = line.split(" ");
    const cleared = START_KEYWORDS.split(" ").map((keyword) => [keyword, false]);
    const session = this.#session;
    const setup = withLines(session.draft.setup, {
      ...Object.fromEntries(cleared),
      ...(room ? { room: String(room) } : { "time-trial": false }),
      ...(keyword !== "at" && { flipped: false }),
      ...(keyword && { [keyword]: value }),
    });
    if (String(room) === String(session.setting?.room)) return session.edit({ setup });
    const name = room
      ? session.scenery?.room(room)?.name || `Room ${room}`
      : (this.#from.selectedOptions[0]?.text ?? "");
    const isUnused = session.draft.inputs === "" && !session.strats.get(session.id)?.value.undo;
    const [old, id] = [session.id, session.strats.add(name, { setup, inputs: "" })];
    // Looking through the rooms must not fill the list with empty strats.
    if (isUnused && id !== old) session.strats.remove(old);
    return session.select(id);
  }

  #move(): void {
    const [room, x, y] = [this.#session.setting?.room, this.#x.valueAsNumber, this.#y.valueAsNumber];
    if (!room || !Number.isInteger(x) || !Number.isInteger(y)) return;
    // A nudge to a start that was typed or shared keeps its velocity and the rest.
    if (this.#session.setting?.starts.chosen === null) this.#session.editSetup({ at: `${x},${y}` });
    else this.#start(`at ${x},${y}`, room);
  }

  #refresh(): void {
    const { setting, scenery, draft, files } = this.#session;
    if (scenery !== this.#map?.scenery) {
      this.#map = scenery && { scenery, view: new RoomMap(scenery, (room) => this.onRoom(room)) };
      fill(this.#mapHolder, this.#map?.view.element);
      this.#mapHolder.hidden = !scenery || scenery.rooms.length < 2;
    }
    this.#map?.view.choose(setting?.room ? scenery?.room(setting.room) : undefined);
    const { offered = [], chosen = null } = setting?.starts ?? {};
    const starts = offered.map(([name, line]): [string, string] => [line, name]);
    setOptions(this.#from, [[BY_HAND, "Where you placed the player"], ...starts], chosen ?? BY_HAND);
    this.#from.options[0]?.toggleAttribute("disabled", true);
    setText(this.#x, String(setting?.at?.[0] ?? ""));
    setText(this.#y, String(setting?.at?.[1] ?? ""));
    this.#flipped.input.checked = setting?.flipped ?? false;
    this.#flipMode.input.checked = setting?.flipMode ?? false;
    setText(this.#setup, draft.setup);

    for (const [index, { role, select, element }] of this.#sheets.entries()) {
      const chosen = setting?.sheets[index] ?? setting?.sprites ?? "";
      const names = new Set([...files.with(role).map(({ name }) => name), ...(chosen ? [chosen] : [])]);
      setOptions(
        select,
        [["", "What each version would load"], ...[...names].map((name): [string, string] => [name, name])],
        chosen,
      );
      element.hidden = names.size === 0;
    }
  }
}
