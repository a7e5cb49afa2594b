// How early or late each press can be, kept up to date while it is switched on.

import { box, chip, fill, hint, make } from "../common/dom.ts";
import type { Measured } from "../types.ts";
import { Status } from "./controls.ts";
import { Cancelled, messageOf } from "./engine.ts";
import type { Session } from "./session.ts";
import type { Timeline } from "./timeline.ts";

const WAIT_MILLISECONDS = 250;
const MOST_ROWS = 500;

function table({ results }: Measured): HTMLElement | false {
  const working = results.filter(({ failure }) => failure === null);
  const presses = working.map(({ presses }) => presses).sort((a, b) => b.length - a.length)[0] ?? [];
  const rows = presses.slice(0, MOST_ROWS).map(({ frame, change, cue }, index) => {
    const cells = working.map(({ presses }) =>
      make("td", { className: presses[index]?.isPerfect ? "perfect" : "" }, presses[index]?.text ?? ""),
    );
    return make(
      "tr",
      {},
      make("td", {}, String(frame)),
      make("td", {}, change),
      ...cells,
      make("td", { className: "hint" }, cue),
    );
  });
  const headings = ["Frame", "Keys", ...working.map(({ targets }) => targets), "When"].map((text) =>
    make("th", {}, text),
  );
  const caption =
    presses.length > MOST_ROWS && make("caption", {}, `The first ${MOST_ROWS}. The timeline has them all.`);
  return rows.length > 0 && make("table", {}, caption, make("tr", {}, ...headings), ...rows);
}

export function pressWindows(session: Session, timeline: Timeline) {
  const [engine, status, results] = [session.newEngine(), new Status(), box("stack")];
  let timer: ReturnType<typeof setTimeout> | undefined;

  const measure = async () => {
    try {
      const windows = await engine.job("windows", { draft: session.draft });
      const shown = windows.results.find(({ failure }) => failure === null);
      timeline.windows = shown?.presses ?? [];
      timeline.draw();
      status.say(
        `Success is ${windows.success}.${shown ? ` The bands on the timeline are for ${shown.targets}.` : ""}`,
      );
      const failures = windows.results.filter(({ failure }) => failure !== null);
      fill(
        results,
        ...failures.map(({ targets, failure }) => hint(`On ${targets} it fails as it stands: ${failure}.`)),
        table(windows),
        shown && hint(windows.key),
      );
    } catch (error) {
      if (!(error instanceof Cancelled)) status.say(messageOf(error), "error");
    }
  };
  const refresh = () => {
    clearTimeout(timer);
    engine.stop();
    timeline.windows = [];
    element.hidden = !toggle.input.checked;
    if (element.hidden) return;
    fill(results);
    status.say("Trying each press earlier and later…", "busy");
    timer = setTimeout(measure, WAIT_MILLISECONDS);
  };
  const toggle = chip("Press windows", "How many frames early or late each press can be", () => {
    refresh();
    timeline.draw();
  });
  const element = box("card stack", make("h3", {}, "Press windows"), status.element, results);
  element.hidden = true;
  session.on("edited", refresh);
  return { toggle: toggle.element, element };
}
