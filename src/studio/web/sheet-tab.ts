// A sheet's cells under each rule. Cells can be marked harmless, and the fixed sheet downloaded.

import { box, button, clamp, download, fill, hint, make, pen } from "../../reports/page/web/dom.js";
import { bytesOf } from "../../reports/page/web/packed.js";
import { swatch } from "../../reports/page/web/player.js";
import { spriteImage } from "../../reports/page/web/screen.js";
import { check, field, option, Status } from "./controls.ts";
import { messageOf } from "./engine.ts";
import type { SheetView } from "./protocol.ts";
import type { Session } from "./session.ts";

const CELL = 32;
/** A cell and the gap around it. */
const PITCH = 36;
const [SOLID, DIFFERS, HARMLESS] = ["#e69f00", "#f0e442", "#4fd6a8"];

export class SheetTab {
  readonly element: HTMLElement;
  #session: Session;
  #view: SheetView | undefined;
  #harmless = new Set<number>();
  #cell = 0;
  #rule = 0;
  #name = make("select", { onchange: () => this.#choose() });
  #rules = make("div", { className: "chips", role: "group", "aria-label": "Rule" });
  #grid = make("canvas", { className: "sheet", tabIndex: 0, role: "application" });
  #heading = make("h2", { "aria-live": "polite" });
  #closeUps = box("close-ups");
  #mark = check("Make this cell harmless on every released version", () => this.#toggle());
  #marked = hint("");
  #download = button("Download the fixed sheet", () => this.#bake(), "primary");
  #status = new Status();
  #body: HTMLElement;

  constructor(session: Session) {
    this.#session = session;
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
        box("chips", this.#download),
        hint(advice),
      ),
    );
    this.element = box("stack", box("toolbar", field("Sheet", this.#name)), this.#status.element, this.#body);
  }

  /** Lists the sheets anew. Marks stay for as long as their sheet is the one on show. */
  async refresh(): Promise<void> {
    const names = await this.#session.engine.call("sheets", { draft: this.#session.draft });
    const known = new Set([...this.#name.options].map(({ value }) => value));
    const chosen = this.#name.value;
    fill(this.#name, ...names.map((name) => option(name, name)));
    const stays = names.includes(chosen) && names.every((name) => known.has(name));
    this.#name.value = stays ? chosen : (names.find((name) => !known.has(name)) ?? names[0] ?? "");
    await (stays ? this.#load() : this.#choose());
  }

  async #choose(): Promise<void> {
    this.#harmless.clear();
    await this.#load();
    this.#cell = Math.max(0, this.#view?.cells.findIndex(differs) ?? 0);
    this.#draw();
  }

  get #request() {
    return { draft: this.#session.draft, name: this.#name.value, harmless: [...this.#harmless].sort((a, b) => a - b) };
  }

  async #load(): Promise<void> {
    try {
      this.#view = await this.#session.engine.call("sheet", this.#request);
      this.#status.say("");
    } catch (error) {
      this.#view = undefined;
      this.#status.say(messageOf(error), "error");
    }
    this.#draw();
  }

  #toggle(): void {
    if (!this.#harmless.delete(this.#cell)) this.#harmless.add(this.#cell);
    this.#load();
  }

  async #bake(): Promise<void> {
    const name = /flipsprites/i.test(this.#name.value) ? "flipsprites.png" : "sprites.png";
    await this.#session.engine.call("bake", this.#request).then(
      (png) => download(name, bytesOf(png)),
      (error) => this.#status.say(messageOf(error), "error"),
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
      fill(this.#rules, ...view.rules.map(({ versions }, rule) => button(versions, choose(rule))));
    }
    for (const [rule, each] of [...this.#rules.children].entries()) each.ariaPressed = String(rule === this.#rule);
    this.#drawGrid(view);

    const cell = view.cells[this.#cell];
    const closeUps = view.rules.map(({ versions, meaning }, rule) => {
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
    this.#mark.input.checked = this.#harmless.has(this.#cell);
    const { harmless } = this.#request;
    this.#marked.textContent =
      harmless.length > 0 ? `Made harmless: ${harmless.join(", ")}.` : "No cell is marked yet.";
    this.#download.disabled = harmless.length === 0;
  }

  #drawGrid({ cells, columns, look }: SheetView): void {
    const rows = Math.ceil(cells.length / columns);
    const scale = Math.max(columns, rows) > 32 ? 1 : 3;
    [this.#grid.width, this.#grid.height] = [columns * PITCH * scale, rows * PITCH * scale];
    const context = pen(this.#grid);
    context.scale(scale, scale);
    for (const [index, cell] of cells.entries()) {
      const [x, y] = [(index % columns) * PITCH + 2, Math.floor(index / columns) * PITCH + 2];
      context.fillStyle = "#000";
      context.fillRect(x, y, CELL, CELL);
      context.drawImage(spriteImage(cell.sprites[this.#rule] ?? "", SOLID, look.notSolid), x, y);
      const outline = this.#harmless.has(index) ? HARMLESS : differs(cell) && DIFFERS;
      context.lineWidth = index === this.#cell ? 2 : 2 / 3;
      context.strokeStyle = index === this.#cell ? "#fff" : outline || "#0000";
      context.strokeRect(x - 1, y - 1, CELL + 2, CELL + 2);
    }
  }
}

/** Whether the two rules of released versions, which come first, disagree. */
const differs = ({ sprites }: SheetView["cells"][number]) => sprites[0] !== sprites[1];
