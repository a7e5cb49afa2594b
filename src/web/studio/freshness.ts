// Every result knows what it came from, and is marked as out of date when any of that changes.

import { type Child, fill, make } from "../common/dom.ts";
import type { Basis } from "../types.ts";

/** A result lists only the parts that it depends on. */
export type Dependencies = Partial<Basis & { goal: string }>;

export function differences(then: Dependencies, now: Dependencies): string[] {
  const parts = ["level", "sheets", "start", "versions", "inputs", "goal"] as const;
  return parts.filter((part) => then[part] !== undefined && then[part] !== now[part]);
}

/** Why a result is out of date, or empty. `now` is null if its level cannot be opened. */
export function whyOutdated(then: Dependencies, now: Dependencies | null): string {
  if (!now) return "Out of date: its level cannot be opened now.";
  const changed = differences(then, now).map((part) => `the ${part}`);
  return changed.length > 0 ? `Out of date: ${new Intl.ListFormat("en-GB").format(changed)} changed.` : "";
}

/** Most checks are over within this time, and a result that faded for each would flicker. */
const FADE_DELAY_MILLISECONDS = 150;
const fades = new WeakMap<HTMLElement, ReturnType<typeof setTimeout>>();

/** A timer fades what is being checked, since a CSS transition would have the page composed anew on every edit. */
export function markState(element: HTMLElement, state: "checking" | "outdated" | "current"): void {
  if (state === element.dataset.state) return;
  element.dataset.state = state;
  clearTimeout(fades.get(element));
  const fade = () => element.classList.toggle("faded", state !== "current");
  if (state === "checking") fades.set(element, setTimeout(fade, FADE_DELAY_MILLISECONDS));
  else fade();
}

/** Holds a result, and fades it while it is being checked or is out of date. */
export class ResultBox {
  readonly element: HTMLElement;
  #label = make("p", { className: "outdated", role: "status" });
  #body: HTMLElement;

  constructor(...children: Child[]) {
    this.#body = make("div", { className: "stack result" }, ...children);
    this.element = make("div", { className: "stack" }, this.#label, this.#body);
  }

  fill(...children: Child[]): void {
    fill(this.#body, ...children);
  }

  /** `why` is undefined until it is known, and empty for a result that holds. */
  mark(why: string | undefined): void {
    markState(this.#body, why === undefined ? "checking" : why ? "outdated" : "current");
    if (why !== undefined) this.#label.textContent = why;
  }
}
