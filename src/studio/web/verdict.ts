// What `diff` says of the draft: the headline, and where and why the versions part.

import { box, button, clamp, facts, fill, hint, make } from "../../reports/page/web/dom.js";
import type { Player } from "../../reports/page/web/player.js";
import { option } from "./controls.ts";
import type { Judgement } from "./protocol.ts";
import type { Session } from "./session.ts";

function partingCard(player: Player, { blames }: Judgement, { frame, headline, why }: Judgement["partings"][number]) {
  const jump = (isZoomed: boolean) => () => {
    player.isZoomed = isZoomed;
    player.seek(frame);
    player.element.scrollIntoView({ block: "nearest" });
  };
  const hasPixel = blames.some((blame) => blame.frame === frame);
  const buttons = [button(`Go to frame ${frame}`, jump(false)), hasPixel && button("Zoom to the pixel", jump(true))];
  return box(
    "card stack parting",
    box("spread", make("h3", {}, headline), box("chips", ...buttons)),
    make("p", {}, why),
  );
}

export function verdictOf(session: Session, player: Player): { headline: HTMLElement; details: HTMLElement } {
  const [answer, title, details] = [make("h2", { "aria-live": "polite" }), hint(""), box("stack details")];
  const show = () => {
    const { judgement } = session;
    answer.textContent =
      judgement?.headline ?? (session.footage ? "Comparing the versions…" : "This cannot be played yet.");
    if (!judgement) return fill(details);
    fill(
      details,
      ...judgement.warnings.map((warning) => make("p", { className: "warning" }, `Warning: ${warning}`)),
      ...judgement.partings.map((parting) => partingCard(player, judgement, parting)),
      facts(judgement.verdicts),
      make("footer", {}, facts(judgement.terms), ...judgement.notes.map(hint)),
    );
  };
  // An answer that is about an earlier draft fades until its successor comes.
  const fade = () => {
    answer.ariaBusy = details.ariaBusy = String(!session.isJudged);
  };
  session.on("played", () => {
    title.textContent = session.setting?.title ?? "";
    if (!session.judgement) show();
    fade();
  });
  session.on("judged", () => {
    show();
    fade();
    player.draw();
  });
  return { headline: box("verdict", answer, title), details };
}

/** What scripts and the story do on the last screen. It is filled only while it is open. */
export function eventList(session: Session, player: Player): HTMLElement {
  const [summary, list] = [make("summary"), make("select", { "aria-label": "Events" })];
  const element = make("details", { className: "events" }, summary, list);
  const show = () => {
    const film = session.footage?.films.at(-1);
    const events = film?.events ?? [];
    list.size = clamp(events.length, 2, 8);
    element.hidden = events.length === 0;
    summary.textContent = `What scripts and the story do on ${film?.label} (${events.length})`;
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
