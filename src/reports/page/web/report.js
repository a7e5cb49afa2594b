// A report: a map and a list of findings, beside the one that is chosen. The studio's level checks are these too.

import { box, button, facts, fill, hint, make } from "./dom.js";
import { MARK_COLOURS, RoomMap } from "./map.js";
import { projector } from "./packed.js";
import { Player, swatch } from "./player.js";

export class ReportView {
  player = new Player();
  /** What is shown: an item's number, or else a room that has none. @type {{item: number, reel: number, room?: import("./data").Point}} */
  chosen = { item: -1, reel: 0 };
  /** Called when another item is chosen. @type {() => void} */
  onChoose = () => {};
  /** More controls for the reel on show. @type {(reel: import("./data").Reel) => import("./dom.js").Child} */
  actions = () => null;

  #heading = make("h2");
  #takes = box("chips");
  #details = box("stack");
  #list = make("ul", { className: "findings", role: "listbox", tabIndex: 0, "aria-label": "Findings" });
  /** @type {{report: import("./data").Report, scenery: import("./scenery.js").Scenery, map: RoomMap} | undefined} */
  #open;
  element = box("report");

  constructor() {
    this.#list.onkeydown = (event) => {
      /** @type {Record<string, number>} */
      const moves = {
        ArrowUp: this.chosen.item - 1,
        ArrowDown: this.chosen.item + 1,
        Home: 0,
        End: this.#list.children.length - 1,
      };
      const item = moves[event.key];
      if (item === undefined) return;
      event.preventDefault();
      if (this.#list.children[item]) this.showItem(item);
    };
  }

  /** @param {import("./data").Report} report @param {import("./scenery.js").Scenery} scenery */
  open(report, scenery) {
    /** @type {Map<string, import("./data").Mark>} */
    const marks = new Map();
    // The gravest mark of a room is set last.
    for (const mark of Object.keys(MARK_COLOURS).reverse()) {
      for (const item of report.items) if (item.mark === mark) marks.set(String(item.room), item.mark);
    }
    const map = new RoomMap(scenery, (room) => this.showRoom(room.at), marks, report.unreached);
    this.#open = { report, scenery, map };
    this.chosen = { item: -1, reel: 0 };
    this.#list.replaceChildren();
    report.items.forEach(({ title, mark }, index) => {
      const entry = make("li", { id: `finding-${index}`, role: "option", onclick: () => this.showItem(index) }, title);
      entry.style.borderLeftColor = mark === "plain" ? "" : MARK_COLOURS[mark];
      this.#list.append(entry);
    });
    const used = report.marks.filter(([mark]) => report.items.some((item) => item.mark === mark));
    const [headline, ...summary] = report.summary;
    fill(
      this.element,
      box(
        "verdict",
        make("h2", {}, headline),
        ...summary.map(hint),
        report.rows.length > 0 && facts(report.rows),
        ...report.warnings.map((warning) => make("p", { className: "warning" }, `Warning: ${warning}`)),
      ),
      box(
        "columns",
        make(
          "nav",
          { className: "side stack", "aria-label": "Rooms and findings" },
          map.element,
          box("legend", ...used.map(([mark, meaning]) => swatch(MARK_COLOURS[mark], meaning))),
          report.unreached.length > 0 && hint("Dim rooms were never reached."),
          report.items.length > 0 && this.#list,
        ),
        make("section", { className: "main stack" }, this.#heading, this.#takes, this.player.element, this.#details),
      ),
      make("footer", {}, facts(report.terms), ...report.notes.map(hint)),
    );
    const unreached = new Set(report.unreached.map(String));
    const first = scenery.rooms.find(({ at }) => !unreached.has(String(at)));
    if (report.items.length > 0) this.showItem(0);
    else if (first) this.showRoom(first.at);
  }

  /** Choosing a room again steps through its items. @param {import("./data").Point} room */
  showRoom(room) {
    if (!this.#open) return;
    const { report, scenery } = this.#open;
    const here = [...report.items.keys()].filter((index) => String(report.items[index]?.room) === String(room));
    const next = here[(here.indexOf(this.chosen.item) + 1) % here.length];
    if (next !== undefined) return this.showItem(next);
    const remark = report.remarks.find(([at]) => String(at) === String(room))?.[1] ?? report.remark;
    this.chosen = { item: -1, reel: 0, room };
    const title = `Room ${scenery.room(room)?.label ?? room}`;
    this.#show({ title, room, spot: null, mark: "plain", rows: [], reels: [], frame: 0, plays: false }, remark);
  }

  /** @param {number} item @param {number} reel among the item's */
  showItem(item, reel = 0) {
    const found = this.#open?.report.items[item];
    if (!found) return;
    this.chosen = { item, reel };
    this.#show(found, "");
  }

  /** @param {import("./data").Item} item @param {string} remark */
  #show(item, remark) {
    if (!this.#open) return;
    const { report, scenery, map } = this.#open;
    const reels = item.reels.flatMap((index) => report.reels[index] ?? []);
    const reel = reels[this.chosen.reel];
    this.#list.querySelector("[aria-selected]")?.removeAttribute("aria-selected");
    const entry = this.#list.children[this.chosen.item];
    entry?.setAttribute("aria-selected", "true");
    this.#list.setAttribute("aria-activedescendant", entry?.id ?? "");
    if (entry instanceof HTMLElement) reveal(this.#list, entry);
    map.choose(item.room ? scenery.room(item.room) : undefined);

    this.#heading.textContent = item.title;
    const hadFocus = this.#takes.contains(document.activeElement);
    const takes = reels.map(({ name }, index) => {
      const take = button(name, () => this.showItem(this.chosen.item, index));
      take.ariaPressed = String(index === this.chosen.reel);
      return take;
    });
    fill(this.#takes, ...(takes.length > 1 ? takes : []));
    if (hadFocus) takes[this.chosen.reel]?.focus();
    fill(
      this.#details,
      remark && make("p", {}, remark),
      reel && this.actions(reel),
      facts([...item.rows, ...(reel?.rows ?? [])]),
    );

    const { room, spot } = item;
    this.player.goal = room && spot ? { room, area: [spot[0] - 4, spot[1] - 4, 32, 32] } : undefined;
    this.player.element.hidden = !reel && !room;
    if (reel) {
      this.player.show(
        { scenery, footage: reel, shots: projector(reel) },
        item.plays ? 0 : (item.frame ?? reel.opensAt),
      );
    } else if (room) {
      this.player.showRoom(scenery, room);
    }
    this.player.play(item.plays && Boolean(reel));
    this.onChoose();
  }
}

/** Scrolls the list alone, where `scrollIntoView` would move the page too. @type {(list: HTMLElement, entry: HTMLElement) => void} */
function reveal(list, { offsetTop, offsetHeight }) {
  list.scrollTop = Math.min(offsetTop, Math.max(list.scrollTop, offsetTop + offsetHeight - list.clientHeight));
}
