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
  // A libTAS movie may also say that a flip is by Space (S), or hold the restart button (B).
  return [..."LRFKESB"].filter((letter) => isHeld(letter) && (letter !== "S" || isHeld("F"))).join("");
}
