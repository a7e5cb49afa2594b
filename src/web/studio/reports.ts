// The reports on the user's levels. Checking a level again adds a revision, and each knows what it came from.

import { oneAtATime } from "../common/one-at-a-time.ts";
import type { Atlas, Basis, Draft, Report } from "../types.ts";
import { whyOutdated } from "./freshness.ts";
import { nameFor, type Revision } from "./records.ts";
import type { Session } from "./session.ts";

export type Check = "playtest" | "audit";

export interface StoredReport {
  name: string;
  check: Check;
  level: string;
  /** The level, and the sheets that were chosen for it. */
  draft: Draft;
  basis: Pick<Basis, "level" | "sheets">;
  headline: string;
  /** The key of the report itself, and of the rooms as they were. */
  body: string;
}

export class Reports {
  /** Called when more is known of which reports are out of date. */
  listeners: (() => void)[] = [];
  #session: Session;
  /** What each setup comes to with the present files. */
  #bases = new Map<string, Basis | null>();

  constructor(session: Session) {
    this.#session = session;
    session.on("files", () => {
      this.#bases = new Map();
    });
  }

  get all(): Revision<StoredReport>[] {
    return this.#session.records.all("report");
  }

  /** Returns the new revision's key. */
  add(about: Omit<StoredReport, "name" | "headline" | "body">, report: Report, atlas: Atlas): string {
    const { records } = this.#session;
    const id = `report-${nameFor(`${about.check} ${about.level}`)}`;
    const name =
      records.latest<StoredReport>(id)?.value.name ??
      `${about.check === "audit" ? "Audit" : "Playtest"} of ${report.title}`;
    const body = records.writeBody(new TextEncoder().encode(JSON.stringify({ report, atlas })));
    return records.write(id, { ...about, name, headline: report.summary[0] ?? "", body } satisfies StoredReport);
  }

  async load({ body }: StoredReport): Promise<{ report: Report; atlas: Atlas }> {
    const bytes = await this.#session.records.bytes(body);
    if (!bytes) throw new Error("This report was removed, or could not be saved.");
    return JSON.parse(new TextDecoder().decode(bytes));
  }

  async remove(id: string): Promise<void> {
    const { records } = this.#session;
    const revisions = await Promise.all(records.history(id).map((key) => records.read<StoredReport>(key)));
    records.remove([...records.history(id), ...revisions.flatMap((revision) => revision?.body ?? [])]);
  }

  #wanted = new Set<string>();
  #findBases = oneAtATime(async () => {
    const [engine, bases] = [this.#session.newEngine(), this.#bases];
    for (const setup of this.#wanted) {
      bases.set(setup, await engine.call("basis", { draft: { setup, inputs: "" } }).catch(() => null));
      this.#wanted.delete(setup);
    }
    engine.stop();
    for (const listener of this.listeners) listener();
  });

  /** Why a report is out of date: empty if it is not, and undefined until that is known. */
  whyOutdated({ level, basis, draft: { setup } }: StoredReport): string | undefined {
    const session = this.#session;
    if (!session.isPlayed) return undefined;
    const now = session.setting?.level === level ? session.basis : this.#bases.get(setup);
    if (now !== undefined) return whyOutdated(basis, now);
    this.#wanted.add(setup);
    this.#findBases();
    return undefined;
  }
}
