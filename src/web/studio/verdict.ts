// What `diff` says of the draft: the headline, and where and why the versions part.

import { box, button, clamp, facts, fill, hint, make } from "../common/dom.ts";
import type { Player } from "../common/player.ts";
import type { Judgement } from "../types.ts";
import { option } from "./controls.ts";
import { markState, ResultBox } from "./freshness.ts";
import type { Session } from "./session.ts";

function divergenceCard(
  player: Player,
  { blames }: Judgement,
  { frame, headline, why }: Judgement["divergences"][number],
) {
  const jump = (isZoomed: boolean) => () => {
    player.isZoomed = isZoomed;
    player.seek(frame);
    player.element.scrollIntoView({ block: "nearest" });
  };
  const hasPixel = blames.some((blame) => blame.frame === frame);
  const buttons = [button(`Go to frame ${frame}`, jump(false)), hasPixel && button("Zoom to the pixel", jump(true))];
  return box(
    "card stack divergence",
    box("spread", make("h3", {}, headline), box("chips", ...buttons)),
    make("p", {}, why),
  );
}

export function verdictOf(session: Session, player: Player): { headline: HTMLElement; details: HTMLElement } {
  const [answer, title, details] = [make("h2", { "aria-live": "polite" }), hint(""), new ResultBox()];
  details.element.classList.add("details");
  let shown: Judgement | null | undefined;
  const show = () => {
    const { judgement, runs, problem, isJudged, isPlayed } = session;
    const why =
      isPlayed && problem && runs ? "Out of date: the inputs changed, and cannot be read." : isJudged ? "" : undefined;
    answer.textContent = problem ? "This cannot be played yet." : (judgement?.headline ?? "Comparing the versions…");
    markState(answer, why === undefined ? "checking" : "current");
    title.textContent = session.setting?.title ?? "";
    details.mark(why);
    if (judgement === shown) return;
    shown = judgement;
    if (!judgement) return details.fill();
    details.fill(
      ...judgement.warnings.map((warning) => make("p", { className: "warning" }, `Warning: ${warning}`)),
      ...judgement.divergences.map((divergence) => divergenceCard(player, judgement, divergence)),
      facts(judgement.verdicts),
      make("footer", {}, facts(judgement.terms), ...judgement.notes.map(hint)),
    );
  };
  for (const event of ["edited", "played", "judged"] as const) session.on(event, show);
  session.on("judged", () => player.draw());
  return { headline: box("verdict", answer, title), details: details.element };
}

/** What scripts and the story do on the last screen. It is filled only while it is open. */
export function eventList(session: Session, player: Player): HTMLElement {
  const [summary, list] = [make("summary"), make("select", { "aria-label": "Events" })];
  const element = make("details", { className: "events" }, summary, list);
  const show = () => {
    const run = session.runs?.summaries.at(-1);
    const events = run?.events ?? [];
    list.size = clamp(events.length, 2, 8);
    element.hidden = events.length === 0;
    summary.textContent = `What scripts and the story do on ${run?.label} (${events.length})`;
    fill(
      list,
      ...(element.open ? events : []).map(([frame, text]) => option(String(frame), `Frame ${frame}: ${text}`)),
    );
  };
  list.onchange = () => player.seek(Number(list.value));
  element.ontoggle = show;
  session.on("played", show);
  return element;
}
