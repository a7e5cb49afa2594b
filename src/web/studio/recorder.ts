// Plays the game by hand, into a new strat, so that the one that was open stays as it is.

import type { Player } from "../common/player.ts";
import { control } from "./controller.ts";
import { textOf } from "./keys.ts";
import type { Session } from "./session.ts";
import { withLines } from "./strats.ts";

/** Goes on from `opening` at the first key. It ends at a death, and as soon as the user turns to anything else. */
export function record(session: Session, player: Player, opening: string[], stopButton: HTMLElement): AbortController {
  const recording = new AbortController();
  const [{ signal }, frames, original] = [recording, [...opening], session.id];
  let id: string | undefined;
  const write = () => session.edit({ inputs: textOf(frames) }, recording);
  control(
    signal,
    () => 1,
    (keys) => {
      if (session.id !== (id ?? original)) return recording.abort();
      if (!id && !keys) return;
      frames.push(keys);
      if (!id) {
        const draft = { setup: withLines(session.draft.setup, { title: false }), inputs: "" };
        id = session.strats.create(`${session.name.replace(/, played by hand.*/, "")}, played by hand`, draft);
        session.select(id);
      }
      write();
    },
  );
  // The screen follows each result, since on a slow machine the engine may never catch up with the keys.
  const follow = () => {
    if (session.played?.id !== id) return;
    if (player.last < player.reach) {
      recording.abort();
      frames.length = player.last;
      write();
    }
    player.seek(player.last);
  };
  session.on("played", follow, signal);
  const stop = ({ target }: Event) => target === stopButton || recording.abort();
  for (const type of ["blur", "pointerdown", "focusin", "drop", "paste"]) addEventListener(type, stop, { signal });
  addEventListener("keydown", ({ key }) => key === "Escape" && recording.abort(), { signal });
  return recording;
}
