// What the studio has to say or to ask, above every tab. Nothing here outlives its cause.

import { box, button, fill, make } from "../common/dom.ts";
import { remove, settle } from "./intake.ts";
import type { Session } from "./session.ts";

export function noticeBoard(session: Session): HTMLElement {
  const [trouble, questions, news] = [box("stack"), box("stack"), box("stack")];
  const line = (text: string, isError = true) => make("p", { className: isError ? "error" : "" }, text);
  session.on("notices", (notices) => {
    const lines = box("stack", ...notices.map(({ text, isError }) => line(text, isError)));
    fill(
      news,
      notices.length > 0 &&
        box(
          "card spread",
          lines,
          button("Dismiss", () => fill(news)),
        ),
    );
  });
  // What was only news stays, since the page would jump under the pointer if it went.
  session.on("edited", () => news.querySelector(".error") && fill(news));
  session.on("files", () => {
    const faults = session.files.given.flatMap(({ error }) => (error ? box("card", line(error)) : []));
    const unclear = session.files.with("picture").filter(({ body }) => body);
    const asked = unclear.map((file) => {
      const answers = [
        button("The sheet for normal play", () => settle(session, file, "sheet")),
        button("The sheet for Flip Mode", () => settle(session, file, "flip-sheet")),
        button("Neither", () => remove(session, file)),
      ];
      return box("card stack", make("b", {}, `What is ${file.name}?`), box("chips", ...answers));
    });
    fill(questions, ...faults, ...asked);
  });
  session.records.onTrouble = () => {
    const why = session.records.trouble;
    const advice =
      "It is safe while this tab stays open, and is saved as soon as that is possible. Remove files or reports that you no longer need, or download your strat with Share.";
    fill(
      trouble,
      why &&
        make(
          "div",
          { className: "problem", role: "alert" },
          make("b", {}, "Your latest work is not saved. "),
          `${advice} (${why})`,
        ),
    );
  };
  addEventListener("beforeunload", (event) => session.records.trouble && event.preventDefault());
  return make("div", { className: "notices stack", role: "status" }, trouble, questions, news);
}
