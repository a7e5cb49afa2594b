// Puts the studio together, and starts it.

import { box, brand, button, make } from "../common/dom.ts";
import { oneAtATime } from "../common/one-at-a-time.ts";
import { filesTab } from "./files-tab.ts";
import { putToUse, takeIn } from "./intake.ts";
import { LearnTab } from "./learn-tab.ts";
import { LevelTab } from "./level-tab.ts";
import { sharedIn } from "./link.ts";
import { migrate } from "./migrate.ts";
import { noticeBoard } from "./notices.ts";
import { Practice } from "./practice.ts";
import { Reports } from "./reports.ts";
import { isServed } from "./server.ts";
import { Session } from "./session.ts";
import { shareDialog } from "./share.ts";
import { SheetTab } from "./sheet-tab.ts";
import { StratTab } from "./strat-tab.ts";
import { workTab } from "./work-tab.ts";

/** How often to look for what another tab has stored, and for what the editor has saved. */
const SYNC_MILLISECONDS = 700;

const session = new Session();
const reports = new Reports(session);
const picker = make("input", { type: "file", multiple: true, hidden: true });
const practice = new Practice(session);
const strat = new StratTab(session, () => practice.open());
const learn = new LearnTab(session, practice, () => showTab("Strat"));
const [level, sheet] = [new LevelTab(session, reports), new SheetTab(session)];
const work = workTab(session, reports, (key) => {
  showTab("Check a level");
  level.show(key);
});
const [dialog, share] = shareDialog(session, strat.player);
const welcome = box(
  "welcome",
  make("b", {}, "Does it work on every version of VVVVVV? "),
  "Here a pixel that nobody can see kills on 2.0 and not on 2.2. Change the inputs, or drop in your own level or strat. Nothing leaves your computer.",
);

const panels = {
  Strat: box("stack", welcome, strat.element),
  Learn: learn.element,
  "Check a level": level.element,
  Sheet: sheet.element,
  "My work": work.element,
  Files: filesTab(session, () => picker.click()),
};
type TabName = keyof typeof panels;
const names = Object.keys(panels) as TabName[];
const tabs = names.map((name, index) => {
  const tab = button(name, () => showTab(name));
  [tab.role, panels[name].role, panels[name].ariaLabel] = ["tab", "tabpanel", name];
  tab.onkeydown = ({ key }) => {
    const step = { ArrowLeft: names.length - 1, ArrowRight: 1 }[key];
    if (step) showTab(names[(index + step) % names.length] ?? name)?.focus();
  };
  return tab;
});

function showTab(shown: TabName): HTMLElement | undefined {
  for (const [index, tab] of tabs.entries()) {
    const name = names[index] ?? shown;
    [tab.ariaSelected, tab.tabIndex, panels[name].hidden] = [
      String(name === shown),
      name === shown ? 0 : -1,
      name !== shown,
    ];
  }
  refreshShown();
  return tabs[names.indexOf(shown)];
}

/** These tabs ask the engine for what they show, so they wait until they are looked at. */
function refreshShown(): void {
  for (const tab of [sheet, learn, work]) if (!tab.element.hidden && session.played) tab.refresh();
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

/** Adds the strat in a link to the list, if there is one. */
async function followLink(address = location.href): Promise<void> {
  // A reload must open the strat as it has been edited since, and not the link's again.
  const forget = () => history.replaceState({ id: session.id }, "", location.href.split("#")[0]);
  const shared = await sharedIn(address).catch((error) => {
    forget();
    throw error;
  });
  if (!shared) return;
  await session.open(await session.engine.call("parse", { text: shared.strat }), shared.frame).finally(forget);
}

const sync = oneAtATime(async () => {
  const given = JSON.stringify(session.files.given);
  const [isNew] = await Promise.all([session.records.sync(), session.files.sync()]).catch(() => [false]);
  const wasSaved = given !== JSON.stringify(session.files.given);
  if (isNew || wasSaved) await session.refresh();
  if (wasSaved) level.checkAgain();
});

async function start(): Promise<void> {
  const [address, wasOpen] = [location.href, history.state?.id];
  // A browser that refuses storage starts with nothing, and says so at the first change.
  await Promise.all([session.records.sync().catch(() => {}), session.files.sync()]);
  if (!isServed) await migrate(session).catch(() => {});
  const isNewcomer = session.strats.all.length === 0;
  await session.select(wasOpen ?? session.strats.all[0]?.id ?? "");
  session.examples = await session.engine.call("examples", {});
  session.emit("files");
  await session.show(session.id);
  const first = session.id;
  const given = session.files.all.filter(({ body }) => !body);
  if (!wasOpen && given.length > 0) session.emit("notices", await putToUse(session, given));
  await followLink(address).catch((error) => session.complain(error));
  welcome.hidden = !isNewcomer || session.id !== first;
  session.on("played", () => {
    welcome.hidden ||= session.id !== first;
  });
  setInterval(sync, SYNC_MILLISECONDS);
  addEventListener("focus", sync);
}

session.on("played", refreshShown);
session.on("opening", () => {
  // A level that is opened in order to check it, to learn it or to see its sheet stays under that tab.
  const isBare = session.draft.inputs === "" && !level.element.hidden;
  if (!isBare && learn.element.hidden && sheet.element.hidden) showTab("Strat");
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
showTab("Strat");
document.body.prepend(
  make(
    "header",
    {},
    make("h1", {}, brand("studio")),
    make("div", { className: "tabs", role: "tablist" }, ...tabs),
    box(
      "chips",
      button("Open files", () => picker.click()),
      button("Share", share, "primary"),
      picker,
    ),
  ),
  make("main", {}, noticeBoard(session), ...Object.values(panels)),
  dialog,
  practice.element,
);
start()
  .catch((error) => session.complain(error))
  .finally(() => document.body.classList.remove("starting"));
