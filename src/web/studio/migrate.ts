// Takes in the draft and the files of version 1 of the browser's storage. They are left there, and taken only once.

import type { Draft } from "../types.ts";
import type { OpenFile } from "./files.ts";
import { nameFor } from "./records.ts";
import type { Session } from "./session.ts";
import { table } from "./store.ts";

type FileOfVersion1 = OpenFile & { blob: Blob; addedAt: number };

export async function migrate({ records, strats, files }: Session): Promise<void> {
  const once = async (what: string, take: () => unknown) => {
    const id = `migrated-${nameFor(what)}`;
    if (records.latest(id)) return;
    await take();
    records.keep(id, true);
  };
  const stored: FileOfVersion1[] = await table("v6hit", "files", { keyPath: "name" })("readonly", (all) =>
    all.getAll(),
  );
  for (const { name, role, description, levels, blob, addedAt } of stored.sort((a, b) => a.addedAt - b.addedAt)) {
    const file = {
      name,
      description,
      levels,
      role: role === "sheet" && /flipsprites/i.test(name) ? "flip-sheet" : role,
    } as const;
    await once(`${addedAt} ${name}`, async () => files.put(file, new Uint8Array(await blob.arrayBuffer())));
  }
  const draft = localStorage.getItem("v6hit draft 1");
  if (draft) await once(draft, () => strats.add("My draft", JSON.parse(draft) as Draft));
}
