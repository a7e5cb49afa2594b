// All that the studio keeps, as records with revisions. A change adds a revision, so no tab can write over another's.
//
// A key is `KIND-NAME_TIME-TAB`, and a record's latest revision is its present value. `docs/development.md` has the format.

import { messageOf } from "./engine.ts";
import { randomName } from "./server.ts";
import { type Bytes, store } from "./store.ts";

const VERSION = 1;
/** Records of this kind are bare bytes, which are read only when they are needed. */
const BODY = "body-";

const idOf = (key: string) => key.slice(0, key.indexOf("_"));
const stampOf = (key: string) => key.slice(key.indexOf("_") + 1);
export const timeOf = (key: string) => Number.parseInt(stampOf(key), 36);

/** A record's name for any text, such as a file's name. */
export function nameFor(text: string): string {
  let hash = 0xcbf29ce484222325n;
  for (const byte of new TextEncoder().encode(text)) hash = BigInt.asUintN(64, (hash ^ BigInt(byte)) * 0x100000001b3n);
  return hash.toString(36);
}

export interface Revision<Value> {
  id: string;
  key: string;
  value: Value;
}

interface Write {
  bytes: Bytes;
  /** The keys to remove once this one is safe. */
  replaces: string[];
  hasFailed: boolean;
}

export class Records {
  /** Called when `trouble` changes. */
  onTrouble: () => void = () => {};
  /** Why some work is not saved yet, or empty. */
  trouble = "";
  /** Each record's keys, oldest first. */
  #keys = new Map<string, string[]>();
  #values = new Map<string, unknown>();
  #unsaved = new Map<string, Write>();
  /** What this tab has added and removed, which a listing that was under way may not show. */
  #added = new Set<string>();
  #removed = new Set<string>();
  #tab = randomName();
  #time = 0;

  get hasUnsaved(): boolean {
    return this.#unsaved.size > 0;
  }

  /** Takes in what other tabs have stored, and tries failed writes again. Returns whether anything is new. */
  async sync(): Promise<boolean> {
    for (const [key, write] of this.#unsaved) if (write.hasFailed) this.#save(key, write);
    const stored = await store.keys();
    for (const key of stored) this.#added.delete(key);
    const unread = [...this.#grouped(stored).values()].flatMap((keys) => keys.slice(-1));
    await Promise.all(
      unread.filter((key) => !key.startsWith(BODY) && !this.#values.has(key)).map((key) => this.read(key)),
    );
    const before = this.#keys;
    this.#keys = this.#grouped(stored);
    for (const [id, keys] of this.#keys) {
      const latest = keys.at(-1) ?? "";
      // Another tab replaced it before it could be read, or a later release wrote it.
      if (!id.startsWith(BODY) && !this.#values.has(latest)) this.#keys.set(id, before.get(id) ?? []);
      this.#time = Math.max(this.#time, timeOf(latest));
    }
    return [...before.keys(), ...this.#keys.keys()].some((id) => before.get(id)?.at(-1) !== this.#keys.get(id)?.at(-1));
  }

  #grouped(stored: string[]): Map<string, string[]> {
    const groups = new Map<string, string[]>();
    for (const key of [...new Set([...stored, ...this.#added])].sort()) {
      if (this.#removed.has(key)) continue;
      const keys = groups.get(idOf(key)) ?? [];
      keys.push(key);
      groups.set(idOf(key), keys);
    }
    return groups;
  }

  latest<Value>(id: string): Revision<Value> | undefined {
    const key = this.#keys.get(id)?.at(-1);
    return key === undefined ? undefined : { id, key, value: this.#values.get(key) as Value };
  }

  /** The latest revision of each record of a kind, with the last to change first. */
  all<Value>(kind: string): Revision<Value>[] {
    const ids = [...this.#keys.keys()].filter((id) => id.startsWith(`${kind}-`));
    return ids.flatMap((id) => this.latest<Value>(id) ?? []).sort((a, b) => (stampOf(a.key) < stampOf(b.key) ? 1 : -1));
  }

  /** A record's keys, oldest first. */
  history(id: string): string[] {
    return this.#keys.get(id) ?? [];
  }

  async bytes(key: string): Promise<Bytes | undefined> {
    return this.#unsaved.get(key)?.bytes ?? store.get(key).catch(() => undefined);
  }

  async read<Value>(key: string): Promise<Value | undefined> {
    if (!this.#values.has(key)) {
      const record = await new Response(await this.bytes(key)).json().catch(() => undefined);
      if (record?.version === VERSION) this.#values.set(key, record.value);
    }
    return this.#values.get(key) as Value | undefined;
  }

  /** Adds a revision, and returns its key. */
  write(id: string, value: unknown, replaces: string[] = []): string {
    const key = this.#add(id, new TextEncoder().encode(JSON.stringify({ version: VERSION, value })), replaces);
    this.#values.set(key, value);
    return key;
  }

  /** Writes a record that needs no history. */
  keep(id: string, value: unknown): void {
    this.write(id, value, this.history(id));
  }

  /** Stores bulky bytes, and returns their key. */
  writeBody(bytes: Bytes): string {
    return this.#add(BODY + randomName(), bytes, []);
  }

  remove(keys: string[]): void {
    for (const key of this.#forget(keys)) store.remove(key).catch(() => {});
    if (!this.hasUnsaved) this.#report("");
  }

  /** Returns those keys, and any that their unsaved writes were to replace. */
  #forget(keys: string[]): string[] {
    const all = keys.flatMap((key) => [key, ...(this.#unsaved.get(key)?.replaces ?? [])]);
    for (const key of keys) {
      for (const known of [this.#values, this.#unsaved, this.#added]) known.delete(key);
      this.#removed.add(key);
      this.#keys.set(
        idOf(key),
        this.history(idOf(key)).filter((other) => other !== key),
      );
    }
    return all;
  }

  #add(id: string, bytes: Bytes, replaces: string[]): string {
    this.#time = Math.max(Date.now(), this.#time + 1);
    const key = `${id}_${this.#time.toString(36).padStart(9, "0")}-${this.#tab}`;
    const write = { bytes, replaces: this.#forget(replaces), hasFailed: false };
    this.#keys.set(id, [...this.history(id), key]);
    this.#added.add(key);
    this.#unsaved.set(key, write);
    this.#save(key, write);
    return key;
  }

  async #save(key: string, write: Write): Promise<void> {
    write.hasFailed = false;
    try {
      await store.put(key, write.bytes);
    } catch (error) {
      write.hasFailed = true;
      if (this.#unsaved.has(key)) this.#report(messageOf(error) || "The storage is full.");
      return;
    }
    this.#unsaved.delete(key);
    for (const old of write.replaces) store.remove(old).catch(() => {});
    if (!this.hasUnsaved) this.#report("");
  }

  #report(trouble: string): void {
    if (trouble === this.trouble) return;
    this.trouble = trouble;
    this.onTrouble();
  }
}
