// The game's controls, on a keyboard or a gamepad, read at the game's pace.

import { FRAME_MILLISECONDS } from "../common/player.ts";
import { spell } from "./keys.ts";

/** Stands for the key that starts an attempt again. */
export const RESTART = "restart";
/** The game's own keys, by their place on the keyboard. */
const KEYBOARD: Record<string, string> = {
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
  Backspace: RESTART,
};
/** By their numbers on a standard gamepad. */
const BUTTONS: Record<number, string> = { 0: "F", 2: "E", 5: "K", 8: RESTART, 9: RESTART, 14: "L", 15: "R" };
const DEAD_ZONE = 0.4;

function onGamepads(): string[] {
  // A page that came over plain HTTP has no gamepads.
  return (navigator.getGamepads?.() ?? []).flatMap((pad) => {
    const [stick = 0] = pad?.axes ?? [];
    const buttons = pad?.buttons.flatMap(({ pressed }, index) => (pressed && BUTTONS[index]) || []) ?? [];
    return Math.abs(stick) > DEAD_ZONE ? [...buttons, stick < 0 ? "L" : "R"] : buttons;
  });
}

/**
 * Calls `onFrame` once a frame with the keys that are down, until `signal` ends it. `speed` is a share of the game's.
 * A frame that comes late is made up for, unless the page has stalled.
 */
export function control(
  signal: AbortSignal,
  speed: () => number,
  onFrame: (keys: string, restarts: boolean) => void,
): void {
  const held = new Set<string>();
  /** Pressed since the last frame, so that a tap between two frames is not lost. */
  const tapped = new Set<string>();
  const tick = (due: number) => {
    if (signal.aborted) return;
    const next = Math.max(due + FRAME_MILLISECONDS / speed(), performance.now() - 4 * FRAME_MILLISECONDS);
    setTimeout(tick, next - performance.now(), next);
    const down = [...[...held, ...tapped].map((code) => KEYBOARD[code]), ...onGamepads()];
    tapped.clear();
    onFrame(
      spell((letter) => down.includes(letter)),
      down.includes(RESTART),
    );
  };
  const onKey = (event: KeyboardEvent) => {
    if (!KEYBOARD[event.code] || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    if (event.type === "keyup") held.delete(event.code);
    else if (!event.repeat) for (const keys of [held, tapped]) keys.add(event.code);
  };
  for (const type of ["keydown", "keyup"] as const) addEventListener(type, onKey, { capture: true, signal });
  addEventListener("blur", () => held.clear(), { signal });
  setTimeout(tick, 0, performance.now());
}
