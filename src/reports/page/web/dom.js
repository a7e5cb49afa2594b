// Small helpers for building the page. Users' text only ever becomes text nodes, so it is never read as markup.

/** @typedef {Node | string | null | undefined | false} Child */

/**
 * Makes an element. Names with a dash, and `role` and `list`, are attributes, and the rest are properties.
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Partial<Omit<HTMLElementTagNameMap[Tag], "list">> & {[name: `${string}-${string}`]: string, list?: string}} settings
 * @param {Child[]} children
 * @returns {HTMLElementTagNameMap[Tag]}
 */
export function make(tag, settings = {}, ...children) {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(settings)) {
    if (name.includes("-") || name === "role" || name === "list") element.setAttribute(name, String(value));
    else Object.assign(element, { [name]: value });
  }
  fill(element, ...children);
  return element;
}

/** @type {(parent: Element, ...children: Child[]) => void} */
export function fill(parent, ...children) {
  parent.replaceChildren(...children.flatMap((child) => child || []));
}

/** @type {(className: string, ...children: Child[]) => HTMLDivElement} */
export const box = (className, ...children) => make("div", { className }, ...children);

/** @type {(label: string, onclick: () => unknown, className?: string) => HTMLButtonElement} */
export const button = (label, onclick, className = "") => make("button", { type: "button", className, onclick }, label);

/** @type {(text: string) => HTMLParagraphElement} */
export const hint = (text) => make("p", { className: "hint" }, text);

/**
 * A checkbox that looks like a button which stays down.
 * @type {(label: string, title: string, onchange: (isOn: boolean) => void, checked?: boolean) => {element: HTMLElement, input: HTMLInputElement}}
 */
export function chip(label, title, onchange, checked = false) {
  const input = make("input", { type: "checkbox", checked, onchange: () => onchange(input.checked) });
  return { element: make("label", { className: "chip", title }, input, label), input };
}

/** @type {(label: string, text: () => string | Promise<string | undefined>) => HTMLButtonElement} */
export function copyButton(label, text) {
  const element = button(label, async () => {
    const wanted = await text();
    if (wanted === undefined) return;
    try {
      await navigator.clipboard.writeText(wanted);
      element.textContent = "Copied";
      setTimeout(() => fill(element, label), 1500);
    } catch {
      // Browsers keep the clipboard from a page that came over plain HTTP.
      prompt("Copy this:", wanted);
    }
  });
  return element;
}

/** @type {(name: string, contents: BlobPart) => void} */
export function download(name, contents) {
  const href = URL.createObjectURL(new Blob([contents]));
  make("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

/** @type {(rows: import("./data").Row[]) => HTMLElement} */
export function facts(rows) {
  const list = make("dl", { className: "facts" });
  for (const { name, text, isCode } of rows) {
    const code =
      isCode &&
      box(
        "code",
        make("code", {}, text),
        copyButton("Copy", () => text),
      );
    list.append(make("dt", {}, name), make("dd", {}, code || text));
  }
  return list;
}

/** @type {(canvas: HTMLCanvasElement) => CanvasRenderingContext2D} */
export function pen(canvas) {
  const context = canvas.getContext("2d");
  if (!context) throw new Error("this browser cannot draw on a canvas");
  context.imageSmoothingEnabled = false;
  return context;
}

/** @type {(value: number, least: number, most: number) => number} */
export const clamp = (value, least, most) => Math.max(least, Math.min(most, value));

/** Whether a key press belongs to a field or to the browser, and not to a shortcut. @type {(event: KeyboardEvent) => boolean} */
export function isTyping(event) {
  const fields = "textarea, select, input:not([type=checkbox], [type=range], [type=radio])";
  const isInField = event.target instanceof Element && event.target.matches(fields);
  return isInField || event.defaultPrevented || event.ctrlKey || event.metaKey || event.altKey;
}

/** @type {(...children: Child[]) => HTMLElement} */
export const brand = (...children) =>
  box("brand", make("i", { className: "logo" }), make("b", {}, "v6hit"), ...children);
