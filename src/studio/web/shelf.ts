// The user's files, kept in the browser's own storage so that they outlast a reload.

import type { EngineFile } from "./engine.ts";
import type { Role } from "./protocol.ts";

export interface ShelvedFile extends EngineFile {
  description: string;
  levels: string[];
  addedAt: number;
}

const STORE = "files";

function settled<T>(request: IDBRequest<T>): Promise<T> {
  return new Promise((resolve, reject) => {
    request.onsuccess = () => resolve(request.result);
    request.onerror = () => reject(request.error);
  });
}

async function transact<T>(mode: IDBTransactionMode, act: (store: IDBObjectStore) => IDBRequest<T>): Promise<T> {
  const opening = indexedDB.open("v6hit", 1);
  opening.onupgradeneeded = () => opening.result.createObjectStore(STORE, { keyPath: "name" });
  const database = await settled(opening);
  const transaction = database.transaction(STORE, mode);
  const request = act(transaction.objectStore(STORE));
  database.close();
  return new Promise((resolve, reject) => {
    transaction.oncomplete = () => resolve(request.result);
    transaction.onabort = () => reject(transaction.error);
  });
}

export class Shelf {
  /** Oldest first. */
  files: ShelvedFile[] = [];

  /** A browser that refuses storage starts with an empty shelf. */
  async restore(): Promise<void> {
    const stored: ShelvedFile[] = await transact("readonly", (store) => store.getAll()).catch(() => []);
    this.files = stored.sort((a, b) => a.addedAt - b.addedAt);
  }

  with(...roles: Role[]): ShelvedFile[] {
    return this.files.filter(({ role }) => roles.includes(role));
  }

  /** Returns whether the browser will remember it. */
  put(file: ShelvedFile): Promise<boolean> {
    this.files = [...this.files.filter(({ name }) => name !== file.name), file];
    return transact("readwrite", (store) => store.put(file)).then(
      () => true,
      () => false,
    );
  }

  async remove(name: string): Promise<void> {
    this.files = this.files.filter((file) => file.name !== name);
    await transact("readwrite", (store) => store.delete(name)).catch(() => {});
  }
}
