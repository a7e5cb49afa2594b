// The ways to take a strat elsewhere.

import { box, button, copyButton, download, fill, hint, make } from "../common/dom.ts";
import { bytesOf } from "../common/packed.ts";
import type { Player } from "../common/player.ts";
import type { Export } from "../types.ts";
import { Status } from "./controls.ts";
import { Cancelled, messageOf } from "./engine.ts";
import { linkTo } from "./link.ts";
import type { Session } from "./session.ts";

const EXPORTS: [kind: Export, label: string, extension: string][] = [
  ["strat", "Strat file", "strat"],
  ["movie", "libTAS movie", "ltm"],
  ["animation", "GIF", "gif"],
  ["table", "Frames as CSV", "csv"],
];

/** Returns the dialog, and the function that opens it. */
export function shareDialog(session: Session, player: Player): [HTMLElement, () => Promise<void>] {
  const [engine, status, texts] = [session.newEngine(), new Status(), box("stack")];
  engine.onProgress = (progress) => status.say(progress.status, "busy");
  const save = async (kind: Export, extension: string) => {
    const stem = session.name.replace(/[^\p{L}\p{N}-]+/gu, "-").replace(/^-|-$/g, "") || "strat";
    const job = engine.job("export", { draft: session.draft, kind });
    status.say("Making the file…", "busy");
    try {
      download(`${stem}.${extension}`, bytesOf(await job));
      status.say("");
    } catch (error) {
      if (!(error instanceof Cancelled)) status.say(messageOf(error), "error");
    }
  };
  const dialog: HTMLDialogElement = make(
    "dialog",
    { ariaLabel: "Share", onclose: () => engine.stop() },
    box(
      "stack",
      box(
        "spread",
        make("h2", {}, "Share this strat"),
        button("Close", () => dialog.close()),
      ),
      texts,
      make("h3", {}, "Download"),
      box("chips", ...EXPORTS.map(([kind, label, extension]) => button(label, () => save(kind, extension)))),
      status.element,
    ),
  );

  const copyable = (title: string, text: string, note: string) => [
    make("h3", {}, title),
    box(
      "code",
      make("code", { ariaLabel: title }, text),
      copyButton("Copy", () => text),
    ),
    hint(note),
  ];
  const open = async () => {
    const { draft } = session;
    const frame = player.isPlaying ? 0 : player.frame;
    status.say("");
    try {
      const strat = await session.engine.call("text", { draft });
      const link = await linkTo({ strat, frame });
      const command = await session.engine.call("command", { draft, question: null });
      const reach = link.startsWith("http") ? "" : " Others open it by pasting it into their own studio.";
      fill(
        texts,
        ...copyable(
          "Link",
          link,
          `It holds the start and the inputs, and none of the game's or a level's data.${reach}`,
        ),
        ...(draft.inputs.trim()
          ? copyable(
              "Command line",
              command,
              `It gives the same answer, in a folder that holds your files${command.includes(".strat") ? " and the strat file below" : ""}.`,
            )
          : []),
      );
    } catch (error) {
      fill(texts);
      status.say(messageOf(error), "error");
    }
    dialog.showModal();
  };
  return [dialog, open];
}
