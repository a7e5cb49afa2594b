// Inputs as the timeline holds them: each frame's keys, as letters.

import type { Runs } from "../types.ts";

export const KEYS = [
  { letter: "L", name: "Left" },
  { letter: "R", name: "Right" },
  { letter: "F", name: "Flip" },
  { letter: "K", name: "Kill" },
  { letter: "E", name: "Enter" },
] as const;

export function framesOf(runs: Runs["keys"]): string[] {
  const all: string[] = [];
  for (const [frames, keys] of runs) for (let frame = 0; frame < frames; frame++) all.push(keys);
  return all;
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

/** Inputs as they are written, with the frames that they come to and how many of those each line holds. */
export interface Written {
  text: string;
  lines: number[];
  frames: string[];
}

/** The same text for other frames. Only the lines whose frames differ are written anew, and their comments stay. */
export function rewritten(old: Written, frames: string[]): Written {
  let same = 0;
  while (same < frames.length && frames[same] === old.frames[same]) same++;
  const [texts, lines, last] = [old.text.split("\n"), [...old.lines], old.lines.findLastIndex((count) => count > 0)];
  let [from, to, growth] = [0, 0, frames.length - old.frames.length];
  for (const [index, count] of old.lines.entries()) {
    const takesGrowth = count > 0 && (from + count > same || index === last);
    const wanted = takesGrowth ? Math.max(0, count + growth) : count;
    const [before, after] = [textOf(old.frames.slice(from, from + count)), textOf(frames.slice(to, to + wanted))];
    if (before !== after)
      texts[index] = (texts[index] ?? "").replace(/^(\s*)[^#]*?(?=\s*(#|$))/, (_, indent) => indent + after);
    [from, to, growth, lines[index]] = [from + count, to + wanted, growth - (wanted - count), wanted];
  }
  if (growth > 0) {
    // No line held a frame, so they go on a last line of their own.
    if (texts.at(-1) === "") texts.pop();
    lines.length = texts.length;
    texts.push(textOf(frames));
    lines.push(frames.length);
  }
  return { text: texts.join("\n"), lines, frames: [...frames] };
}
