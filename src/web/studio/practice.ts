// Practice: play the open strat by hand against its ghost, and hear after each miss which press was off.

import { box, button, facts, fill, hint, make } from "../common/dom.ts";
import { oneAtATime } from "../common/one-at-a-time.ts";
import { drawScreen, sceneOf } from "../common/screen.ts";
import type { Attempt, Course } from "../types.ts";
import { control } from "./controller.ts";
import { check, field, option, Status, setOptions } from "./controls.ts";
import type { Engine } from "./engine.ts";
import type { Session } from "./session.ts";

/** A route that begins with a wait starts by itself, this many frames after a restart. */
const COUNT_IN = 24;
const GHOST = "#4fd6a8";

/** The attempts at one strat on one version, for as long as the strat stays as it is. */
interface Tally {
  of: string;
  attempts: number;
  made: number;
}

export class Practice {
  readonly element: HTMLDialogElement;
  #session: Session;
  #engine: Engine;
  #canvas = make("canvas", { role: "img", tabIndex: 0, ariaLabel: "The game" });
  #title = make("h2");
  #version = make("select", { onchange: () => this.#begin() });
  #speed = make(
    "select",
    { onchange: () => this.#canvas.focus() },
    ...[100, 75, 50, 25].map((speed) => option(String(speed), `${speed}%`)),
  );
  #ghost = check("Race the ghost", () => this.#canvas.focus());
  #news = make("p", { className: "news", role: "status" });
  #count = make("output", { "aria-label": "Attempts" });
  #frame = make("output", { "aria-label": "Frames played", "aria-live": "off" });
  #cues = box("stack");
  #status = new Status();
  #listening: AbortController | undefined;
  #course: Course | undefined;
  /** The present attempt: its keys, how many of them the engine has, and the frames since it was set up. */
  #attempt = { keys: [] as string[], sent: 0, waited: 0, isOver: false };
  #catchUp = oneAtATime(() => this.#step().catch((error) => this.#status.fail(error)));

  constructor(session: Session) {
    [this.#session, this.#engine] = [session, session.newEngine()];
    this.#ghost.input.checked = true;
    const restart = button("Restart", () => this.#restart());
    const tools = box(
      "toolbar",
      field("Version", this.#version),
      field("Speed", this.#speed),
      this.#ghost.element,
      restart,
    );
    const keys = hint(
      "← → move and Space flips, or use a gamepad. Backspace or Start restarts, and so does R unless the route dies on purpose.",
    );
    const game = box("stack", make("figure", {}, this.#canvas), box("spread", this.#count, this.#frame), keys);
    this.element = make(
      "dialog",
      { className: "practice", ariaLabel: "Practice", onclose: () => this.#end() },
      box(
        "stack",
        box(
          "spread",
          this.#title,
          button("Close", () => this.element.close()),
        ),
        tools,
        this.#status.element,
        box("course", game, box("stack", this.#news, this.#cues)),
      ),
    );
    // Another tab or the editor has changed what is being practised.
    session.on("played", () => this.element.open && this.#begin());
  }

  open(target?: string): void {
    const { setting, name } = this.#session;
    const targets = setting?.targets ?? [];
    setOptions(
      this.#version,
      targets.map((each) => [each, each]),
      target ?? targets.findLast((each) => each !== "amask"),
    );
    this.#title.textContent = `Practise: ${name}`;
    this.element.showModal();
    this.#begin();
  }

  #end(): void {
    this.#listening?.abort();
    this.#engine.stop();
    this.#course = undefined;
  }

  async #begin(): Promise<void> {
    this.#end();
    for (const part of [this.#cues, this.#news]) fill(part);
    this.#status.say("Measuring each press…", "busy");
    this.#course = await this.#engine
      .call("practise", { draft: this.#session.draft, target: this.#version.value })
      .catch((error) => this.#status.fail(error) ?? undefined);
    if (!this.#course) return;
    this.#status.say("");
    fill(this.#cues, facts(this.#course.cues));
    this.#showTally();
    this.#listening = new AbortController();
    let wasRestarting = false;
    control(
      this.#listening.signal,
      () => Number(this.#speed.value) / 100,
      (keys, restarts) => {
        const isRestarting = restarts || (keys.includes("K") && !this.#course?.dies);
        if (isRestarting && !wasRestarting) this.#restart();
        wasRestarting = isRestarting;
        if (!isRestarting) this.#play(keys);
      },
    );
    this.#restart();
  }

  #restart(): void {
    if (!this.#course) return;
    this.#attempt = { keys: [], sent: 0, waited: 0, isOver: false };
    this.#say(this.#course.beginsWithAWait ? "Get ready: it starts by itself." : "Your first key starts the run.", "");
    this.#canvas.focus();
    this.#catchUp();
  }

  #play(keys: string): void {
    const attempt = this.#attempt;
    const starts = this.#course?.beginsWithAWait ? ++attempt.waited > COUNT_IN : keys !== "";
    if (attempt.isOver || (attempt.keys.length === 0 && !starts)) return;
    if (attempt.keys.length === 0) this.#say("Go!", "");
    attempt.keys.push(keys);
    this.#catchUp();
  }

  async #step(): Promise<void> {
    const attempt = this.#attempt;
    if (attempt.isOver || !this.#course) return;
    const [from, keys] = [attempt.sent, attempt.keys.slice(attempt.sent)];
    attempt.sent = attempt.keys.length;
    const answer = await this.#engine.call("attempt", { from, inputs: keys.map((held) => `1${held}`).join(" ") });
    if (attempt !== this.#attempt) return;
    await this.#draw(answer);
    if (!answer.ending) return;
    attempt.isOver = true;
    const { isMade, text } = answer.ending;
    this.#say(text, isMade ? "made" : "missed");
    const { attempts, made, of } = this.#tally;
    this.#session.records.keep(`tally-${this.#session.id}`, {
      of,
      attempts: attempts + 1,
      made: made + Number(isMade),
    });
    this.#showTally();
  }

  async #draw({ shots, frame }: Attempt): Promise<void> {
    const [{ scenery }, [scene, ghost]] = [this.#session, shots.map(sceneOf)];
    if (!scenery || !scene) return;
    const [room, { look }] = [scenery.room(scene.room), scenery];
    const isHere = this.#ghost.input.checked && String(ghost?.room) === String(scene.room);
    const shape = isHere && ghost?.shapes.findLast(({ part }) => look.parts[part]?.isPlayer);
    const backdrop = room && (await scenery.backdrop(room, false));
    const ghosts = shape ? [{ shape, colour: GHOST }] : [];
    drawScreen(this.#canvas, {
      look,
      scene,
      backdrop,
      ghosts,
      showsHitboxes: false,
      zoomsTo: undefined,
      blame: undefined,
      goal: undefined,
    });
    this.#frame.textContent = `Frame ${frame}. The route takes ${this.#course?.frames}.`;
  }

  get #tally(): Tally {
    const of = JSON.stringify([this.#session.basis, this.#version.value]);
    const stored = this.#session.records.latest<Tally>(`tally-${this.#session.id}`)?.value;
    return stored?.of === of ? stored : { of, attempts: 0, made: 0 };
  }

  #showTally(): void {
    const { attempts, made } = this.#tally;
    this.#count.textContent = `Made ${made} of ${attempts} ${attempts === 1 ? "attempt" : "attempts"}`;
  }

  #say(text: string, state: string): void {
    [this.#news.textContent, this.#news.dataset.state] = [text, state];
  }
}
