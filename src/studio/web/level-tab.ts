// Checks a whole level, and shows the report that `--html` would write.

import type { Reel, Report } from "../../reports/page/web/data";
import { box, button, hint, make } from "../../reports/page/web/dom.js";
import { ReportView } from "../../reports/page/web/report.js";
import { field, option, Status } from "./controls.ts";
import { Cancelled, messageOf } from "./engine.ts";
import type { Session } from "./session.ts";
import { levelPicker } from "./start-panel.ts";

export function levelTab(session: Session): HTMLElement {
  const [engine, status, view] = [session.newEngine(), new Status(), new ReportView()];
  const seconds = make(
    "select",
    {},
    option("20", "20 seconds"),
    option("300", "5 minutes"),
    option("1800", "30 minutes"),
  );
  seconds.value = "300";
  /** When a playtest that is exploring must stop, or 0. */
  let deadline = 0;
  // A playtest that is stopped shows what it has. A second press gives up on that too.
  const cancel = button("Stop", () => {
    if (deadline === 0) engine.stop();
    deadline = 0;
  });
  let checked = session.scenery;

  const run = async (check: () => Promise<Report>) => {
    const { scenery, problem } = session;
    if (!scenery) return status.say(problem?.message ?? "", "error");
    const setBusy = (isBusy: boolean) => {
      [playtest.disabled, audit.disabled, cancel.hidden] = [isBusy, isBusy, !isBusy];
    };
    [checked, deadline] = [scenery, 0];
    setBusy(true);
    status.say("Checking…", "busy");
    try {
      const report = await check();
      [view.element.hidden, intro.hidden] = [false, true];
      view.open(report, scenery);
      status.say("");
    } catch (error) {
      status.say(
        error instanceof Cancelled ? "Stopped." : messageOf(error),
        error instanceof Cancelled ? "done" : "error",
      );
    }
    setBusy(false);
  };
  const explore = async () => {
    deadline = performance.now() + Number(seconds.value) * 1000;
    await engine.call("playtest", { draft: session.draft });
    while (performance.now() < deadline) {
      const progress = await engine.call("explore", {});
      if (progress === null) break;
      status.say(
        `Exploring, for up to ${Math.max(0, Math.ceil((deadline - performance.now()) / 1000))} s more: ${progress}`,
        "busy",
      );
    }
    deadline = 0;
    status.say("Replaying what was found…", "busy");
    return engine.call("findings", {});
  };
  const playtest = button("Playtest", () => run(() => explore().finally(() => engine.stop())), "primary");
  const audit = button("Audit the enemies", () => run(() => engine.job("audit", { draft: session.draft })));
  const intro = box(
    "intro",
    box(
      "card stack",
      make("h2", {}, "Playtest"),
      make("p", {}, "Can it be won on every version, and where does it break?"),
      hint("v6hit explores the level from its start. Each finding comes with a run that shows it."),
    ),
    box(
      "card stack",
      make("h2", {}, "Audit the enemies"),
      make("p", {}, "Which enemies kill, on which versions?"),
      hint("Every enemy is judged by its pixels, in Flip Mode too. It takes a moment."),
    ),
  );

  const edit = async ({ strat }: Reel) => {
    const draft = await session.engine.call("parse", { text: strat?.[1] ?? "" });
    await session.open(draft, view.player.frame);
  };
  view.actions = (reel) =>
    reel.strat &&
    box(
      "chips",
      button("Edit this strat", () => edit(reel).catch((error) => session.complain(error))),
    );
  view.element.hidden = cancel.hidden = true;
  // A report on other rooms or other art would mislead.
  session.on("played", () => {
    if (session.scenery === checked) return;
    engine.stop();
    view.player.play(false);
    [view.element.hidden, intro.hidden] = [true, false];
  });
  const tools = box("toolbar", levelPicker(session), field("Playtest for up to", seconds), playtest, audit, cancel);
  return box("stack", tools, status.element, intro, view.element);
}
