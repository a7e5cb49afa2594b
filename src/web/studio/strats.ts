// The user's strats, each with its history. Opening one adds to them, and never replaces.

import type { Draft, Point } from "../types.ts";
import type { Records, Revision } from "./records.ts";
import { randomName } from "./server.ts";

export interface Strat {
  name: string;
  draft: Draft;
  /** The revisions that Undo and Redo go to. */
  undo?: string;
  redo?: string;
  /** Undo or Redo made it, so the history lists it already. */
  isRepeat?: boolean;
}

/** Where a strat was last seen to start. */
export interface Whereabouts {
  level: string;
  room: Point | null;
  label: string;
}

const isSame = (a: Draft, b: Draft) => a.setup === b.setup && a.inputs === b.inputs;

export class Strats {
  #records: Records;
  /** The last change's gesture and key. */
  #last: { gesture: unknown; key: string } | undefined;

  constructor(records: Records) {
    this.#records = records;
  }

  /** With the last to change first. */
  get all(): Revision<Strat>[] {
    return this.#records.all("strat");
  }

  get(id: string): Revision<Strat> | undefined {
    return this.#records.latest(id);
  }

  whereabouts(id: string): Whereabouts | undefined {
    return this.#records.latest<Whereabouts>(`where-${id}`)?.value;
  }

  locate(id: string, whereabouts: Whereabouts): void {
    if (JSON.stringify(whereabouts) !== JSON.stringify(this.whereabouts(id)))
      this.#records.keep(`where-${id}`, whereabouts);
  }

  /** The latest strat for a level, or for one of its rooms. */
  findIn(level: string, room?: Point): string | undefined {
    return this.all.find(({ id }) => {
      const whereabouts = this.whereabouts(id);
      return whereabouts?.level === level && (!room || String(whereabouts.room) === String(room));
    })?.id;
  }

  /** Returns the id of a new strat, or of one that is the same already. */
  add(name: string, draft: Draft): string {
    return this.all.find(({ value }) => isSame(value.draft, draft))?.id ?? this.create(name, draft);
  }

  create(wanted: string, draft: Draft): string {
    const [id, names] = [`strat-${randomName()}`, new Set(this.all.map(({ value }) => value.name))];
    let name = wanted;
    for (let number = 2; names.has(name); number++) name = `${wanted} (${number})`;
    this.#records.write(id, { name, draft } satisfies Strat);
    return id;
  }

  /** Changes in a row that name the same gesture, such as one drag, are one step of the history. */
  change(id: string, changes: Partial<Strat>, gesture?: unknown): void {
    const now = this.get(id);
    if (!now) return;
    const goesOn = gesture !== undefined && gesture === this.#last?.gesture && now.key === this.#last.key;
    const { name, draft, undo } = now.value;
    const strat: Strat = { name, draft, undo: goesOn ? undo : now.key, ...changes };
    if (strat.name === name && isSame(strat.draft, draft)) return;
    this.#last = { gesture, key: this.#records.write(id, strat, goesOn ? [now.key] : []) };
  }

  async travel(id: string, direction: "undo" | "redo"): Promise<void> {
    const now = this.get(id);
    const wanted = now?.value[direction];
    if (!now || !wanted) return;
    // Another tab's gesture may have replaced that revision.
    const strat =
      (await this.#records.read<Strat>(wanted)) ??
      (await this.#records.read<Strat>(this.#records.history(id).at(-2) ?? ""));
    const way = direction === "undo" ? { redo: now.key } : { undo: now.key };
    if (strat && this.get(id)?.key === now.key)
      this.#records.write(id, { ...strat, ...way, isRepeat: true } satisfies Strat);
  }

  remove(id: string): void {
    const ids = [id, ...["where", "solved", "tally"].map((note) => `${note}-${id}`)];
    this.#records.remove(ids.flatMap((each) => this.#records.history(each)));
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
