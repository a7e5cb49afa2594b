// Asks the solver for the fastest route to a goal.

import type { Point } from "../../reports/page/web/data";
import { box, button, copyButton, fill, hint, make } from "../../reports/page/web/dom.js";
import type { Player } from "../../reports/page/web/player.js";
import { check, field, option, panel, Status } from "./controls.ts";
import { Cancelled, type Engine, messageOf } from "./engine.ts";
import { withLines } from "./history.ts";
import type { Question, Solution } from "./protocol.ts";
import type { Session } from "./session.ts";

/** The middle of the player, from the corner of their cell. */
const PLAYER_MIDDLE: Point = [12, 12];
/** How far from a clicked goal still counts. */
const SLACK = 10;

export class SolvePanel {
  readonly element: HTMLElement;
  /** Called when the choosing of a goal starts or ends. */
  onPicking: (isPicking: boolean) => void = () => {};
  isPicking = false;

  #session: Session;
  #player: Player;
  #engine: Engine;
  #pick = button("Click a goal", () => this.pick(!this.isPicking));
  #goal = make(
    "select",
    {},
    option("place", "A room, or a place in it"),
    option("trinket", "A trinket in that room"),
    option("checkpoint", "A checkpoint in that room"),
    option("finish", "The end of the level or trial"),
  );
  #room = make("input", { type: "text", placeholder: "This one" });
  #rect = make("input", { type: "text", placeholder: "Anywhere", title: "The player's x and y: X0,Y0,X1,Y1" });
  #keeps = check("Keep my inputs up to this frame");
  #dies = check("Allow deaths");
  #seconds = make("select", {}, option("10", "10 seconds"), option("120", "2 minutes"), option("1800", "30 minutes"));
  #solve = button("Solve", () => (this.#isSolving ? this.#engine.stop() : this.#run()), "primary");
  #status = new Status();
  #results = box("stack");
  #isSolving = false;

  constructor(session: Session, player: Player) {
    [this.#session, this.#player, this.#engine] = [session, player, session.newEngine()];
    this.#seconds.value = "120";
    this.#room.oninput = this.#rect.oninput = () => this.#outline();
    const command = () =>
      session.engine
        .call("command", { draft: session.draft, question: this.#question() })
        .catch((error) => void this.#status.say(messageOf(error), "error"));
    const options = box(
      "stack",
      this.#keeps.element,
      this.#dies.element,
      field("Each version gets", this.#seconds),
      copyButton("Copy the command that solves this", command),
    );
    this.element = panel(
      "Solve",
      hint("Find the fastest route on each version, or prove that there is none."),
      field("Goal", this.#goal),
      box("pair", field("Room", this.#room), field("Place", this.#rect)),
      make("details", {}, make("summary", {}, "Options"), options),
      box("pair", this.#pick, this.#solve),
      this.#status.element,
      this.#results,
    );
    let level: string | undefined;
    session.on("played", () => {
      if (level === session.setting?.level) return;
      level = session.setting?.level;
      this.#room.value = this.#rect.value = "";
      this.#outline();
    });
  }

  pick(isPicking: boolean): void {
    this.isPicking = isPicking;
    this.#pick.ariaPressed = String(isPicking);
    if (!this.#isSolving)
      this.#status.say(isPicking ? "Click a screen. For another room, choose it on the map first." : "");
    this.onPicking(isPicking);
  }

  /** Takes a click as the goal, and starts the search. */
  aimAt(room: Point, [x, y]: Point): void {
    const [left, top] = [x - PLAYER_MIDDLE[0], y - PLAYER_MIDDLE[1]];
    this.#goal.value = "place";
    this.#room.value = String(room);
    this.#rect.value = String([left - SLACK, top - SLACK, left + SLACK, top + SLACK]);
    this.pick(false);
    this.#outline();
    this.#run();
  }

  #outline(): void {
    const numbers = (text: string) => text.split(",").map((part) => Number.parseInt(part, 10));
    const [left = Number.NaN, top = 0, right = 0, bottom = Number.NaN] = numbers(this.#rect.value);
    const [x = 0, y = 0] = this.#room.value ? numbers(this.#room.value) : (this.#session.setting?.room ?? []);
    this.#player.goal = Number.isNaN(left + bottom)
      ? undefined
      : { room: [x, y], area: [left + PLAYER_MIDDLE[0], top + PLAYER_MIDDLE[1], right - left, bottom - top] };
    this.#player.draw();
  }

  #question(): Question {
    return {
      room: this.#room.value.trim(),
      rect: this.#rect.value.trim(),
      goal: this.#goal.value as Question["goal"],
      opening: this.#keeps.input.checked ? this.#player.frame : 0,
      allowsDeaths: this.#dies.input.checked,
      seconds: Number(this.#seconds.value),
    };
  }

  async #run(): Promise<void> {
    const [{ draft }, question] = [this.#session, this.#question()];
    const setup = withLines(draft.setup, { title: false, "keep-going": question.allowsDeaths });
    let latest: Solution[] = [];
    const show = (solutions: Solution[]) => {
      this.#show(solutions, setup);
      // The first answer may lie below the edge of the side's own scrolling.
      if (latest.length === 0 && solutions.length > 0) this.element.parentElement?.scrollTo({ top: 1e6 });
      latest = solutions;
    };
    const onProgress: Engine["onProgress"] = ({ status, solutions }) => {
      this.#status.say(status, "busy");
      show(solutions);
    };
    this.#engine.onProgress = onProgress;
    const job = this.#engine.job("solve", { draft, question });
    this.#setSolving(true);
    onProgress({ status: "Searching…", solutions: [] });
    const ending = await job.then(
      (solutions) => void show(solutions),
      (error: unknown) => error,
    );
    // A newer search has taken this one's place.
    if (this.#engine.onProgress !== onProgress) return;
    this.#setSolving(false);
    show(latest.map((solution) => ({ ...solution, verdict: solution.verdict ?? "stopped" })));
    if (ending instanceof Cancelled)
      this.#status.say("Stopped. A route that was found still works, but is not proved best.");
    else this.#status.say(ending === undefined ? "" : messageOf(ending), "error");
  }

  #setSolving(isSolving: boolean): void {
    this.#isSolving = isSolving;
    this.#solve.textContent = isSolving ? "Cancel" : "Solve";
  }

  /** Cards stay in place while the search goes on, so that a click on one is not lost. */
  #show(solutions: Solution[], setup: string): void {
    while (this.#results.children.length > solutions.length) this.#results.lastChild?.remove();
    for (const [index, { targets, verdict, detail, inputs }] of solutions.entries()) {
      const card = this.#results.children[index] ?? this.#results.appendChild(box("card stack"));
      const watch = card.querySelector("button") ?? button("Watch this route", () => {});
      watch.onclick = () => this.#session.open({ setup, inputs: inputs ?? "" });
      watch.hidden = !inputs;
      const head = box(
        "spread",
        make("b", {}, targets),
        make("span", { className: `badge ${verdict}` }, verdict ?? "searching"),
      );
      const words = box("stack", head, hint(detail));
      if (card.firstChild) card.firstChild.replaceWith(words);
      else fill(card, words, watch);
    }
  }
}
