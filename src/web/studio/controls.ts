// Controls that several parts of the studio use.

import { type Child, fill, make } from "../common/dom.ts";

import { Cancelled, messageOf } from "./engine.ts";

export const field = (label: string, control: HTMLElement) =>
  make("label", { className: "field" }, make("span", {}, label), control);

export const panel = (title: string, ...children: Child[]) =>
  make("section", { className: "panel stack", ariaLabel: title }, make("h2", {}, title), ...children);

export function check(label: string, onchange: (isOn: boolean) => void = () => {}) {
  const input = make("input", { type: "checkbox", onchange: () => onchange(input.checked) });
  return { input, element: make("label", { className: "check" }, input, label) };
}

export const option = (value: string, label: string) => make("option", { value }, label);

/** Changes a field's text only if it differs, since that would move the caret. */
export function setText(input: HTMLInputElement | HTMLTextAreaElement | HTMLSelectElement, text: string): void {
  if (input.value !== text) input.value = text;
}

/** A line that says how a long job is going, or why it failed. */
export class Status {
  readonly element = make("p", { className: "status", role: "status" });

  say(text: string, state: "busy" | "error" | "done" = "done"): void {
    this.element.dataset.state = state;
    fill(this.element, text);
  }

  fail(error: unknown): void {
    if (error instanceof Cancelled) this.say("Stopped.");
    else this.say(messageOf(error), "error");
  }
}

/** Changes a list's choices only if they differ, since that would close the list under the pointer. */
export function setOptions(
  select: HTMLSelectElement,
  options: [value: string, label: string][],
  chosen = select.value,
): void {
  const present = [...select.options].map(({ value, textContent }) => [value, textContent]);
  if (JSON.stringify(present) !== JSON.stringify(options)) fill(select, ...options.map((each) => option(...each)));
  setText(select, options.some(([value]) => value === chosen) ? chosen : (options[0]?.[0] ?? ""));
}
