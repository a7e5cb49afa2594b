// Asks the solver for the fastest route to a goal.

import { box, button, copyButton, fill, hint, make } from "../common/dom.ts";
import type { Player } from "../common/player.ts";
import type { Card, Point, Question } from "../types.ts";
import { check, field, option, panel, Status } from "./controls.ts";
import { Cancelled, type Engine, messageOf } from "./engine.ts";
import { type Dependencies, ResultBox, whyOutdated } from "./freshness.ts";
import type { Session } from "./session.ts";
import { withLines } from "./strats.ts";

/** A strat's last search, with all that it came from. */
interface Solved {
  question: Question;
  from: Dependencies;
  setup: string;
  cards: Card[];
}

const goalOf = ({ room, rect, goal, allowsDeaths }: Question) => JSON.stringify([room, rect, goal, allowsDeaths]);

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
  #solve = button("Solve", () => (this.#search ? this.#engine.stop() : this.#run()), "primary");
  #status = new Status();
  #results = box("stack");
  #box = new ResultBox(this.#results);
  /** The search that is under way, and the strat that it is for. */
  #search: { id: string; solved: Solved } | undefined;

  constructor(session: Session, player: Player) {
    [this.#session, this.#player, this.#engine] = [session, player, session.newEngine()];
    this.#seconds.value = "120";
    for (const input of [this.#room, this.#rect, this.#goal, this.#dies.input]) input.oninput = () => this.#outline();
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
      this.#box.element,
    );
    let id: string | undefined;
    session.on("stored", () => {
      if (id === session.id) return this.#show();
      id = session.id;
      const { room = "", rect = "", goal = "place", allowsDeaths = false } = this.#solved?.question ?? {};
      [this.#room.value, this.#rect.value, this.#goal.value, this.#dies.input.checked] = [
        room,
        rect,
        goal,
        allowsDeaths,
      ];
      if (!this.#search) this.#status.say("");
      this.#outline();
    });
    session.on("played", () => this.#show());
  }

  get #solved(): Solved | undefined {
    const { id, records } = this.#session;
    return this.#search?.id === id ? this.#search.solved : records.latest<Solved>(`solved-${id}`)?.value;
  }

  pick(isPicking: boolean): void {
    this.isPicking = isPicking;
    this.#pick.ariaPressed = String(isPicking);
    if (!this.#search)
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
    this.#show();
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
    const session = this.#session;
    await session.refresh();
    const [{ id, draft, basis, records }, question] = [session, this.#question()];
    const from = { ...basis, inputs: question.opening > 0 ? basis?.inputs : undefined, goal: goalOf(question) };
    const setup = withLines(draft.setup, { title: false, "keep-going": question.allowsDeaths });
    const search = { id, solved: { question, from, setup, cards: [] as Card[] } };
    const keep = () => {
      const cards = search.solved.cards.map((card) => ({ ...card, verdict: card.verdict ?? "stopped" }));
      if (cards.length > 0) records.keep(`solved-${id}`, { ...search.solved, cards });
    };
    const take = (cards: Card[]) => {
      const before = search.solved.cards;
      search.solved.cards = cards;
      this.#show();
      // The first answer may lie below the edge of the side's own scrolling.
      if (before.length === 0) this.element.parentElement?.scrollTo({ top: 1e6 });
      // A route is kept as soon as it is found, in case the page is closed.
      if (cards.at(-1)?.inputs !== before.at(-1)?.inputs) keep();
    };
    this.#engine.onProgress = ({ status, cards }) => {
      this.#status.say(status, "busy");
      take(cards);
    };
    const job = this.#engine.job("solve", { draft: question.opening > 0 ? draft : { ...draft, inputs: "" }, question });
    [this.#search, this.#solve.textContent] = [search, "Cancel"];
    this.#status.say("Searching…", "busy");
    this.#show();
    const ending = await job.then(take, (error: unknown) => error);
    // A newer search has taken this one's place.
    if (this.#search !== search) return;
    keep();
    [this.#search, this.#solve.textContent] = [undefined, "Solve"];
    this.#show();
    if (ending instanceof Cancelled)
      this.#status.say("Stopped. A route that was found still works, but is not proved best.");
    else this.#status.say(ending === undefined ? "" : messageOf(ending), "error");
  }

  /** Opens a route as a strat of its own, which keeps the other versions' answers beside it. */
  #watch(solved: Solved, { targets, inputs }: Card): void {
    const { strats, records, name } = this.#session;
    const id = strats.add(`${name.replace(/, solved on .*/, "")}, solved on ${targets}`, {
      setup: solved.setup,
      inputs: inputs ?? "",
    });
    const cards = solved.cards.filter(({ verdict }) => verdict);
    records.keep(`solved-${id}`, { ...solved, cards, from: { ...solved.from, inputs: undefined } });
    this.#session.show(id);
  }

  /** Cards stay in place while the search goes on, so that a click on one is not lost. */
  #show(): void {
    const [solved, { basis, isPlayed }] = [this.#solved, this.#session];
    const cards = solved?.cards ?? [];
    const why =
      solved && cards.length > 0 ? whyOutdated(solved.from, basis && { ...basis, goal: goalOf(this.#question()) }) : "";
    this.#box.mark(isPlayed ? why : undefined);
    while (this.#results.children.length > cards.length) this.#results.lastChild?.remove();
    for (const [index, answer] of cards.entries()) {
      const { targets, verdict, detail, inputs } = answer;
      const card = this.#results.children[index] ?? this.#results.appendChild(box("card stack"));
      const watch = card.querySelector("button") ?? button("", () => {});
      watch.onclick = () => solved && this.#watch(solved, answer);
      [watch.hidden, watch.textContent] = [!inputs, why ? "Open it as it was solved" : "Watch this route"];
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
