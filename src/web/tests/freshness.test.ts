// Every result knows what it came from, and a file is taken only for what it is.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import {
  choose,
  clickRoom,
  DATA_ZIP,
  desk,
  download,
  drop,
  hasValue,
  inputsOf,
  isGone,
  LEVEL,
  openTab,
  ours,
  press,
  STUDIO_ADDRESS,
  sees,
  TRAPPED_LEVEL,
  visit,
} from "./support.ts";

test("a solved route goes out of date with its start, its goal and its level, and replaces no inputs", async (t) => {
  const page = await visit(t);
  await drop(page, { "trap.vvvvvv": TRAPPED_LEVEL, "data.zip": DATA_ZIP });
  await inputsOf(page).fill("3L");
  const [panel, room] = [page.getByRole("region", { name: "Solve" }), page.getByRole("textbox", { name: "Room" })];
  await room.fill("1,0");
  await press(page, "Solve");
  await sees(panel, "optimal");
  await page.getByRole("button", { name: "Solve", exact: true }).waitFor();
  await clickRoom(page, 180, 184);
  await sees(panel, "Out of date: the start changed.");
  await press(page, "Undo");
  await isGone(page, "Out of date");
  await room.fill("0,0");
  await sees(panel, "Out of date: the goal changed.");
  await room.fill("1,0");
  await drop(page, { "trap.vvvvvv": TRAPPED_LEVEL.replace("<contents>0,", "<contents>80,") });
  await sees(panel, "Out of date: the level changed.");
  await press(page, "Open it as it was solved");
  await hasValue(inputsOf(page), /^\d+L .*F/);
  await choose(page, "My strats", "trap");
  await hasValue(inputsOf(page), "3L");
  await choose(page, "My strats", "hidden-halo");
  await isGone(page, "optimal");
});

test("a verdict is marked at a typo, and goes when anything else changes", async (t) => {
  const page = await visit(t);
  await sees(page, "lives on 2.2, 2.3, 2.4");
  await inputsOf(page).pressSequentially("J");
  await sees(page.locator(".details"), "Out of date: the inputs changed");
  await sees(page.getByRole("heading"), "This cannot be played yet.");
  await page.getByRole("checkbox", { name: "amask" }).check();
  await isGone(page, /died on frame/);
});

test("a message goes with its cause", async (t) => {
  const page = await visit(t, `${STUDIO_ADDRESS}#strat=KzPLyCxRKC4pSixR`);
  await sees(page, "This link is damaged");
  await drop(page, { "a.strat": 'v6hit strat 1\ntitle "Solved on 2.4"\nlevel example:hidden-halo.room\ninputs 4R' });
  await isGone(page, "This link is damaged");
  await sees(page, "Solved on 2.4");
  await inputsOf(page).fill("5R");
  await isGone(page, "Solved on 2.4");
  await openTab(page, "Check a level");
  await drop(page, { "enemies.vvvvvv": LEVEL });
  await press(page, "Audit the enemies");
  await sees(page, "This level needs the game's own sprites");
  await drop(page, { "data.zip": DATA_ZIP });
  await isGone(page, "This level needs the game's own sprites");
});

test("a screenshot is asked about, and a sheet replaces only its own kind, in its own strat", async (t) => {
  const page = await visit(t);
  await drop(page, { "enemies.vvvvvv": LEVEL, "data.zip": DATA_ZIP });
  await drop(page, { "Screenshot 1.png": ours("docs/studio.png") });
  await sees(page, "What is Screenshot 1.png?");
  await sees(page, /Sheet on .*data.zip/);
  await press(page, "Neither");
  await isGone(page, "What is");
  await drop(page, { "flipsprites (1).png": ours("spritesheets/flipsprites.png") });
  await hasValue(page.getByRole("combobox", { name: "Flip sheet" }), "flipsprites (1).png");
  await sees(page, /Sheet on .*data.zip/);
  await choose(page, "Flip sheet", "What each version would load");

  await openTab(page, "Sheet");
  await page.getByRole("combobox", { name: "Sheet" }).selectOption({ index: 0 });
  await page.getByRole("checkbox", { name: "Make every other cell" }).check();
  await page.locator("button:enabled", { hasText: "Download the fixed sheet" }).waitFor();
  const fixed = await download(page, "Download the fixed sheet");
  await openTab(page, "Check a level");
  await press(page, "Audit the enemies");
  await sees(page, "To fix them all");
  await drop(page, { [fixed]: readFileSync(join(desk, fixed)) });
  await sees(page, "Out of date: the sheets changed.");
  await press(page, "Audit the enemies");
  await sees(page, /In Flip Mode alone, \d+ more differ/);
  await isGone(page, "Out of date");
  await drop(page, { "trap.vvvvvv": TRAPPED_LEVEL });
  await openTab(page, "Strat");
  await sees(page, /Sheet on .*data.zip/);
});

test("no hint names a flag of the command line", async (t) => {
  const page = await visit(t);
  await drop(page, { "a.strat": "v6hit strat 1\nlevel example:hidden-halo.room\nroom 1,0\ninputs 4" });
  await sees(page, "there is no room 1,0");
  assert.doesNotMatch(await page.locator("main").innerText(), /--[a-z]/);
  await drop(page, { "b.strat": "v6hit strat 1\nlevel example:hidden-halo.room\ninputs 4" });
  await page.getByRole("checkbox", { name: "Press windows" }).check();
  await sees(page, "Success is surviving");
  assert.doesNotMatch(await page.locator("main").innerText(), /--[a-z]/);
});
