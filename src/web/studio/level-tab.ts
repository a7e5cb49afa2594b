// Checks a whole level, and shows its report.

import { box, button, fill, hint, make } from "../common/dom.ts";
import { ReportView } from "../common/report.ts";
import { Scenery } from "../common/scenery.ts";
import type { Draft, Recording } from "../types.ts";
import { field, option, Status } from "./controls.ts";
import type { Engine } from "./engine.ts";
import { ResultBox } from "./freshness.ts";
import type { Check, Reports, StoredReport } from "./reports.ts";
import type { Session } from "./session.ts";
import { levelPicker } from "./start-panel.ts";

const card = (title: string, question: string, how: string) =>
  box("card stack", make("h2", {}, title), make("p", {}, question), hint(how));

export class LevelTab {
  readonly element: HTMLElement;
  #session: Session;
  #reports: Reports;
  #engine: Engine;
  #status = new Status();
  #view = new ReportView();
  #result = new ResultBox(this.#view.element);
  #others = box("chips");
  #intro = box(
    "intro",
    card(
      "Playtest",
      "Can it be won on every version, can a player get stuck, and how hard is it?",
      "v6hit explores the level from its start. Each finding comes with a run that shows it.",
    ),
    card(
      "Audit the enemies",
      "Which enemies kill, on which versions?",
      "Every enemy is judged by its pixels, in Flip Mode too. It takes a moment.",
    ),
  );
  #seconds = make("select", {}, option("20", "20 seconds"), option("300", "5 minutes"), option("1800", "30 minutes"));
  #buttons = [
    button("Playtest", () => this.#run("playtest"), "primary"),
    button("Audit the enemies", () => this.#run("audit")),
  ];
  // A playtest that is stopped shows what it has. A second press gives up on that too.
  #stop = button("Stop", () => {
    if (this.#deadline === 0) this.#engine.stop();
    this.#deadline = 0;
  });
  /** When a playtest that is exploring must stop, or 0. */
  #deadline = 0;
  #running: { check: Check; level: string } | undefined;
  #shown: { key: string; report: StoredReport } | undefined;
  /** The open level, and its latest report. When either changes, that report is shown. */
  #latest = "";

  constructor(session: Session, reports: Reports) {
    [this.#session, this.#reports, this.#engine] = [session, reports, session.newEngine()];
    this.#seconds.value = "300";
    this.#stop.hidden = this.#result.element.hidden = true;
    this.#view.actions = (recording) =>
      recording.strat &&
      box(
        "chips",
        button("Edit this strat", () => this.#edit(recording).catch((error) => session.complain(error))),
      );
    for (const event of ["edited", "played", "stored"] as const) session.on(event, () => this.#refresh());
    session.on("edited", () => this.#running || this.#status.say(""));
    reports.listeners.push(() => this.#refresh());
    const tools = [levelPicker(session), field("Playtest for up to", this.#seconds), ...this.#buttons, this.#stop];
    this.element = box(
      "stack",
      box("toolbar", ...tools),
      this.#status.element,
      this.#others,
      this.#intro,
      this.#result.element,
    );
  }

  async #edit({ strat }: Recording): Promise<void> {
    const used = await this.#session.engine.call("parse", { text: strat?.[1] ?? "" });
    await this.#session.open(used, this.#view.player.frame);
  }

  /** Shows a revision of a report, or none. */
  async show(key?: string): Promise<void> {
    const report = key ? await this.#session.records.read<StoredReport>(key) : undefined;
    const shown = key && report ? { key, report } : undefined;
    this.#shown = shown;
    this.#view.player.play(false);
    [this.#result.element.hidden, this.#intro.hidden] = [true, Boolean(shown)];
    const body = shown && (await this.#reports.load(shown.report).catch((error) => this.#status.fail(error)));
    if (body && shown === this.#shown) {
      this.#result.element.hidden = false;
      this.#view.open(body.report, new Scenery(body.atlas));
    }
    this.#refresh();
  }

  #refresh(): void {
    const { setting, isPlayed } = this.#session;
    const own = this.#reports.all.filter(({ value }) => value.level === setting?.level);
    const latest = `${setting?.level} ${own[0]?.key}`;
    if (isPlayed && latest !== this.#latest) {
      this.#latest = latest;
      // A report stays in view while its level is missing.
      if (setting) this.show(own[0]?.key);
    }
    const choices = own.map(({ key, value }) => {
      const choice = button(value.name, () => this.show(key));
      choice.ariaPressed = String(key === this.#shown?.key);
      return choice;
    });
    if (this.#others.innerHTML !== choices.map(({ outerHTML }) => outerHTML).join("")) fill(this.#others, ...choices);
    for (const [index, choice] of [...this.#others.querySelectorAll("button")].entries())
      choice.onclick = choices[index]?.onclick ?? null;
    if (this.#shown) this.#result.mark(this.#reports.whyOutdated(this.#shown.report));
  }

  /** Repeats the open level's last check, once the editor has saved the level. */
  checkAgain(): void {
    const level = this.#session.setting?.level;
    const last = this.#reports.all.find(({ value }) => value.level === level)?.value;
    const check =
      this.#running && this.#running.level === level
        ? this.#running.check
        : last && this.#reports.whyOutdated(last) && last.check;
    if (check) this.#run(check);
  }

  async #run(check: Check): Promise<void> {
    await this.#session.refresh();
    const { setting, basis, problem, draft } = this.#session;
    if (!setting || !basis) return this.#status.say(problem?.message ?? "", "error");
    const running = { check, level: setting.level };
    this.#engine.stop();
    this.#setRunning(running);
    this.#status.say("Checking…", "busy");
    try {
      const report = await (check === "audit" ? this.#engine.call("audit", { draft }) : this.#playtest(draft));
      const about = {
        ...running,
        draft: { ...draft, inputs: "" },
        basis: { level: basis.level, sheets: basis.sheets },
      };
      this.#reports.add(about, report, await this.#engine.call("atlas", { draft }));
      this.#status.say("");
    } catch (error) {
      if (this.#running === running) this.#status.fail(error);
    }
    if (this.#running !== running) return;
    this.#engine.stop();
    this.#setRunning(undefined);
    this.#session.refresh();
  }

  #setRunning(running: { check: Check; level: string } | undefined): void {
    [this.#running, this.#deadline, this.#stop.hidden] = [running, 0, !running];
    for (const each of this.#buttons) each.disabled = Boolean(running);
  }

  async #playtest(draft: Draft) {
    this.#deadline = performance.now() + Number(this.#seconds.value) * 1000;
    await this.#engine.call("playtest", { draft });
    while (performance.now() < this.#deadline) {
      const progress = await this.#engine.call("explore", {});
      if (progress === null) break;
      const seconds = Math.max(0, Math.ceil((this.#deadline - performance.now()) / 1000));
      this.#status.say(`Exploring ${this.#running?.level}, for up to ${seconds} s more: ${progress}`, "busy");
    }
    this.#deadline = 0;
    this.#status.say("Replaying what was found…", "busy");
    return this.#engine.call("findings", {});
  }
}
