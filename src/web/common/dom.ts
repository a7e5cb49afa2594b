// Small helpers for building the page. Users' text only ever becomes text nodes, so it is never read as markup.

import type { Row } from "../types.ts";

export type Child = Node | string | null | undefined | false;

/** Makes an element. Names with a dash, and `role`, are attributes, and the rest are properties. */
export function make<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  settings: Partial<HTMLElementTagNameMap[Tag]> & { [name: `${string}-${string}`]: string } = {},
  ...children: Child[]
): HTMLElementTagNameMap[Tag] {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(settings)) {
    if (name.includes("-") || name === "role") element.setAttribute(name, String(value));
    else Object.assign(element, { [name]: value });
  }
  fill(element, ...children);
  return element;
}

export function fill(parent: Element, ...children: Child[]): void {
  parent.replaceChildren(...children.flatMap((child) => child || []));
}

export const box = (className: string, ...children: Child[]): HTMLDivElement => make("div", { className }, ...children);

export const button = (label: string, onclick: () => unknown, className = ""): HTMLButtonElement =>
  make("button", { type: "button", className, onclick }, label);

export const hint = (text: string): HTMLParagraphElement => make("p", { className: "hint" }, text);

/** A checkbox that looks like a button which stays down. */
export function chip(
  label: string,
  title: string,
  onchange: (isOn: boolean) => void,
  checked: boolean = false,
): { element: HTMLElement; input: HTMLInputElement } {
  const input = make("input", { type: "checkbox", checked, onchange: () => onchange(input.checked) });
  return { element: make("label", { className: "chip", title }, input, label), input };
}

export function copyButton(label: string, text: () => string | Promise<string | undefined>): HTMLButtonElement {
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

export function download(name: string, contents: BlobPart): void {
  const href = URL.createObjectURL(new Blob([contents]));
  make("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

export function facts(rows: Row[]): HTMLElement {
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

export function pen(canvas: HTMLCanvasElement): CanvasRenderingContext2D {
  const context = canvas.getContext("2d");
  if (!context) throw new Error("this browser cannot draw on a canvas");
  context.imageSmoothingEnabled = false;
  return context;
}

const widths = new WeakMap<Element, number>();
const widthObserver = new ResizeObserver((entries) => {
  for (const { target } of entries) widths.set(target, target.clientWidth);
});

/** An element's width as it was last laid out. Asking the element would lay the whole page out again first. */
export function widthOf(element: Element): number {
  if (!widths.has(element)) widthObserver.observe(element);
  return widths.get(element) || element.clientWidth;
}

export const clamp = (value: number, least: number, most: number): number => Math.max(least, Math.min(most, value));

/** Whether a key press belongs to a field or to the browser, and not to a shortcut. */
export function isTyping(event: KeyboardEvent): boolean {
  const fields = "textarea, select, input:not([type=checkbox], [type=range], [type=radio])";
  const isInField = event.target instanceof Element && event.target.matches(fields);
  return isInField || event.defaultPrevented || event.ctrlKey || event.metaKey || event.altKey;
}

export const brand = (...children: Child[]): HTMLElement =>
  box("brand", make("i", { className: "logo" }), make("b", {}, "v6hit"), ...children);

/** This page's address, to pass on. One on this computer holds private folders or a secret, so only its name is given. */
export function publicAddress(name = location.pathname.split("/").at(-1) ?? ""): string {
  const isPrivate = location.protocol === "file:" || location.hostname === "127.0.0.1";
  return isPrivate ? name : (location.href.split("#")[0] ?? "");
}
