// No everyday job loses work.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import type { Page } from "playwright-core";
import {
  addressOf,
  choose,
  DATA_ZIP,
  desk,
  download,
  drop,
  EXAMPLE,
  hasValue,
  inputsOf,
  isGone,
  LEVEL,
  openIn,
  openTab,
  ours,
  press,
  reload,
  STUDIO_ADDRESS,
  sees,
  sourceZip,
  TRAPPED_LEVEL,
  visit,
} from "./support.ts";

const strat = (inputs: string) => `v6hit strat 1\nlevel example:hidden-halo.room\ninputs ${inputs}\n`;

async function clickTimeline(page: Page, frame: number): Promise<void> {
  await page.getByRole("application", { name: "Timeline" }).click({ position: { x: 41 + 14 * frame, y: 68 } });
}

test("a typed strat and its Undo outlast a friend's link in a second tab, and the tabs stay in step", async (t) => {
  const friend = await visit(t);
  await inputsOf(friend).fill("9L");
  await press(friend, "Share");
  const page = await visit(t);
  await inputsOf(page).fill("7R 2");
  const second = await openIn(page.context(), addressOf(await friend.getByLabel("Link").innerText()));
  await hasValue(inputsOf(second), "9L");
  await reload(page);
  await hasValue(inputsOf(page), "7R 2");
  await choose(second, "My strats", "hidden-halo");
  await press(page, "Undo");
  for (const tab of [page, second]) await hasValue(inputsOf(tab), EXAMPLE);
});

test("inputs stay with their room, their file and their level", async (t) => {
  const page = await visit(t);
  await drop(page, { "VVVVVV-master.zip": sourceZip() });
  const goTo = async (room: string) => {
    await page.getByRole("combobox", { name: "Room" }).fill(room);
    await page.keyboard.press("Enter");
    await sees(page.locator(".place"), new RegExp(`^Room.*${room}`));
  };
  await goTo("Doorstep");
  await inputsOf(page).fill("4R");
  await sees(page, "Frame 4 of 4");
  await goTo("Foundry");
  await hasValue(inputsOf(page), "");
  await inputsOf(page).fill("5L");
  await goTo("Doorstep");
  await hasValue(inputsOf(page), "4R");

  for (const inputs of ["11R", "12R"]) await drop(page, { "run.strat": strat(inputs) });
  await inputsOf(page).fill("12R 1F");
  await choose(page, "My strats", "run");
  await hasValue(inputsOf(page), "11R");
  await choose(page, "My strats", "run (2)");
  await hasValue(inputsOf(page), "12R 1F");

  await openTab(page, "Check a level");
  await choose(page, "Level", "VVVVVV-master.zip");
  await openTab(page, "My work");
  assert.deepEqual(
    (await page.getByRole("list", { name: "Strats" }).locator("li > code").allInnerTexts()).sort(),
    ["11R", "12R 1F", "4R", "5L", EXAMPLE].sort(),
  );
});

test("a strat is renamed, taken back to an earlier step, and deleted", async (t) => {
  const page = await visit(t);
  await drop(page, { "run.strat": strat("11R") });
  await inputsOf(page).fill("3L");
  await openTab(page, "My work");
  const entry = page.getByRole("list", { name: "Strats" }).getByRole("listitem").first();
  await entry.getByRole("textbox", { name: "Name" }).fill("<b>Mine</b>");
  await page.keyboard.press("Enter");
  await entry.getByText("History").click();
  await entry.getByRole("button", { name: "Go back to this" }).last().click();
  await hasValue(inputsOf(page), "11R");
  await openTab(page, "My work");
  page.once("dialog", (dialog) => dialog.message().includes("<b>Mine</b>") && dialog.accept());
  await entry.getByRole("button", { name: "Delete" }).click();
  await openTab(page, "Strat");
  await hasValue(inputsOf(page), EXAMPLE);
});

test("a report outlasts a reload, an audit, an edit and other files, and a refused file stops no playtest", async (t) => {
  const page = await visit(t);
  await openTab(page, "Check a level");
  await drop(page, { "other.vvvvvv": LEVEL });
  await drop(page, { "trap.vvvvvv": TRAPPED_LEVEL, "data.zip": DATA_ZIP });
  await press(page, "Playtest");
  await drop(page, { "cut.zip": DATA_ZIP.subarray(0, 500) });
  const finding = page.getByRole("option", { name: "Death loop" });
  await finding.waitFor();
  const jobs = [
    () => reload(page),
    async () => {
      await press(page, "Audit the enemies");
      await sees(page, "There are no enemies.");
      await page.getByRole("button", { name: "Playtest of" }).click();
    },
    () =>
      finding
        .click()
        .then(() => press(page, "Edit this strat"))
        .then(() => inputsOf(page).waitFor()),
    () => openTab(page, "Files").then(() => press(page, "Remove other.vvvvvv")),
    () => drop(page, { "cut.zip": DATA_ZIP.subarray(0, 500) }),
  ];
  for (const job of jobs) {
    await job();
    await openTab(page, "Check a level");
    await page.locator('[data-state="current"]', { has: finding }).waitFor();
  }
});

test("each sheet keeps its own marks", async (t) => {
  const page = await visit(t);
  await openTab(page, "Sheet");
  await sees(page, "No cell is marked yet.");
  await page.getByRole("application", { name: "Cells" }).press(" ");
  await sees(page, "Made harmless: 24.");
  const sheets = page.getByRole("combobox", { name: "Sheet" });
  await sheets.selectOption({ index: 1 });
  await sees(page, "No cell is marked yet.");
  await sheets.selectOption({ index: 0 });
  await sees(page, "Made harmless: 24.");
  await reload(page);
  await openTab(page, "Sheet");
  await sees(page, "Made harmless: 24.");
});

test("the timeline cannot write over inputs that it does not show", async (t) => {
  const page = await visit(t);
  await inputsOf(page).fill("1400R 3J");
  await sees(page, "is not a run");
  await clickTimeline(page, 3);
  await page.keyboard.press("Delete");
  assert.equal(await inputsOf(page).inputValue(), "1400R 3J");
  await drop(page, { "a.strat": "v6hit strat 1\nlevel missing.vvvvvv\ninputs 1403R" });
  await sees(page, "This strat is for missing.vvvvvv");
  await clickTimeline(page, 3);
  assert.equal(await inputsOf(page).inputValue(), "1403R");
});

test("the timeline and Share keep comments and line breaks", async (t) => {
  const page = await visit(t);
  await inputsOf(page).fill("# run-up\n4,R\n\n4R # flip here\n2");
  await sees(page, "Frame 10 of 10");
  await clickTimeline(page, 6);
  await hasValue(inputsOf(page), "# run-up\n4,R\n\n1R 1RF 2R # flip here\n2");
  await page.keyboard.press("+");
  const edited = "# run-up\n4,R\n\n1R 2RF 2R # flip here\n2";
  await hasValue(inputsOf(page), edited);
  await press(page, "Share");
  assert.match(readFileSync(join(desk, await download(page, "Strat file")), "utf8"), /# run-up\n.*# flip here/s);
  await hasValue(inputsOf(await visit(t, addressOf(await page.getByLabel("Link").innerText()))), edited);
});

test("playing by hand ends when the user turns to anything else, or dies, and writes over nothing", async (t) => {
  const page = await visit(t);
  const stopped = page.locator('button[aria-pressed="false"]', { hasText: "Play it yourself" });
  const interruptions = [
    () => drop(page, { "run.strat": strat("11R") }),
    () => press(page, "Share").then(() => press(page, "Close")),
    () =>
      inputsOf(page)
        .click()
        .then(() => inputsOf(page).blur()),
    () =>
      page.keyboard
        .down("ArrowRight")
        .then(() => stopped.waitFor())
        .then(() => page.keyboard.up("ArrowRight")),
  ];
  for (const interrupt of interruptions) {
    await choose(page, "My strats", "hidden-halo");
    await hasValue(inputsOf(page), EXAMPLE);
    await sees(page, "Pause");
    await press(page, "Play it yourself");
    await page.keyboard.press("ArrowLeft");
    await hasValue(inputsOf(page), /^\d+L \d+/);
    await interrupt();
    await stopped.waitFor();
    await page.waitForTimeout(200);
    const inputs = await inputsOf(page).inputValue();
    for (const key of ["r", "ArrowRight", "f"]) await page.keyboard.press(key);
    await page.waitForTimeout(200);
    assert.equal(await inputsOf(page).inputValue(), inputs);
  }
  await choose(page, "My strats", "run");
  await hasValue(inputsOf(page), "11R");
});

test("a full store gives a message, and the work is saved once there is room", async (t) => {
  const page = await visit(t);
  await page.evaluate(`window.put = IDBObjectStore.prototype.put;
    IDBObjectStore.prototype.put = () => { throw new DOMException("The quota has been exceeded.", "QuotaExceededError") }; 0`);
  await inputsOf(page).fill("8R");
  await inputsOf(page).pressSequentially(" 2L");
  await sees(page, "Your latest work is not saved");
  await sees(page, "Frame 10 of 10");
  await hasValue(inputsOf(await openIn(page.context())), EXAMPLE);
  await page.evaluate("IDBObjectStore.prototype.put = window.put; 0");
  await isGone(page, "Your latest work is not saved");
  await reload(page);
  await hasValue(inputsOf(page), "8R 2L");
});

test("the link, the draft and the files that version 1 stored open whole", async (t) => {
  const { link, draft, files } = JSON.parse(ours("tests/fixtures/version-2/written/studio.json").toString());
  const page = await visit(t);
  const bytes = { "enemies.vvvvvv": [...LEVEL], "sprites.png": [...ours("tests/conformance/sprites.png")] };
  await page.evaluate(`(async ({ draft, files, bytes }) => {
    localStorage.setItem("v6hit draft 1", draft);
    const opening = indexedDB.open("v6hit", 1);
    await new Promise((resolve) => opening.onsuccess = resolve);
    const transaction = opening.result.transaction("files", "readwrite");
    for (const file of files) transaction.objectStore("files").put({ ...file, blob: new Blob([new Uint8Array(bytes[file.name])]) });
    await new Promise((resolve) => transaction.oncomplete = resolve);
  })(${JSON.stringify({ draft, files, bytes })})`);
  for (const _ of [1, 2]) await reload(page);
  await choose(page, "My strats", "My draft");
  await hasValue(inputsOf(page), JSON.parse(draft).inputs);
  await sees(page, "of 116");
  await sees(page, /Sheet on .*sprites.png/);
  assert.equal(await page.getByRole("combobox", { name: "My strats" }).getByRole("option").count(), 2);
  const linked = await openIn(page.context(), STUDIO_ADDRESS + link);
  await sees(linked, "Frame 116 of 116");
  await hasValue(inputsOf(linked), "5LF 25L 14R 5L 7RF 60R");
});
