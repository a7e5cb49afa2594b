// Plays the game from the keyboard, at the game's speed, and writes the keys into the draft.

import { FRAME_MILLISECONDS } from "../../reports/page/web/player.js";
import { spell } from "./keys.ts";

/** The game's own keys, by their place on the keyboard. */
const LETTERS: Record<string, string> = {
  ArrowLeft: "L",
  KeyA: "L",
  ArrowRight: "R",
  KeyD: "R",
  ArrowUp: "F",
  ArrowDown: "F",
  KeyW: "F",
  KeyS: "F",
  KeyZ: "F",
  KeyV: "F",
  Space: "F",
  KeyR: "K",
  Enter: "E",
};

/** Calls `onFrame` with each frame's keys, from the first press on. Returns the function that stops it. */
export function record(onFrame: (keys: string) => void, onStop: () => void): () => void {
  const held = new Set<string>();
  /** Pressed since the last frame, so that a tap between two frames is not lost. */
  const tapped = new Set<string>();
  const listening = new AbortController();
  let timer: ReturnType<typeof setTimeout> | undefined;

  const tick = (due: number) => {
    const next = Math.max(due + FRAME_MILLISECONDS, performance.now());
    timer = setTimeout(tick, next - performance.now(), next);
    const codes = [...held, ...tapped];
    tapped.clear();
    onFrame(spell((letter) => codes.some((code) => LETTERS[code] === letter)));
  };
  const stop = () => {
    if (listening.signal.aborted) return;
    clearTimeout(timer);
    listening.abort();
    onStop();
  };
  const onKey = (event: KeyboardEvent) => {
    if (event.key === "Escape" || event.key === "Tab") return stop();
    if (!LETTERS[event.code] || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    if (event.type === "keyup") return void held.delete(event.code);
    if (event.repeat) return;
    held.add(event.code);
    tapped.add(event.code);
    if (timer === undefined) tick(performance.now());
  };
  const options = { capture: true, signal: listening.signal };
  addEventListener("keydown", onKey, options);
  addEventListener("keyup", onKey, options);
  addEventListener("blur", stop, { signal: listening.signal });
  return stop;
}
