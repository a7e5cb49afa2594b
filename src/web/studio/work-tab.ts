// The list of strats and reports, each with its name, its level and its history.

import { box, button, type Child, fill, hint, make } from "../common/dom.ts";
import { field, setOptions } from "./controls.ts";
import { type Revision, timeOf } from "./records.ts";
import type { Reports, StoredReport } from "./reports.ts";
import type { Session } from "./session.ts";
import type { Strat } from "./strats.ts";

const when = (key: string) => new Date(timeOf(key)).toLocaleString([], { dateStyle: "medium", timeStyle: "medium" });
const shortened = (inputs: string) => (inputs.length > 120 ? `${inputs.slice(0, 120)}…` : inputs || "No inputs");
const levelName = (path: string) => path.replace(/^example:.*\//, "");

/** Chooses the open strat. */
export function stratPicker(session: Session): HTMLElement {
  const select = make("select", { onchange: () => session.show(select.value) });
  session.on("stored", () =>
    setOptions(
      select,
      session.strats.all.map(({ id, value }) => [id, value.name]),
      session.id,
    ),
  );
  return field("My strats", select);
}

export function workTab(session: Session, reports: Reports, showReport: (key: string) => void) {
  const { records, strats } = session;
  const [stratList, reportList] = ["Strats", "Reports"].map((ariaLabel) =>
    make("ul", { className: "files", ariaLabel }),
  );
  const element = box("stack narrow", make("h2", {}, "Strats"), stratList, make("h2", {}, "Reports"), reportList);
  const unfolded = new Set<string>();

  function entry<Value extends { name: string }>(
    { id, key, value }: Revision<Value>,
    words: Child[],
    acts: { open(): unknown; rename(name: string): void; remove(): unknown; step(old: Value, key: string): Child },
  ): HTMLElement {
    const refreshed = (act: () => unknown) => async () => {
      await act();
      await session.refresh();
    };
    const name = make("input", { type: "text", value: value.name, "aria-label": "Name" });
    name.onchange = refreshed(() => name.value.trim() && acts.rename(name.value.trim()));
    const remove = refreshed(() => confirm(`Delete “${value.name}” and its history for good?`) && acts.remove());
    const steps = box("stack steps");
    const history = make(
      "details",
      { open: unfolded.has(id) },
      make("summary", {}, `History, last changed ${when(key)}`),
      steps,
    );
    history.ontoggle = async () => {
      if (!history.open) return void unfolded.delete(id);
      unfolded.add(id);
      const keys = records.history(id).toReversed();
      const values = await Promise.all(keys.map((key) => records.read<Value>(key)));
      fill(steps, ...values.map((old, index) => old && acts.step(old, keys[index] ?? "")));
    };
    const head = box("spread", name, box("chips", button("Open", acts.open), button("Delete", remove)));
    return make("li", { className: "card stack" }, head, ...words, history);
  }

  const step = (key: string, words: Child, action: HTMLElement) =>
    box("spread", box("", hint(when(key)), words), action);
  const strat = (revision: Revision<Strat>) => {
    const { id, value } = revision;
    const { level, label } = strats.whereabouts(id) ?? {};
    const place = level ? `${levelName(level)}${label ? `, room ${label}` : ""}` : "Its level is not here yet";
    return entry(revision, [hint(place), make("code", {}, shortened(value.draft.inputs))], {
      open: () => session.show(id),
      rename: (name) => strats.change(id, { name }),
      remove: () => strats.remove(id),
      step: ({ draft, isRepeat }, key) => {
        const restore = button("Go back to this", () => {
          strats.change(id, { draft });
          session.show(id);
        });
        return !isRepeat && step(key, make("code", {}, shortened(draft.inputs)), restore);
      },
    });
  };
  const report = (revision: Revision<StoredReport>) => {
    const { id, key, value } = revision;
    const outdated = make("p", { className: "outdated" }, reports.whyOutdated(value));
    return entry(revision, [hint(levelName(value.level)), make("p", {}, value.headline), outdated], {
      open: () => showReport(key),
      rename: (name) => void records.write(id, { ...value, name }, [key]),
      remove: () => reports.remove(id),
      step: ({ headline }, key) =>
        step(
          key,
          headline,
          button("Open", () => showReport(key)),
        ),
    });
  };

  let drawn = "";
  const refresh = () => {
    if (element.hidden || !stratList || !reportList) return;
    const state = JSON.stringify([
      strats.all.map(({ id, key }) => [key, strats.whereabouts(id)]),
      reports.all.map(({ key, value }) => [key, reports.whyOutdated(value)]),
    ]);
    if (state === drawn) return;
    drawn = state;
    fill(stratList, ...strats.all.map(strat));
    fill(
      reportList,
      ...reports.all.map(report),
      reports.all.length === 0 && make("li", { className: "hint" }, "None yet. Check a level makes them."),
    );
  };
  for (const event of ["stored", "played"] as const) session.on(event, refresh);
  reports.listeners.push(refresh);
  return { element, refresh };
}
