// Inputs as the timeline holds them: each frame's keys, as letters.

import type { Footage } from "../../reports/page/web/data";

export const KEYS = [
  { letter: "L", name: "Left" },
  { letter: "R", name: "Right" },
  { letter: "F", name: "Flip" },
  { letter: "K", name: "Kill" },
  { letter: "E", name: "Enter" },
] as const;

export function framesOf(runs: Footage["keys"]): string[] {
  return runs.flatMap(([frames, keys]) => Array<string>(frames).fill(keys));
}

export function textOf(frames: string[]): string {
  const runs: string[] = [];
  let first = 0;
  for (let frame = 1; frame <= frames.length; frame++) {
    if (frames[frame] === frames[first]) continue;
    runs.push(`${frame - first}${frames[first]}`);
    first = frame;
  }
  return runs.join(" ");
}

/** The letters for which `isHeld` holds, in their usual order. */
export function spell(isHeld: (letter: string) => boolean): string {
  // A libTAS movie may also say which key a flip is (S, U, D and Z), or hold Escape (X) or the restart button (B).
  return [..."LRFKEXSUDZB"].filter((letter) => isHeld(letter) && (!"SUDZ".includes(letter) || isHeld("F"))).join("");
}
