// Finds the safe way and the fast way through a room, for a runner who knows only where they come in and go out.

import { box, button, facts, fill, hint, make } from "../common/dom.ts";
import { RoomMap } from "../common/map.ts";
import { Player } from "../common/player.ts";
import type { Scenery } from "../common/scenery.ts";
import type { Crossing, Lesson, Point, TaughtWay } from "../types.ts";
import { field, panel, Status, setOptions } from "./controls.ts";
import type { Engine } from "./engine.ts";
import { type Dependencies, ResultBox, whyOutdated } from "./freshness.ts";
import type { Practice } from "./practice.ts";
import { nameFor } from "./records.ts";
import type { Session } from "./session.ts";
import { levelPicker } from "./start-panel.ts";

/** A room's last lesson, with all that it came from. */
interface StoredLesson {
  lesson: Lesson;
  from: Dependencies;
}

export class LearnTab {
  readonly element: HTMLElement;
  #session: Session;
  #practice: Practice;
  #showStratTab: () => void;
  #engine: Engine;
  #map: { scenery: Scenery; view: RoomMap } | undefined;
  #mapHolder = box("holder");
  #room: Point | undefined;
  #preview = new Player();
  #from = make("select", { onchange: () => this.#show() });
  #to = make("select", { onchange: () => this.#show() });
  #find = button("Find the ways", () => (this.#isSearching ? this.#engine.stop() : this.#run()), "primary");
  #isSearching = false;
  #status = new Status();
  #ways = new ResultBox();
  #shown: StoredLesson | undefined;

  constructor(session: Session, practice: Practice, showStratTab: () => void) {
    this.#showStratTab = showStratTab;
    [this.#session, this.#practice, this.#engine] = [session, practice, session.newEngine()];
    this.#engine.onProgress = ({ status }) => this.#status.say(status, "busy");
    this.#preview.element.classList.add("preview");
    session.on("stored", () => this.#show());
    const choices = panel(
      "Learn a room",
      hint("Pick a room, a way in and a way out. You get the safe way and the fast way, with cues and odds."),
      levelPicker(session),
      this.#mapHolder,
      field("Come in", this.#from),
      field("Go out", this.#to),
      this.#find,
      this.#status.element,
    );
    const lesson = make("section", { className: "stack" }, this.#preview.element, this.#ways.element);
    this.element = box("columns", box("stack", choices), lesson);
  }

  refresh(): void {
    const { scenery, setting } = this.#session;
    if (scenery !== this.#map?.scenery) {
      this.#map = scenery && { scenery, view: new RoomMap(scenery, ({ at }) => this.#choose(at)) };
      fill(this.#mapHolder, this.#map?.view.element);
      this.#room = undefined;
    }
    this.#choose(this.#room ?? setting?.room ?? scenery?.rooms[0]?.at);
  }

  async #choose(room: Point | undefined): Promise<void> {
    const { scenery, engine, draft, problem } = this.#session;
    this.#room = room;
    this.#preview.element.hidden = !scenery;
    if (!scenery || !room) return this.#status.say(problem?.message ?? "", "error");
    this.#map?.view.choose(scenery.room(room));
    this.#preview.showRoom(scenery, room);
    const doors = await engine.call("doors", { draft, room }).catch((error) => this.#status.fail(error));
    if (room !== this.#room) return;
    const { waysIn = [], waysOut = [] } = doors ?? {};
    const isNew = this.#from.dataset.room !== String(room);
    this.#from.dataset.room = String(room);
    setOptions(this.#from, waysIn, isNew ? "" : undefined);
    // The first way out may be the way in.
    const onward = waysOut.find(([, label]) => !label.includes(`the ${this.#from.value},`))?.[0];
    setOptions(this.#to, waysOut, isNew ? onward : undefined);
    this.#find.disabled = waysIn.length === 0 || waysOut.length === 0;
    if (doors && !this.#isSearching)
      this.#status.say(
        this.#find.disabled ? "This room has no way in or out by its edges. Solve, under Strat, takes any goal." : "",
      );
    this.#show();
  }

  get #crossing(): Crossing {
    return { room: this.#room ?? [0, 0], from: this.#from.value, to: this.#to.value };
  }

  get #lessonId(): string {
    return `lesson-${nameFor(JSON.stringify([this.#session.setting?.level, this.#crossing]))}`;
  }

  async #run(): Promise<void> {
    const [{ draft, basis, records }, crossing, id] = [this.#session, this.#crossing, this.#lessonId];
    [this.#isSearching, this.#find.textContent] = [true, "Cancel"];
    this.#status.say("Searching…", "busy");
    try {
      const lesson = await this.#engine.job("teach", { draft, crossing });
      records.keep(id, {
        lesson,
        from: { level: basis?.level, sheets: basis?.sheets, versions: basis?.versions },
      } satisfies StoredLesson);
      this.#status.say("");
    } catch (error) {
      this.#status.fail(error);
    }
    [this.#isSearching, this.#find.textContent] = [false, "Find the ways"];
    this.#show();
  }

  #show(): void {
    const { records, basis, isPlayed } = this.#session;
    const stored = records.latest<StoredLesson>(this.#lessonId)?.value;
    this.#ways.mark(isPlayed ? (stored ? whyOutdated(stored.from, basis) : "") : undefined);
    if (stored === this.#shown) return;
    this.#shown = stored;
    const { ways = [], failures = [], notes = [] } = stored?.lesson ?? {};
    this.#preview.element.classList.toggle("small", Boolean(stored));
    this.#ways.fill(
      ...failures.map((failure) => make("p", { className: "problem" }, failure)),
      ...ways.map((way) => this.#card(way)),
      ...notes.map(hint),
    );
  }

  #card(way: TaughtWay): HTMLElement {
    const { title, odds, isLikely, summary, rows, draft } = way;
    const { strats } = this.#session;
    const name = `${(this.#room && this.#session.scenery?.room(this.#room)?.name) || `Room ${this.#room}`}: ${title.toLowerCase()}`;
    const practise = async () => {
      await this.#session.select(strats.add(name, draft));
      this.#practice.open(way.target);
    };
    const watch = () => {
      this.#showStratTab();
      this.#session.open({ name, draft });
    };
    const badge = make("span", { className: `badge ${isLikely ? "finished" : "died"}` }, odds);
    return box(
      "card stack",
      box(
        "spread",
        box("chips", make("h2", {}, title), badge),
        box("chips", button("Practise", practise, "primary"), button("Watch", watch)),
      ),
      make("p", {}, summary),
      facts(rows),
    );
  }
}
