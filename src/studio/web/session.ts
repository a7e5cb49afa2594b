// What every part of the studio shares: the files, the draft, and how the draft plays.

import type { Footage } from "../../reports/page/web/data";
import { Scenery } from "../../reports/page/web/scenery.js";
import { Cancelled, Engine, messageOf } from "./engine.ts";
import { History, withLines } from "./history.ts";
import type { Draft, Example, Judgement, Problem, Setting } from "./protocol.ts";
import { Shelf } from "./shelf.ts";

export interface Notice {
  text: string;
  isError: boolean;
}

interface Events {
  /** The draft has changed, and is yet to be played. */
  edited: [];
  played: [];
  judged: [];
  files: [];
  notices: [Notice[]];
  /** A whole strat was opened, to be watched from this frame or else played. */
  opened: [frame: number];
}

export class Session {
  readonly shelf = new Shelf();
  readonly engine = this.newEngine();
  history = new History({ setup: "", inputs: "" });
  examples: Example[] = [];

  setting: Setting | null = null;
  scenery: Scenery | undefined;
  footage: Footage | null = null;
  problem: Problem | null = null;
  /** The draft that these describe. */
  played: Draft | undefined;
  /** Of an earlier draft, until `isJudged`. */
  judgement: Judgement | null = null;

  #listeners: { [Name in keyof Events]: ((...details: Events[Name]) => void)[] } = {
    edited: [],
    played: [],
    judged: [],
    files: [() => this.#judging.stop()],
    notices: [],
    opened: [],
  };
  /** Explaining where versions part can take many replays, so it has an engine of its own, and no redraw waits for it. */
  #judging = this.newEngine();
  #unjudged: Draft | undefined;
  #playLatest = this.#oneAtATime(() => this.#play(this.draft));
  #judgeLatest = this.#oneAtATime(() => this.#judge());
  #atlas: number | undefined;

  get draft(): Draft {
    return this.history.draft;
  }

  get isJudged(): boolean {
    return this.#unjudged === undefined;
  }

  newEngine(): Engine {
    return new Engine(() => this.shelf.files);
  }

  on<Name extends keyof Events>(name: Name, listener: (...details: Events[Name]) => void): void {
    this.#listeners[name].push(listener);
  }

  emit<Name extends keyof Events>(name: Name, ...details: Events[Name]): void {
    for (const listener of this.#listeners[name]) listener(...details);
  }

  complain(error: unknown): void {
    this.emit("notices", [{ text: messageOf(error), isError: true }]);
  }

  edit(changes: Partial<Draft>, gesture?: unknown): Promise<void> {
    this.history.change(changes, gesture);
    return this.replay();
  }

  editSetup(lines: Record<string, string | boolean>): Promise<void> {
    return this.edit({ setup: withLines(this.draft.setup, lines) });
  }

  /** Replaces the draft, in a way that can be undone. */
  async open(draft: Draft, frame = 0): Promise<void> {
    await this.edit(draft);
    this.emit("opened", frame);
  }

  replay(): Promise<void> {
    const played = this.#playLatest();
    this.emit("edited");
    return played;
  }

  async #play(draft: Draft): Promise<void> {
    const { setting, footage, problem } = await this.engine.call("play", { draft });
    if (setting?.atlas !== this.#atlas) {
      this.scenery = setting ? new Scenery(await this.engine.call("atlas", { draft })) : undefined;
      this.#atlas = setting?.atlas;
    }
    [this.setting, this.problem, this.played] = [setting, problem, draft];
    // Half-typed inputs leave the last good run on show.
    if (!problem?.isInInputs) {
      [this.footage, this.#unjudged] = [footage, footage ? draft : undefined];
      if (!footage) this.judgement = null;
      this.#judgeLatest();
    }
    this.emit("played");
  }

  async #judge(): Promise<void> {
    const [draft, footage] = [this.#unjudged, this.footage];
    if (!draft || !footage) return;
    const judgement = await this.#judging.call("judge", { draft });
    if (footage !== this.footage) return;
    [this.judgement, footage.blames, this.#unjudged] = [judgement, judgement.blames, undefined];
    this.emit("judged");
  }

  /** Calls that come while `work` is under way share a single further run of it. */
  #oneAtATime(work: () => Promise<void>): () => Promise<void> {
    let running: Promise<void> | undefined;
    let isWanted = false;
    const catchUp = async () => {
      while (isWanted) {
        isWanted = false;
        await work().catch((error) => error instanceof Cancelled || this.complain(error));
      }
      running = undefined;
    };
    return () => {
      isWanted = true;
      running ??= catchUp();
      return running;
    };
  }
}
