// Takes in the files that the user drops or picks, or that `v6hit studio` was given.

import type { Role } from "../types.ts";
import { type Engine, messageOf } from "./engine.ts";
import type { OpenFile } from "./files.ts";
import type { Notice, Session } from "./session.ts";

/** The order in which files that come together are put to use, so that a strat finds its level and keeps its start. */
const USES: Role[] = ["source", "level", "strat", "save", "inputs", "sheet", "flip-sheet"];
/** The limit on a zip, which is the largest of all. A larger file is refused before it is read. */
const MOST_BYTES = 1 << 30;

export const isUsable = ({ role }: OpenFile) => USES.includes(role);

/** Puts a file, a level in one or an example to use, and returns any warnings. Only a sheet changes the open strat. */
async function use(session: Session, name: string, engine = session.engine): Promise<Notice[]> {
  const known = session.strats.findIn(name);
  if (known) return session.show(known).then(() => []);
  const { id } = session;
  const used = await engine.call("use", { draft: session.draft, name });
  if (!used.changesOnlySheets) await session.open(used);
  else if (id === session.id) await session.edit({ setup: used.draft.setup });
  return used.warnings.map((text) => ({ text, isError: true }));
}

/** As `use`, for a choice that the user made by itself. */
export function choose(session: Session, name: string): Promise<void> {
  return use(session, name).then(
    (notices) => session.emit("notices", notices),
    (error) => session.complain(error),
  );
}

/** Says what a picture is, where its name does not. */
export async function settle(session: Session, file: OpenFile, role: "sheet" | "flip-sheet"): Promise<void> {
  const description = role === "sheet" ? "a sheet for normal play" : "a sheet for Flip Mode";
  session.files.put({ ...file, role, description });
  await session.refresh();
  await choose(session, file.name);
}

/** A file that has been looked at, with the step that lets an engine see it if it is not stored. */
export type Arrival = OpenFile & { load?: (engine: Engine) => Promise<unknown> };

/** Uses files that came together, and returns what there is to say of that. */
export async function putToUse(session: Session, files: Arrival[], wasWaiting = false): Promise<Notice[]> {
  const notices: Notice[] = [];
  // A file that the strat was waiting for, or a new copy of its level, must leave the strat open.
  const isInUse = ({ levels, role }: OpenFile) =>
    levels.includes(session.setting?.level ?? "") || (role === "source" && wasWaiting && !session.problem);
  const yields = ({ role }: OpenFile) => role === "source" && files.some((other) => other.role === "level");
  for (const file of USES.flatMap((role) => files.filter((file) => file.role === role))) {
    if (yields(file) || isInUse(file)) continue;
    const engine = session.newEngine();
    try {
      await file.load?.(engine);
      notices.push(...(await use(session, file.name, file.load && engine)));
    } catch (error) {
      notices.push({ text: messageOf(error), isError: true });
    }
    engine.stop();
  }
  return notices;
}

async function examine(session: Session, engine: Engine, file: File): Promise<Arrival> {
  const { name } = file;
  if (file.size > MOST_BYTES) throw new Error(`${name}: the file is larger than the limit of 1024 MB`);
  const bytes = new Uint8Array(
    await file.arrayBuffer().catch(() => {
      throw new Error(`${name}: this cannot be read. If it is a folder, zip it first`);
    }),
  );
  const taken = { name, ...(await engine.call("add", { name, role: null }, bytes)) };
  // These become strats of the list, so two of one name do not meet.
  if (taken.role === "strat" || taken.role === "inputs") {
    return { ...taken, load: (engine) => engine.call("add", { name, role: taken.role }, bytes) };
  }
  if (session.files.isGiven(name)) throw new Error(`${name}: the studio follows a file of this name on disk already`);
  session.files.put(taken, bytes);
  return taken;
}

export async function takeIn(session: Session, files: File[]): Promise<void> {
  const [notices, arrivals, engine] = [[] as Notice[], [] as Arrival[], session.newEngine()];
  const wasWaiting = session.problem !== null && !session.problem.isInInputs;
  session.emit("notices", [{ text: `Reading ${files.map(({ name }) => name).join(", ")}…`, isError: false }]);
  // A room file is checked with its sheet at hand.
  for (const file of files.toSorted((a, b) => Number(/\.png$/i.test(b.name)) - Number(/\.png$/i.test(a.name)))) {
    await examine(session, engine, file).then(
      (arrival) => {
        arrivals.push(arrival);
        notices.push({ text: `${arrival.name}: ${arrival.description}.`, isError: false });
      },
      (error) => notices.push({ text: messageOf(error), isError: true }),
    );
  }
  engine.stop();
  await session.refresh();
  session.emit("notices", [...notices, ...(await putToUse(session, arrivals, wasWaiting))]);
}

export function remove(session: Session, file: OpenFile): Promise<void> {
  session.files.remove(file);
  return session.refresh();
}
