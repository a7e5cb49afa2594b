// The strat editor: the versions' screens over a timeline, beside the start, the inputs and the solver.

import { box, button, chip, fill, make } from "../common/dom.ts";
import { Player } from "../common/player.ts";
import { ResultBox } from "./freshness.ts";
import { inputsPanel } from "./inputs-panel.ts";
import { framesOf, rewritten, type Written } from "./keys.ts";
import { record } from "./recorder.ts";
import type { Session } from "./session.ts";
import { SolvePanel } from "./solve-panel.ts";
import { StartPanel } from "./start-panel.ts";
import { Timeline } from "./timeline.ts";
import { eventList, verdictOf } from "./verdict.ts";
import { pressWindows } from "./windows.ts";

const VERSIONS = ["2.0", "2.1", "2.2", "2.3", "2.4", "amask"];
const AMASK = "No released version: exactly the visible pixels kill, as the game meant them to";
const EDITING_HELP =
  "Drag to paint keys. Or use ← →, then L R F K E to switch a key, and + or − to add or drop a frame.";
const LOCKED_HELP = "The timeline can be edited once the inputs and the level can be read.";
const PLAYING_HELP = "Your first key starts a new strat. ← → move, Space flips, R kills, and Esc stops.";

export class StratTab {
  readonly player = new Player();
  readonly element: HTMLElement;
  #session: Session;
  #timeline = new Timeline();
  #versions = make("div", { className: "chips", role: "group", "aria-label": "Versions" });
  #problem = make("p", { className: "problem", role: "alert" });
  #help = make("p", { id: "timeline-help", className: "hint" }, EDITING_HELP);
  #record = button("Play it yourself", () => (this.#recording ? this.#recording.abort() : this.#startRecording()));
  #undo = button("Undo", () => this.#travel("undo"));
  #redo = button("Redo", () => this.#travel("redo"));
  #keepsGoing = chip("Through deaths", "Respawn and play on after a death", (isOn) =>
    this.#session.editSetup({ "keep-going": isOn }),
  );
  #recording: AbortController | undefined;
  /** The inputs that the timeline shows, if they are the draft's. */
  #written: Written | undefined;
  #screens = new ResultBox(this.player.element);
  #solve: SolvePanel;

  constructor(session: Session, practise: () => void) {
    this.#session = session;
    const [player, timeline] = [this.player, this.#timeline];
    const [start, windows] = [new StartPanel(session), pressWindows(session, timeline)];
    const verdict = verdictOf(session, player);
    this.#solve = new SolvePanel(session, player);
    this.#connectClicks(start);
    // The next key may come before the frame is drawn, so the cursor does not wait for that.
    player.onMove = player.onDraw = () => timeline.follow(player.frame);
    timeline.onSeek = (frame) => player.seek(frame);
    timeline.onEdit = (cursor, gesture) => this.#writeTimeline(cursor, gesture);
    timeline.isLocked = () => this.#written?.text !== session.draft.inputs || session.played?.id !== session.id;
    player.element.tabIndex = -1;
    session.on("edited", () => this.#screens.mark(undefined));
    session.on("stored", () => {
      const { undo, redo } = session.strats.get(session.id)?.value ?? {};
      [this.#undo.disabled, this.#redo.disabled] = [!undo, !redo];
    });
    session.on("played", () => this.#refresh());
    session.on("judged", () => this.#refreshFlags());
    session.on("opened", (frame) => {
      player.seek(frame);
      if (frame === 0 && player.last > 0) player.play(true);
    });
    addEventListener("keydown", (event) => this.#undoKey(event));

    const tools = [
      this.#record,
      button("Practise", practise),
      this.#undo,
      this.#redo,
      windows.toggle,
      this.#keepsGoing.element,
    ];
    this.element = box(
      "columns",
      make(
        "section",
        { className: "main stack" },
        box("spread", verdict.headline, this.#versions),
        this.#problem,
        this.#screens.element,
        box("editor", box("chips", ...tools), timeline.element, this.#help),
        windows.element,
        eventList(session, player),
        verdict.details,
      ),
      make("aside", { className: "side stack" }, inputsPanel(session, player), start.element, this.#solve.element),
    );
  }

  /** A click on a screen or on the map places the player, or else the goal while one is being chosen. */
  #connectClicks(start: StartPanel): void {
    const [solve, player, moveStart] = [this.#solve, this.player, start.onRoom];
    player.onPick = (room, at, event) => {
      if (solve.isPicking) return solve.aimAt(room, at);
      // On a phone a tap is how one watches.
      if (event instanceof PointerEvent && event.pointerType === "touch") return player.play(!player.isPlaying);
      start.place(room, at).then(() => player.seek(0));
    };
    start.onRoom = async (room) => {
      const { scenery } = this.#session;
      if (solve.isPicking && scenery) return player.showRoom(scenery, room.at);
      await moveStart(room);
      player.seek(0);
    };
    solve.onPicking = (isPicking) => {
      player.element.classList.toggle("picking", isPicking);
      player.play(false);
      if (isPicking) player.element.scrollIntoView({ block: "nearest" });
      else this.#showRuns();
    };
  }

  async #writeTimeline(cursor: number, gesture?: unknown): Promise<void> {
    if (!this.#written) return;
    this.#written = rewritten(this.#written, this.#timeline.frames);
    await this.player.seekOnceShown(cursor, this.#session.edit({ inputs: this.#written.text }, gesture));
  }

  #startRecording(): void {
    const { player } = this;
    if (!this.#session.runs) return;
    // A run that is playing or over is started afresh. One that is paused midway goes on from there.
    const from = player.isPlaying || player.frame > player.last || this.#timeline.isLocked() ? 0 : player.frame;
    player.seek(from);
    // The game's keys would press the button again, or edit the timeline.
    player.element.focus({ preventScroll: true });
    const show = (recording?: AbortController) => {
      [this.#recording, this.#record.ariaPressed] = [recording, String(Boolean(recording))];
      this.#showHelp();
    };
    show(record(this.#session, player, this.#timeline.frames.slice(0, from), this.#record));
    this.#recording?.signal.addEventListener("abort", () => show());
  }

  #showHelp(): void {
    this.#help.textContent = this.#recording ? PLAYING_HELP : this.#session.problem ? LOCKED_HELP : EDITING_HELP;
  }

  async #travel(direction: "undo" | "redo"): Promise<void> {
    this.#recording?.abort();
    await this.#session.strats.travel(this.#session.id, direction);
    await this.#session.refresh();
  }

  #undoKey(event: KeyboardEvent): void {
    const key = event.key.toLowerCase();
    const hasOwnUndo =
      event.target instanceof Element && event.target.matches("input[type=text], input[type=search], details textarea");
    if (!(event.ctrlKey || event.metaKey) || !"zy".includes(key) || hasOwnUndo || !this.element.offsetParent) return;
    event.preventDefault();
    this.#travel(key === "y" || event.shiftKey ? "redo" : "undo");
  }

  #showRuns(): void {
    const { runs, scenery, setting, engine } = this.#session;
    const room = setting?.room ?? scenery?.rooms[0]?.at;
    this.player.element.hidden = !scenery;
    if (scenery && runs) {
      const shots = (frame: number) => engine.call("shots", { frame }).catch(() => []);
      this.player.show({ scenery, runs, shots }, this.player.frame);
    } else if (scenery && room) {
      this.player.play(false);
      this.player.showRoom(scenery, room);
    }
  }

  #refresh(): void {
    const { runs, setting, problem, draft, lines, isPlayed } = this.#session;
    this.#showRuns();
    this.#problem.textContent = problem && !problem.isInInputs ? problem.message : "";
    this.#screens.mark(
      runs && problem ? "Out of date: this is the last run whose inputs could be read." : isPlayed ? "" : undefined,
    );
    this.#showHelp();
    this.#keepsGoing.input.checked = setting?.keepsGoing ?? false;
    this.#refreshVersions(setting?.targets ?? []);
    // The run of an older draft must not undo what has been painted since.
    if (isPlayed) {
      this.#timeline.frames = framesOf(runs?.keys ?? []);
      this.#written = problem ? undefined : { text: draft.inputs, lines, frames: [...this.#timeline.frames] };
    }
    this.#refreshFlags();
  }

  #refreshFlags(): void {
    const { runs, judgement, isJudged } = this.#session;
    const divergences = isJudged ? (judgement?.divergences ?? []) : [];
    const deaths =
      runs?.summaries.filter(({ outcome, frames }) => outcome === "died" && frames < this.player.reach) ?? [];
    this.#timeline.flags = [
      ...(runs?.summaries.at(-1)?.events ?? []).map(([frame]) => ({ frame, colour: "#cc79a7" })),
      ...divergences.map(({ frame }) => ({ frame, colour: "#f0e442" })),
      ...deaths.map(({ frames }) => ({ frame: frames, colour: "#e69f00" })),
    ];
    this.#timeline.tricks = isJudged ? (judgement?.tricks ?? []) : [];
    this.#timeline.end = this.player.last;
    this.#timeline.draw();
  }

  #refreshVersions(chosen: string[]): void {
    const names = [...new Set([...VERSIONS, ...chosen])];
    const inputs = () => [...this.#versions.querySelectorAll("input")];
    if (this.#versions.textContent !== names.join("")) {
      const toggle = (name: string) =>
        chip(name, name === "amask" ? AMASK : `Play on ${name}`, () => {
          const wanted = names.filter((_, index) => inputs()[index]?.checked);
          this.#session.editSetup({ on: `"${(wanted.length > 0 ? wanted : [name]).join(",")}"` });
        });
      fill(this.#versions, ...names.map((name) => toggle(name).element));
    }
    for (const [index, input] of inputs().entries()) input.checked = chosen.includes(names[index] ?? "");
  }
}
