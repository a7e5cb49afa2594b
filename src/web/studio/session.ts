// What every part of the studio shares: the stored work, the strat that is open, and how it plays.

import { oneAtATime } from "../common/one-at-a-time.ts";
import { Scenery } from "../common/scenery.ts";
import type { Basis, Draft, Example, Judgement, Problem, Runs, Setting } from "../types.ts";
import { Cancelled, Engine, messageOf } from "./engine.ts";
import { OpenFiles } from "./files.ts";
import { differences } from "./freshness.ts";
import { Records } from "./records.ts";
import { Strats, withLines } from "./strats.ts";

export interface Notice {
  text: string;
  isError: boolean;
}

interface Events {
  /** The draft or a file has changed, and is yet to be played. */
  edited: [];
  played: [];
  judged: [];
  files: [];
  /** Some record has changed, here or in another tab. */
  stored: [];
  notices: [Notice[]];
  /** The user has opened a strat, to be watched from this frame or else played. */
  opened: [frame: number];
  /** A strat is being opened, and has not been played yet. */
  opening: [];
}

/** Comparing the versions waits for a pause this long in the edits, so that it takes no core from a redraw. */
const JUDGING_DELAY_MILLISECONDS = 120;
const NO_DRAFT: Draft = { setup: "", inputs: "" };
export const FIRST_EXAMPLE = "example:hidden-halo";

export class Session {
  readonly records = new Records();
  readonly strats = new Strats(this.records);
  readonly files = new OpenFiles(this.records);
  readonly engine = this.newEngine();
  examples: Example[] = [];
  /** The strat that is open in this tab. */
  id = "";
  /** The strat, its draft and the files that the rest describes. */
  played: { id: string; draft: Draft; files: string } | undefined;
  setting: Setting | null = null;
  scenery: Scenery | undefined;
  basis: Basis | null = null;
  problem: Problem | null = null;
  /** The frames on each line of the inputs. */
  lines: number[] = [];
  /** While the inputs cannot be read, these two are of the last that could. */
  runs: Runs | null = null;
  judgement: Judgement | null = null;
  #events = new EventTarget();
  /** Explaining where versions differ can take many replays, so it has an engine of its own, and no redraw waits for it. */
  #judging = this.newEngine();
  #unjudged: Draft | undefined;
  #judgingTimer: ReturnType<typeof setTimeout> | undefined;
  #playLatest = oneAtATime(() => this.#play().catch((error) => this.complain(error)));
  #judgeLatest = oneAtATime(() => this.#judge().catch((error) => this.complain(error)));
  #files = "";

  get draft(): Draft {
    return this.strats.get(this.id)?.value.draft ?? NO_DRAFT;
  }

  get name(): string {
    return this.strats.get(this.id)?.value.name ?? "strat";
  }

  /** Whether what is known of the strat is of its present draft and files. */
  get isPlayed(): boolean {
    return this.played?.draft === this.draft && this.played.files === this.#files;
  }

  get isJudged(): boolean {
    return this.isPlayed && this.#unjudged === undefined;
  }

  newEngine(): Engine {
    return new Engine(() => this.files.forEngine());
  }

  on<Name extends keyof Events>(name: Name, listener: (...details: Events[Name]) => void, signal?: AbortSignal): void {
    const call = (event: Event) => listener(...(event as CustomEvent<Events[Name]>).detail);
    this.#events.addEventListener(name, call, signal && { signal });
  }

  emit<Name extends keyof Events>(name: Name, ...detail: Events[Name]): void {
    this.#events.dispatchEvent(new CustomEvent(name, { detail }));
  }

  complain(error: unknown): void {
    if (!(error instanceof Cancelled)) this.emit("notices", [{ text: messageOf(error), isError: true }]);
  }

  edit(changes: Partial<Draft>, gesture?: unknown): Promise<void> {
    const draft = { ...this.draft, ...changes };
    // A title describes the strat as it was written.
    this.strats.change(this.id, { draft: { ...draft, setup: draft.setup.replace(/^title .*\n/m, "") } }, gesture);
    return this.refresh();
  }

  editSetup(lines: Record<string, string | boolean>): Promise<void> {
    return this.edit({ setup: withLines(this.draft.setup, lines) });
  }

  select(id: string): Promise<void> {
    this.id = id;
    history.replaceState({ id }, "");
    return this.refresh();
  }

  /** Shows a strat of the list. */
  async show(id: string, frame = 0): Promise<void> {
    this.emit("notices", []);
    const selected = this.select(id);
    this.emit("opening");
    await selected;
    if (this.id === id) this.emit("opened", frame);
  }

  /** Adds a strat to the list, and shows it. */
  open({ name, draft }: { name: string; draft: Draft }, frame = 0): Promise<void> {
    return this.show(this.strats.add(name, draft), frame);
  }

  /** Brings all up to date after any record or file has changed. */
  async refresh(): Promise<void> {
    if (this.files.state !== this.#files) {
      this.#files = this.files.state;
      for (const engine of [this.engine, this.#judging]) engine.stop();
      this.emit("files");
    }
    if (!this.strats.get(this.id)) this.id = this.strats.all[0]?.id ?? "";
    const played = this.isPlayed ? undefined : this.#playLatest();
    if (played) this.emit("edited");
    this.emit("stored");
    await played;
  }

  async #play(): Promise<void> {
    if (!this.id) {
      const { name, draft } = await this.engine.call("use", { draft: NO_DRAFT, name: FIRST_EXAMPLE });
      this.id ||= this.strats.add(name, draft);
      this.emit("edited");
      this.emit("stored");
    }
    const { id, draft } = this;
    const files = this.#files;
    const { setting, basis, runs, lines, problem } = await this.engine.call("play", { draft });
    const changed = this.basis && basis && id === this.played?.id ? differences(this.basis, basis) : ["level"];
    if (files !== this.played?.files || setting?.atlas !== this.setting?.atlas) {
      this.scenery = setting ? new Scenery(await this.engine.call("atlas", { draft })) : undefined;
    }
    Object.assign(this, { setting, basis, lines, problem, played: { id, draft, files } });
    // Half-typed inputs leave the last good run on show, for as long as nothing else changes.
    if (runs || changed.some((part) => part !== "inputs")) {
      [this.runs, this.#unjudged] = [runs, runs ? draft : undefined];
      if (!runs || changed.includes("level")) this.judgement = null;
      clearTimeout(this.#judgingTimer);
      this.#judgingTimer = setTimeout(this.#judgeLatest, JUDGING_DELAY_MILLISECONDS);
    }
    if (setting && this.strats.get(id)) {
      const { level, room } = setting;
      this.strats.locate(id, { level, room, label: (room && this.scenery?.room(room)?.label) ?? "" });
    }
    this.emit("played");
  }

  async #judge(): Promise<void> {
    const [draft, runs] = [this.#unjudged, this.runs];
    if (!draft || !runs) return;
    const judgement = await this.#judging.call("judge", { draft });
    if (runs !== this.runs) return;
    [this.judgement, runs.blames, this.#unjudged] = [judgement, judgement.blames, undefined];
    this.emit("judged");
  }
}
