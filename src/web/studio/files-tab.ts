// The user's files: what each was taken for, and what is still missing.

import { box, button, fill, hint, make } from "../common/dom.ts";
import type { OpenFile, OpenFiles } from "./files.ts";
import { choose, isUsable, remove } from "./intake.ts";
import { isServed } from "./server.ts";
import type { Session } from "./session.ts";

const link = (href: string, text: string) => make("a", { href, target: "_blank", rel: "noreferrer" }, text);

function needs(files: OpenFiles): HTMLElement[] {
  const need = (title: string, [file]: OpenFile[], ...how: (string | Node)[]) => {
    const badge = make("span", { className: `badge ${file ? "finished" : ""}` }, file ? "here" : "missing");
    return box(
      "card stack",
      box("spread", make("h3", {}, title), badge),
      make("p", { className: "hint" }, ...(file ? [`From ${file.name}.`] : how)),
    );
  };
  return [
    need(
      "The game's sprites",
      [...files.with("stock").toReversed(), ...files.with("source").toReversed()],
      "Real levels need them. Drop in data.zip, which lies beside the game, and comes with the free ",
      link("https://thelettervsixtim.es/makeandplay/", "Make and Play edition"),
      ". The game's source has them too.",
    ),
    need(
      "The main game's rooms",
      files.with("source").toReversed(),
      "They are in the game's source. On ",
      link("https://github.com/TerryCavanagh/VVVVVV", "its GitHub page"),
      " choose Code, then Download ZIP, and drop that in as it is.",
    ),
    need(
      "A custom level",
      files.with("level").toReversed(),
      "A .vvvvvv file or a level's zip, from the levels folder that the game's level list can open.",
    ),
  ];
}

export function filesTab(session: Session, pick: () => void): HTMLElement {
  const [missing, list] = [box("intro"), make("ul", { className: "files", ariaLabel: "Your files" })];
  const entry = (file: OpenFile) => {
    const { name, description } = file;
    const [use, drop] = [button("Use", () => choose(session, name)), button("Remove", () => remove(session, file))];
    [use.ariaLabel, drop.ariaLabel] = [`Use ${name}`, `Remove ${name}`];
    const words = box("", make("b", {}, name), hint(file.body ? description : `${description}, followed on disk`));
    return make(
      "li",
      { className: "card spread" },
      words,
      box("chips", isUsable(file) && use, Boolean(file.body) && drop),
    );
  };
  session.on("files", () => {
    fill(missing, ...needs(session.files));
    fill(list, ...session.files.all.map(entry));
  });
  const kinds = "A level, a level zip, data.zip, the source's ZIP, a sheet, a save, a strat or a libTAS movie.";
  const zone = box(
    "zone stack",
    make("h2", {}, "Drop in whatever you have"),
    make("p", {}, kinds),
    box("", button("Choose files", pick, "primary")),
    hint(`They stay ${isServed ? "on this computer" : "in this browser"}, and are sent nowhere.`),
  );
  return box("stack narrow", zone, missing, list);
}
