// The inputs as a piano roll: a row for each key, and a column for each frame.

import { clamp, make, pen, widthOf } from "../common/dom.ts";
import { oneAtATime } from "../common/one-at-a-time.ts";
import type { Press, TrickSpan } from "../types.ts";
import { KEYS, spell } from "./keys.ts";

const LABELS = 48;
const RULER = 24;
const ROW = 18;
const TRICKS = 18;
const COLUMN = 14;
const HEIGHT = RULER + KEYS.length * ROW + TRICKS;
/** Frames kept in view on either side of the cursor. */
const MARGIN = 4;

export interface Flag {
  frame: number;
  colour: string;
}

export class Timeline {
  /** Frame 1's keys come first. */
  frames: string[] = [];
  flags: Flag[] = [];
  windows: Press[] = [];
  tricks: TrickSpan[] = [];
  /** Whether the frames are not those of the text, so that an edit would write over it. */
  isLocked = () => true;
  /** The frames after this are never played. */
  end = 0;
  onSeek: (frame: number) => void = () => {};
  onEdit: (cursor: number, gesture?: unknown) => void = () => {};

  readonly element = make("canvas", {
    className: "timeline",
    tabIndex: 0,
    role: "application",
    "aria-label": "Timeline",
    "aria-describedby": "timeline-help",
  });
  #cursor = 0;
  /** The frame in the leftmost column. */
  #first = 1;
  #stroke: { letter: string; isHeld: boolean; last: number } | "seeking" | undefined;

  constructor() {
    const canvas = this.element;
    canvas.style.height = `${HEIGHT}px`;
    new ResizeObserver(() => this.draw()).observe(canvas);
    canvas.onpointerdown = (event) => this.#press(event);
    canvas.onpointermove = (event) => this.#drag(event);
    canvas.onlostpointercapture = () => {
      this.#stroke = undefined;
    };
    canvas.onkeydown = (event) => this.#key(event);
    canvas.onwheel = (event) => {
      const across = event.shiftKey ? event.deltaX || event.deltaY : event.deltaX;
      if (!across) return;
      event.preventDefault();
      this.#first = clamp(this.#first + across / COLUMN, 1, Math.max(1, this.frames.length));
      this.draw();
    };
  }

  get #columns(): number {
    return Math.max(1, Math.floor((widthOf(this.element) - LABELS) / COLUMN));
  }

  /** Moves the cursor, and scrolls to it unless the pointer is at work. */
  follow(frame: number): void {
    if (frame !== this.#cursor && !this.#stroke) {
      const margin = Math.min(MARGIN, this.#columns >> 2);
      this.#first = Math.max(1, clamp(this.#first, frame + margin + 1 - this.#columns, frame - margin));
    }
    this.#cursor = frame;
    this.draw();
  }

  #frameAt({ offsetX }: PointerEvent): number {
    return Math.max(0, Math.round(this.#first) + Math.floor((offsetX - LABELS) / COLUMN));
  }

  #press(event: PointerEvent): void {
    if (event.button !== 0 || event.offsetX < LABELS) return;
    const [frame, key] = [this.#frameAt(event), KEYS[Math.floor((event.offsetY - RULER) / ROW)]];
    this.element.setPointerCapture(event.pointerId);
    // A finger that scrolls the page must not rewrite the strat.
    const paints = key && event.pointerType !== "touch" && !this.isLocked();
    const isHeld = paints && !this.frames[frame - 1]?.includes(key.letter);
    this.#stroke = paints ? { letter: key.letter, isHeld: Boolean(isHeld), last: frame } : "seeking";
    this.#drag(event);
  }

  #drag(event: PointerEvent): void {
    const [stroke, frame] = [this.#stroke, this.#frameAt(event)];
    if (stroke === "seeking") {
      this.onSeek(frame);
    } else if (stroke && !this.isLocked()) {
      const [from, to] = [Math.max(1, Math.min(stroke.last, frame)), Math.max(stroke.last, frame)];
      for (let each = from; each <= to; each++) this.#set(each, stroke.letter, stroke.isHeld);
      stroke.last = frame;
      this.onEdit(frame, stroke);
    }
  }

  #set(frame: number, letter: string, isHeld: boolean): void {
    while (this.frames.length < frame) this.frames.push("");
    const held = this.frames[frame - 1] ?? "";
    this.frames[frame - 1] = spell((other) => (other === letter ? isHeld : held.includes(other)));
  }

  #key(event: KeyboardEvent): void {
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    const [cursor, stride] = [this.#cursor, event.shiftKey ? 10 : 1];
    const [frame, letter] = [Math.max(1, cursor), event.key.toUpperCase()];
    const moves: Record<string, number> = {
      ArrowLeft: cursor - stride,
      ArrowRight: cursor + stride,
      Home: 0,
      End: this.frames.length,
    };
    const move = moves[event.key];
    if (move !== undefined) {
      this.onSeek(move);
    } else if (this.isLocked()) {
      return;
    } else if (KEYS.some((key) => key.letter === letter)) {
      this.#set(frame, letter, !this.frames[frame - 1]?.includes(letter));
      this.onEdit(frame);
    } else if (event.key === "Insert" || event.key === "+") {
      this.frames.splice(cursor, 0, this.frames[cursor - 1] ?? "");
      this.onEdit(cursor + 1);
    } else if (event.key === "Delete" || event.key === "Backspace" || event.key === "-") {
      this.frames.splice(frame - 1, 1);
      this.onEdit(event.key === "Delete" ? frame : frame - 1);
    } else {
      return;
    }
    event.preventDefault();
  }

  /** An edit asks for this several times, and gets one drawing before the page is next shown. */
  draw = oneAtATime(
    () => this.#paint(),
    () => new Promise(requestAnimationFrame),
  );

  #paint(): void {
    const canvas = this.element;
    [canvas.width, canvas.height] = [widthOf(canvas) * devicePixelRatio, HEIGHT * devicePixelRatio];
    const context = pen(canvas);
    const paint = (colour: string, x: number, y: number, w: number, h: number) => {
      context.fillStyle = colour;
      context.fillRect(x, y, w, h);
    };
    const write = (colour: string, text: string, x: number, y: number) => {
      context.fillStyle = colour;
      context.fillText(text, x, y);
    };
    const first = Math.round(this.#first);
    const left = (frame: number) => LABELS + (frame - first) * COLUMN;
    context.scale(devicePixelRatio, devicePixelRatio);
    context.font = `11px ${getComputedStyle(canvas).fontFamily}`;
    context.textBaseline = "middle";
    context.textAlign = "center";

    for (let frame = first; frame <= first + this.#columns; frame++) {
      const [x, held] = [left(frame), this.frames[frame - 1]];
      KEYS.forEach(({ letter }, row) => {
        const y = RULER + row * ROW;
        paint(held === undefined ? "#14161d" : frame % 10 === 0 ? "#2b3040" : "#20242f", x, y, COLUMN - 1, ROW - 1);
        if (!held?.includes(letter)) return;
        const goesOn = this.frames[frame]?.includes(letter);
        paint(frame > this.end ? "#566078" : "#56b4e9", x, y + 2, goesOn ? COLUMN : COLUMN - 1, ROW - 5);
      });
      if (frame % 10 === 0 || frame === 1) write("#9ba3b5", String(frame), x + COLUMN / 2, 10);
    }
    const bottom = RULER + KEYS.length * ROW;
    for (const { frame, before, after, isPerfect, keys } of this.windows) {
      const [colour, x, width] = [
        isPerfect ? "#e69f00" : "#4fd6a8",
        left(frame - before),
        (before + after + 1) * COLUMN - 1,
      ];
      for (const [row, { letter }] of KEYS.entries()) {
        if (!keys.includes(letter)) continue;
        paint(`${colour}48`, x, RULER + row * ROW, width, ROW - 1);
        paint(colour, x, RULER + (row + 1) * ROW - 3, width, 2);
      }
    }
    context.textAlign = "left";
    let free = 0;
    for (const { frame, last, name } of this.tricks) {
      paint("#e09ac2", left(frame), bottom + 1, (last - frame + 1) * COLUMN - 1, 2);
      if (left(frame) < free) continue;
      write("#e09ac2", name, left(frame), bottom + 11);
      free = left(frame) + context.measureText(name).width + 4;
    }
    for (const { frame, colour } of this.flags) {
      paint(colour, left(frame), RULER - 6, COLUMN - 1, 4);
      paint(`${colour}38`, left(frame), RULER, COLUMN - 1, bottom - RULER);
    }
    context.clearRect(0, 0, LABELS, HEIGHT);
    context.strokeStyle = "#fff";
    if (this.#cursor >= first) context.strokeRect(left(this.#cursor) - 0.5, RULER - 0.5, COLUMN, bottom - RULER);
    for (const [row, { name }] of KEYS.entries()) write("#9ba3b5", name, 8, RULER + row * ROW + ROW / 2);
  }
}
