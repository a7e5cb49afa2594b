// Puts the studio together, and starts it.

import { box, brand, button, fill, make } from "../../reports/page/web/dom.js";
import { filesTab } from "./files-tab.ts";
import { History, storedDraft } from "./history.ts";
import { takeIn } from "./intake.ts";
import { levelTab } from "./level-tab.ts";
import { sharedIn } from "./link.ts";
import { Session } from "./session.ts";
import { shareDialog } from "./share.ts";
import { SheetTab } from "./sheet-tab.ts";
import { StratTab } from "./strat-tab.ts";

const FIRST_EXAMPLE = "example:hidden-halo";

const session = new Session();
const picker = make("input", { type: "file", multiple: true, hidden: true });
const [strat, sheet] = [new StratTab(session), new SheetTab(session)];
const [dialog, share] = shareDialog(session, strat.player);
const notices = make("div", { className: "notices", role: "status" });
const welcome = box(
  "welcome",
  make("b", {}, "Does it work on every version of VVVVVV? "),
  "Here a pixel that nobody can see kills on 2.0 and not on 2.2. Change the inputs, or drop in your own level or strat. Nothing leaves your computer.",
);

const tabs = [
  { name: "Strat", panel: box("stack", welcome, strat.element) },
  { name: "Check a level", panel: levelTab(session) },
  { name: "Sheet", panel: sheet.element },
  { name: "Files", panel: filesTab(session, () => picker.click()) },
].map(({ name, panel }, index) => {
  const tab = button(name, () => showTab(index));
  [tab.role, panel.role, panel.ariaLabel] = ["tab", "tabpanel", name];
  tab.onkeydown = ({ key }) => {
    const step = { ArrowLeft: tabs.length - 1, ArrowRight: 1 }[key];
    if (step) showTab((index + step) % tabs.length)?.focus();
  };
  return { tab, panel };
});

function showTab(shown: number): HTMLElement | undefined {
  for (const [index, { tab, panel }] of tabs.entries()) {
    [tab.ariaSelected, tab.tabIndex, panel.hidden] = [
      String(index === shown),
      index === shown ? 0 : -1,
      index !== shown,
    ];
  }
  refreshSheet();
  return tabs[shown]?.tab;
}

function refreshSheet(): void {
  if (!sheet.element.hidden) sheet.refresh().catch((error) => session.complain(error));
}

function listenForFiles(): void {
  const take = (files: FileList | null | undefined) => {
    if (files?.length) takeIn(session, [...files]).catch((error) => session.complain(error));
  };
  picker.onchange = () => {
    take(picker.files);
    picker.value = "";
  };
  const onDrag = (event: DragEvent) => {
    if (!event.dataTransfer?.types.includes("Files")) return;
    event.preventDefault();
    document.body.classList.toggle("dropping", event.type === "dragover");
    if (event.type === "drop") take(event.dataTransfer.files);
  };
  for (const type of ["dragover", "dragleave", "drop"] as const) addEventListener(type, onDrag);
}

/** Opens the strat in a link, if there is one. The draft that it replaces is one Undo away. */
async function followLink(address = location.href): Promise<void> {
  const shared = await sharedIn(address);
  if (!shared) return;
  const draft = await session.engine.call("parse", { text: shared.strat });
  await session.open(draft, shared.frame);
  // From here on the draft is the truth, and a reload must not bring back the link's strat over it.
  history.replaceState(null, "", location.href.split("#")[0]);
}

async function start(): Promise<void> {
  await session.shelf.restore();
  const stored = storedDraft();
  const [examples, first] = await Promise.all([
    session.engine.call("examples", {}),
    stored ?? session.engine.call("use", { draft: session.draft, name: FIRST_EXAMPLE }).then(({ draft }) => draft),
  ]);
  [session.examples, session.history] = [examples, new History(first)];
  session.emit("files");
  await followLink().catch((error) => session.complain(error));
  if (!session.played) {
    await session.replay();
    session.emit("opened", 0);
  }
  welcome.hidden = Boolean(stored) || session.history.canUndo;
}

session.on("notices", (list) => {
  const lines = list.map(({ text, isError }) => make("p", { className: isError ? "error" : "" }, text));
  fill(
    notices,
    list.length > 0 &&
      box(
        "card spread",
        box("stack", ...lines),
        button("Dismiss", () => fill(notices)),
      ),
  );
});
let level: string | undefined;
session.on("played", () => {
  if (level !== undefined && level !== session.setting?.level) welcome.hidden = true;
  level = session.setting?.level;
  refreshSheet();
});
session.on("opened", () => {
  // A level that is opened in order to check it stays under that tab, and a sheet under its own.
  const staysPut = (!tabs[1]?.panel.hidden && session.draft.inputs === "") || !sheet.element.hidden;
  if (!staysPut) showTab(0);
});
addEventListener("hashchange", () => followLink().catch((error) => session.complain(error)));
// A link to someone else's copy of the studio opens in this one too.
addEventListener("paste", (event) => {
  const text = event.clipboardData?.getData("text") ?? "";
  if (!/^\S*#strat=\S+$/.test(text.trim())) return;
  event.preventDefault();
  followLink(text).catch((error) => session.complain(error));
});
listenForFiles();
showTab(0);
document.body.prepend(
  make(
    "header",
    {},
    make("h1", {}, brand("studio")),
    make("div", { className: "tabs", role: "tablist" }, ...tabs.map(({ tab }) => tab)),
    box(
      "chips",
      button("Open files", () => picker.click()),
      button("Share", share, "primary"),
      picker,
    ),
  ),
  make("main", {}, notices, ...tabs.map(({ panel }) => panel)),
  dialog,
);
start()
  .catch((error) => session.complain(error))
  .finally(() => document.body.classList.remove("starting"));
