// The draft, its undo history, and its copy in the browser's storage.

import type { Draft } from "./protocol.ts";

const STORAGE_KEY = "v6hit draft 1";
const MOST_STEPS = 500;

export class History {
  draft: Draft;
  #past: Draft[] = [];
  #future: Draft[] = [];
  #gesture: unknown;

  constructor(draft: Draft) {
    this.draft = draft;
  }

  get canUndo(): boolean {
    return this.#past.length > 0;
  }

  get canRedo(): boolean {
    return this.#future.length > 0;
  }

  /** Changes in a row that name the same gesture, such as one drag, are undone together. */
  change(changes: Partial<Draft>, gesture?: unknown): void {
    if (gesture === undefined || gesture !== this.#gesture) this.#past = [...this.#past.slice(-MOST_STEPS), this.draft];
    this.#future = [];
    this.#become({ ...this.draft, ...changes });
    this.#gesture = gesture;
  }

  undo(): void {
    this.#move(this.#past, this.#future);
  }

  redo(): void {
    this.#move(this.#future, this.#past);
  }

  #move(from: Draft[], to: Draft[]): void {
    const draft = from.pop();
    if (!draft) return;
    to.push(this.draft);
    this.#become(draft);
  }

  #become(draft: Draft): void {
    [this.draft, this.#gesture] = [draft, undefined];
    try {
      localStorage.setItem(STORAGE_KEY, JSON.stringify(draft));
    } catch {
      // Storage is full or forbidden. The draft lasts until the page is closed.
    }
  }
}

export function storedDraft(): Draft | undefined {
  try {
    const { setup, inputs } = JSON.parse(localStorage.getItem(STORAGE_KEY) ?? "");
    return { setup: String(setup), inputs: String(inputs) };
  } catch {
    return undefined;
  }
}

/** A setup with the lines of some keywords replaced. `true` gives a keyword alone, and `false` leaves it out. */
export function withLines(setup: string, lines: Record<string, string | boolean>): string {
  const keywordOf = (line: string) => line.trim().split(/\s/)[0]?.toLowerCase() ?? "";
  const kept = setup.split("\n").filter((line) => line.trim() && !Object.hasOwn(lines, keywordOf(line)));
  const added = Object.entries(lines).flatMap(([keyword, value]) => {
    if (value === false) return [];
    return value === true ? keyword : `${keyword} ${value}`;
  });
  return `${[...kept, ...added].join("\n")}\n`;
}
