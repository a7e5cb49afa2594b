// Where work is kept: in the browser for the single file, and in a folder for `v6hit studio`, whose port changes.

import { isServed, request } from "./server.ts";

export type Bytes = Uint8Array<ArrayBuffer>;

/** A key's value never changes, so comparing the keys shows all that another tab has done. */
export interface Store {
  keys(): Promise<string[]>;
  get(key: string): Promise<Bytes | undefined>;
  put(key: string, bytes: Bytes): Promise<unknown>;
  remove(key: string): Promise<unknown>;
}

/** Returns the function that makes one request of a table in the browser's storage. */
export function table(database: string, name: string, options?: IDBObjectStoreParameters) {
  let open: IDBDatabase | undefined;
  let opening: Promise<IDBDatabase> | undefined;
  const connect = () =>
    new Promise<IDBDatabase>((resolve, reject) => {
      const request = indexedDB.open(database, 1);
      request.onupgradeneeded = () => request.result.createObjectStore(name, options);
      request.onsuccess = () => resolve(request.result);
      request.onerror = () => reject(request.error);
    });
  return async <T>(mode: IDBTransactionMode, act: (table: IDBObjectStore) => IDBRequest<T>): Promise<T> => {
    opening ??= connect();
    open ??= await opening;
    const transaction = open.transaction(name, mode);
    const request = act(transaction.objectStore(name));
    // Committed at once, a write outlasts a page that closes straight after it.
    transaction.commit();
    return new Promise((resolve, reject) => {
      transaction.oncomplete = () => resolve(request.result);
      transaction.onabort = () => reject(transaction.error);
    });
  };
}

function inBrowser(): Store {
  const records = table("v6hit work", "records");
  return {
    keys: () => records("readonly", (table) => table.getAllKeys()).then((keys) => keys.map(String)),
    get: (key) => records("readonly", (table) => table.get(key)),
    put: (key, bytes) => records("readwrite", (table) => table.put(bytes, key)),
    remove: (key) => records("readwrite", (table) => table.delete(key)),
  };
}

/** A browser lets only small requests outlast their page. */
const MOST_KEPT_ALIVE = 8000;

const onServer: Store = {
  keys: async () => (await request("store")).json(),
  get: async (key) => new Uint8Array(await (await request(`store/${key}`)).arrayBuffer()),
  put: (key, body) => request(`store/${key}`, { method: "PUT", body, keepalive: body.length < MOST_KEPT_ALIVE }),
  remove: (key) => request(`store/${key}`, { method: "DELETE" }),
};

export const store = isServed ? onServer : inBrowser();
