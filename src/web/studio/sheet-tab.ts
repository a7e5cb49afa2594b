// A sheet's cells under each rule. Cells can be marked harmless, and the fixed sheet downloaded.

import { box, button, clamp, download, fill, hint, make, pen } from "../common/dom.ts";
import { bytesOf } from "../common/packed.ts";
import { swatch } from "../common/player.ts";
import { spriteImage } from "../common/screen.ts";
import type { Marks, SheetView } from "../types.ts";
import { check, field, Status, setOptions } from "./controls.ts";
import { nameFor } from "./records.ts";
import type { Session } from "./session.ts";

const CELL = 32;
/** A cell and the gap around it. */
const PITCH = 36;
const [SOLID, DIFFERS, HARMLESS] = ["#e69f00", "#f0e442", "#4fd6a8"];

export class SheetTab {
  readonly element: HTMLElement;
  #session: Session;
  #view: SheetView | undefined;
  /** The request that the view answers, or that is on its way. */
  #asked = "";
  #cell = 0;
  #rule = 0;
  #name = make("select", { onchange: () => this.refresh() });
  #rules = make("div", { className: "chips", role: "group", "aria-label": "Rule" });
  #grid = make("canvas", { className: "sheet", tabIndex: 0, role: "application" });
  #heading = make("h2", { "aria-live": "polite" });
  #closeUps = box("close-ups");
  #mark = check("Make this cell harmless on every released version", () => this.#toggle());
  #marked = hint("");
  #alike = check("Make every other cell kill on all versions as it does on 2.4", (asLatest) =>
    this.#setMarks({ asLatest }),
  );
  #download = button("Download the fixed sheet", () => this.#bake(), "primary");
  #status = new Status();
  #body: HTMLElement;

  constructor(session: Session) {
    this.#session = session;
    session.on("stored", () => this.element.hidden || !session.isPlayed || this.refresh());
    this.#grid.ariaLabel = "Cells. The arrow keys choose one, and Space makes it harmless.";
    this.#grid.onclick = (event) => this.#click(event);
    this.#grid.ondblclick = () => this.#toggle();
    this.#grid.onkeydown = (event) => this.#key(event);
    const legend = box(
      "legend",
      swatch(SOLID, "kills"),
      swatch(`${SOLID}70`, "kills, but cannot be seen"),
      swatch("#6a7080", "seen, but does not kill"),
      swatch(DIFFERS, "differs by version"),
      swatch(HARMLESS, "made harmless"),
    );
    const advice =
      "The fixed sheet looks the same in the game. Fix flipsprites.png too, or Flip Mode collides as before.";
    this.#body = box(
      "sheet-columns",
      box("stack", this.#rules, this.#grid, legend),
      box(
        "stack",
        this.#heading,
        this.#closeUps,
        this.#mark.element,
        this.#marked,
        this.#alike.element,
        box("chips", this.#download),
        hint(advice),
      ),
    );
    this.element = box("stack", box("toolbar", field("Sheet", this.#name)), this.#status.element, this.#body);
  }

  /** Lists the sheets anew, and shows the chosen one, or else one that has just been added. */
  async refresh(): Promise<void> {
    const { engine, draft, basis, files } = this.#session;
    try {
      const names = await engine.call("sheets", { draft });
      const known = [...this.#name.options].map(({ value }) => value);
      setOptions(
        this.#name,
        names.map((name) => [name, name]),
        names.find((name) => !known.includes(name)),
      );
      const [name, marks] = [this.#name.value, this.#marks];
      const [asked, isSameSheet] = [
        JSON.stringify([name, marks, basis?.sheets, files.state]),
        this.#asked.startsWith(`[${JSON.stringify(name)},`),
      ];
      if (asked === this.#asked) return;
      this.#asked = asked;
      this.#view = await engine.call("sheet", { draft, name, marks });
      if (!isSameSheet) this.#cell = Math.max(0, this.#view.cells.findIndex(differs));
      this.#status.say("");
    } catch (error) {
      [this.#view, this.#asked] = [undefined, ""];
      this.#status.fail(error);
    }
    this.#draw();
  }

  /** Each sheet's marks are stored under its name. */
  get #marksId(): string {
    return `marks-${nameFor(this.#name.value)}`;
  }

  get #marks(): Marks {
    return this.#session.records.latest<Marks>(this.#marksId)?.value ?? { harmless: [], asLatest: false };
  }

  #setMarks(changes: Partial<Marks>): void {
    this.#session.records.keep(this.#marksId, { ...this.#marks, ...changes });
    this.refresh();
  }

  #toggle(): void {
    const harmless = new Set(this.#marks.harmless);
    if (!harmless.delete(this.#cell)) harmless.add(this.#cell);
    this.#setMarks({ harmless: [...harmless].sort((a, b) => a - b) });
  }

  async #bake(): Promise<void> {
    const [{ engine, draft, files }, name] = [this.#session, this.#name.value];
    const isFlip = /flipsprites/i.test(name) || files.with("flip-sheet").some((file) => file.name === name);
    await engine.call("bake", { draft, name, marks: this.#marks }).then(
      (png) => download(isFlip ? "flipsprites.png" : "sprites.png", bytesOf(png)),
      (error) => this.#status.fail(error),
    );
  }

  #select(cell: number): void {
    this.#cell = clamp(cell, 0, (this.#view?.cells.length ?? 1) - 1);
    this.#draw();
  }

  #click({ offsetX, offsetY }: MouseEvent): void {
    const columns = this.#view?.columns ?? 1;
    const side = this.#grid.clientWidth / columns;
    this.#select(Math.floor(offsetY / side) * columns + Math.floor(offsetX / side));
  }

  #key(event: KeyboardEvent): void {
    const columns = this.#view?.columns ?? 1;
    const step = { ArrowLeft: -1, ArrowRight: 1, ArrowUp: -columns, ArrowDown: columns }[event.key];
    if (step) this.#select(this.#cell + step);
    else if (event.key === " ") this.#toggle();
    else return;
    event.preventDefault();
  }

  #draw(): void {
    const view = this.#view;
    this.#body.hidden = !view;
    if (!view) return;
    if (this.#rules.children.length === 0) {
      const choose = (rule: number) => () => {
        this.#rule = rule;
        this.#draw();
      };
      fill(this.#rules, ...view.pixelRules.map(({ versions }, rule) => button(versions, choose(rule))));
    }
    for (const [rule, each] of [...this.#rules.children].entries()) each.ariaPressed = String(rule === this.#rule);
    this.#drawGrid(view);

    const cell = view.cells[this.#cell];
    const closeUps = view.pixelRules.map(({ versions, meaning }, rule) => {
      const [canvas, solid] = [
        make("canvas", { width: CELL, height: CELL, role: "img", ariaLabel: versions }),
        cell?.solid[rule] ?? 0,
      ];
      if (cell) pen(canvas).drawImage(spriteImage(cell.sprites[rule] ?? "", SOLID, view.look.notSolid), 0, 0);
      const count = solid === 0 ? "no pixel kills" : `${solid} ${solid === 1 ? "pixel kills" : "pixels kill"}`;
      const badge = make("span", { className: `badge ${solid === 0 ? "survived" : "died"}` }, count);
      return make("figure", {}, make("figcaption", {}, make("b", {}, versions), badge), canvas, hint(meaning));
    });
    fill(this.#closeUps, ...closeUps);
    this.#heading.textContent = `Cell ${this.#cell}${cell && differs(cell) ? " differs by version" : ""}`;
    const { harmless, asLatest } = this.#marks;
    [this.#mark.input.checked, this.#alike.input.checked] = [harmless.includes(this.#cell), asLatest];
    this.#marked.textContent =
      harmless.length > 0 ? `Made harmless: ${harmless.join(", ")}.` : "No cell is marked yet.";
    this.#download.disabled = harmless.length === 0 && !asLatest;
  }

  #drawGrid({ cells, columns, look }: SheetView): void {
    const [rows, { harmless }] = [Math.ceil(cells.length / columns), this.#marks];
    const scale = Math.max(columns, rows) > 32 ? 1 : 3;
    [this.#grid.width, this.#grid.height] = [columns * PITCH * scale, rows * PITCH * scale];
    const context = pen(this.#grid);
    context.scale(scale, scale);
    for (const [index, cell] of cells.entries()) {
      const [x, y] = [(index % columns) * PITCH + 2, Math.floor(index / columns) * PITCH + 2];
      context.fillStyle = "#000";
      context.fillRect(x, y, CELL, CELL);
      context.drawImage(spriteImage(cell.sprites[this.#rule] ?? "", SOLID, look.notSolid), x, y);
      const outline = harmless.includes(index) ? HARMLESS : differs(cell) && DIFFERS;
      context.lineWidth = index === this.#cell ? 2 : 2 / 3;
      context.strokeStyle = index === this.#cell ? "#fff" : outline || "#0000";
      context.strokeRect(x - 1, y - 1, CELL + 2, CELL + 2);
    }
  }
}

/** Whether the two rules of released versions, which come first, disagree. */
const differs = ({ sprites }: SheetView["cells"][number]) => sprites[0] !== sprites[1];
