// The inputs as text. The screens follow the caret, so a strat is seen as it is typed.

import { hint, make } from "../common/dom.ts";
import type { Player } from "../common/player.ts";
import { panel, Status, setText } from "./controls.ts";
import type { Session } from "./session.ts";
import { stratPicker } from "./work-tab.ts";

/** Typing that pauses for this long starts a new step to undo. */
const PAUSE_MILLISECONDS = 800;

export function inputsPanel(session: Session, player: Player): HTMLElement {
  const text = make("textarea", { rows: 4, spellcheck: false, placeholder: "12R 1RF 5", "aria-label": "Inputs" });
  const status = new Status();
  let typing = { until: 0 };

  const followCaret = async (play?: () => Promise<unknown>) => {
    const restOfRun = /^\S*/.exec(text.value.slice(text.selectionEnd))?.[0] ?? "";
    const inputs = text.value.slice(0, text.selectionEnd) + restOfRun;
    const counted = session.engine.call("count", { inputs }).catch(() => undefined);
    const [played, frame] = [play?.(), await counted];
    if (frame !== undefined)
      await (played && !session.isPlayed ? player.seekOnceShown(frame, played) : player.seek(frame));
  };
  let hadSelection = false;
  text.onbeforeinput = () => {
    hadSelection = text.selectionStart !== text.selectionEnd;
  };
  text.oninput = () => {
    // What a selection held is gone at one key, so it must stay in the history.
    const isMoreThanAKey = Math.abs(text.value.length - session.draft.inputs.length) > 1 || hadSelection;
    if (isMoreThanAKey || performance.now() > typing.until) typing = { until: 0 };
    typing.until = performance.now() + PAUSE_MILLISECONDS;
    followCaret(() => session.edit({ inputs: text.value }, typing));
  };
  text.onclick = () => followCaret();
  text.onkeyup = ({ key }) => /^(Arrow|Home|End|Page)/.test(key) && followCaret();

  session.on("edited", () => setText(text, session.draft.inputs));
  session.on("played", () => {
    const message = session.problem?.isInInputs ? session.problem.message : "";
    status.say(message, "error");
    text.ariaInvalid = String(message !== "");
  });
  const notation = "A count of frames, then keys: L, R, F (flip), K (the suicide key), E (Enter). A count alone waits.";
  return panel("Inputs", stratPicker(session), text, status.element, hint(notation));
}
