// What `diff` says of the draft: the headline, and where and why the versions part.

import { box, button, facts, fill, hint, make } from "../../reports/page/web/dom.js";
import type { Player } from "../../reports/page/web/player.js";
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
