// A report: a map and a list of findings, beside the one that is chosen. The studio's level checks are these too.

import type { Item, Mark, Point, Recording, Report } from "../types.ts";
import { box, button, type Child, facts, fill, hint, make } from "./dom.ts";
import { MARK_COLOURS, RoomMap } from "./map.ts";
import { playback } from "./packed.ts";
import { Player, swatch } from "./player.ts";
import type { Scenery } from "./scenery.ts";
import { differingShape, sceneOf } from "./screen.ts";

export class ReportView {
  player = new Player();
  /** What is shown: an item's number, or else a room that has none. */
  chosen: { item: number; recording: number; room?: Point } = { item: -1, recording: 0 };
  /** Called when another item is chosen. */
  onChoose: () => void = () => {};
  /** More controls for the recording on show. */
  actions: (recording: Recording) => Child = () => null;

  #heading = make("h2");
  #choices = box("chips");
  #details = box("stack");
  #list = make("ul", { className: "findings", role: "listbox", tabIndex: 0, "aria-label": "Findings" });
  #open: { report: Report; scenery: Scenery; map: RoomMap } | undefined;
  element = box("report");

  /** On a phone the list lies below the picture, which must come into view to be of use. */
  #tap(show: () => void): void {
    show();
    if (this.#heading.getBoundingClientRect().top < 0) this.#heading.scrollIntoView();
  }

  constructor() {
    this.player.onDraw = (room) => this.#open?.map.choose(this.#open.scenery.room(room));
    this.#list.onkeydown = (event) => {
      const moves: Record<string, number> = {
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

  open(report: Report, scenery: Scenery) {
    const marks: Map<string, Mark> = new Map();
    // The gravest mark of a room is set last.
    for (const mark of Object.keys(MARK_COLOURS).reverse()) {
      for (const item of report.items) if (item.mark === mark) marks.set(String(item.room), item.mark);
    }
    const map = new RoomMap(scenery, (room) => this.#tap(() => this.showRoom(room.at)), marks, report.unreached);
    this.#open = { report, scenery, map };
    this.chosen = { item: -1, recording: 0 };
    this.#list.replaceChildren();
    report.items.forEach(({ title, mark }, index) => {
      const entry = make(
        "li",
        { id: `finding-${index}`, role: "option", onclick: () => this.#tap(() => this.showItem(index)) },
        title,
      );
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
        make("section", { className: "main stack" }, this.#heading, this.#choices, this.player.element, this.#details),
      ),
      make("footer", {}, facts(report.terms), ...report.notes.map(hint)),
    );
    const unreached = new Set(report.unreached.map(String));
    const first = scenery.rooms.find(({ at }) => !unreached.has(String(at)));
    if (report.items.length > 0) this.showItem(0);
    else if (first) this.showRoom(first.at);
  }

  /** Choosing a room again steps through its items. */
  showRoom(room: Point) {
    if (!this.#open) return;
    const { report, scenery } = this.#open;
    const here = [...report.items.keys()].filter((index) => String(report.items[index]?.room) === String(room));
    const next = here[(here.indexOf(this.chosen.item) + 1) % here.length];
    if (next !== undefined) return this.showItem(next);
    const remark = report.remarks.find(([at]) => String(at) === String(room))?.[1] ?? report.remark;
    this.chosen = { item: -1, recording: 0, room };
    const title = `Room ${scenery.room(room)?.label ?? room}`;
    this.#show({ title, room, spot: null, mark: "plain", rows: [], recordings: [], frame: 0, plays: false }, remark);
  }

  showItem(item: number, recording = 0) {
    const found = this.#open?.report.items[item];
    if (!found) return;
    this.chosen = { item, recording };
    this.#show(found, "");
  }

  #show(item: Item, remark: string) {
    if (!this.#open) return;
    const { report, scenery, map } = this.#open;
    const recordings = item.recordings.flatMap((index) => report.recordings[index] ?? []);
    const recording = recordings[this.chosen.recording];
    this.#list.querySelector("[aria-selected]")?.removeAttribute("aria-selected");
    const entry = this.#list.children[this.chosen.item];
    entry?.setAttribute("aria-selected", "true");
    this.#list.setAttribute("aria-activedescendant", entry?.id ?? "");
    if (entry instanceof HTMLElement) reveal(this.#list, entry);
    map.choose(item.room ? scenery.room(item.room) : undefined);

    this.#heading.textContent = item.title;
    const hadFocus = this.#choices.contains(document.activeElement);
    const choices = recordings.map(({ name }, index) => {
      const choice = button(name, () => this.showItem(this.chosen.item, index));
      choice.ariaPressed = String(index === this.chosen.recording);
      return choice;
    });
    fill(this.#choices, ...(choices.length > 1 ? choices : []));
    if (hadFocus) choices[this.chosen.recording]?.focus();
    fill(
      this.#details,
      remark && make("p", {}, remark),
      recording && this.actions(recording),
      facts([...item.rows, ...(recording?.rows ?? [])]),
    );

    const { room, spot } = item;
    this.player.goal = room && spot ? { room, area: [spot[0] - 4, spot[1] - 4, 32, 32] } : undefined;
    this.player.element.hidden = !recording && !room;
    if (recording) {
      const shots = playback(recording);
      this.player.show({ scenery, runs: recording, shots }, item.frame ?? recording.opensAt);
      if (recording.summaries.every(({ outcome }) => outcome === null)) this.#seekDifference(recording, shots);
    } else if (room) {
      this.player.showRoom(scenery, room);
    }
    this.player.play(item.plays && Boolean(recording));
    this.onChoose();
  }

  /** A room that runs by itself opens on the first frame on which the versions differ. */
  async #seekDifference({ summaries }: Recording, shots: ReturnType<typeof playback>): Promise<void> {
    const { chosen } = this;
    for (let frame = 0; frame <= (summaries[0]?.frames ?? 0) && summaries.length > 1; frame++) {
      const differs = differingShape((await shots(frame)).map(sceneOf)) !== undefined;
      if (chosen !== this.chosen || this.player.frame !== 0) return;
      if (differs) return void (frame > 0 && this.player.seek(frame));
    }
  }
}

/** Scrolls the list alone, where `scrollIntoView` would move the page too. */
function reveal(list: HTMLElement, { offsetTop, offsetHeight }: HTMLElement): void {
  list.scrollTop = Math.min(offsetTop, Math.max(list.scrollTop, offsetTop + offsetHeight - list.clientHeight));
}
