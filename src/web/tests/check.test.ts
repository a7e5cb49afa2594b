import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import {
  DATA_ZIP,
  desk,
  download,
  drop,
  hasValue,
  openTab,
  ours,
  pictureOf,
  press,
  screens,
  sees,
  shell,
  TRAPPED_LEVEL,
  visit,
} from "./support.ts";

test("an audit names the enemy, and plays its room", async (t) => {
  const page = await visit(t);
  await openTab(page, "Check a level");
  await press(page, "Audit the enemies");
  await sees(page, "lethal where nothing is drawn");
  const before = await pictureOf(screens(page).first());
  await page.getByRole("slider", { name: "Frame" }).fill("20");
  await sees(page, "Frame 20 of 64");
  assert.notEqual(await pictureOf(screens(page).first()), before);
});

test("cells are marked harmless, and the fixed sheet is the command line's", async (t) => {
  const page = await visit(t);
  await openTab(page, "Sheet");
  await drop(page, { "art.png": ours("spritesheets/sprites.png") });
  await press(page, "The sheet for normal play");
  await hasValue(page.getByRole("combobox", { name: "Sheet" }), "art.png");
  const cells = page.getByRole("application", { name: "Cells" });
  await cells.click({ position: { x: 10, y: 100 } });
  await sees(page, "Cell 24 differs by version");
  const [, ...solid] = /^24,(\d+),(\d+),(\d+)/m.exec(shell("v6hit sheet inspect art.png --format csv").stdout) ?? [];
  assert.deepEqual(
    await page.locator(".close-ups .badge").allInnerTexts(),
    solid.map((count) => `${count} pixels kill`),
  );

  for (const key of [" ", "ArrowRight", " "]) await cells.press(key);
  await sees(page, "Made harmless: 24, 25.");
  await sees(page, "no pixel kills");
  const fixed = await download(page, "Download the fixed sheet");
  shell("v6hit sheet bake art.png --harmless 24-25 --output expected.png");
  assert.deepEqual(readFileSync(join(desk, fixed)), readFileSync(join(desk, "expected.png")));
});

test("a playtest's finding plays when it is clicked, and opens as a strat", async (t) => {
  const page = await visit(t);
  await openTab(page, "Check a level");
  await drop(page, { "trap.vvvvvv": TRAPPED_LEVEL, "data.zip": DATA_ZIP });
  await press(page, "Playtest");
  const finding = page.getByRole("option", { name: "Death loop" });
  await finding.click();
  await sees(page, "Pause");
  const { findings } = JSON.parse(shell("v6hit playtest trap.vvvvvv --sprites data.zip --format json").stdout);
  const expected = findings.find(({ kind }: { kind: string }) => kind === "death-loop");
  await sees(page, expected.cause);
  await press(page, "Edit this strat");
  await sees(page, /a death loop from frame/);
});
