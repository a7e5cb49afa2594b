// Takes in the files that the user drops or picks.

import { messageOf } from "./engine.ts";
import type { Role } from "./protocol.ts";
import type { Notice, Session } from "./session.ts";
import type { ShelvedFile } from "./shelf.ts";

/** The order in which files that come together are put to use, so that a strat finds its level and keeps its start. */
const USES: Role[] = ["source", "level", "strat", "sheet", "save", "inputs"];
/** The limit on a zip, which is the largest of all. A larger file is refused before it is read. */
const MOST_BYTES = 1 << 30;

export const isUsable = ({ role }: ShelvedFile) => USES.includes(role);

async function shelve(session: Session, file: File): Promise<[ShelvedFile, Notice]> {
  const { name } = file;
  if (file.size > MOST_BYTES) throw new Error(`${name}: the file is larger than the limit of 1024 MB`);
  // A copy stays readable when the file on disk is saved again.
  const bytes = await file.arrayBuffer().catch(() => {
    throw new Error(`${name}: this cannot be read. If it is a folder, zip it first`);
  });
  const blob = new Blob([bytes]);
  const shelved = { name, blob, addedAt: Date.now(), ...(await session.engine.call("add", { name }, blob)) };
  const forgets = (await session.shelf.put(shelved)) ? "" : " This browser will not remember it after a reload.";
  return [shelved, { text: `${name}: ${shelved.description}.${forgets}`, isError: false }];
}

/** Puts a file or an example to use in the draft, and returns any warnings. */
export async function use(session: Session, name: string): Promise<Notice[]> {
  const { draft, warnings } = await session.engine.call("use", { draft: session.draft, name });
  await session.open(draft);
  return warnings.map((text) => ({ text, isError: true }));
}

/** As `use`, for a choice that the user made by itself. */
export function choose(session: Session, name: string): Promise<void> {
  return use(session, name).then(
    (notices) => session.emit("notices", notices),
    (error) => session.complain(error),
  );
}

export async function takeIn(session: Session, files: File[]): Promise<void> {
  const notices: Notice[] = [];
  const fail = (error: unknown) => notices.push({ text: messageOf(error), isError: true });
  const [wasWaiting, added] = [session.problem !== null && !session.problem.isInInputs, [] as ShelvedFile[]];
  session.emit("notices", [{ text: `Reading ${files.map(({ name }) => name).join(", ")}…`, isError: false }]);
  // A room file is checked with its sheet at hand.
  for (const file of files.toSorted((a, b) => Number(/\.png$/i.test(b.name)) - Number(/\.png$/i.test(a.name)))) {
    await shelve(session, file).then(([shelved, notice]) => {
      added.push(shelved);
      notices.push(notice);
    }, fail);
  }
  session.emit("files");
  await session.replay();

  // A file that the strat was waiting for, or a new copy of its level, must not replace the strat.
  const isInUse = ({ levels, role }: ShelvedFile) =>
    levels.includes(session.setting?.level ?? "") || (role === "source" && wasWaiting && !session.problem);
  const isFlipSheet = ({ name }: ShelvedFile) => /^flipsprites/i.test(name);
  for (const role of USES) {
    const file = added.findLast((file) => file.role === role && !isFlipSheet(file));
    const yields = role === "source" && added.some((other) => other.role === "level");
    if (file && !yields && !isInUse(file)) await use(session, file.name).then((more) => notices.push(...more), fail);
  }
  session.emit("notices", notices);
}

export async function remove(session: Session, name: string): Promise<void> {
  await session.engine.call("remove", { name });
  await session.shelf.remove(name);
  session.emit("files");
  await session.replay();
}
