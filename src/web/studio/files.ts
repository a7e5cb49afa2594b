// The user's files: those that were dropped in and are stored, and those that `v6hit studio` follows on disk.

import type { GivenFile, Role, Taken } from "../types.ts";
import type { EngineFile } from "./engine.ts";
import { nameFor, type Records } from "./records.ts";
import { isServed, request } from "./server.ts";
import type { Bytes } from "./store.ts";

export interface OpenFile extends Taken {
  name: string;
  /** The key of its bytes. A file on disk has none. */
  body?: string;
}

export class OpenFiles {
  given: GivenFile[] = [];
  #records: Records;

  constructor(records: Records) {
    this.#records = records;
  }

  /** Oldest first, with those on disk before the rest. */
  get all(): OpenFile[] {
    const given = this.given.flatMap(({ name, taken }) => (taken ? { name, ...taken } : []));
    const stored = this.#records.all<OpenFile>("file").map(({ value }) => value);
    return [...given, ...stored.filter(({ name }) => !this.isGiven(name)).reverse()];
  }

  /** It changes whenever any file does. */
  get state(): string {
    return JSON.stringify([this.given, this.all]);
  }

  isGiven(name: string): boolean {
    return this.given.some((file) => file.name === name);
  }

  with(...roles: Role[]): OpenFile[] {
    return this.all.filter(({ role }) => roles.includes(role));
  }

  async sync(): Promise<void> {
    if (isServed) this.given = await (await request("given")).json();
  }

  /** What an engine must be sent. One on the server has the files on disk already. */
  async forEngine(): Promise<EngineFile[]> {
    const load = async ({ name, role, body }: OpenFile) => {
      const bytes = body && (await this.#records.bytes(body));
      return bytes ? [{ name, role, bytes }] : [];
    };
    return (await Promise.all(this.all.map(load))).flat();
  }

  put(file: OpenFile, bytes?: Bytes): void {
    const id = `file-${nameFor(file.name)}`;
    const old = this.#records.latest<OpenFile>(id)?.value.body;
    const body = bytes ? this.#records.writeBody(bytes) : old;
    this.#records.write(id, { ...file, body }, [...this.#records.history(id), ...(old && bytes ? [old] : [])]);
  }

  remove({ name, body }: OpenFile): void {
    this.#records.remove([...this.#records.history(`file-${nameFor(name)}`), ...(body ? [body] : [])]);
  }
}
