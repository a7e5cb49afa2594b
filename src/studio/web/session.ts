// What every part of the studio shares: the files, the draft, and how the draft plays.

import { Scenery } from "../../reports/page/web/scenery.js";
import { Engine, messageOf } from "./engine.ts";
import { History, withLines } from "./history.ts";
import type { Draft, Example, Problem, Setting, Take } from "./protocol.ts";
import { Shelf } from "./shelf.ts";

export interface Notice {
  text: string;
  isError: boolean;
}

interface Events {
  /** The draft has changed, and is yet to be played. */
  edited: [];
  played: [];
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
  take: Take | null = null;
  problem: Problem | null = null;
  /** The draft that these describe. */
  played: Draft | undefined;

  #listeners: { [Name in keyof Events]: ((...details: Events[Name]) => void)[] } = {
    edited: [],
    played: [],
    files: [],
    notices: [],
    opened: [],
  };
  #playing: Promise<void> | undefined;
  #isStale = false;
  #atlas: number | undefined;

  get draft(): Draft {
    return this.history.draft;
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

  /** Plays the draft. Edits that come while the engine is busy are played together, once it is free. */
  replay(): Promise<void> {
    const catchUp = async () => {
      while (this.#isStale) {
        this.#isStale = false;
        await this.#play(this.draft).catch((error) => this.complain(error));
      }
      this.#playing = undefined;
    };
    this.#isStale = true;
    this.#playing ??= catchUp();
    this.emit("edited");
    return this.#playing;
  }

  async #play(draft: Draft): Promise<void> {
    const { setting, take, problem } = await this.engine.call("play", { draft });
    if (setting?.atlas !== this.#atlas) {
      this.scenery = setting ? new Scenery(await this.engine.call("atlas", { draft })) : undefined;
      this.#atlas = setting?.atlas;
    }
    // Half-typed inputs leave the last good run on show.
    if (!problem?.isInInputs) this.take = take;
    [this.setting, this.problem, this.played] = [setting, problem, draft];
    this.emit("played");
  }
}
